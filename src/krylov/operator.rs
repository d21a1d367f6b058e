//! What a solver needs of a matrix and of a preconditioner.

use crate::ranks::Ranks;
use crate::sparse::{DistributedMatrix, Matrix, Stamp};
use crate::{Device, Readable, Real, Result, Writable};

/// A square linear operator: a [`Matrix`], or kernels of your own.
pub trait Operator<T: Real> {
    /// The device that it runs on.
    fn device(&self) -> &Device;

    /// The length of its vectors.
    fn rows(&self) -> usize;

    /// Queues `y = A x`. It must write all of `y`.
    fn apply(&self, x: &dyn Readable<T>, y: &mut dyn Writable<T>) -> Result<()>;

    /// Queues a copy of the diagonal for Jacobi's preconditioner, or says that it has none to give.
    fn diagonal(&self, _output: &mut dyn Writable<T>) -> Result<bool> {
        Ok(false)
    }

    /// Lets a solver [record](Device::record) `apply` and replay it, for as long as the stamp stays
    /// the same. Take a new one when a scalar argument or the choice of buffers changes; their contents
    /// may change freely. Without a stamp, `apply` is called for each product, and may wait or read.
    fn stamp(&self) -> Option<Stamp> {
        None
    }

    /// The matrix that it is, if any. Solvers then fuse their dot products into its product.
    fn matrix(&self) -> Option<&Matrix<T>> {
        None
    }

    /// The matrix on several ranks that it is, if any.
    fn distributed(&self) -> Option<&DistributedMatrix<T>> {
        None
    }

    /// Queues `r = b - A x` in more than the usual precision, or says that it cannot. A solver asks
    /// once it has seen rounding matter.
    fn precise_residual(
        &self,
        x: &dyn Readable<T>,
        b: &dyn Readable<T>,
        r: &mut dyn Writable<T>,
    ) -> Result<bool> {
        self.matrix().map_or(Ok(false), |matrix| matrix.precise_residual(x, b, r).map(|()| true))
    }

    /// The ranks among which its vectors are shared out, if any. Then [`rows`](Self::rows) counts this
    /// rank's, `apply` does its own exchange, and a solver adds up its dot products over the ranks.
    fn ranks(&self) -> Option<&Ranks> {
        self.distributed().map(DistributedMatrix::ranks)
    }
}

impl<T: Real> Operator<T> for DistributedMatrix<T> {
    fn device(&self) -> &Device {
        self.device()
    }

    fn rows(&self) -> usize {
        self.interior().rows()
    }

    fn apply(&self, x: &dyn Readable<T>, y: &mut dyn Writable<T>) -> Result<()> {
        self.multiply(x, y)
    }

    fn diagonal(&self, output: &mut dyn Writable<T>) -> Result<bool> {
        Operator::diagonal(self.interior(), output)
    }

    fn stamp(&self) -> Option<Stamp> {
        Operator::matrix(self).map(Matrix::stamp)
    }

    fn matrix(&self) -> Option<&Matrix<T>> {
        (self.ranks().size() == 1).then(|| self.interior())
    }

    fn precise_residual(
        &self,
        x: &dyn Readable<T>,
        b: &dyn Readable<T>,
        r: &mut dyn Writable<T>,
    ) -> Result<bool> {
        self.precise_residual(x, b, r).map(|()| true)
    }

    fn distributed(&self) -> Option<&Self> {
        (self.ranks().size() > 1).then_some(self)
    }
}

impl<T: Real> Operator<T> for Matrix<T> {
    fn device(&self) -> &Device {
        self.device()
    }

    fn rows(&self) -> usize {
        self.rows()
    }

    fn apply(&self, x: &dyn Readable<T>, y: &mut dyn Writable<T>) -> Result<()> {
        self.multiply(x, y)
    }

    fn diagonal(&self, output: &mut dyn Writable<T>) -> Result<bool> {
        self.diagonal(output).map(|()| true)
    }

    fn stamp(&self) -> Option<Stamp> {
        Some(self.stamp())
    }

    fn matrix(&self) -> Option<&Matrix<T>> {
        Some(self)
    }
}

/// An approximate inverse of the operator. It may differ from one call to the next: with it, CG and
/// GMRES are the flexible methods. For CG it should be close to symmetric and positive definite.
pub trait Preconditioner<T: Real> {
    /// Queues `z = M r`, so that `A z` is near `r`. It must write all of `z`, whatever that holds.
    fn apply(&mut self, r: &dyn Readable<T>, z: &mut dyn Writable<T>) -> Result<()>;

    /// As [`Operator::stamp`].
    fn stamp(&self) -> Option<Stamp> {
        None
    }
}
