//! The `flow` family, and its command.

#![cfg(feature = "flow")]

#[cfg(all(feature = "cli", feature = "host"))]
mod command;
mod fuzz;
mod geometry;
mod input;
mod meshes;
mod physics;
mod published;
mod restarts;
mod results;
mod support;
mod validation;
