//! The launchers of the specs in `kernel-specs`, a module for each. The programs are in `src/bin`.

kernelsmith::include_kernels!();
