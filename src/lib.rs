//! Write a GPU kernel once, in a TOML spec, and launch it through typed Rust on OpenCL, HIP, CUDA or
//! the CPU.

#![warn(missing_docs)]

// Generated launchers name this crate as outside crates do.
extern crate self as kernelsmith;

#[cfg(feature = "amg")]
pub mod amg;
#[cfg(feature = "codegen")]
pub mod codegen;
pub mod device;
mod element;
mod error;
#[doc(hidden)]
pub mod file;
#[cfg(feature = "flow")]
pub mod flow;
mod formula;
#[cfg(feature = "vector")]
pub mod kernels;
#[cfg(feature = "krylov")]
pub mod krylov;
#[cfg(feature = "lbm")]
pub mod lbm;
mod limits;
pub mod ranks;
mod scalar;
#[cfg(feature = "sparse")]
pub mod sparse;
pub mod testing;
#[cfg(feature = "vector")]
pub mod vector;

pub use bytemuck;
pub use device::{
    BackendKind, Buffer, Device, DeviceInfo, MAX_STRIDED_GROUPS, Readable, Sequence, View, ViewMut,
    Writable,
};
pub use element::{Element, Real, Scalar};
pub use error::{Error, Result};
pub use half::f16;

/// Includes the launchers that [`codegen::generate`] wrote for this crate: a module for each spec.
#[macro_export]
macro_rules! include_kernels {
    () => {
        include!(concat!(env!("OUT_DIR"), "/kernelsmith/kernels.rs"));
    };
}
