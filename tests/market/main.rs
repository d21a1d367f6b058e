//! Matrix Market files, and what is made of them.

#![cfg(feature = "sparse")]

mod collection;
#[cfg(any(feature = "faer", feature = "sprs"))]
mod convert;
mod mistakes;
mod mutations;
mod round_trip;
#[cfg(feature = "krylov")]
mod solvers;
mod spellings;
mod support;
