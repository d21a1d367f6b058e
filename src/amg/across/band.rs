//! A rank's rows of a matrix on the host, and what set-up passes between ranks.

use crate::amg::level::Sparse;
use crate::kernels::sparse::multiply::Accumulate;
use crate::sparse::{
    Block, Border, Csr, DistributedMatrix, Format, Halo, Matrix, Numbering, Pattern, Planned,
    Planner, Rows, Terms,
};
use crate::{Buffer, Device, Real, Result};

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
        let own = to.count();
        extra.sort_by_key(|entry| entry.0);
        let room = self.csr.row_start()[kept] as usize + extra.len();
        crate::sparse::check_size(rows, to.seen(), room)?;
        let (mut columns, mut values) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let (mut row_start, mut extra) = (vec![0], extra.into_iter().peekable());
        for row in 0..rows {
            if row < kept {
                let old = self.csr.row(row);
                let ghosts =
                    old.0.iter().rev().take_while(|&&column| column as usize >= own).count();
                let (inside, outside) = old.0.split_at(old.0.len() - ghosts);
                columns.extend_from_slice(inside);
                columns.extend(outside.iter().map(|&column| local(self.columns.global(column))));
                values.extend_from_slice(old.1);
            }
            while let Some((_, column, value)) = extra.next_if(|entry| entry.0 as usize == row) {
                columns.push(local(column));
                values.push(value);
            }
            row_start.push(columns.len() as u32);
        }
        Csr::from_vecs(rows, to.seen(), row_start, columns, values)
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
        let (rows, own) = (self.csr.rows(), self.columns.count());
        let (row_start, columns, values) = self.csr.cast::<H>().into_vecs();
        let mut block = Block { row_start, columns, values };
        let border = Border::new(device, &self.columns, &block.cut(own))?;
        let interior = Csr::from_vecs(rows, own, block.row_start, block.columns, block.values)?;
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

/// Compressed rows on the device, as the sparse product takes them.
pub(super) struct Plain<T> {
    pub planned: Planned,
    pub values: Buffer<T>,
}

impl<T: Real> Plain<T> {
    pub fn upload(device: &Device, csr: &Csr<T>) -> Result<Self> {
        let (row_start, columns) = (device.upload(csr.row_start())?, device.upload(csr.columns())?);
        // SAFETY: a `Csr` is valid and sorted.
        let pattern = unsafe { Pattern::new(csr.cols(), row_start, columns) }.into();
        let planned = Planned { pattern, longest: longest_row(csr) };
        Ok(Self { planned, values: device.upload(csr.values())? })
    }

    pub fn download(self) -> Result<Csr<T>> {
        let pattern = &self.planned.pattern;
        let (row_start, columns) = (pattern.row_start().to_vec()?, pattern.columns().to_vec()?);
        Csr::from_vecs(pattern.rows(), pattern.cols(), row_start, columns, self.values.to_vec()?)
    }

    pub fn times(&self, right: Self, planner: &mut Planner) -> Result<Self> {
        let (device, left) = (self.values.device(), Rows::from(&self.planned));
        let planned = planner.product(left, (&right.planned).into())?;
        let (mut values, kernel) =
            (device.zeros(planned.pattern.entries())?, Accumulate::<T, T, T>::load(device)?);
        let terms = Terms::all(left, &right.planned.pattern, &planned);
        // SAFETY: the product was planned from these patterns, and all the values are there.
        unsafe { terms.sum(&kernel, &self.values, &right.values, &mut values) }?;
        Ok(Self { planned, values })
    }
}

fn longest_row<T: Real>(csr: &Csr<T>) -> u32 {
    csr.row_start().windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
}
