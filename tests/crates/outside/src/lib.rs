//! Kernels that use each part of the spec format.

#![deny(missing_docs)]

kernelsmith::include_kernels!();
