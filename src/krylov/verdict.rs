//! What to do after a cycle of iterations that has not converged.

use super::state::Stop;
use super::{Method, Reason};

/// A solve gives up after this many cycles that ended by themselves, and gained little.
const STRIKES: u32 = 3;

/// What a cycle tries to reach.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    pub rtol: f64,
    pub atol: f64,
    /// The share of the tolerance at which the recurrence stops.
    pub margin: f64,
    /// It also stops at this share of the cycle's first residual.
    pub least_share: f64,
    /// Chooses BiCGStab's shadow residual.
    pub seed: u32,
}

/// How a cycle went.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cycle {
    pub stop: Stop,
    /// The true residual norm after it, over that before.
    pub ratio: f64,
    /// Whether the recurrence and the true residual differ.
    pub drifted: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Referee {
    pub aim: Aim,
    strikes: u32,
}

impl Referee {
    pub fn new(rtol: f64, atol: f64) -> Self {
        Self { aim: Aim { rtol, atol, margin: 1.0, least_share: 0.0, seed: 0 }, strikes: 0 }
    }

    /// The reason to give up, if there is one. Otherwise the aim is that of the next cycle.
    pub fn judge(&mut self, method: Method, cycle: Cycle) -> Option<Reason> {
        let (reason, enough) = match cycle.stop {
            Stop::NotFinite => return Some(Reason::NotFinite),
            Stop::NotPositive => return Some(Reason::NotPositiveDefinite),
            // A whole cycle of GMRES that gains nothing would repeat itself for ever.
            Stop::Running => return (cycle.ratio > 1.0 - 1e-7).then_some(Reason::Stagnation),
            Stop::Reached => (Reason::Stagnation, 0.5),
            Stop::Breakdown => (Reason::Breakdown, 0.9),
        };
        let gained = cycle.ratio < enough;
        self.strikes += u32::from(!gained);
        // From the same x, only BiCGStab can take another path: with another shadow residual.
        if self.strikes > STRIKES || (cycle.ratio >= 1.0 && method != Method::Bicgstab) {
            return Some(reason);
        }
        self.aim.seed = if gained { 0 } else { self.strikes };
        if cycle.stop == Stop::Reached {
            // After a drift, a short cycle shows whether the true residual can still follow.
            self.aim.least_share = if cycle.drifted { 1.0 / 16.0 } else { 0.0 };
            self.aim.margin = 0.5;
        }
        None
    }
}
