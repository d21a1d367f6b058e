//! `kernelsmith check`

mod clang;
mod library;
mod mistake;
mod opencl;

use std::path::{Path, PathBuf};
use std::{panic, thread};

use kernelsmith::codegen::{Builder, Checked, Error};
use serde_json::{Value, json};

use crate::report::{Detailed, Failure, Report, counted};
use mistake::Mistake;

/// How the generator's message starts when there is no C++ compiler.
const NO_COMPILER: &str = "cannot use the C++ compiler";

/// The most errors that are shown with their source. `--json` has them all.
const SHOWN: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of specs, or a crate that has them in `kernel-specs`.
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The folder that `kernelsmith/...` means [default: the library inside this program]
    #[arg(long, value_name = "DIR")]
    library: Option<PathBuf>,
    /// What checks the OpenCL text.
    #[arg(long, value_name = "COMPILER", default_value = "auto")]
    opencl: opencl::Compiler,
}

pub fn run(args: &Args) -> Result<Report, Failure> {
    let specs = spec_folder(&args.dir)?;
    let scratch = tempfile::Builder::new().prefix("kernelsmith-").tempdir();
    let scratch = scratch.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let scratch = scratch.path();
    let library = args.library.clone().map_or_else(|| library::unpack(scratch), Ok)?;
    let builder = Builder::new(&specs).library(library);

    // Each compiler gets a rendering of its own, which costs little, so that both work at once.
    let (checked, opencl) = thread::scope(|scope| {
        let opencl = scope.spawn(|| {
            opencl::check(args.opencl, || builder.clone().backends("").check(&scratch.join("cl")))
        });
        let checked = builder.clone().backends("host").check(&scratch.join("cpp"));
        (checked, opencl.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });

    let mut mistakes: Vec<Mistake> =
        checked.error.iter().flat_map(Error::diagnostics).map(Mistake::from).collect();
    let absent = mistakes.iter().position(|mistake| mistake.message.starts_with(NO_COMPILER));
    let cpp = absent.map(|index| mistakes.remove(index).message);
    let opencl = opencl.map(|found| mistake::add_new(&mut mistakes, found)).err();
    if checked.kernels == 0 && mistakes.is_empty() {
        return Err(format!("no spec below {} has a kernel", specs.display()).into());
    }

    let mut report = summary(&checked, [("C++", cpp), ("OpenCL", opencl)]);
    report.json["errors"] = mistakes.iter().map(|mistake| mistake.json(scratch)).collect();
    if mistakes.is_empty() {
        return Ok(report);
    }
    mistakes.iter().take(SHOWN).for_each(|mistake| eprintln!("{}\n", mistake.render(scratch)));
    let errors = counted(mistakes.len(), "error");
    let rest = if mistakes.len() > SHOWN {
        format!("; the first {SHOWN} are shown")
    } else {
        String::new()
    };
    let summary = format!("{errors} in {}{rest}\n{}", specs.display(), report.text);
    Err(Detailed { summary, json: report.json }.into())
}

fn spec_folder(dir: &Path) -> Result<PathBuf, Failure> {
    let (shown, inside) = (dir.display(), dir.join("kernel-specs"));
    match dir.metadata() {
        Err(error) => Err(format!("{shown}: {error}").into()),
        Ok(found) if !found.is_dir() => Err(format!("{shown} is a file; give its folder").into()),
        Ok(_) if !dir.join("Cargo.toml").is_file() => Ok(dir.to_owned()),
        Ok(_) if inside.is_dir() => Ok(inside.strip_prefix(".").unwrap_or(&inside).to_owned()),
        Ok(_) => {
            Err(format!("the crate in {shown} has no `kernel-specs`; give its folder of specs")
                .into())
        }
    }
}

/// What was checked. Each compiler comes with the reason why it did not run, if it did not.
fn summary(checked: &Checked, compilers: [(&str, Option<String>); 2]) -> Report {
    let (kernels, variants) = (checked.kernels, checked.variants.len());
    let ran = compilers.iter().filter(|(_, reason)| reason.is_none());
    let ran: Vec<&str> = ran.map(|(name, _)| *name).collect();
    let skipped = compilers.iter().filter_map(|(name, reason)| Some((*name, reason.as_deref()?)));
    let how = match ran.is_empty() {
        true => "by rendering alone".to_owned(),
        false => format!("as {}", ran.join(" and ")),
    };
    let (all, each) = (counted(kernels, "kernel"), counted(variants, "variant"));
    let notes = skipped.clone().map(|(name, why)| format!("\nnote: not compiled as {name}: {why}"));
    let text = format!("checked {all} in {each} {how}{}", notes.collect::<String>());
    let skipped = Value::from_iter(skipped);
    let json =
        json!({ "kernels": kernels, "variants": variants, "compiled": ran, "skipped": skipped });
    Report::new(json, text)
}
