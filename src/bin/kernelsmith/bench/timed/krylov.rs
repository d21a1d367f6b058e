//! An iteration of a Krylov method.

use std::time::Instant;

use kernelsmith::Result;
use kernelsmith::krylov::{Method, Options, Preconditioning, Reason, Solver};
use kernelsmith::sparse::{Csr, Matrix};

const ITERATIONS: usize = 120;

pub struct Iterations {
    /// Of each.
    pub microseconds: f64,
    pub count: usize,
    /// As the host computes it.
    pub residual: f64,
    pub check: Result<(), String>,
}

/// Times whole solves of `A x = 1` from zero: the middle one of five, after one that loads the kernels.
pub fn iterations(method: Method, csr: &Csr<f64>, a: &Matrix<f64>) -> Result<Iterations> {
    let (device, options) = (a.device(), options(method));
    let mut solver = Solver::new(a, options)?;
    let (b, mut x) = (device.filled(a.rows(), 1.0)?, device.zeros(a.rows())?);
    let mut report = solver.solve(a, &b, &mut x)?;
    let mut seconds = [0.0; 5];
    for seconds in &mut seconds {
        x.fill(0.0)?;
        device.synchronize()?;
        let start = Instant::now();
        report = solver.solve(a, &b, &mut x)?;
        device.synchronize()?;
        *seconds = start.elapsed().as_secs_f64();
    }
    seconds.sort_by(f64::total_cmp);
    // A small problem reaches the rounding floor in fewer iterations.
    let microseconds = 1e6 * seconds[2] / report.iterations.max(1) as f64;

    let x = x.to_vec()?;
    let product = csr.multiply(&x)?;
    let squares: f64 = product.iter().map(|y| (1.0 - y) * (1.0 - y)).sum();
    let residual = (squares / x.len() as f64).sqrt();
    let energy: f64 = x.iter().zip(&product).map(|(x, y)| x * (y / 2.0 - 1.0)).sum();
    let check = if (residual - report.residual).abs() > 1e-6 * residual + 1e-12 || residual.is_nan()
    {
        Err(format!("the residual is {residual:e}, but the solver says {:e}", report.residual))
    } else if report.reason != Reason::IterationLimit && residual > 1e-10 {
        Err(report.to_string())
    } else if method != Method::Bicgstab && energy >= 0.0 {
        // BiCGStab's residual may stay above its first for this long.
        Err("x is no nearer to the solution than zero is".to_owned())
    } else {
        Ok(())
    };
    Ok(Iterations { microseconds, count: report.iterations, residual, check })
}

pub fn options(method: Method) -> Options {
    Options {
        method,
        preconditioning: Preconditioning::None,
        rtol: Some(0.0),
        max_iterations: ITERATIONS,
        ..Options::default()
    }
}
