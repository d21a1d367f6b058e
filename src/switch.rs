//! Environment variables that switch something on.

/// Whether the variable is set to anything but `0` or nothing.
pub(crate) fn is_on(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}
