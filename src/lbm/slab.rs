//! One slab's buffers, and the launches over them.
//!
//! Every launch here is sound for one reason: the slab's [`Shape`] sized its buffers, wrote its maps and
//! gave the kernels their constants, and its [`Domain`] numbered only cells and rules that exist.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use super::array::{Array, Untyped, Value};
use super::domain::Domain;
use super::kernels::{Case, Job};
use super::schedule::Scheduler;
use super::shape::Shape;
use super::table::Table;
use super::{Dispatch, Order, Pattern, Storage, Tile};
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
    /// The fused kernel's tasks for each range of layers.
    tasks: HashMap<(Tile, Range<usize>), Buffer<i32>>,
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
        storage: Storage,
        table: &Table,
        shape: Shape,
        domain: Domain,
    ) -> Result<Self> {
        Ok(Self {
            grid: Array::zeros(device, storage, shape.len)?,
            other: Array::zeros(device, storage, shape.len * (shape.pattern.grids() - 1))?,
            maps: [
                device.upload(&shape.map(table, false))?,
                device.upload(&shape.map(table, true))?,
            ],
            domain,
            fault: device.zeros(FAULT_WORDS)?,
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
    /// to its tile's, and the others one; or more, in all layers of a slab that [`Case::joins_steps`].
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
            let scheduler = Scheduler::new(case.scheme(), &self.shape, &self.domain.terrain, tile);
            entry.insert(case.device.upload(scheduler.tasks(layers.clone()).as_flattened())?);
        }
        let phases = if case.sweeps() { steps } else { 1 };
        (0..phases).try_for_each(|phase| self.launch(case, step, steps, layers.clone(), phase))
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
            // A CPU also writes the spare slots of the grid that it reads.
            true if case.sweeps() => list.write_array(&mut self.other).write_array(&mut self.grid),
            false if case.sweeps() => list.write_array(&mut self.grid).write_array(&mut self.other),
            false => list.read_array(&self.grid).write_array(&mut self.other),
            true => list.read_array(&self.other).write_array(&mut self.grid),
        };
        self.domain.add(case, &mut list);
        list.value(&step).write(&mut self.fault);

        if let Some(tile) = case.plan.tile {
            tiling = counts([shape.size[2], tile.room(case.scheme()), 0, 0]);
            let tasks = &self.tasks[&(tile, layers)];
            list.value(&period).value(&tiling[0]).read(tasks).value(&tiling[1]);
        } else if case.sweeps() {
            let [height, depth] = shape.bundle(case.scheme(), layers.len());
            tiling = counts([height, depth, steps, phase]);
            list.value(&flag).counts(&range).read(now).read(next).counts(&tiling);
        } else {
            let outer = shape.stride[if case.setup.order == Order::X { 2 } else { 0 }];
            strides = [shape.stride[1], outer, shape.spacing].map(|stride| stride as i64);
            let starts = &self.domain.list_starts;
            cells = self.domain.list.slice(starts[layers.start]..starts[layers.end])?;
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

    /// Runs `collect` or `survey`, which fill `len` numbers.
    pub fn observe(
        &self,
        case: &Case,
        job: Job,
        moment: Moment,
        place: &[u32],
        len: usize,
    ) -> Result<Array> {
        let mut result = case.reals(len)?;
        let mut list = observing(self.state(moment), &self.domain.carrier, case);
        // SAFETY: see the top of the file; callers name cells of this slab.
        unsafe { case.kernel(job)?.launch(list.counts(place).write_array(&mut result))? };
        drop(list);
        Ok(result)
    }

    /// The force of some contacts during the step after `moment`.
    pub fn forces(&self, case: &Case, moment: Moment, contacts: Range<usize>) -> Result<Array> {
        let (state, count) = (self.state(moment), contacts.len() as u32);
        let mut forces = case.reals(3 * contacts.len())?;
        let contacts = self.domain.contacts.slice(2 * contacts.start..2 * contacts.end)?;
        let mut list = Arguments::new();
        self.domain.add(case, list.read_array(state.grid).read(state.map));
        list.value(&moment.step).value(&count).read(&contacts).write_array(&mut forces);
        // SAFETY: see the top of the file.
        unsafe { case.kernel(Job::Forces)?.launch(&list)? };
        drop(list);
        Ok(forces)
    }

    /// Runs `weigh` on some layers. The case must have walls.
    pub fn weigh(
        &self,
        case: &Case,
        moment: Moment,
        layers: Range<usize>,
        lanes: usize,
    ) -> Result<Array> {
        let (state, ny) = (self.state(moment), self.shape.size[1]);
        let place = counts([layers.start * ny, layers.len() * ny, lanes]);
        let mut sums = case.reals(2 * layers.len() * ny * lanes)?;
        let mut list = Arguments::new();
        list.read_array(state.grid).read(state.map).read(state.words);
        // SAFETY: see the top of the file; callers name layers of this slab.
        unsafe { case.kernel(Job::Weigh)?.launch(list.counts(&place).write_array(&mut sums))? };
        drop(list);
        Ok(sums)
    }

    /// Runs `refill` on the state at `step`, halos included. The case must have walls.
    pub fn refill(
        &mut self,
        case: &Case,
        step: u64,
        lanes: usize,
        growth: f64,
        gains: &Array,
    ) -> Result<()> {
        let place = counts([self.shape.size[1] * self.shape.size[2], lanes]);
        let growth = [Value::new(case.setup.storage, growth)];
        let mut list = Arguments::new();
        list.write_array(&mut self.grid)
            .read(&self.maps[step as usize & 1])
            .read(&self.domain.words);
        list.counts(&place).reals(&growth).read_array(gains);
        // SAFETY: see the top of the file; callers give no more gains than there are fields.
        unsafe { case.kernel(Job::Refill)?.launch(&list) }
    }

    /// Moves the outlets' densities as far towards their targets as they go in `elapsed` steps.
    pub fn settle(&mut self, case: &Case, step: u64, elapsed: f64) -> Result<()> {
        if self.domain.outlets.is_empty() {
            return Ok(());
        }
        let Domain { words, values, levels, carrier, outlet_cells, .. } = &mut self.domain;
        let elapsed = [Value::new(case.setup.storage, elapsed)];
        let state = State { grid: &self.grid, map: &self.maps[step as usize & 1], words };
        let mut list = observing(state, carrier, case);
        list.read_array(values).write_array(levels).reals(&elapsed).read(&*outlet_cells);
        // SAFETY: see the top of the file.
        unsafe { case.kernel(Job::Settle)?.launch(&list) }
    }

    /// Gives each outlet cell the level at which the state before step 0 has the outlet's density.
    pub fn reset_outlets(&mut self, case: &Case) -> Result<()> {
        if !self.domain.outlets.is_empty() {
            self.domain.levels.copy_from(&self.domain.targets)?;
        }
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
