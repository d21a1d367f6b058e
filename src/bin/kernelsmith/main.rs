//! The `kernelsmith` command. Each subcommand has a file, with its `Args` and a `run` that gives a
//! [`Report`].

#[cfg(feature = "vector")]
mod bench;
#[cfg(feature = "vector")]
mod demo;
mod devices;
mod options;
mod report;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use report::{Failure, Report};

/// Write GPU kernels from Rust, and run the library that is built that way.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Print one JSON object on standard output.
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run kernels that were built from specs, check their results, and show their files.
    #[cfg(feature = "vector")]
    Demo(demo::Args),
    /// Time the kernel library.
    #[cfg(feature = "vector")]
    Bench(bench::Args),
    /// List the devices.
    Devices,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome: Result<Report, Failure> = match &cli.command {
        #[cfg(feature = "vector")]
        Command::Demo(args) => demo::run(args),
        #[cfg(feature = "vector")]
        Command::Bench(args) => bench::run(args),
        Command::Devices => Ok(devices::run()),
    };
    report::finish(outcome, cli.json)
}
