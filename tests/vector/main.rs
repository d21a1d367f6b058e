//! The vector family, on every device.

#![cfg(feature = "vector")]

mod allocation;
mod checks;
mod elementwise;
mod huge;
mod prefix;
mod reduce;
mod support;
mod usage;
