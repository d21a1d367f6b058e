//! The Krylov solvers, with their default preconditioner.

use kernelsmith::Real;
use kernelsmith::krylov::{Method, Options, Solver};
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
    let (b, mut x) = (device.filled(a.rows(), T::ONE)?, device.zeros(a.rows())?);
    let max_iterations = if device.info().gpu { 60 } else { 30 };
    for &(method, [products, vectors, launches]) in methods {
        if !bench.wants(method.name()) {
            continue;
        }
        let options = Options { method, rtol: Some(0.0), max_iterations, ..Options::default() };
        let (mut solver, mut count) = (Solver::new(&a, options)?, 0);
        let seconds = bench.median(&mut || {
            x.fill(T::ZERO)?;
            lap(&device, || Ok(solver.solve(&a, &b, &mut x).map(|end| count = end.iterations)?))
        })?;
        let work = Work::stream(products * bytes(csr) + vectors * vector).launching(launches);
        bench.report_each(
            method.name(),
            seconds,
            count,
            work,
            &format!("each of {count} iterations"),
        );
    }
    let test_of_symmetry = Work::build(2 * bytes(csr) + 8 * vector);
    bench.waited("Solver::new", test_of_symmetry, || Solver::new(&a, Options::default()))
}
