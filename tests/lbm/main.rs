//! The `lbm` family.

#![cfg(feature = "lbm")]

mod agreement;
mod boundaries;
mod cases;
#[cfg(feature = "host")]
mod cpu;
mod large;
mod mass;
mod physics;
mod random;
mod reference;
mod refusals;
mod state;
