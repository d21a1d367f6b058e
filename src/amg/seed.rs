//! The near-null vector of a nonsymmetric matrix for which none is given.

use super::level::Level;
use super::scaling::Scaling;
use super::sweep::Sweeper;
use crate::kernels::amg::seed::{InverseDiagonal, InverseDiagonalArgs, Misfit, MisfitArgs};
use crate::vector::Vectors;
use crate::{Buffer, Real, Result};

/// Chooses between the `constant` and the inverse of the diagonal, for the finest level once it is
/// filled. The second suits a matrix with scaled columns, such as the Jacobian of nonlinear diffusion.
pub(super) fn choose<T: Real, H: Real>(
    level: &mut Level<H>,
    scaling: &Scaling<T>,
    sweeper: &mut Sweeper<H>,
    constant: Buffer<H>,
) -> Result<Buffer<H>> {
    let device = &level.device().clone();
    let Level { matrix, b: image, x: roots, .. } = level;
    let (exponents, least_exponent) = (&scaling.exponents, scaling.least_exponent);
    let mut inverse = device.zeros(roots.len())?;
    let args = InverseDiagonalArgs { roots, exponents, least_exponent, smooth: &mut inverse };
    InverseDiagonal::load(device)?.launch(args)?;

    let (kernel, vectors) = (Misfit::load(device)?, Vectors::<H>::new(device)?);
    let mut misfit = |smooth: &Buffer<H>| -> Result<f64> {
        sweeper.multiply(matrix, smooth, image, None)?;
        kernel.launch(MisfitArgs { roots, smooth, image })?;
        Ok(vectors.sum(&*image).get()?.to_f64())
    };
    Ok(if 2.0 * misfit(&inverse)? < misfit(&constant)? { inverse } else { constant })
}
