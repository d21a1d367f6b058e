//! The Krylov solvers, with their default preconditioner.

use kernelsmith::Real;
use kernelsmith::krylov::{Method, Options, Solver};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, Matrix};

use crate::Result;
use crate::bench::{Bench, Work, lap};
use crate::matrices::{bytes, is_symmetric};

/// The products, the other vectors moved, and the kernels of an iteration, as `docs/krylov.md` counts them.
/// Those of GMRES are the mean over a cycle of 30.
const METHODS: [(Method, [usize; 3]); 3] =
    [(Method::Cg, [1, 9, 2]), (Method::Bicgstab, [2, 16, 3]), (Method::Gmres, [1, 37, 4])];

pub fn run<T: Real>(bench: &mut Bench<'_>, csr: &Csr<T>) -> Result {
    let (device, vector) = (bench.device.clone(), csr.rows() * size_of::<T>());
    let methods = &METHODS[usize::from(!is_symmetric(&bench.job().input))..];
    let names: Vec<_> = methods.iter().map(|(method, _)| method.name()).collect();
    bench.ask_about(csr, &names)?;

    let a = Matrix::new(&device, csr)?;
    let max_iterations = if device.info().gpu { 60 } else { 30 };
    for &(method, [products, vectors, launches]) in methods {
        if !bench.wants(method.name()) {
            continue;
        }
        let (seconds, count) = solve(bench, &a, method, max_iterations)?;
        let work = Work::stream(products * bytes(csr) + vectors * vector).launching(launches);
        bench.report_each(
            method.name(),
            seconds,
            count,
            work,
            &format!("each of {count} iterations"),
        );
        if method == methods[0].0 {
            let (rest, name) = (
                fixed_cost(bench, csr, method, seconds / count as f64)?,
                "a warm solve's fixed cost",
            );
            // The true residuals at its start and its end.
            let work = Work::stream(2 * bytes(csr) + 6 * vector).launching(2);
            bench.report(
                name,
                rest,
                work,
                &format!("{:.1} iterations", rest * count as f64 / seconds),
            );
        }
    }
    let test_of_symmetry = Work::build(2 * bytes(csr) + 8 * vector);
    bench.waited("Solver::new", test_of_symmetry, || Solver::new(&a, Options::default()))
}

/// The seconds that a round of new values and a warm solve takes beyond the update and the iterations,
/// which take `each`.
pub fn fixed_cost<T: Real>(
    bench: &Bench<'_>,
    csr: &Csr<T>,
    method: Method,
    each: f64,
) -> Result<f64> {
    let (device, n) = (&bench.device, csr.rows() as u64);
    let (mut a, values) = (Matrix::new(device, csr)?, device.upload(csr.values())?);
    let update = bench.queued_seconds(&mut || a.set_values(&values))?;
    // Two rough right-hand sides take turns, and a few iterations meet the tolerance.
    let rough = |first| Vec::from_iter((first..first + n).map(|i| T::from_f64(unit_hash(i) - 0.5)));
    let (sides, mut x) =
        ([device.upload(&rough(0))?, device.upload(&rough(n))?], device.zeros(a.rows())?);
    let options = Options { method, rtol: Some(0.2), max_iterations: 10, ..Options::default() };
    let (mut solver, rounds) =
        (Solver::new(&a, options)?, ((1e-3 / each) as usize + 1).next_multiple_of(2));
    bench.median(&mut || {
        let mut iterations = 0;
        let seconds = lap(device, || {
            for b in sides.iter().cycle().take(rounds) {
                a.set_values(&values)?;
                iterations += solver.solve(&a, b, &mut x)?.iterations;
            }
            Ok(())
        })?;
        Ok((seconds - each * iterations as f64) / rounds as f64 - update)
    })
}

/// The seconds of a solve from zero with `b` = 1, and its iterations.
pub fn solve<T: Real>(
    bench: &Bench<'_>,
    a: &Matrix<T>,
    method: Method,
    max_iterations: usize,
) -> Result<(f64, usize)> {
    let device = &bench.device;
    let (b, mut x) = (device.filled(a.rows(), T::ONE)?, device.zeros(a.rows())?);
    let options = Options { method, rtol: Some(0.0), max_iterations, ..Options::default() };
    let (mut solver, mut count) = (Solver::new(a, options)?, 0);
    let seconds = bench.median(&mut || {
        x.fill(T::ZERO)?;
        lap(device, || Ok(solver.solve(a, &b, &mut x).map(|end| count = end.iterations)?))
    })?;
    Ok((seconds, count))
}
