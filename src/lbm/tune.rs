//! Timing tiles on the device.

use std::time::Duration;

use super::{Simulation, Tile};
use crate::Result;

impl Simulation {
    /// Times a pass with the present tile and with up to `others` more, and keeps the
    /// fastest. Gives each tile with its time, the fastest first; nothing unless the pattern is fused.
    ///
    /// No result changes. Each tile costs a compilation, so hand the winner to later runs as
    /// [`Setup::tile`](super::Setup::tile).
    pub fn tune(&mut self, others: usize) -> Result<Vec<(Tile, Duration)>> {
        let Some(present) = self.plan().tile else { return Ok(Vec::new()) };
        self.advance(0)?;
        let case = &self.case;
        let mut tiles = present.alternatives(case.scheme(), case.table.swap(case.setup.size));
        tiles.retain(|tile| *tile != present);
        tiles.truncate(others);
        tiles.push(present);

        let times = tiles.into_iter().map(|tile| Ok((tile, self.time_pass(tile)?)));
        let mut times: Result<Vec<(Tile, Duration)>> = times.collect();
        times.iter_mut().for_each(|times| times.sort_by_key(|entry| entry.1));
        self.case.set_tile(times.as_ref().map_or(present, |times| times[0].0));

        // The trials wrote over any step within a pass, and ran ahead of the flow.
        self.slabs.iter_mut().try_for_each(|slab| slab.clear_fault())?;
        let within = self.step - self.committed;
        self.step = self.committed;
        self.advance(within)?;
        self.ranks.together(|| times)
    }

    /// The best of a few passes, none of which is committed.
    fn time_pass(&mut self, tile: Tile) -> Result<Duration> {
        self.case.set_tile(tile);
        let Self { case, slabs, committed, .. } = self;
        let mut best = Duration::MAX;
        for _ in 0..4 {
            let pass = || {
                slabs.iter_mut().try_for_each(|slab| {
                    slab.pass(case, *committed, tile.steps, slab.updated(case))
                })
            };
            best = best.min(case.device.time(pass)?);
        }
        Ok(best)
    }
}
