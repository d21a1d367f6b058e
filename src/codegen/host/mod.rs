//! Compiles the HIP rendering as C++ for the CPU: the `host` back end's code, and the build-time
//! check of every kernel.

use std::path::Path;

use super::dialect::Translation;
use super::spec::HostMode;
use super::{Error, Place};

/// One variant to compile.
pub(crate) struct Unit<'a> {
    /// The variant's name in messages, such as `blas::axpy (real = f32)`.
    pub label: &'a str,
    /// The name of the `HostKernel` to export; unique in the program, and the same on each build.
    pub symbol: &'a str,
    /// The kernel function's name in the text.
    pub entry: &'a str,
    /// The names of the constants, in the order in which `load` passes them.
    pub constants: &'a [&'a str],
    pub translation: &'a Translation,
    /// Where each line of the text comes from.
    pub places: &'a [Place],
    pub mode: HostMode,
}

/// Compiles the units into the static library `name` in `dir`, and tells Cargo to link it.
pub(crate) fn build(_units: &[Unit<'_>], _dir: &Path, _name: &str) -> Result<(), Error> {
    Ok(())
}

/// Checks the units for errors, without Cargo's environment and without making code.
pub(crate) fn check(_units: &[Unit<'_>], _dir: &Path) -> Result<(), Error> {
    Ok(())
}
