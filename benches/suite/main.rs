//! The benchmark suite: `cargo bench -- [WORD]...`. `docs/performance.md` has its method.
//!
//! Each family's module lists its [jobs](Job). A job times some operations on one input, and gives a
//! [row](row::Row) for each.

mod amg;
mod bench;
mod build;
mod command;
mod device;
mod flow;
mod headlines;
mod job;
mod krylov;
mod lbm;
mod library;
mod market;
mod matrices;
mod peer;
#[cfg(feature = "mpi")]
mod ranks;
mod rayon_loops;
mod row;
mod sparse;
#[path = "../../src/bin/kernelsmith/bench/timed/mod.rs"]
mod timed;
mod validation;
mod vector;
mod warm;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use kernelsmith::{BackendKind, DeviceInfo};

use bench::Station;
use job::{Job, Selection};
use row::Results;

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// Times kernelsmith's operations, each beside its floor or a peer.
#[derive(Parser)]
#[command(name = "cargo bench --")]
struct Settings {
    /// Only the jobs that have each of these labels: a back end, a family, a size, an input or a
    /// precision. Commas join alternatives, as in `hip sparse,krylov large`
    words: Vec<String>,
    /// Only the operations whose name contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Print the labels of the jobs, and run nothing
    #[arg(long)]
    list: bool,
    /// Also write the rows to this file, as a JSON object on each line
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// The time to spend on each row, unless one call takes longer
    #[arg(long, default_value_t = 0.1)]
    seconds: f64,
    /// Time nothing, but compile the jobs' kernels into the program cache with this many processes
    #[arg(long, value_name = "PROCESSES")]
    warm: Option<usize>,
    /// The command to time
    #[arg(long, value_name = "PROGRAM", default_value = env!("CARGO_BIN_EXE_kernelsmith"))]
    command: PathBuf,
    /// The folder through which the processes of `--warm` share out the jobs
    #[arg(long, hide = true)]
    claims: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    std::sync::LazyLock::force(&command::DRIVERS);
    match library::run_if_asked().unwrap_or_else(|| run(&Settings::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let families = [
        device::jobs,
        vector::jobs,
        matrices::jobs,
        market::jobs,
        lbm::jobs,
        flow::jobs,
        command::jobs,
        build::jobs,
        validation::jobs,
        #[cfg(feature = "mpi")]
        ranks::jobs,
        headlines::jobs,
    ];
    let jobs = families.into_iter().flat_map(|family| family(device));
    jobs.filter(|job| device.f64 || job.precision != "f64").collect()
}

/// One device of each back end, a GPU if it has one, with the jobs that the words select.
fn select(words: &[String]) -> Result<Vec<(DeviceInfo, Vec<Job>)>> {
    let mut selection = Selection::new(words);
    let mut chosen = Vec::new();
    for kind in BackendKind::ALL {
        if selection.admits(kind) {
            let devices = kind.devices().unwrap_or_default();
            if let Some(device) = devices.iter().find(|device| device.gpu).or(devices.first()) {
                let mut jobs = jobs(device);
                jobs.retain(|job| selection.takes(kind, job));
                chosen.extend((!jobs.is_empty()).then(|| (device.clone(), jobs)));
            }
        }
    }
    selection.check(chosen.is_empty())?;
    Ok(chosen)
}

fn run(settings: &Settings) -> Result {
    if let (Some(processes), None) = (settings.warm, &settings.claims) {
        return warm::start(processes);
    }
    let chosen = select(&settings.words)?;
    if let Some(claims) = &settings.claims {
        return warm::work(settings, claims, &chosen);
    }
    if settings.list {
        for (device, jobs) in &chosen {
            jobs.iter().for_each(|job| println!("{} {job}", device.backend));
        }
        return Ok(());
    }

    let (mut results, mut failures) = (Results::default(), 0);
    for (device, jobs) in &chosen {
        let station = Station::open(settings, device)?;
        println!("\n{station}\n\n{}", row::HEADER);
        for job in jobs {
            if let Err(error) = station.run(job, &mut results) {
                eprintln!("error: {} {job}: {error}", device.backend);
                failures += 1;
            }
            if let Some(path) = &settings.json {
                results.save(path)?;
            }
        }
    }
    match results.headlines.is_empty() {
        true => row::digest(&results.rows),
        false => headlines::print(&results.headlines),
    }
    if failures > 0 { Err(format!("{failures} jobs failed").into()) } else { Ok(()) }
}
