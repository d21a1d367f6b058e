//! Sparse matrices, on the host and on a device.

mod assemble;
mod blocks;
#[cfg(any(feature = "faer", feature = "sprs"))]
mod convert;
mod csr;
mod distributed;
mod format;
mod layout;
pub mod market;
mod matrix;
pub mod model;
mod multiply;
mod multiply_pattern;
mod pattern;
mod precise;
mod product;
mod shape;
mod slices;
mod stamp;
#[cfg(feature = "amg")]
mod storage;
mod transpose;
mod triplets;

pub use csr::{Csr, Index, MAX_INDEX};
pub use distributed::DistributedMatrix;
pub(crate) use distributed::Numbering;
#[cfg(feature = "amg")]
pub(crate) use distributed::{Block, Border, Halo};
pub use format::Format;
pub use matrix::Matrix;
#[cfg(feature = "amg")]
pub(crate) use multiply::Terms;
pub(crate) use multiply_pattern::{Planned, Planner, Rows};
pub(crate) use pattern::Pattern;
pub(crate) use product::Product;
pub(crate) use shape::{Shape, load_shaped};
pub use stamp::Stamp;
#[cfg(feature = "krylov")]
pub(crate) use {csr::check_size, format::by_name, matrix::check_vector};
