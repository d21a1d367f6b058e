//! The weights of Jacobi's preconditioner. The kernel `start` makes them, and the methods' kernels apply them.

use super::{Operator, Preconditioning};
use crate::sparse::Stamp;
use crate::{Buffer, Error, Real, Result};

pub(super) struct Jacobi<T: Real> {
    /// Empty if the solver has another preconditioner.
    pub weights: Buffer<T>,
    /// The values that the weights come from.
    version: Option<Stamp>,
    /// Whether the next cycle must renew the weights.
    stale: bool,
    nothing: (Buffer<u32>, Buffer<T>),
}

/// The arguments of the kernel `start` that concern the weights.
pub(super) struct Renewal<'a, T> {
    pub renews: bool,
    pub places: &'a Buffer<u32>,
    pub values: &'a Buffer<T>,
    pub weights: &'a mut Buffer<T>,
}

impl<T: Real> Jacobi<T> {
    pub fn new(a: &dyn Operator<T>, choice: Preconditioning) -> Result<Self> {
        let wanted = matches!(choice, Preconditioning::Auto | Preconditioning::Jacobi);
        let device = a.device();
        let mut jacobi = Self {
            weights: device.zeros(if wanted { a.rows() } else { 0 })?,
            version: None,
            stale: false,
            nothing: (device.zeros(0)?, device.zeros(0)?),
        };
        if choice == Preconditioning::Jacobi {
            jacobi.follow(a)?;
        } else if !jacobi.try_follow(a)? {
            jacobi.weights = device.zeros(0)?;
        }
        Ok(jacobi)
    }

    /// Has the next cycle bring the weights up to date, unless they are.
    pub fn follow(&mut self, a: &dyn Operator<T>) -> Result<()> {
        let problem =
            "Jacobi's preconditioner needs the diagonal, which this operator does not give";
        if self.try_follow(a)? { Ok(()) } else { Err(Error::Invalid(problem.into())) }
    }

    /// Says `false` if the operator has no diagonal to give.
    fn try_follow(&mut self, a: &dyn Operator<T>) -> Result<bool> {
        if self.weights.is_empty() {
            return Ok(true);
        }
        let Some(matrix) = a.matrix() else {
            self.stale = a.diagonal(&mut self.weights)?;
            return Ok(self.stale);
        };
        self.stale |= matrix.version().is_none() || matrix.version() != self.version;
        self.version = matrix.version();
        matrix.diagonal_places().map(|_| true)
    }

    /// For a cycle that starts now.
    pub fn renewal<'a>(&'a mut self, a: &'a dyn Operator<T>) -> Result<Renewal<'a, T>> {
        let (places, values) = match a.matrix().filter(|_| self.stale) {
            Some(matrix) => matrix.diagonal_places()?,
            None => (&self.nothing.0, &self.nothing.1),
        };
        let renews = std::mem::take(&mut self.stale);
        Ok(Renewal { renews, places, values, weights: &mut self.weights })
    }
}
