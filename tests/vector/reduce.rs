//! Reductions against serial references, and their known faults.

use kernelsmith::testing::{Tolerance, assert_close, compare, instrumented};
use kernelsmith::vector::{Reduction, Vectors};
use kernelsmith::{Device, Readable, Real, Result, device_test};

use crate::support::{Guarded, cast, fractions, lengths, long, whole};

/// Every reduction of `x`, with `y` as its second vector and `mask` as its third, by name.
fn reductions<'a, T: Real>(
    vectors: &'a Vectors<T>,
    [x, y, mask]: &'a [Guarded<T>; 3],
) -> [(&'static str, Reduction<'a, T>); 12] {
    [
        ("sum", vectors.sum(x)),
        ("min", vectors.min(x)),
        ("max", vectors.max(x)),
        ("dot", vectors.dot(x, y)),
        ("l1_norm", vectors.l1_norm(x)),
        ("max_norm", vectors.max_norm(x)),
        ("l2_norm", vectors.l2_norm(x)),
        ("weighted_l2_norm", vectors.weighted_l2_norm(x, y)),
        ("weighted_rms_norm", vectors.weighted_rms_norm(x, y)),
        ("masked_l2_norm", vectors.masked_l2_norm(x, y, mask)),
        ("masked_rms_norm", vectors.masked_rms_norm(x, y, mask)),
        ("min_quotient", vectors.min_quotient(x, y)),
    ]
}

/// The results of [`reductions`], in its order.
fn references([x, y, mask]: &[Vec<f64>; 3]) -> [f64; 12] {
    let (indices, count) = (|| 0..x.len(), x.len().max(1) as f64);
    let squares = |keep: &dyn Fn(usize) -> bool| -> f64 {
        indices().filter(|&i| keep(i)).map(|i| (x[i] * y[i]).powi(2)).sum()
    };
    let (weighted, masked) = (squares(&|_| true), squares(&|i| mask[i] > 0.0));
    [
        x.iter().sum(),
        x.iter().copied().fold(f64::INFINITY, f64::min),
        x.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        indices().map(|i| x[i] * y[i]).sum(),
        x.iter().map(|x| x.abs()).sum(),
        x.iter().map(|x| x.abs()).fold(0.0, f64::max),
        x.iter().map(|x| x * x).sum::<f64>().sqrt(),
        weighted.sqrt(),
        (weighted / count).sqrt(),
        masked.sqrt(),
        (masked / count).sqrt(),
        indices().filter(|&i| y[i] != 0.0).map(|i| x[i] / y[i]).fold(f64::INFINITY, f64::min),
    ]
}

fn upload<T: Real>(device: &Device, [x, y, mask]: &[Vec<f64>; 3]) -> Result<[Guarded<T>; 3]> {
    Ok([Guarded::new(device, x)?, Guarded::new(device, y)?, Guarded::new(device, mask)?])
}

device_test! {
    fn match_serial_references<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let vectors = Vectors::<T>::new(device)?;
        for len in lengths(device) {
            let mut data = [1, 2, 3].map(|seed| whole(len, seed));
            // The extremes stand alone, and where a careless loop would miss them.
            if len > 1 {
                (data[0][0], data[0][len - 1], data[1][len - 1]) = (7.0, -9.0, 1.0);
            }
            let inputs = upload(device, &data)?;
            let cases = reductions(&vectors, &inputs).into_iter().zip(references(&data));
            for (index, ((name, reduction), expected)) in cases.enumerate() {
                let tolerance = if index < 6 { Tolerance::EXACT } else { Tolerance::roundings::<T>(8.0) };
                compare(&[reduction.get()?], &[expected], tolerance)
                    .unwrap_or_else(|problem| panic!("{name} of {len}: {problem}"));
            }
        }
        Ok(())
    }

    fn a_nan_reaches_every_result<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let (vectors, len) = (Vectors::<T>::new(device)?, long(device));
        let places = [(3, 1), (len, 0), (len, len / 2), (len, len - 1)];
        for &(len, place) in &places[..if instrumented(device) { 1 } else { 4 }] {
            let mut data = [whole(len, 1), vec![1.0; len], vec![1.0; len]];
            data[0][place] = f64::NAN;
            // Not even an infinity may hide it.
            data[0][(place + 1) % len] = f64::INFINITY;
            for (name, reduction) in reductions(&vectors, &upload(device, &data)?) {
                assert!(reduction.get()?.to_f64().is_nan(), "{name} lost the NaN at {place} of {len}");
            }
        }
        Ok(())
    }

    fn skipped_elements_may_hold_anything<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let vectors = Vectors::<T>::new(device)?;
        let data = [vec![f64::NAN, -6.0, f64::INFINITY], vec![0.0, 2.0, -0.0], vec![0.0, 0.5, -1.0]];
        let [x, y, mask] = upload::<T>(device, &data)?;
        let results = [vectors.masked_l2_norm(&x, &y, &mask).get()?, vectors.min_quotient(&x, &y).get()?];
        assert_close(&results, &[12.0, -3.0], Tolerance::roundings::<T>(4.0));
        Ok(())
    }

    fn two_norms_neither_overflow_nor_underflow<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let vectors = Vectors::<T>::new(device)?;
        let (lowest, highest, edge) = if T::NAME == "f32" { (-124, 125, 45) } else { (-1020, 1021, 450) };
        let close = |actual: T, expected: f64| {
            assert_close(&[actual], &[expected], Tolerance::relative(8.0 * T::EPSILON));
        };
        // At the edges, 3 and 4 fall on different sides of a change of scale.
        for exponent in [lowest, lowest / 2 - 9, -edge - 2, 0, edge - 2, edge, highest / 2 + 9, highest] {
            let unit = 2f64.powi(exponent);
            let x = Guarded::<T>::new(device, &[3.0 * unit, 0.0, -4.0 * unit, 0.0])?;
            close(vectors.l2_norm(&x).get()?, 5.0 * unit);
            let x = Guarded::<T>::new(device, &[3.9 * unit, 5.2 * unit])?;
            close(vectors.l2_norm(&x).get()?, 6.5 * unit);
        }
        let (tiny, huge) = (2f64.powi(lowest), 2f64.powi(highest));
        close(vectors.l2_norm(&Guarded::new(device, &[tiny, 1.0, huge])?).get()?, huge);
        close(vectors.l2_norm(&Guarded::new(device, &[1.0, f64::NEG_INFINITY])?).get()?, f64::INFINITY);
        // This mean is in range, although the two-norm is not.
        let ones = device.filled(256, T::ONE)?;
        close(vectors.weighted_rms_norm(&Guarded::new(device, &[huge; 256])?, &ones).get()?, huge);
        Ok(())
    }

    fn sums_repeat_bit_for_bit_at_any_offset<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let (vectors, len) = (Vectors::<T>::new(device)?, long(device));
        // Thirds fill the whole significand, so that the order shows in `f64` too.
        let data: Vec<f64> = fractions(len, 4).iter().map(|x| T::from_f64(x / 3.0 + 0.1).to_f64()).collect();
        let first = vectors.sum(&device.upload(&cast::<T>(&data))?).get()?;
        let slack = 16.0 * T::EPSILON + len as f64 * f64::EPSILON;
        assert_close(&[first], &[data.iter().sum::<f64>()], Tolerance::relative(slack));

        let x = Guarded::<T>::new(device, &data)?;
        let mut again = device.zeros::<T>(if instrumented(device) { 2 } else { 200 })?;
        for run in 0..again.len() {
            vectors.sum(&x).store(&mut again.slice_mut(run..=run)?)?;
        }
        assert_eq!(again.to_vec()?, vec![first; again.len()]);
        Ok(())
    }

    fn several_dots<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let vectors = Vectors::<T>::new(device)?;
        for (count, len) in [(0, 5), (1, 0), (3, long(device)), (8, 301), (67, 9)] {
            let data: Vec<Vec<f64>> = (0..=count).map(|seed| whole(len, seed)).collect();
            let all = data.iter().map(|values| Guarded::<T>::new(device, values)).collect::<Result<Vec<_>>>()?;
            let others: Vec<&dyn Readable<T>> = all[1..].iter().map(|y| y as _).collect();
            let expected: Vec<f64> =
                data[1..].iter().map(|y| data[0].iter().zip(y).map(|(x, y)| x * y).sum()).collect();
            assert_close(&vectors.dots(&all[0], &others).get()?, &expected, Tolerance::EXACT);

            let mut stored = Guarded::<T>::new(device, &vec![0.5; others.len()])?;
            vectors.dots(&all[0], &others).store(&mut stored)?;
            assert_close(&stored.values()?, &expected, Tolerance::EXACT);
        }
        Ok(())
    }
}
