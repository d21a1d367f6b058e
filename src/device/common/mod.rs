//! What the back ends with a driver share.

mod recycler;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) use recycler::Recycler;

/// The text that a driver compiles: the `macros` that name its back end, then the rest.
pub(super) fn program_text(macros: &[&str], preamble: &str, pieces: &[&str]) -> String {
    let names = ["KS_EMBEDDED"].iter().chain(macros);
    let mut text: String = names.map(|name| format!("#define {name} 1\n")).collect();
    for piece in [preamble].iter().chain(pieces) {
        text.push_str(piece);
        if !text.ends_with('\n') {
            text.push('\n');
        }
    }
    text
}

/// Locks state that stays consistent even if a holder of the lock has panicked.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
