//! `kernelsmith example`

use std::fs;
use std::path::Path;

use clap::builder::PossibleValuesParser;
use serde_json::{Value, json};

use crate::report::{Failure, Report};

/// A flow case of `cases/`: its name, and the name and content of each file, the case's own first.
type Case = (&'static str, &'static [(&'static str, &'static [u8])]);

macro_rules! cases {
    ($($name:literal $(+ $more:literal)*),*) => {
        &[$(($name, &[cases!(@concat!($name, ".toml")) $(, cases!(@$more))*])),*]
    };
    (@$file:expr) => {
        ($file, include_bytes!(concat!("../../../cases/", $file)))
    };
}

const CASES: &[Case] = cases![
    "vortex-street",
    "cavity",
    "cylinder-2d-1",
    "cylinder-2d-2",
    "cylinder-3d-1z",
    "duct",
    "sphere",
    "sphere-stl" + "sphere.stl",
    "taylor-green"
];

#[derive(clap::Args)]
pub struct Args {
    /// The case to write into the current folder. Without it, the cases are listed.
    #[arg(value_parser = PossibleValuesParser::new(CASES.iter().map(|case| case.0)))]
    name: Option<String>,
}

pub fn run(args: &Args) -> Result<Report, Failure> {
    let Some((name, files)) = CASES.iter().find(|case| args.name.as_deref() == Some(case.0)) else {
        return Ok(list());
    };
    let differs = |file: &str, content: &[u8]| {
        fs::symlink_metadata(file).is_ok_and(|found| {
            found.len() != content.len() as u64 || !fs::read(file).is_ok_and(|old| old == content)
        })
    };
    if let Some((file, _)) = files.iter().find(|(file, content)| differs(file, content)) {
        return Err(format!("{file} exists already, and `example` overwrites nothing").into());
    }
    for (file, content) in *files {
        kernelsmith::file::replace(Path::new(file), |output| output.write_all(content))?;
    }
    let names: Vec<&str> = files.iter().map(|(file, _)| *file).collect();
    let text =
        format!("wrote {}\nRun it with `kernelsmith flow {name}.toml`.", names.join(" and "));
    Ok(Report::new(json!({ "name": name, "files": names }), text))
}

/// Each case, with the first sentence of its opening comment.
fn list() -> Report {
    let (mut text, mut cases) = (String::new(), Vec::<Value>::new());
    for (name, files) in CASES {
        let case = String::from_utf8_lossy(files[0].1);
        let comment = case.lines().next().unwrap_or_default().trim_start_matches("# ");
        let about = comment.split(". ").next().unwrap_or_default().trim_end_matches('.');
        text += &format!("{name:<16} {about}\n");
        cases.push(json!({ "name": name, "about": about }));
    }
    Report::new(json!({ "cases": cases }), text)
}
