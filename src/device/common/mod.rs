//! What the back ends with a driver share.

mod recycler;
mod staging;

pub(super) use recycler::Recycler;
pub(super) use staging::{Fence, Link, Staging};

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

/// Whether the process has loaded a library with each of these in its path. Only Linux tells.
pub(super) fn has_loaded(names: &[&str]) -> bool {
    std::fs::read_to_string("/proc/self/maps")
        .is_ok_and(|maps| names.iter().all(|name| maps.contains(name)))
}

/// Why hipRTC or OpenCL is refused when the other is already loaded. Both would register the same
/// options with the system's LLVM, which then aborts.
pub(super) const LLVM_CLASH: &str =
    "this system's hipRTC and PoCL share one LLVM, and cannot be used in one process";
