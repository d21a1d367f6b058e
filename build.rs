//! Generates the kernel library, and tells outside crates' build scripts what they need to know.

// Every family stands on `vector`. Without it there is nothing to generate, or to compile here.
#[cfg(feature = "vector")]
#[path = "src"]
#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
mod library {
    pub mod codegen;
    pub mod draft;
    pub mod formula;
    pub mod limits;
    pub mod scalar;
    pub mod switch;
    pub mod sync;
}
#[cfg(feature = "vector")]
use library::{codegen, draft, formula, limits, scalar, switch, sync};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let enabled = [
        ("host", cfg!(feature = "host")),
        ("opencl", cfg!(feature = "opencl")),
        ("hip", cfg!(feature = "hip")),
    ];
    let backends = enabled
        .iter()
        .filter(|(_, on)| *on)
        .map(|(name, _)| *name)
        .collect::<Vec<&str>>()
        .join(",");
    println!("cargo::metadata=backends={backends}");
    println!("cargo::metadata=specs={}/kernel-specs", std::env::var("CARGO_MANIFEST_DIR")?);
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "vector")]
    {
        // No name at all would bring the warning that is meant for outside crates.
        let backends = if backends.is_empty() { "none" } else { &backends };
        codegen::Builder::new("kernel-specs")
            .library("kernel-specs")
            .backends(backends)
            .generate()?;
    }
    #[cfg(feature = "cli")]
    list_library()?;
    Ok(())
}

/// Writes the table through which the command embeds the enabled families' specs and partials.
#[cfg(feature = "cli")]
fn list_library() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, fs, path::Path};

    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("kernel-specs");
    // A family's folder has the name of its feature.
    let features = env::var("CARGO_CFG_FEATURE")?;
    let mut pending: Vec<String> =
        features.split(',').filter(|name| root.join(name).is_dir()).map(String::from).collect();
    let mut rows: Vec<String> = Vec::new();
    while let Some(name) = pending.pop() {
        let path = root.join(&name);
        if path.is_file() {
            rows.push(format!("({name:?}, include_str!({path:?})),\n"));
        } else if path.is_dir() {
            for entry in fs::read_dir(&path)? {
                let own = entry?.file_name().to_string_lossy().into_owned();
                pending.extend((!own.starts_with('.')).then(|| format!("{name}/{own}")));
            }
        }
    }
    rows.sort();
    let table = format!("&[\n{}]\n", rows.concat());
    let path = Path::new(&env::var("OUT_DIR")?).join("library.rs");
    if fs::read_to_string(&path).ok().as_ref() != Some(&table) {
        fs::write(path, table)?;
    }
    Ok(())
}
