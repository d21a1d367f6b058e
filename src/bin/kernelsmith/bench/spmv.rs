//! `kernelsmith bench spmv`

use kernelsmith::sparse::model::{Problem, unit_hash};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::testing::{Tolerance, compare};
use kernelsmith::{Device, Result};
use serde_json::{Value, json};

use super::timed::queued_microseconds;
use crate::report::{Failure, Report};

#[derive(clap::Args)]
pub struct Args {
    /// POINTS:N, for diffusion on a grid of side N with a stencil of 5, 7, 14 or 27 points
    #[arg(long, default_value = "7:100")]
    problem: Problem,
    /// auto, csr, adaptive-csr, coo, ell, sliced-ell or hyb
    #[arg(long, default_value = "auto")]
    format: Format,
}

impl Args {
    /// The problem on the host and on the device.
    pub fn matrices(&self, device: &Device) -> Result<(Csr<f64>, Matrix<f64>)> {
        let csr = self.problem.matrix()?;
        Matrix::with_format(device, &csr, self.format).map(|a| (csr, a))
    }

    /// The report of `what`, with any further keys in `json`.
    pub fn report(
        &self,
        a: &Matrix<f64>,
        (what, microseconds): (&str, f64),
        mut json: Value,
        check: Result<(), String>,
    ) -> Result<Report, Failure> {
        let (problem, device, storage) = (self.problem, a.device(), a.describe_format()?);
        json["device"] = device.info().id().into();
        json["problem"] = problem.to_string().into();
        json["rows"] = a.rows().into();
        json["entries"] = a.entries().into();
        json["format"] = a.format().name().into();
        json["microseconds"] = microseconds.into();
        json["correct"] = check.is_ok().into();
        let verdict =
            check.as_ref().map_or_else(|fault| format!("WRONG: {fault}"), |()| "correct".into());
        let text = format!(
            "{problem} in f64 on {device}: {} rows, {} entries, {storage}\n\
             {microseconds:.2} us for {what} ({verdict})",
            a.rows(),
            a.entries()
        );
        Ok(Report { json, text, success: check.is_ok() })
    }
}

pub fn run(args: &Args, device: &Device) -> Result<Report, Failure> {
    let (csr, a) = args.matrices(device)?;
    let x: Vec<f64> = (0..a.cols() as u64).map(unit_hash).collect();
    let (on_device, mut y) = (device.upload(&x)?, device.filled(a.rows(), f64::NAN)?);
    let microseconds = queued_microseconds(device, || a.multiply(&on_device, &mut y))?;
    let check = compare(&y.to_vec()?, &csr.multiply(&x)?, Tolerance::absolute(1e-12));
    args.report(&a, ("a product", microseconds), json!({}), check)
}
