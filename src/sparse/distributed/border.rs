//! The entries of a rank's rows that lie in other ranks' columns, and their part of a product.

use std::ops::Range;

use super::{Halo, Numbering};
use crate::kernels::sparse::border::{Add, AddArgs, Pick, PickArgs};
use crate::sparse::{Format, Matrix};
use crate::{Buffer, Device, Readable, Real, Result, Writable};

/// Compressed rows on the host, in any order within a row.
pub(crate) struct Block<T> {
    pub row_start: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<T>,
}

/// What [`Block::cut`] takes out.
pub(crate) struct Outside<T> {
    /// The rows that have such entries, and those entries by ghost.
    rows: Vec<u32>,
    block: Block<T>,
    /// Where each stood among all entries.
    pub places: Vec<u32>,
}

impl<T> Outside<T> {
    /// The longest run of the `count` rows that has no such entries.
    pub fn longest_gap(&self, count: usize) -> Range<usize> {
        let rows = || self.rows.iter().map(|&row| row as usize);
        let starts = [0].into_iter().chain(rows().map(|row| row + 1));
        starts
            .zip(rows().chain([count]))
            .map(|(start, end)| start..end)
            .max_by_key(Range::len)
            .unwrap_or(0..0)
    }
}

impl<T: Real> Block<T> {
    /// Takes out the entries in the columns from `own` on, which are ghosts.
    pub fn cut(&mut self, own: usize) -> Outside<T> {
        let mut block = Self { row_start: vec![0], columns: Vec::new(), values: Vec::new() };
        let (mut rows, mut places, mut start) = (Vec::new(), Vec::new(), 0);
        for (row, end) in self.row_start[1..].iter_mut().enumerate() {
            for at in start..*end as usize {
                let (column, value) = (self.columns[at], self.values[at]);
                if let Some(ghost) = column.checked_sub(own as u32) {
                    block.columns.push(ghost);
                    block.values.push(value);
                    places.push(at as u32);
                } else {
                    (self.columns[at - places.len()], self.values[at - places.len()]) =
                        (column, value);
                }
            }
            let taken = places.len() as u32;
            if block.row_start.last() != Some(&taken) {
                block.row_start.push(taken);
                rows.push(row as u32);
            }
            (start, *end) = (*end as usize, *end - taken);
        }
        self.columns.truncate(start - places.len());
        self.values.truncate(start - places.len());
        Outside { rows, block, places }
    }
}

pub(crate) struct Border<T: Real> {
    /// A row for each of `rows`, and a column for each ghost.
    pub matrix: Matrix<T>,
    pub rows: Buffer<u32>,
    halo: Halo,
    exports: Buffer<u32>,
    /// The elements that leave and arrive, on the device and on the host.
    packed: (Buffer<T>, Vec<T>),
    ghosts: (Buffer<T>, Vec<T>),
    terms: Buffer<T>,
    no_weights: Buffer<T>,
    pub pick: Pick<T>,
    add: Add<T>,
}

impl<T: Real> Border<T> {
    /// Collective.
    pub fn new(device: &Device, columns: &Numbering, outside: &Outside<T>) -> Result<Self> {
        let (halo, Outside { rows, block, .. }) = (Halo::new(columns)?, outside);
        let staged = |len| device.zeros(len).map(|buffer| (buffer, vec![T::ZERO; len]));
        let Block { row_start, columns, values } = block;
        let (count, ghosts) = (rows.len(), halo.ghosts());
        Ok(Self {
            matrix: Matrix::from_slices(
                device,
                count,
                ghosts,
                row_start,
                columns,
                values,
                Format::Csr,
            )?,
            rows: device.upload(rows)?,
            exports: device.upload(&halo.exports)?,
            packed: staged(halo.exports.len())?,
            ghosts: staged(ghosts)?,
            terms: device.zeros(count)?,
            no_weights: device.zeros(0)?,
            pick: Pick::load(device)?,
            add: Add::load(device)?,
            halo,
        })
    }

    /// Exchanges the halo of `x` while `interior` runs, and queues the product with it.
    ///
    /// # Safety
    /// `x` has an element for each own column.
    pub unsafe fn multiply(
        &mut self,
        x: &dyn Readable<T>,
        interior: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let Self { packed, ghosts, .. } = self;
        // SAFETY: the exports are own columns.
        unsafe { self.pick.launch(PickArgs { places: &self.exports, x, picked: &mut packed.0 }) }?;
        packed.0.read(&mut packed.1)?;
        self.halo.exchange((&packed.1, &mut ghosts.1), 1, interior)?;
        ghosts.0.write(&ghosts.1)?;
        self.matrix.multiply(&ghosts.0, &mut self.terms)
    }

    /// Queues `y += gain weights p`, where `p` is that product.
    ///
    /// # Safety
    /// `y` has an element for each own row.
    pub unsafe fn add(
        &self,
        gain: T,
        weights: Option<&Buffer<T>>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        let (rows, terms, weights) = (&self.rows, &self.terms, weights.unwrap_or(&self.no_weights));
        // SAFETY: `cut` has listed own rows, each once.
        unsafe { self.add.launch(AddArgs { rows, terms, gain, weights, y }) }
    }
}
