//! The forms of C that C++ lacks, or that NVRTC does not take as g++ and clang do.

use super::edits::Edits;
use super::outline::Outline;
use super::unit::Unit;

pub(super) fn rewrite(unit: &Unit<'_>, outline: &Outline, edits: &mut Edits) {
    for at in 1..unit.tokens.len() {
        match unit.tokens[at].text.as_bytes() {
            b"enum" => make_enum_an_int(unit, at, edits),
            b"struct" | b"union" => move_attributes_forward(unit, at, edits),
            b"{" => {
                rewrite_compound_literal(unit, at, edits);
                remove_designators(unit, outline, at, edits);
            }
            _ => {}
        }
    }
    cast_void_pointers(unit, edits);
}

/// NVRTC ignores `packed` after a struct's closing brace.
fn move_attributes_forward(unit: &Unit<'_>, keyword: usize, edits: &mut Edits) {
    let Some(brace) = unit.record_body(keyword) else { return };
    let is_attribute = |at: usize| {
        unit.text(unit.definition(at).map_or(at, |it| it.body.start)) == "__attribute__"
    };
    let (start, mut end) = (unit.next(brace), unit.next(brace));
    while is_attribute(end) {
        end = unit.after_call(end);
    }
    if start < end {
        let attributes = edits.spell(&unit.tokens[start..end]);
        edits.append(&unit.tokens[keyword], &format!(" {attributes}"));
        edits.remove(&unit.tokens[start..end]);
    }
}

/// Turns `(T){a, b}` into `ks::literal<T>{a, b}`.
fn rewrite_compound_literal(unit: &Unit<'_>, brace: usize, edits: &mut Edits) {
    let (open, close) = (unit.partner(brace - 1), brace - 1);
    if unit.text(close) != ")" || open == close {
        return;
    }
    let in_expression =
        unit.text(open - 1) == "return" || (unit.name(open - 1) == 0 && unit.text(open - 1) != ")");
    if in_expression && unit.text(unit.partner(brace) - 1) != ";" {
        if unit.text(close - 1) == "]" {
            edits.fault(
                &unit.tokens[open],
                "a compound literal of an array is not supported; name the array",
            );
        }
        edits.replace(
            &unit.tokens[open],
            if unit.name(open - 1) == 0 { "ks::literal<" } else { " ks::literal<" },
        );
        edits.replace(&unit.tokens[close], ">");
    }
}

/// Turns `{.a = 1, .b = 2}` into `{1, 2}`, where that is sure to mean the same.
fn remove_designators(unit: &Unit<'_>, outline: &Outline, brace: usize, edits: &mut Edits) {
    let is_list = matches!(unit.text(brace - 1), "=" | "," | "{" | ")")
        && unit.text(unit.partner(brace) - 1) != ";";
    let values = if is_list { unit.arguments(brace) } else { Vec::new() };
    let Some(first) = values.iter().find(|it| matches!(unit.text(it.start), "." | "[")) else {
        return;
    };
    let member = |start: usize| {
        (unit.text(start) == "." && unit.text(start + 2) == "=").then(|| unit.name(start + 1))
    };
    let named: Option<Vec<usize>> = values.iter().map(|it| member(it.start)).collect();
    let in_order = named.is_some_and(|named| {
        let candidates = &outline.records[named[0]];
        !candidates.is_empty()
            && candidates.iter().all(|members| {
                members.starts_with(&named) || !named.iter().all(|name| members.contains(name))
            })
    });
    if in_order {
        values.iter().for_each(|it| edits.remove(&unit.tokens[it.start..it.start + 3]));
    } else {
        edits.fault(
            &unit.tokens[first.start],
            "designators must name a struct's members in order, from its first",
        );
    }
}

/// In C, a variable of an enum's type takes any integer.
fn make_enum_an_int(unit: &Unit<'_>, at: usize, edits: &mut Edits) {
    let tokens = &unit.tokens;
    let after = at + 1 + usize::from(unit.name(at + 1) != 0);
    if unit.text(after) != "{" {
        edits.remove(&tokens[at + 1..after]);
        edits.replace(&tokens[at], "int");
    } else if unit.text(at - 1) == "typedef" {
        edits.replace(&tokens[at - 1], "");
        edits.append(&tokens[unit.partner(after)], "; typedef int");
    }
}

/// C lets a `void *` initialise any pointer.
fn cast_void_pointers(unit: &Unit<'_>, edits: &mut Edits) {
    let mut untyped = vec![false; unit.source.names.len()];
    let mut any = false;
    for at in
        (1..unit.tokens.len()).filter(|&at| unit.text(at) == "void" && unit.text(at + 1) == "*")
    {
        any = true;
        untyped[unit.name(at)] = true;
        for it in unit.declaration(at).iter().flat_map(|declaration| &declaration.declarators) {
            untyped[unit.name(it.name.start)] = true;
        }
    }
    for declaration in
        unit.statement_starts().take_while(|_| any).filter_map(|start| unit.declaration(start))
    {
        for it in declaration.declarators.iter().filter(|it| it.star.is_some()) {
            if it.equals == Some(it.name.end)
                && (it.name.end..it.tokens.end).any(|at| untyped[unit.name(at)])
            {
                edits.append(&unit.tokens[it.name.end], " ks::any_pointer(");
                edits.append(&unit.tokens[it.tokens.end - 1], ")");
            }
        }
    }
}
