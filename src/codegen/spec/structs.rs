//! Reading `[structs]`: the C structs that a spec shares with Rust.

use super::super::diagnostic::suggestion;
use super::super::text::Line;
use super::node::Node;
use super::{
    Field, Struct, StructSource, c_type, rust_field, rust_type, split_lanes, stored_lanes,
};
use crate::scalar::ScalarType;

pub(super) const KEYS: &[&str] = &["rust", "fields"];

pub(super) fn read(node: Node<'_>, header: &[Line], others: &[&str]) -> Option<Struct> {
    let name = node.key_name();
    node.accept(name.check_everywhere("a struct"))?;
    let table = node.table(KEYS);
    if header.is_empty() {
        return node.fail(format!("the struct `{}` needs a `header` that declares it", node.key));
    }
    let Some(rust) = table.get("rust") else {
        table.forbid(&["fields"], "needs `rust`, the path of your own type");
        return node.accept(super::super::shared_structs::generate(&name, header, others));
    };
    let path = rust.string()?;
    if !path
        .split("::")
        .skip(usize::from(path.starts_with("::")))
        .all(|part| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
    {
        return rust.fail(format!("`{path}` is no Rust path, such as `crate::Particle`"));
    }
    // OpenCL aligns each scalar and vector to its own size.
    let (mut end, mut alignment) = (0usize, 1);
    let mut fields: Vec<Field> = Vec::new();
    for field in table.require("fields")?.entries() {
        node.accept(field.key_name().check_identifier("a field"))?;
        let (size, count, types) = field_type(field)?;
        let offset = end.next_multiple_of(size);
        (end, alignment) = (offset + size * count, alignment.max(size));
        fields.push(Field {
            name: field.key.to_owned(),
            rust_name: rust_field(field.key),
            offset,
            types: Some(types),
        });
    }
    if fields.is_empty() {
        return node.fail(format!("the struct `{}` has no fields", node.key));
    }
    Some(Struct {
        name,
        rust: StructSource::Path(path),
        bytes: end.next_multiple_of(alignment),
        fields,
    })
}

/// The element size, the element count, and the C and Rust types of `f32`, `f32x4` or `f32[3]`.
fn field_type(field: Node<'_>) -> Option<(usize, usize, (String, String))> {
    let text = field.string()?;
    let array = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let (element, count) = match array.map(|(element, count)| (element, count.parse::<u16>())) {
        Some((element, Ok(count))) if count > 0 => (element, Some(usize::from(count))),
        _ => (text.as_str(), None),
    };
    let (lane, lanes) = split_lanes(element);
    let Some(scalar) = ScalarType::named(lane) else {
        return field.fail(format!(
            "unknown type `{text}`{}",
            suggestion(lane, ScalarType::ALL.map(|scalar| scalar.name))
        ));
    };
    let (c, rust) = (c_type(scalar, lanes), rust_type(lane, lanes));
    let types = count.map_or((c.clone(), rust.clone()), |count| {
        (format!("{c}[{count}]"), format!("[{rust}; {count}]"))
    });
    Some((scalar.bytes * stored_lanes(lanes), count.unwrap_or(1), types))
}
