//! Times the sparse products, the solvers and their set-up in `f64`, beside their peers.
//!
//! `cargo bench --bench sparse -- [DEVICE...] [PART...] [MATRIX...]`, where a device is `hip`, `opencl` or
//! `host`, the parts are `formats`, `solvers`, `setup` and `peer`, and a matrix is named as in
//! `matrices.rs`. For `peer`, `SPARSE_PEER` is a command that takes a matrix file: a build of
//! `benches/peers/cusparse.cu`, or `benches/peers/scipy_cg.py`.

mod matrices;
#[path = "../support/mod.rs"]
mod support;

use std::io::Write;
use std::process::Command;
use std::time::Instant;

use kernelsmith::bytemuck::cast_slice;
use kernelsmith::krylov::{Method, Options, Preconditioning, Solver};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{BackendKind, Device, Result};
use rayon::prelude::*;
use support::{median, queued};

/// Sorting more than these on the host takes seconds.
const MOST_TRIPLETS: usize = 10_000_000;
const METHODS: [Method; 3] = [Method::Cg, Method::Bicgstab, Method::Gmres];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    let (mut names, words): (Vec<String>, Vec<String>) = words.partition(|word| word.contains(':'));
    let is_device = |word: &String| BackendKind::ALL.iter().any(|kind| kind.name() == word);
    let (ids, parts): (Vec<String>, Vec<String>) = words.into_iter().partition(is_device);
    if names.is_empty() {
        names = matrices::DEFAULT.map(String::from).into();
    }
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|word| word == part);
    let mut devices = ids.iter().map(|id| Device::open(id)).collect::<Result<Vec<_>>>()?;
    if devices.is_empty() {
        devices.push(Device::best()?);
    }
    println!("Times are in microseconds.");
    for name in names {
        let csr = &matrices::by_name(&name)?;
        let megabytes = (12 * csr.entries() + 20 * csr.rows()) as f64 / 1e6;
        println!("\n{name}: {csr:?}, {megabytes:.0} MB for a product in CSR");
        let x: Vec<f64> = (0..csr.cols()).map(|i| (i % 17) as f64).collect();
        let known = (&x[..], &csr.multiply(&x)?[..]);
        for device in &devices {
            let a = Matrix::new(device, csr)?;
            println!("on {device}");
            println!("  product, auto ({}): {:.1}", a.describe_format()?, product(&a, known)?);
            if wanted("formats") {
                println!("  products: {}", formats(csr, &a, known)?);
            }
            if wanted("solvers") {
                println!("  iterations: {}", iterations(&a)?);
            }
            if wanted("setup") {
                setup(device, csr, a)?;
            }
        }
        if let Some(command) = std::env::var_os("SPARSE_PEER").filter(|_| wanted("peer")) {
            // Three counts of 32 bits, and then the three arrays.
            let mut file = tempfile::NamedTempFile::new()?;
            let counts = [csr.rows(), csr.cols(), csr.entries()].map(|count| count as u32);
            for indices in [&counts, csr.row_start(), csr.columns()] {
                file.write_all(cast_slice(indices))?;
            }
            file.write_all(cast_slice(csr.values()))?;
            Command::new(command).arg(file.path()).status()?;
        }
    }
    Ok(())
}

/// Times the product with `x`, and holds it against the serial one.
fn product(a: &Matrix<f64>, (x, expected): (&[f64], &[f64])) -> Result<f64> {
    let (device, x) = (a.device(), a.device().upload(x)?);
    let mut y = device.zeros(a.rows())?;
    let once = a.multiply(&x, &mut y).and(device.time(|| a.multiply(&x, &mut y)))?;
    let time = match once.as_millis() >= 1 && device.info().gpu {
        true => 1e6 * once.as_secs_f64(),
        false => queued(device, 20, || a.multiply(&x, &mut y))?,
    };
    assert_close(&y.to_vec()?, expected, Tolerance { relative: 1e-9, absolute: 1e-9 });
    Ok(time)
}

fn formats(csr: &Csr<f64>, a: &Matrix<f64>, known: (&[f64], &[f64])) -> Result<String> {
    let (n, values) = (a.rows(), a.device().upload(csr.values())?);
    let time =
        |format| match Matrix::from_buffers(n, n, a.row_start(), a.columns(), &values, format) {
            Ok(a) => Ok(format!("{format} {:.1}", product(&a, known)?)),
            Err(_) => Ok(format!("{format} refused")),
        };
    Ok(Format::EXPLICIT.map(time).into_iter().collect::<Result<Vec<String>>>()?.join(", "))
}

/// The median wall-clock microseconds of three runs, after one to warm up.
fn wall(device: &Device, mut prepare_and_start: impl FnMut() -> Result<Instant>) -> Result<f64> {
    let mut run = |_| {
        let start = prepare_and_start()?;
        device.synchronize().map(|()| 1e6 * start.elapsed().as_secs_f64())
    };
    run(0)?;
    Ok(median((0..3).map(run).collect::<Result<_>>()?))
}

fn unpreconditioned(method: Method, rtol: f64, max_iterations: usize) -> Options {
    let preconditioning = Preconditioning::None;
    Options { method, preconditioning, rtol: Some(rtol), max_iterations, ..Options::default() }
}

/// The time of one solve from zero with `b` = 1, and its iterations.
fn solve(a: &Matrix<f64>, options: Options) -> Result<(f64, usize)> {
    let (device, mut solver, mut count) = (a.device(), Solver::new(a, options)?, 0);
    let (b, mut x) = (device.filled(a.rows(), 1.0)?, device.zeros(a.rows())?);
    let time = wall(device, || {
        let start = x.fill(0.0).and(device.synchronize()).map(|()| Instant::now());
        count = solver.solve(a, &b, &mut x)?.iterations;
        start
    })?;
    Ok((time, count))
}

fn iterations(a: &Matrix<f64>) -> Result<String> {
    let time = |method| match solve(a, unpreconditioned(method, 0.0, 120))? {
        (time, 120) => Ok(format!("{method} {:.1}", time / 120.0)),
        (_, count) => Ok(format!("{method} stops after {count}")),
    };
    Ok(METHODS.map(time).into_iter().collect::<Result<Vec<String>>>()?.join(", "))
}

/// What a time loop pays beside its iterations, and what it costs to get there.
fn setup(device: &Device, csr: &Csr<f64>, mut a: Matrix<f64>) -> Result<()> {
    let mut kept = None;
    let copy = wall(device, || {
        drop(kept.take());
        let start = Instant::now();
        let (row_start, columns) = (device.upload(csr.row_start())?, device.upload(csr.columns())?);
        kept = Some((row_start, columns, device.upload(csr.values())?));
        Ok(start)
    })?;
    let mut converted = None;
    let upload = wall(device, || {
        drop(converted.take());
        let start = Instant::now();
        converted = Some(Matrix::new(device, csr)?);
        Ok(start)
    })?;
    let mut on_device = 0.0;
    if let Some((row_start, columns, values)) = &kept {
        on_device = wall(device, || {
            drop(converted.take());
            let (start, n) = (Instant::now(), csr.rows());
            converted = Some(Matrix::from_buffers(n, n, row_start, columns, values, Format::Auto)?);
            Ok(start)
        })?;
    }
    println!("  copy {copy:.0}, upload and conversion {upload:.0}, from buffers {on_device:.0}");

    let values = device.upload(csr.values())?;
    println!("  set_values {:.1}", queued(device, 20, || a.set_values(&values))?);
    if csr.entries() <= MOST_TRIPLETS {
        let mut triplets: Vec<_> = csr.triplets().collect();
        triplets.par_sort_by_key(|triplet| triplet.1);
        let mut a = Matrix::from_triplets(device, a.rows(), a.cols(), &triplets, Format::Auto)?;
        let values =
            device.upload(&triplets.iter().map(|triplet| triplet.2).collect::<Vec<_>>())?;
        println!("  set_values by columns {:.1}", queued(device, 20, || a.set_values(&values))?);
    }

    // With a rough `b`, a few iterations meet this tolerance.
    let rough: Vec<f64> =
        (0..a.rows() as u64).map(|i| kernelsmith::sparse::model::unit_hash(i) - 0.5).collect();
    let (b, mut x) = (device.upload(&rough)?, device.zeros(a.rows())?);
    let mut solver = Solver::new(&a, Options { rtol: Some(0.2), ..Options::default() })?;
    let mut report = solver.solve(&a, &b, &mut x)?;
    let short = wall(device, || {
        let start = x.fill(0.0).and(a.set_values(&values)).and(device.synchronize());
        let start = start.map(|()| Instant::now());
        report = solver.solve(&a, &b, &mut x)?;
        start
    })?;
    let options = Options {
        method: report.method,
        rtol: Some(0.0),
        max_iterations: 120,
        ..Options::default()
    };
    let (long, count) = solve(&a, options)?;
    let each = long / count as f64;
    let fixed = short / each - report.iterations as f64;
    println!(
        "  {} with Jacobi: {each:.1} an iteration; a solve of {} takes {short:.0}, which is {fixed:.1} more",
        report.method, report.iterations
    );
    Ok(())
}
