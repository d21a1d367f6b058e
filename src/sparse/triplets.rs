//! Grouping triplets by row, on all of the host's threads.
//!
//! Sending each straight to its row would miss the caches every time if they come in no order. So they are
//! first dealt into buckets of consecutive rows, and then ordered within each bucket.

use rayon::prelude::*;

use super::csr::{Index, check_size, saturate};
use crate::pages::zeroed;
use crate::{Element, Error, Real, Result};

/// Threads share the triplets in blocks of this many.
const BLOCK: usize = 1 << 14;
/// A bucket of this many entries is ordered within a core's cache,
const BUCKET: usize = 1 << 15;
/// and the ends of this many buckets stay there while triplets are dealt.
const MOST_BUCKETS: usize = 1 << 10;

/// Triplets, and the position of the first.
type Block<'a, I, T> = (usize, &'a [(I, I, T)]);

/// Entries of one bucket, with their rows counted from its first.
struct Run<'a, V> {
    rows: &'a mut [u16],
    columns: &'a mut [u32],
    values: &'a mut [V],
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
        blocks.push((entries, triplets));
        entries += triplets.len();
    }
    check_size(rows, cols, entries)?;
    let height = rows / entries.div_ceil(BUCKET).clamp(1, MOST_BUCKETS);
    let shift = height.clamp(1, 1 << u16::BITS).next_power_of_two().ilog2();
    let share = blocks.len().div_ceil(rayon::current_num_threads().min(16)).max(1);
    let counts: Vec<_> =
        blocks.par_chunks(share).map(|part| count(part, rows, cols, shift)).collect();
    let counts = counts.into_iter().collect::<Result<Vec<_>>>()?;

    let (mut low_rows, mut columns, mut values) =
        (zeroed(entries)?, zeroed(entries)?, zeroed(entries)?);
    let buckets = 0..rows.div_ceil(1 << shift);
    let mut rest = Run { rows: &mut low_rows, columns: &mut columns, values: &mut values };
    let mut runs: Vec<Vec<_>> = counts.iter().map(|_| Vec::new()).collect();
    for bucket in buckets.clone() {
        runs.iter_mut()
            .zip(&counts)
            .for_each(|(runs, counts)| runs.push(rest.take(counts[bucket])));
    }
    blocks.par_chunks(share).zip(runs).for_each(|(part, runs)| deal(part, runs, shift, &keep));

    let mut row_start: Vec<u32> = zeroed(rows + 1)?;
    let mut rest = Run { rows: &mut low_rows, columns: &mut columns, values: &mut values };
    let whole = |bucket| {
        (entries - rest.rows.len(), rest.take(counts.iter().map(|of: &Vec<_>| of[bucket]).sum()))
    };
    let buckets: Vec<_> = buckets.map(whole).collect();
    (row_start[1..].par_chunks_mut(1 << shift).zip(buckets))
        .for_each_init(Vec::new, |scratch, (ends, (first, bucket))| {
            bucket.order(first as u32, ends, scratch)
        });
    Ok((row_start, columns, values))
}

/// The triplets that each bucket gets, or the first that is outside the matrix.
fn count<I: Index, T: Real>(
    blocks: &[Block<'_, I, T>],
    rows: usize,
    cols: usize,
    shift: u32,
) -> Result<Vec<usize>> {
    let mut counts = vec![0; rows.div_ceil(1 << shift)];
    for &(first, triplets) in blocks {
        for (at, &(i, j, _)) in triplets.iter().enumerate() {
            let row = saturate(i) as usize;
            if row >= rows || saturate(j) as usize >= cols {
                return Err(Error::Invalid(format!(
                    "triplet {} has row {i} and column {j}, but the matrix is {rows} x {cols}",
                    first + at
                )));
            }
            counts[row >> shift] += 1;
        }
    }
    Ok(counts)
}

/// Fills one run in each bucket.
fn deal<I: Index, T: Real, V>(
    blocks: &[Block<'_, I, T>],
    runs: Vec<Run<'_, V>>,
    shift: u32,
    keep: impl Fn(usize, T) -> V,
) {
    let mut runs: Vec<_> = runs.into_iter().map(|run| (run, 0)).collect();
    for &(first, triplets) in blocks {
        for (position, &(i, j, value)) in (first..).zip(triplets) {
            let row = saturate(i);
            let (run, filled) = &mut runs[(row >> shift) as usize];
            let at = std::mem::replace(filled, *filled + 1);
            run.rows[at] = (row & ((1 << shift) - 1)) as u16;
            (run.columns[at], run.values[at]) = (saturate(j), keep(position, value));
        }
    }
}

impl<V: Copy> Run<'_, V> {
    /// Splits off the first `len` entries.
    fn take(&mut self, len: usize) -> Self {
        Self {
            rows: self.rows.split_off_mut(..len).unwrap_or_default(),
            columns: self.columns.split_off_mut(..len).unwrap_or_default(),
            values: self.values.split_off_mut(..len).unwrap_or_default(),
        }
    }

    /// Groups a whole bucket by row, and turns zeros into the `ends` of its rows. It starts at `first`.
    fn order(self, first: u32, ends: &mut [u32], scratch: &mut Vec<(u32, V)>) {
        self.rows.iter().for_each(|&row| ends[usize::from(row)] += 1);
        let (in_order, mut total) = (self.rows.is_sorted(), first);
        for end in ends.iter_mut() {
            let start = total;
            total += *end;
            *end = if in_order { total } else { start };
        }
        if in_order {
            return;
        }
        scratch.clear();
        scratch.extend(self.columns.iter().copied().zip(self.values.iter().copied()));
        for (&row, &entry) in self.rows.iter().zip(&*scratch) {
            let end = &mut ends[usize::from(row)];
            let at = (*end - first) as usize;
            (self.columns[at], self.values[at]) = entry;
            *end += 1;
        }
    }
}
