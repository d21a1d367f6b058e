//! The command line beside the library, and its start with a cold and a warm cache.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use kernelsmith::sparse::market;
use kernelsmith::{BackendKind, DeviceInfo};

use crate::bench::Bench;
use crate::job::{Job, Size};
use crate::row::Kind;
use crate::{Result, flow, library, matrices};

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let mut jobs = Vec::new();
    let large = if device.gpu { "porous:181" } else { "porous:89" };
    for (size, name) in
        [(Size::Tiny, "elasticity:3"), (Size::Awkward, "circuit:20011"), (Size::Large, large)]
    {
        let job =
            |precision| Job::new("command", size, name, precision, move |bench| solve(bench, name));
        jobs.extend(["f64", "f32"].map(job));
    }
    for (size, input) in flow::Input::all(device) {
        jobs.push(Job::new("command", size, input.name(), "f32", move |bench| flow(bench, input)));
    }
    jobs.push(Job::new("start-up", Size::Tiny, "elasticity:3", "f64", start_up));
    jobs
}

/// Runs a program to its end, and gives what it printed.
pub fn output(program: &mut Command) -> Result<String> {
    let name = program.get_program().display().to_string();
    let output = program.output().map_err(|error| format!("{name}: {error}"))?;
    let [text, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match output.status.success() {
        true => Ok(text.into_owned()),
        false => Err(format!("{name} ended with {}:\n{errors}{text}", output.status).into()),
    }
}

/// The seconds that a program runs.
pub fn seconds(program: &mut Command) -> Result<f64> {
    let start = Instant::now();
    output(program).map(|_| start.elapsed().as_secs_f64())
}

/// The OpenCL drivers that the suite was started with. Some loaders cut that list short in the
/// environment itself, so `main` reads it before it opens a device.
pub static DRIVERS: LazyLock<Option<OsString>> = LazyLock::new(|| env::var_os("OCL_ICD_FILENAMES"));

/// A program that sees the same devices as the suite.
pub fn program(path: &Path) -> Command {
    let mut command = Command::new(path);
    command.envs(DRIVERS.iter().map(|drivers| ("OCL_ICD_FILENAMES", drivers)));
    command
}

/// The command with these arguments.
pub fn command(bench: &Bench<'_>, arguments: &[&str]) -> Command {
    let mut command = program(&bench.settings.command);
    command.args(arguments);
    command
}

/// Runs `kernelsmith bench` on this device, and gives some of its figures.
pub fn figures<const N: usize>(
    bench: &Bench<'_>,
    arguments: &[&str],
    keys: [&str; N],
) -> Result<[f64; N]> {
    let mut program = command(bench, &["bench", "--json", "--device", &bench.device.info().id()]);
    let report: serde_json::Value = serde_json::from_str(&output(program.args(arguments))?)?;
    Ok(keys.map(|key| report[key].as_f64().unwrap_or(f64::NAN)))
}

fn text(path: &Path) -> Result<&str> {
    Ok(path.to_str().ok_or("the temporary folder's name is not UTF-8")?)
}

/// A row for the command beside the library's program. They take turns, and the best time of each counts.
fn beside_library(bench: &mut Bench<'_>, arguments: &[&str], words: &[&str]) -> Result {
    if !bench.wants(arguments[0]) {
        return Ok(());
    }
    let (mut ours, mut theirs, mut best) =
        (command(bench, arguments), library::program()?, [f64::INFINITY; 2]);
    theirs.args(words);
    if bench.is_warming() {
        return seconds(&mut ours).map(drop);
    }
    bench.median(&mut || {
        best = [best[0].min(seconds(&mut ours)?), best[1].min(seconds(&mut theirs)?)];
        Ok(best[0])
    })?;
    bench.compare(arguments[0], best[0], Kind::Command, ("the library", best[1]));
    Ok(())
}

fn solve(bench: &mut Bench<'_>, name: &str) -> Result {
    let folder = tempfile::tempdir()?;
    let [file, out] = ["a.mtx", "x.mtx"].map(|name| folder.path().join(name));
    market::write_matrix(&file, &*matrices::by_name(name)?)?;
    let (file, out, device) = (text(&file)?, text(&out)?, &bench.device.info().id());
    let precision = bench.job().precision;
    if (bench.device.info().backend, precision) == (BackendKind::Host, "f64") {
        beside_library(bench, &["matrix", file], &["matrix", file])?;
    }
    let arguments = ["solve", file, "--out", out, "--device", device, "--precision", precision];
    beside_library(bench, &arguments, &["solve", file, out, device, precision])
}

fn flow(bench: &mut Bench<'_>, input: flow::Input) -> Result {
    let folder = tempfile::tempdir()?;
    let (file, out) = (input.write(folder.path(), "f32")?, folder.path().join("results"));
    let (file, out, device) = (text(&file)?, text(&out)?, &bench.device.info().id());
    let arguments = ["flow", file, "--out", out, "--overwrite", "--device", device];
    beside_library(bench, &arguments, &["flow", file, out, device])
}

/// Small jobs in which the start is all, beside a program that only opens the device.
pub fn start_up(bench: &mut Bench<'_>) -> Result {
    if bench.is_warming() {
        return Ok(());
    }
    let (folder, device) = (tempfile::tempdir()?, &bench.device.info().id());
    if bench.device.info().backend == BackendKind::Host {
        beside_library(bench, &["devices"], &["devices"])?;
    }
    let open = bench.median(&mut || seconds(library::program()?.args(["open", device])))?;
    let (matrix, out) = (folder.path().join("a.mtx"), folder.path().join("results"));
    market::write_matrix(&matrix, &*matrices::by_name(&bench.job().input)?)?;
    let case = flow::Input::all(bench.device.info())[0].1.write(folder.path(), "f32")?;
    let jobs: [&[&str]; 2] =
        [&["solve", text(&matrix)?], &["flow", text(&case)?, "--overwrite", "--out", text(&out)?]];
    for arguments in jobs {
        if !bench.wants(arguments[0]) {
            continue;
        }
        let mut command = command(bench, arguments);
        command.args(["--device", device]);
        // The drivers have caches of their own.
        for cache in ["KERNELSMITH_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"] {
            command.env(cache, folder.path().join(cache));
        }
        let times = [seconds(&mut command)?, bench.median(&mut || seconds(&mut command))?];
        for (cache, time) in ["cold", "warm"].into_iter().zip(times) {
            let operation = format!("{}, {cache} cache", arguments[0]);
            bench.compare(&operation, time, Kind::Build, ("opening the device", open));
        }
    }
    Ok(())
}
