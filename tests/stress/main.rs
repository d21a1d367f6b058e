//! Checks that take long or need a tool, and so run only on request. `docs/testing.md` has the commands.

#![cfg(feature = "vector")]

mod planted;
mod soak;
