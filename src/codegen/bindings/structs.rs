//! A shared C struct as a Rust type, with assertions of its layout.

use super::super::spec::{Struct, StructSource, rust_field};
use super::writer::{Writer, emit};

pub(super) fn write(out: &mut Writer, shared: &Struct) {
    let (name, bytes) = (&shared.name.text, shared.bytes);
    emit!(out, "\n/// The C struct `{name}`.");
    match &shared.rust {
        StructSource::Path(path) => emit!(out, "pub type {name} = {path};"),
        StructSource::Generated(items) => items.lines().for_each(|line| out.verbatim(line)),
    }
    emit!(out, "\nconst _: () = {{");
    emit!(
        out,
        "assert!(::core::mem::size_of::<{name}>() == {bytes}, \"`{name}` takes {bytes} bytes in C\");"
    );
    for field in &shared.fields {
        let (member, offset) = (rust_field(&field.name), field.offset);
        emit!(
            out,
            "assert!(::core::mem::offset_of!({name}, {member}) == {offset}, \"`{name}.{member}` is at byte {offset} in C\");"
        );
        if let Some((_, rust_type)) = &field.types {
            emit!(out, "let _: fn({name}) -> {rust_type} = |value| value.{member};");
        }
    }
    emit!(out, "}};");
}
