//! The `kernelsmith` command. Each subcommand has a file, with its `Args` and a `run` that gives a
//! [`Report`].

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
    /// List the devices.
    Devices,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome: Result<Report, Failure> = match &cli.command {
        Command::Devices => Ok(devices::run()),
    };
    report::finish(outcome, cli.json)
}
