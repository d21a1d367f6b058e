//! Putting the entries of each row into order, on all of the host's threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::{Element, Real};

/// Rows are shared out by this many entries at least.
const BLOCK: usize = 1 << 14;
/// Rows up to this long are sorted by counting, which has no branches to mispredict.
const SHORT_ROW: usize = 32;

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
            } else if columns.is_sorted() {
                duplicates = true;
                continue;
            }
            scratch.clear();
            scratch.extend(columns.iter().copied().zip(values.iter().copied()));
            if scratch.len() <= SHORT_ROW {
                duplicates |= place_by_rank(&scratch, columns, values);
                continue;
            }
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

/// Puts each entry of a short row behind those with lower columns. Says whether there are duplicates.
fn place_by_rank<V: Copy>(entries: &[(u32, V)], columns: &mut [u32], values: &mut [V]) -> bool {
    // Every CPU compares vectors of signed numbers, and columns are below 2^31.
    let (mut keys, mut taken, mut duplicates) = ([i32::MAX; SHORT_ROW], [0u8; SHORT_ROW], false);
    keys[..columns.len()].copy_from_slice(bytemuck::cast_slice(columns));
    for &(column, value) in entries {
        let rank = keys.iter().map(|&key| u32::from(key < column as i32)).fold(0, u32::wrapping_add)
            as usize;
        let at = rank + usize::from(taken[rank]);
        (columns[at], values[at]) = (column, value);
        duplicates |= at != rank;
        taken[rank] += 1;
    }
    duplicates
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
