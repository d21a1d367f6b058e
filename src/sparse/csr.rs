//! A validated sparse matrix in the host's memory.

use std::fmt::{self, Display};

use rayon::prelude::*;

use super::{assemble, triplets};
use crate::{Error, Real, Result};

/// The most rows, columns or stored entries of a matrix.
pub const MAX_INDEX: usize = i32::MAX as usize;

/// An integer type that can hold indices: any of the primitive ones.
pub trait Index: Copy + Display + Send + Sync + TryInto<u32> {}

impl<I: Copy + Display + Send + Sync + TryInto<u32>> Index for I {}

/// A matrix in compressed sparse rows. The columns of each row ascend, and none comes twice.
///
/// The constructors take entries in any order, add duplicates in the order given, and keep explicit
/// zeros. Indices start at 0.
///
/// ```
/// use kernelsmith::sparse::Csr;
///
/// let a = Csr::from_triplets(2, 3, &[(1, 2, 4.0), (0, 0, 1.0), (1, 2, 0.5)])?;
/// assert_eq!(a.row(1), (&[2][..], &[4.5][..]));
/// # Ok::<(), kernelsmith::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Csr<T> {
    cols: usize,
    row_start: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<T>,
}

impl<T: Real> Csr<T> {
    /// The matrix with these entries, each a row, a column and a value.
    pub fn from_triplets<I: Index>(
        rows: usize,
        cols: usize,
        triplets: &[(I, I, T)],
    ) -> Result<Self> {
        Self::from_triplet_pieces(rows, cols, &[triplets])
    }

    /// As [`from_triplets`](Self::from_triplets), for a list that was made in pieces: by several
    /// threads, say.
    pub fn from_triplet_pieces<I: Index>(
        rows: usize,
        cols: usize,
        pieces: &[impl AsRef<[(I, I, T)]>],
    ) -> Result<Self> {
        let (row_start, columns, values) = triplets::by_row(rows, cols, pieces, |_, value| value)?;
        Ok(Self::from_checked(cols, row_start, columns, values))
    }

    /// The matrix whose row `i` has the entries `row_start[i]..row_start[i + 1]` of `columns` and
    /// `values`.
    pub fn from_slices<I: Index, J: Index>(
        rows: usize,
        cols: usize,
        row_start: &[I],
        columns: &[J],
        values: &[T],
    ) -> Result<Self> {
        check_lengths(rows, cols, [row_start.len(), columns.len(), values.len()])?;
        let (starts, narrow) = (narrow(row_start), narrow(columns));
        check_pattern(cols, (&starts, row_start), (&narrow, columns))?;
        Ok(Self::from_checked(cols, starts, narrow, values.par_iter().copied().collect()))
    }

    /// As [`from_slices`](Self::from_slices), without a copy.
    pub fn from_vecs(
        rows: usize,
        cols: usize,
        row_start: Vec<u32>,
        columns: Vec<u32>,
        values: Vec<T>,
    ) -> Result<Self> {
        check_lengths(rows, cols, [row_start.len(), columns.len(), values.len()])?;
        check_pattern(cols, (&row_start, &row_start), (&columns, &columns))?;
        Ok(Self::from_checked(cols, row_start, columns, values))
    }

    /// As [`from_vecs`](Self::from_vecs), without a check.
    ///
    /// # Safety
    /// That would accept the rows, and find their columns ascending strictly.
    #[cfg(feature = "amg")]
    pub(crate) unsafe fn from_sorted(
        cols: usize,
        (row_start, columns, values): (Vec<u32>, Vec<u32>, Vec<T>),
    ) -> Self {
        Self { cols, row_start, columns, values }
    }

    fn from_checked(
        cols: usize,
        mut row_start: Vec<u32>,
        mut columns: Vec<u32>,
        mut values: Vec<T>,
    ) -> Self {
        assemble::sort_and_merge(&mut row_start, &mut columns, &mut values);
        Self { cols, row_start, columns, values }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_start.len() - 1
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The number of stored entries.
    pub fn entries(&self) -> usize {
        self.values.len()
    }

    /// Where each row starts, and then the number of entries.
    pub fn row_start(&self) -> &[u32] {
        &self.row_start
    }

    /// The column of each entry.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The value of each entry.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The value of each entry, to change.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// Each row's columns, and its values to change.
    #[cfg(feature = "amg")]
    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = (&[u32], &mut [T])> {
        let (columns, mut values) = (&self.columns, &mut self.values[..]);
        self.row_start.windows(2).filter_map(move |ends| {
            let columns = &columns[ends[0] as usize..ends[1] as usize];
            Some((columns, values.split_off_mut(..columns.len())?))
        })
    }

    /// The columns and values of one row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, row: usize) -> (&[u32], &[T]) {
        let range = self.row_start[row] as usize..self.row_start[row + 1] as usize;
        (&self.columns[range.clone()], &self.values[range])
    }

    /// Each entry's row, column and value, row by row.
    pub fn triplets(&self) -> impl Iterator<Item = (usize, usize, T)> {
        (0..self.rows()).flat_map(move |row| {
            let (columns, values) = self.row(row);
            columns.iter().zip(values).map(move |(&column, &value)| (row, column as usize, value))
        })
    }

    /// The row starts, the columns and the values.
    pub fn into_vecs(self) -> (Vec<u32>, Vec<u32>, Vec<T>) {
        (self.row_start, self.columns, self.values)
    }

    /// The same matrix, with each value rounded to the nearest `U`.
    pub fn cast<U: Real>(self) -> Csr<U> {
        let values = self.values.par_iter().map(|value| U::from_f64(value.to_f64())).collect();
        Csr { cols: self.cols, row_start: self.row_start, columns: self.columns, values }
    }

    /// The product with `x`, computed on the host. Each row is added up in order, in `f64`.
    pub fn multiply(&self, x: &[T]) -> Result<Vec<T>> {
        if x.len() != self.cols {
            return Err(Error::Invalid(format!(
                "the vector has {} elements, but the matrix has {} columns",
                x.len(),
                self.cols
            )));
        }
        let row = |row| {
            let (columns, values) = self.row(row);
            let terms = columns.iter().zip(values);
            T::from_f64(terms.fold(0.0, |sum, (&j, a)| sum + a.to_f64() * x[j as usize].to_f64()))
        };
        Ok((0..self.rows()).into_par_iter().with_min_len(4096).map(row).collect())
    }
}

impl<T: Real> fmt::Debug for Csr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Csr<{}>({} x {}, {} entries)", T::NAME, self.rows(), self.cols, self.entries())
    }
}

/// An index as a `u32`, or a value past every limit if it is none.
#[inline]
pub(super) fn saturate<I: Index>(index: I) -> u32 {
    index.try_into().unwrap_or(u32::MAX)
}

pub(super) fn narrow<I: Index>(indices: &[I]) -> Vec<u32> {
    indices.par_iter().map(|&index| saturate(index)).collect()
}

/// Refuses a matrix that is past [`MAX_INDEX`].
pub(crate) fn check_size(rows: usize, cols: usize, entries: usize) -> Result<()> {
    let counts = [(rows, "rows"), (cols, "columns"), (entries, "entries")];
    match counts.into_iter().find(|&(count, _)| count > MAX_INDEX) {
        None => Ok(()),
        Some((count, what)) => Err(Error::Invalid(format!(
            "the matrix has {count} {what}, but indices have 32 bits: the limit is {MAX_INDEX}"
        ))),
    }
}

/// Checks the lengths of the row starts, the columns and the values.
pub(super) fn check_lengths(
    rows: usize,
    cols: usize,
    [starts, columns, values]: [usize; 3],
) -> Result<()> {
    check_size(rows, cols, columns)?;
    let problem = if starts != rows + 1 {
        format!("there are {starts} row starts, but {rows} rows need {}", rows + 1)
    } else if columns != values {
        format!("there are {columns} column indices, but {values} values")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem))
}

/// Checks the row starts and the columns. Each comes narrowed, and as it was given.
pub(super) fn check_pattern<I: Index, J: Index>(
    cols: usize,
    (starts, given_starts): (&[u32], &[I]),
    (columns, given_columns): (&[u32], &[J]),
) -> Result<()> {
    let (rows, entries) = (starts.len() - 1, columns.len());
    let disordered = |pair: &[u32]| pair[0] > pair[1] || pair[1] as usize > entries;
    let problem = if starts[0] != 0 {
        format!("the first row starts at {}, but must start at 0", given_starts[0])
    } else if let Some(row) = starts.par_windows(2).position_first(disordered) {
        let [start, end] = [row, row + 1].map(|at| given_starts[at]);
        format!("row {row} has the entries {start}..{end}, which is no range within 0..{entries}")
    } else if starts[rows] as usize != entries {
        format!("the last row ends at {}, but there are {entries} entries", starts[rows])
    } else if let Some(at) = first_outside(columns, cols) {
        let row = starts.partition_point(|&start| start as usize <= at) - 1;
        let column = given_columns[at];
        format!("entry {at}, in row {row}, has column {column}, but the matrix has {cols} columns")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem))
}

fn first_outside(indices: &[u32], limit: usize) -> Option<usize> {
    const BLOCK: usize = 1 << 14;
    let outside = |&index: &u32| index as usize >= limit;
    let has_one = |block: &[u32]| block.iter().copied().max().is_some_and(|most| outside(&most));
    let start = BLOCK * indices.par_chunks(BLOCK).position_first(has_one)?;
    Some(start + indices[start..].iter().position(outside)?)
}
