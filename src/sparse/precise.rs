//! The residual in twice the precision.

use super::blocks::TERMS;
use super::layout::{Layout, layout_args};
use super::{Shape, load_shaped};
use crate::kernels::sparse::entries::{PreciseResidual, PreciseResidualArgs};
use crate::kernels::sparse::long_rows::{
    PreciseLongRows, PreciseLongRowsArgs, PreciseLongRowsConstants,
};
use crate::vector::Lazy;
use crate::{Buffer, Readable, Real, Result, Writable};

/// A work-item takes a row; or a group does, if the layout knows it to be long.
pub(super) struct Precise<T: Real> {
    rows: Lazy<PreciseResidual<T>>,
    long_rows: Lazy<PreciseLongRows<T>>,
}

impl<T: Real> Precise<T> {
    pub fn new() -> Self {
        Self { rows: Lazy::default(), long_rows: Lazy::default() }
    }

    /// Queues `r = b - A x`.
    ///
    /// # Safety
    /// The values belong to the layout, which is the same at each call, and `x` has an element for
    /// each column.
    pub unsafe fn queue(
        &self,
        layout: &Layout,
        (values, asymmetry): (&Buffer<T>, &Buffer<u32>),
        (x, b): (&dyn Readable<T>, &dyn Readable<T>),
        r: &mut dyn Writable<T>,
    ) -> Result<()> {
        let (device, columns) = (layout.pattern.device(), layout.pattern.columns());
        let longest = if layout.plan.ranges.is_some() { TERMS } else { u32::MAX };
        let args = layout_args!(PreciseResidualArgs {
            layout,
            columns,
            values,
            asymmetry,
            x,
            b,
            r,
            longest
        });
        // SAFETY: the layout is valid, and the caller vouches for the rest.
        unsafe { self.rows.get(|| PreciseResidual::load(device, layout.order()))?.launch(args) }?;
        if layout.plan.ranges.is_none() {
            return Ok(());
        }
        let shape = Shape::streaming(device, layout.plan.width as usize);
        let load = || load_shaped!(PreciseLongRows, PreciseLongRowsConstants, device, shape);
        let (work, table, starts) = (shape.work, layout.table(), layout.starts());
        let args = PreciseLongRowsArgs { work, table, starts, indices: columns, values, x, b, r };
        // SAFETY: as above.
        unsafe { self.long_rows.get(load)?.launch(args) }
    }
}
