//! The fused pattern's tiles.

use super::shape::Scheme;
use super::table::Table;
use super::{Storage, require};
use crate::{DeviceInfo, Error, Result};

/// The most steps in a pass.
pub(super) const MAX_STEPS: usize = 8;
/// Every pass ends on the multiples of this step, whatever its length.
pub(super) const COMMON_STEP: u64 = 24;
/// The 32-bit registers of a multiprocessor, on the GPUs of the last decade.
const REGISTERS: usize = 1 << 16;
/// Below this many cells a grid cannot keep a GPU's tiles busy.
const LEAST_CELLS: usize = 1 << 20;

/// The columns that one group of the fused kernel marches along the last axis. Only `steps` can
/// change a result, and only in `f16`, which rounds once a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The time steps in one pass over memory: 1, 2, 3, 4, 6 or 8.
    pub steps: usize,
    /// The columns along x, with the rings that only feed the others.
    pub width: usize,
    /// The columns along y; 1 in two dimensions.
    pub height: usize,
    /// The layers that one group writes.
    pub depth: usize,
    /// Whether to spend twice the local memory on half the barriers.
    pub double_buffered: bool,
}

impl Tile {
    pub(super) fn threads(&self) -> usize {
        self.width * self.height
    }

    /// The values in one set of shelves: see `tile.hbs`.
    pub(super) fn shelved(&self, table: &Table) -> usize {
        table.lateral() * (self.threads() + 1)
    }

    /// The columns that it writes in a pass of `steps`.
    pub(super) fn interior(&self, steps: usize, moments: bool, planar: bool) -> [usize; 2] {
        let rings = 2 * exchanges(steps, moments);
        [
            self.width.saturating_sub(rings),
            self.height.saturating_sub(if planar { 0 } else { rings }),
        ]
    }

    /// Whether the fused pattern beats one step a pass.
    pub(super) fn pays(scheme: Scheme<'_>, device: &DeviceInfo) -> bool {
        let size = scheme.setup.size;
        size.iter().fold(1usize, |cells, &side| cells.saturating_mul(side)) >= LEAST_CELLS
            && Self::choose(scheme, device, scheme.table.swap(size)).is_ok()
    }

    /// The setup's tile, or the one that should take the least time.
    pub(super) fn choose(
        scheme: Scheme<'_>,
        device: &DeviceInfo,
        grid: [usize; 3],
    ) -> Result<Self> {
        if let Some(tile) = scheme.setup.tile {
            tile.check(scheme, device)?;
            return Ok(tile);
        }
        let lengths =
            (1..=usual_steps(scheme)).rev().filter(|&steps| COMMON_STEP % steps as u64 == 0);
        let best = lengths.flat_map(|steps| Self::ranked(scheme, device, grid, steps)).next();
        best.ok_or_else(|| Error::Invalid(format!("{device} is too small for the fused pattern")))
    }

    /// The tiles that fill a multiprocessor's registers, each at its best depth, the most promising first.
    pub(super) fn ranked(
        scheme: Scheme<'_>,
        device: &DeviceInfo,
        grid: [usize; 3],
        steps: usize,
    ) -> Vec<Self> {
        let planar = scheme.table.planar;
        let most = match planar || !device.gpu {
            true => 256,
            false => (REGISTERS / registers(scheme, steps) / 128 * 128).clamp(128, 1024),
        };
        let by_cost = |a: &Self, b: &Self| {
            a.cost(scheme, device, grid).total_cmp(&b.cost(scheme, device, grid))
        };
        let rings = 2 * exchanges(steps, scheme.moments);
        let with_interior = |interior: usize| {
            let width = interior + rings;
            let heights = (1..=if planar { 1 } else { most / width }).rev();
            let mut tiles = heights.flat_map(|height| {
                [true, false].map(|double_buffered| Self {
                    steps,
                    width,
                    height,
                    depth: 1,
                    double_buffered,
                })
            });
            let tile = tiles.find(|tile| tile.check(scheme, device).is_ok())?;
            let cuts = std::iter::successors(Some(1), |cuts| Some(cuts + 1 + cuts / 32));
            let depths =
                cuts.take_while(|&cuts| cuts <= grid[2]).map(|cuts| grid[2].div_ceil(cuts));
            depths.map(|depth| Self { depth, ..tile }).min_by(by_cost)
        };
        let mut tiles: Vec<Self> =
            (8..=most.saturating_sub(rings)).step_by(8).filter_map(with_interior).collect();
        tiles.sort_by(by_cost);
        tiles
    }

    fn check(&self, scheme: Scheme<'_>, device: &DeviceInfo) -> Result<()> {
        let planar = scheme.table.planar;
        require!(
            (1..=MAX_STEPS).contains(&self.steps) && COMMON_STEP % self.steps as u64 == 0,
            "a pass has 1, 2, 3, 4, 6 or 8 steps, not {}",
            self.steps
        );
        require!(
            !self.interior(self.steps, scheme.moments, planar).contains(&0)
                && (1..=1 << 24).contains(&self.depth)
                && (!planar || self.height == 1),
            "{self:?} must be deep, wider than its rings, and as high, or 1 high in two dimensions"
        );
        require!(
            self.width.saturating_mul(self.height)
                <= device.max_group_size.min(device.max_group[0])
                && self.local_bytes(scheme) <= device.local_memory,
            "{self:?} is too large for {device}"
        );
        Ok(())
    }

    fn local_bytes(&self, scheme: Scheme<'_>) -> usize {
        let sets = 1 + usize::from(self.double_buffered);
        sets * self.shelved(scheme.table) * scheme.setup.storage.real().bytes()
    }

    /// The time of a pass, in arbitrary units.
    fn cost(&self, scheme: Scheme<'_>, device: &DeviceInfo, grid: [usize; 3]) -> f64 {
        let [across, down] = self.interior(self.steps, scheme.moments, scheme.table.planar);
        let groups =
            grid[0].div_ceil(across) * grid[1].div_ceil(down) * grid[2].div_ceil(self.depth);
        let resident = (REGISTERS / registers(scheme, self.steps) / self.threads()).max(1);
        let waves = groups.div_ceil(device.compute_units.max(1) * resident);
        let planes = self.depth + 2 * exchanges(self.steps, scheme.moments);
        // Each row costs a sector more than its width.
        (waves * resident * planes) as f64 * ((self.width + 8) * self.height + 64) as f64
    }
}

fn exchanges(steps: usize, moments: bool) -> usize {
    steps - 1 + usize::from(moments)
}

/// The steps in a pass that measured best.
fn usual_steps(scheme: Scheme<'_>) -> usize {
    match (scheme.table.planar, scheme.setup.storage) {
        (true, _) => 6,
        (false, Storage::F64) => 2,
        (false, _) if scheme.table.q() > 19 => 2,
        (false, _) => 3,
    }
}

/// An estimate of a work-item's registers.
fn registers(scheme: Scheme<'_>, steps: usize) -> usize {
    let q = scheme.table.q();
    let rising = scheme.table.velocities.iter().filter(|c| c[2] > 0).count();
    let delayed = if scheme.moments { rising + scheme.table.moments() - 1 } else { q };
    let values = exchanges(steps, scheme.moments) * delayed + scheme.fields() + q;
    values * scheme.setup.storage.real().bytes() / 4 + 28
}
