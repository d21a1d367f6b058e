//! The checks of a matrix, and the scaling that brings it into the range of `f32`.
//!
//! The hierarchy belongs to `factor` S A S, where S is diagonal. All of these are powers of two, or the
//! negative of one, so the scaling is exact. S is chosen once, and `factor` for each set of values.

use crate::kernels::amg::scale::{Compare, CompareArgs, Survey, SurveyArgs};
use crate::sparse::{Matrix, Pattern};
use crate::{Buffer, Device, Error, Real, Result};

/// What the survey adds to an exponent to make it positive.
const BIAS: i32 = 4096;

/// The scaling that a level's values get as they are stored.
#[derive(Clone, Copy)]
pub(super) struct Scale<'a, T> {
    /// Empty for none.
    pub exponents: &'a Buffer<i16>,
    pub factor: T,
}

pub(super) struct Scaling<T: Real> {
    /// The binary exponents of S.
    pub exponents: Buffer<i16>,
    pub least_exponent: i32,
    factor: T,
    /// The factor again, where a recorded cycle sees it change.
    pub device_factor: Buffer<T>,
    none: Buffer<i16>,
    findings: Buffer<u32>,
    survey: Survey<T>,
}

impl<T: Real> Scaling<T> {
    pub fn new(device: &Device, rows: usize) -> Result<Self> {
        Ok(Self {
            exponents: device.zeros(rows)?,
            least_exponent: 0,
            factor: T::ONE,
            device_factor: device.zeros(1)?,
            none: device.zeros(0)?,
            findings: device.zeros(8)?,
            survey: Survey::load(device)?,
        })
    }

    /// The scaling of the level at this depth. Only the finest has one.
    pub fn of_level(&self, depth: usize) -> Scale<'_, T> {
        Scale {
            exponents: if depth == 0 { &self.exponents } else { &self.none },
            factor: self.factor,
        }
    }

    /// Checks the diagonal and sets the factor, and S too if it `chooses`. Leaves the diagonal at
    /// the start of `room`, and gives the length of the longest row.
    pub fn fit(&mut self, matrix: &Matrix<T>, room: &mut Buffer<T>, chooses: bool) -> Result<u32> {
        let (pattern, diagonals) = (matrix.pattern(), &mut room.slice_mut(..matrix.rows())?);
        matrix.diagonal(diagonals)?;
        self.findings.fill(u32::MAX)?;
        let args = SurveyArgs {
            rows: pattern.rows() as u32,
            row_start: pattern.row_start(),
            columns: pattern.columns(),
            diagonals,
            chooses: chooses.into(),
            exponents: &mut self.exponents,
            faults: &mut self.findings,
        };
        // SAFETY: the launch checks every length that this kernel relies on.
        unsafe { self.survey.launch(args) }?;
        let mut findings = [0; 8];
        self.findings.read(&mut findings)?;
        let sign = check_diagonal(
            [0, 1, 2, 3].map(|at| (findings[at] != u32::MAX).then_some(findings[at].into())),
        )?;
        if pattern.rows() > 0 {
            let [least, minus_most, exponent] = [4, 5, 6].map(|at| findings[at] as i32 - BIAS);
            self.factor = T::from_f64(sign * 2f64.powi((minus_most - least) / 2));
            self.least_exponent = exponent;
        }
        self.device_factor.fill(self.factor)?;
        Ok(!findings[7])
    }

    /// Refuses a matrix that does not have this pattern.
    pub fn check_pattern(&mut self, pattern: &Pattern, matrix: &Matrix<T>) -> Result<()> {
        let (device, other) = (pattern.device(), matrix.pattern());
        let size = |of: &Pattern| (of.rows(), of.cols(), of.entries());
        if std::ptr::eq(pattern, other) {
            return Ok(());
        } else if other.device() != device {
            return Err(Error::Invalid(
                "the matrix is on another device than the hierarchy".into(),
            ));
        } else if size(other) != size(pattern) {
            let [new, old] = [other, pattern]
                .map(size)
                .map(|(rows, cols, entries)| format!("{rows} x {cols} with {entries} entries"));
            return Err(Error::Invalid(format!(
                "a refresh needs the same pattern, but the matrix is {new} and was {old}"
            )));
        }
        let fault = &mut self.findings.slice_mut(..1)?;
        fault.fill(u32::MAX)?;
        let args = CompareArgs {
            rows: pattern.rows() as u32,
            row_start: pattern.row_start(),
            columns: pattern.columns(),
            other_start: other.row_start(),
            other_columns: other.columns(),
            fault,
        };
        // SAFETY: both patterns are valid, and of one size.
        unsafe { Compare::load(device)?.launch(args) }?;
        match fault.get(0)? {
            u32::MAX => Ok(()),
            row => {
                Err(row_error(row, "has other columns than before, but a refresh needs the same"))
            }
        }
    }
}

/// The sign of a diagonal, given the first row where it is zero, not finite, positive and negative.
pub(super) fn check_diagonal(firsts: [Option<u64>; 4]) -> Result<f64> {
    match firsts {
        [_, Some(row), ..] => Err(row_error(row, "has a diagonal entry that is not finite")),
        [Some(row), ..] => {
            Err(row_error(row, "has a zero on the diagonal, by which the smoother divides"))
        }
        [.., Some(positive), Some(negative)] => Err(row_error(
            negative,
            &format!(
                "has a negative diagonal entry while that of row {positive} is positive, so the matrix \
                 is not definite"
            ),
        )),
        [.., negative] => Ok(if negative.is_some() { -1.0 } else { 1.0 }),
    }
}

pub(super) fn overflow_error<H: Real>(row: u64) -> Error {
    row_error(
        row,
        &format!("has an entry that is not finite, or overflows {} when scaled", H::NAME),
    )
}

pub(super) fn row_error(row: impl std::fmt::Display, problem: &str) -> Error {
    Error::Invalid(format!("multigrid: row {row} (counting from 0) {problem}"))
}
