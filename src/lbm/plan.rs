//! The choice of a pattern, and the cut of a grid into slabs that fit the device's buffers.

use super::across::memory_for_each;
use super::pieces::{Tally, Walk};
use super::shape::{Scheme, Shape};
use super::table::Table;
use super::{Dispatch, Layout, Order, Pattern, Setup, Tile, require};
use crate::ranks::Ranks;
use crate::{BackendKind, Device, DeviceInfo, Error, Result};

/// The most cells of a slab, padding included, so that 32 bits number them.
const MAX_SLAB_CELLS: usize = 1 << 31;
/// The share of the free memory that is left for reading fields, and for the driver.
const SPARE: u64 = 64;
/// A packed bed's rules take a seventh of its bytes, and those of one body and an outlet a hundredth.
const CROWD: u64 = 32;

/// How a [`Setup`] would run on a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The streaming pattern.
    pub pattern: Pattern,
    /// The fused pattern's tile.
    pub tile: Option<Tile>,
    /// The bytes of the grid and of its boundary rules. Across ranks, those of the rank that needs most.
    pub bytes: u64,
    pub(super) moments: bool,
    pub(super) shapes: Vec<Shape>,
    /// The rules and contacts of each.
    pub(super) tallies: Vec<Tally>,
}

impl Plan {
    /// Checks the setup and plans it, but allocates no grid. It goes through the geometry, to count the rules.
    pub fn new(device: &Device, setup: &Setup) -> Result<Self> {
        Self::across(&Ranks::single(), device, setup)
    }

    /// The same for [`Simulation::across`](super::Simulation::across). All ranks call it.
    pub fn across(ranks: &Ranks, device: &Device, setup: &Setup) -> Result<Self> {
        ranks.together(|| Self::with_table(ranks, device, setup, &Table::read(device, setup)?))
    }

    /// The parts into which the grid, or this rank's share of it, is cut.
    pub fn slabs(&self) -> usize {
        self.shapes.len()
    }

    /// The steps in one pass over memory.
    pub fn steps_per_pass(&self) -> usize {
        self.tile.map_or(1, |tile| tile.steps)
    }

    pub(super) fn with_table(
        ranks: &Ranks,
        device: &Device,
        setup: &Setup,
        table: &Table,
    ) -> Result<Self> {
        setup.check(table)?;
        let free = memory_for_each(ranks, device, device.free_memory()?)? / SPARE * (SPARE - 1);
        let mut least = [setup.memory_limit.unwrap_or(free)];
        let [available] = ranks.reduce(&mut least, u64::min).map(|()| least)?;
        let planner = Planner { ranks, device: device.info(), setup, table, crowded: false };
        let patterns = planner.patterns()?;
        let grid_in = |pattern: Pattern, size: [usize; 3], room: u64| {
            // Far beyond any memory, and where sizes could overflow.
            let sane = size.iter().map(|&side| side as u128).product::<u128>() < 1 << 48;
            sane.then(|| planner.plan(pattern, size, 1).ok())
                .flatten()
                .filter(|plan| plan.bytes <= room)
        };
        let mut rules = 0;
        for &pattern in &patterns {
            let Some(plan) = grid_in(pattern, setup.size, available) else { continue };
            plan.check_alike(ranks, setup)?;
            let plan = planner.with_rules(plan, &mut rules)?;
            if plan.bytes <= available {
                return Ok(plan);
            }
        }

        let needed = planner.least_bytes(&patterns) + u128::from(rules);
        if needed <= u128::from(available) {
            // Then some other limit is in the way, and the plan names it.
            planner.plan(patterns[patterns.len() - 1], setup.size, 1)?;
        }
        let longest = setup.size.into_iter().max().unwrap_or(1);
        let scaled = |side: usize| setup.size.map(|cells| (cells * side / longest).max(1));
        let fitting = |side: usize| {
            // On a coarser grid the same surfaces pass fewer cells.
            let surface = (side as f64 / longest as f64).powi(table.dimensions() as i32 - 1);
            let room = available.saturating_sub((rules as f64 * surface).ceil() as u64);
            patterns.iter().any(|&pattern| grid_in(pattern, scaled(side), room).is_some())
        };
        let (mut fits, mut fails) = (0, longest);
        while fails - fits > 1 {
            let middle = fits.midpoint(fails);
            *(if fitting(middle) { &mut fits } else { &mut fails }) = middle;
        }
        let name =
            |size: [usize; 3]| size.map(|side| side.to_string())[..table.dimensions()].join(" x ");
        let largest = match fits {
            0 => "no grid fits".to_owned(),
            _ => {
                format!("the largest grid of these proportions that fits is {}", name(scaled(fits)))
            }
        };
        let each = match ranks.size() {
            1 => String::new(),
            size => format!(" on each of {size} ranks"),
        };
        let part = match rules {
            0 => String::new(),
            _ => format!(" ({} of it for the rules of its boundary cells)", amount(rules.into())),
        };
        Err(Error::Invalid(format!(
            "a grid of {} cells needs {}{each}{part}, but {device} has {} for it; {largest}",
            name(setup.size),
            amount(needed),
            amount(available.into()),
        )))
    }
}

/// Bytes, for people.
pub(crate) fn amount(bytes: u128) -> String {
    match bytes as f64 {
        bytes if bytes < 1e9 => format!("{:.2} MB", bytes / 1e6),
        bytes => format!("{:.2} GB", bytes / 1e9),
    }
}

struct Planner<'a> {
    ranks: &'a Ranks,
    device: &'a DeviceInfo,
    setup: &'a Setup,
    table: &'a Table,
    /// Whether the rules were found to take more than a [`CROWD`]th of the grid's bytes.
    crowded: bool,
}

impl Planner<'_> {
    fn scheme(&self, pattern: Pattern) -> Scheme<'_> {
        let moments = pattern == Pattern::Fused && self.setup.kernels.keeps_moments(self.setup);
        Scheme { setup: self.setup, table: self.table, pattern, moments, device: self.device }
    }

    /// The patterns to try, the fastest first.
    fn patterns(&self) -> Result<Vec<Pattern>> {
        let Self { device, setup, .. } = *self;
        let plain = (setup.layout, setup.order, setup.dispatch)
            == (Layout::Soa, Order::X, Dispatch::Domain);
        if setup.tile.is_some() && setup.pattern.is_none() && device.gpu {
            Tile::choose(self.scheme(Pattern::Fused), self.table.swap(setup.size), false)?;
        }
        let wanted = match setup.pattern {
            Some(pattern) => vec![pattern],
            None if !device.gpu => vec![Pattern::Aa],
            None if plain && Tile::pays(self.scheme(Pattern::Fused)) => {
                vec![Pattern::Fused, Pattern::Ab, Pattern::Aa]
            }
            None => vec![Pattern::Ab, Pattern::Aa],
        };
        require!(
            plain || wanted[0] != Pattern::Fused,
            "the fused pattern has its own layout, and covers the whole domain; leave `layout`, \
             `order` and `dispatch` at their defaults"
        );
        require!(
            wanted[0] != Pattern::Fused || device.backend != BackendKind::Host,
            "the fused pattern does not run on `host`; leave the pattern out, or take another device"
        );
        let variant = |&pattern: &Pattern| {
            let (definition, values) = setup.kernels.stepper(setup, pattern);
            definition.variant(&values)
        };
        let built: Vec<Pattern> = wanted.iter().copied().filter(|it| variant(it).is_ok()).collect();
        if built.is_empty() {
            variant(&wanted[0])?;
        }
        Ok(built)
    }

    /// The bytes for each cell beside the grids.
    fn extras(&self) -> usize {
        let setup = self.setup;
        4 * (usize::from(setup.has_walls()) + usize::from(setup.dispatch == Dispatch::List))
            + usize::from(setup.has_carrier()) * 3 * setup.storage.real().bytes()
    }

    /// What the most frugal pattern needs, even if no slabs can hold the grid.
    fn least_bytes(&self, patterns: &[Pattern]) -> u128 {
        let cells: u128 = self.setup.size.iter().map(|&side| side as u128).product();
        let bytes = |&pattern: &Pattern| {
            let values = pattern.grids() * self.scheme(pattern).fields();
            let estimate = cells * (values * self.setup.storage.bytes() + self.extras()) as u128;
            let plan = (cells < 1 << 48).then(|| self.plan(pattern, self.setup.size, 1).ok());
            plan.flatten().map_or(estimate / self.ranks.size() as u128, |plan| plan.bytes.into())
        };
        patterns.iter().map(bytes).min().unwrap_or(0)
    }

    /// The most bytes in one buffer.
    fn limit(&self) -> u64 {
        self.device.max_allocation.min(self.setup.allocation_limit.unwrap_or(u64::MAX))
    }

    /// Counts a plan's rules, and cuts it finer until each slab's fit their buffers. `added` gets their bytes.
    fn with_rules(&self, mut plan: Plan, added: &mut u64) -> Result<Plan> {
        let Self { ranks, setup, table, .. } = *self;
        loop {
            let count = |shape| match setup.has_walls() {
                true => Walk::new(setup, table, shape).count(),
                false => Ok(Tally::default()),
            };
            plan.tallies = plan.shapes.iter().map(count).collect::<Result<_>>()?;
            let buffers = plan.tallies.iter().flat_map(|tally| tally.bytes(setup, table));
            let mut most =
                buffers.fold([0; 2], |[sum, largest], bytes| [sum + bytes, bytes.max(largest)]);
            ranks.reduce(&mut most, usize::max)?;
            let [sum, largest] = most.map(|bytes| bytes as u64);
            if !self.crowded && plan.tile.is_some() && CROWD * sum > plan.bytes {
                let planner = Self { crowded: true, ..*self };
                let other = planner.plan(plan.pattern, setup.size, plan.slabs() * ranks.size())?;
                // Halos are as deep as a pass is long, and have rules too.
                if other.steps_per_pass() != plan.steps_per_pass()
                    && plan.slabs() * ranks.size() > 1
                {
                    return planner.with_rules(other, added);
                }
                plan.tile = other.tile;
            }
            if largest <= self.limit() {
                *added = sum;
                return Ok(Plan { bytes: plan.bytes + sum, ..plan });
            }
            let slabs = plan.slabs() * ranks.size();
            plan = match self.plan(plan.pattern, setup.size, slabs + 1 + slabs / 4) {
                // A pattern with thinner halos may still fit.
                Err(_) if setup.pattern.is_none() && plan.tile.is_some() => {
                    return Ok(Plan { bytes: u64::MAX, ..plan });
                }
                finer => finer?,
            };
        }
    }

    /// The grid alone, in at least so many slabs over all ranks.
    fn plan(&self, pattern: Pattern, size: [usize; 3], slabs: usize) -> Result<Plan> {
        let (scheme, grid) = (self.scheme(pattern), self.table.swap(size));
        let fused = pattern == Pattern::Fused;
        let tile = fused.then(|| Tile::choose(scheme, grid, self.crowded)).transpose()?;
        let shapes = self.cut(scheme, grid, tile.map_or(1, |tile| tile.steps), slabs)?;
        let value = pattern.grids() * self.setup.storage.bytes();
        let bytes = |shapes: &[Shape]| {
            let grids: usize =
                shapes.iter().map(|it| it.len * value + it.cells() * self.extras()).sum();
            let halos = shapes[0].halo[0] + shapes[shapes.len() - 1].halo[1];
            let messages = halos * shapes[0].area() * scheme.fields() * self.setup.storage.bytes();
            (grids + messages * usize::from(self.ranks.size() > 1)) as u64
        };
        let shares: Vec<&[Shape]> = shapes.chunks(shapes.len() / self.ranks.size()).collect();
        let bytes = shares.iter().copied().map(bytes).max().unwrap_or(0);
        let shapes = shares[self.ranks.rank()].to_vec();
        Ok(Plan { pattern, tile, bytes, moments: scheme.moments, shapes, tallies: Vec::new() })
    }

    /// The fewest slabs that each fit a buffer, as many for each rank. A halo is as deep as a pass is long.
    fn cut(
        &self,
        scheme: Scheme<'_>,
        grid: [usize; 3],
        halo: usize,
        least: usize,
    ) -> Result<Vec<Shape>> {
        let limit = self.limit();
        let fits = |shape: &Shape| {
            let bytes = (shape.len * self.setup.storage.bytes()).max(shape.cells() * self.extras());
            // The fused kernel counts elements in 32 bits.
            let counted = scheme.pattern != Pattern::Fused || shape.len <= u32::MAX as usize;
            bytes as u64 <= limit
                && counted
                && shape.extent.iter().product::<usize>() <= MAX_SLAB_CELLS
        };
        let (layers, ranks) = (grid[2], self.ranks.size());
        let whole = Shape::new(scheme, grid, 0..layers, [0; 2]);
        if ranks == 1 && least == 1 && fits(&whole) {
            return Ok(vec![whole]);
        }
        require!(
            ranks == 1 || ranks <= layers / halo,
            "{layers} layers across the last axis are too few for {ranks} ranks, as each needs {halo}; \
             use at most {}, or make the last axis the longest",
            (layers / halo).max(1)
        );
        let thickest =
            |count: usize| Shape::new(scheme, grid, 0..layers.div_ceil(count), [halo; 2]);
        let Some(count) = (least.max(2).next_multiple_of(ranks)..=layers / halo)
            .step_by(ranks)
            .find(|&count| fits(&thickest(count)))
        else {
            return Err(Error::Invalid(format!(
                "{} layers across the last axis do not fit one buffer of {}; make the last axis the longest",
                3 * halo,
                amount(limit.into())
            )));
        };
        let periodic = self.setup.is_periodic(self.table.dimensions() - 1);
        let slab = |index: usize| {
            let halos =
                [index > 0, index + 1 < count].map(|inner| halo * usize::from(inner || periodic));
            Shape::new(scheme, grid, Plan::share(layers, index, count), halos)
        };
        Ok((0..count).map(slab).collect())
    }
}
