//! The kernels that test the dialect.

pub mod textbook;

/// The launchers.
pub mod kernels {
    kernelsmith::include_kernels!();
}

/// A repeatable stream of random bits. `benches/peers/textbook.cu` has the same one.
pub fn noise(seed: u32, count: usize) -> impl Iterator<Item = u32> {
    (0..count as u32).map(move |i| {
        let stir = |x: u32| (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d);
        let x = stir(stir(i.wrapping_add(seed.wrapping_mul(0x9e37_79b9))));
        x ^ (x >> 15)
    })
}

/// Random multiples of 1/256 in [0, 1), so that short sums and products of them are exact.
pub fn fractions(seed: u32, count: usize) -> Vec<f32> {
    noise(seed, count).map(|bits| (bits >> 24) as f32 / 256.0).collect()
}
