//! Comparing results with a tolerance.

use crate::{Real, Scalar};

/// How far a value may be from the expected one: `absolute + relative * |expected|`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The part that grows with the expected value.
    pub relative: f64,
    /// The part that does not.
    pub absolute: f64,
}

impl Tolerance {
    /// No difference at all.
    pub const EXACT: Self = Self { relative: 0.0, absolute: 0.0 };

    /// A share of each expected value.
    pub const fn relative(relative: f64) -> Self {
        Self { relative, absolute: 0.0 }
    }

    /// The same distance for every value.
    pub const fn absolute(absolute: f64) -> Self {
        Self { relative: 0.0, absolute }
    }

    /// This many rounding errors of `T`, for values near 1 or above.
    pub const fn roundings<T: Real>(count: f64) -> Self {
        Self { relative: count * T::EPSILON, absolute: count * T::EPSILON }
    }

    /// A NaN matches only a NaN, and an infinity only itself.
    fn admits(self, actual: f64, expected: f64) -> bool {
        match expected.is_finite() {
            true => (actual - expected).abs() <= self.absolute + self.relative * expected.abs(),
            false => actual == expected || (actual.is_nan() && expected.is_nan()),
        }
    }
}

/// Compares values as `f64`, so that `f32` results can be held against an `f64` reference. The error
/// counts the values that differ, and shows the first.
pub fn compare<A: Scalar, E: Scalar>(
    actual: &[A],
    expected: &[E],
    tolerance: Tolerance,
) -> Result<(), String> {
    if actual.len() != expected.len() {
        return Err(format!(
            "there are {} values, but {} were expected",
            actual.len(),
            expected.len()
        ));
    }
    // 64-bit integers that differ may round to one `f64`.
    let exact_integers =
        tolerance == Tolerance::EXACT && A::NAME == E::NAME && !A::NAME.starts_with('f');
    let differs = |&i: &usize| match exact_integers {
        true => bytemuck::bytes_of(&actual[i]) != bytemuck::bytes_of(&expected[i]),
        false => !tolerance.admits(actual[i].to_f64(), expected[i].to_f64()),
    };
    let mut wrong = (0..actual.len()).filter(differs);
    let Some(first) = wrong.next() else { return Ok(()) };
    Err(format!(
        "{} of {} values differ by more than {:e} + {:e} * |expected|; the first, at index {first}, is {:?} in place of {:?}",
        1 + wrong.count(),
        actual.len(),
        tolerance.absolute,
        tolerance.relative,
        actual[first],
        expected[first],
    ))
}

/// Asserts what [`compare`] checks.
///
/// # Panics
/// If the lengths or any values differ.
#[track_caller]
pub fn assert_close<A: Scalar, E: Scalar>(actual: &[A], expected: &[E], tolerance: Tolerance) {
    if let Err(difference) = compare(actual, expected, tolerance) {
        panic!("{difference}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rstest::rstest]
    #[case(100.5, 100.0, true)]
    #[case(102.0, 100.0, false)]
    #[case(f64::NAN, 1.0, false)]
    #[case(1.0, f64::NAN, false)]
    #[case(f64::NAN, f64::NAN, true)]
    #[case(1.0, f64::INFINITY, false)]
    #[case(f64::INFINITY, f64::INFINITY, true)]
    fn special_values_match_only_themselves(
        #[case] actual: f64,
        #[case] expected: f64,
        #[case] close: bool,
    ) {
        assert_eq!(compare(&[actual], &[expected], Tolerance::relative(0.01)).is_ok(), close);
    }

    #[test]
    fn names_the_first_difference() {
        let error =
            compare(&[1, u64::MAX, 3], &[1, u64::MAX - 1, 4], Tolerance::EXACT).unwrap_err();
        assert!(error.starts_with("2 of 3 values") && error.contains("index 1"), "{error}");
        assert!(compare(&[1.0], &[1.0, 2.0], Tolerance::EXACT).is_err());
    }
}
