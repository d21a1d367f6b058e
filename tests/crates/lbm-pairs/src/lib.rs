//! The generated launchers.

kernelsmith::include_kernels!();
