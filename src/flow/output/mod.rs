//! The files of a run.

mod csv;
mod folder;
mod picture;
mod slice;
mod views;
mod vtk;

use std::io::{self, Write};
use std::path::Path;

use crate::ranks::Ranks;
use crate::{Error, Result};

pub use folder::{Existing, default_folder};
pub(super) use folder::{Results, create_folder};
pub use picture::Picture;
pub(super) use slice::draw_slice;
pub(super) use views::Views;
pub(super) use vtk::write_vtk;

/// Has rank 0 `replace` a file. The other ranks run `write` too, to hand over their data.
pub(super) fn write_on_root<W: FnOnce(&mut dyn Write) -> io::Result<()>>(
    ranks: &Ranks,
    replace: fn(&Path, W) -> Result<()>,
    path: &Path,
    write: W,
) -> Result<()> {
    match ranks.is_root() {
        true => replace(path, write),
        false => write(&mut io::sink()).map_err(|error| Error::Invalid(error.to_string())),
    }
}

/// Takes an error of the device through code that writes a file.
pub(super) fn carry(error: Error) -> io::Error {
    io::Error::other(error.to_string())
}
