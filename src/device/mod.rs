//! The runtime: devices, buffers, launches and recorded sequences, over three back ends.
//!
//! The everyday types are also at the root of the crate. [`Kernel`] and [`Arguments`] are the
//! untyped layer under the generated launchers.

// With no back end, no device can be made, and nothing reads what is passed to one.
#![cfg_attr(not(all(feature = "host", feature = "opencl", feature = "hip")), allow(dead_code))]

mod arguments;
mod backend;
mod buffer;
mod cache;
#[cfg(any(feature = "opencl", feature = "hip"))]
mod common;
#[cfg(feature = "lbm")]
mod courier;
pub mod definition;
mod grid;
mod handle;
#[cfg(feature = "hip")]
mod hip;
#[cfg(feature = "host")]
mod host;
mod host_abi;
mod info;
pub mod interop;
mod kernel;
mod launch;
#[doc(hidden)]
pub mod offline;
#[cfg(feature = "opencl")]
mod opencl;
mod plan;
mod profile;
mod region;
mod select;
mod sequence;
mod tune;

pub use arguments::Arguments;
pub use buffer::{Buffer, Readable, View, ViewMut, Writable};
#[cfg(feature = "lbm")]
pub(crate) use courier::Courier;
pub use grid::MAX_STRIDED_GROUPS;
pub use handle::{Device, MemoryUse};
#[cfg(all(feature = "host", feature = "mpi"))]
pub(crate) use host::share_processors;
pub use info::{BackendKind, DeviceInfo};
pub use kernel::Kernel;
pub(crate) use profile::SETTING as PROFILE_SETTING;
pub use profile::{KernelProfile, Profile};
pub use sequence::Sequence;
pub use tune::{Candidate, Tuning};
