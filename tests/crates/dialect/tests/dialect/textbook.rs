//! The twelve textbook kernels against plain Rust. The inputs make most results exact.

use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Result, device_test};
use test_dialect::textbook::{self as run, Problem, bytes, widen};
use test_dialect::{fractions, noise};

fn once(problem: Problem, device: &Device, n: usize) -> Result<Vec<f64>> {
    problem(device, n, &mut |work| work())
}

/// `value(row, column)` for each element of a matrix.
fn matrix(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..rows * columns).map(|i| value(i / columns, i % columns)).collect()
}

fn exactly(problem: Problem, device: &Device, n: usize, expected: &[f64]) -> Result<()> {
    assert_close(&once(problem, device, n)?, expected, Tolerance::EXACT);
    Ok(())
}

/// The normal distribution, by the series of its integral.
fn normal(x: f64) -> f64 {
    let terms = (1..200)
        .scan(x, |term, k| Some(std::mem::replace(term, *term * x * x / f64::from(2 * k + 1))));
    0.5 + terms.sum::<f64>() * (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt()
}

device_test! {
    fn matmul(device: &Device) -> Result<()> {
        let n = 48;
        let (a, b) = (widen(&fractions(1, n * n)), widen(&fractions(2, n * n)));
        exactly(run::matmul, device, n, &matrix(n, n, |i, j| (0..n).map(|k| a[i * n + k] * b[k * n + j]).sum()))
    }

    fn histogram(device: &Device) -> Result<()> {
        let mut bins = [0.0; 256];
        bytes(200_003).into_iter().for_each(|byte| bins[usize::from(byte)] += 1.0);
        exactly(run::histogram, device, 200_003, &bins)
    }

    fn convolution(device: &Device) -> Result<()> {
        let n = 37;
        let (image, weights) = (widen(&fractions(1, n * n)), widen(&fractions(2, 25)));
        let inside = |at: usize| at.saturating_sub(2).min(n - 1);
        let pixel = |y: usize, x: usize| (0..25).map(|k| weights[k] * image[inside(y + k / 5) * n + inside(x + k % 5)]).sum();
        exactly(run::convolution, device, n, &matrix(n, n, pixel))
    }

    fn nbody(device: &Device) -> Result<()> {
        let bodies = widen(&fractions(1, 4 * 256));
        let moved = |body: usize, axis: usize| {
            let own = &bodies[4 * body..];
            let squared = |other: &[f64]| (0..3).map(|k| (other[k] - own[k]).powi(2)).sum::<f64>() + 0.0625;
            let pull: f64 = bodies.chunks(4).map(|other| other[3] * (other[axis] - own[axis]) / squared(other).powf(1.5)).sum();
            own[axis] + if axis < 3 { pull / 256.0 } else { 0.0 }
        };
        assert_close(&once(run::nbody, device, 256)?, &matrix(256, 4, moved), Tolerance::absolute(1e-5));
        Ok(())
    }

    fn scan(device: &Device) -> Result<()> {
        let values: Vec<u32> = noise(1, 1536).collect();
        let sum = |block: usize, end: usize| values[512 * block..][..end].iter().copied().fold(0, u32::wrapping_add).into();
        exactly(run::scan, device, 1536, &matrix(3, 512, sum))
    }

    fn bitonic(device: &Device) -> Result<()> {
        let mut keys: Vec<u32> = noise(1, 2048).collect();
        keys.sort_unstable();
        exactly(run::bitonic, device, 2048, &widen(&keys))
    }

    fn reduce(device: &Device) -> Result<()> {
        let mut sums = [0.0; 3];
        widen(&fractions(1, 40_001)).iter().enumerate().for_each(|(i, value)| sums[i / 256 % 3] += value);
        exactly(run::reduce, device, 40_001, &sums)
    }

    fn transpose(device: &Device) -> Result<()> {
        let values = widen(&fractions(1, 2 * 21 * 21));
        exactly(run::transpose, device, 21, &matrix(42, 21, |row, column| values[column * 42 + row]))
    }

    fn mandelbrot(device: &Device) -> Result<()> {
        let escape = |y: usize, x: usize| {
            let c = (x as f32 / 32.0 - 2.0, y as f32 / 32.0 - 1.5);
            let orbit = std::iter::successors(Some(c), |z| Some((z.0 * z.0 - z.1 * z.1 + c.0, 2.0 * z.0 * z.1 + c.1)));
            orbit.take(256).take_while(|z| z.0 * z.0 + z.1 * z.1 <= 4.0).count() as f64
        };
        // A long orbit near the boundary depends on whether the compiler fuses.
        let (steps, expected) = (once(run::mandelbrot, device, 96)?, matrix(96, 96, escape));
        let differing: Vec<_> = steps.iter().zip(expected).filter(|(a, b)| *a != b).collect();
        assert!(differing.len() < 20 && differing.iter().all(|(a, b)| a.min(*b) > 30.0), "{differing:?}");
        Ok(())
    }

    fn black_scholes(device: &Device) -> Result<()> {
        let terms = widen(&fractions(1, 4 * 1001));
        let price = |option: usize, put: usize| {
            let [spot, strike, years, volatility] = [0, 1, 2, 3].map(|k| terms[4 * option + k] + 0.5);
            let (spread, discounted, side) = (volatility * years.sqrt(), strike * (-years / 32.0).exp(), [1.0, -1.0][put]);
            let d = (spot / discounted).ln() / spread + spread / 2.0;
            side * (spot * normal(side * d) - discounted * normal(side * (d - spread)))
        };
        assert_close(&once(run::black_scholes, device, 1001)?, &matrix(1001, 2, price), Tolerance::absolute(2e-6));
        Ok(())
    }

    fn sharpen(device: &Device) -> Result<()> {
        let (n, row) = (37, 4 * 37);
        let image = widen(&bytes(n * row));
        let channel = |y: usize, x: usize| match y * row + x {
            _ if y == 0 || y == n - 1 || x < 4 || x >= row - 4 => 0.0,
            at => (5.0 * image[at] - image[at - 4] - image[at + 4] - image[at - row] - image[at + row]).clamp(0.0, 255.0),
        };
        exactly(run::sharpen, device, n, &matrix(n, row, channel))
    }

    fn nearest(device: &Device) -> Result<()> {
        let n = 1001;
        let (points, centres) = (fractions(1, 8 * n), fractions(2, 8 * 32));
        let distance = |i: usize, k: usize| (0..8).map(|f| (points[f * n + i] - centres[8 * k + f]).powi(2)).sum::<f32>();
        let class = |i, _| (0..32).min_by(|&a, &b| distance(i, a).total_cmp(&distance(i, b))).unwrap() as f64;
        exactly(run::nearest, device, n, &matrix(n, 1, class))
    }
}
