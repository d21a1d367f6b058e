//! Vector literals and swizzles; see `vector.h`.

use std::cell::OnceCell;

use super::edits::Edits;
use super::names;
use super::outline::Outline;
use super::unit::{MAX_CHAIN, Unit};

const HIDDEN: &str = "this may be a vector literal that macros put together; write its type and its values side by side, as in `(float4)(a, b, c, d)`";

pub(super) fn rewrite(unit: &Unit<'_>, outline: &Outline, edits: &mut Edits) {
    // The position after the last swizzle, and whether it is written.
    let mut chain = (0, false);
    let vectors = OnceCell::new();
    for at in 1..unit.tokens.len() {
        match unit.tokens[at].text.as_bytes() {
            b"(" => rewrite_brackets(unit, outline, at, edits),
            b"." | b"->" => {
                let continued = chain.0 == at;
                let word = unit.text(at + 1);
                let Some(lanes) = lanes(word) else { continue };
                // Where a struct has a member of this name, the variable's declaration decides. A wrong
                // guess does not compile.
                let member = outline.members[unit.name(at + 1)]
                    && !continued
                    && !vectors.get_or_init(|| vector_variables(unit, outline))
                        [variable_before(unit, at)];
                if member || matches!(unit.text(at - 1), "{" | ",") || unit.is_parameter(at + 1) {
                    continue;
                }
                let written = if continued { chain.1 } else { is_written(unit, at) };
                // `x`, `y`, `z` and `w` are true members, of a vector or of anything else.
                if matches!(word, "x" | "y" | "z" | "w") && !(continued && written) {
                    continue;
                }
                let single = !lanes.contains([',', ':']);
                let method = if written && (continued || !single) {
                    "place"
                } else if single {
                    "lane"
                } else {
                    "swizzle"
                };
                // In brackets, the commas cannot split a macro's argument.
                let call = if method == "lane" {
                    format!("lane<{lanes}>()")
                } else {
                    format!("{method}(ks::list<{lanes}>())")
                };
                edits.replace(&unit.tokens[at + 1], call);
                chain = (at + 2, written);
            }
            _ => {}
        }
    }
}

/// For each name, whether it is declared, and only ever with a vector type.
fn vector_variables(unit: &Unit<'_>, outline: &Outline) -> Vec<bool> {
    let mut vectors = vec![None; unit.source.names.len()];
    let parameters =
        outline.functions.iter().flat_map(|it| unit.arguments(it.open)).map(|it| it.start);
    for declaration in
        unit.statement_starts().chain(parameters).filter_map(|at| unit.declaration(at))
    {
        let words = outline.resolve(unit, declaration.specifiers);
        let vector = words.iter().any(|word| names::is_vector(word)) && !words.contains(&"{");
        for it in declaration.declarators {
            *vectors[unit.name(it.name.start)].get_or_insert(true) &= vector;
        }
    }
    vectors.into_iter().map(|vector| vector == Some(true)).collect()
}

/// The name in `name.`, `name[i].` or `name(x).`, or 0.
fn variable_before(unit: &Unit<'_>, dot: usize) -> usize {
    let mut at = dot - 1;
    while matches!(unit.text(at), "]" | ")") {
        at = unit.partner(at) - 1;
    }
    unit.name(at)
}

/// The template arguments for a swizzle, if this word is one.
fn lanes(word: &str) -> Option<String> {
    let lanes: Option<Vec<usize>> = match word.as_bytes() {
        b"lo" | b"hi" | b"even" | b"odd" => return Some(format!("ks::{word}")),
        [b's' | b'S', digits @ ..] => {
            digits.iter().map(|&digit| Some(char::from(digit).to_digit(16)? as usize)).collect()
        }
        letters => letters.iter().map(|&letter| "xyzw".find(char::from(letter))).collect(),
    };
    let lanes = lanes.filter(|lanes| matches!(lanes.len(), 1..=4 | 8 | 16))?;
    Some(lanes.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))
}

/// Whether the chain of members that starts at this dot is assigned to. A write that this misses
/// meets a constant value, and does not compile.
fn is_written(unit: &Unit<'_>, dot: usize) -> bool {
    let (mut start, mut end) = (dot, dot);
    while matches!(unit.text(end), "." | "->") && unit.name(end + 1) != 0 {
        end += 2;
    }
    while matches!(unit.text(start - 1), "." | "->" | "]" | ")") || unit.name(start - 1) != 0 {
        start = unit.partner(start - 1);
    }
    while unit.text(start - 1) == "(" && unit.text(end) == ")" && unit.name(start - 2) == 0 {
        (start, end) = (start - 1, end + 1);
    }
    let after = unit.text(end);
    let assigns = after.ends_with('=') && !matches!(after, "==" | "!=" | "<=" | ">=");
    assigns || matches!(after, "++" | "--") || matches!(unit.text(start - 1), "++" | "--")
}

/// Turns `(float4)(a, b, c, d)` into `float4(a, b, c, d)`, and refuses a list that C++ would take
/// for the comma operator.
fn rewrite_brackets(unit: &Unit<'_>, outline: &Outline, open: usize, edits: &mut Edits) {
    let (close, tokens) = (unit.partner(open), &unit.tokens);
    if close == open {
        return;
    }
    if unit.name(open - 1) != 0 && !matches!(unit.text(open - 1), "return" | "else" | "case") {
        // A macro that ends in a cast, as in `AS(float4)(a, b, c, d)` or `AS_FLOAT4(a, b, c, d)`.
        if let Some(callee) = unit.definition(open - 1)
            && ends_in_cast(unit, callee.body.end - 1)
            && let values = if callee.parameters.is_some() { close + 1 } else { open }
            && unit.text(values) == "("
            && is_list(unit, values)
        {
            edits.fault(&tokens[open], HIDDEN);
        }
        return;
    }
    let name = if unit.text(open + 1) == "const" { open + 2 } else { open + 1 };
    let mut end = unit.after_call(name);
    while unit.text(end) == "##" {
        end += 2;
    }
    let is_cast = unit.name(name) != 0 && end + usize::from(unit.text(end) == "const") == close;
    let vector =
        is_cast && matches!(outline.resolve(unit, name..end)[..], [word] if names::is_vector(word));
    if is_cast && (vector || unit.is_parameter(name)) && expands_to_list(unit, close + 1) {
        edits.fault(&tokens[open], HIDDEN);
    } else if is_cast && unit.text(close + 1) == "(" {
        let is_type = |at| matches!(outline.resolve(unit, at..at + 1)[..], [word] if names::is_scalar(word) || names::is_vector(word));
        let literal = if vector {
            !is_type(close + 2) || unit.text(close + 3) != ")"
        } else {
            !is_type(name) && is_list(unit, close + 1)
        };
        if literal {
            edits.remove(&tokens[open..name]);
            edits.remove(&tokens[end..=close]);
        }
    } else if unit.text(open - 1) != ")"
        && unit.text(open - 2) != "__attribute__"
        && unit.is_portable(open)
    {
        // A comma operator whose left side does nothing is meant as something else.
        let acts = |at: usize| {
            unit.text(at).ends_with('=')
                || matches!(unit.text(at), "++" | "--")
                || (unit.name(at) != 0
                    && !unit.text(at + 1).starts_with([',', '.', '[', '+', '-', '*', '/']))
        };
        let in_macro =
            unit.definition(unit.parent(open).max(1) - 1).is_some() || open > unit.code.end;
        if in_macro
            && let [first, _, ..] = &unit.arguments(open)[..]
            && !first.clone().any(acts)
            && !unit.text(first.start).starts_with('"')
        {
            edits.fault(&tokens[open], HIDDEN);
        }
    }
}

/// Whether a macro's body ends here in a bracketed word.
fn ends_in_cast(unit: &Unit<'_>, last: usize) -> bool {
    let open = unit.partner(last);
    unit.text(last) == ")" && open < last && unit.name(open + 1) != 0 && unit.name(open - 1) == 0
}

/// Whether a macro stands here whose expansion starts with a list in brackets.
fn expands_to_list(unit: &Unit<'_>, at: usize) -> bool {
    let starts = std::iter::successors(Some(at), |&at| Some(unit.definition(at)?.body.start));
    starts.skip(1).take(MAX_CHAIN).any(|at| unit.text(at) == "(" && is_list(unit, at))
}

/// Whether the brackets that open here hold commas, perhaps from a macro.
fn is_list(unit: &Unit<'_>, open: usize) -> bool {
    has_commas(unit, open + 1..unit.partner(open), &mut 256)
}

/// `budget` limits the macros that are followed; past it the answer is yes.
fn has_commas(unit: &Unit<'_>, tokens: std::ops::Range<usize>, budget: &mut usize) -> bool {
    let mut at = tokens.start;
    while at < tokens.end {
        if matches!(unit.text(at), "," | "__VA_ARGS__") {
            return true;
        }
        if let Some(it) = unit.definition(at).filter(|it| !it.body.contains(&at)) {
            *budget = budget.saturating_sub(1);
            if *budget == 0 || has_commas(unit, it.body.clone(), budget) {
                return true;
            }
        }
        at = unit.next(at);
    }
    false
}
