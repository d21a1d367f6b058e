//! The scalars that live on the device. `kernel-specs/krylov/state.toml` defines them.

use crate::{Buffer, Device, MAX_STRIDED_GROUPS, Real, Result};

const STATE: usize = 20;
/// The length of the ring of residual norms.
pub(super) const HISTORY: usize = 256;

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
    /// Whether `x . A x / 2 - b . x` fell between those two.
    pub energy_fell: bool,
    /// The norm of `b`.
    pub right_side: f64,
}

pub(super) struct Scalars<T> {
    /// The state between iterations.
    pub main: Buffer<T>,
    /// The state inside an iteration.
    pub other: Buffer<T>,
    pub history: Buffer<T>,
}

impl<T: Real> Scalars<T> {
    pub fn new(device: &Device) -> Result<Self> {
        let (main, other) = (device.zeros(STATE)?, device.zeros(STATE)?);
        Ok(Self { main, other, history: device.zeros(HISTORY)? })
    }

    /// Waits for the device.
    pub fn read(&self) -> Result<State> {
        let mut fields = [T::ZERO; STATE];
        self.main.read(&mut fields)?;
        let [stop, steps, norm, scale, target, measured @ ..] = fields.map(T::to_f64);
        let [residual, old_residual, work_done, old_work_done, right_side, ..] = measured;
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
            energy_fell: work_done > old_work_done,
            right_side,
        })
    }
}

/// Room for each group's share of up to seven dot products.
pub(super) fn sums<T: Real>(device: &Device) -> Result<Buffer<T>> {
    device.zeros(8 * MAX_STRIDED_GROUPS)
}
