//! Prefix sums.

use kernelsmith::testing::{Tolerance, assert_close, instrumented};
use kernelsmith::vector::{InPlace, PrefixSum, Summable};
use kernelsmith::{Device, Result, device_test};

use crate::support::{Guarded, cast, fractions, hashes, lengths, long, whole};

/// Holds each form against a serial sum with `add`, which must not depend on the order.
fn check<T: Summable>(device: &Device, data: &[T], guard: T, add: fn(T, T) -> T) -> Result<()> {
    let (prefix, len) = (PrefixSum::<T>::new(device)?, data.len());
    let mut sums = vec![T::default()];
    data.iter().for_each(|&x| sums.push(add(sums[sums.len() - 1], x)));
    let new = |values: &[T]| Guarded::between(device, values, guard);

    let (mut x, mut z) = (new(data)?, new(&vec![guard; len + 1])?);
    prefix.exclusive(&x, &mut z)?;
    assert_close(&z.values()?, &sums, Tolerance::EXACT);
    let mut z = new(data)?;
    assert_eq!(prefix.exclusive_total(InPlace, &mut z)?, sums[len]);
    assert_close(&z.values()?, &sums[..len], Tolerance::EXACT);
    if !instrumented(device) {
        prefix.inclusive(&x, &mut z)?;
        assert_close(&z.values()?, &sums[1..], Tolerance::EXACT);
    }
    prefix.inclusive(InPlace, &mut x)?;
    assert_close(&x.values()?, &sums[1..], Tolerance::EXACT);
    Ok(())
}

device_test! {
    fn integers_are_exact_and_wrap(device: &Device) -> Result<()> {
        for len in lengths(device) {
            let narrow: Vec<u32> = hashes(len, 1).map(|hash| hash as u32).collect();
            check(device, &narrow, 77, u32::wrapping_add)?;
            let wide: Vec<u64> = hashes(len, 2).map(|hash| hash << 31 | 1).collect();
            check(device, &wide, 77, u64::wrapping_add)?;
        }
        Ok(())
    }

    fn reals_match_serial_sums(device: &Device) -> Result<()> {
        for len in [3, long(device)] {
            check(device, &cast::<f32>(&whole(len, 1)), f32::NAN, |a, b| a + b)?;
            if device.info().f64 {
                check(device, &whole(len, 2), f64::NAN, |a, b| a + b)?;
            }
        }
        Ok(())
    }

    fn repeat_and_pass_a_nan_on_but_not_back(device: &Device) -> Result<()> {
        let (prefix, len) = (PrefixSum::<f32>::new(device)?, long(device));
        let (mut data, place) = (fractions(len, 3), len * 2 / 3);
        data[place] = f64::NAN;
        let (x, mut z) = (device.upload(&cast::<f32>(&data))?, device.zeros(len)?);
        prefix.exclusive(&x, &mut z)?;
        let first = z.to_vec()?;
        assert!(first.iter().enumerate().all(|(i, sum)| sum.is_nan() == (i > place)));

        z.fill(0.0)?;
        device.record(|| prefix.exclusive(&x, &mut z))?.replay()?;
        assert_close(&z.to_vec()?, &first, Tolerance::EXACT);
        Ok(())
    }
}
