//! [`Csr`](super::Csr) from the matrices of other crates, each behind the feature of its name.

#[cfg(feature = "faer")]
mod faer;
#[cfg(feature = "sprs")]
mod sprs;

use super::Csr;
use super::csr::check_size;
use crate::{Real, Result};

/// The matrix with `count` entries, each a row, a column and a value.
fn from_entries<T: Real>(
    (rows, cols): (usize, usize),
    count: usize,
    entries: impl Iterator<Item = (usize, usize, T)>,
) -> Result<Csr<T>> {
    check_size(rows, cols, count)?;
    let narrow = super::csr::saturate::<usize>;
    let mut triplets = Vec::with_capacity(count);
    triplets.extend(entries.map(|(row, column, value)| (narrow(row), narrow(column), value)));
    Csr::from_triplets(rows, cols, &triplets)
}
