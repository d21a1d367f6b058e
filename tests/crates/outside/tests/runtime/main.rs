mod buffers;
mod checks;
mod format;
mod profile;
mod sequences;
mod structs;
mod threads;
mod tuning;

use test_outside::structs::push as shared;

/// The message of an error that must come.
#[track_caller]
fn refusal<T>(result: kernelsmith::Result<T>, parts: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
