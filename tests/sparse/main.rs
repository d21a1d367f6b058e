//! The `sparse` family.

#![cfg(feature = "sparse")]

mod csr;
mod model;
