//! Times the textbook kernels on the best device: `textbook [PEER]`.
//!
//! `PEER` is the program that nvcc makes of `benches/peers/textbook.cu`. It times the same kernels in
//! plain CUDA in the same way, and its results must agree.

use std::error::Error;
use std::process::Command;

use kernelsmith::Device;
use test_dialect::textbook::*;

const PROBLEMS: [(&str, Problem, usize); 12] = [
    ("matmul", matmul, 2048),
    ("histogram", histogram, 1 << 27),
    ("convolution", convolution, 4096),
    ("nbody", nbody, 1 << 16),
    ("scan", scan, 1 << 24),
    ("bitonic", bitonic, 1 << 24),
    ("reduce", reduce, 1 << 26),
    ("transpose", transpose, 4096),
    ("mandelbrot", mandelbrot, 4096),
    ("black_scholes", black_scholes, 1 << 23),
    ("sharpen", sharpen, 3072),
    ("nearest", nearest, 1 << 22),
];

/// The time is the best of this many batches, each of this many queued runs.
const BATCHES: usize = 6;
const RUNS: u32 = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let peer = match std::env::args_os().nth(1) {
        Some(program) => Some(String::from_utf8(Command::new(program).output()?.stdout)?),
        None => None,
    };
    println!("{device}\n{:14} {:>10} {:>10} {:>6}", "kernel", "us", "CUDA us", "ratio");
    for (name, problem, size) in PROBLEMS {
        let mut best = f64::INFINITY;
        let result = problem(&device, size, &mut |work| {
            for _ in 0..BATCHES {
                let time = device.time(|| (0..RUNS).try_for_each(|_| work()))?;
                best = best.min(time.as_secs_f64() * 1e6 / f64::from(RUNS));
            }
            Ok(())
        })?;
        let Some(peer) = &peer else {
            println!("{name:14} {best:10.1}");
            continue;
        };
        let line = peer.lines().find_map(|line| line.strip_prefix(name)?.trim().split_once(' '));
        let (time, theirs) = line.ok_or(format!("the peer did not time {name}"))?;
        let (time, theirs): (f64, f64) = (time.parse()?, theirs.parse()?);
        let checksum: f64 =
            result.iter().enumerate().map(|(i, value)| value.abs() * (i % 7 + 1) as f64).sum();
        if (checksum / theirs - 1.0).abs() > 1e-4 || checksum.is_nan() {
            return Err(
                format!("{name}: the checksum is {checksum}, and the peer's is {theirs}").into()
            );
        }
        println!("{name:14} {best:10.1} {time:10.1} {:6.3}", best / time);
    }
    Ok(())
}
