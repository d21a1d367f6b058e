//! Integer functions, conversions and half storage, against exact arithmetic.

use std::cmp::Ordering;

use kernelsmith::bytemuck::cast_slice;
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{BackendKind, Device, Result, device_test, f16};
use test_dialect::kernels::conformance::*;
use test_dialect::noise;

/// An integer type of OpenCL C.
#[derive(Clone, Copy, Debug)]
struct Integer {
    bits: u32,
    signed: bool,
}

impl Integer {
    fn all() -> impl Iterator<Item = Self> {
        [8, 16, 32, 64]
            .into_iter()
            .flat_map(|bits| [true, false].map(|signed| Self { bits, signed }))
    }

    fn lowest(self) -> i128 {
        if self.signed { -1 << (self.bits - 1) } else { 0 }
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(self.lowest(), self.lowest() + (1 << self.bits) - 1)
    }

    fn wrap(self, value: i128) -> i128 {
        value.wrapping_sub(self.lowest()).rem_euclid(1 << self.bits) + self.lowest()
    }

    /// What the `integers` kernel computes.
    fn functions(self, [a, b, c]: [i128; 3]) -> [i128; 16] {
        let (raw, turn) =
            (a.rem_euclid(1 << self.bits) as u128, b.rem_euclid(self.bits.into()) as u32);
        let high = self.wrap(a.wrapping_mul(b) >> self.bits);
        [
            a.abs(),
            (a - b).abs(),
            self.saturate(a + b),
            self.saturate(a - b),
            (a + b) >> 1,
            (a + b + 1) >> 1,
            (raw.leading_zeros() + self.bits - 128).into(),
            raw.count_ones().into(),
            high,
            self.wrap(high + c),
            self.saturate(a.saturating_mul(b).saturating_add(c)),
            self.wrap((raw << turn | raw >> (self.bits - turn)) as i128),
            a.min(b),
            a.max(b),
            a.clamp(b.min(c), b.max(c)),
            (a & !c) | (b & c),
        ]
    }
}

/// The ends of each type's range and their neighbours, then random words of every length.
fn words() -> Vec<u64> {
    let edges = [0, 7, 8, 15, 16, 31, 32, 63]
        .into_iter()
        .flat_map(|bit| [1 << bit, (1 << bit) - 1, u64::MAX << bit]);
    let random =
        noise(1, 64).zip(noise(2, 64)).map(|(high, low)| u64::from(high) << 32 | u64::from(low));
    edges.chain(random.enumerate().map(|(shift, word)| (word as i64 >> shift) as u64)).collect()
}

/// The results of `_rte`, `_rtz`, `_rtp` and `_rtn`, from the nearest value, its neighbours, and its
/// order beside the exact one.
fn roundings<T: Copy>(
    [down, nearest, up]: [T; 3],
    order: Option<Ordering>,
    negative: bool,
) -> [T; 4] {
    let above = if order == Some(Ordering::Less) { up } else { nearest };
    let below = if order == Some(Ordering::Greater) { down } else { nearest };
    [nearest, if negative { above } else { below }, above, below]
}

fn around_f32(value: f32) -> [f64; 3] {
    [value.next_down(), value, value.next_up()].map(f64::from)
}

/// The half that each mode rounds a value to. For the nearest, infinity counts as 65,536.
fn half_roundings(value: f64) -> [f64; 4] {
    let half = |bits: u16| f16::from_bits(bits).to_f64();
    let size = value.abs();
    let low = (0..15)
        .rev()
        .fold(0, |low, bit| if half(low | 1 << bit) <= size { low | 1 << bit } else { low });
    let high = low + u16::from(half(low) != size);
    let excess = 2.0 * size - half(low) - half(high).min(65_536.0);
    let nearest = if excess > 0.0 || (excess == 0.0 && low % 2 == 1) { high } else { low };
    let modes = if value < 0.0 { [nearest, low, low, high] } else { [nearest, low, high, low] };
    modes.map(|bits| if value.is_nan() { value } else { half(bits).copysign(value) })
}

/// Whether the built-ins are NVIDIA's own, with the faults that `docs/back-ends.md` lists.
fn has_nvidias_faults(device: &Device) -> bool {
    device.info().backend == BackendKind::OpenCl && device.info().driver.contains("NVIDIA")
}

device_test! {
    fn integer_functions(device: &Device) -> Result<()> {
        let words = words();
        let pairs = words.iter().flat_map(|&a| words.iter().map(move |&b| (a, b)));
        let triples: Vec<[u64; 4]> = pairs.zip(noise(3, usize::MAX)).map(|((a, b), pick)| [a, b, words[pick as usize % words.len()], 0]).collect();
        let mut out = device.zeros(8 * 16 * triples.len())?;
        Integers::load(device)?.launch(IntegersArgs { triples: &device.upload(&triples)?, out: &mut out })?;
        let cases = triples.iter().flat_map(|triple| Integer::all().map(|ty| (ty, [0, 1, 2].map(|i| ty.wrap(triple[i].into())))));
        for (found, (ty, triple)) in out.to_vec()?.chunks(16).zip(cases) {
            let mut expected = ty.functions(triple).map(|value| value as u64);
            if ty.bits == 64 && has_nvidias_faults(device) {
                const MAD_SAT: usize = 10;
                expected[MAD_SAT] = found[MAD_SAT];
            }
            assert_eq!(found, expected, "{ty:?} of {triple:?}");
        }
        Ok(())
    }

    fn conversions(device: &Device) -> Result<()> {
        if !device.info().f64 {
            return Ok(());
        }
        let words = words();
        let special = [0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 254.5, 255.5, -128.5, 1e30, -1e300, 1e-300, f64::INFINITY, f64::NAN];
        let reals: Vec<f64> = special.into_iter().chain(words.iter().map(|&word| word as i64 as f64 * 1.000_01)).take(words.len()).collect();
        let (mut whole, mut rounded) = (device.zeros(64 * words.len())?, device.zeros(20 * words.len())?);
        let (on_device, words_on_device) = (device.upload(&reals)?, device.upload(&words)?);
        Conversions::load(device)?.launch(ConversionsArgs { reals: &on_device, words: &words_on_device, whole: &mut whole, rounded: &mut rounded })?;
        let (whole, rounded) = (whole.to_vec()?, rounded.to_vec()?);
        for (i, (&x, &word)) in reals.iter().zip(&words).enumerate() {
            let narrow = x as f32;
            let [int, long, ulong] = [(word as i32).into(), (word as i64).into(), i128::from(word)];
            let [rte, rtz, rtp, rtn] = [narrow.round_ties_even(), narrow, narrow.ceil(), narrow.floor()].map(|value| value as i128);
            let exact = [rte, rtz, rtp, rtn, x as i128, ulong, long, int];
            let expected: Vec<u64> = Integer::all().flat_map(|ty| exact.map(|value| ty.saturate(value) as u64)).collect();
            if !(x.is_nan() && has_nvidias_faults(device)) {
                assert_eq!(whole[64 * i..][..64], expected, "of {x} and {word:#x}");
            }

            let from_integer = |around: [f64; 3], exact: i128| roundings(around, Some((around[1] as i128).cmp(&exact)), exact < 0);
            let to_f32 = |exact: i128| from_integer(around_f32(exact as f32), exact);
            let to_f64 = |exact: i128| from_integer([(exact as f64).next_down(), exact as f64, (exact as f64).next_up()], exact);
            let from_real = roundings(around_f32(narrow), f64::from(narrow).partial_cmp(&x), x < 0.0);
            let all = [from_real, to_f32(int), to_f32(ulong), to_f64(long), to_f64(ulong)];
            let expected: Vec<f64> = (0..4).flat_map(|mode| all.map(|modes| modes[mode])).collect();
            println!("of {x} and {word:#x}");
            assert_close(&rounded[20 * i..][..20], &expected, Tolerance::EXACT);
        }
        Ok(())
    }

    fn half_storage(device: &Device) -> Result<()> {
        if !device.info().f64 {
            return Ok(());
        }
        let halves: Vec<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
        // Halves, the ties between them, and values on each side of a tie that round to it as floats.
        let values = halves.iter().zip(noise(1, usize::MAX)).map(|(half, pick)| {
            let step = f16::from_bits(half.to_bits().wrapping_add(1)).to_f64().clamp(-65_536.0, 65_536.0) - half.to_f64();
            half.to_f64() + step * [0.0, 0.5, 0.5 + 1e-9, 0.5 - 1e-9, 0.3, 0.9][pick as usize % 6]
        });
        let mut values: Vec<f64> = values.collect();
        values[..8].copy_from_slice(&[65_519.9, 65_520.0, -1e10, f64::INFINITY, f64::NEG_INFINITY, 1e-10, -1e-10, 0.5f64.powi(25)]);
        let (mut loaded, mut rounded) = (device.zeros(1 << 14)?, device.zeros(6 << 16)?);
        let (stored, on_device) = (device.upload(&halves)?, device.upload(cast_slice(&values))?);
        Halves::load(device)?.launch(HalvesArgs { stored: &stored, loaded: &mut loaded, values: &on_device, rounded: &mut rounded })?;
        assert_close(loaded.to_vec()?.as_flattened(), &halves, Tolerance::EXACT);
        for (way, found) in rounded.to_vec()?.chunks(1 << 16).enumerate() {
            let round = |&value: &f64| if way == 5 { half_roundings(value)[0] } else { half_roundings((value as f32).into())[way % 4] };
            println!("stored in way {way}");
            assert_close(found, &values.iter().map(round).collect::<Vec<_>>(), Tolerance::EXACT);
        }
        Ok(())
    }
}
