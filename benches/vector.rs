//! The vector family's speed, on the device that `KERNELSMITH_DEVICE` names or else the best.
//!
//! `cargo bench --bench vector -- [operations] [rayon]`

mod support;

use std::hint::black_box;

use kernelsmith::vector::{InPlace, PrefixSum, Vectors};
use kernelsmith::{Buffer, Device, Readable, Real, Result};
use rayon::prelude::*;

use support::{Table, queued, side_by_side, wanted};

fn main() -> Result<()> {
    if wanted("operations") {
        let device = Device::best()?;
        let longest = if device.info().gpu { 1 << 27 } else { 1 << 24 };
        for len in [10_000, 1_000_000, longest] {
            if device.info().f64 {
                operations::<f64>(&device, len)?;
            }
        }
        operations::<f32>(&device, longest)?;
    }
    if wanted("rayon") && cfg!(feature = "host") {
        beside_rayon(&Device::open("host")?)?;
    }
    Ok(())
}

/// Numbers spread over (0, 1].
fn spread<T: Real>(len: usize) -> Vec<T> {
    let value = |index| 1.0 - (index as f64 * 0.618_033_988_749_895).fract();
    (0..len).into_par_iter().map(|index| T::from_f64(value(index))).collect()
}

/// Each kind of operation, queued, with the vectors that it must read and write.
fn operations<T: Real>(device: &Device, len: usize) -> Result<()> {
    let (vectors, x) = (Vectors::<T>::new(device)?, device.upload(&spread::<T>(len))?);
    let others = (0..8).map(|_| x.to_buffer()).collect::<Result<Vec<Buffer<T>>>>()?;
    let each: Vec<&dyn Readable<T>> = others.iter().map(|other| other as _).collect();
    let terms: Vec<_> = each.iter().map(|&other| (T::ONE, other)).collect();
    let (y, w, mut z) = (each[0], each[1], x.to_buffer()?);
    let (one, mut several) = (&mut device.zeros(1)?, device.zeros(8)?);
    let (prefix, counts, mut starts) =
        (PrefixSum::new(device)?, device.filled(len, 3u32)?, device.zeros(len)?);

    let title = format!("{len} {} on {device}", T::NAME);
    let table = Table::new(&title, &["Operation           ", "us", "GB/s"]);
    let row = |name: &str, bytes: usize, call: &mut dyn FnMut() -> Result<()>| -> Result<()> {
        let time = queued(device, 20, call)?;
        let rate = 1e-3 * (bytes * len) as f64 / time;
        table.row(&[name, &format!("{time:.2}"), &format!("{rate:.0}")]);
        Ok(())
    };
    let (size, two) = (size_of::<T>(), T::from_f64(2.0));
    row("sum", size, &mut || vectors.sum(&x).store(one))?;
    let [wait] = side_by_side(101, [&mut || vectors.sum(&x).get().map(drop)])?;
    table.row(&["sum, to the host", &format!("{wait:.2}"), ""]);
    row("max_norm", size, &mut || vectors.max_norm(&x).store(one))?;
    row("l2_norm", size, &mut || vectors.l2_norm(&x).store(one))?;
    row("dot", 2 * size, &mut || vectors.dot(&x, y).store(one))?;
    row("min_quotient", 2 * size, &mut || vectors.min_quotient(&x, y).store(one))?;
    row("masked_rms_norm", 3 * size, &mut || vectors.masked_rms_norm(&x, y, w).store(one))?;
    let mut first = several.slice_mut(..2)?;
    row("2 dots", 3 * size, &mut || vectors.dots(&x, &each[..2]).store(&mut first))?;
    row("8 dots", 9 * size, &mut || vectors.dots(&x, &each).store(&mut several))?;
    row("inverse_test", 2 * size, &mut || vectors.inverse_test(&x, &mut z).store(one))?;
    row("constraint_mask", 3 * size, &mut || vectors.constraint_mask(y, &x, &mut z).store(one))?;
    row("copy (the driver's)", 2 * size, &mut || z.copy_from(&x))?;
    row("scale", 2 * size, &mut || vectors.scale(two, &x, &mut z))?;
    row("axpy", 3 * size, &mut || vectors.linear_sum(two, &x, T::ONE, InPlace, &mut z))?;
    row("combination of 3", 4 * size, &mut || vectors.linear_combination(&terms[..3], &mut z))?;
    row("combination of 8", 9 * size, &mut || vectors.linear_combination(&terms, &mut z))?;
    row("prefix sum of u32", 8, &mut || prefix.exclusive(&counts, &mut starts))
}

/// `host` beside rayon loops, for which the best of several piece sizes counts.
fn beside_rayon(device: &Device) -> Result<()> {
    let vectors = Vectors::<f64>::new(device)?;
    let title =
        format!("f64 on {device}, beside rayon on {} threads", rayon::current_num_threads());
    let table = Table::new(&title, &["Operation", "Length", "host, us", "rayon, us", "Speed"]);
    for len in [1 << 20, 10_000_019, 1 << 25] {
        let (x, mut y) = (spread::<f64>(len), vec![1.0; len]);
        let (on_x, mut on_y) = (device.upload(&x)?, device.upload(&y)?);
        let pieces = [1 << 13, 1 << 16, len.div_ceil(rayon::current_num_threads())];
        let report = |name: &str, trials: Vec<[f64; 2]>| {
            let ours = support::median(trials.iter().map(|trial| trial[0]).collect());
            let theirs = trials.iter().map(|trial| trial[1]).fold(f64::INFINITY, f64::min);
            let [speed, ours, theirs] = [100.0 * theirs / ours, ours, theirs].map(f64::round);
            table.row(&[
                name,
                &len.to_string(),
                &ours.to_string(),
                &theirs.to_string(),
                &format!("{speed}%"),
            ]);
        };

        let (mut ours, mut theirs) = (0.0, 0.0);
        let sums = pieces.iter().map(|&piece| {
            side_by_side(
                15,
                [&mut || vectors.sum(&on_x).get().map(|sum| ours = sum), &mut || {
                    theirs = black_box(&x).par_chunks(piece).map(|x| wide(|| lane_sum(x))).sum();
                    Ok(())
                }],
            )
        });
        report("sum", sums.collect::<Result<_>>()?);
        assert!((ours - theirs).abs() <= 1e-12 * theirs, "{ours} is not {theirs}");

        let axpys = pieces.iter().map(|&piece| {
            let mut ours = || {
                vectors.linear_sum(0.5, &on_x, 1.0, InPlace, &mut on_y)?;
                device.synchronize()
            };
            side_by_side(
                15,
                [&mut ours, &mut || {
                    let pairs = y.par_chunks_mut(piece).zip(x.par_chunks(piece));
                    pairs.for_each(|(y, x)| {
                        wide(|| y.iter_mut().zip(x).for_each(|(y, x)| *y += 0.5 * x))
                    });
                    Ok(())
                }],
            )
        });
        report("axpy", axpys.collect::<Result<_>>()?);
        assert!(on_y.to_vec()? == y, "the two axpys differ");
    }
    Ok(())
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
