//! The blocks of the adaptive layout.

use super::Pattern;
use super::layout::{Kind, Plan};
use crate::Result;

/// The most entries and rows of a block: the sizes of the kernel's local arrays.
const TERMS: u32 = 2048;
const ROWS: usize = 1024;

pub(super) fn plan(pattern: &Pattern) -> Result<Plan> {
    let (device, row_start) = (pattern.device(), pattern.row_start().to_vec()?);
    let (mut blocks, mut ranges, mut row) = (Vec::new(), Vec::new(), 0);
    while row < pattern.rows() {
        let first = row_start[row];
        let ends = &row_start[row + 1..row_start.len().min(row + 1 + ROWS)];
        let count = ends.partition_point(|&end| end - first <= TERMS);
        if count > 0 {
            blocks.push([row as u32, (row + count) as u32, first, ends[count - 1]]);
        } else {
            // The row's pieces are summed by one block, so there are at most `TERMS` of them.
            let (end, first_piece) = (ends[0], ranges.len() as u32);
            let length = (end - first).div_ceil(TERMS).max(2 * TERMS);
            ranges
                .extend((first..end).step_by(length as usize).map(|at| [at, end.min(at + length)]));
            blocks.push([row as u32, row as u32, first_piece, ranges.len() as u32]);
        }
        row += count.max(1);
    }
    Ok(Plan {
        table: Some(device.upload(blocks.as_flattened())?),
        ranges: (!ranges.is_empty()).then(|| device.upload(ranges.as_flattened())).transpose()?,
        ..Plan::new(Kind::Adaptive, blocks.len(), pattern.entries())
    })
}
