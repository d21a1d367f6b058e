//! The `kernelsmith` command, run as a user runs it.

#![cfg(feature = "cli")]

#[cfg(feature = "amg")]
mod amg;
mod check;
#[cfg(feature = "flow")]
mod example;
mod inspect;
#[cfg(all(feature = "krylov", feature = "host"))]
mod krylov;
#[cfg(all(feature = "lbm", feature = "host"))]
mod lbm;
#[cfg(all(feature = "amg", feature = "flow", feature = "host"))]
mod manual;
#[cfg(feature = "sparse")]
mod matrix;
mod new;
mod schema;
#[cfg(feature = "krylov")]
mod solve;
mod support;
mod vector;
