//! The files of a run.

mod csv;
mod folder;
mod picture;
mod slice;
mod views;
mod vtk;

use std::io;

pub use folder::{Existing, default_folder};
pub(super) use folder::{Results, create_folder};
pub use picture::Picture;
pub(super) use slice::draw_slice;
pub(super) use views::Views;
pub(super) use vtk::write_vtk;

/// Takes an error of the device through code that writes a file.
pub(super) fn carry(error: crate::Error) -> io::Error {
    io::Error::other(error.to_string())
}
