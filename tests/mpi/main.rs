//! Jobs of 1 to 4 ranks on this machine, through Open MPI's `mpirun`.

#![cfg(all(feature = "mpi", feature = "cli"))]

#[cfg(all(feature = "lbm", feature = "host"))]
#[path = "../lbm/cases.rs"]
#[allow(dead_code, reason = "the tests of one rank use the rest")]
mod cases;
#[cfg(all(feature = "flow", feature = "host"))]
mod flow;
#[cfg(feature = "lbm")]
mod glimpse;
mod group;
#[cfg(all(feature = "lbm", feature = "host"))]
mod lbm;
#[cfg(feature = "amg")]
#[path = "../amg/problems.rs"]
mod problems;
#[cfg(all(feature = "lbm", feature = "host"))]
#[path = "../lbm/reference.rs"]
#[allow(dead_code, reason = "the tests of one rank use it")]
mod reference;
#[cfg(feature = "amg")]
mod solve_command;
#[cfg(feature = "amg")]
mod solvers;
mod support;
