//! The test of shared structs, with Rust types that bindgen wrote.

kernelsmith::include_kernels!();

#[cfg(test)]
use push as shared;
#[cfg(test)]
#[path = "../../crates/outside/tests/runtime/structs.rs"]
mod structs;
