//! The `kernelsmith` command. Each subcommand has a file, with its `Args` and a `run` that gives a
//! [`Report`].

#[cfg(feature = "vector")]
mod bench;
mod check;
#[cfg(feature = "vector")]
mod demo;
mod devices;
#[cfg(feature = "flow")]
mod example;
#[cfg(feature = "flow")]
mod flow;
mod inspect;
mod launch;
#[cfg(feature = "sparse")]
mod matrix;
mod new;
mod options;
mod report;
mod schema;
#[cfg(feature = "krylov")]
mod solve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kernelsmith::ranks::Ranks;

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
    /// Run a flow from a case file, to forces, pictures and VTK files.
    #[cfg(feature = "flow")]
    Flow(flow::Args),
    /// List the example flow cases, or write one into this folder.
    #[cfg(feature = "flow")]
    Example(example::Args),
    /// Run kernels that were built from specs, check their results, and show their files.
    #[cfg(feature = "vector")]
    Demo(demo::Args),
    /// Time the kernel library.
    #[cfg(feature = "vector")]
    Bench(bench::Args),
    /// Read a Matrix Market file, and describe its matrix.
    #[cfg(feature = "sparse")]
    Matrix(matrix::Args),
    /// Solve A x = b for the matrix of a Matrix Market file.
    #[cfg(feature = "krylov")]
    Solve(solve::Args),
    /// List the devices.
    Devices,
    /// Start a crate with a spec, a program and a test.
    New(new::Args),
    /// Render and compile the specs in a folder without Cargo, and show every error.
    Check(check::Args),
    /// Show the kernels of the latest build of the crate in this folder.
    Inspect(inspect::Args),
    /// Print the JSON Schema of specs, for editors.
    Schema,
}

impl Command {
    /// Whether it shares its work among the ranks of an MPI job.
    fn spans_ranks(&self) -> bool {
        match self {
            #[cfg(feature = "flow")]
            Self::Flow(_) => true,
            #[cfg(feature = "krylov")]
            Self::Solve(_) => true,
            _ => false,
        }
    }
}

fn main() -> ExitCode {
    launch::run(|ranks| {
        let parsed = Cli::try_parse();
        let outcome =
            ranks.together(|| run(&parsed.as_ref().map_err(ToString::to_string)?.command, ranks));
        match parsed {
            _ if !ranks.is_root() => ExitCode::SUCCESS,
            Ok(cli) => report::finish(outcome, cli.json),
            Err(usage) if usage.use_stderr() && report::json_is_asked() => {
                let text = usage.to_string();
                report::finish(Err(text.trim_start_matches("error: ").trim_end().into()), true)
            }
            Err(usage) => {
                _ = usage.print();
                ExitCode::from(usage.exit_code() as u8)
            }
        }
    })
}

fn run(command: &Command, ranks: &Ranks) -> Result<Report, Failure> {
    if ranks.size() > 1 && !command.spans_ranks() {
        return Err("only `flow` and `solve` work across ranks; run this without mpirun".into());
    }
    match command {
        #[cfg(feature = "flow")]
        Command::Flow(args) => flow::run(args, ranks),
        #[cfg(feature = "flow")]
        Command::Example(args) => example::run(args),
        #[cfg(feature = "vector")]
        Command::Demo(args) => demo::run(args),
        #[cfg(feature = "vector")]
        Command::Bench(args) => bench::run(args),
        #[cfg(feature = "sparse")]
        Command::Matrix(args) => matrix::run(args),
        #[cfg(feature = "krylov")]
        Command::Solve(args) => solve::run(args, ranks),
        Command::Devices => Ok(devices::run()),
        Command::New(args) => new::run(args),
        Command::Check(args) => check::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Schema => schema::run(),
    }
}
