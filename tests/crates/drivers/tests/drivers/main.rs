//! The back ends that have a driver, on every device that is found.

mod interop;
mod launch;
mod memory;
mod offline;
mod process;

use std::ffi::OsString;
use std::io::Write;
use std::sync::LazyLock;

use kernelsmith::{BackendKind, Device, testing};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The drivers that the environment names. Some loaders cut that variable up in place when they
/// start, so children need it as it was before.
static OPENCL_DRIVERS: LazyLock<Option<OsString>> =
    LazyLock::new(|| std::env::var_os("OCL_ICD_FILENAMES"));

/// The devices of both back ends.
fn devices() -> Vec<Device> {
    LazyLock::force(&OPENCL_DRIVERS);
    [BackendKind::Hip, BackendKind::OpenCl].into_iter().flat_map(testing::devices).collect()
}

/// Says, past the capture of output, why a test did nothing.
fn skip(reason: impl std::fmt::Display) -> Result {
    Ok(writeln!(std::io::stderr(), "skipped: {reason}")?)
}
