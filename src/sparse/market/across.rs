//! Reading one file on several ranks, so that none holds all of it.
//!
//! Every rank goes through the file's bytes, but they take turns at parsing its blocks of lines. They
//! then send each entry to the owner of its row.

use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::Entries;
use super::piece::Triplet;
use crate::ranks::Ranks;
use crate::sparse::{Csr, Numbering};
use crate::{Error, Real, Result};

/// A row and a column, and the bits of a value.
type Packed = [u64; 2];

impl<T: Real> Entries<T> {
    /// Reads a file with all ranks. Each gets some of the entries, from any rows; its
    /// [`count`](Self::count) and [`triplets`](Self::triplets) are those of its share.
    pub fn read_across(ranks: &Ranks, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        ranks.together(|| {
            if ranks.size() > 1 && path.metadata().is_ok_and(|is| !is.is_file() && !is.is_dir()) {
                let problem = "every rank reads it, so it must be a file and not a pipe";
                return Err(Error::Invalid(format!("{}: {problem}", path.display())));
            }
            // Each machine may have a copy of its own. A rank without one says so below.
            if !ranks.any(!path.is_file())? {
                let bytes = path.metadata().map_or(0, |file| file.len());
                let things = format!("files for {}", path.display());
                ranks.check_alike(&things, format_args!("{bytes} bytes"))?;
            }
            Self::open(path, ranks)
        })
    }

    /// This rank's rows of the matrix, with the columns of the whole. The ranks get consecutive rows
    /// with about equally many entries.
    pub fn into_own_rows(self) -> Result<(Range<u64>, Csr<T>)> {
        let (ranks, cols) = (self.ranks().clone(), self.cols());
        if ranks.size() == 1 {
            return Ok((0..self.rows() as u64, self.into_csr()?));
        }
        ranks.together(|| {
            let rows = self.balance()?;
            let pieces = self.deal(&rows, |row, column| (row, column))?;
            Ok((rows.own(), Csr::from_triplet_pieces(rows.count(), cols, &pieces)?))
        })
    }

    /// As [`into_vector`](Self::into_vector), but only the next `len` elements after those of the
    /// lower ranks.
    pub fn into_own_elements(self, len: usize) -> Result<Vec<T>> {
        let ranks = self.ranks().clone();
        ranks.together(|| {
            let (whole, elements) = (self.vector_len()?, Numbering::new(&ranks, len)?);
            if elements.total() != whole as u64 {
                let wanted = elements.total();
                return Err(
                    self.refuse_size(format!("the vector has {whole} elements, not {wanted}"))
                );
            } else if ranks.size() == 1 {
                return self.into_vector();
            }
            let pieces = self.deal(&elements, |row, column| (row + column, 0))?;
            super::entries::add_up(len, pieces.iter().flatten().map(|&(at, _, x)| (at as usize, x)))
        })
    }

    /// Bisects for the first row of every rank at once.
    fn balance(&self) -> Result<Numbering> {
        let (ranks, size) = (self.ranks(), self.ranks().size());
        let mut rows: Vec<u32> = self.triplets().map(|entry| entry.0 as u32).collect();
        rows.par_sort_unstable();
        let mut total = [rows.len()];
        ranks.sum(&mut total)?;
        let mut bounds = vec![0..self.rows(); size];
        while bounds.iter().any(|bounds| !bounds.is_empty()) {
            let middle = |bounds: &Range<usize>| bounds.start.midpoint(bounds.end);
            let before = |bounds| rows.partition_point(|&row| (row as usize) < middle(bounds));
            let mut counts: Vec<_> = bounds.iter().map(before).collect();
            ranks.sum(&mut counts)?;
            for (rank, (bounds, count)) in bounds.iter_mut().zip(counts).enumerate() {
                match count * size < total[0] * rank {
                    true => bounds.start = middle(bounds) + 1,
                    false => bounds.end = middle(bounds),
                }
            }
        }
        let starts = bounds.iter().map(|bounds| bounds.end).chain([self.rows()]);
        let starts = starts.map(|start| start as u64).collect();
        Ok(Numbering { ranks: ranks.clone(), starts, ghosts: Vec::new() })
    }

    /// Sends each entry to the owner of the row that `place` gives it, who counts rows from 0.
    fn deal(
        self,
        rows: &Numbering,
        place: impl Fn(usize, usize) -> (usize, usize),
    ) -> Result<Vec<Vec<Triplet<T>>>> {
        let mut parcels = vec![Vec::<Packed>::new(); rows.ranks.size()];
        for (row, column, value) in self.triplets() {
            let (row, column) = place(row, column);
            let owner = rows.owner(row as u64);
            let at = (row as u64 - rows.starts[owner]) << 32 | column as u64;
            parcels[owner].push([at, value.to_f64().to_bits()]);
        }
        drop(self);
        let received = rows.ranks.all_to_all(&parcels)?;
        drop(parcels);
        let unpack =
            |[at, bits]: Packed| ((at >> 32) as u32, at as u32, T::from_f64(f64::from_bits(bits)));
        Ok(received.into_iter().map(|parcel| parcel.into_iter().map(unpack).collect()).collect())
    }
}
