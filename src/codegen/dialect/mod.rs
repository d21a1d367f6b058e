//! Turns one variant's OpenCL C into the text that each back end compiles.
//!
//! Line `n` of the input is line `n` of both outputs, so that errors can point into the spec.

mod c_forms;
mod calls;
mod checks;
mod condition;
mod declaration;
mod edits;
mod headers;
mod kernel;
mod names;
mod outline;
mod spaces;
#[cfg(test)]
mod tests;
mod token;
mod unit;
mod vectors;
mod words;

use condition::{Target, live_tokens};
use edits::Edits;
use headers::Needs;
pub(crate) use headers::{header, is_built_in_function};
use kernel::Entry;
pub(crate) use names::reserved;
use outline::Outline;
pub(crate) use spaces::Space;
pub(crate) use token::is_odd_space;
use token::{Source, with_plain_spaces};
use unit::Unit;

/// Stands where the written file starts a new line, in the kernel's signature or at the top of its body.
/// A translation cannot do that itself, as it keeps its lines.
pub(crate) const BREAK: &str = "/*KS_BREAK*/";

/// One variant, as OpenCL C with its kernel's signature.
pub(crate) struct Request<'a> {
    pub text: &'a str,
    /// The kernel to launch. The text may hold others.
    pub entry: &'a str,
    /// The names that the text declares with `KS_CONSTANT(type, name)`.
    pub constants: &'a [&'a str],
    /// The groups that must fit one multiprocessor.
    pub groups_per_unit: Option<&'a str>,
}

/// A variant for every back end.
pub(crate) struct Translation {
    pub opencl: Rendering,
    pub hip: Rendering,
    /// The kernel function's name in both renderings. It differs from [`Request::entry`] where a
    /// compiler has taken that name.
    pub entry: String,
    /// The entry's parameters, as the input declares them.
    pub parameters: Vec<Parameter>,
    /// The three sides of the entry's `reqd_work_group_size`, each a number or an expression, with macros
    /// resolved.
    pub group: Option<Vec<String>>,
    /// False if a pragma of the text forbids fusing `a * b + c`.
    pub contract: bool,
    /// Whether the entry can reach a barrier on `host`.
    pub barriers: bool,
    /// Whether the entry can reach atomics or `volatile` memory on `host`.
    pub atomics: bool,
}

/// A parameter of the entry.
pub(crate) struct Parameter {
    pub name: String,
    /// The line of the input, counted from 0.
    pub line: usize,
    /// What a pointer points into; `Private` for a value.
    pub space: Space,
    /// Whether the value, or what a pointer points to, is constant.
    pub is_const: bool,
    /// The type of the value or the elements, such as `uint`, `float4` or `struct body`, with
    /// typedefs and object-like macros resolved. A struct keeps the name that a typedef gives it.
    pub element: String,
}

/// Text, with the headers that must stand before it.
pub(crate) struct Rendering {
    pub headers: Vec<&'static Header>,
    pub text: String,
}

/// A file of `kernel-specs/prelude`. Headers do not include each other.
#[derive(PartialEq, Eq)]
pub(crate) struct Header {
    /// The file's name, such as `math.h`.
    pub name: &'static str,
    pub text: &'static str,
}

/// Something that the dialect refuses.
pub(crate) struct Fault {
    /// The line of the input, counted from 0.
    pub line: usize,
    pub message: String,
}

/// Translates a variant, or gives every fault in it.
pub(crate) fn translate(request: &Request<'_>) -> Result<Translation, Vec<Fault>> {
    let text = with_plain_spaces(request.text);
    let source = Source::new(&text);
    checks::refuse_long_runs(&source).map_err(|fault| vec![fault])?;
    let opencl = live_tokens(&source, Target::OpenCl);
    // One HIP text serves three compilers. Each that reads other branches gets a pass of its own.
    let mut readings = Vec::from(
        [Target::Host, Target::Cuda, Target::Amd].map(|target| live_tokens(&source, target)),
    );
    readings.dedup();

    let (mut edits, mut needs) = (Edits::new(&source), Needs::default());
    let mut first = None;
    for live in &readings {
        let unit = Unit::new(&source, live, &opencl).map_err(|fault| vec![fault])?;
        let outline = Outline::new(&unit);
        let mut own = Edits::new(&source);
        checks::refuse_unsupported(&unit, &outline, &mut own);
        calls::refuse_recursion(&unit, &outline, &mut own);
        checks::refuse_misplaced(&unit, &outline, live, request.constants, &mut own);
        let contract = words::remove_pragmas(&unit, live, &mut own);
        words::rewrite(&unit, &outline, &mut needs, &mut own);
        c_forms::rewrite(&unit, &outline, &mut own);
        if needs.has("vector.h") {
            vectors::rewrite(&unit, &outline, &mut own);
        }
        spaces::rewrite(&unit, &outline, &mut own);
        match Entry::find(&unit, &outline, request.entry) {
            Ok(entry) => {
                entry.rewrite_for_hip(&unit, &outline, request, &mut own);
                if first.is_none() {
                    enclose(&unit, &readings, &mut own);
                    first = Some(describe(&unit, &outline, entry, contract));
                }
            }
            Err(fault) => own.faults.push(fault),
        }
        edits.merge(own);
    }
    match first {
        Some(translation) if edits.faults.is_empty() => Ok(Translation {
            hip: Rendering { headers: needs.headers(), text: edits.render(&source) },
            ..translation
        }),
        _ => {
            edits.faults.sort_by(|a, b| (a.line, &a.message).cmp(&(b.line, &b.message)));
            edits.faults.dedup_by(|a, b| (a.line, &a.message) == (b.line, &b.message));
            Err(edits.faults)
        }
    }
}

/// The lines, counted from 0, on which a directive starts outside a comment.
pub(crate) fn directive_lines(text: &str) -> Vec<usize> {
    let text = with_plain_spaces(text);
    let source = Source::new(&text);
    source.directives.iter().map(|directive| source.tokens[directive.start].line).collect()
}

/// Gives the code a namespace, in which its names hide those of a GPU's compiler.
fn enclose(unit: &Unit<'_>, readings: &[Vec<Option<bool>>], edits: &mut Edits) {
    let always = |at: &usize| {
        unit.parent(*at) == 0
            && readings.iter().all(|live| live[unit.tokens[*at].index] == Some(true))
    };
    let (first, last) = (unit.code.start, unit.code.end - 1);
    let same = |tokens: std::ops::Range<usize>| {
        tokens
            .into_iter()
            .all(|index| readings.iter().all(|live| live[index] == readings[0][index]))
    };
    if always(&first)
        && always(&last)
        && same(0..unit.tokens[first].index)
        && same(unit.tokens[last].index..unit.source.tokens.len())
    {
        edits.prepend(&unit.tokens[first], "KS_BEGIN ");
        edits.append(&unit.tokens[last], " KS_END");
    }
}

/// All of a translation but its HIP rendering, from the host's reading of the text.
fn describe(unit: &Unit<'_>, outline: &Outline, entry: Entry<'_>, contract: bool) -> Translation {
    let mut edits = Edits::new(unit.source);
    entry.rewrite_for_opencl(unit, outline, &mut edits);
    let reached = calls::reachable(unit, outline, entry.function.start..unit.partner(entry.body));
    Translation {
        opencl: Rendering { headers: vec![&headers::OPENCL], text: edits.render(unit.source) },
        hip: Rendering { headers: Vec::new(), text: String::new() },
        group: entry.group(unit, outline),
        entry: entry.name,
        parameters: entry.parameters,
        contract,
        barriers: reached.iter().any(|word| matches!(*word, "barrier" | "wait_group_events")),
        atomics: reached.iter().any(|word| *word == "volatile" || is_atomic(word)),
    }
}

/// Whether this names one of OpenCL's atomics, a C++ compiler's, or a function built on them.
fn is_atomic(word: &str) -> bool {
    ["atom_", "atomic_", "__atomic_", "__sync_"].iter().any(|prefix| word.starts_with(prefix))
}
