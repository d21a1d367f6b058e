//! A validated pattern of entries on a device, and the caller's order of them.

use rayon::prelude::*;

use super::assemble::{merge, sort_rows};
use super::csr::{check_lengths, check_pattern};
use crate::kernels::sparse::analysis::{Check, CheckArgs};
use crate::{Buffer, Device, Error, Result, View};

/// Compressed rows whose columns ascend. It owns its buffers, and nothing writes them.
pub(crate) struct Pattern {
    cols: usize,
    row_start: Buffer<u32>,
    columns: Buffer<u32>,
    origins: Option<Origins>,
}

/// Where the entries stand in the caller's order, if that is another.
pub(super) struct Origins {
    /// The caller's positions, sorted by row and column.
    pub positions: Buffer<u32>,
    /// If there are duplicates, the first of `positions` for each entry, and then their number.
    pub start: Option<Buffer<u32>>,
}

impl Pattern {
    /// # Safety
    /// `row_start` ascends from 0 to the length of `columns`, and each row's columns ascend strictly
    /// below `cols`. No size passes [`MAX_INDEX`](super::MAX_INDEX), and no sequence writes the buffers.
    pub unsafe fn new(cols: usize, row_start: Buffer<u32>, columns: Buffer<u32>) -> Self {
        Self { cols, row_start, columns, origins: None }
    }

    /// Sorts and uploads rows that [`check_pattern`] accepts. `positions` has each entry's place in the
    /// caller's order.
    ///
    /// # Safety
    /// The rows are valid, and `positions` is a permutation.
    pub(super) unsafe fn sorted(
        device: &Device,
        cols: usize,
        (mut row_start, mut columns, mut positions): (Vec<u32>, Vec<u32>, Vec<u32>),
    ) -> Result<Self> {
        let mut start = None;
        if sort_rows(&row_start, &mut columns, &mut positions) {
            let mut firsts = Vec::with_capacity(columns.len() + 1);
            merge(&mut row_start, &mut columns, |from, _, fresh| {
                firsts.extend(fresh.then_some(from as u32));
            });
            firsts.push(positions.len() as u32);
            start = Some(device.upload(&firsts)?);
        }
        let moved = positions.par_iter().enumerate().any(|(at, &from)| at != from as usize);
        let origins = match moved || start.is_some() {
            true => Some(Origins { positions: device.upload(&positions)?, start }),
            false => None,
        };
        let (row_start, columns) = (device.upload(&row_start)?, device.upload(&columns)?);
        Ok(Self { cols, row_start, columns, origins })
    }

    /// As [`sorted`](Self::sorted), where the caller's order is that of the rows as they are.
    ///
    /// # Safety
    /// The rows are valid.
    pub(super) unsafe fn sorted_rows(
        device: &Device,
        cols: usize,
        row_start: Vec<u32>,
        columns: Vec<u32>,
    ) -> Result<Self> {
        let positions = (0..columns.len() as u32).into_par_iter().collect();
        // SAFETY: the caller vouches for the rows.
        unsafe { Self::sorted(device, cols, (row_start, columns, positions)) }
    }

    /// Copies and checks a caller's buffers. Only rows that are bad or unsorted go through the host.
    pub(super) fn from_device(
        rows: usize,
        cols: usize,
        row_start: View<'_, u32>,
        columns: View<'_, u32>,
    ) -> Result<Self> {
        check_lengths(rows, cols, [row_start.len(), columns.len(), columns.len()])?;
        let device = row_start.device();
        if columns.device() != device {
            return Err(Error::Invalid(
                "the row starts and columns are on different devices".into(),
            ));
        }
        let (row_start, columns) = (row_start.to_buffer()?, columns.to_buffer()?);
        let mut faults = device.zeros(2)?;
        Check::load(device)?.launch(CheckArgs {
            rows: rows as u32,
            row_start: &row_start,
            columns: &columns,
            cols: cols as u32,
            faults: &mut faults,
        })?;
        if faults.to_vec()? == [0, 0] {
            // SAFETY: the kernel has checked these copies.
            return Ok(unsafe { Self::new(cols, row_start, columns) });
        }
        let (starts, indices) = (row_start.to_vec()?, columns.to_vec()?);
        drop((row_start, columns));
        check_pattern(cols, (&starts, &starts), (&indices, &indices))?;
        // SAFETY: checked above.
        unsafe { Self::sorted_rows(device, cols, starts, indices) }
    }

    pub fn device(&self) -> &Device {
        self.row_start.device()
    }

    pub fn rows(&self) -> usize {
        self.row_start.len() - 1
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    pub fn entries(&self) -> usize {
        self.columns.len()
    }

    pub fn row_start(&self) -> &Buffer<u32> {
        &self.row_start
    }

    pub fn columns(&self) -> &Buffer<u32> {
        &self.columns
    }

    pub(super) fn origins(&self) -> Option<&Origins> {
        self.origins.as_ref()
    }
}
