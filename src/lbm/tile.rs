//! The fused pattern's tiles.

use super::features::Features;
use super::shape::Scheme;
use super::{Collision, Storage, require};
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
    /// About the layers that one group writes; fewer near boundaries. By default, what balances the device's load best.
    pub depth: Option<usize>,
    /// Whether to spend twice the local memory on half the barriers.
    pub double_buffered: bool,
    /// Whether rising populations wait for their plane in local memory, which frees registers.
    pub racks: bool,
    /// Whether planes far from bodies get a loop of their own, which takes longer to compile.
    pub smooth_loop: bool,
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

    /// The `real`s of its local memory: see `tile.hbs` and `faces.hbs`.
    pub(super) fn room(&self, scheme: Scheme<'_>) -> usize {
        let (table, exchanges) = (scheme.table, self.rings(scheme)[0]);
        let steep = table.velocities.iter().filter(|c| c[..2] != [0; 2] && c[2] != 0).count();
        let racked = if self.racks && exchanges > 1 { steep } else { 0 };
        let sets = 1 + usize::from(self.double_buffered);
        let axes = Features::of(scheme.setup, table).ruled_axes as usize;
        let copies = 2 * ((axes & 1) * self.height + (axes >> 1) * self.width);
        (sets * (table.lateral() - racked) + 2 * exchanges * racked) * self.threads()
            + usize::from(self.smooth_loop) * copies * self.copy_length(scheme)
    }

    /// The `real`s of a column's copy of its rule. An odd number keeps the copies in different banks.
    pub(super) fn copy_length(&self, scheme: Scheme<'_>) -> usize {
        let (features, stages) =
            (Features::of(scheme.setup, scheme.table), self.rings(scheme)[0] + 1);
        let entries = if features.faces_vary { stages + 1 } else { 1 };
        let integers = 4 + if features.slip_links == 0 { 0 } else { scheme.table.q() };
        (3 + stages + entries * (1 + features.moving_links.count_ones() as usize) + integers) | 1
    }

    /// About how many groups the device runs at once.
    pub(super) fn slots(&self, scheme: Scheme<'_>) -> usize {
        let planar = scheme.table.planar && scheme.setup.storage != Storage::F64;
        let capacity = Self::usual(scheme, false).threads() << usize::from(planar);
        scheme.device.compute_units.max(1) * (capacity / self.threads()).max(1)
    }

    /// Whether the fused pattern beats one step a pass.
    pub(super) fn pays(scheme: Scheme<'_>) -> bool {
        let size = scheme.setup.size;
        size.iter().fold(1usize, |cells, &side| cells.saturating_mul(side))
            >= LEAST_CELLS << usize::from(scheme.table.planar)
            && Self::choose(scheme, scheme.table.swap(size), false).is_ok()
    }

    /// The setup's tile, or the usual one as far as the device and the grid allow. A grid is `crowded`
    /// if many of its cells have rules.
    pub(super) fn choose(scheme: Scheme<'_>, grid: [usize; 3], crowded: bool) -> Result<Self> {
        if let Some(tile) = scheme.setup.tile {
            tile.check(scheme)?;
            return Ok(tile);
        }
        let usual = Self::usual(scheme, crowded);
        let narrow =
            Self { steps: usual.steps.min(2), width: 16, height: usual.height.min(16), ..usual };
        let too_small =
            || Error::Invalid(format!("{} is too small for the fused pattern", scheme.device));
        usual.fitted(scheme, grid).or_else(|| narrow.fitted(scheme, grid)).ok_or_else(too_small)
    }

    /// Other tiles with as many steps, the most promising first.
    pub(super) fn alternatives(self, scheme: Scheme<'_>, grid: [usize; 3]) -> Vec<Self> {
        let (threads, rings) = (Self::usual(scheme, false).threads(), 2 * self.rings(scheme)[0]);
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
    fn usual(scheme: Scheme<'_>, crowded: bool) -> Self {
        let Scheme { setup, table, moments, device, .. } = scheme;
        let (walls, roomy) = (setup.has_walls(), device.local_memory >= 96 << 10);
        let light =
            setup.acceleration == [0.0; 3] && setup.smagorinsky == 0.0 && !setup.has_carrier();
        let plain = light && !walls && setup.sponges.is_empty();
        // Racks make up for the registers that boundaries take, unless those are everywhere.
        let racks = walls && roomy && !crowded;
        let ample = plain || light && racks;
        // Beside a body, only the cheapest collision has the registers for a fourth step.
        let fourth =
            ample && roomy && (setup.geometry.is_none() || setup.collision == Collision::Bgk);
        let (steps, width, height) = match (table.q(), setup.storage, moments) {
            (_, Storage::F64, _) if table.planar => (if moments || !plain { 4 } else { 8 }, 256, 1),
            _ if table.planar => (6, 256, 1),
            (..=9, Storage::F16 | Storage::F32, _) if plain => (4, 38, 26),
            (..=9, ..) => (3, 36, 14),
            (..=19, Storage::F64, _) => (2, 34, 11),
            (..=19, Storage::F32, false) if fourth => (4, 38, 13),
            (..=19, _, false) => (3, 36, 14),
            (..=19, Storage::F32, true) if ample => (3, 32, 20),
            (..=19, Storage::F32, true) => (3, 32, 16),
            (..=19, Storage::F16, true) if ample => (2, 36, 24),
            (..=19, _, true) => (2, 36, 17),
            (_, Storage::F64, false) => (2, 34, 7),
            (_, Storage::F64, true) => (2, 20, 12),
            (_, _, false) => (3, 36, 10),
            (_, _, true) => (2, 36, 14),
        };
        Self {
            steps,
            width,
            height,
            depth: None,
            double_buffered: true,
            racks,
            smooth_loop: device.gpu && !crowded,
        }
    }

    /// The nearest tile that the device can run, and that is no larger than the grid needs.
    fn fitted(self, scheme: Scheme<'_>, grid: [usize; 3]) -> Option<Self> {
        let [across, down, _] = self.rings(scheme).map(|rings| 2 * rings);
        let width = self.width.min(grid[0] + across);
        let most = if scheme.table.planar { 1 } else { self.threads() / width };
        let frugal = |height| {
            let options = [(true, self.racks), (true, false), (false, false)];
            options.map(|(double_buffered, racks)| Self {
                width,
                height,
                double_buffered,
                racks,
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
