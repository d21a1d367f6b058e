//! The transpose of a sparse matrix, on the device.

use super::{Format, Matrix, Pattern, Planned, Planner, Rows};
use crate::kernels::sparse::transpose::{
    Count, CountArgs, Gather, GatherArgs, Scatter, ScatterArgs,
};
use crate::{Buffer, Real, Result};

impl<T: Real> Matrix<T> {
    /// The transpose, computed on the device. Rows and columns may have any length.
    pub fn transpose(&self) -> Result<Self> {
        let mut planner = Planner::new(self.device())?;
        let (turned, values) = planner.transpose(self.pattern(), &self.row_values()?)?;
        Self::from_pattern(turned.pattern, values, Format::Auto)
    }
}

impl Planner {
    /// The row starts and the columns of the transpose, in no fixed order within a row.
    pub fn turn(&self, given: Rows<'_>) -> Result<(Buffer<u32>, Buffer<u32>)> {
        let (row_start, columns) = (given.start, given.columns);
        let (device, rows, lanes) =
            (columns.device(), given.rows() as u32, given.balanced_lanes(2));
        let counts = &mut device.zeros(given.cols)?;
        // SAFETY: the rows are valid. The prefix sum writes every start, and those leave each entry a
        // place of its own.
        unsafe {
            let mut start = device.uninitialized(given.cols + 1)?;
            let mut turned = device.uninitialized(columns.len())?;
            Count::load(device)?.launch(CountArgs { rows, row_start, columns, counts })?;
            self.prefix.exclusive(&*counts, &mut start)?;
            let (turned_start, turned_columns) = (&start, &mut turned);
            let args = ScatterArgs {
                rows,
                row_start,
                columns,
                counts,
                turned_start,
                turned_columns,
                lanes,
            };
            Scatter::load(device)?.launch(args)?;
            Ok((start, turned))
        }
    }

    pub fn transpose_pattern(&mut self, pattern: &Pattern) -> Result<Planned> {
        let (start, columns) = self.turn(pattern.into())?;
        // SAFETY: the transpose of a pattern is valid, and has each entry once.
        unsafe { self.sort(pattern.rows(), start, columns) }
    }

    pub fn transpose<T: Real>(
        &mut self,
        pattern: &Pattern,
        values: &Buffer<T>,
    ) -> Result<(Planned, Buffer<T>)> {
        let (device, turned) = (pattern.device(), self.transpose_pattern(pattern)?);
        let rows = Rows::from(&turned);
        // SAFETY: `turned` is the pattern's transpose, and the kernel writes each of its values.
        unsafe {
            let mut turned_values = device.uninitialized(values.len())?;
            Gather::load(device)?.launch(GatherArgs {
                rows: pattern.rows() as u32,
                row_start: pattern.row_start(),
                columns: pattern.columns(),
                values,
                cols: pattern.cols() as u32,
                turned_start: turned.pattern.row_start(),
                turned_columns: turned.pattern.columns(),
                turned_values: &mut turned_values,
                lanes: rows.lanes(2, 128).max(rows.balanced_lanes(2)),
            })?;
            Ok((turned, turned_values))
        }
    }
}
