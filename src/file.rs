//! Writing a file so that nobody ever sees a part of it.

use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result, draft};

/// Lets `write` fill a draft beside `path`, and renames that. After a failure the old file is as it was.
///
/// A link is followed, and permissions are kept. A pipe or a device is written in place.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    draft::replace(path, false, write).map_err(naming(path))
}

/// The same, but the draft is on the disk before it is renamed. One of the two files then outlasts a crash
/// of the machine, and a full disk that the file system reports late.
pub fn replace_durably(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    draft::replace(path, true, write).map_err(naming(path))
}

fn naming(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |source| Error::Io { path: path.to_owned(), source }
}
