//! Lengths and data for the tests.

use kernelsmith::testing::instrumented;
use kernelsmith::{Buffer, Device, Element, Real, Result, View, ViewMut};

/// An odd length that needs several groups; on a GPU, more than it starts.
pub fn long(device: &Device) -> usize {
    match device.info().gpu {
        _ if instrumented(device) => 1_101,
        true => 5_000_011,
        false => 150_001,
    }
}

/// Lengths from nothing to [`long`].
pub fn lengths(device: &Device) -> Vec<usize> {
    match instrumented(device) {
        true => vec![0, 1, long(device)],
        false => vec![0, 1, 2, 31, 64, 257, 4_096, 10_001, 16_385, long(device)],
    }
}

/// Seeded numbers that look random.
pub fn hashes(len: usize, seed: u64) -> impl Iterator<Item = u64> {
    (0..len as u64).map(move |index| {
        let mixed = (index + 1 + (seed << 40)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
    })
}

/// Whole numbers from -2 to 2. Their sums and products are exact in any order, even in `f32`.
pub fn whole(len: usize, seed: u64) -> Vec<f64> {
    hashes(len, seed).map(|hash| (hash % 5) as f64 - 2.0).collect()
}

/// Numbers between -1 and 1 that `f32` holds exactly, but whose sums round.
pub fn fractions(len: usize, seed: u64) -> Vec<f64> {
    hashes(len, seed).map(|hash| f64::from(hash as f32 / 2f32.powi(31) - 1.0)).collect()
}

pub fn cast<T: Real>(values: &[f64]) -> Vec<T> {
    values.iter().map(|&value| T::from_f64(value)).collect()
}

/// A vector at an odd offset, between two guards that no operation may use or change.
pub struct Guarded<T>(Buffer<T>, T);

impl<T: Real> Guarded<T> {
    pub fn new(device: &Device, values: &[f64]) -> Result<Self> {
        Self::between(device, &cast(values), T::from_f64(f64::NAN))
    }
}

impl<T: Element> Guarded<T> {
    pub fn between(device: &Device, values: &[T], guard: T) -> Result<Self> {
        Ok(Self(device.upload(&[&[guard], values, &[guard]].concat())?, guard))
    }

    pub fn values(&self) -> Result<Vec<T>> {
        let all = self.0.to_vec()?;
        for guard in [&all[0], &all[all.len() - 1]] {
            assert_eq!(bytemuck::bytes_of(guard), bytemuck::bytes_of(&self.1), "a guard changed");
        }
        Ok(all[1..all.len() - 1].to_vec())
    }
}

impl<T: Element> kernelsmith::Readable<T> for Guarded<T> {
    fn view(&self) -> View<'_, T> {
        self.0.slice(1..self.0.len() - 1).unwrap()
    }
}

impl<T: Element> kernelsmith::Writable<T> for Guarded<T> {
    fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.0.slice_mut(1..self.0.len() - 1).unwrap()
    }
}
