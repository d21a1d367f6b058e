//! The vector family.

use kernelsmith::vector::{InPlace, PrefixSum, Summable, Vectors};
use kernelsmith::{DeviceInfo, Readable, Real};
use rayon::prelude::*;

use crate::Result;
use crate::bench::{Bench, Call, Work};
use crate::job::{Job, Size};

/// The larger two are primes.
pub fn lengths(device: &DeviceInfo) -> [(Size, usize); 3] {
    let large = if device.gpu { 50_000_017 } else { 16_777_259 };
    [(Size::Tiny, 100), (Size::Awkward, 100_003), (Size::Large, large)]
}

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    type Run = fn(&mut Bench<'_>, usize) -> Result;
    let runs: [(&str, Run); 4] = [
        ("f32", operations::<f32>),
        ("f64", operations::<f64>),
        ("u32", |bench, len| prefix_sums(bench, len, 3u32)),
        ("u64", |bench, len| prefix_sums(bench, len, 3u64)),
    ];
    let jobs = |(size, len)| {
        runs.map(|(name, run)| Job::new("vector", size, len, name, move |bench| run(bench, len)))
    };
    lengths(device).into_iter().flat_map(jobs).collect()
}

/// Numbers spread over (0, 1].
pub fn spread<T: Real>(len: usize) -> Vec<T> {
    let value = |index| 1.0 - (index as f64 * 0.618_033_988_749_895).fract();
    (0..len).into_par_iter().map(|index| T::from_f64(value(index))).collect()
}

fn operations<T: Real + Summable>(bench: &mut Bench<'_>, len: usize) -> Result {
    let device = bench.device.clone();
    let (v, x) = (Vectors::<T>::new(&device)?, &device.upload(&spread::<T>(len))?);
    let others = (0..8).map(|_| x.to_buffer()).collect::<kernelsmith::Result<Vec<_>>>()?;
    let each: Vec<&dyn Readable<T>> = others.iter().map(|other| other as _).collect();
    let terms: Vec<_> = each.iter().map(|&other| (T::ONE, other)).collect();
    let (y, w, z) = (&others[0], &others[1], &mut x.to_buffer()?);
    let (one, several) = (&mut device.zeros(1)?, &mut device.zeros(8)?);
    let (half, moving) = (T::from_f64(0.5), |vectors| Work::stream(vectors * len * size_of::<T>()));

    bench.waited("sum, to the host", moving(1), || v.sum(x).get())?;
    let mut row = |name, vectors, call: Call<'_>| bench.queued(name, moving(vectors), call);
    row("sum", 1, &mut || v.sum(x).store(one))?;
    row("sum, unaligned", 1, &mut || v.sum(&x.slice(1..)?).store(one))?;
    row("min", 1, &mut || v.min(x).store(one))?;
    row("max", 1, &mut || v.max(x).store(one))?;
    row("l1_norm", 1, &mut || v.l1_norm(x).store(one))?;
    row("l2_norm", 1, &mut || v.l2_norm(x).store(one))?;
    row("max_norm", 1, &mut || v.max_norm(x).store(one))?;
    row("dot", 2, &mut || v.dot(x, y).store(one))?;
    row("weighted_l2_norm", 2, &mut || v.weighted_l2_norm(x, w).store(one))?;
    row("weighted_rms_norm", 2, &mut || v.weighted_rms_norm(x, w).store(one))?;
    row("masked_l2_norm", 3, &mut || v.masked_l2_norm(x, w, y).store(one))?;
    row("masked_rms_norm", 3, &mut || v.masked_rms_norm(x, w, y).store(one))?;
    row("min_quotient", 2, &mut || v.min_quotient(x, y).store(one))?;
    row("dots, 3", 4, &mut || v.dots(x, &each[..3]).store(&mut several.slice_mut(..3)?))?;
    row("dots, 8", 9, &mut || v.dots(x, &each).store(several))?;
    row("inverse_test", 2, &mut || v.inverse_test(x, z).store(one))?;
    row("constraint_mask", 3, &mut || v.constraint_mask(y, x, z).store(one))?;
    row("scale", 2, &mut || v.scale(half, x, z))?;
    row("add_constant", 2, &mut || v.add_constant(x, half, z))?;
    row("abs", 2, &mut || v.abs(x, z))?;
    row("inverse", 2, &mut || v.inverse(x, z))?;
    row("compare", 2, &mut || v.compare(half, x, z))?;
    row("product", 3, &mut || v.product(x, y, z))?;
    row("quotient", 3, &mut || v.quotient(x, y, z))?;
    row("linear_sum", 3, &mut || v.linear_sum(half, x, half, y, z))?;
    row("linear_sum, in place", 3, &mut || v.linear_sum(half, x, half, InPlace, z))?;
    row("linear_sum, unaligned", 3, &mut || {
        v.linear_sum(half, &x.slice(1..)?, half, &y.slice(..len - 1)?, &mut z.slice_mut(1..)?)
    })?;
    row("linear_combination, 3", 4, &mut || v.linear_combination(&terms[..3], z))?;
    row("linear_combination, 8", 9, &mut || v.linear_combination(&terms, z))?;
    row("linear_combination_in_place", 4, &mut || {
        v.linear_combination_in_place(half, &terms[..2], z)
    })?;
    prefix_sums(bench, len, half)
}

fn prefix_sums<T: Summable>(bench: &mut Bench<'_>, len: usize, value: T) -> Result {
    let device = bench.device.clone();
    let (sums, x, z) =
        (PrefixSum::<T>::new(&device)?, &device.filled(len, value)?, &mut device.zeros(len)?);
    let work = Work::stream(2 * len * size_of::<T>());
    bench.queued("inclusive", work, &mut || sums.inclusive(x, z))?;
    bench.queued("exclusive", work, &mut || sums.exclusive(x, z))?;
    bench.waited("exclusive_total", work, || sums.exclusive_total(x, z))
}
