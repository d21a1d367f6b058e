//! What a file holds, before anything is allocated for its rows.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::body::Body;
use super::header::Header;
use super::source::Source;
use super::{Fault, Kind};
use crate::pages::zeroed;
use crate::ranks::Ranks;
use crate::sparse::Csr;
use crate::{Error, Real, Result};

/// The entries of a file. They take memory in proportion to their number, whatever size it declares.
///
/// ```
/// use kernelsmith::sparse::market::Entries;
///
/// let text = "%%MatrixMarket matrix coordinate real symmetric\n2000000000 2000000000 1\n9 1 1.5D+02";
/// let entries = Entries::<f64>::from_reader(text.as_bytes(), "the example")?;
/// assert!(entries.triplets().eq([(8, 0, 150.0), (0, 8, 150.0)]));
/// # Ok::<(), kernelsmith::Error>(())
/// ```
pub struct Entries<T> {
    name: PathBuf,
    header: Header,
    body: Body<T>,
    /// Those that share the entries.
    ranks: Ranks,
}

impl<T: Real> Entries<T> {
    /// Reads a file, or a pipe. Gzip is known by its content.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), &Ranks::single())
    }

    pub(super) fn open(path: &Path, ranks: &Ranks) -> Result<Self> {
        Self::parse(File::open(path).map_err(|error| Fault::Io(error).in_file(path))?, path, ranks)
    }

    /// Reads all of `input`, which needs no buffer. Errors call it `name`.
    pub fn from_reader(input: impl Read + Send, name: impl AsRef<Path>) -> Result<Self> {
        Self::parse(input, name.as_ref(), &Ranks::single())
    }

    fn parse(input: impl Read + Send, name: &Path, ranks: &Ranks) -> Result<Self> {
        let read = |mut source| {
            let header = Header::read(&mut source)?;
            let body = Body::read(&header, source, ranks)?;
            Ok(Self { name: name.to_owned(), header, body, ranks: ranks.clone() })
        };
        Source::new(input).map_err(Fault::Io).and_then(read).map_err(|fault| fault.in_file(name))
    }

    /// The number of rows that the file declares.
    pub fn rows(&self) -> usize {
        self.header.rows
    }

    /// The number of columns that the file declares: 1 for a `vector`.
    pub fn cols(&self) -> usize {
        self.header.cols
    }

    /// The form of the file.
    pub fn kind(&self) -> Kind {
        self.header.kind
    }

    /// The number of [`triplets`](Self::triplets).
    pub fn count(&self) -> usize {
        self.body.slices().map(<[_]>::len).sum()
    }

    /// Each entry's row, column and value. Indices start at 0 and the symmetry is expanded; duplicates
    /// are not yet added.
    pub fn triplets(&self) -> impl Iterator<Item = (usize, usize, T)> {
        self.body.slices().flatten().map(|&(i, j, value)| (i as usize, j as usize, value))
    }

    /// The matrix. It takes 4 bytes for each of the [`rows`](Self::rows), however many they are.
    pub fn into_csr(self) -> Result<Csr<T>> {
        Csr::from_triplet_pieces(self.rows(), self.cols(), &self.body.slices().collect::<Vec<_>>())
    }

    /// The one column or one row, at its full length. Missing entries are zero.
    pub fn into_vector(self) -> Result<Vec<T>> {
        add_up(
            self.vector_len()?,
            self.triplets().map(|(row, column, value)| (row + column, value)),
        )
    }

    pub(super) fn vector_len(&self) -> Result<usize> {
        match (self.rows(), self.cols()) {
            (len, 1) | (1, len) => Ok(len),
            (rows, cols) => {
                Err(self
                    .refuse_size(format!("a vector has one column, but this is {rows} x {cols}")))
            }
        }
    }

    pub(super) fn ranks(&self) -> &Ranks {
        &self.ranks
    }

    /// Refuses to allocate for a huge length that the entries do not bear out.
    pub(super) fn check_backed(&self, len: usize) -> Result<()> {
        let count = self.count();
        if len <= 1 << 24 || len / 16 <= count {
            return Ok(());
        }
        let (rows, cols, plural) = (self.rows(), self.cols(), if count == 1 { "y" } else { "ies" });
        Err(self.refuse_size(format!(
            "the size is {rows} x {cols}, with only {count} entr{plural}; so large and so empty a \
             matrix can be read only as a list of entries"
        )))
    }

    pub(super) fn refuse_size(&self, problem: String) -> Error {
        Fault::At(self.header.line, problem).in_file(&self.name)
    }
}

/// The vector with these entries, each an index and a value.
pub(super) fn add_up<T: Real>(
    len: usize,
    entries: impl Iterator<Item = (usize, T)>,
) -> Result<Vec<T>> {
    let mut vector: Vec<T> = zeroed(len)?;
    for (index, value) in entries {
        let sum = &mut vector[index];
        // Adding to +0 would lose the sign of -0.
        *sum = if *sum == T::ZERO { value } else { *sum + value };
    }
    Ok(vector)
}

impl<T: Real> fmt::Debug for Entries<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Header { rows, cols, kind, .. } = self.header;
        write!(f, "Entries<{}>({rows} x {cols}, {} entries, {kind})", T::NAME, self.count())
    }
}
