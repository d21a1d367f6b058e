//! Algebraic multigrid, and the sparse product and transpose that it is built on.

#![cfg(feature = "amg")]

mod aggregates;
mod auto;
mod collection;
mod convergence;
mod faults;
#[path = "../market/support.rs"]
#[allow(dead_code, reason = "the tests of the reader use the rest")]
mod files;
mod glimpse;
mod hierarchy;
mod problems;
mod product;
mod refresh;
mod small;
mod support;
