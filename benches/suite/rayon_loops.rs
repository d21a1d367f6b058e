//! `host` beside rayon loops that are compiled for AVX2. The best of three lengths of their pieces counts.

use std::hint::black_box;

use kernelsmith::vector::{InPlace, Vectors};
use rayon::prelude::*;

use crate::Result;
use crate::bench::{Bench, Work};
use crate::vector::spread;

pub fn run(bench: &mut Bench<'_>, len: usize) -> Result {
    let (vectors, x, mut y) =
        (Vectors::<f64>::new(&bench.device)?, spread::<f64>(len), vec![1.0; len]);
    let (on_x, mut on_y) = (bench.device.upload(&x)?, bench.device.upload(&y)?);
    let (mut sum, mut axpy, mut total) = (f64::INFINITY, f64::INFINITY, 0.0);
    for piece in [1 << 13, 1 << 16, len.div_ceil(rayon::current_num_threads())] {
        sum = sum.min(bench.wall(&mut || {
            total = black_box(&x).par_chunks(piece).map(|x| wide(|| lane_sum(x))).sum();
            Ok(())
        })?);
        axpy = axpy.min(bench.wall(&mut || {
            let pairs = y.par_chunks_mut(piece).zip(x.par_chunks(piece));
            pairs.for_each(|(y, x)| wide(|| y.iter_mut().zip(x).for_each(|(y, x)| *y += 0.5 * x)));
            Ok(())
        })?);
    }
    let ours = vectors.sum(&on_x).get()?;
    if (ours - total).abs() > 1e-12 * total {
        return Err(format!("the sum is {ours}, but rayon's is {total}").into());
    }
    bench.peers.insert("sum", "rayon", sum);
    bench.peers.insert("axpy", "rayon", axpy);
    bench.waited("sum", Work::stream(8 * len), || vectors.sum(&on_x).get())?;
    bench.waited("axpy", Work::stream(24 * len), || {
        vectors.linear_sum(0.5, &on_x, 1.0, InPlace, &mut on_y)
    })
}

/// A sum in 16 lanes, which vectorises.
#[inline(always)]
fn lane_sum(x: &[f64]) -> f64 {
    let (blocks, rest) = x.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for block in blocks {
        lanes.iter_mut().zip(block).for_each(|(lane, value)| *lane += value);
    }
    lanes.iter().chain(rest).sum()
}

/// Runs `work` compiled for AVX2 where the CPU has it, as `host` does.
#[inline(always)]
fn wide<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the CPU has AVX2.
        return unsafe { with_avx2(work) };
    }
    work()
}
