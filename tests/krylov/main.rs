//! The `krylov` family.

#![cfg(feature = "krylov")]

mod faults;
mod glimpse;
#[path = "../sparse/matrices.rs"]
mod matrices;
mod methods;
mod operators;
mod reference;
mod reuse;
mod support;
