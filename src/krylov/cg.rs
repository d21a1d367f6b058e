//! Conjugate gradients, in two kernels and one reduction an iteration.
//!
//! The new `r . W r` is predicted from dot products that the sparse product forms, so that one kernel can
//! update all vectors, and is then recomputed so that no error builds up (Meurant; Chen and Carson).
//! Beside the matrix, an iteration moves 10 vectors, or 12 with Jacobi.
//!
//! With a custom preconditioner it is the flexible method in Notay's form, which has as few kernels.

use super::iteration::{
    CycleVectors, EarlyCheck, Fused, Iteration, Setup, System, empties, nothing,
};
use super::state::{Scalars, sums};
use crate::kernels::krylov::cg::{
    FlexibleUpdate, FlexibleUpdateArgs, FlexibleUpdateConstants, Update, UpdateArgs,
    UpdateConstants,
};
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
    product_sums: Buffer<T>,
    residual_sums: Buffer<T>,
    empties: [Buffer<T>; 3],
}

enum Variant<T: Real> {
    Fixed(Update<T>),
    Flexible { update: FlexibleUpdate<T>, check: EarlyCheck<T>, z: Buffer<T>, w: Buffer<T> },
}

impl<T: Real> Cg<T> {
    pub fn new(setup: Setup<'_, T>) -> Result<Self> {
        let (device, shape) = (setup.device(), setup.shape());
        let variant = match setup.custom {
            false => Variant::Fixed(load_shaped!(Update, UpdateConstants, device, shape)?),
            true => Variant::Flexible {
                update: load_shaped!(FlexibleUpdate, FlexibleUpdateConstants, device, shape)?,
                check: setup.early_check()?,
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
            product_sums: sums(device)?,
            residual_sums: sums(device)?,
            empties: empties(device)?,
        })
    }
}

impl<T: Real> Iteration<T> for Cg<T> {
    fn vectors(&mut self) -> Result<CycleVectors<'_, T>> {
        let ([shadow, best, _], sums) = (nothing(&mut self.empties), &mut self.residual_sums);
        let (r, p) = (self.r.view_mut(), self.p.view_mut());
        Ok(CycleVectors { r, d: &mut self.d, p, shadow, best, sums })
    }

    fn queue(&mut self, system: &mut System<'_, '_, T>, _: usize) -> Result<()> {
        let Self { product, r, d, p, q, product_sums, residual_sums: sums, .. } = self;
        let (work, weights) = (self.work, system.weights);
        if let Variant::Flexible { z, .. } = &mut self.variant {
            system.precondition(r, z)?;
        }
        let operator = (system.a, &mut *system.probe);
        let Scalars { main, other, history } = &mut *system.scalars;
        match &mut self.variant {
            Variant::Fixed(update) => {
                // q = A p
                let weighted = u32::from(!weights.is_empty());
                product.queue(operator, p, (q, product_sums), |args| {
                    args.read(r).value(&weighted).value(&0u32).read(weights);
                    args.read(main).write(other);
                })?;
                // d += alpha p, r -= alpha q, p = W r + beta p
                let (before, after) = (other, main);
                let args =
                    UpdateArgs { work, d, r, p, product_sums, before, after, history, q, weights };
                // SAFETY: the product has left its sums, and the launch checks the lengths.
                unsafe { update.launch(args) }
            }
            Variant::Flexible { update, check, z, w } => {
                // w = A z
                product.queue(operator, z, (w, product_sums), |args| {
                    args.read(r).value(&0u32).value(&1u32).read(q).read(main).write(other);
                })?;
                // p = z + beta p, q = w + beta q, d += alpha p, r -= alpha q
                #[rustfmt::skip]
                let args = FlexibleUpdateArgs {
                    work, d, r, p, product_sums, before: other, after: main, history, q, z, w, sums,
                };
                // SAFETY: as above.
                unsafe { update.launch(args) }?;
                check.queue(sums, system.scalars)
            }
        }
    }
}
