//! Compiling kernels with no GPU present.
