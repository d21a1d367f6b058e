//! The examples of the README and of `docs/`. `tests/cli/manual.rs` has their shell commands.

#![allow(unused_imports, unused_mut, unused_variables, reason = "examples show more than they use")]

#[path = "../../pages.rs"]
mod pages;
mod rules;
mod run;

mod kernels {
    kernelsmith::include_kernels!();
}

include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// The checkout.
fn root() -> &'static std::path::Path {
    std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../.."))
}
