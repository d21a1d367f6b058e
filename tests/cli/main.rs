//! The `kernelsmith` command, run as a user runs it.

#![cfg(feature = "cli")]

mod check;
mod inspect;
mod new;
mod schema;
mod support;
mod vector;
