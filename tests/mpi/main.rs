//! Jobs of 1 to 4 ranks on this machine, through Open MPI's `mpirun`.

#![cfg(all(feature = "mpi", feature = "cli"))]

mod group;
mod support;
