//! The weights of Jacobi's preconditioner, which the methods' kernels apply.

use super::{Operator, Preconditioning};
use crate::kernels::sparse::values::{Diagonal, DiagonalArgs};
use crate::sparse::{Matrix, Stamp};
use crate::vector::Lazy;
use crate::{Buffer, Error, Real, Result};

pub(super) struct Jacobi<T: Real> {
    /// Empty if the solver has another preconditioner.
    pub weights: Buffer<T>,
    /// The values that the weights come from.
    version: Option<Stamp>,
    /// Inverts an operator's diagonal in place, given no places and no values.
    invert: Lazy<Diagonal<T>>,
    nothing: (Buffer<u32>, Buffer<T>),
}

impl<T: Real> Jacobi<T> {
    pub fn new(a: &dyn Operator<T>, choice: Preconditioning) -> Result<Self> {
        let wanted = matches!(choice, Preconditioning::Auto | Preconditioning::Jacobi);
        let device = a.device();
        let mut jacobi = Self {
            weights: device.zeros(if wanted { a.rows() } else { 0 })?,
            version: None,
            invert: Lazy::default(),
            nothing: (device.zeros(0)?, device.zeros(0)?),
        };
        if choice == Preconditioning::Jacobi {
            jacobi.refresh(a)?;
        } else if !jacobi.try_refresh(a)? {
            jacobi.weights = device.zeros(0)?;
        }
        Ok(jacobi)
    }

    /// Brings the weights up to date.
    pub fn refresh(&mut self, a: &dyn Operator<T>) -> Result<()> {
        let problem =
            "Jacobi's preconditioner needs the diagonal, which this operator does not give";
        if self.try_refresh(a)? { Ok(()) } else { Err(Error::Invalid(problem.into())) }
    }

    /// Says `false` if the operator has no diagonal to give.
    fn try_refresh(&mut self, a: &dyn Operator<T>) -> Result<bool> {
        let (version, output) = (a.matrix().and_then(Matrix::version), &mut self.weights);
        if output.is_empty() || (version.is_some() && version == self.version) {
            return Ok(true);
        }
        if let Some(matrix) = a.matrix() {
            matrix.gather_diagonal(true, output)?;
        } else if a.diagonal(output)? {
            let (invert, (places, values)) =
                (self.invert.get(|| Diagonal::load(a.device()))?, &self.nothing);
            // SAFETY: there are no places.
            unsafe { invert.launch(DiagonalArgs { places, values, inverts: 1, output }) }?;
        } else {
            return Ok(false);
        }
        self.version = version;
        Ok(true)
    }
}
