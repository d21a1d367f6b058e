//! The C interface of a variant that was compiled for the CPU.

/// What a compiled variant exports.
#[derive(Debug)]
#[repr(C)]
pub struct HostKernel {
    _opaque: [u8; 0],
}
