//! The back ends that have a driver, on every device that is found.

mod interop;
mod launch;
mod memory;
mod offline;
mod process;

use std::io::Write;

use kernelsmith::{BackendKind, Device, testing};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The devices of both back ends.
fn devices() -> Vec<Device> {
    [BackendKind::Hip, BackendKind::OpenCl].into_iter().flat_map(testing::devices).collect()
}

/// Says, past the capture of output, why a test did nothing.
fn skip(reason: impl std::fmt::Display) -> Result {
    Ok(writeln!(std::io::stderr(), "skipped: {reason}")?)
}
