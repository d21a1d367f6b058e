//! The product of two sparse matrices, on the device.

use std::ops::Range;

use super::multiply_pattern::GROUP;
use super::{Format, Matrix, Pattern, Planned, Planner, Rows};
use crate::kernels::sparse::multiply::{Accumulate, AccumulateArgs};
use crate::{Buffer, Error, Readable, Real, Result, Writable};

/// The most sums in local memory for each lane of a team.
const SUMS_PER_LANE: u32 = 16;

impl<T: Real> Matrix<T> {
    /// The product of this matrix and `right`, computed on the device.
    ///
    /// It has an entry wherever there is a term, even if the terms cancel. Each sum runs in the order of
    /// this matrix's columns, so the result is the same on every run. Rows may have any length.
    ///
    /// ```
    /// use kernelsmith::sparse::{Format, Matrix};
    ///
    /// let device = kernelsmith::Device::best()?;
    /// let a = Matrix::from_triplets(&device, 1, 2, &[(0, 0, 3.0f32), (0, 1, 4.0)], Format::Auto)?;
    /// assert_eq!(a.multiply_matrix(&a.transpose()?)?.to_csr()?.values(), [25.0]);
    /// # Ok::<(), kernelsmith::Error>(())
    /// ```
    pub fn multiply_matrix(&self, right: &Self) -> Result<Self> {
        let device = self.device();
        if right.device() != device {
            return Err(Error::Invalid("cannot multiply matrices on different devices".into()));
        }
        let (left_rows, right_pattern) = (self.pattern().into(), right.pattern());
        let product = Planner::new(device)?.product(left_rows, right_pattern.into())?;
        let mut values = device.zeros(product.pattern.entries())?;
        let terms = Terms::all(left_rows, right_pattern, &product);
        let kernel = Accumulate::<T, T, T>::load(device)?;
        // SAFETY: the product was planned from these patterns, and all the values are there.
        unsafe { terms.sum(&kernel, &self.row_values()?, &right.row_values()?, &mut values) }?;
        Self::from_pattern(product.pattern, values, Format::Auto)
    }

    pub(crate) fn pattern(&self) -> &Pattern {
        &self.layout().pattern
    }

    /// A copy of the values, in the order of [`columns`](Self::columns).
    pub(super) fn row_values(&self) -> Result<Buffer<T>> {
        // SAFETY: they are all written at once.
        let mut values = unsafe { self.device().uninitialized(self.entries()) }?;
        self.read_values(&mut values)?;
        Ok(values)
    }
}

/// Some of the terms of a product.
pub(crate) struct Terms<'a> {
    pub left: Rows<'a>,
    pub right: &'a Pattern,
    pub product: &'a Planned,
    /// Those in these rows. The left values and the product's start at the first of them.
    pub rows: Range<u32>,
    /// Those of these right rows, at the first of which the right values start. Unless that is row 0,
    /// the terms are added to the product's values.
    pub middle: Option<Range<u32>>,
}

impl<'a> Terms<'a> {
    pub fn all(left: Rows<'a>, right: &'a Pattern, product: &'a Planned) -> Self {
        Self { left, right, product, rows: 0..left.rows() as u32, middle: None }
    }

    /// Queues their sums.
    ///
    /// # Safety
    /// The product was planned from these operands, and each buffer has the values of its rows. With
    /// `middle`, the left rows are sorted.
    pub unsafe fn sum<L: Real, R: Real, T: Real>(
        &self,
        kernel: &Accumulate<L, R, T>,
        left_values: &dyn Readable<L>,
        right_values: &dyn Readable<R>,
        values: &mut dyn Writable<T>,
    ) -> Result<()> {
        let for_right = Rows::from(self.right).lanes(1, GROUP);
        let lanes = for_right.max(Rows::from(self.product).lanes(8, GROUP));
        let middle = self.middle.clone().unwrap_or(0..u32::MAX);
        let args = AccumulateArgs {
            first_row: self.rows.start,
            count: self.rows.len() as u32,
            left_start: self.left.start,
            left_columns: self.left.columns,
            left_limit: self.left.limit,
            left_values,
            first_middle: middle.start,
            end_middle: middle.end,
            right_start: self.right.row_start(),
            right_columns: self.right.columns(),
            right_values,
            start: self.product.pattern.row_start(),
            columns: self.product.pattern.columns(),
            values,
            lanes,
            // An odd stride spreads the teams over the memory banks.
            room: self.product.longest.min(SUMS_PER_LANE * lanes) | 1,
        };
        // SAFETY: the patterns are valid, and the caller vouches for the rest.
        unsafe { kernel.launch(args) }
    }
}
