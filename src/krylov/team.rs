//! What a solver does where its operator is shared out among ranks. On one rank, all of it is nothing.
//!
//! The methods call [`Scalars::share`] before each kernel that reads dot products. That is one global
//! sum, whatever their number. Every rank's device then has the same scalars, and takes the same steps.

use super::state::Scalars;
use super::{MAX_RESTART, Operator};
use crate::kernels::krylov::ranks::{
    Collect, CollectArgs, CollectConstants, HandOut, HandOutArgs, HandOutConstants, Measure,
    MeasureArgs, MeasureConstants,
};
use crate::ranks::Ranks;
use crate::sparse::{Shape, load_shaped};
use crate::{Buffer, Real, Result};

/// The sums that the scalars have places for, and the parts in which the host gets each.
const SUMS: usize = 19;
const PARTS: usize = 16;
/// GMRES adds two for each basis vector.
const MOST_SUMS: usize = SUMS + 2 * MAX_RESTART + 8;

pub(super) struct Team<T: Real> {
    pub ranks: Ranks,
    /// Those of all ranks.
    pub rows: usize,
    relay: Option<Relay<T>>,
}

struct Relay<T: Real> {
    collect: Collect<T>,
    hand_out: HandOut<T>,
    measure: Measure<T>,
    work: u32,
    device: Buffer<T>,
    host: Vec<T>,
    nothing: Buffer<T>,
}

/// The ranks of an operator.
pub(super) fn ranks_of<T: Real>(a: &dyn Operator<T>) -> Ranks {
    a.ranks().cloned().unwrap_or_default()
}

impl<T: Real> Team<T> {
    pub fn new(a: &dyn Operator<T>) -> Result<Self> {
        let (ranks, device, mut rows) = (ranks_of(a), a.device(), [a.rows()]);
        ranks.sum(&mut rows)?;
        let relay = || -> Result<_> {
            let shape = Shape::new(device, if device.info().gpu { 1024 } else { 1 });
            Ok(Relay {
                collect: load_shaped!(Collect, CollectConstants, device, shape)?,
                hand_out: load_shaped!(HandOut, HandOutConstants, device, shape)?,
                measure: load_shaped!(Measure, MeasureConstants, device, shape)?,
                work: shape.work,
                device: device.zeros(PARTS * MOST_SUMS)?,
                host: vec![T::ZERO; PARTS * MOST_SUMS],
                nothing: device.zeros(0)?,
            })
        };
        Ok(Self { relay: (ranks.size() > 1).then(relay).transpose()?, ranks, rows: rows[0] })
    }
}

impl<T: Real> Scalars<T> {
    /// Adds up, over all ranks, the dot products that kernels have left since the last call.
    pub fn share(&mut self) -> Result<()> {
        // SAFETY: there are no projections.
        unsafe { self.share_with(None) }
    }

    /// Does so after the kernel `residual`, and enters its totals into the state.
    pub fn share_residual(&mut self, waits: u32) -> Result<()> {
        self.share()?;
        let Self(scalars, Team { relay: Some(relay), .. }) = self else { return Ok(()) };
        // SAFETY: the launch checks the length.
        unsafe { relay.measure.launch(MeasureArgs { work: 1, scalars, waits }) }
    }

    /// As [`share`](Self::share), and in the same sum GMRES's projections, with this many to a part.
    ///
    /// # Safety
    /// The kernel `project` has just written them.
    pub unsafe fn share_with(&mut self, extra: Option<(&mut Buffer<T>, usize)>) -> Result<()> {
        let Self(scalars, Team { ranks, relay: Some(relay), .. }) = self else { return Ok(()) };
        let (projections, slots) = extra.unwrap_or((&mut relay.nothing, 0));
        let (count, slots, work) = (SUMS + slots, slots as u32, relay.work);
        let (leads, parts) =
            (ranks.is_root().into(), &mut relay.device.slice_mut(..PARTS * count)?);
        // SAFETY: each place counts its own groups, and the caller vouches for the projections.
        unsafe {
            relay.collect.launch(CollectArgs { work, scalars, leads, slots, projections, parts })
        }?;
        let host = &mut relay.host[..PARTS * count];
        parts.read(host)?;
        for sum in 0..count {
            host[sum] = host[PARTS * sum..][..PARTS].iter().copied().sum();
        }
        ranks.sum(&mut host[..count])?;
        let totals = &mut parts.slice_mut(..count)?;
        totals.write(&host[..count])?;
        // SAFETY: as above.
        unsafe { relay.hand_out.launch(HandOutArgs { work, scalars, slots, projections, totals }) }
    }
}
