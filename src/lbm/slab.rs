//! One slab's buffers, and the launches over them.
//!
//! Every launch here is sound for one reason: the slab's [`Shape`] sized its buffers, wrote its maps and
//! gave the kernels their constants, and [`Links`] numbered only cells and rules that exist.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use super::array::{Array, Untyped, Value};
use super::kernels::{Case, Job};
use super::links::{Kinds, Links};
use super::schedule::{Scheduler, Terrain};
use super::shape::Shape;
use super::table::Table;
use super::{Dispatch, Order, Pattern, Setup, Tile};
use crate::device::Arguments;
use crate::{Buffer, Device, Result};

/// The words of a fault: a flag, the step in two halves, and the cell.
const FAULT_WORDS: usize = 6;

pub(super) struct Slab {
    pub shape: Shape,
    /// The state after the last whole pass.
    grid: Array,
    /// The other grid, if the pattern has two.
    other: Array,
    /// Before even and odd steps.
    maps: [Buffer<i64>; 2],
    pub domain: Domain,
    fault: Buffer<u32>,
    list: Buffer<u32>,
    /// Where each layer starts in that list.
    list_starts: Vec<usize>,
    /// The outlet cells, each with its rule.
    pub outlets: Vec<[u32; 2]>,
    outlet_cells: Buffer<u32>,
    /// The density that each rule aims at.
    targets: Vec<f64>,
    contacts: Buffer<u32>,
    /// The layer and the body of each contact.
    pub touched: Vec<(usize, u8)>,
    terrain: Terrain,
    /// The fused kernel's tasks for each range of layers.
    tasks: HashMap<(Tile, Range<usize>), Buffer<i32>>,
}

/// The buffers that describe the case.
pub(super) struct Domain {
    words: Buffer<u32>,
    rules: Buffer<u32>,
    values: Array,
    pub levels: Array,
    sponge: Array,
    pub carrier: Array,
}

/// A state in memory, with the map to it.
#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    pub grid: &'a Array,
    pub map: &'a Buffer<i64>,
    pub words: &'a Buffer<u32>,
}

/// Which of a slab's states is meant.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub step: u64,
    /// Whether it lies within a pass, and so in the other grid.
    pub ahead: bool,
}

impl Domain {
    fn add<'a>(&'a self, case: &'a Case, list: &mut Arguments<'a>) {
        list.read(&self.words).read(&self.rules).read_array(&self.values).read_array(&self.levels);
        list.read_array(&self.sponge).read_array(&self.carrier).reals(&case.drive);
    }
}

/// The arguments with which the kernels that only observe begin.
fn observing<'a>(state: State<'a>, carrier: &'a Array, case: &'a Case) -> Arguments<'a> {
    let mut list = Arguments::new();
    list.read_array(state.grid).read(state.map).read(state.words);
    list.read_array(carrier).reals(&case.drive).value(&case.model);
    list
}

fn counts<const N: usize>(values: [usize; N]) -> [u32; N] {
    values.map(|value| value as u32)
}

impl Slab {
    pub fn new(
        device: &Device,
        setup: &Setup,
        table: &Table,
        pattern: Pattern,
        shape: Shape,
        kinds: &mut Kinds,
    ) -> Result<Self> {
        let (storage, real) = (setup.storage, setup.storage.real());
        let grid = Array::zeros(device, storage, shape.len)?;
        let other = Array::zeros(device, storage, shape.len * (pattern.grids() - 1))?;
        let mut words = device.zeros(if setup.has_walls() { shape.cells() } else { 1 })?;
        let links = Links::new(setup, table, &shape, &mut words, kinds)?;
        let layer_start =
            |layer| links.fluid.partition_point(|&cell| (cell as usize) < layer * shape.area());
        let outlet_cells: Vec<u32> = links.outlets.iter().map(|outlet| outlet[0]).collect();
        let layers = links.contacts.iter().map(|contact| contact[0] as usize / shape.area());
        let domain = Domain {
            words,
            rules: device.upload(&links.rules)?,
            values: Array::upload(device, real, &links.values)?,
            levels: Array::upload(device, real, &links.levels)?,
            sponge: Array::upload(device, real, &sponge_tables(setup, table, &shape))?,
            carrier: Array::zeros(device, real, 0)?,
        };
        Ok(Self {
            grid,
            other,
            maps: [
                device.upload(&shape.map(table, false))?,
                device.upload(&shape.map(table, true))?,
            ],
            domain,
            fault: device.zeros(FAULT_WORDS)?,
            list: device.upload(&links.fluid)?,
            list_starts: (0..=shape.size[2]).map(layer_start).collect(),
            outlet_cells: device.upload(&outlet_cells)?,
            outlets: links.outlets,
            targets: links.levels,
            contacts: device.upload(links.contacts.as_flattened())?,
            touched: layers.zip(links.touched).collect(),
            terrain: links.terrain,
            tasks: HashMap::new(),
            shape,
        })
    }

    pub fn state(&self, moment: Moment) -> State<'_> {
        let grid = if moment.ahead { &self.other } else { &self.grid };
        State { grid, map: &self.maps[moment.step as usize & 1], words: &self.domain.words }
    }

    /// The grid and its map, to set the state at `step`.
    pub fn target(&mut self, step: u64) -> (&mut Array, &Buffer<i64>) {
        (&mut self.grid, &self.maps[step as usize & 1])
    }

    /// The grid that a pass has written but not committed, if `ahead`; else that of the state.
    pub fn grid_mut(&mut self, ahead: bool) -> &mut Array {
        if ahead { &mut self.other } else { &mut self.grid }
    }

    /// Makes what the last pass wrote the state.
    pub fn commit(&mut self, pattern: Pattern) {
        if pattern.grids() == 2 {
            std::mem::swap(&mut self.grid, &mut self.other);
        }
    }

    /// The layers that a pass must update to complete the slab's own. Populations come from one further.
    pub fn updated(&self, case: &Case) -> Range<usize> {
        let (inner, reach) = (self.shape.inner(), usize::from(!case.plan.moments));
        inner.start.saturating_sub(reach)..self.shape.size[2].min(inner.end + reach)
    }

    /// Takes `steps` from `step` on, in some of the layers of [`Self::updated`]. The fused pattern takes up
    /// to its tile's, and the others one; or two, in all layers of a slab that [`Case::pairs_steps`].
    pub fn pass(
        &mut self,
        case: &Case,
        step: u64,
        steps: usize,
        layers: Range<usize>,
    ) -> Result<()> {
        if let Some(tile) = case.plan.tile
            && let Entry::Vacant(entry) = self.tasks.entry((tile, layers.clone()))
        {
            let (rings, slots) = (tile.rings(case.scheme()), tile.slots(case.scheme()));
            let scheduler =
                Scheduler { shape: &self.shape, terrain: &self.terrain, tile, rings, slots };
            entry.insert(case.device.upload(scheduler.tasks(layers.clone()).as_flattened())?);
        }
        let phases = if case.sweeps() && steps == 2 { 1..3 } else { 0..1 };
        phases
            .into_iter()
            .try_for_each(|phase| self.launch(case, step, steps, layers.clone(), phase))
    }

    /// One launch of a pass. `phase` is as in the kernel `sweep`.
    pub fn launch(
        &mut self,
        case: &Case,
        step: u64,
        steps: usize,
        layers: Range<usize>,
        phase: usize,
    ) -> Result<()> {
        let (shape, kernel) = (&self.shape, case.pass(step, steps)?);
        let in_place = case.plan.pattern.grids() == 1;
        let range = counts([layers.start, layers.len()]);
        let [period, flag] = counts([shape.period[2], in_place.into()]);
        let [now, next] = [step, !step].map(|step| &self.maps[step as usize & 1]);
        let (tiling, strides, items, cells);
        let mut list = Arguments::new();
        match in_place {
            false => list.read_array(&self.grid).write_array(&mut self.other),
            true => list.read_array(&self.other).write_array(&mut self.grid),
        };
        self.domain.add(case, &mut list);
        list.value(&step).write(&mut self.fault);

        if let Some(tile) = case.plan.tile {
            tiling = counts([shape.size[2], tile.room(case.scheme()), 0]);
            let tasks = &self.tasks[&(tile, layers)];
            list.value(&period).value(&tiling[0]).read(tasks).value(&tiling[1]);
        } else if case.sweeps() {
            let [height, depth] = shape.bundle(case.scheme(), layers.len());
            tiling = counts([height, depth, phase]);
            list.value(&flag).counts(&range).read(now).read(next).counts(&tiling);
        } else {
            let outer = shape.stride[if case.setup.order == Order::X { 2 } else { 0 }];
            strides = [shape.stride[1], outer, shape.spacing].map(|stride| stride as i64);
            cells =
                self.list.slice(self.list_starts[layers.start]..self.list_starts[layers.end])?;
            items = counts([match case.setup.dispatch {
                Dispatch::Domain => shape.items_in_layer() * layers.len(),
                Dispatch::List => cells.len(),
            }]);
            list.value(&period).counts(&range).read(now).read(next);
            strides.iter().fold(&mut list, Arguments::value).read(&cells).counts(&items);
        }
        // SAFETY: see the top of the file.
        unsafe { kernel.launch(&list) }
    }

    /// Sets cells from `first` on to the equilibrium of `fields`, before step 0.
    pub fn equilibrate(
        &mut self,
        case: &Case,
        first: usize,
        count: usize,
        fields: &Array,
    ) -> Result<()> {
        let range = counts([first, count]);
        let mut list = Arguments::new();
        list.write_array(&mut self.grid).read(&self.maps[0]).read_array(&self.domain.carrier);
        list.reals(&case.drive).value(&case.model).counts(&range).read_array(fields);
        // SAFETY: see the top of the file; callers name cells of this slab.
        unsafe { case.kernel(Job::Equilibrium)?.launch(&list) }
    }

    /// Runs `collect` or `survey`, which fill `len` numbers, and reads those.
    pub fn observe(
        &self,
        case: &Case,
        job: Job,
        moment: Moment,
        place: &[u32],
        len: usize,
    ) -> Result<Vec<f64>> {
        let mut result = Array::zeros(&case.device, case.setup.storage.real(), len)?;
        let mut list = observing(self.state(moment), &self.domain.carrier, case);
        // SAFETY: see the top of the file; callers name cells of this slab.
        unsafe { case.kernel(job)?.launch(list.counts(place).write_array(&mut result))? };
        drop(list);
        result.to_vec()
    }

    /// The force of each contact during the step after `moment`.
    pub fn forces(&self, case: &Case, moment: Moment) -> Result<Vec<f64>> {
        if self.touched.is_empty() {
            return Ok(Vec::new());
        }
        let (state, count) = (self.state(moment), self.touched.len() as u32);
        let mut forces =
            Array::zeros(&case.device, case.setup.storage.real(), 3 * self.touched.len())?;
        let mut list = Arguments::new();
        self.domain.add(case, list.read_array(state.grid).read(state.map));
        list.value(&moment.step).value(&count).read(&self.contacts).write_array(&mut forces);
        // SAFETY: see the top of the file.
        unsafe { case.kernel(Job::Forces)?.launch(&list)? };
        drop(list);
        forces.to_vec()
    }

    /// Moves the outlets' densities as far towards their targets as they go in `elapsed` steps.
    pub fn settle(&mut self, case: &Case, step: u64, elapsed: f64) -> Result<()> {
        if self.outlets.is_empty() {
            return Ok(());
        }
        let Domain { words, values, levels, carrier, .. } = &mut self.domain;
        let elapsed = [Value::new(case.setup.storage, elapsed)];
        let state = State { grid: &self.grid, map: &self.maps[step as usize & 1], words };
        let mut list = observing(state, carrier, case);
        list.read_array(values).write_array(levels).reals(&elapsed).read(&self.outlet_cells);
        // SAFETY: see the top of the file.
        unsafe { case.kernel(Job::Settle)?.launch(&list) }
    }

    /// Gives each outlet cell the level at which the state before step 0 has the outlet's density.
    pub fn reset_outlets(&mut self, case: &Case) -> Result<()> {
        self.domain.levels.write(0, &self.targets)?;
        self.settle(case, 0, f64::from(f32::MAX))
    }

    /// Waits, and gives the step and the cell, within the slab, where the run blew up.
    pub fn fault(&self) -> Result<Option<(u64, [usize; 3])>> {
        let mut words = [0; FAULT_WORDS];
        self.fault.read(&mut words)?;
        let [flag, low, high, cell @ ..] = words;
        Ok((flag != 0)
            .then(|| (u64::from(high) << 32 | u64::from(low), cell.map(|at| at as usize))))
    }

    pub fn clear_fault(&mut self) -> Result<()> {
        self.fault.fill(0)
    }
}

/// Copies whole layers of `area` cells, from those in `layers` to those from `to_layer` on.
///
/// # Safety
/// Each map must describe its grid, and each grid must have those layers.
pub(super) unsafe fn transfer(
    case: &Case,
    from: State<'_>,
    layers: Range<usize>,
    (to, to_map): (&mut Array, &Buffer<i64>),
    to_layer: usize,
) -> Result<()> {
    let area = case.plan.shapes[0].area();
    let [first, to_first, count] =
        counts([layers.start, to_layer, layers.len()].map(|it| it * area));
    let mut list = Arguments::new();
    list.read_array(from.grid).read(from.map).read(from.words).value(&first);
    list.write_array(to).read(to_map).value(&to_first).value(&count);
    // SAFETY: the caller's promise.
    unsafe { case.kernel(Job::Transfer)?.launch(&list) }
}

/// What the sponges add to the relaxation time along x, then y, then the slab's z.
fn sponge_tables(setup: &Setup, table: &Table, shape: &Shape) -> Vec<f64> {
    let (grid, axes) = (table.swap(setup.size), table.swap([0, 1, 2]));
    let extra = |axis: usize, at: usize| -> f64 {
        let at = if axis == 2 { shape.global(at, grid[2]) } else { at };
        let own = setup.sponges.iter().filter(|sponge| sponge.axis == axes[axis]);
        own.map(|sponge| sponge.extra_time(at, grid[axis])).sum()
    };
    let axes = (0..3).filter(|_| !setup.sponges.is_empty());
    axes.flat_map(|axis| (0..shape.size[axis]).map(move |at| extra(axis, at))).collect()
}
