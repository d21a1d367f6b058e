//! From sprs's compressed matrices and their views, by rows or by columns, and from its triplets.

use std::ops::Deref;

use sprs::{CsMatBase, SpIndex, TriMatI};

use super::from_entries;
use crate::sparse::Csr;
use crate::{Error, Real, Result};

impl<T: Real, I: SpIndex, P: SpIndex, Starts, Indices, Values>
    TryFrom<&CsMatBase<T, I, Starts, Indices, Values, P>> for Csr<T>
where
    Starts: Deref<Target = [P]>,
    Indices: Deref<Target = [I]>,
    Values: Deref<Target = [T]>,
{
    type Error = Error;

    fn try_from(matrix: &CsMatBase<T, I, Starts, Indices, Values, P>) -> Result<Self> {
        let entries = matrix.iter().map(|(&value, (i, j))| (i.index(), j.index(), value));
        from_entries(matrix.shape(), matrix.nnz(), entries)
    }
}

impl<T: Real, I: SpIndex> TryFrom<&TriMatI<T, I>> for Csr<T> {
    type Error = Error;

    fn try_from(matrix: &TriMatI<T, I>) -> Result<Self> {
        let entries = matrix.triplet_iter().map(|(&value, (i, j))| (i.index(), j.index(), value));
        from_entries(matrix.shape(), matrix.nnz(), entries)
    }
}
