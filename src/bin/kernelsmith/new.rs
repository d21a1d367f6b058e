//! `kernelsmith new`

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use crate::report::{Failure, Report};
use crate::schema;

/// Each file of the crate. `@NAME@` and `@SOURCE@` stand for its name and its dependency's source.
const FILES: [(&str, &str); 6] = [
    ("Cargo.toml", include_str!("new/Cargo.toml.in")),
    (".gitignore", "/target\n"),
    ("build.rs", include_str!("new/build.rs.in")),
    ("kernel-specs/blas.toml", include_str!("new/blas.toml")),
    ("spec.schema.json", schema::TEXT),
    ("src/main.rs", include_str!("new/main.rs.in")),
];

/// The names beside keywords that no crate can have, by what has taken them.
const TAKEN: [(&str, &str); 4] = [
    ("Rust has a library of that name", "alloc core proc_macro std test"),
    ("Cargo has a folder of that name", "build deps examples incremental"),
    ("it has a dependency of that name", "kernelsmith rstest"),
    ("Windows reserves that name", "aux con nul prn"),
];

/// The longest name that crates.io takes.
const MAX_NAME: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// The new folder, whose last part names the crate.
    name: PathBuf,
    #[command(flatten)]
    source: Source,
}

/// Where the new crate gets kernelsmith from.
#[derive(clap::Args)]
#[group(multiple = false)]
struct Source {
    /// Depend on the kernelsmith in this folder [default: the one that this program was built from]
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// Depend on the kernelsmith in this git repository.
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// Depend on this version of kernelsmith from Cargo's registry.
    #[arg(long)]
    registry: bool,
}

pub fn run(args: &Args) -> Result<Report, Failure> {
    let (folder, shown) = (&args.name, args.name.display());
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    if let Some(problem) = fault(&name) {
        return Err(format!("`{shown}` cannot name a crate: {problem}").into());
    }
    let source = args.source.keys()?;
    // Making the folder is also the test that it is new, so nothing can come between the two.
    fs::create_dir_all(folder.parent().unwrap_or(folder))
        .and_then(|()| fs::create_dir(folder))
        .map_err(|error| match folder.symlink_metadata() {
            Ok(_) => format!("{shown} exists already, and `new` overwrites nothing"),
            Err(_) => format!("cannot make {shown}: {error}"),
        })?;
    if let Err(error) = write(folder, &name, &source) {
        let _ = fs::remove_dir_all(folder);
        return Err(format!("cannot write into {shown}: {error}").into());
    }
    let files = FILES.map(|(file, _)| file);
    let text = format!(
        "made the crate `{name}` in {shown}, on kernelsmith = {{ {source} }}\n\
         Run `cargo run` or `cargo test` there. The kernel is in kernel-specs/blas.toml."
    );
    Ok(Report::new(json!({ "name": name, "path": shown.to_string(), "files": files }), text))
}

/// What is wrong with a crate's name.
fn fault(name: &str) -> Option<String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(allowed) {
        return Some("use a letter, then letters, digits, `-` and `_`".to_owned());
    }
    if name.len() > MAX_NAME {
        return Some(format!("it has more than {MAX_NAME} characters"));
    }
    let plain = name.to_ascii_lowercase().replace('-', "_");
    if kernelsmith::codegen::is_rust_keyword(&plain) {
        return Some("it is a keyword in Rust".to_owned());
    }
    let taken = TAKEN.iter().find(|(_, names)| names.split(' ').any(|name| name == plain));
    taken.map(|(reason, _)| (*reason).to_owned())
}

impl Source {
    /// The keys of the dependency's table.
    fn keys(&self) -> Result<String, Failure> {
        // A JSON string is also one in TOML.
        let key = |key: &str, value: &str| format!("{key} = {}", Value::from(value));
        let own = Path::new(env!("CARGO_MANIFEST_DIR"));
        // `cargo package` leaves the first file, and Cargo the second in what it has downloaded.
        let published =
            ["Cargo.toml.orig", ".cargo-ok"].iter().all(|file| own.join(file).is_file());
        if let Some(url) = &self.git {
            return Ok(key("git", url));
        }
        if self.registry || (published && self.path.is_none()) {
            return Ok(key("version", env!("CARGO_PKG_VERSION")));
        }
        let folder = path::absolute(self.path.as_deref().unwrap_or(own))?;
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let manifest: Value = toml::from_str(&manifest).unwrap_or_default();
        match folder.to_str() {
            Some(folder) if manifest["package"]["name"] == "kernelsmith" => Ok(key("path", folder)),
            _ => Err(format!(
                "{} does not hold kernelsmith's source: say where it is with `--path DIR`, \
                 `--git URL` or `--registry`",
                folder.display()
            )
            .into()),
        }
    }
}

fn write(folder: &Path, name: &str, source: &str) -> io::Result<()> {
    // Cargo refuses a crate below a workspace that does not list it, unless it is its own.
    let nested = folder.canonicalize()?.ancestors().any(|above| above.join("Cargo.toml").is_file());
    for (file, template) in FILES {
        let mut text = template.replace("@NAME@", name).replace("@SOURCE@", source);
        if nested && file == "Cargo.toml" {
            text += "\n# To join the workspace above, remove this table.\n[workspace]\n";
        }
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}
