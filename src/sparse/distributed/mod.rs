//! A square matrix whose rows are shared out among ranks.
//!
//! A rank keeps the entries in its own columns as an ordinary [`Matrix`], with all that its formats
//! can do, and multiplies by it while the halo travels. The few others are its [`Border`].

mod border;
mod numbering;

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use border::{Block, Border};
pub(crate) use numbering::{Halo, Numbering};
use rayon::prelude::*;

use super::csr::{check_lengths, check_pattern, narrow};
use super::matrix::check_vector;
use super::{Csr, Format, Index, Matrix};
use crate::kernels::sparse::border::{PassOver, PassOverArgs, PickArgs};
use crate::ranks::Ranks;
use crate::sync::lock;
use crate::{Buffer, Device, Error, Readable, Real, Result, Writable};

/// One rank's rows of a square matrix. The ranks have consecutive rows in their order, and each has the
/// elements of a vector that match its rows. A rank may have none.
///
/// It is an operator for the solvers. All ranks must call the constructors and the products together.
///
/// ```
/// use kernelsmith::ranks::Ranks;
/// use kernelsmith::sparse::{DistributedMatrix, Format};
///
/// let ranks = Ranks::single(); // or `Ranks::new(&communicator)?`
/// let (device, own) = (ranks.device(None)?, [ranks.rank() as u64]);
/// let a = DistributedMatrix::from_slices(&ranks, &device, &[0, 1], &own, &[2.0f32], Format::Auto)?;
/// let mut y = device.zeros(1)?;
/// a.multiply(&device.upload(&[3.0])?, &mut y)?;
/// assert_eq!(y.to_vec()?, [6.0]);
/// # Ok::<(), kernelsmith::Error>(())
/// ```
pub struct DistributedMatrix<T: Real> {
    columns: Numbering,
    entries: u64,
    interior: Matrix<T>,
    /// `None` for a single rank.
    rim: Option<Rim<T>>,
}

struct Rim<T: Real> {
    border: Mutex<Border<T>>,
    /// The places of the border's entries among the caller's values, and the others before each.
    places: Buffer<u32>,
    gaps: Buffer<u32>,
    /// The number of the caller's values.
    values: usize,
    /// The longest run of rows without entries in the border.
    #[cfg_attr(not(feature = "krylov"), expect(dead_code))]
    inner: Range<usize>,
}

impl<T: Real> DistributedMatrix<T> {
    /// The matrix of which this rank's row `i` has the entries `row_start[i]..row_start[i + 1]` of
    /// `columns` and `values`. Columns count through the whole matrix, in up to 64 bits. As in
    /// [`Matrix::from_slices`], they come in any order and duplicates are added.
    pub fn from_slices<I: Index, J: Copy + Display + Sync + TryInto<u64>>(
        ranks: &Ranks,
        device: &Device,
        row_start: &[I],
        columns: &[J],
        values: &[T],
        format: Format,
    ) -> Result<Self> {
        ranks.together(|| {
            let rows = row_start.len().saturating_sub(1);
            check_lengths(rows, 0, [row_start.len(), columns.len(), values.len()])?;
            let (numbering, local) = renumber(Numbering::new(ranks, rows)?, columns)?;
            let starts = narrow(row_start);
            check_pattern(numbering.seen(), (&starts, row_start), (&local, &local))?;
            let block = Block { row_start: starts, columns: local, values: values.to_vec() };
            Self::new(device, numbering, block, |Block { row_start, columns, values }| {
                Matrix::from_slices(device, rows, rows, &row_start, &columns, &values, format)
            })
        })
    }

    /// The matrix of which this rank has these rows, with the columns of the whole.
    pub fn from_csr(ranks: &Ranks, device: &Device, own: Csr<T>, format: Format) -> Result<Self> {
        ranks.together(|| {
            let (rows, cols) = (own.rows(), own.cols());
            let numbering = Numbering::new(ranks, rows)?;
            if numbering.total() != cols as u64 {
                let rows = numbering.total();
                let problem = format!("the matrix is {rows} x {cols}, but must be square");
                return Err(Error::Invalid(problem));
            } else if ranks.size() == 1 {
                let (entries, interior) =
                    (own.entries() as u64, Matrix::from_csr(device, own, format)?);
                return Ok(Self { columns: numbering, entries, interior, rim: None });
            }
            let (row_start, global, values) = own.into_vecs();
            let (numbering, columns) = renumber(numbering, &global)?;
            drop(global);
            Self::new(device, numbering, Block { row_start, columns, values }, |own| {
                let own = Csr::from_vecs(rows, rows, own.row_start, own.columns, own.values)?;
                Matrix::from_csr(device, own, format)
            })
        })
    }

    fn new(
        device: &Device,
        columns: Numbering,
        mut block: Block<T>,
        upload: impl FnOnce(Block<T>) -> Result<Matrix<T>>,
    ) -> Result<Self> {
        let (values, outside) = (block.values.len(), block.cut(columns.count()));
        let interior = upload(block)?;
        let mut entries = [interior.entries() as u64];
        let rim = (columns.ranks.size() > 1).then(|| -> Result<_> {
            let border = Border::new(device, &columns, &outside)?;
            entries[0] += border.matrix.entries() as u64;
            let gaps: Vec<_> =
                outside.places.iter().zip(0..).map(|(at, before)| at - before).collect();
            let (places, gaps) = (device.upload(&outside.places)?, device.upload(&gaps)?);
            Ok(Rim {
                border: Mutex::new(border),
                places,
                gaps,
                values,
                inner: outside.longest_gap(columns.count()),
            })
        });
        let rim = rim.transpose()?;
        columns.ranks.sum(&mut entries)?;
        Ok(Self { columns, entries: entries[0], interior, rim })
    }

    /// Changes this rank's values. They come in the order in which the constructor got them.
    pub fn set_values(&mut self, values: &dyn Readable<T>) -> Result<()> {
        let Some(rim) = &mut self.rim else { return self.interior.set_values(values) };
        let (device, border) = (self.interior.device().clone(), rim.border.get_mut());
        let border = border.unwrap_or_else(PoisonError::into_inner);
        check_vector(&device, "the buffer of values", values.view(), rim.values)?;
        let mut parted = device.zeros(rim.values)?;
        let (picked, rest) = &mut parted.split_at_mut(rim.places.len())?;
        // SAFETY: the places are among that many values.
        unsafe { border.pick.launch(PickArgs { places: &rim.places, x: values, picked }) }?;
        PassOver::load(&device)?.launch(PassOverArgs { gaps: &rim.gaps, x: values, rest })?;
        border.matrix.set_values(picked)?;
        self.interior.set_values(rest)
    }

    /// Queues this rank's part of `y = A x`, after an exchange with its neighbours.
    pub fn multiply(&self, x: &dyn Readable<T>, y: &mut dyn Writable<T>) -> Result<()> {
        self.with_border(x, y, T::ONE, |y| self.interior.multiply(x, y))
    }

    /// As [`Matrix::precise_residual`]. What other ranks add to a row has the usual precision.
    pub fn precise_residual(
        &self,
        x: &dyn Readable<T>,
        b: &dyn Readable<T>,
        r: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.with_border(x, r, -T::ONE, |r| self.interior.precise_residual(x, b, r))
    }

    /// Leaves other ranks' part of `A x` in `y`, except in the rows that it gives, which have none.
    #[cfg(feature = "krylov")]
    pub(crate) fn start_product(
        &self,
        x: &dyn Readable<T>,
        y: &mut dyn Writable<T>,
    ) -> Result<[u32; 2]> {
        let inner = self.rim.as_ref().map_or(0..self.interior.rows(), |rim| rim.inner.clone());
        self.with_border(x, y, T::ONE, |y| {
            check_vector(self.device(), "the result", y.view(), self.interior.rows())?;
            y.view_mut().slice_mut(..inner.start)?.fill(T::ZERO)?;
            y.view_mut().slice_mut(inner.end..)?.fill(T::ZERO)
        })?;
        Ok([inner.start as u32, inner.len() as u32])
    }

    /// Has `interior` write `y`, and adds `gain` times the border's product.
    fn with_border(
        &self,
        x: &dyn Readable<T>,
        y: &mut dyn Writable<T>,
        gain: T,
        interior: impl FnOnce(&mut dyn Writable<T>) -> Result<()>,
    ) -> Result<()> {
        let Some(mut border) = self.border() else { return interior(y) };
        self.ranks().together(|| {
            check_vector(self.device(), "x", x.view(), self.interior.rows())?;
            // SAFETY: `x` is checked above, and `y` by the interior.
            unsafe {
                border.multiply(x, || interior(y))?;
                border.add(gain, None, y)
            }
        })
    }

    /// The ranks that share it.
    pub fn ranks(&self) -> &Ranks {
        &self.columns.ranks
    }

    /// This rank's device.
    pub fn device(&self) -> &Device {
        self.interior.device()
    }

    /// This rank's rows.
    pub fn own_rows(&self) -> Range<u64> {
        self.columns.own()
    }

    /// The rows of all ranks.
    pub fn total_rows(&self) -> u64 {
        self.columns.total()
    }

    /// The entries of all ranks, with duplicates counted once.
    pub fn total_entries(&self) -> u64 {
        self.entries
    }

    /// The entries of this rank.
    pub fn own_entries(&self) -> usize {
        self.interior.entries() + self.border().map_or(0, |border| border.matrix.entries())
    }

    /// The elements that this rank receives for a product.
    pub fn halo_len(&self) -> usize {
        self.columns.ghosts.len()
    }

    /// The square block of this rank's rows and columns.
    pub fn interior(&self) -> &Matrix<T> {
        &self.interior
    }

    #[cfg(feature = "amg")]
    pub(crate) fn numbering(&self) -> &Numbering {
        &self.columns
    }

    pub(crate) fn border(&self) -> Option<MutexGuard<'_, Border<T>>> {
        self.rim.as_ref().map(|rim| lock(&rim.border))
    }
}

/// The numbering that sees these columns, and its numbers for them.
fn renumber<J: Copy + Display + Sync + TryInto<u64>>(
    numbering: Numbering,
    columns: &[J],
) -> Result<(Numbering, Vec<u32>)> {
    let (global, total) =
        (|column: &J| (*column).try_into().unwrap_or(u64::MAX), numbering.total());
    if let Some(at) = columns.par_iter().position_first(|column| global(column) >= total) {
        let column = columns[at];
        let problem = format!("entry {at} has column {column}, but the matrix has {total} columns");
        return Err(Error::Invalid(problem));
    }
    let numbering = numbering.seeing(columns.iter().map(global), 1)?;
    let local = |column| numbering.local(global(column)).expect("every column is seen");
    let columns = columns.par_iter().map(local).collect();
    Ok((numbering, columns))
}

impl<T: Real> fmt::Debug for DistributedMatrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (own, total, device) = (self.own_rows(), self.total_rows(), self.device());
        write!(f, "DistributedMatrix<{}>(rows {own:?} of {total}) on {device}", T::NAME)
    }
}
