//! Kernels that use each part of the spec format.
//!
//! The bindings compile beside structs with C's layout:
//!
//! ```
//! use test_outside::{Particle, Push};
//! kernelsmith::include_kernels!();
//! # fn main() {}
//! ```
//!
//! They do not, if two fields have changed places:
//!
//! ```compile_fail,E0080
//! use test_outside::Particle;
//! #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
//! #[repr(C)]
//! pub struct Push { step: f32, padding: i16, kind: i16 }
//! kernelsmith::include_kernels!();
//! # fn main() {}
//! ```

#![deny(missing_docs)]

use bytemuck::{Pod, Zeroable};

kernelsmith::include_kernels!();

/// The `Particle` of `particle.h`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Particle {
    pub position: [f32; 4],
    pub type_: u8,
    pub gap: [u8; 7],
    pub mass: f64,
    pub tags: [i32; 2],
    pub tail: [u8; 8],
}

/// The `Push` of `particle.h`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Push {
    pub step: f32,
    pub kind: i16,
    pub tail: i16,
}
