//! What a function can reach through its calls.

use std::ops::Range;

use super::edits::Edits;
use super::outline::Outline;
use super::unit::Unit;

/// Refuses a function that calls itself, directly or not. No bound on its stack would hold.
pub(super) fn refuse_recursion(unit: &Unit<'_>, outline: &Outline, edits: &mut Edits) {
    // For each name, the calls in each of its definitions.
    let mut definitions: Vec<Vec<Vec<usize>>> = vec![Vec::new(); unit.source.names.len()];
    for it in outline.functions.iter().filter(|it| it.start < unit.code.end) {
        let is_call = |&at: &usize| unit.name(at) != 0 && unit.text(at + 1) == "(";
        let calls = it.body.map(|body| (body..unit.partner(body)).filter(is_call).collect());
        definitions[unit.name(it.open - 1)].extend(calls);
    }
    // An overloaded name may call another of its definitions, so it is not followed.
    let calls_of = |name: usize| match &definitions[name][..] {
        [calls] => calls.iter(),
        _ => [].iter(),
    };
    let (mut seen, mut open) = (vec![false; definitions.len()], vec![false; definitions.len()]);
    let mut path = Vec::new();
    for root in 1..definitions.len() {
        if !std::mem::replace(&mut seen[root], true) {
            open[root] = true;
            path.push((root, calls_of(root)));
        }
        while let Some((caller, calls)) = path.last_mut() {
            let Some(&at) = calls.next() else {
                open[*caller] = false;
                path.pop();
                continue;
            };
            let (callee, token) = (unit.name(at), &unit.tokens[at]);
            if open[callee] {
                edits.fault(token, format!("`{}` calls itself; use a loop", token.text));
            } else if !std::mem::replace(&mut seen[callee], true) {
                open[callee] = true;
                path.push((callee, calls_of(callee)));
            }
        }
    }
}

/// The identifiers that the entry's tokens can reach, through functions and macros.
pub(super) fn reachable<'a>(
    unit: &Unit<'a>,
    outline: &Outline,
    entry: Range<usize>,
) -> Vec<&'a str> {
    let names = &unit.source.names;
    let mut bodies = vec![Vec::new(); names.len()];
    for it in &unit.macros {
        bodies[it.name].push(it.body.clone());
    }
    let mut pending = vec![entry];
    for (it, body) in outline.functions.iter().filter_map(|it| Some((it, it.body?))) {
        let tokens = it.start..unit.partner(body);
        // What a macro defines or names may be called under any name.
        if it.start > unit.code.end
            || unit.name(it.open - 1) == 0
            || unit.definition(it.open - 1).is_some()
        {
            pending.push(1..unit.tokens.len());
        }
        bodies[unit.name(it.open - 1)].push(tokens);
    }
    pending.dedup();
    // What lies between the functions may declare `volatile` types.
    let mut done = unit.code.start;
    for it in outline.functions.iter().take_while(|it| it.start < unit.code.end) {
        pending.push(done..it.start);
        done = unit.next(it.body.unwrap_or(it.open));
    }
    if unit.pastes() {
        pending.push(1..unit.tokens.len());
    }
    let (mut reached, mut words) = (vec![false; names.len()], Vec::new());
    while let Some(tokens) = pending.pop() {
        for token in &unit.tokens[tokens] {
            if !std::mem::replace(&mut reached[token.name], true) {
                words.push(token.text);
                pending.append(&mut bodies[token.name]);
            }
        }
    }
    words
}
