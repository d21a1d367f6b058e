//! `kernelsmith bench sum`

use std::time::Instant;

use kernelsmith::vector::Vectors;
use kernelsmith::{Buffer, Device, Result};
use serde_json::json;

use super::timed::queued_microseconds;
use crate::report::{Failure, Report};

#[derive(clap::Args)]
pub struct Args {
    /// The number of elements
    #[arg(long, default_value_t = 1 << 24)]
    len: usize,
}

pub fn run(&Args { len }: &Args, device: &Device) -> Result<Report, Failure> {
    let vectors = Vectors::<f64>::new(device)?;
    let (x, expected) = spread(device, len)?;
    let mut result = device.filled(1, f64::NAN)?;
    let microseconds = queued_microseconds(device, || vectors.sum(&x).store(&mut result))?;
    let sum = result.get(0)?;

    let mut waits = [0.0; 21];
    for wait in &mut waits {
        let start = Instant::now();
        vectors.sum(&x).get()?;
        *wait = 1e6 * start.elapsed().as_secs_f64();
    }
    waits.sort_by(f64::total_cmp);
    let to_host = waits[waits.len() / 2];

    let success = (sum - expected).abs() <= 1e-12 * expected;
    let rate = if len == 0 { 0.0 } else { 8e-3 * len as f64 / microseconds };
    let json = json!({
        "device": device.info().id(),
        "len": len,
        "microseconds": microseconds,
        "microseconds_to_host": to_host,
        "gigabytes_per_second": rate,
        "sum": sum,
        "correct": success,
    });
    let verdict = if success { "correct".to_owned() } else { format!("WRONG: it is {expected}") };
    let text = format!(
        "sum of {len} f64 on {device}: {sum} ({verdict})\n\
         {microseconds:.2} us queued ({rate:.1} GB/s), {to_host:.2} us to a value on the host"
    );
    Ok(Report { json, text, success })
}

/// Numbers spread over [0, 1) with all 53 bits in use, and their sum, from exact integers.
fn spread(device: &Device, len: usize) -> Result<(Buffer<f64>, f64)> {
    const PIECE: usize = 1 << 20;
    const UNIT: f64 = f64::EPSILON / 2.0;
    let (mut x, mut units) = (device.zeros(len)?, 0u128);
    for first in (0..len).step_by(PIECE) {
        let range = first..len.min(first + PIECE);
        let piece = range.clone().map(|index| {
            let bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 11;
            units += u128::from(bits);
            bits as f64 * UNIT
        });
        x.slice_mut(range)?.write(&piece.collect::<Vec<f64>>())?;
    }
    Ok((x, units as f64 * UNIT))
}
