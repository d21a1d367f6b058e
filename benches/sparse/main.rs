//! Times the sparse products, the solvers and their set-up in `f64`, beside their peers.
//!
//! `cargo bench --bench sparse -- [DEVICE...] [PART...] [MATRIX...]`, where a device is `hip`, `opencl` or
//! `host`, the parts are `formats`, `solvers`, `setup`, `values`, `loop` and `peer`, and a matrix is named
//! as in `matrices.rs`. For `peer`, `SPARSE_PEER` is a command that takes a matrix file: a build of
//! `benches/peers/cusparse.cu`, or `benches/peers/scipy_cg.py`.

mod matrices;
#[path = "../support/mod.rs"]
mod support;

use std::io::Write;
use std::process::Command;
use std::time::Instant;

use kernelsmith::bytemuck::cast_slice;
use kernelsmith::krylov::{Method, Options, Preconditioning, Solver};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{BackendKind, Device, Result};
use rayon::prelude::*;
use support::{median, queued};

const WINDOW: usize = 4096;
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
            let mut a = Matrix::new(device, csr)?;
            println!("on {device}");
            println!("  product, auto ({}): {:.1}", a.describe_format()?, product(&a, known)?);
            if wanted("formats") {
                println!("  products: {}", formats(csr, &a, known)?);
            }
            if wanted("solvers") {
                println!("  iterations: {}", iterations(&a)?);
            }
            if wanted("setup") {
                setup(device, csr)?;
            }
            if wanted("values") {
                println!("  set_values: {}", updates(csr, &mut a)?);
            }
            for method in METHODS.into_iter().filter(|_| wanted("loop")) {
                println!("  time loop with {}", time_loop(csr, &mut a, method)?);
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

/// What it costs to get the matrix onto the device.
fn setup(device: &Device, csr: &Csr<f64>) -> Result<()> {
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
    Ok(())
}

/// `set_values` from a buffer in each of several orders.
fn updates(csr: &Csr<f64>, a: &mut Matrix<f64>) -> Result<String> {
    let device = &a.device().clone();
    let values = device.upload(csr.values())?;
    let mut times = format!("by rows {:.1}", queued(device, 20, || a.set_values(&values))?);
    let (n, by_rows) =
        (a.rows(), csr.triplets().map(|(i, j, v)| (i as u32, j as u32, v)).collect::<Vec<_>>());
    let mut time = |name: &str, triplets: Vec<(u32, u32, f64)>| -> Result<()> {
        let mut a = Matrix::from_triplets(device, n, n, &triplets, Format::Auto)?;
        let values =
            device.upload(&triplets.par_iter().map(|triplet| triplet.2).collect::<Vec<_>>())?;
        times += &format!(", {name} {:.1}", queued(device, 20, || a.set_values(&values))?);
        Ok(())
    };
    let mut by_columns = by_rows.clone();
    by_columns.par_sort_unstable_by_key(|&(row, column, _)| (column, row));
    time("by columns", by_columns)?;
    // As when elements that are near each other are assembled one after another.
    time("shuffled within windows", shuffled(by_rows.clone(), WINDOW))?;
    let halves = by_rows.par_iter().flat_map_iter(|&(i, j, value)| [(i, j, value / 2.0); 2]);
    time("the same with each in two parts", shuffled(halves.collect(), WINDOW))?;
    time("shuffled", shuffled(by_rows, usize::MAX))?;
    Ok(times)
}

/// Shuffles each run of `window` elements.
fn shuffled<E: Send>(mut list: Vec<E>, window: usize) -> Vec<E> {
    list.par_chunks_mut(window).for_each(|run| {
        (1..run.len())
            .for_each(|at| run.swap(at, (unit_hash(at as u64) * (at + 1) as f64) as usize));
    });
    list
}

/// What a round of new values and a warm solve with Jacobi takes, beyond the update and the iterations.
fn time_loop(csr: &Csr<f64>, a: &mut Matrix<f64>, method: Method) -> Result<String> {
    let (device, n) = (&a.device().clone(), a.rows() as u64);
    let values = device.upload(csr.values())?;
    let update = queued(device, 20, || a.set_values(&values))?;
    let options = Options { method, rtol: Some(0.0), max_iterations: 120, ..Options::default() };
    let each = solve(a, options).map(|(time, count)| time / count as f64)?;

    // Two rough right-hand sides take turns, and a few iterations meet the tolerance.
    let rough = |first| (first..first + n).map(|i| unit_hash(i) - 0.5).collect::<Vec<f64>>();
    let (bs, mut x) =
        ([device.upload(&rough(0))?, device.upload(&rough(n))?], device.zeros(a.rows())?);
    let mut solver = Solver::new(a, Options { method, rtol: Some(0.2), ..Options::default() })?;
    let (rounds, mut iterations) = (((2e3 / each) as usize).max(2).next_multiple_of(2), 0);
    let time = wall(device, || {
        let start = Instant::now();
        iterations = 0;
        for b in bs.iter().cycle().take(rounds) {
            a.set_values(&values)?;
            iterations += solver.solve(a, b, &mut x)?.iterations;
        }
        Ok(start)
    })?;
    let (round, iterations) = (time / rounds as f64, iterations as f64 / rounds as f64);
    Ok(format!(
        "{method}: a round takes {round:.1}, the update {update:.1}, and each of {iterations:.1} \
         iterations {each:.1}; the rest is {:.1} iterations",
        (round - update) / each - iterations
    ))
}
