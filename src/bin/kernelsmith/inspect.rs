//! `kernelsmith inspect`

mod builds;
mod cargo;
mod listing;
mod manifest;
mod resources;
mod select;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::report::{Failure, Report};
use select::Chosen;

#[derive(clap::Args)]
pub struct Args {
    /// A kernel or a module, such as `axpy`, `blas::axpy` or `blas` [default: all]
    kernel: Option<String>,
    /// Only the variants with these axis values, such as `f32,unroll=4`.
    #[arg(long, value_delimiter = ',', value_name = "[AXIS=]VALUE", allow_negative_numbers = true)]
    variant: Vec<String>,
    /// Print this text of one variant, and nothing else.
    #[arg(long, value_name = "TEXT", requires_ifs = [("assembly", "arch"), ("ptx", "arch")])]
    print: Option<Text>,
    /// Compile for a GPU such as `sm_90` or `gfx90a`, which need not be present, and show
    /// registers, spills and local memory; for one variant, also the assembly.
    #[arg(long)]
    arch: Option<String>,
    /// The constants to compile with, such as `nx=128,omega=1.5`.
    #[arg(long, value_delimiter = ',', value_name = "NAME=VALUE", requires = "arch")]
    constant: Vec<String>,
    #[command(flatten)]
    search: Search,
}

/// Which build to show.
#[derive(clap::Args)]
struct Search {
    /// A member of the workspace [default: the package in this folder, else all members]
    #[arg(long, short)]
    package: Option<String>,
    /// Only builds with this Cargo profile [default: the latest of any]
    #[arg(long)]
    profile: Option<String>,
    /// The folder that Cargo built in [default: what Cargo would use here]
    #[arg(long, value_name = "DIR")]
    target_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Text {
    Opencl,
    Hip,
    Rust,
    Assembly,
    Ptx,
}

pub fn run(args: &Args) -> Result<Report, Failure> {
    let builds = builds::latest(&args.search)?;
    let chosen = select::choose(&builds, args.kernel.as_deref(), &args.variant)?;
    let mut report = Report::new(
        json!({ "kernels": Value::from_iter(chosen.iter().map(listing::json)) }),
        listing::text(&chosen, args.kernel.is_some()),
    );
    if let Some(which) = args.print {
        report.text = print(which, &chosen, args)?;
        report.json["text"] = report.text.as_str().into();
    } else if let Some(architecture) = &args.arch {
        let compiled = resources::compile(&chosen, architecture, &args.constant)?;
        resources::describe(&chosen, &compiled, architecture, &mut report);
    }
    Ok(report)
}

fn print(which: Text, chosen: &[Chosen<'_>], args: &Args) -> Result<String, Failure> {
    let one = select::one_kernel(chosen)?;
    let compiled = || -> Result<_, Failure> {
        one.one_variant()?;
        let architecture = args.arch.as_deref().unwrap_or_default();
        Ok(resources::compile(chosen, architecture, &args.constant)?.remove(0))
    };
    match which {
        Text::Rust => one.build.read(&one.kernel.rust),
        Text::Opencl => one.build.read(&one.one_variant()?.opencl.file),
        Text::Hip => one.build.read(&one.one_variant()?.hip.file),
        Text::Assembly => Ok(compiled()?.assembly().ok_or(resources::NO_DISASSEMBLER)?),
        Text::Ptx => Ok(compiled()?.ptx.ok_or("only NVIDIA's architectures have PTX")?),
    }
}
