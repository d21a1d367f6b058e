//! A shared C struct as a Rust type, with assertions of its layout.

use super::super::spec::{Struct, StructSource};
use super::writer::{Writer, emit};

pub(super) fn write(out: &mut Writer, shared: &Struct) {
    let (name, bytes) = (&shared.name.text, shared.bytes);
    match &shared.rust {
        StructSource::Path(path) => {
            emit!(out, "\n/// The C struct `{name}`.\npub type {name} = {path};")
        }
        StructSource::Generated(items) => write_generated(out, name, items),
    }
    emit!(out, "\nconst _: () = {{");
    emit!(
        out,
        "assert!(::core::mem::size_of::<{name}>() == {bytes}, \"`{name}` takes {bytes} bytes in C\");"
    );
    for field in &shared.fields {
        let (member, offset) = (&field.rust_name, field.offset);
        emit!(
            out,
            "assert!(::core::mem::offset_of!({name}, {member}) == {offset}, \"`{name}.{member}` is at byte {offset} in C\");"
        );
        match &field.types {
            Some((_, rust_type)) => {
                emit!(out, "let _: fn({name}) -> {rust_type} = |value| value.{member};")
            }
            None => emit!(
                out,
                "let _: fn({name}) -> usize = |value| ks::bytemuck::bytes_of_mut(&mut {{ value.{member} }}).len();"
            ),
        }
    }
    emit!(out, "}};");
}

/// bindgen's items, in a module of their own so that two structs may use the same typedefs.
fn write_generated(out: &mut Writer, name: &str, items: &str) {
    emit!(out, "\n#[allow(missing_docs)]\nmod {name}_c {{\nuse super::*;");
    items.lines().for_each(|line| out.verbatim(line));
    emit!(
        out,
        "}}
        pub use {name}_c::{name};

        // SAFETY: it is `repr(C)`, its padding is spelt out as fields, and each field is asserted to be `Pod`.
        unsafe impl ks::bytemuck::Zeroable for {name} {{}}
        unsafe impl ks::bytemuck::Pod for {name} {{}}"
    );
}
