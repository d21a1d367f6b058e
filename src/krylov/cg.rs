//! Conjugate gradients, in two kernels an iteration.
//!
//! The new `r . W r` is predicted from dot products that the sparse product forms, so that one kernel can
//! update all vectors, and is then recomputed so that no error builds up (Meurant; Chen and Carson).
//! Beside the matrix, an iteration moves 9 vectors, or 11 with Jacobi.
//!
//! With a custom preconditioner it is the flexible method in Notay's form, which has as few kernels.

use super::iteration::{CycleVectors, Fused, Iteration, Setup, System, empties, nothing};
use crate::kernels::krylov::cg::{
    FlexibleUpdate, FlexibleUpdateArgs, FlexibleUpdateConstants, Update, UpdateArgs,
    UpdateConstants,
};
use crate::kernels::krylov::cycle::{Check, CheckArgs, CheckConstants};
use crate::kernels::krylov::products;
use crate::sparse::load_shaped;
use crate::{Buffer, Real, Result, Writable};

pub(super) struct Cg<T: Real> {
    product: Fused<T>,
    variant: Variant<T>,
    work: u32,
    r: Buffer<T>,
    d: Buffer<T>,
    p: Buffer<T>,
    q: Buffer<T>,
    empties: [Buffer<T>; 3],
}

enum Variant<T: Real> {
    Fixed(Update<T>),
    Flexible { update: FlexibleUpdate<T>, check: Check<T>, z: Buffer<T>, w: Buffer<T> },
}

impl<T: Real> Cg<T> {
    pub fn new(setup: Setup<'_, T>) -> Result<Self> {
        let (device, shape) = (setup.device(), setup.shape());
        let variant = match setup.custom {
            false => Variant::Fixed(load_shaped!(Update, UpdateConstants, device, shape)?),
            true => Variant::Flexible {
                update: load_shaped!(FlexibleUpdate, FlexibleUpdateConstants, device, shape)?,
                check: load_shaped!(Check, CheckConstants, device, shape)?,
                z: setup.vector()?,
                w: setup.vector()?,
            },
        };
        Ok(Self {
            // The products of a symmetric operator have no part in its null space.
            product: Fused::new(setup.a, products::Cg::<T>::DEFINITION, false)?,
            variant,
            work: shape.work,
            r: setup.vector()?,
            d: setup.vector()?,
            p: setup.vector()?,
            q: setup.vector()?,
            empties: empties(device)?,
        })
    }
}

impl<T: Real> Iteration<T> for Cg<T> {
    fn vectors(&mut self) -> Result<CycleVectors<'_, T>> {
        let [shadow, best, _] = nothing(&mut self.empties);
        let (r, p) = (self.r.view_mut(), self.p.view_mut());
        Ok(CycleVectors { r, d: self.d.view_mut(), p, shadow, best })
    }

    fn queue(&mut self, system: &mut System<'_, '_, T>, _: usize) -> Result<()> {
        let Self { product, r, d, p, q, empties: [none, ..], .. } = self;
        let work = self.work;
        match &mut self.variant {
            Variant::Fixed(update) => {
                // q = A p
                let weighted = u32::from(!system.jacobi.weights.is_empty());
                product.queue(system, p, q, |args, weights| {
                    args.read(none).value(&weighted).value(&0u32).read(weights);
                })?;
                // d += alpha p, r -= alpha q, p = W r + beta p
                system.scalars.share()?;
                let (scalars, weights) = (&mut system.scalars.0, &system.jacobi.weights);
                // SAFETY: the product has left its sums, and the launch checks the lengths.
                unsafe { update.launch(UpdateArgs { work, scalars, d, r, p, q, weights }) }
            }
            Variant::Flexible { update, check, z, w } => {
                // z = M r, w = A z
                system.precondition(r, z)?;
                product.queue(system, z, w, |args, _| {
                    _ = args.read(r).value(&0u32).value(&1u32).read(q)
                })?;
                // p = z + beta p, q = w + beta q, d += alpha p, r -= alpha q
                system.scalars.share()?;
                let scalars = &mut system.scalars.0;
                // SAFETY: as above.
                unsafe { update.launch(FlexibleUpdateArgs { work, scalars, d, r, p, q, z, w }) }?;
                // The next iteration would judge this one, but only after a costly preconditioner.
                system.scalars.share()?;
                // SAFETY: as above.
                unsafe { check.launch(CheckArgs { work: 1, scalars: &mut system.scalars.0 }) }
            }
        }
    }

    fn conclude(&mut self, system: &mut System<'_, '_, T>, _: usize) -> Result<()> {
        system.scalars.share()
    }
}
