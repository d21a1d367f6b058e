//! Kernels that probe what a driver does.

kernelsmith::include_kernels!();
