//! The time loop.

use std::fmt;

use rayon::prelude::*;

use super::across::jointly;

use super::border::Borders;
use super::domain::Domain;
use super::geometry::centre;
use super::kernels::Case;
use super::links::Kinds;
use super::slab::{Moment, Slab, transfer};
use super::table::Table;
use super::tile::COMMON_STEP;
use super::{Plan, Setup, Velocity};
use crate::ranks::Ranks;
use crate::{Device, Error, Result};

/// The cells that travel between the host and the device at a time.
pub(super) const CHUNK: usize = 1 << 18;
/// The cells or values that are worth a thread.
pub(super) const GRAIN: usize = 1 << 12;
/// The host looks for a blow-up, and restores the mass, at the multiples of this step.
const CHECK_STEP: u64 = 10 * COMMON_STEP;
/// The most steps that a CPU takes in one pass. It divides [`COMMON_STEP`].
const JOINED_STEPS: u64 = 4;

/// The flow in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The density, or a scalar's value.
    pub density: f64,
    /// The velocity. A scalar ignores it, and moves with [`Setup::advection`].
    pub velocity: [f64; 3],
}

/// A flow on a device, or [across](Self::across) several.
///
/// Passes over memory always end on the same steps. A step within a pass is computed on the side, so
/// how often you stop to look changes no bit of what follows.
pub struct Simulation {
    pub(super) ranks: Ranks,
    pub(super) case: Case,
    pub(super) slabs: Vec<Slab>,
    pub(super) borders: Option<Borders>,
    /// The step that the last whole pass reached.
    pub(super) committed: u64,
    pub(super) step: u64,
    /// The sum of the densities beyond that at rest, if it is to be restored.
    pub(super) mass: Option<f64>,
}

impl Simulation {
    /// Checks the setup, allocates the grid and compiles the time step. A fluid starts at rest, and a
    /// scalar at 0.
    pub fn new(device: &Device, setup: Setup) -> Result<Self> {
        Self::across(&Ranks::single(), device, setup)
    }

    /// The same, with a [share](Plan::share) of the layers across the last axis on each rank's device.
    ///
    /// All ranks give the same setup, and then call each method that returns a `Result` at the same point and
    /// with the same arguments. Each gets what one rank alone would with the same pattern, bit for bit, or they
    /// all get an error.
    pub fn across(ranks: &Ranks, device: &Device, setup: Setup) -> Result<Self> {
        ranks.together(|| Self::allocate(ranks, device, setup))
    }

    fn allocate(ranks: &Ranks, device: &Device, setup: Setup) -> Result<Self> {
        let table = Table::read(device, &setup)?;
        let plan = Plan::with_table(ranks, device, &setup, &table)?;
        let mut kinds = Kinds::default();
        let slabs = plan.shapes.iter().zip(&plan.tallies).map(|(shape, &tally)| {
            let domain = Domain::new(device, &setup, &table, shape, tally)?;
            kinds.merge(domain.kinds);
            Slab::new(device, setup.storage, &table, shape.clone(), domain)
        });
        let slabs = slabs.collect::<Result<_>>()?;
        let case = Case::new(device, setup, table, plan, kinds.of_all(ranks)?);
        case.prepare()?;
        let borders = Borders::new(ranks, &case, false)?;
        let mut simulation =
            Self { ranks: ranks.clone(), case, slabs, borders, committed: 0, step: 0, mass: None };
        simulation.upload_carrier(&simulation.case.setup.advection.clone())?;
        if simulation.setup().acceleration != [0.0; 3] {
            // Zeros are rest only without a force, half of which counts towards the velocity.
            simulation.initialize(|_| Cell { density: 1.0, velocity: [0.0; 3] })?;
        } else {
            simulation.restart()?;
        }
        Ok(simulation)
    }

    /// What it was made from.
    pub fn setup(&self) -> &Setup {
        &self.case.setup
    }

    /// The ranks that share it.
    pub fn ranks(&self) -> &Ranks {
        &self.ranks
    }

    /// How it runs.
    pub fn plan(&self) -> &Plan {
        &self.case.plan
    }

    /// The steps taken so far.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// Goes back to step 0, with each cell at the equilibrium of `flow` at its centre. The centre of
    /// cell `[0, 0, 0]` is at `[0.5, 0.5, 0.5]`. After an error, some cells have been set and some not.
    pub fn initialize(&mut self, flow: impl Fn([f64; 3]) -> Cell + Sync) -> Result<()> {
        self.ranks.clone().together(|| self.equilibrate(flow))
    }

    fn equilibrate(&mut self, flow: impl Fn([f64; 3]) -> Cell + Sync) -> Result<()> {
        let Self { case, slabs, .. } = self;
        let table = &case.table;
        let values = |position: [f64; 3]| {
            let Cell { density, velocity } = flow(position);
            table.check_density(density, || format!("the initial flow at {position:?}"))?;
            table.check_vector(velocity, || format!("the initial velocity at {position:?}"))?;
            let [x, y, z] = table.swap(velocity);
            Ok([density - table.rest_density(), x, y, z])
        };
        let len = 4 * CHUNK.min(slabs.iter().map(|slab| slab.shape.cells()).sum());
        let mut fields = case.reals(len)?;
        for slab in slabs {
            sample(case, slab, values, |slab, first, values| {
                fields.write(0, values.as_flattened())?;
                slab.equilibrate(case, first, values.len(), &fields)
            })?;
        }
        self.restart()
    }

    fn restart(&mut self) -> Result<()> {
        (self.committed, self.step) = (0, 0);
        for slab in &mut self.slabs {
            slab.clear_fault()?;
            slab.reset_outlets(&self.case)?;
        }
        self.note_mass(None)
    }

    /// Takes this many steps, and waits for them.
    ///
    /// A run that blows up stops with [`Error::Diverged`]. It can go on only after
    /// [`initialize`](Self::initialize) or [`restore`](Self::restore).
    pub fn advance(&mut self, steps: u64) -> Result<()> {
        jointly(&self.ranks.clone(), || self.take_steps(steps))
    }

    fn take_steps(&mut self, steps: u64) -> Result<()> {
        let target = self.step.saturating_add(steps);
        let length = self.case.plan.steps_per_pass() as u64;
        while self.step < target {
            let after = |length: u64| (self.committed / length + 1) * length;
            let end = match self.case.joins_steps() {
                true => after(JOINED_STEPS).min(target),
                false => after(length),
            };
            self.step = end.min(target);
            self.pass(self.step == end)?;
            if self.step == end {
                self.commit(true)?;
            }
            if self.step.is_multiple_of(CHECK_STEP) && self.step < target {
                self.check()?;
            }
        }
        self.check()
    }

    /// Makes the newest step the one from which passes start. Its pass was `whole`, or was cut short.
    fn commit(&mut self, whole: bool) -> Result<()> {
        if self.committed == self.step {
            return Ok(());
        }
        self.committed = self.step;
        self.slabs.iter_mut().for_each(|slab| slab.commit(self.case.plan.pattern));
        self.exchange()?;
        if !whole {
            self.fetch_halos()?;
        }
        if self.step.is_multiple_of(COMMON_STEP) {
            for slab in &mut self.slabs {
                slab.settle(&self.case, self.step, COMMON_STEP as f64)?;
            }
        }
        if self.step.is_multiple_of(CHECK_STEP) {
            self.restore_mass()?;
        }
        Ok(())
    }

    /// Renews each halo from the slab that owns its layers, if this rank has that.
    pub(super) fn exchange(&mut self) -> Result<()> {
        let (case, step, count) = (&self.case, self.committed, self.slabs.len());
        let moment = Moment { step, ahead: false };
        for index in 0..count - usize::from(self.borders.is_some()) {
            let depth = self.slabs[index].shape.halo[1];
            let Ok([lower, upper]) = self.slabs.get_disjoint_mut([index, (index + 1) % count])
            else {
                break;
            };
            let (top, bottom) = (lower.shape.inner().end, upper.shape.inner().start);
            // SAFETY: both slabs have a halo of this depth on this side, and own as many layers.
            unsafe {
                transfer(case, lower.state(moment), top - depth..top, upper.target(step), 0)?;
                transfer(
                    case,
                    upper.state(moment),
                    bottom..bottom + depth,
                    lower.target(step),
                    top,
                )?;
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let layers = self.case.table.swap(self.setup().size)[2];
        let mut faults = Vec::new();
        for slab in &self.slabs {
            let global =
                |(step, [x, y, z]): (u64, [usize; 3])| (step, [x, y, slab.shape.global(z, layers)]);
            faults.extend(slab.fault()?.map(global));
        }
        let numbers = |(step, [x, y, z]): (u64, [usize; 3])| [step, x as u64, y as u64, z as u64];
        let mut first = [faults.into_iter().min().map_or([u64::MAX; 4], numbers)];
        self.ranks.reduce(&mut first, Ord::min)?;
        match first {
            [[u64::MAX, ..]] => Ok(()),
            [[step, cell @ ..]] => Err(Error::Diverged {
                step,
                cell: self.case.table.swap(cell.map(|at| at as usize)),
            }),
        }
    }

    pub(super) fn now(&self) -> Moment {
        Moment { step: self.step, ahead: self.step != self.committed }
    }

    /// Changes a fluid's body force from this step on.
    pub fn set_acceleration(&mut self, acceleration: [f64; 3]) -> Result<()> {
        self.change(Setup { acceleration, ..self.setup().clone() })
    }

    /// Changes the velocity that carries a scalar from this step on.
    pub fn set_advection(&mut self, advection: Velocity) -> Result<()> {
        self.change(Setup { advection, ..self.setup().clone() })
    }

    fn change(&mut self, setup: Setup) -> Result<()> {
        self.ranks.clone().together(|| {
            setup.check_drive(&self.case.table)?;
            self.commit(false)?;
            self.upload_carrier(&setup.advection)
        })?;
        let Case { device, table, plan, kinds, .. } = &self.case;
        self.case = Case::new(device, setup, table.clone(), plan.clone(), *kinds);
        Ok(())
    }

    /// Gives each slab the velocity of each of its cells, if they differ. An error changes nothing.
    fn upload_carrier(&mut self, advection: &Velocity) -> Result<()> {
        let Velocity::Field(field) = advection else { return Ok(()) };
        let Self { ranks, case, slabs, .. } = self;
        let values = |position: [f64; 3]| {
            let velocity = field(position);
            case.table.check_vector(velocity, || format!("the advection at {position:?}"))?;
            Ok(case.table.swap(velocity))
        };
        let mut carriers = Vec::new();
        for slab in slabs.iter_mut() {
            let mut carrier = case.reals(3 * slab.shape.cells())?;
            sample(case, slab, values, |_, first, values| {
                carrier.write(3 * first, values.as_flattened())
            })?;
            carriers.push(carrier);
        }
        ranks.barrier()?;
        slabs.iter_mut().zip(carriers).for_each(|(slab, carrier)| slab.domain.carrier = carrier);
        Ok(())
    }
}

/// Evaluates a function at each cell centre of a slab, and hands on each chunk with its first cell.
fn sample<const N: usize>(
    case: &Case,
    slab: &mut Slab,
    function: impl Fn([f64; 3]) -> Result<[f64; N]> + Sync,
    mut take: impl FnMut(&mut Slab, usize, &[[f64; N]]) -> Result<()>,
) -> Result<()> {
    let (table, shape) = (&case.table, slab.shape.clone());
    let layers = table.swap(case.setup.size)[2];
    let mut values = Vec::new();
    for first in (0..shape.cells()).step_by(CHUNK) {
        values.resize(CHUNK.min(shape.cells() - first), [0.0; N]);
        values.par_chunks_mut(GRAIN).enumerate().try_for_each(|(part, values)| {
            let mut cell = [shape.size[0], 0, 0];
            for (number, value) in (first + part * GRAIN..).zip(values) {
                if cell[0] == shape.size[0] {
                    cell = shape.cell(number, layers);
                }
                *value = function(centre(table.swap(cell)))?;
                cell[0] += 1;
            }
            Ok::<_, Error>(())
        })?;
        take(slab, first, &values)?;
    }
    Ok(())
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Case { setup, plan, device, .. } = &self.case;
        let Setup { lattice, size, collision, storage, .. } = setup;
        let (pattern, step) = (plan.pattern, self.step);
        write!(f, "{lattice} {size:?} {collision} {storage} {pattern} on {device}, at step {step}")
    }
}
