//! Putting entries into rows, and rows into order, on all of the host's threads.

use std::ops::Range;

use rayon::prelude::*;

use super::csr::{Index, check_size, saturate};
use crate::{Element, Error, Real, Result};

/// Triplets are looked at in blocks of this many, and rows are shared out by as many entries at least.
const BLOCK: usize = 1 << 14;

/// A vector of zeros, or an error where the allocator refuses.
pub(super) fn zeroed<T: Element>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory {
        device: "the host".to_owned(),
        bytes: len as u128 * size_of::<T>() as u128,
    })
}

/// Some consecutive rows, with their part of the columns and values.
pub(super) struct Band<'a, V> {
    pub rows: Range<usize>,
    /// The index of the first entry.
    pub first: usize,
    pub columns: &'a mut [u32],
    pub values: &'a mut [V],
}

/// Cuts a matrix into at most `count` bands with about as many entries each.
pub(super) fn bands<'a, V>(
    row_start: &[u32],
    mut columns: &'a mut [u32],
    mut values: &'a mut [V],
    count: usize,
) -> Vec<Band<'a, V>> {
    let (rows, share) = (row_start.len() - 1, columns.len().div_ceil(count).max(BLOCK));
    let (mut bands, mut start) = (Vec::new(), 0);
    while start < rows {
        let first = row_start[start] as usize;
        let end = row_start.partition_point(|&at| (at as usize) < first + share).min(rows);
        let len = row_start[end] as usize - first;
        let (own_columns, own_values);
        (own_columns, columns) = columns.split_at_mut(len);
        (own_values, values) = values.split_at_mut(len);
        bands.push(Band { rows: start..end, first, columns: own_columns, values: own_values });
        start = end;
    }
    bands
}

/// Checked triplets, with the range of their rows.
struct Block<'a, I, T> {
    first: usize,
    triplets: &'a [(I, I, T)],
    rows: Range<usize>,
}

impl<I: Index, T: Real> Block<'_, I, T> {
    /// Finds the range of rows, or the first triplet that is outside the matrix.
    fn check(&mut self, rows: usize, cols: usize) -> Result<()> {
        let (mut low, mut high) = (usize::MAX, 0);
        for (at, &(i, j, _)) in self.triplets.iter().enumerate() {
            let row = saturate(i) as usize;
            if row >= rows || saturate(j) as usize >= cols {
                return Err(Error::Invalid(format!(
                    "triplet {} has row {i} and column {j}, but the matrix is {rows} x {cols}",
                    self.first + at
                )));
            }
            (low, high) = (low.min(row), high.max(row));
        }
        self.rows = low..high + 1;
        Ok(())
    }
}

/// Visits the triplets that lie in `rows`, in order: each one's row from the start of that range,
/// position, column and value. Lists are mostly in some order, so most blocks are passed over.
fn visit<I: Index, T: Real>(
    blocks: &[Block<'_, I, T>],
    rows: &Range<usize>,
    mut visitor: impl FnMut(usize, usize, u32, T),
) {
    for block in blocks.iter().filter(|b| b.rows.start < rows.end && rows.start < b.rows.end) {
        for (at, &(i, j, value)) in block.triplets.iter().enumerate() {
            let row = (saturate(i) as usize).wrapping_sub(rows.start);
            if row < rows.len() {
                visitor(row, block.first + at, saturate(j), value);
            }
        }
    }
}

/// Checks triplets and groups them by row, in their given order: the row starts, the columns, and
/// what `keep` makes of each position and value.
pub(super) fn by_row<I: Index, T: Real, V: Element>(
    rows: usize,
    cols: usize,
    pieces: &[impl AsRef<[(I, I, T)]>],
    keep: impl Fn(usize, T) -> V + Sync,
) -> Result<(Vec<u32>, Vec<u32>, Vec<V>)> {
    let (mut blocks, mut entries) = (Vec::new(), 0);
    for triplets in pieces.iter().flat_map(|piece| piece.as_ref().chunks(BLOCK)) {
        blocks.push(Block { first: entries, triplets, rows: 0..0 });
        entries += triplets.len();
    }
    check_size(rows, cols, entries)?;
    blocks.par_iter_mut().find_map_first(|b| b.check(rows, cols).err()).map_or(Ok(()), Err)?;

    let threads = rayon::current_num_threads().min(16);
    let mut row_start: Vec<u32> = zeroed(rows + 1)?;
    let share = rows.div_ceil(threads).max(BLOCK);
    row_start[1..].par_chunks_mut(share).enumerate().for_each(|(part, counts)| {
        let own = part * share..part * share + counts.len();
        visit(&blocks, &own, |row, _, _, _| counts[row] += 1);
    });
    accumulate(&mut row_start);

    let (mut columns, mut values) = (zeroed(entries)?, zeroed(entries)?);
    bands(&row_start, &mut columns, &mut values, threads).into_par_iter().for_each(|band| {
        let mut next = row_start[band.rows.clone()].to_vec();
        visit(&blocks, &band.rows, |row, position, column, value| {
            let at = next[row] as usize - band.first;
            (band.columns[at], band.values[at]) = (column, keep(position, value));
            next[row] += 1;
        });
    });
    Ok((row_start, columns, values))
}

/// Turns counts into running totals, which must fit.
pub(super) fn accumulate(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}

/// Sorts each row by column, keeping duplicates in their order. Says whether there are any.
pub(super) fn sort_rows<V: Element>(
    row_start: &[u32],
    columns: &mut [u32],
    values: &mut [V],
) -> bool {
    let sort = |band: Band<'_, V>| {
        let (mut scratch, mut duplicates) = (Vec::new(), false);
        for row in band.rows {
            let [start, end] = [row, row + 1].map(|row| row_start[row] as usize - band.first);
            let (columns, values) = (&mut band.columns[start..end], &mut band.values[start..end]);
            if columns.is_sorted_by(|a, b| a < b) {
                continue;
            }
            scratch.clear();
            scratch.extend(columns.iter().copied().zip(values.iter().copied()));
            scratch.sort_by_key(|&(column, _)| column);
            for (at, &entry) in scratch.iter().enumerate() {
                (columns[at], values[at]) = entry;
            }
            duplicates |= !columns.is_sorted_by(|a, b| a < b);
        }
        duplicates
    };
    let bands = bands(row_start, columns, values, 8 * rayon::current_num_threads());
    bands.into_par_iter().map(sort).reduce(|| false, |a, b| a || b)
}

/// Removes the duplicates of sorted rows from the pattern. `entry` gets each old index, the new
/// one, and whether it is the first to go there.
pub(super) fn merge(
    row_start: &mut [u32],
    columns: &mut Vec<u32>,
    mut entry: impl FnMut(usize, usize, bool),
) {
    let (mut kept, mut start) = (0, 0);
    for end in &mut row_start[1..] {
        for at in start..*end as usize {
            let fresh = at == start || columns[at] != columns[kept - 1];
            kept += usize::from(fresh);
            columns[kept - 1] = columns[at];
            entry(at, kept - 1, fresh);
        }
        (start, *end) = (*end as usize, kept as u32);
    }
    columns.truncate(kept);
    columns.shrink_to_fit();
}

/// Sorts each row by column, and adds up duplicates.
pub(super) fn sort_and_merge<T: Real>(
    row_start: &mut [u32],
    columns: &mut Vec<u32>,
    values: &mut Vec<T>,
) {
    if sort_rows(row_start, columns, values) {
        merge(row_start, columns, |from, to, fresh| {
            values[to] = if fresh { values[from] } else { values[to] + values[from] };
        });
        values.truncate(columns.len());
        values.shrink_to_fit();
    }
}
