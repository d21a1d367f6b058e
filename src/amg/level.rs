//! One level of a hierarchy: its matrix, its vectors, and the way to the next.

use std::ops::Range;
use std::sync::Arc;

use crate::sparse::{Border, Csr, Matrix, Pattern, Planned, Product, Rows};
use crate::{Buffer, Device, Real, Result};

/// A row is a hub if it is longer than this, and this many times the mean. A hub stays out of the
/// smoothing of the prolongator, which would make the next level dense.
const HUB_LENGTH: usize = 128;
const HUB_RATIO: usize = 16;
/// A longer hub has no strong couplings in either direction, as one work-item would walk them.
pub(super) const WEAK_LENGTH: u32 = 4096;
/// Such a hub is a giant if it has more than one in this many of all entries. So there are few, and
/// they are left to the smoother: one group would take long over their products.
const MOST_GIANTS: usize = 256;

/// A matrix of a hierarchy. All have compressed rows, but the finest may end up in slices.
pub(super) struct Sparse<H: Real> {
    pub planned: Planned,
    pub matrix: Matrix<H>,
    /// Loaded at its first use.
    pub product: Option<Product<H>>,
    /// Across ranks, its entries in the columns of others.
    pub border: Option<Box<Border<H>>>,
}

impl<H: Real> Sparse<H> {
    /// Compressed rows.
    ///
    /// # Safety
    /// The values must be written before they are read.
    pub unsafe fn blank(planned: Planned) -> Result<Self> {
        let pattern = &planned.pattern;
        // SAFETY: the caller vouches for it.
        let values = unsafe { pattern.device().uninitialized(pattern.entries()) }?;
        Self::new(planned, values)
    }

    pub fn new(planned: Planned, values: Buffer<H>) -> Result<Self> {
        assert_eq!(values.len(), planned.pattern.entries());
        // SAFETY: checked above.
        let matrix =
            unsafe { Matrix::in_rows(Arc::clone(&planned.pattern), planned.longest, values) }?;
        Ok(Self { planned, matrix, product: None, border: None })
    }

    pub fn pattern(&self) -> &Pattern {
        &self.planned.pattern
    }

    pub fn rows(&self) -> Rows<'_> {
        (&self.planned).into()
    }

    /// The values of compressed rows.
    pub fn values(&self) -> &Buffer<H> {
        self.matrix.values_in_rows().expect("a level is sliced only after its coarsening")
    }

    pub fn to_csr(&self) -> Result<Csr<f64>> {
        Ok(self.matrix.to_csr()?.cast())
    }
}

/// Consecutive rows of a level, which the Galerkin product takes at one time.
pub(super) struct Piece {
    pub rows: Range<u32>,
    pub entries: Range<usize>,
}

impl Piece {
    /// Cuts a pattern into at most `count` pieces with equally many rows.
    pub fn split(pattern: &Pattern, count: usize) -> Result<Vec<Self>> {
        let (rows, count) = (pattern.rows(), count.min(pattern.rows()).max(1));
        let mut from = (0, 0);
        let piece = |index: usize| {
            let row = (rows as u64 * index as u64 / count as u64) as usize;
            let entry = match row == rows {
                true => pattern.entries(),
                false => pattern.row_start().get(row)? as usize,
            };
            let (first_row, first_entry) = std::mem::replace(&mut from, (row as u32, entry));
            Ok(Self { rows: first_row..row as u32, entries: first_entry..entry })
        };
        (1..=count).map(piece).collect()
    }
}

/// What leads from a level to the next.
pub(super) struct Transfer<H: Real> {
    pub prolongator: Sparse<H>,
    pub restrictor: Sparse<H>,
    /// The pattern of the level's matrix times the prolongator.
    pub halfway: Planned,
}

/// What a level has in the type of the cycle.
pub(super) struct Level<H: Real> {
    pub matrix: Sparse<H>,
    /// The smoother's diagonal.
    pub weights: Buffer<H>,
    /// The weight of a Jacobi smoother, or 0 for l1 weights.
    pub jacobi: H,
    /// A longer row is a hub.
    pub hub_length: u32,
    /// A longer row is in no aggregate. It is at least `hub_length`.
    pub giant_length: u32,
    /// While it is coarsened across ranks, its last rows are those of other ranks.
    pub ghosts: usize,
    pub b: Buffer<H>,
    /// The solution. During set-up, the diagonal to the power of -1/2.
    pub x: Buffer<H>,
    /// Its partner in a smoothing step. During set-up, each row's strongest coupling.
    pub y: Buffer<H>,
    pub transfer: Option<Transfer<H>>,
}

impl<H: Real> Level<H> {
    /// A level that a [`Filler`](super::fill::Filler) has yet to fill, whose nodes have `block` rows.
    pub fn new(planned: Planned, block: usize) -> Result<Self> {
        let pattern = &planned.pattern;
        let (device, rows) = (pattern.device().clone(), pattern.rows());
        let hub = (HUB_RATIO * Rows::from(&planned).mean()).max(HUB_LENGTH);
        let giant = hub.max(WEAK_LENGTH as usize).max(pattern.entries() / MOST_GIANTS);
        let length = |length: usize| length.try_into().unwrap_or(u32::MAX);
        // SAFETY: the filler writes the values, the weights, `x` and `y`, and a cycle starts with `b`.
        unsafe {
            Ok(Self {
                matrix: Sparse::blank(planned)?,
                weights: device.uninitialized(rows)?,
                jacobi: H::ZERO,
                hub_length: length(hub),
                // A node is aggregated whole.
                giant_length: if block == 1 { length(giant) } else { u32::MAX },
                ghosts: 0,
                b: device.uninitialized(rows)?,
                x: device.uninitialized(rows)?,
                y: device.uninitialized(rows)?,
                transfer: None,
            })
        }
    }

    /// A level for the cycle alone.
    pub fn around(matrix: Sparse<H>, weights: Buffer<H>) -> Result<Self> {
        let vector = || weights.device().zeros(weights.len());
        let (b, x, y, jacobi) = (vector()?, vector()?, vector()?, H::ZERO);
        Ok(Self {
            matrix,
            weights,
            jacobi,
            hub_length: 0,
            giant_length: 0,
            ghosts: 0,
            b,
            x,
            y,
            transfer: None,
        })
    }

    pub fn rows(&self) -> usize {
        self.b.len()
    }

    pub fn entries(&self) -> usize {
        self.matrix.pattern().entries()
    }

    /// The rows that count in the Galerkin product.
    pub fn without_giants(&self) -> Rows<'_> {
        self.matrix.rows().up_to(self.giant_length)
    }

    pub fn device(&self) -> &Device {
        self.b.device()
    }
}
