//! Reads Matrix Market files in turns with SciPy: `cargo bench --bench market [-- large forms]`.
//!
//! It needs `python3` with SciPy 1.12 or later, and 600 MB in the temporary folder.

mod support;

use std::error::Error;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::{self, Field, Kind, Symmetry};
use kernelsmith::sparse::model::{Problem, unit_hash};
use support::{Table, median, wanted};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [plain, gzipped] = ["a.mtx", "a.mtx.gz"].map(|name| folder.path().join(name));
    let model = |name: &str| name.parse::<Problem>()?.matrix::<f64>();
    let general = Kind::default();
    let header = ["File                ", "MB", "read_matrix", "mmread", "Our CPU", "Its CPU"];
    let table =
        Table::new("Milliseconds to read a file: on the clock, and of all threads", &header);
    if wanted("large") {
        read(&table, "7:128", &plain, &model("7:128")?, general)?;
        scatter(&plain, 2_000_000, 13_600_000)?;
        compare_reads(&table, "in no order", &plain)?;
    }
    if wanted("forms") {
        let a = model("14:80")?;
        let symmetric = Kind { symmetry: Symmetry::Symmetric, ..general };
        read(&table, "14:80, symmetric", &plain, &a, symmetric)?;
        read(&table, "14:80, gzipped", &gzipped, &a, general)?;
        read(&table, "14:80, pattern", &plain, &a, Kind { field: Field::Pattern, ..general })?;
    }
    Ok(())
}

/// Writes entries at random places, which is the worst order for making rows.
fn scatter(path: &Path, rows: u64, entries: u64) -> kernelsmith::Result<()> {
    kernelsmith::file::replace(path, |file| {
        writeln!(file, "%%MatrixMarket matrix {}\n{rows} {rows} {entries}", Kind::default())?;
        (0..entries).try_for_each(|at| {
            let [i, j, value] = [0, 1, 2].map(|part| unit_hash(3 * at + part));
            let [i, j] = [i, j].map(|share| 1 + (share * rows as f64) as u64);
            writeln!(file, "{i} {j} {value:.15e}")
        })
    })
}

fn read(table: &Table, name: &str, path: &Path, a: &Csr<f64>, kind: Kind) -> Result<()> {
    market::write_matrix_as(path, a, kind)?;
    compare_reads(table, name, path)
}

fn compare_reads(table: &Table, name: &str, path: &Path) -> Result<()> {
    let megabytes = fs::metadata(path)?.len() / 1_000_000;
    let times = beside_scipy(path)?.map(|seconds| format!("{:.0}", 1e3 * seconds));
    table.row(&[&[name.to_owned(), megabytes.to_string()][..], &times].concat());
    Ok(())
}

/// The median seconds of `read_matrix` and of `mmread` in five rounds, and then their CPU seconds.
/// Their values must have the same norm.
fn beside_scipy(path: &Path) -> Result<[f64; 4]> {
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("peers/scipy_mmread.py")]).arg(path);
    let mut python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut answers = BufReader::new(python.stdout.take().ok_or("no pipe")?).lines();
    let mut samples = [const { Vec::new() }; 4];
    for _ in 0..5 {
        writeln!(python.stdin.as_mut().ok_or("no pipe")?)?;
        let answer = answers.next().ok_or("SciPy has failed")??;
        let figures: Vec<f64> = answer.split(' ').flat_map(str::parse).collect();
        let [wall, cpu, theirs] = figures[..].try_into()?;
        // SciPy's BLAS threads spin for a while after their work.
        std::thread::sleep(std::time::Duration::from_millis(200));

        let (start, cpu_start) = (Instant::now(), cpu_seconds());
        let a = market::read_matrix::<f64>(path)?;
        let round = [start.elapsed().as_secs_f64(), wall, cpu_seconds() - cpu_start, cpu];
        samples.iter_mut().zip(round).for_each(|(samples, seconds)| samples.push(seconds));
        let norm = a.values().iter().map(|value| value * value).sum::<f64>().sqrt();
        assert!((norm / theirs - 1.0).abs() < 1e-4, "{norm} is not {theirs}");
    }
    python.wait()?;
    Ok(samples.map(median))
}

#[cfg(unix)]
fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + 1e-9 * time.tv_nsec as f64
}

#[cfg(not(unix))]
fn cpu_seconds() -> f64 {
    f64::NAN
}
