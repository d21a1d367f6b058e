//! The steps at which each result is due.

use super::case::Every;
use super::model::Model;

/// The records of forces for each of the totals, by default. Totals read the whole grid.
const TOTALS: u64 = 10;
/// A force on more wet faces than this, and than a hundredth of the cells, costs as much as the totals.
const MANY_FACES: u64 = 100_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cadence {
    /// The steps between results, which need not be whole.
    pub period: Option<f64>,
    /// Whether one is due when the run ends.
    pub at_end: bool,
}

impl Cadence {
    /// The first step after this one at which it is due.
    fn next(&self, step: u64) -> Option<u64> {
        self.period.map(|period| {
            ((((step as f64 + 0.5) / period).ceil() * period).round() as u64).max(step + 1)
        })
    }

    pub fn is_due(&self, step: u64) -> bool {
        self.period.is_some() && (step == 0 || self.next(step - 1) == Some(step))
    }

    /// Whether a run that ends at this step has still to write it.
    pub fn is_owed(&self, step: u64) -> bool {
        self.at_end && !self.is_due(step)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    pub forces: Cadence,
    pub probes: Cadence,
    pub totals: Cadence,
    pub pictures: Cadence,
    pub fields: Cadence,
    pub checkpoint: Cadence,
}

impl Schedule {
    pub fn new(model: &Model) -> Self {
        let (case, interval) = (&model.case, model.choices.pace.interval);
        let cadence = |every: Option<Every>, default: Option<u64>| Cadence {
            period: match every {
                Some(Every::Switch(false)) => None,
                Some(Every::Switch(true)) | None => default.map(|steps| steps as f64),
                Some(Every::Seconds(seconds)) => Some((seconds / model.units.time).max(1.0)),
                Some(Every::Steps { steps }) => Some(steps as f64),
            },
            at_end: every != Some(Every::Switch(false)),
        };
        let (output, never) = (&case.output, Some(Every::Switch(false)));
        let is_porous = model.census.faces > MANY_FACES.max(model.cells() / 100);
        Self {
            forces: cadence(
                if case.bodies.is_empty() { never } else { output.forces },
                Some(if is_porous { TOTALS * interval } else { interval }),
            ),
            probes: cadence(
                if case.probes.is_empty() { never } else { output.probes },
                Some(interval),
            ),
            totals: cadence(output.totals, Some(TOTALS * interval)),
            pictures: cadence(output.pictures, None),
            fields: cadence(output.fields, None),
            checkpoint: cadence(output.checkpoint.or(never), None),
        }
    }

    fn all(&self) -> [Cadence; 6] {
        [self.forces, self.probes, self.totals, self.pictures, self.fields, self.checkpoint]
    }

    /// The first step after this one at which anything is due.
    pub fn next(&self, step: u64) -> u64 {
        self.all().iter().filter_map(|cadence| cadence.next(step)).min().unwrap_or(u64::MAX)
    }

    /// The greatest number that divides `last`, and each step before that at which anything is due.
    pub fn grain(&self, last: u64) -> u64 {
        let periods =
            self.all().into_iter().filter_map(|it| it.period).filter(|&it| it < last as f64);
        periods.fold(last, |mut grain, period| {
            let is_whole = (period - period.round()).abs() < 1e-12 * period;
            let mut other = if is_whole { period.round() as u64 } else { 1 };
            while other != 0 {
                (grain, other) = (other, grain % other);
            }
            grain
        })
    }
}
