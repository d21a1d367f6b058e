//! Matrix Market files of real matrices and vectors, plain or gzipped.
//!
//! ```
//! use kernelsmith::sparse::{Csr, market};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("a.mtx.gz");
//! let a = Csr::from_triplets(2, 2, &[(0, 0, 0.1), (1, 0, -3e-7)])?;
//! market::write_matrix(&path, &a)?;
//! assert_eq!(market::read_matrix::<f64>(&path)?, a);
//! # Ok::<(), kernelsmith::Error>(())
//! ```

mod across;
mod body;
mod entries;
mod header;
mod kind;
mod number;
mod piece;
mod source;
mod write;

use std::io;
use std::path::Path;

pub use entries::Entries;
pub use kind::{Field, Kind, Layout, Symmetry};
pub use write::{write_matrix, write_matrix_as, write_vector};

use super::Csr;
use crate::{Error, Real, Result};

/// Reads a matrix. Its symmetry is expanded, duplicates are added, and explicit zeros stay.
///
/// Rows take memory even when they are empty, so a file that declares over 2²⁴ rows and fewer than one
/// entry for 16 of them is refused. [`Entries`] reads any size.
pub fn read_matrix<T: Real>(path: impl AsRef<Path>) -> Result<Csr<T>> {
    let entries = Entries::read(path)?;
    entries.check_backed(entries.rows())?;
    entries.into_csr()
}

/// Reads a file of one column or one row. Its length has the limit of [`read_matrix`].
pub fn read_vector<T: Real>(path: impl AsRef<Path>) -> Result<Vec<T>> {
    let entries = Entries::read(path)?;
    entries.check_backed(entries.rows().max(entries.cols()))?;
    entries.into_vector()
}

/// Why a file cannot be read.
enum Fault {
    /// A line, counted from 1, and what is wrong with it.
    At(usize, String),
    Io(io::Error),
    /// Memory has run out, or another rank has failed.
    Other(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Fault {
    fn in_file(self, path: &Path) -> Error {
        match self {
            Self::At(line, problem) => {
                Error::Invalid(format!("{}, line {line}: {problem}", path.display()))
            }
            Self::Io(source) => Error::Io { path: path.to_owned(), source },
            Self::Other(error) => error,
        }
    }
}
