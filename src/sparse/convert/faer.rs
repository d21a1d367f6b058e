//! From faer's sparse matrices, by rows or by columns, also with gaps between those or out of order.

use faer::sparse::{SparseColMat, SparseColMatRef, SparseRowMat, SparseRowMatRef};

use super::from_entries;
use crate::sparse::Csr;
use crate::{Error, Real, Result};

macro_rules! conversions {
    ($($owned:ident, $view:ident;)*) => {$(
        impl<I: faer::Index, T: Real> TryFrom<$view<'_, I, T>> for Csr<T> {
            type Error = Error;

            fn try_from(matrix: $view<'_, I, T>) -> Result<Self> {
                let entries = matrix.triplet_iter().map(|entry| (entry.row, entry.col, *entry.val));
                from_entries(matrix.shape(), matrix.compute_nnz(), entries)
            }
        }

        impl<I: faer::Index, T: Real> TryFrom<&$owned<I, T>> for Csr<T> {
            type Error = Error;

            fn try_from(matrix: &$owned<I, T>) -> Result<Self> {
                Self::try_from($view::new(matrix.symbolic(), matrix.val()))
            }
        }
    )*};
}

conversions! {
    SparseRowMat, SparseRowMatRef;
    SparseColMat, SparseColMatRef;
}
