//! What the dialect refuses.

use super::edits::Edits;
use super::outline::Outline;
use super::token::{Source, Token};
use super::unit::Unit;
use super::{Fault, names};

/// The most names and member signs in a row. The passes look along such a run from each of its tokens.
const MAX_RUN: usize = 4096;

/// Refuses a run past [`MAX_RUN`].
pub(super) fn refuse_long_runs(source: &Source<'_>) -> Result<(), Fault> {
    let in_run = |token: &Token<'_>| token.name != 0 || matches!(token.text, "." | "->");
    match source.tokens.split(|token| !in_run(token)).find(|run| run.len() > MAX_RUN) {
        Some(run) => Err(Fault {
            line: run[0].line,
            message: format!("more than {MAX_RUN} names and `.` stand in a row"),
        }),
        None => Ok(()),
    }
}

/// Refuses the parts of OpenCL C that have no translation.
pub(super) fn refuse_unsupported(unit: &Unit<'_>, outline: &Outline, edits: &mut Edits) {
    let mut settled = vec![false; unit.source.names.len()];
    for function in &outline.functions {
        settled[unit.name(function.open - 1)] = true;
    }
    for at in 1..unit.tokens.len() {
        let token = &unit.tokens[at];
        if token.name == 0 || !unit.is_portable(at) {
            if let Some(extension) = gnu_extension(unit, at).filter(|_| unit.is_portable(at)) {
                edits.fault(
                    token,
                    format!("{extension} is an extension of C that is not supported"),
                );
            }
            continue;
        }
        if !settled[token.name] {
            match names::unsupported(token.text)
                .filter(|_| unit.definition(at).is_none() && outline.typedefs[token.name].is_none())
            {
                // A variable may have such a name.
                Some(_)
                    if unit.text(at + 1) != "("
                        && unit.text(at + 1) != "*"
                        && unit.name(at + 1) == 0 => {}
                Some(reason) => edits.fault(token, format!("`{}`: {reason}", token.text)),
                None => settled[token.name] = true,
            }
        }
        match token.text {
            "half" | "half2" | "half3" | "half4" | "half8" | "half16"
                if at < unit.code.end
                    && !unit.leads_to_pointer(at)
                    && unit.text(unit.declaration_start(at)) != "typedef"
                    && unit.text(at - 2) != "sizeof" =>
            {
                edits.fault(token, "`half` is for storage only; use `vload_half` and `vstore_half` through a pointer");
            }
            "static" if unit.parent(at) != 0 && !declares_constant(unit, outline, at) => {
                edits.fault(token, "a `static` variable is not supported; keep state in a buffer");
            }
            "long" if matches!(unit.text(at + 1), "long" | "double") => {
                edits.fault(
                    token,
                    format!(
                        "`long {}` is no type of OpenCL C; `long` has 64 bits",
                        unit.text(at + 1)
                    ),
                );
            }
            "__VA_ARGS__" => {
                edits.fault(token, "variadic macros are not supported; name each parameter");
            }
            "printf" if prints_vectors(unit.text(at + 2)) => {
                edits.fault(token, "`printf` cannot print a vector; print its components")
            }
            _ => {}
        }
    }
}

fn declares_constant(unit: &Unit<'_>, outline: &Outline, at: usize) -> bool {
    let specifiers =
        unit.declaration(unit.declaration_start(at)).map(|it| outline.resolve(unit, it.specifiers));
    specifiers.is_none_or(|words| {
        words.iter().any(|word| matches!(*word, "const" | "constant" | "__constant"))
    })
}

/// The extension of GNU C that starts at this sign.
fn gnu_extension(unit: &Unit<'_>, at: usize) -> Option<&'static str> {
    match (unit.tokens[at].text.as_bytes(), unit.text(at + 1).as_bytes()) {
        (b"(", b"{") if unit.definition(at - 1).is_none() => Some("a statement in an expression"),
        (b"?", b":") => Some("`?:` without its middle"),
        (b"...", [b'0'..=b'9' | b'\'' | b'A'..=b'Z' | b'a'..=b'z', ..]) => Some("a range of cases"),
        _ => None,
    }
}

fn prints_vectors(format: &str) -> bool {
    let is_flag = |c: char| c.is_ascii_digit() || "-+ #.".contains(c);
    format
        .replace("%%", "")
        .split('%')
        .skip(1)
        .any(|rest| rest.trim_start_matches(is_flag).starts_with('v'))
}

/// Refuses `#include`, and a constant where the host's compiler needs its value.
pub(super) fn refuse_misplaced(
    unit: &Unit<'_>,
    outline: &Outline,
    live: &[Option<bool>],
    constants: &[&str],
    edits: &mut Edits,
) {
    let source = unit.source;
    let holds = constant_holders(unit, constants);
    let refuse = |tokens: &[Token<'_>], place: &str, edits: &mut Edits| {
        let member = |index: usize| index > 0 && matches!(tokens[index - 1].text, "." | "->");
        if let Some((token, name)) = (0..tokens.len())
            .find_map(|at| Some((&tokens[at], holds[tokens[at].name].filter(|_| !member(at))?)))
        {
            edits.fault(token, format!("the constant `{name}` cannot stand in {place}, as its value is not known at build time; use an axis"));
        }
    };
    for directive in
        source.directives.iter().filter(|directive| live[directive.start] != Some(false))
    {
        match source.directive(directive) {
            ("if" | "elif" | "ifdef" | "ifndef", condition) => refuse(condition, "`#if`", edits),
            ("include", [file, ..]) => edits.fault(
                file,
                "`#include` is not supported; put shared code in `functions` or in a partial",
            ),
            _ => {}
        }
    }
    if constants.is_empty() {
        return;
    }
    for tokens in &outline.initialisers {
        refuse(&unit.tokens[tokens.clone()], "an initialiser at file scope", edits);
    }
    for start in unit.statement_starts() {
        let is_type = |at| {
            names::is_scalar(unit.text(at))
                || names::is_vector(unit.text(at))
                || outline.typedefs[unit.name(at)].is_some()
        };
        let Some(declaration) = unit.declaration(start) else { continue };
        // In a macro, `a * b[n]` is a product, and `EACH(k) b[n] = 0` is a loop.
        let after_call = unit.text(declaration.specifiers.end - 1) == ")";
        if (declaration.declarators[0].star.is_none() && !after_call)
            || declaration.specifiers.clone().any(is_type)
        {
            for it in declaration.declarators.iter().filter(|it| unit.text(it.name.end) == "[") {
                let bounds = it.name.end..it.equals.unwrap_or(it.tokens.end);
                if !bounds.clone().any(|at| holds[unit.name(at)].is_some() && unit.is_parameter(at))
                {
                    refuse(&unit.tokens[bounds], "an array bound", edits);
                }
            }
        }
    }
}

/// For each name, a constant that it is or expands to.
fn constant_holders<'c>(unit: &Unit<'_>, constants: &[&'c str]) -> Vec<Option<&'c str>> {
    let mut users = vec![Vec::new(); unit.source.names.len()];
    for it in &unit.macros {
        let free = |&at: &usize| {
            unit.name(at) != 0 && !matches!(unit.text(at - 1), "." | "->") && !unit.is_parameter(at)
        };
        it.body.clone().filter(free).for_each(|at| users[unit.name(at)].push(it.name));
    }
    let mut holds = vec![None; users.len()];
    let mut pending: Vec<_> =
        constants.iter().filter_map(|&name| Some((unit.source.number(name)?, name))).collect();
    while let Some((name, constant)) = pending.pop() {
        if name != 0 && holds[name].replace(constant).is_none() {
            pending.extend(users[name].iter().map(|&user| (user, constant)));
        }
    }
    holds
}
