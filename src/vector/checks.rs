//! Operations that write a vector and say whether all elements passed a test.

use super::lazy::width;
use super::operand::pass;
use super::{Operand, Vectors};
use crate::kernels::vector::reduce::{
    ConstraintMask, ConstraintMaskArgs, InverseTest, InverseTestArgs,
};
use crate::{Buffer, Readable, Real, Result, Writable};

const WIDTH: u32 = 512;

/// A test that has yet to run: [`get`](Self::get) its verdict, or [`store`](Self::store) it.
#[must_use = "nothing runs until `get` or `store`"]
pub struct Check<'a, T: Real, X> {
    vectors: &'a Vectors<T>,
    /// Without constraints, it is the inverse test.
    constraints: Option<&'a dyn Readable<T>>,
    x: X,
    z: &'a mut dyn Writable<T>,
}

impl<T: Real> Vectors<T> {
    /// `z[i] = 1 / x[i]`, except that `z[i]` stays as it is where `x[i]` is zero. Zeros and NaNs fail.
    pub fn inverse_test<'a, X: Operand<T>>(
        &'a self,
        x: X,
        z: &'a mut dyn Writable<T>,
    ) -> Check<'a, T, X> {
        Check { vectors: self, constraints: None, x, z }
    }

    /// `mask[i]` is 1 where `x[i]` fails its constraint, and 0 elsewhere. The constraints 2, 1, -1 and
    /// -2 ask for `x[i] > 0`, `>= 0`, `<= 0` and `< 0`, all of which a NaN fails; 0 asks for nothing.
    pub fn constraint_mask<'a, X: Operand<T>>(
        &'a self,
        constraints: &'a dyn Readable<T>,
        x: X,
        mask: &'a mut dyn Writable<T>,
    ) -> Check<'a, T, X> {
        Check { vectors: self, constraints: Some(constraints), x, z: mask }
    }
}

impl<T: Real, X: Operand<T>> Check<'_, T, X> {
    /// Runs it, waits, and says whether every element passed.
    pub fn get(self) -> Result<bool> {
        let vectors = self.vectors;
        Ok(vectors.fetch(|failures, workspace| self.launch(failures, workspace))? == T::ZERO)
    }

    /// Queues it, with the number of elements that fail going to a buffer or view of one element.
    pub fn store(self, failures: &mut dyn Writable<T>) -> Result<()> {
        let vectors = self.vectors;
        self.launch(failures, &mut vectors.workspace().partials)
    }

    fn launch(self, result: &mut dyn Writable<T>, workspace: &mut Buffer<u64>) -> Result<()> {
        let Self { vectors, constraints, x, z } = self;
        let (has_x, x) = pass(&x, &vectors.empty);
        if let Some(c) = constraints {
            let test = vectors.constraint_mask.get(|| ConstraintMask::load(vectors.device()))?;
            let width = width(test.kernel(), WIDTH);
            test.launch(ConstraintMaskArgs { z, c, has_x, x, result, workspace, width })
        } else {
            let test = vectors.inverse_test.get(|| InverseTest::load(vectors.device()))?;
            let width = width(test.kernel(), WIDTH);
            test.launch(InverseTestArgs { z, has_x, x, result, workspace, width })
        }
    }
}
