//! How many iterations to queue before the host looks again.
//!
//! A look drains the queue, and an iteration after the stop costs its launches. Neither changes the
//! result, since the device decides when to stop.

use super::state::HISTORY;
use super::tape::BLOCK;

const LONGEST: usize = 12 * BLOCK;
const _: () = assert!(LONGEST + 2 < HISTORY);

/// What an iteration after the stop still runs: a caller's kernels do not look at the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Waste {
    Nothing,
    Operator,
    Preconditioner,
}

pub(super) struct Pace {
    waste: Waste,
    longest: usize,
    /// The iterations that earlier solves took.
    expected: Option<usize>,
    /// The iterations and the residual norm at the last look, and the norm's logarithmic fall in one.
    last: Option<(usize, f64)>,
    rate: f64,
    target: f64,
}

impl Pace {
    /// A solve that is `watched` by a callback looks often.
    /// `recent` has the iterations of the last two solves.
    pub fn new(waste: Waste, watched: bool, recent: [Option<usize>; 2]) -> Self {
        let expected = match (waste, recent) {
            // A cold solve says little about the warm ones after it. Too many cost less than too few.
            (Waste::Nothing, [one, other]) => {
                one.zip(other).map(|(a, b)| a.max(b).min(2 * a.min(b) + 2))
            }
            _ => recent.into_iter().flatten().min(),
        };
        let longest = if watched { BLOCK } else { LONGEST };
        Self { waste, longest, expected, last: None, rate: 0.0, target: 0.0 }
    }

    /// Whether to look before the first iteration.
    pub fn looks_first(&self) -> bool {
        !self.is_cheap() || self.expected == Some(0)
    }

    /// Whether the solve has likely stopped after this many iterations.
    pub fn expects_the_end(&self, done: usize) -> bool {
        self.is_cheap() && self.expected == Some(done)
    }

    fn is_cheap(&self) -> bool {
        self.waste == Waste::Nothing
    }

    /// Notes the norm before the first iteration, unless there has been a look.
    pub fn begin(&mut self, norm: f64) {
        self.last.get_or_insert((0, norm));
    }

    pub fn observe(&mut self, iterations: usize, norm: f64, target: f64) {
        if let Some((before, old)) = self.last.filter(|&(before, _)| before < iterations) {
            self.rate = (old / norm).ln() / (iterations - before) as f64;
        }
        (self.last, self.target) = (Some((iterations, norm)), target);
    }

    /// The iterations to queue next, after `done` of them.
    pub fn next(&self, done: usize) -> usize {
        let predicted = self.last.filter(|_| self.rate > 0.0);
        let predicted = predicted.map(|(_, norm)| ((norm / self.target).ln() / self.rate) as usize);
        let wanted = match (self.expected.filter(|&expected| expected >= done), predicted) {
            (Some(expected), None) => expected - done,
            // Guesses are trusted no further than the solve has come.
            (_, predicted) => {
                let reach = if self.is_cheap() { done.max(BLOCK) } else { 2 * done };
                predicted.unwrap_or(usize::MAX).min(reach)
            }
        };
        let count = match self.waste {
            _ if wanted > 0 && self.expects_the_end(done.saturating_add(wanted)) => wanted,
            // A stop is seen one iteration late.
            Waste::Nothing if wanted < 2 * BLOCK && wanted != BLOCK => wanted + 1,
            Waste::Nothing => (wanted + BLOCK / 2) / BLOCK * BLOCK,
            Waste::Operator if wanted < 2 * BLOCK => wanted / 2,
            // Up to the end of a block, where recorded ones start.
            Waste::Operator => (wanted / 2).min(BLOCK + done / 8) / BLOCK * BLOCK - done % BLOCK,
            Waste::Preconditioner => (wanted / 2).min(2 + done / 8),
        };
        count.clamp(1, self.longest)
    }
}
