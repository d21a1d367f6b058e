//! The scalars that live on the device. `kernel-specs/krylov/state.toml` defines them.

use std::ops::Range;

use super::Operator;
use super::team::Team;
use crate::{Buffer, MAX_STRIDED_GROUPS, Real, Result};

/// The fields that the host reads.
const STATE: usize = 11;
/// The length of the ring of residual norms.
pub(super) const HISTORY: usize = 256;
const RING: Range<usize> = 128..128 + HISTORY;
/// Where the sums start.
const SUMS: usize = 512;

/// Why a cycle of iterations has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Running,
    /// The recurrence has reached the cycle's target.
    Reached,
    Breakdown,
    NotPositive,
    NotFinite,
}

/// The host's copy of the state.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    pub stop: Stop,
    /// The iterations of this cycle.
    pub steps: usize,
    /// The recurrence's last residual norm, and the one at which the cycle stops.
    pub norm: f64,
    pub target: f64,
    /// The unit of the norms in the ring.
    pub scale: f64,
    /// The true residual norm that was measured last, and the one before.
    pub residual: f64,
    pub old_residual: f64,
    /// Whether `x . A x / 2 - b . x` fell between those two, by as much as CG's steps promised. That
    /// fails if the operator is not symmetric, or rounding has taken over.
    pub energy_fell: bool,
    /// The norm of `b`.
    pub right_side: f64,
}

/// The states, the ring and each group's share of the dot products.
pub(super) struct Scalars<T: Real>(pub Buffer<T>, pub Team<T>);

impl<T: Real> Scalars<T> {
    pub fn new(a: &dyn Operator<T>) -> Result<Self> {
        Ok(Self(a.device().zeros(SUMS + 24 * MAX_STRIDED_GROUPS)?, Team::new(a)?))
    }

    /// Waits for the ring of residual norms.
    pub fn history(&self) -> Result<[T; HISTORY]> {
        let mut ring = [T::ZERO; HISTORY];
        self.0.slice(RING)?.read(&mut ring).map(|()| ring)
    }

    /// Waits for the device.
    pub fn read(&self) -> Result<State> {
        let mut fields = [T::ZERO; STATE];
        self.0.slice(..STATE)?.read(&mut fields)?;
        // Unlike devices may round differently, but all ranks must decide alike.
        self.1.ranks.reduce(&mut fields, |first, _| first)?;
        let [stop, steps, norm, scale, target, measured @ ..] = fields.map(T::to_f64);
        let [residual, old_residual, work_done, old_work_done, right_side, gain] = measured;
        let stop = match stop as u8 {
            0 => Stop::Running,
            1 => Stop::Reached,
            2 => Stop::Breakdown,
            3 => Stop::NotPositive,
            _ => Stop::NotFinite,
        };
        Ok(State {
            stop,
            steps: steps as usize,
            norm: norm * scale,
            target: target * scale,
            scale,
            residual,
            old_residual,
            energy_fell: ((work_done - old_work_done) / scale / scale / gain - 1.0).abs() < 0.01,
            right_side,
        })
    }
}
