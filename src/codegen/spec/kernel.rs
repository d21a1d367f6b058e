//! Reading a `[[kernel]]` table.

use super::super::files::Snippet;
use super::args::{self, formula};
use super::node::{Node, Table};
use super::read::Reader;
use super::{Code, Kernel, Named};

#[rustfmt::skip]
pub(super) const KEYS: &[&str] = &[
    "name", "doc", "args", "body", "file", "source", "entry", "defines", "functions", "range", "group", "strided",
    "groups-per-unit", "requires", "safe", "contract", "axes", "constants", "tune", "data", "feature", "host",
];

pub(super) fn read(reader: &Reader<'_>, node: Node<'_>) -> Option<Kernel> {
    let table = node.table(KEYS);
    let wrapped = table.get("source").is_some();
    let args = table.list("args", |arg| args::read(arg, wrapped)).unwrap_or_default();
    let range = table.require("range").and_then(|_| table.list("range", formula));
    let group = table.list("group", formula).unwrap_or_default();
    let strided = table.flag("strided", false);
    check_shape(&table, strided);
    let name = table.require("name")?.named()?;
    // The C function gets a suffix, so only Rust's keywords stand in the way of a wrapped one.
    node.accept(if wrapped {
        name.check_identifier("a kernel")
    } else {
        name.check_everywhere("a kernel")
    });
    Some(Kernel {
        doc: table.doc(),
        args,
        group,
        strided,
        groups_per_unit: table.get("groups-per-unit").and_then(formula),
        requires: table.list("requires", formula).unwrap_or_default(),
        safe: table.flag("safe", false),
        contract: table.flag("contract", true),
        axes: table.list("axes", Node::named),
        constants: table.list("constants", Node::named),
        tune: table.list("tune", Node::named).unwrap_or_default(),
        data: table.get("data").map(Node::variables).unwrap_or_default(),
        feature: reader.feature(&table),
        host: reader.host(&table),
        code: code(reader, &table, &name)?,
        range: range?,
        name,
    })
}

fn check_shape(table: &Table<'_>, strided: bool) -> Option<()> {
    let range = table.get("range")?;
    let dimensions = range.items().len();
    if !(1..=3).contains(&dimensions) || (strided && dimensions > 1) {
        let allowed =
            if strided { "1 dimension, as the kernel is strided" } else { "1 to 3 dimensions" };
        return range.fail(format!("`range` must have {allowed}, but has {dimensions}"));
    }
    let group = table.get("group").filter(|group| group.items().len() != dimensions)?;
    group.fail(format!(
        "`group` has {} dimensions, but `range` has {dimensions}",
        group.items().len()
    ))
}

fn code(reader: &Reader<'_>, table: &Table<'_>, name: &Named) -> Option<Code> {
    let node = table
        .one_of(&["body", "file", "source"])
        .or_else(|| table.missing("`body`, `file` or `source`"))?;
    if node.key == "source" {
        table.forbid(&["functions"], "cannot go with `source`, which is used unchanged");
        let entry = table.get("entry").map_or_else(|| Some(name.clone()), Node::named)?;
        node.accept(entry.check_identifier("a kernel"))?;
        return Some(Code::Wrapped {
            source: reader.file(node)?,
            entry,
            defines: table.map("defines", define),
        });
    }
    table.forbid(&["entry", "defines"], "needs `source`");
    let body = if node.key == "body" { node.snippet() } else { reader.file(node) };
    Some(Code::Body { functions: table.get("functions").and_then(Node::snippet), body: body? })
}

/// A `-D` switch. `true` defines the name as 1, and `false` leaves it undefined.
fn define(node: Node<'_>) -> Option<(std::sync::Arc<str>, Snippet)> {
    node.accept(node.key_name().check_identifier("a macro"))?;
    let text = match node.json()? {
        serde_json::Value::String(template) if !template.contains('\n') => template,
        value if value.is_number() || value.is_boolean() => value.to_string(),
        _ => {
            return node.fail(format!(
                "`{}` must be a number, a boolean or a string of one line",
                node.key
            ));
        }
    };
    let place = node.place();
    Some((node.key.into(), Snippet { text: text.into(), last_line: place.line, place }))
}
