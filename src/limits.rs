//! Limits that the generator and the runtime share.

/// The most parameters of a kernel. With a pointer and an offset for each, they fill the 1,024
/// bytes that every OpenCL device allows.
pub(crate) const PARAMETERS: usize = 64;
