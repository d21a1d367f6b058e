//! The on-disk cache of compiled programs.
