//! The fused pattern's tiles.

use super::shape::Scheme;
use super::{Storage, require};
use crate::{Error, Result};

/// The most steps in a pass.
pub(super) const MAX_STEPS: usize = 8;
/// Every pass ends on the multiples of this step, whatever its length.
pub(super) const COMMON_STEP: u64 = 24;
/// Below this many cells, or twice as many in two dimensions, a grid cannot keep a GPU's tiles busy.
const LEAST_CELLS: usize = 1 << 18;

/// The columns that one group of the fused kernel marches along the last axis. Only `steps` can
/// change a result, and only in `f16`, which rounds once a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    /// The time steps in one pass over memory: 1, 2, 3, 4, 6 or 8.
    pub steps: usize,
    /// The columns along x, with the rings that only feed the others.
    pub width: usize,
    /// The columns along y; 1 in two dimensions.
    pub height: usize,
    /// The most layers that one group writes. By default, what balances the device's load best.
    pub depth: Option<usize>,
    /// Whether to spend twice the local memory on half the barriers.
    pub double_buffered: bool,
    /// Whether to load cells near boundaries through local memory, which is faster on NVIDIA's GPUs.
    pub inbox: bool,
    /// Whether planes far from boundaries get a loop of their own, which takes longer to compile.
    pub calm_loop: bool,
}

impl Tile {
    pub(super) fn threads(&self) -> usize {
        self.width * self.height
    }

    /// How far beyond what it writes it has to compute, along each axis.
    pub(super) fn rings(&self, scheme: Scheme<'_>) -> [usize; 3] {
        let rings = self.steps - 1 + usize::from(scheme.moments);
        [rings, if scheme.table.planar { 0 } else { rings }, rings]
    }

    /// The `real`s of its local memory: see `tile.hbs` and `march.hbs`.
    pub(super) fn room(&self, scheme: Scheme<'_>) -> usize {
        let storage = scheme.setup.storage;
        let sets = 1 + usize::from(self.double_buffered);
        // A cell, and a packet's room for its word.
        let cell = ((scheme.fields() + 2) * storage.bytes()).div_ceil(storage.real().bytes());
        sets * scheme.table.lateral() * self.threads()
            + usize::from(self.inbox) * cell * self.threads()
    }

    /// About how many groups the device runs at once.
    pub(super) fn slots(&self, scheme: Scheme<'_>) -> usize {
        let planar = scheme.table.planar && scheme.setup.storage != Storage::F64;
        let capacity = Self::usual(scheme).threads() << usize::from(planar);
        scheme.device.compute_units.max(1) * (capacity / self.threads()).max(1)
    }

    /// Whether the fused pattern beats one step a pass.
    pub(super) fn pays(scheme: Scheme<'_>) -> bool {
        let size = scheme.setup.size;
        size.iter().fold(1usize, |cells, &side| cells.saturating_mul(side))
            >= LEAST_CELLS << usize::from(scheme.table.planar)
            && Self::choose(scheme, scheme.table.swap(size)).is_ok()
    }

    /// The setup's tile, or the usual one as far as the device and the grid allow.
    pub(super) fn choose(scheme: Scheme<'_>, grid: [usize; 3]) -> Result<Self> {
        if let Some(tile) = scheme.setup.tile {
            tile.check(scheme)?;
            return Ok(tile);
        }
        let usual = Self::usual(scheme);
        let narrow =
            Self { steps: usual.steps.min(2), width: 16, height: usual.height.min(16), ..usual };
        let too_small =
            || Error::Invalid(format!("{} is too small for the fused pattern", scheme.device));
        usual.fitted(scheme, grid).or_else(|| narrow.fitted(scheme, grid)).ok_or_else(too_small)
    }

    /// Other tiles with as many steps, the most promising first.
    pub(super) fn alternatives(self, scheme: Scheme<'_>, grid: [usize; 3]) -> Vec<Self> {
        let (threads, rings) = (Self::usual(scheme).threads(), 2 * self.rings(scheme)[0]);
        let shapes = [threads, threads * 4 / 5, threads * 5 / 4, threads / 2].into_iter().flat_map(
            |threads| {
                let widths = [32 + rings, 32, 16 + rings, 64 + rings];
                widths.map(|width| {
                    if scheme.table.planar { [threads, 1] } else { [width, threads / width] }
                })
            },
        );
        let mut tiles = Vec::new();
        for tile in
            shapes.filter_map(|[width, height]| Self { width, height, ..self }.fitted(scheme, grid))
        {
            tiles.extend((!tiles.contains(&tile)).then_some(tile));
        }
        tiles
    }

    /// What measured best on an H100. Each fills a multiprocessor's 65,536 registers, as they are on
    /// the GPUs of the last decade.
    fn usual(scheme: Scheme<'_>) -> Self {
        let Scheme { setup, table, moments, device, .. } = scheme;
        let (walls, lookups) =
            (setup.has_walls(), !setup.sponges.is_empty() || setup.has_carrier());
        let plain =
            !(walls || lookups) && setup.acceleration == [0.0; 3] && setup.smagorinsky == 0.0;
        let roomy = device.local_memory >= 96 << 10;
        let (steps, width, height) = match (table.q(), setup.storage, moments) {
            (_, Storage::F64, _) if table.planar => (if moments || !plain { 4 } else { 8 }, 256, 1),
            _ if table.planar => (6, 256, 1),
            (..=9, Storage::F16 | Storage::F32, _) if plain => (4, 38, 26),
            (..=9, ..) => (3, 36, 14),
            (..=19, Storage::F64, _) => (2, 34, 11),
            (..=19, Storage::F32, false) if plain && roomy => (4, 38, 13),
            (..=19, _, false) => (3, 36, 14),
            (..=19, Storage::F32, true) if plain => (3, 32, 20),
            (..=19, Storage::F32, true) => (3, 32, 16),
            (..=19, Storage::F16, true) if plain => (2, 36, 24),
            (..=19, _, true) => (2, 36, 17),
            (_, Storage::F64, false) => (2, 34, 7),
            (_, Storage::F64, true) => (2, 20, 12),
            (_, _, false) => (3, 36, 10),
            (_, _, true) => (2, 36, 14),
        };
        let inbox = roomy && (walls || lookups) && (moments || setup.storage != Storage::F16);
        Self {
            steps,
            width,
            height,
            depth: None,
            double_buffered: true,
            inbox,
            calm_loop: device.gpu,
        }
    }

    /// The nearest tile that the device can run, and that is no larger than the grid needs.
    fn fitted(self, scheme: Scheme<'_>, grid: [usize; 3]) -> Option<Self> {
        let [across, down, _] = self.rings(scheme).map(|rings| 2 * rings);
        let width = self.width.min(grid[0] + across);
        let most = if scheme.table.planar { 1 } else { self.threads() / width };
        let frugal = |height| {
            let options = [(true, self.inbox), (true, false), (false, false)];
            options.map(|(double_buffered, inbox)| Self {
                width,
                height,
                double_buffered,
                inbox,
                ..self
            })
        };
        let tile = (1..=most).rev().flat_map(frugal).find(|tile| tile.check(scheme).is_ok())?;
        // All rows of tiles get the same share.
        let rows = grid[1].div_ceil(tile.height - down);
        Some(Self { height: grid[1].div_ceil(rows) + down, ..tile })
    }

    fn check(&self, scheme: Scheme<'_>) -> Result<()> {
        let device = scheme.device;
        require!(
            (1..=MAX_STEPS).contains(&self.steps) && COMMON_STEP.is_multiple_of(self.steps as u64),
            "a pass has 1, 2, 3, 4, 6 or 8 steps, not {}",
            self.steps
        );
        let [across, down, _] = self.rings(scheme);
        require!(
            self.width > 2 * across
                && self.height > 2 * down
                && (1..=1 << 24).contains(&self.depth.unwrap_or(1))
                && (!scheme.table.planar || self.height == 1),
            "{self:?} must be deep, wider than its rings, and as high, or 1 high in two dimensions"
        );
        require!(
            self.width.saturating_mul(self.height)
                <= device.max_group_size.min(device.max_group[0])
                && self.room(scheme) * scheme.setup.storage.real().bytes() <= device.local_memory,
            "{self:?} is too large for {device}"
        );
        Ok(())
    }
}
