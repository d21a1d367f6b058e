//! What a run has recorded, and whether that has stopped changing.

use std::ops::Range;

/// The share of a run over which a steady flow has not changed.
const STEADY_SHARE: f64 = 0.2;

/// Rows of numbers, with the columns of the CSV file: the step, the time, and then the values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    pub(super) width: usize,
    pub(super) numbers: Vec<f64>,
}

impl Series {
    /// From the earliest on.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[f64]> + ExactSizeIterator + Clone {
        self.numbers.chunks_exact(self.width.max(1))
    }

    pub(super) fn push(&mut self, row: &[f64]) {
        self.width = row.len();
        self.numbers.extend(row);
    }

    /// Whether some columns have kept within a distance of their latest values since a step. There must be
    /// a row from before that step, and two later ones.
    fn has_kept(
        &self,
        columns: Range<usize>,
        since: f64,
        distance: impl Fn(&[f64]) -> f64,
    ) -> bool {
        let Some(latest) = self.rows().next_back() else { return false };
        let distance = distance(&latest[columns.clone()]);
        for (age, row) in self.rows().rev().enumerate() {
            if !columns.clone().all(|column| (row[column] - latest[column]).abs() <= distance) {
                return false;
            }
            if row[0] <= since && age >= 2 {
                return true;
            }
        }
        false
    }
}

/// The records of a run, those from before it was resumed included.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The components of the force on each body.
    pub forces: Series,
    /// The energy, the components of the mean velocity, and the highest speed.
    pub totals: Series,
}

impl History {
    /// Whether the flow is steady by the totals of this step. One that comes to rest counts as steady
    /// once it is slower than the tolerance times the `expected` speed.
    pub(super) fn is_steady(&self, step: u64, tolerance: f64, expected: f64) -> bool {
        let Some(latest) = self.totals.rows().next_back().filter(|row| row[0] == step as f64)
        else {
            return false;
        };
        let (since, speed) = ((1.0 - STEADY_SHARE) * step as f64, (2.0 * latest[2]).sqrt());
        let fastest = self.totals.width - 1;
        if speed < tolerance * expected
            && self.totals.rows().any(|row| tolerance * row[fastest] > latest[fastest])
        {
            return true;
        }
        let largest =
            |values: &[f64]| tolerance * values.iter().fold(0.0, |most, it| it.abs().max(most));
        // A force that should vanish is all rounding, so forces count only beside the largest so far.
        let forces_kept = || {
            let floor = self.forces.rows().map(|row| largest(&row[2..])).fold(0.0, f64::max) * 1e-2;
            self.forces.has_kept(2..self.forces.width, since, |values| largest(values).max(floor))
        };
        self.totals.has_kept(2..3, since, largest)
            && self.totals.has_kept(3..fastest, since, |_| tolerance * speed)
            && (self.forces.rows().len() < 3 || forces_kept())
    }

    /// The highest speed on record.
    pub(super) fn max_speed(&self) -> f64 {
        self.totals.rows().filter_map(<[f64]>::last).fold(0.0, |most, &speed| speed.max(most))
    }
}
