//! Reading a kernel's arguments.

use super::node::{Node, Table};
use super::{Access, Arg, Bound, Kind, Named};
use crate::formula::Formula;

pub(super) const KEYS: &[&str] =
    &["name", "type", "doc", "access", "len", "min-len", "count", "max-count", "local"];
const ACCESSES: &[(&str, Access)] = &[
    ("read", Access::Read),
    ("write", Access::Write),
    ("read-write", Access::ReadWrite),
    ("scratch", Access::Scratch),
];
const OF_BUFFERS: &[&str] = &["len", "min-len", "count", "max-count"];

/// An argument. Those of a wrapped file keep their C names, keywords or not.
pub(super) fn read(node: Node<'_>, wrapped: bool) -> Option<Arg> {
    let table = node.table(KEYS);
    let (name, ty) =
        (table.require("name").and_then(Node::named), table.require("type").and_then(Node::named));
    if wrapped {
        table.forbid(
            &["count", "max-count"],
            "needs a generated signature, so it cannot go with `source`",
        );
    }
    let kind = match table.one_of(&["access", "local"]) {
        Some(access) if access.key == "access" => Kind::Buffer {
            access: access.choice(ACCESSES)?,
            len: bound(&table, "len", "min-len"),
            count: bound(&table, "count", "max-count"),
        },
        other => {
            table.forbid(
                OF_BUFFERS,
                "belongs to a buffer; add `access = \"read\"`, `\"write\"` or `\"read-write\"`",
            );
            other.map_or(Some(Kind::Value), |local| formula(local).map(Kind::Local))?
        }
    };
    let name = name?;
    node.accept(if wrapped {
        name.check_identifier("an argument")
    } else {
        name.check_everywhere("an argument")
    })?;
    Some(Arg { name, ty: ty?, doc: table.doc(), kind })
}

fn bound(table: &Table<'_>, exact: &str, loose: &str) -> Option<Bound> {
    let node = table.one_of(&[exact, loose])?;
    Some(Bound { formula: formula(node)?, exact: node.key == exact })
}

/// A formula that parses, on one line. Its names are checked later.
pub(super) fn formula(node: Node<'_>) -> Option<Named> {
    let written = node.word()?;
    let text = written.text.split_whitespace().collect::<Vec<&str>>().join(" ");
    match Formula::parse(&text) {
        Ok(_) => Some(Named { text, ..written }),
        Err(problem) => {
            node.fail(format!("`{}` has a bad formula, `{text:.60}`: {problem}", node.key))
        }
    }
}
