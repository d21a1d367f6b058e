//! BiCGStab, in four kernels an iteration.
//!
//! The next `shadow . r` follows from dot products that the second product forms, so one kernel updates
//! all vectors; it is then recomputed. Beside the matrix, an iteration moves 20 vectors.
//!
//! A matrix with shared offsets forms `s` as it multiplies by it, which leaves three kernels and 16 vectors.

use super::iteration::{CycleVectors, Fused, Iteration, Setup, System};
use crate::kernels::krylov::bicgstab::{
    FirstHalf, FirstHalfArgs, FirstHalfConstants, SecondHalf, SecondHalfArgs, SecondHalfConstants,
};
use crate::kernels::krylov::products;
use crate::sparse::{Matrix, load_shaped};
use crate::{Buffer, Readable, Real, Result};

pub(super) struct Bicgstab<T: Real> {
    product: Fused<T>,
    middle: Middle<T>,
    second_half: SecondHalf<T>,
    work: u32,
    /// `r`, `d`, `best`, `shadow`, `p`, `v` and `t`, each of `n` elements.
    vectors: Buffer<T>,
    n: usize,
    /// `M p` with a custom preconditioner, and `M r` with any.
    mp: Buffer<T>,
    z: Buffer<T>,
    empty: Buffer<T>,
}

/// What finds `alpha` and `s`.
enum Middle<T: Real> {
    Apart(FirstHalf<T>),
    InProduct(Fused<T>),
}

impl<T: Real> Bicgstab<T> {
    pub fn new(setup: Setup<'_, T>) -> Result<Self> {
        let (device, shape) = (setup.device(), setup.shape());
        let plain = !setup.custom && !setup.null_space;
        let in_product = plain && setup.a.matrix().is_some_and(Matrix::shares_offsets);
        let middle = match in_product {
            true => Middle::InProduct(Fused::new(
                setup.a,
                products::BicgstabStep::<T>::DEFINITION,
                false,
            )?),
            false => Middle::Apart(load_shaped!(FirstHalf, FirstHalfConstants, device, shape)?),
        };
        Ok(Self {
            product: Fused::new(setup.a, products::Bicgstab::<T>::DEFINITION, setup.null_space)?,
            middle,
            second_half: load_shaped!(SecondHalf, SecondHalfConstants, device, shape)?,
            work: shape.work,
            vectors: device.zeros(7 * setup.a.rows().next_multiple_of(32))?,
            n: setup.a.rows(),
            mp: setup.vector_if(setup.custom)?,
            z: setup.vector_if(setup.custom || (setup.jacobi && !in_product))?,
            empty: setup.vector_if(false)?,
        })
    }
}

impl<T: Real> Iteration<T> for Bicgstab<T> {
    fn vectors(&mut self) -> Result<CycleVectors<'_, T>> {
        let [r, d, best, shadow, p, _, _] = self.vectors.parts_mut(self.n)?;
        Ok(CycleVectors { r, d, p, shadow, best })
    }

    fn queue(&mut self, system: &mut System<'_, '_, T>, _: usize) -> Result<()> {
        let Self { product, middle, vectors, mp, z, empty, .. } = self;
        let work = self.work;
        let (n, stride) = (self.n as u64, vectors.len() as u64 / 7);
        let [_, _, _, shadow, p, v, _] = &mut vectors.parts_mut(self.n)?;

        // v = A M p
        system.precondition(p, mp)?;
        let input: &dyn Readable<T> = if mp.is_empty() { p } else { mp };
        product
            .queue(system, input, v, |args, _| _ = args.read(shadow).read(empty).value(&0u32))?;

        // s = r - alpha v, t = A M s
        system.scalars.share()?;
        match middle {
            Middle::InProduct(step) => {
                let (others, mut t) = vectors.split_at_mut(6 * stride as usize)?;
                let (r, rest) = (others.slice(..self.n)?, others.slice(3 * stride as usize..)?);
                step.queue(system, &r, &mut t.slice_mut(..self.n)?, |args, weights| {
                    args.read(&rest).value(&stride).read(weights);
                })?;
            }
            Middle::Apart(first_half) => {
                let (scalars, weights) = (&mut system.scalars.0, &system.jacobi.weights);
                let args = FirstHalfArgs { work, scalars, n, stride, vectors, weights, z };
                // SAFETY: earlier kernels have left their sums, and the launch checks the lengths.
                unsafe { first_half.launch(args) }?;
                let [r, _, _, shadow, _, _, t] = &mut vectors.parts_mut(self.n)?;
                system.precondition(r, z)?;
                let input: &dyn Readable<T> = if z.is_empty() { r } else { z };
                product.queue(system, input, t, |args, _| {
                    _ = args.read(shadow).read(r).value(&1u32)
                })?;
            }
        }

        // d += alpha M p + omega M s, r = s - omega t, p = r + beta (p - omega v)
        system.scalars.share()?;
        let (scalars, weights) = (&mut system.scalars.0, &system.jacobi.weights);
        let lags = matches!(middle, Middle::InProduct(_)).into();
        let args = SecondHalfArgs { work, scalars, n, stride, vectors, weights, mp, z, lags };
        // SAFETY: as above.
        unsafe { self.second_half.launch(args) }
    }
}
