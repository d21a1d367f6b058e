//! The generated kernels, and how a case loads them.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::array::{Array, Untyped, Value};
use super::features::Features;
use super::links::Kinds;
use super::shape::Scheme;
use super::table::Table;
use super::tile::MAX_STEPS;
use super::{Pattern, Plan, Setup, Tile};
use crate::device::definition::Definition;
use crate::device::{Arguments, Kernel};
use crate::kernels::lbm::sums;
use crate::{BackendKind, Device, Error, Result};

/// The kernels of one spec. A spec of your own that includes `kernelsmith/lbm/solver.toml` can add
/// lattices and collisions; hand its module to [`lbm_kernels!`](crate::lbm_kernels).
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    pub(super) describe: &'static Definition,
    /// In the order of [`Job`].
    jobs: [&'static Definition; JOBS],
}

/// The [`Kernels`](crate::lbm::Kernels) of a generated module, such as `kernels::my_lattice`.
///
/// # Safety
/// It needs an `unsafe` block: the spec must keep the library's kernels as they are, and its own
/// partials must stay within their arrays.
#[macro_export]
macro_rules! lbm_kernels {
    ($($module:ident)::+) => {{
        use $($module)::+ as spec;
        $crate::lbm::Kernels::from_definitions(
            spec::Describe::DEFINITION,
            [
                spec::Step::<f32, f32>::DEFINITION,
                spec::Sweep::<f32, f32>::DEFINITION,
                spec::Fused::<f32, f32>::DEFINITION,
                spec::Forces::<f32, f32>::DEFINITION,
                spec::Equilibrium::<f32, f32>::DEFINITION,
                spec::Collect::<f32, f32>::DEFINITION,
                spec::Survey::<f32, f32>::DEFINITION,
                spec::Settle::<f32, f32>::DEFINITION,
                spec::Transfer::<f32, f32>::DEFINITION,
            ],
        )
    }};
}

#[derive(Clone, Copy)]
pub(super) enum Job {
    Step,
    Sweep,
    Fused,
    Forces,
    Equilibrium,
    Collect,
    Survey,
    Settle,
    Transfer,
    // These need no lattice, so every spec shares the library's.
    Fold,
    Weigh,
    Refill,
}

/// The jobs of a spec.
const JOBS: usize = Job::Transfer as usize + 1;
/// The definitions of the others.
const SHARED: [&Definition; 3] = [
    sums::Fold::<f32>::DEFINITION,
    sums::Weigh::<f32, f32>::DEFINITION,
    sums::Refill::<f32, f32>::DEFINITION,
];

impl Kernels {
    /// The library's own.
    // SAFETY: these are the kernels that the simulation was written for.
    pub const LIBRARY: Self = unsafe { lbm_kernels!(crate::kernels::lbm::solver) };

    /// For [`lbm_kernels!`](crate::lbm_kernels).
    ///
    /// # Safety
    /// As for that macro.
    #[doc(hidden)]
    pub const unsafe fn from_definitions(
        describe: &'static Definition,
        jobs: [&'static Definition; JOBS],
    ) -> Self {
        Self { describe, jobs }
    }

    /// The same with another spec's one-step kernel, such as one that builds a few more variants.
    ///
    /// # Safety
    /// `step` must be the `Step` of a spec that [`lbm_kernels!`](crate::lbm_kernels) could take, with the
    /// same tables.
    #[must_use]
    pub const unsafe fn with_step(mut self, step: &'static Definition) -> Self {
        self.jobs[Job::Step as usize] = step;
        self
    }

    /// Whether the fused kernel stores moments for the setup's collision.
    pub(super) fn keeps_moments(&self, setup: &Setup) -> bool {
        let (definition, values) = self.stepper(setup, Pattern::Fused);
        let index = definition.numbers.iter().position(|&name| name == "keeps_moments");
        let variant = definition.variant(&values).ok();
        index.zip(variant).is_some_and(|(index, variant)| variant.numbers[index] != 0)
    }

    /// The definition that advances a pattern, and its axes' values.
    pub(super) fn stepper(
        &self,
        setup: &Setup,
        pattern: Pattern,
    ) -> (&'static Definition, Vec<&'static str>) {
        let job = if pattern == Pattern::Fused { Job::Fused } else { Job::Step };
        (self.jobs[job as usize], axis_values(self.jobs[job as usize], setup, pattern))
    }
}

fn axis_values(definition: &Definition, setup: &Setup, pattern: Pattern) -> Vec<&'static str> {
    let value = |axis: &&'static str| match *axis {
        "lattice" => setup.lattice.name(),
        "storage" => setup.storage.name(),
        "real" => setup.storage.real().name(),
        "collision" => setup.collision.name(),
        "pattern" => pattern.name(),
        "layout" => setup.layout.name(),
        "order" => setup.order.name(),
        "dispatch" => setup.dispatch.name(),
        unknown => unknown,
    };
    definition.axes.iter().map(value).collect()
}

/// What all slabs share: the case, and its kernels. Each is compiled when it is first needed.
pub(super) struct Case {
    pub device: Device,
    pub setup: Setup,
    pub table: Table,
    pub plan: Plan,
    pub kinds: Kinds,
    /// The setup's drive, in the kernels' axes.
    pub drive: [Value; 3],
    /// The flags of the kernels that do not collide.
    pub model: u32,
    jobs: [OnceLock<Kernel>; JOBS + SHARED.len()],
    /// The fused kernel for each number of steps, or the AA kernel for each parity.
    passes: [OnceLock<Kernel>; MAX_STEPS + 1],
}

impl Case {
    pub fn new(device: &Device, setup: Setup, table: Table, plan: Plan, kinds: Kinds) -> Self {
        let drive = table.swap(setup.drive(&table)).map(|part| Value::new(setup.storage, part));
        let flags = [setup.acceleration != [0.0; 3], setup.incompressible, setup.has_carrier()];
        let model = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u32::from(flag));
        let (jobs, passes) = Default::default();
        Self { device: device.clone(), setup, table, plan, kinds, drive, model, jobs, passes }
    }

    pub fn scheme(&self) -> Scheme<'_> {
        let Self { setup, table, plan, device, .. } = self;
        Scheme { setup, table, pattern: plan.pattern, moments: plan.moments, device: device.info() }
    }

    pub fn set_tile(&mut self, tile: Tile) {
        (self.plan.tile, self.passes) = (Some(tile), Default::default());
    }

    /// Zeros in the type of the arithmetic.
    pub fn reals(&self, len: usize) -> Result<Array> {
        Array::zeros(&self.device, self.setup.storage.real(), len)
    }

    /// Compiles the time step. For a GPU, what [`Setup::look_every`] foretells compiles meanwhile.
    pub fn prepare(&self) -> Result<()> {
        let (setup, length) = (&self.setup, self.plan.steps_per_pass());
        let Some(every) = setup.look_every.filter(|_| self.device.info().gpu) else {
            return (0..2).try_for_each(|step| self.pass(step, length).map(drop));
        };
        let rest = (every % length as u64) as usize;
        let is_met =
            |steps: &usize| (1..=length).any(|looks| looks * rest % length == steps % length);
        let mut passes: Vec<_> =
            (1..=length).rev().filter(is_met).map(|steps| (0, steps)).collect();
        passes.extend((self.plan.pattern == Pattern::Aa).then_some((1, 1)));
        let mut jobs = vec![Job::Collect, Job::Survey, Job::Fold];
        jobs.extend(setup.measure_forces.then_some(Job::Forces));
        jobs.extend(self.kinds.open.then_some(Job::Settle));
        let passes = passes.into_par_iter().map(|(step, steps)| self.pass(step, steps));
        let jobs = jobs.into_par_iter().map(|job| self.kernel(job));
        passes.chain(jobs).with_max_len(1).try_for_each(|kernel| kernel.map(drop))
    }

    pub fn kernel(&self, job: Job) -> Result<&Kernel> {
        self.remembered(&self.jobs[job as usize], job, 0)
    }

    /// Whether one work-item should take a whole row, as the device does not vectorise across work-items that wrap.
    pub fn sweeps(&self) -> bool {
        self.device.info().backend == BackendKind::Host
    }

    /// Whether several steps can share one pass over memory although the pattern is not fused.
    pub fn joins_steps(&self) -> bool {
        self.sweeps() && self.plan.pattern.grids() == 1 && self.plan.slabs() == 1
    }

    /// The kernel that takes this many steps at once, from `step` on.
    pub fn pass(&self, step: u64, steps: usize) -> Result<&Kernel> {
        let (job, form) = match self.plan.pattern {
            Pattern::Fused => (Job::Fused, steps),
            _ if self.sweeps() => (Job::Sweep, 0),
            pattern => (Job::Step, usize::from(pattern == Pattern::Aa && step % 2 == 1)),
        };
        self.remembered(&self.passes[form], job, form)
    }

    /// `form` is the fused kernel's steps, or the AA kernel's parity.
    fn remembered<'a>(
        &self,
        slot: &'a OnceLock<Kernel>,
        job: Job,
        form: usize,
    ) -> Result<&'a Kernel> {
        if let Some(kernel) = slot.get() {
            return Ok(kernel);
        }
        let (own, index) = (&self.setup.kernels.jobs, job as usize);
        let definition = own.get(index).copied().unwrap_or_else(|| SHARED[index - JOBS]);
        let constants = definition.constants.iter().map(|it| self.constant(it.name, form));
        let constants: Vec<Constant> = constants.collect::<Result<_>>()?;
        let mut list = Arguments::new();
        for constant in &constants {
            match constant {
                Constant::Count(count) => list.value(count),
                Constant::Real(value) => list.reals(std::slice::from_ref(value)),
            };
        }
        let values = axis_values(definition, &self.setup, self.plan.pattern);
        let kernel = Kernel::load(&self.device, definition, &values, &list)?;
        Ok(slot.get_or_init(|| kernel))
    }

    fn constant(&self, name: &str, form: usize) -> Result<Constant> {
        let Self { setup, kinds, plan, .. } = self;
        let (shape, features) = (&plan.shapes[0], Features::of(setup, &self.table));
        let real = |value| Ok(Constant::Real(Value::new(setup.storage, value)));
        let count: usize = match (name, plan.tile) {
            ("tau", _) => return real(setup.relaxation_time),
            ("magic", _) => return real(setup.magic),
            ("smagorinsky", _) => return real(setup.smagorinsky),
            ("nx", _) => shape.size[0],
            ("ny", _) => shape.size[1],
            ("period_x", _) => shape.period[0],
            ("period_y", _) => shape.period[1],
            ("pitch", _) => shape.extent[0],
            ("incompressible", _) => setup.incompressible.into(),
            ("has_walls", _) => setup.has_walls().into(),
            ("moving_links", _) => features.moving_links as usize,
            ("open_links", _) => features.open_links as usize,
            ("has_curved", _) => kinds.curved.into(),
            ("slip_links", _) => features.slip_links as usize,
            ("has_force", _) => (setup.acceleration != [0.0; 3]).into(),
            ("sponge_axes", _) => features.sponge_axes as usize,
            ("ruled_axes", _) => features.ruled_axes as usize,
            ("faces_vary", _) => features.faces_vary.into(),
            ("has_carrier", _) => setup.has_carrier().into(),
            ("has_avx512", _) => self.device.info().avx512.into(),
            ("steps" | "is_odd", _) => form,
            ("threads", Some(tile)) => tile.threads(),
            ("tile_x", Some(tile)) => tile.width,
            ("rings", Some(tile)) => tile.rings(self.scheme())[0],
            ("has_racks", Some(tile)) => tile.racks.into(),
            // Shorter passes are rare, so their time to compile counts for more.
            ("has_smooth", Some(tile)) => (tile.smooth_loop && form == tile.steps).into(),
            ("copy_length", Some(tile)) => tile.copy_length(self.scheme()),
            ("sets", Some(tile)) => 1 + usize::from(tile.double_buffered),

            _ => return Err(Error::Invalid(format!("a simulation has no constant `{name}`"))),
        };
        Ok(Constant::Count(count as u32))
    }
}

enum Constant {
    Count(u32),
    Real(Value),
}
