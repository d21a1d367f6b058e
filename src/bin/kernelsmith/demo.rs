//! `kernelsmith demo`

use std::path::Path;

use kernelsmith::vector::{InPlace, PrefixSum, Vectors};
use kernelsmith::{Device, Result};
use serde_json::{Value, json};

use crate::options::DeviceOption;
use crate::report::{Failure, Report};

const LEN: usize = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceOption,
}

/// A result from the device, beside the one that mathematics gives.
struct Outcome {
    what: &'static str,
    result: f64,
    expected: f64,
}

impl Outcome {
    /// Allows for the rounding of a million `f32`.
    fn correct(&self) -> bool {
        (self.result - self.expected).abs() <= 1e-5 * self.expected
    }
}

pub fn run(args: &Args) -> Result<Report, Failure> {
    let device = args.device.open()?;
    let outcomes = compute(&device)?;
    let success = outcomes.iter().all(Outcome::correct);
    let files = Path::new(kernelsmith::kernels::DIRECTORY).join("vector");

    let mut text =
        format!("Ran kernels from kernel-specs/vector on {device}, for k = 1 to {LEN}:\n\n");
    let mut results: Vec<Value> = Vec::new();
    for outcome @ Outcome { what, result, expected } in &outcomes {
        let verdict = if outcome.correct() { "ok" } else { "WRONG" };
        text += &format!("  {what:<32} {result:>12.5e}   expected {expected:>12.5e}   {verdict}\n");
        results.push(json!({ "name": what, "result": result, "expected": expected }));
    }
    // `cargo install` removes its build.
    let files = files.is_dir().then(|| files.display().to_string());
    text += &match &files {
        Some(files) => format!("\nThe build rendered them as .cl and .hip files, in\n  {files}"),
        None => {
            "\nThe rendered files went with the build's folder. To see some, run `kernelsmith new \
                 hello`, and in there `cargo build` and `kernelsmith inspect`."
                .to_owned()
        }
    };
    let json = json!({
        "device": device.info().id(),
        "results": results,
        "correct": success,
        "directory": files,
    });
    Ok(Report { json, text, success })
}

/// In `f32`, which every device has.
fn compute(device: &Device) -> Result<[Outcome; 3]> {
    let (vectors, n) = (Vectors::<f32>::new(device)?, LEN as f64);
    let mut k = device.filled(LEN, 1.0)?;
    PrefixSum::new(device)?.inclusive(InPlace, &mut k)?;
    let mut terms = device.zeros(LEN)?;
    vectors.inverse(&k, &mut terms)?;
    let harmonic = vectors.sum(&terms).get()?;
    // The squares of these are far beyond `f32`.
    vectors.scale(1e25, &k, &mut terms)?;
    let norm = vectors.l2_norm(&terms).get()?;

    const EULER_GAMMA: f64 = 0.577_215_664_901_532_9;
    let outcome = |what, result: f32, expected| Outcome { what, result: result.into(), expected };
    Ok([
        outcome("sum of k", vectors.sum(&k).get()?, n * (n + 1.0) / 2.0),
        outcome("sum of 1 / k", harmonic, n.ln() + EULER_GAMMA + 0.5 / n),
        outcome("two-norm of 1e25 k", norm, 1e25 * (n * (n + 1.0) * (2.0 * n + 1.0) / 6.0).sqrt()),
    ])
}
