//! Algebraic multigrid.

use kernelsmith::amg::{self, Amg};
use kernelsmith::krylov::{Options, Preconditioning, Solver};
use kernelsmith::sparse::{Csr, Matrix};
use kernelsmith::{Buffer, Readable, Real};

use crate::Result;
use crate::bench::{Bench, Work, lap};
use crate::matrices::{bytes, is_symmetric, truss_points};

pub fn run<T: Real>(bench: &mut Bench<'_>, csr: &Csr<T>) -> Result {
    let (device, n, input) = (bench.device.clone(), csr.rows(), bench.job().input.clone());
    let modes = match input.strip_prefix("elasticity:") {
        Some(side) => amg::rigid_body_modes(&truss_points(side.parse()?)),
        None => Vec::new(),
    };
    if modes.is_empty() && is_symmetric(&input) {
        bench.ask_about(csr, &["set-up and solve"])?;
    }
    let upload =
        |mode: &Vec<f64>| device.upload(&Vec::from_iter(mode.iter().map(|&it| T::from_f64(it))));
    let modes = modes.iter().map(upload).collect::<kernelsmith::Result<Vec<Buffer<T>>>>()?;
    let modes: Vec<&dyn Readable<T>> = modes.iter().map(|mode| mode as _).collect();
    let options =
        amg::Options { block_size: if modes.is_empty() { 1 } else { 3 }, ..Default::default() };

    let (a, mut last) = (Matrix::new(&device, csr)?, None);
    let setup = bench.median(&mut || {
        last = None;
        lap(&device, || {
            Ok(Amg::with_near_null_space(&a, options, &modes).map(|amg| last = Some(amg))?)
        })
    })?;
    let mut amg = last.ok_or("no set-up has run")?;
    let levels = amg.summary().levels;
    let entries: usize = levels.iter().map(|level| level.entries).sum();
    let rows: usize = levels.iter().map(|level| level.rows).sum();
    let building = bytes(csr) + 8 * entries;
    bench.report("Amg::new", setup, Work::build(building), &format!("{} levels", levels.len()));
    bench.waited("refresh", Work::build(building), || amg.refresh(&a))?;

    // A solution of zero mean keeps the tolerance within the reach of `f32`.
    let rough: Vec<T> =
        crate::vector::spread::<f64>(n).iter().map(|it| T::from_f64(it - 0.5)).collect();
    let (mut b, mut x) = (device.filled(n, T::ONE)?, device.upload(&rough)?);
    if T::NAME == "f32" {
        a.multiply(&x, &mut b)?;
    }
    let custom = Options {
        preconditioning: Preconditioning::Custom,
        max_iterations: 200,
        ..Options::default()
    };
    let (mut solver, mut last) = (Solver::new(&a, custom)?, None);
    let solve = bench.median(&mut || {
        x.fill(T::ZERO)?;
        lap(&device, || {
            Ok(solver.solve_with(&a, &b, &mut x, amg.hooks()).map(|end| last = Some(end))?)
        })
    })?;
    let report = last.filter(|report| report.converged()).ok_or("the solve has not converged")?;
    // A cycle has four products in `f32` on each level. BiCGStab has two cycles and two products.
    let cycle = 4 * (8 * entries + 16 * rows) + bytes(csr) + 9 * n * size_of::<T>();
    let each = cycle * if is_symmetric(&input) { 1 } else { 2 };
    let (count, launches) = (report.iterations, 4 * levels.len());
    let note = format!("{count} iterations of {}", report.method);
    bench.report_each("iteration", solve, count, Work::stream(each).launching(launches), &note);
    let whole = Work::build(building + count * each).launching(count * launches);
    bench.report("set-up and solve", setup + solve, whole, "");
    Ok(())
}
