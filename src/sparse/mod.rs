//! Sparse matrices, on the host and on a device.

mod assemble;
mod csr;
pub mod model;

pub use csr::{Csr, Index, MAX_INDEX};
