//! BiCGStab, in four kernels and two reductions an iteration.
//!
//! The next `shadow . r` follows from dot products that the second product forms, so one kernel updates
//! all vectors; it is then recomputed. Beside the matrix, an iteration moves 20 vectors.

use super::iteration::{CycleVectors, Fused, Iteration, Setup, System};
use super::state::{Scalars, sums};
use crate::kernels::krylov::bicgstab::{
    FirstHalf, FirstHalfArgs, FirstHalfConstants, SecondHalf, SecondHalfArgs, SecondHalfConstants,
};
use crate::kernels::krylov::products;
use crate::sparse::load_shaped;
use crate::{Buffer, Real, Result, Writable};

pub(super) struct Bicgstab<T: Real> {
    product: Fused<T>,
    first_half: FirstHalf<T>,
    second_half: SecondHalf<T>,
    work: u32,
    r: Buffer<T>,
    d: Buffer<T>,
    best: Buffer<T>,
    shadow: Buffer<T>,
    p: Buffer<T>,
    v: Buffer<T>,
    t: Buffer<T>,
    /// `M p` with a custom preconditioner, and `M r` with any.
    mp: Buffer<T>,
    z: Buffer<T>,
    product_sums: Buffer<T>,
    /// The sums of `r` between iterations, and in the middle of one.
    whole_sums: Buffer<T>,
    half_sums: Buffer<T>,
}

impl<T: Real> Bicgstab<T> {
    pub fn new(setup: Setup<'_, T>) -> Result<Self> {
        let (device, shape) = (setup.device(), setup.shape());
        Ok(Self {
            product: Fused::new(setup.a, products::Bicgstab::<T>::DEFINITION, setup.null_space)?,
            first_half: load_shaped!(FirstHalf, FirstHalfConstants, device, shape)?,
            second_half: load_shaped!(SecondHalf, SecondHalfConstants, device, shape)?,
            work: shape.work,
            r: setup.vector()?,
            d: setup.vector()?,
            best: setup.vector()?,
            shadow: setup.vector()?,
            p: setup.vector()?,
            v: setup.vector()?,
            t: setup.vector()?,
            mp: setup.vector_if(setup.custom)?,
            z: setup.vector_if(setup.custom || setup.jacobi)?,
            product_sums: sums(device)?,
            whole_sums: sums(device)?,
            half_sums: sums(device)?,
        })
    }
}

impl<T: Real> Iteration<T> for Bicgstab<T> {
    fn vectors(&mut self) -> Result<CycleVectors<'_, T>> {
        let [r, p, shadow, best] =
            [&mut self.r, &mut self.p, &mut self.shadow, &mut self.best].map(Writable::view_mut);
        Ok(CycleVectors { r, d: &mut self.d, p, shadow, best, sums: &mut self.whole_sums })
    }

    fn queue(&mut self, system: &mut System<'_, '_, T>, _: usize) -> Result<()> {
        let Self { product, r, d, best, shadow, p, v, t, mp, z, product_sums, .. } = self;
        let (work, weights) = (self.work, system.weights);

        // v = A M p
        system.precondition(p, mp)?;
        let Scalars { main, other, history } = &mut *system.scalars;
        let input = if mp.is_empty() { &*p } else { &*mp };
        product.queue((system.a, system.probe), input, (v, product_sums), |args| {
            args.read(shadow).read(r).value(&0u32).read(main);
        })?;

        // r -= alpha v
        #[rustfmt::skip]
        let args = FirstHalfArgs {
            work, r, v, shadow, weights, product_sums, residual_sums: &self.whole_sums,
            sums: &mut self.half_sums, before: main, after: other, history, z,
        };
        // SAFETY: earlier kernels have left their sums, and the launch checks the lengths.
        unsafe { self.first_half.launch(args) }?;

        // t = A M r
        system.precondition(r, z)?;
        let Scalars { main, other, history } = &mut *system.scalars;
        let input = if z.is_empty() { &*r } else { &*z };
        product.queue((system.a, system.probe), input, (t, product_sums), |args| {
            args.read(shadow).read(r).value(&1u32).read(other);
        })?;

        // d += alpha M p + omega M r, r -= omega t, p = r + beta (p - omega v)
        #[rustfmt::skip]
        let args = SecondHalfArgs {
            work, r, v, shadow, weights, product_sums, residual_sums: &self.half_sums,
            sums: &mut self.whole_sums, before: other, after: main, history, t, p, d, best, mp, z,
        };
        // SAFETY: as above.
        unsafe { self.second_half.launch(args) }
    }
}
