//! A rank's rows of a matrix on the host, and what set-up passes between ranks.

use std::iter::from_fn;

use super::plain::{Plain, longest_row};
use crate::amg::level::Sparse;
use crate::sparse::{
    Block, Border, Csr, DistributedMatrix, Format, Halo, Matrix, Numbering, Planned,
};
use crate::{Device, Real, Result};

/// A row and a column of the whole matrix, and the bits of a value.
type Entry = [u64; 3];

pub(super) struct Band<T> {
    /// Its columns are those that `columns` sees.
    pub csr: Csr<T>,
    pub columns: Numbering,
}

impl<T: Real> Band<T> {
    /// Copies a rank's rows from its device. Ghosts come in whole blocks.
    pub fn download(a: &DistributedMatrix<T>, block: usize) -> Result<Self> {
        let (columns, mut outside) = (a.numbering().clone(), Vec::new());
        if let Some(border) = a.border() {
            let rows = border.rows.to_vec()?;
            let global =
                |(row, ghost, value): (usize, usize, T)| (rows[row], columns.ghosts[ghost], value);
            outside.extend(border.matrix.to_csr()?.triplets().map(global));
        }
        let rows = columns.count();
        Self { csr: a.interior().to_csr()?, columns }.rebuilt(rows, rows, outside, block)
    }

    /// The first `kept` rows, in a band of `rows`, plus entries by local row and global column. It sees
    /// only the blocks of ghosts that it refers to.
    pub fn rebuilt(
        &self,
        kept: usize,
        rows: usize,
        extra: Vec<(u32, u64, T)>,
        block: usize,
    ) -> Result<Self> {
        let used = self.csr.columns()[..self.csr.row_start()[kept] as usize].iter();
        let own = self.columns.count() as u32;
        let used = used.filter(|&&column| column >= own).map(|&column| self.columns.global(column));
        let columns = self.columns.seeing(used.chain(extra.iter().map(|entry| entry.1)), block)?;
        Ok(Self { csr: self.merged(kept, rows, extra, &columns)?, columns })
    }

    /// The same in a given numbering, which must see every column.
    pub fn merged(
        &self,
        kept: usize,
        rows: usize,
        mut extra: Vec<(u32, u64, T)>,
        to: &Numbering,
    ) -> Result<Csr<T>> {
        let local = |column| to.local(column).expect("the numbering sees every column");
        let (starts, own) = (&self.csr.row_start()[..=kept], to.count() as u32);
        let (old_columns, old_values) = (self.csr.columns(), self.csr.values());
        let room = starts[kept] as usize + extra.len();
        crate::sparse::check_size(rows, to.seen(), room)?;
        extra.sort_by_key(|entry| entry.0);
        let (mut columns, mut values) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let (mut row_start, mut extra) =
            (Vec::with_capacity(rows + 1), extra.into_iter().peekable());
        // Most rows stay as they are, and are copied in long runs.
        let (mut copied, mut line) = (0, Vec::new());
        for row in 0..=rows {
            let [start, end] = [row, row + 1].map(|row| starts[row.min(kept)] as usize);
            row_start.push((columns.len() + start - copied) as u32);
            let is_here = |entry: &(u32, u64, T)| row < rows && entry.0 as usize == row;
            let reaches_out = start < end && old_columns[end - 1] >= own;
            if !(row == rows || reaches_out || extra.peek().is_some_and(is_here)) {
                continue;
            }
            columns.extend_from_slice(&old_columns[copied..start]);
            values.extend_from_slice(&old_values[copied..start]);
            let old = (start..end).map(|at| (self.columns.global(old_columns[at]), old_values[at]));
            let new = from_fn(|| extra.next_if(is_here)).map(|(_, column, value)| (column, value));
            line.extend(old.chain(new).map(|(column, value)| (local(column), value)));
            line.sort_by_key(|entry| entry.0);
            for terms in line.chunk_by(|a, b| a.0 == b.0) {
                columns.push(terms[0].0);
                values.push(terms.iter().fold(T::ZERO, |sum, term| sum + term.1));
            }
            line.clear();
            copied = end;
        }
        // SAFETY: a row is either as it was, with own columns alone, or has been sorted above.
        Ok(unsafe { Csr::from_sorted(to.seen(), (row_start, columns, values)) })
    }

    /// Without the rows from `count` on.
    pub fn first_rows(self, count: usize) -> Self {
        let (mut row_start, mut columns, mut values) = self.csr.into_vecs();
        row_start.truncate(count + 1);
        columns.truncate(row_start[count] as usize);
        values.truncate(columns.len());
        // SAFETY: the rows that are left are as they were.
        let csr = unsafe { Csr::from_sorted(self.columns.seen(), (row_start, columns, values)) };
        Self { csr, ..self }
    }

    /// The entries of a row that `rows` numbers.
    fn entries(&self, rows: &Numbering, row: u32) -> impl Iterator<Item = Entry> {
        let ((columns, values), row) = (self.csr.row(row as usize), rows.global(row));
        let entry = move |(&column, value): (&u32, &T)| {
            [row, self.columns.global(column), value.to_f64().to_bits()]
        };
        columns.iter().zip(values).map(entry)
    }

    /// Sends each entry to its rank. Gives those that came for rows that `rows` sees.
    fn post(
        rows: &Numbering,
        entries: impl Iterator<Item = (usize, Entry)>,
    ) -> Result<Vec<(u32, u64, T)>> {
        let mut parcels = vec![Vec::new(); rows.ranks.size()];
        entries.for_each(|(to, entry)| parcels[to].push(entry));
        let place = |[row, column, bits]: Entry| {
            Some((rows.local(row)?, column, T::from_f64(f64::from_bits(bits))))
        };
        Ok(rows.ranks.all_to_all(&parcels)?.into_iter().flatten().filter_map(place).collect())
    }

    /// Its own rows, and below them those of the ghosts of `rows`, from their owners.
    pub fn with_ghost_rows(&self, rows: &Numbering, halo: &Halo) -> Result<Self> {
        let wanted = halo.targets.iter().flat_map(|(to, part)| {
            let entries =
                halo.exports[part.clone()].iter().flat_map(|&row| self.entries(rows, row));
            entries.map(|entry| (*to, entry))
        });
        self.rebuilt(rows.count(), rows.seen(), Self::post(rows, wanted)?, 1)
    }

    /// Adds the rows of the ghosts of `rows` to those of their owners.
    pub fn sent_home(&self, rows: &Numbering, block: usize) -> Result<Self> {
        let ghosts = (rows.count()..rows.seen()).flat_map(|row| self.entries(rows, row as u32));
        let received = Self::post(rows, ghosts.map(|entry| (rows.owner(entry[0]), entry)))?;
        self.rebuilt(rows.count(), rows.count(), received, block)
    }

    /// A square matrix with a row for each ghost too. That has its diagonal, and its couplings to this
    /// rank, so the strength and the symmetry of every own coupling can be judged.
    pub fn overlapped(&self, halo: &Halo) -> Result<Csr<T>> {
        let (all, own) = (&self.columns, self.columns.count());
        let reaches_out =
            |&row: &usize| self.csr.row(row).0.last().is_some_and(|&last| last as usize >= own);
        let entries = (0..own).filter(reaches_out).flat_map(|row| self.entries(all, row as u32));
        let outside = entries.filter(|entry| !all.own().contains(&entry[1]));
        let mut extra = Self::post(all, outside.map(|entry| (all.owner(entry[1]), entry)))?;
        let mut diagonal = self.diagonal();
        halo.extend(&mut diagonal, 1)?;
        extra.extend((own..all.seen()).map(|at| (at as u32, all.global(at as u32), diagonal[at])));
        self.merged(own, all.seen(), extra, all)
    }

    pub fn diagonal(&self) -> Vec<T> {
        let entry = |row: usize| {
            let (columns, values) = self.csr.row(row);
            columns.binary_search(&(row as u32)).map_or(T::ZERO, |at| values[at])
        };
        (0..self.csr.rows()).map(entry).collect()
    }

    /// All ranks' rows of a small square matrix.
    pub fn gathered(&self) -> Result<Vec<(u64, u64, T)>> {
        let all = &self.columns;
        let own: Vec<_> = (0..all.count() as u32).flat_map(|row| self.entries(all, row)).collect();
        let triplet = |[row, column, bits]: Entry| (row, column, T::from_f64(f64::from_bits(bits)));
        Ok(all.ranks.all_gather(&own)?.into_iter().flatten().map(triplet).collect())
    }

    /// The entries of all ranks.
    pub fn total_entries(&self) -> Result<usize> {
        let mut entries = [self.csr.entries()];
        self.columns.ranks.sum(&mut entries).map(|()| entries[0])
    }

    /// As a matrix of the cycle, in slices if it is `sliced`.
    pub fn upload<H: Real>(self, device: &Device, sliced: bool) -> Result<Sparse<H>> {
        let own = self.columns.count();
        let (row_start, columns, values) = self.csr.cast::<H>().into_vecs();
        let mut block = Block { row_start, columns, values };
        let border = Border::new(device, &self.columns, &block.cut(own))?;
        // SAFETY: `cut` has kept the order of the rows, and their own columns alone.
        let interior =
            unsafe { Csr::from_sorted(own, (block.row_start, block.columns, block.values)) };
        let sparse = if sliced {
            let longest = longest_row(&interior);
            let matrix = Matrix::from_csr(device, interior, Format::SlicedEll)?;
            let planned = Planned { pattern: matrix.shared_pattern(), longest };
            Sparse { planned, matrix, product: None, border: None }
        } else {
            let Plain { planned, values } = Plain::upload(device, &interior)?;
            Sparse::new(planned, values)?
        };
        Ok(Sparse { border: Some(Box::new(border)), ..sparse })
    }
}
