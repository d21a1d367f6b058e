//! Runs each textbook kernel on a problem of size `n`, for the tests and for the benchmark.

use kernelsmith::bytemuck::cast_slice;
use kernelsmith::{Device, Result};
use tutorial::{convolution::*, histogram::*, matmul::*, nbody::*};

use crate::kernels::textbook::*;
use crate::{fractions, noise};

/// Gets a closure that queues the kernel's work, and calls it as often as it likes.
pub type Driver<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> Result<()>) -> Result<()>;

/// Sets up a problem, hands its work to the driver, and gives the result.
pub type Problem = fn(&Device, usize, Driver<'_>) -> Result<Vec<f64>>;

/// The values as `f64`.
pub fn widen<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// Random bytes.
pub fn bytes(count: usize) -> Vec<u8> {
    noise(1, count).map(|bits| bits as u8).collect()
}

/// Multiplies two matrices of `n` rows.
pub fn matmul(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (a, b) = (device.upload(&fractions(1, n * n))?, device.upload(&fractions(2, n * n))?);
    let (kernel, mut c) = (Matmul::load(device)?, device.zeros(n * n)?);
    drive(&mut || kernel.launch(MatmulArgs { n: n as i32, a: &a, b: &b, c: &mut c }))?;
    Ok(widen(&c.to_vec()?))
}

/// Counts `n` bytes.
pub fn histogram(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (kernel, data, mut bins) =
        (Histogram::load(device)?, device.upload(&bytes(n))?, device.zeros(256)?);
    drive(&mut || kernel.launch(HistogramArgs { data: &data, count: n as u32, bins: &mut bins }))?;
    Ok(widen(&bins.to_vec()?))
}

/// Convolves an image of `n` by `n` with 5 by 5 weights.
pub fn convolution(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (image, weights) =
        (device.upload(&fractions(1, n * n))?, device.upload(&fractions(2, 25))?);
    let (kernel, mut out) = (Convolution::load(device, Radius::N2)?, device.zeros(n * n)?);
    let (width, height) = (n as i32, n as i32);
    drive(&mut || {
        kernel.launch(ConvolutionArgs {
            in_: &image,
            out: &mut out,
            weights: &weights,
            width,
            height,
        })
    })?;
    Ok(widen(&out.to_vec()?))
}

/// Moves `n` bodies from rest.
pub fn nbody(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (kernel, old) = (Nbody::load(device)?, device.upload(cast_slice(&fractions(1, 4 * n)))?);
    let (mut new, mut velocity) = (device.zeros(n)?, device.zeros(n)?);
    let (dt, softening) = (0.0625, 0.0625);
    drive(&mut || {
        kernel.launch(NbodyArgs {
            old: &old,
            new: &mut new,
            velocity: &mut velocity,
            dt,
            softening,
        })
    })?;
    Ok(widen(new.to_vec()?.as_flattened()))
}

/// Scans `n` values in blocks of 512.
pub fn scan(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let values = device.upload(&noise(1, n).collect::<Vec<_>>())?;
    let (kernel, mut out) = (Scan::load(device)?, device.zeros(n)?);
    drive(&mut || kernel.launch(ScanArgs { in_: &values, out: &mut out }))?;
    Ok(widen(&out.to_vec()?))
}

/// Sorts `n` keys, a power of two.
pub fn bitonic(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    assert!(n.is_power_of_two() && n <= 1 << 30);
    let (kernel, mut keys) =
        (Bitonic::load(device)?, device.upload(&noise(1, n).collect::<Vec<_>>())?);
    drive(&mut || {
        let mut passes =
            (0..n.ilog2()).flat_map(|stage| (0..=stage).map(move |pass| (stage, pass)));
        // SAFETY: `n` is a power of two above `1 << stage`.
        passes.try_for_each(|(stage, pass)| unsafe {
            kernel.launch(BitonicArgs { keys: &mut keys, stage, pass })
        })
    })?;
    Ok(widen(&keys.to_vec()?))
}

/// Sums `n` values into a part for each 16,384 of them.
pub fn reduce(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (kernel, values) = (Reduce::load(device)?, device.upload(&fractions(1, n))?);
    let mut sums = device.zeros(n.div_ceil(16_384))?;
    drive(&mut || kernel.launch(ReduceArgs { values: &values, count: n as u32, sums: &mut sums }))?;
    Ok(widen(&sums.to_vec()?))
}

/// Transposes a matrix of `n` rows and `2 * n` columns.
pub fn transpose(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (matrix, mut out) = (device.upload(&fractions(1, 2 * n * n))?, device.zeros(2 * n * n)?);
    let (kernel, width, height) = (Transpose::load(device)?, 2 * n as i32, n as i32);
    drive(&mut || kernel.launch(TransposeArgs { in_: &matrix, out: &mut out, width, height }))?;
    Ok(widen(&out.to_vec()?))
}

/// Iterates `n` by `n` points for up to 256 steps.
pub fn mandelbrot(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (kernel, mut steps) = (Mandelbrot::load(device)?, device.zeros(n * n)?);
    drive(&mut || kernel.launch(MandelbrotArgs { steps: &mut steps, side: n as i32, limit: 256 }))?;
    Ok(widen(&steps.to_vec()?))
}

/// Prices `n` options.
pub fn black_scholes(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let terms: Vec<f32> = fractions(1, 4 * n).iter().map(|term| term + 0.5).collect();
    let (options, mut prices) = (device.upload(cast_slice(&terms))?, device.zeros(n)?);
    let (kernel, count) = (BlackScholes::load(device)?, n as i32);
    drive(&mut || {
        kernel.launch(BlackScholesArgs {
            options: &options,
            prices: &mut prices,
            rate: 0.03125,
            count,
        })
    })?;
    Ok(widen(prices.to_vec()?.as_flattened()))
}

/// Sharpens an image of `n` by `n`.
pub fn sharpen(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (image, mut out) = (device.upload(cast_slice(&bytes(4 * n * n)))?, device.zeros(n * n)?);
    let (kernel, side) = (Sharpen::load(device)?, n as i32);
    drive(&mut || {
        kernel.launch(SharpenArgs { in_: &image, out: &mut out, width: side, height: side })
    })?;
    Ok(widen(out.to_vec()?.as_flattened()))
}

/// Assigns `n` points to 32 centres.
pub fn nearest(device: &Device, n: usize, drive: Driver<'_>) -> Result<Vec<f64>> {
    let (points, centres) =
        (device.upload(&fractions(1, 8 * n))?, device.upload(&fractions(2, 8 * 32))?);
    let (kernel, mut classes, count) = (Nearest::load(device)?, device.zeros(n)?, n as i32);
    drive(&mut || {
        kernel.launch(NearestArgs {
            points: &points,
            centres: &centres,
            classes: &mut classes,
            count,
            clusters: 32,
        })
    })?;
    Ok(widen(&classes.to_vec()?))
}
