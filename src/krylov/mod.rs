//! Krylov solvers for sparse and matrix-free systems: CG, BiCGStab and restarted GMRES.
//!
//! ```
//! use kernelsmith::{Device, krylov, sparse::Csr};
//!
//! let a = Csr::from_slices(2, 2, &[0, 2, 4], &[0, 1, 0, 1], &[4.0f32, 1.0, 1.0, 3.0])?;
//! let (x, report) = krylov::solve(&Device::best()?, &a, &[6.0, 7.0])?;
//! assert!(report.converged() && (x[1] - 2.0).abs() < 1e-3, "{report}");
//! # Ok::<(), kernelsmith::Error>(())
//! ```
//!
//! A [`Solver`] keeps everything on the device, and can be used again and again.

mod bicgstab;
mod cg;
mod engine;
mod gmres;
mod handover;
mod iteration;
mod jacobi;
mod operator;
mod options;
mod pace;
mod probe;
mod report;
mod run;
mod solver;
mod state;
mod tape;
mod team;
mod verdict;

pub use operator::{Operator, Preconditioner};
pub use options::{MAX_RESTART, Method, Options, Preconditioning};
pub use report::{Progress, Reason, Report};
pub use solver::{Hooks, Solver};

pub use crate::sparse::Stamp;
use crate::sparse::{Csr, Matrix};
use crate::{Device, Real, Result};

/// Solves `A x = b` from `x = 0`, with the default [`Options`]. Look at the report: a solve that does
/// not converge is no error, and gives the best `x` that it found.
pub fn solve<T: Real>(device: &Device, a: &Csr<T>, b: &[T]) -> Result<(Vec<T>, Report)> {
    let (a, mut x) = (Matrix::new(device, a)?, device.zeros(a.cols())?);
    let report = Solver::new(&a, Options::default())?.solve(&a, &device.upload(b)?, &mut x)?;
    Ok((x.to_vec()?, report))
}
