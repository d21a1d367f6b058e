//! Operations on each element, out of place and in place.

use kernelsmith::testing::{Tolerance, assert_close, compare, instrumented};
use kernelsmith::vector::{InPlace, Vectors};
use kernelsmith::{Device, Readable, Real, Result, device_test};

use crate::support::{Guarded, fractions, lengths, long, whole};

/// The references of the operations that `apply!` numbers.
const REFERENCES: [fn(f64, f64) -> f64; 8] = [
    |x, y| 0.5 * x - 3.0 * y,
    |x, y| x * y,
    |x, y| x / y,
    |x, _| 0.5 * x,
    |x, _| x - 3.0,
    |x, _| x.abs(),
    |x, _| 1.0 / x,
    |x, _| if x.is_nan() { x } else { f64::from(x.abs() >= 0.5) },
];

macro_rules! apply {
    ($vectors:ident, $operation:expr, $x:expr, $y:expr, $z:expr) => {{
        let (a, b) = (T::from_f64(0.5), T::from_f64(-3.0));
        match $operation {
            0 => $vectors.linear_sum(a, $x, b, $y, $z),
            1 => $vectors.product($x, $y, $z),
            2 => $vectors.quotient($x, $y, $z),
            3 => $vectors.scale(a, $x, $z),
            4 => $vectors.add_constant($x, b, $z),
            5 => $vectors.abs($x, $z),
            6 => $vectors.inverse($x, $z),
            _ => $vectors.compare(a, $x, $z),
        }
    }};
}

device_test! {
    fn match_serial_references<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let vectors = Vectors::<T>::new(device)?;
        for (operation, reference) in REFERENCES.into_iter().enumerate() {
            // All share one loop, so one of them meets every length.
            for len in if operation == 0 { lengths(device) } else { vec![131] } {
                let (mut left, right) = (fractions(len, 1), fractions(len, 2));
                for (slot, special) in left.iter_mut().skip(3).zip([f64::NAN, 0.0, -0.5, f64::INFINITY]) {
                    *slot = special;
                }
                let check = |form: &str, z: Guarded<T>, right: &[f64]| -> Result<()> {
                    let expected: Vec<f64> = left.iter().zip(right).map(|(&x, &y)| reference(x, y)).collect();
                    compare(&z.values()?, &expected, Tolerance::roundings::<T>(4.0))
                        .unwrap_or_else(|problem| panic!("operation {operation} of {len}, {form}: {problem}"));
                    Ok(())
                };
                let new = |values: &[f64]| Guarded::<T>::new(device, values);
                let (mut x, mut y) = (new(&left)?, new(&right)?);

                let mut z = new(&vec![f64::NAN; len])?;
                apply!(vectors, operation, &x, &y, &mut z)?;
                check("out of place", z, &right)?;
                let mut z = new(&left)?;
                apply!(vectors, operation, InPlace, &y, &mut z)?;
                check("in place of x", z, &right)?;
                apply!(vectors, operation, &x, InPlace, &mut y)?;
                check("in place of y", y, &right)?;
                apply!(vectors, operation, InPlace, InPlace, &mut x)?;
                check("in place of both", x, &left)?;
            }
        }
        Ok(())
    }

    fn linear_combinations<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let vectors = Vectors::<T>::new(device)?;
        let longest = if instrumented(device) { 301 } else { long(device) };
        for (count, len) in [(0, 5), (1, 0), (3, longest), (8, 65), (19, 33)] {
            let mut data: Vec<Vec<f64>> = (0..count).map(|seed| whole(len, seed)).collect();
            // An infinity stays one, and is not multiplied by the zeros that fill a launch.
            if let Some(first) = data.first_mut().and_then(|x| x.first_mut()) {
                *first = f64::INFINITY;
            }
            let all = data.iter().map(|values| Guarded::<T>::new(device, values)).collect::<Result<Vec<_>>>()?;
            let terms: Vec<(T, &dyn Readable<T>)> =
                all.iter().zip(1..).map(|(x, c)| (T::from_f64(c.into()), x as _)).collect();
            let sums: Vec<f64> =
                (0..len).map(|i| data.iter().zip(1..).map(|(x, c)| f64::from(c) * x[i]).sum()).collect();

            let mut z = Guarded::<T>::new(device, &vec![f64::NAN; len])?;
            vectors.linear_combination(&terms, &mut z)?;
            assert_close(&z.values()?, &sums, Tolerance::EXACT);

            let old = whole(len, 99);
            let mut z = Guarded::<T>::new(device, &old)?;
            vectors.linear_combination_in_place(T::from_f64(-0.5), &terms, &mut z)?;
            let expected: Vec<f64> = old.iter().zip(&sums).map(|(old, sum)| sum - 0.5 * old).collect();
            assert_close(&z.values()?, &expected, Tolerance::EXACT);
        }
        Ok(())
    }
}
