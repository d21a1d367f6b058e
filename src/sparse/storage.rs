//! What multigrid needs of a matrix's storage: matrices that share a pattern or a layout, and their
//! values without a copy of all of them.

use std::ops::Range;
use std::sync::Arc;

use super::layout::{Layout, layout_args};
use super::{Format, Matrix, Pattern, Rows, Shape};
use crate::kernels::sparse::entries::{Load, LoadArgs, Order};
use crate::kernels::sparse::rescale::{self, Rescale, RescaleArgs};
use crate::{Buffer, Real, Result, ViewMut};

impl<T: Real> Matrix<T> {
    /// Compressed rows, of which the longest has `longest` entries.
    ///
    /// # Safety
    /// There is a value for each entry.
    pub(crate) unsafe fn in_rows(
        pattern: Arc<Pattern>,
        longest: u32,
        values: Buffer<T>,
    ) -> Result<Self> {
        let device = pattern.device();
        let share = (pattern.entries() / Shape::capacity(device)).max(128);
        let in_one_lane = longest / Rows::from(&*pattern).lanes(4, 32);
        let uneven = device.info().gpu && in_one_lane as usize > share;
        let format = if uneven { Format::AdaptiveCsr } else { Format::Csr };
        Self::assemble(Arc::new(Layout::new(pattern, format)?), values)
    }

    pub(crate) fn shared_pattern(&self) -> Arc<Pattern> {
        Arc::clone(&self.layout().pattern)
    }

    /// The values, if they are in the order of the columns; else none.
    pub(crate) fn values_in_rows(&self) -> Option<&Buffer<T>> {
        (self.layout().order() == Order::Rows).then(|| self.storage().0)
    }

    pub(crate) fn values_in_rows_mut(&mut self) -> Option<&mut Buffer<T>> {
        (self.layout().order() == Order::Rows).then(|| self.storage_mut().0)
    }

    /// Queues a copy of the values of `rows`.
    ///
    /// # Safety
    /// Those rows exist, their entries start at `first_entry`, and `output` is as long as they are.
    pub(crate) unsafe fn read_rows(
        &self,
        rows: Range<u32>,
        first_entry: usize,
        output: &mut ViewMut<'_, T>,
    ) -> Result<()> {
        let (layout, (values, asymmetry)) = (self.layout(), self.storage());
        if layout.order() == Order::Rows {
            return output.copy_from(&values.slice(first_entry..first_entry + output.len())?);
        }
        let (first_row, end_row) = (rows.start, rows.end);
        let args = layout_args!(LoadArgs { layout, values, asymmetry, first_row, end_row, output });
        // SAFETY: the layout is valid, and the caller vouches for the rest.
        unsafe { Load::load(self.device(), layout.order())?.launch(args) }
    }

    /// Whether it is cut into slices of rows. Its pattern then fixes the place of each value.
    pub(crate) fn is_sliced(&self) -> bool {
        matches!(self.layout().order(), Order::Sliced | Order::Shared)
    }

    /// A matrix that shares this one's layout.
    ///
    /// # Safety
    /// It must get its values from [`rescale`](Self::rescale) before they are read.
    pub(crate) unsafe fn blank_twin<H: Real>(&self) -> Result<Matrix<H>> {
        // SAFETY: the caller vouches for it.
        let values = unsafe { self.device().uninitialized(self.layout().plan.slots) }?;
        Matrix::assemble(Arc::clone(self.layout()), values)
    }

    /// Takes entry (i, j) of `source` times `factor` * 2^(exponents\[i\] + exponents\[j\]).
    ///
    /// # Safety
    /// Both matrices are [sliced](Self::is_sliced), and have equal square patterns.
    pub(crate) unsafe fn rescale<U: Real>(
        &mut self,
        source: &Matrix<U>,
        exponents: &Buffer<i16>,
        factor: U,
    ) -> Result<()> {
        let (layout, (given, asymmetry)) = (source.layout(), source.storage());
        let (values, own_asymmetry) = self.storage_mut();
        own_asymmetry.copy_from(asymmetry)?;
        let order = match layout.order() {
            Order::Shared => rescale::Order::Shared,
            _ => rescale::Order::Sliced,
        };
        let columns = layout.pattern.columns();
        let args = layout_args!(RescaleArgs {
            layout,
            columns,
            given,
            asymmetry,
            exponents,
            factor,
            values
        });
        // SAFETY: the layout is valid, and that of both matrices.
        unsafe { Rescale::<U, T>::load(source.device(), order)?.launch(args) }
    }
}
