//! The `sparse` family.

#![cfg(feature = "sparse")]

mod csr;
mod matrices;
mod model;
mod product;
mod values;
