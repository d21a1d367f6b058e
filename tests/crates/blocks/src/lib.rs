//! Kernels that are built from the vector family's partials.

kernelsmith::include_kernels!();
