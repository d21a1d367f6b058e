//! `kernelsmith bench cg|bicgstab|gmres`

use kernelsmith::Device;
use kernelsmith::krylov::Method;
use serde_json::json;

use super::spmv::Args;
use super::timed::krylov::{Iterations, iterations};
use crate::report::{Failure, Report};

pub fn run(method: Method, args: &Args, device: &Device) -> Result<Report, Failure> {
    let (csr, a) = args.matrices(device)?;
    let Iterations { microseconds, count, residual, check } = iterations(method, &csr, &a)?;
    let what = format!("each of {count} iterations of {method}, to the residual {residual:.3e}");
    let json = json!({ "solver": method.name(), "iterations": count, "residual": residual });
    args.report(&a, (&what, microseconds), json, check)
}
