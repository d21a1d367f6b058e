//! `kernelsmith bench`: each benchmark times the public API with default settings, and checks the
//! result that it timed.

#[cfg(feature = "amg")]
mod amg;
#[cfg(feature = "krylov")]
mod krylov;
#[cfg(feature = "lbm")]
mod lbm;
#[cfg(feature = "sparse")]
mod spmv;
mod sum;
mod timed;

#[cfg(feature = "krylov")]
use kernelsmith::krylov::Method;

use crate::options::DeviceOption;
use crate::report::{Failure, Report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceOption,
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    /// The sum of an f64 vector.
    Sum(sum::Args),
    /// The product of a sparse matrix and a vector, in f64.
    #[cfg(feature = "sparse")]
    Spmv(spmv::Args),
    /// An iteration of CG without a preconditioner, in f64.
    #[cfg(feature = "krylov")]
    Cg(spmv::Args),
    /// An iteration of BiCGStab without a preconditioner, in f64.
    #[cfg(feature = "krylov")]
    Bicgstab(spmv::Args),
    /// An iteration of GMRES(30) without a preconditioner, in f64.
    #[cfg(feature = "krylov")]
    Gmres(spmv::Args),
    /// Lattice Boltzmann steps in a periodic box.
    #[cfg(feature = "lbm")]
    Lbm(lbm::Args),
    /// The set-up of multigrid, and CG with it to a true residual of 1e-8, in f64.
    #[cfg(feature = "amg")]
    Amg(amg::Args),
}

pub fn run(args: &Args) -> Result<Report, Failure> {
    let device = args.device.open()?;
    match &args.benchmark {
        Benchmark::Sum(args) => sum::run(args, &device),
        #[cfg(feature = "sparse")]
        Benchmark::Spmv(args) => spmv::run(args, &device),
        #[cfg(feature = "krylov")]
        Benchmark::Cg(args) => krylov::run(Method::Cg, args, &device),
        #[cfg(feature = "krylov")]
        Benchmark::Bicgstab(args) => krylov::run(Method::Bicgstab, args, &device),
        #[cfg(feature = "krylov")]
        Benchmark::Gmres(args) => krylov::run(Method::Gmres, args, &device),
        #[cfg(feature = "lbm")]
        Benchmark::Lbm(args) => lbm::run(args, &device),
        #[cfg(feature = "amg")]
        Benchmark::Amg(args) => amg::run(args, &device),
    }
}
