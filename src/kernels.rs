//! The launchers of the kernel library, generated from `kernel-specs/`: a module for each spec.

crate::include_kernels!();
