//! A method with the kernels that start and finish its cycles.

use super::bicgstab::Bicgstab;
use super::cg::Cg;
use super::gmres::Gmres;
use super::iteration::{CycleVectors, Iteration, Setup, System};
use super::jacobi::Renewal;
use super::tape::Tape;
use super::{Method, verdict::Aim};
use crate::kernels::krylov::cycle::{
    Finish, FinishArgs, FinishConstants, Start, StartArgs, StartConstants,
};
use crate::kernels::krylov::products::Residual;
use crate::sparse::{Product, load_shaped};
use crate::{Readable, Real, Result, Writable};

/// In `f32` the state counts iterations exactly up to here.
const LONGEST_CYCLE: usize = 1 << 24;

/// The values of the kernels' argument `waits`.
#[derive(Clone, Copy)]
enum When {
    Now,
    Stopped,
}

pub(super) struct Engine<T: Real> {
    pub method: Method,
    iteration: Box<dyn Iteration<T>>,
    tape: Tape,
    /// The residual as a matrix's epilogue, and on its own.
    fused_residual: Option<Product<T>>,
    bare_residual: Product<T>,

    start: Start<T>,
    finish: Finish<T>,
    work: u32,
    null_space: bool,
}

impl<T: Real> Engine<T> {
    pub fn new(setup: Setup<'_, T>, method: Method, restart: usize) -> Result<Self> {
        let (device, shape, residual) = (setup.device(), setup.shape(), Residual::<T>::DEFINITION);
        let matrix = setup.a.matrix().filter(|_| !setup.null_space);
        Ok(Self {
            method,
            iteration: match method {
                Method::Cg => Box::new(Cg::new(setup)?),
                Method::Gmres => Box::new(Gmres::new(setup, restart)?),
                Method::Bicgstab | Method::Auto => Box::new(Bicgstab::new(setup)?),
            },
            tape: Tape::default(),
            fused_residual: matrix.map(|matrix| Product::new(matrix, residual, &[])).transpose()?,
            bare_residual: Product::given(device, setup.a.rows(), residual)?,

            start: load_shaped!(Start, StartConstants, device, shape)?,
            finish: load_shaped!(Finish, FinishConstants, device, shape)?,
            work: shape.work,
            null_space: setup.null_space,
        })
    }

    /// The most iterations in a cycle.
    pub fn cycle_length(&self) -> usize {
        self.iteration.restart().unwrap_or(LONGEST_CYCLE)
    }

    /// Records the iterations now.
    pub fn prepare(&mut self, system: &mut System<'_, '_, T>) -> Result<()> {
        self.tape.prepare(&mut *self.iteration, system)
    }

    /// Queues `r = b - A x` and its norm. With `precise`, a matrix computes it in twice the precision.
    pub fn measure(
        &mut self,
        system: &mut System<'_, '_, T>,
        b: &dyn Readable<T>,
        x: &dyn Readable<T>,
        precise: bool,
    ) -> Result<()> {
        self.measure_when(When::Now, system, (b, x), precise)
    }

    fn measure_when(
        &mut self,
        when: When,
        system: &mut System<'_, '_, T>,
        (b, x): (&dyn Readable<T>, &dyn Readable<T>),
        precise: bool,
    ) -> Result<()> {
        let r = &mut self.iteration.vectors()?.r;
        let precise = precise && system.a.precise_residual(x, b, r)?;
        let (product, matrix) = match (&mut self.fused_residual, precise) {
            (Some(fused), false) => (fused, system.a.matrix()),
            _ => {
                if !precise {
                    system.a.apply(x, r)?;
                }
                if self.null_space {
                    system.probe.center(r)?;
                }
                (&mut self.bare_residual, None)
            }
        };
        let (ready, waits) = (u32::from(precise), when as u32);
        let shares = u32::from(system.scalars.1.ranks.size() > 1);
        let scalars = &mut system.scalars.0;
        // SAFETY: the epilogue touches its own row of vectors whose lengths the launch checks. The count
        // of finished groups began as zero, and only this kernel touches it.
        unsafe {
            product.launch(matrix, x, |args| {
                args.write(scalars).write(r).value(&0u32).value(&u32::MAX);
                args.read(b).value(&ready).value(&waits).value(&shares);
            })
        }?;
        system.scalars.share_residual(waits)
    }

    /// Queues the start of a cycle. It must follow a measurement.
    pub fn start(&mut self, system: &mut System<'_, '_, T>, aim: Aim) -> Result<()> {
        let CycleVectors { mut r, mut d, mut p, mut shadow, .. } = self.iteration.vectors()?;
        // The device must not find the tolerance met where the host, in `f64`, does not.
        let strict = |tolerance: f64| T::from_f64(tolerance * (1.0 - 4.0 * T::EPSILON));
        let Renewal { renews, places, values, weights } = system.jacobi.renewal(system.a)?;
        let args = StartArgs {
            work: self.work,
            relative: strict(aim.rtol),
            absolute: strict(aim.atol),
            margin: T::from_f64(aim.margin),
            least_share: T::from_f64(aim.least_share),
            seed: aim.seed.wrapping_mul(1 + 2 * system.scalars.1.ranks.rank() as u32),
            r: &mut r,
            d: &mut d,
            renews: renews.into(),
            places,
            values,
            weights,
            p: &mut p,
            shadow: &mut shadow,
            scalars: &mut system.scalars.0,
        };
        // SAFETY: the places come from the matrix that has those values, and the launch checks the lengths.
        unsafe { self.start.launch(args) }
    }

    /// Queues the iterations `first..end` of the cycle.
    pub fn iterate(
        &mut self,
        system: &mut System<'_, '_, T>,
        first: usize,
        end: usize,
    ) -> Result<()> {
        self.tape.queue(&mut *self.iteration, system, first..end)
    }

    /// Queues the end of a cycle of `queued` iterations, which moves `x`. A measurement must follow.
    pub fn finish(
        &mut self,
        system: &mut System<'_, '_, T>,
        queued: usize,
        x: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.finish_when(When::Now, system, queued, x)
    }

    /// Queues [`finish`](Self::finish) and [`measure`](Self::measure) so that they act only if the cycle
    /// has stopped by then, which spares a wait. Says whether this engine can do that.
    pub fn finish_if_stopped(
        &mut self,
        system: &mut System<'_, '_, T>,
        queued: usize,
        (b, x): (&dyn Readable<T>, &mut dyn Writable<T>),
    ) -> Result<bool> {
        if self.fused_residual.is_some() {
            self.finish_when(When::Stopped, system, queued, x)?;
            self.measure_when(When::Stopped, system, (b, x), false)?;
        }
        Ok(self.fused_residual.is_some())
    }

    fn finish_when(
        &mut self,
        when: When,
        system: &mut System<'_, '_, T>,
        queued: usize,
        x: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.iteration.conclude(system, queued)?;
        let (CycleVectors { mut d, best, .. }, scalars) =
            (self.iteration.vectors()?, &mut system.scalars.0);
        let (checks, waits) = (u32::from(self.method == Method::Cg), when as u32);
        let args =
            FinishArgs { work: self.work, x, d: &mut d, best: &best, scalars, checks, waits };
        // SAFETY: the launch checks the lengths.
        unsafe { self.finish.launch(args) }?;
        if self.null_space { system.probe.center(x) } else { Ok(()) }
    }

    /// Queues the return of `x` to what it was before the last [`finish`](Self::finish).
    pub fn restore(&mut self, x: &mut dyn Writable<T>) -> Result<()> {
        x.view_mut().copy_from(&self.iteration.vectors()?.d)
    }
}
