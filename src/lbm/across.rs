//! What the ranks of a simulation must agree on.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::links::Kinds;
use super::tile::MAX_STEPS;
use super::{Plan, Setup};
use crate::ranks::Ranks;
use crate::{Device, Element, Error, Result};

impl Plan {
    /// How many layers beyond its [share](Self::share) a rank may ask its [`Geometry`](super::Geometry) for.
    /// They wrap around at either end.
    pub const REACH: usize = MAX_STEPS + 1;

    /// The part of `layers` across the last axis that falls to one of `parts` ranks.
    pub fn share(layers: usize, part: usize, parts: usize) -> Range<usize> {
        layers * part / parts..layers * (part + 1) / parts
    }

    /// Refuses ranks whose halos would not match.
    pub(super) fn check_alike(&self, ranks: &Ranks, setup: &Setup) -> Result<()> {
        let Setup { lattice, size, collision, storage, .. } = setup;
        let periodic = [0, 1, 2].map(|axis| setup.is_periodic(axis));
        let own = format!(
            "{size:?} cells of {lattice} {collision} {storage}, periodic {periodic:?}, in the {} \
             pattern with passes of {}",
            self.pattern,
            self.steps_per_pass()
        );
        ranks.check_alike("plans (on unlike devices, choose the pattern yourself)", own)
    }
}

impl Kinds {
    /// Those of the whole grid, so that every rank compiles the kernels that one rank would.
    pub(super) fn of_all(self, ranks: &Ranks) -> Result<Self> {
        let mut flags = [self.moving, self.open, self.curved].map(u8::from);
        ranks.reduce(&mut flags, u8::max)?;
        let [moving, open, curved] = flags.map(|flag| flag != 0);
        Ok(Self { moving, open, curved })
    }
}

/// The bytes that every rank can have, if ranks on the same device split its `free` memory.
pub(super) fn memory_for_each(ranks: &Ranks, device: &Device, free: u64) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    (ranks.node(), device.info().id()).hash(&mut hasher);
    let places = joined(ranks, vec![hasher.finish()])?;
    Ok(free / places.iter().filter(|&&place| place == places[ranks.rank()]).count() as u64)
}

/// The data of all ranks in their order, on every rank.
pub(super) fn joined<T: Element>(ranks: &Ranks, own: Vec<T>) -> Result<Vec<T>> {
    if ranks.size() == 1 { Ok(own) } else { ranks.broadcast(ranks.gather(&own)?.concat()) }
}

/// As [`Ranks::together`]. All ranks learn of a blow-up at once, so that one keeps its type on each, and
/// leaves the group fit for use.
pub(crate) fn jointly<T>(ranks: &Ranks, work: impl FnOnce() -> Result<T>) -> Result<T> {
    ranks.together(|| match work() {
        Err(error @ Error::Diverged { .. }) => Ok(Err(error)),
        outcome => outcome.map(Ok),
    })?
}
