//! The places where C++ spells or reads a word of OpenCL C differently.

use super::edits::Edits;
use super::headers::{self, Needs};
use super::names;
use super::outline::Outline;
use super::token::integer;
use super::unit::Unit;

/// Renames what C++ or the prelude has taken, and finds the headers that the names need.
pub(super) fn rewrite(unit: &Unit<'_>, outline: &Outline, needs: &mut Needs, edits: &mut Edits) {
    let source = unit.source;
    let mut own = vec![false; source.names.len()];
    for function in &outline.functions {
        own[unit.name(function.open - 1)] = true;
    }
    let mut renamed = vec![None; source.names.len()];
    let mut seen = vec![[false; 2]; source.names.len()];
    for at in 1..unit.tokens.len() {
        let token = &unit.tokens[at];
        if token.name == 0 {
            if let [b'<', b'<', ..] | [b'>', b'>', ..] = token.text.as_bytes() {
                wrap_shift_count(unit, at, needs, edits);
            }
            continue;
        }
        let portable = unit.is_portable(at);
        if !std::mem::replace(&mut seen[token.name][usize::from(portable)], true) {
            let shadows = own[token.name] && headers::is_built_in_function(token.text);
            if shadows || (portable && (names::is_cpp_keyword(token.text) || token.text == "ks")) {
                renamed[token.name] = Some(source.fresh(format!("{}_", token.text)));
            } else if !own[token.name] {
                needs.add_for(token.text);
            }
        }
        rewrite_keyword(unit, at, edits);
    }
    for token in &source.tokens {
        if let Some(name) = &renamed[token.name] {
            edits.replace(token, name);
        }
    }
    if unit.pastes() {
        needs.add_all();
    }
}

fn rewrite_keyword(unit: &Unit<'_>, at: usize, edits: &mut Edits) {
    let token = &unit.tokens[at];
    match token.text {
        // A back end's own C++ may have static variables, and `auto`.
        "static" if unit.is_portable(at) || unit.parent(at) == 0 => edits.replace(token, ""),
        "auto" if unit.is_portable(at) => edits.replace(token, ""),
        "inline" | "__inline" | "__inline__" | "register" => edits.replace(token, ""),
        "__kernel" | "kernel" => edits.replace(token, ""),
        "_Bool" => edits.replace(token, "bool"),
        "_Alignof" => edits.replace(token, "alignof"),
        "_Static_assert" => edits.replace(token, "static_assert"),
        "__asm__" => edits.replace(token, "asm"),
        // The prelude's `char` is signed, and its overloads know no third type.
        "signed" | "unsigned" if unit.text(at + 1) == "char" => {
            edits.replace(token, "");
            edits.replace(
                &unit.tokens[at + 1],
                if token.text == "signed" { "char" } else { "uchar" },
            );
        }
        "__attribute__" if unit.text(at + 1) == "(" && unit.text(at + 2) == "(" => {
            let attributes = unit.arguments(at + 2);
            let (hints, others): (Vec<_>, Vec<_>) = attributes.into_iter().partition(|it| {
                matches!(
                    unit.text(it.start),
                    "reqd_work_group_size" | "work_group_size_hint" | "vec_type_hint"
                ) || matches!(
                    unit.text(it.start),
                    "opencl_unroll_hint" | "overloadable" | "always_inline" | "noinline"
                )
            });
            if others.is_empty() {
                edits.remove(&unit.tokens[at..unit.after_call(at)]);
            }
            hints.into_iter().for_each(|hint| edits.remove(&unit.tokens[hint]));
        }
        _ => {}
    }
}

/// OpenCL takes a shift's count modulo the width; see `shift.h`.
fn wrap_shift_count(unit: &Unit<'_>, at: usize, needs: &mut Needs, edits: &mut Edits) {
    let small = integer(unit.text(at + 1)).is_some_and(|count| count < 32);
    let alone = match unit.text(at).len() {
        2 => !matches!(unit.text(at + 2), "+" | "-" | "*" | "/" | "%" | "[" | "##"),
        _ => matches!(unit.text(at + 2), ";" | "," | ")"),
    };
    if !(small && alone) && unit.is_portable(at) {
        needs.add("shift.h");
        let token = &unit.tokens[at];
        edits.append(
            token,
            if token.text.len() == 3 {
                " ks::count() ="
            } else if token.text == "<<" {
                " ks_by <<"
            } else {
                " ks_by >>"
            },
        );
    }
}

/// Removes the pragmas that only OpenCL knows. Gives whether they leave contraction on.
pub(super) fn remove_pragmas(unit: &Unit<'_>, live: &[Option<bool>], edits: &mut Edits) -> bool {
    let mut contract = true;
    for directive in
        unit.source.directives.iter().filter(|directive| live[directive.start] != Some(false))
    {
        if let ("pragma", [first, rest @ ..]) = unit.source.directive(directive)
            && first.text == "OPENCL"
        {
            contract &=
                !matches!(rest, [what, how] if what.text == "FP_CONTRACT" && how.text == "OFF");
            edits.remove(&unit.source.tokens[directive.clone()]);
        }
    }
    contract
}
