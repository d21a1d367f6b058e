//! Write a GPU kernel once, in a TOML spec, and launch it through typed Rust on OpenCL, HIP, CUDA or
//! the CPU.
//!
//! A build script calls [`codegen::generate`] on a folder of specs, and the crate takes in the launchers
//! with [`include_kernels!`]. They run on a [`Device`], over its [`Buffer`]s. The kernel library is built
//! the same way:
//!
//! ```
//! # #[cfg(feature = "vector")] {
//! use kernelsmith::{Device, vector::Vectors};
//!
//! let device = Device::best()?;
//! let x = device.upload(&[3.0f32, 4.0])?;
//! assert_eq!(Vectors::new(&device)?.dot(&x, &x).get()?, 25.0);
//! # }
//! # Ok::<(), kernelsmith::Error>(())
//! ```
//!
//! | Module, and its Cargo feature | What it has |
//! | --- | --- |
//! | [`codegen`] | the generator, for build scripts |
//! | [`vector`] | reductions, element-wise operations and prefix sums |
//! | [`sparse`] | sparse matrices, their products, and Matrix Market files |
//! | [`krylov`] | CG, BiCGStab and GMRES |
//! | [`amg`] | algebraic multigrid |
//! | [`lbm`] | lattice Boltzmann, in lattice units |
//! | [`flow`] | flows in SI units, from a case to forces and pictures |
//!
//! The back ends are the features `host`, `opencl` and `hip`. The manual is the folder `docs/` of the
//! crate's source; start with `first-kernel.md`.

#![deny(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]
// Pages link to the items of other features.
#![cfg_attr(
    not(all(feature = "codegen", feature = "amg", feature = "flow", feature = "mpi")),
    allow(rustdoc::broken_intra_doc_links)
)]

// Generated launchers name this crate as outside crates do.
extern crate self as kernelsmith;

#[cfg(feature = "amg")]
pub mod amg;
#[cfg(feature = "codegen")]
pub mod codegen;
pub mod device;
mod draft;
mod element;
mod error;
#[doc(hidden)]
pub mod file;
#[cfg(feature = "flow")]
pub mod flow;
mod formula;
#[cfg(feature = "vector")]
#[doc(hidden)]
pub mod kernels;
#[cfg(feature = "krylov")]
pub mod krylov;
#[cfg(feature = "lbm")]
pub mod lbm;
mod limits;
mod pages;
pub mod ranks;
mod scalar;
#[cfg(feature = "sparse")]
pub mod sparse;
mod switch;
mod sync;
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
