//! The blocks of the adaptive layout.

use std::cmp::Reverse;

use super::Pattern;
use super::layout::{Kind, Plan};
use crate::Result;

/// The most entries and rows of a block: the sizes of the kernel's local arrays.
pub(super) const TERMS: u32 = 2048;
const ROWS: usize = 1024;
/// Blocks start at a multiple of this many entries, so that their loads meet whole cache lines.
const LINE: u32 = 16;

pub(super) fn plan(pattern: &Pattern, row_start: &[u32]) -> Result<Plan> {
    let device = pattern.device();
    let (mut blocks, mut ranges, mut row) = (Vec::new(), Vec::new(), 0);
    while row < pattern.rows() {
        let first = row_start[row] / LINE * LINE;
        let ends = &row_start[row + 1..row_start.len().min(row + 1 + ROWS)];
        let count = ends.partition_point(|&end| end - first <= TERMS);
        if count > 0 {
            blocks.push([row as u32, (row + count) as u32, first, ends[count - 1]]);
        } else {
            // The row's pieces are summed by one block, so there are at most `TERMS` of them.
            let (end, first_piece) = (ends[0], ranges.len() as u32);
            let length = (end - first).div_ceil(TERMS).next_multiple_of(TERMS);
            let piece =
                |(at, number): (u32, u32)| [at.max(row_start[row]), end.min(at + length), number];
            ranges.extend((first..end).step_by(length as usize).zip(first_piece..).map(piece));
            blocks.push([row as u32, row as u32, first_piece, ranges.len() as u32]);
        }
        row += count.max(1);
    }
    // Groups take turns, so each gets the same share if blocks of like size stand together.
    if device.info().gpu {
        let size = |first: u32, end: u32| Reverse((end - first).div_ceil(TERMS / 8));
        blocks.sort_by_key(|block| size(block[2], block[3]));
        ranges.sort_by_key(|range| size(range[0], range[1]));
    }
    Ok(Plan {
        table: Some(device.upload(blocks.as_flattened())?),
        ranges: (!ranges.is_empty()).then(|| device.upload(ranges.as_flattened())).transpose()?,
        ..Plan::new(Kind::Adaptive, blocks.len(), pattern.entries())
    })
}
