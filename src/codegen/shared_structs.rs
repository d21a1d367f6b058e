//! Rust types for the structs of a C header, through bindgen.

use super::Diagnostic;
use super::files::Snippet;
use super::spec::{Named, Struct};

pub(super) fn generate(name: &Named, _headers: &[Snippet]) -> Result<Struct, Diagnostic> {
    Err(name.place.error(format!(
        "the struct `{}` needs `rust` and `fields`, or the `bindgen` feature of the kernelsmith build dependency",
        name.text
    )))
}
