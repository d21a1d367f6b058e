//! Reductions of vectors to one number.

use arrayvec::ArrayVec;

use super::lazy::width;
use super::{Vectors, Workspace};
use crate::kernels::vector::reduce::{Kind, Reduce, ReduceArgs};
use crate::{Buffer, Readable, Real, Result, Writable};

/// Up to this length, one large group is quickest, as it waits for no other.
const SHORT: usize = 16 * 1024;

/// A reduction that has yet to run: [`get`](Self::get) its result, or [`store`](Self::store) it.
#[must_use = "nothing runs until `get` or `store`"]
pub struct Reduction<'a, T: Real> {
    vectors: &'a Vectors<T>,
    kind: Kind,
    inputs: ArrayVec<&'a dyn Readable<T>, 3>,
    divisor: T,
}

impl<T: Real> Reduction<'_, T> {
    /// Runs it, waits, and gives the result.
    pub fn get(self) -> Result<T> {
        self.vectors.fetch(|result, workspace| self.launch(result, workspace))
    }

    /// Queues it, with the result going to a buffer or view of one element.
    pub fn store(self, result: &mut dyn Writable<T>) -> Result<()> {
        self.launch(result, &mut self.vectors.workspace().partials)
    }

    fn launch(&self, result: &mut dyn Writable<T>, workspace: &mut Buffer<u64>) -> Result<()> {
        let &Self { vectors, kind, divisor, .. } = self;
        let reduce =
            vectors.reductions[kind as usize].get(|| Reduce::load(vectors.device(), kind))?;
        let wanted = if self.inputs[0].view().len() <= SHORT { 1024 } else { 512 };
        let width = width(reduce.kernel(), wanted);
        reduce.launch(ReduceArgs { x: &self.inputs, divisor, result, workspace, width })
    }

    /// Takes the mean of the squares in place of their sum.
    fn mean(self) -> Self {
        Self { divisor: T::from_f64(self.inputs[0].view().len().max(1) as f64), ..self }
    }
}

impl<T: Real> Vectors<T> {
    /// The sum of the elements.
    pub fn sum<'a>(&'a self, x: &'a dyn Readable<T>) -> Reduction<'a, T> {
        self.reduction(Kind::Sum, &[x])
    }

    /// The least element, or infinity if there is none.
    pub fn min<'a>(&'a self, x: &'a dyn Readable<T>) -> Reduction<'a, T> {
        self.reduction(Kind::Min, &[x])
    }

    /// The greatest element, or minus infinity if there is none.
    pub fn max<'a>(&'a self, x: &'a dyn Readable<T>) -> Reduction<'a, T> {
        self.reduction(Kind::Max, &[x])
    }

    /// The sum of `x[i] y[i]`.
    pub fn dot<'a>(&'a self, x: &'a dyn Readable<T>, y: &'a dyn Readable<T>) -> Reduction<'a, T> {
        self.reduction(Kind::Dot, &[x, y])
    }

    /// The sum of `|x[i]|`.
    pub fn l1_norm<'a>(&'a self, x: &'a dyn Readable<T>) -> Reduction<'a, T> {
        self.reduction(Kind::L1Norm, &[x])
    }

    /// The root of the sum of squares. Like the weighted norms, it takes one pass, and neither
    /// overflows nor underflows unless its result does.
    pub fn l2_norm<'a>(&'a self, x: &'a dyn Readable<T>) -> Reduction<'a, T> {
        self.reduction(Kind::L2Norm, &[x])
    }

    /// The greatest `|x[i]|`, or 0 if there is none.
    pub fn max_norm<'a>(&'a self, x: &'a dyn Readable<T>) -> Reduction<'a, T> {
        self.reduction(Kind::MaxNorm, &[x])
    }

    /// The root of the sum of the squares of `x[i] weights[i]`.
    pub fn weighted_l2_norm<'a>(
        &'a self,
        x: &'a dyn Readable<T>,
        weights: &'a dyn Readable<T>,
    ) -> Reduction<'a, T> {
        self.reduction(Kind::WeightedNorm, &[x, weights])
    }

    /// The root of the mean of the squares of `x[i] weights[i]`, or 0 if there are none.
    pub fn weighted_rms_norm<'a>(
        &'a self,
        x: &'a dyn Readable<T>,
        weights: &'a dyn Readable<T>,
    ) -> Reduction<'a, T> {
        self.weighted_l2_norm(x, weights).mean()
    }

    /// As [`weighted_l2_norm`](Self::weighted_l2_norm), over the elements whose mask is positive.
    pub fn masked_l2_norm<'a>(
        &'a self,
        x: &'a dyn Readable<T>,
        weights: &'a dyn Readable<T>,
        mask: &'a dyn Readable<T>,
    ) -> Reduction<'a, T> {
        self.reduction(Kind::MaskedNorm, &[x, weights, mask])
    }

    /// As [`weighted_rms_norm`](Self::weighted_rms_norm), where elements whose mask is not positive
    /// count as zero. The mean is still over all elements.
    pub fn masked_rms_norm<'a>(
        &'a self,
        x: &'a dyn Readable<T>,
        weights: &'a dyn Readable<T>,
        mask: &'a dyn Readable<T>,
    ) -> Reduction<'a, T> {
        self.masked_l2_norm(x, weights, mask).mean()
    }

    /// The least `x[i] / y[i]` where `y[i]` is not zero, or infinity if there is none.
    pub fn min_quotient<'a>(
        &'a self,
        x: &'a dyn Readable<T>,
        y: &'a dyn Readable<T>,
    ) -> Reduction<'a, T> {
        self.reduction(Kind::MinQuotient, &[x, y])
    }

    fn reduction<'a>(&'a self, kind: Kind, inputs: &[&'a dyn Readable<T>]) -> Reduction<'a, T> {
        Reduction { vectors: self, kind, inputs: inputs.iter().copied().collect(), divisor: T::ONE }
    }

    /// The number that `launch` stores, given a place for it and the partial results' buffer.
    pub(super) fn fetch(
        &self,
        launch: impl FnOnce(&mut dyn Writable<T>, &mut Buffer<u64>) -> Result<()>,
    ) -> Result<T> {
        let Workspace { partials, results } = &mut *self.workspace();
        launch(&mut results.slice_mut(..1)?, partials)?;
        results.get(0)
    }
}
