//! The entry kernel's signature, for each back end.

use std::ops::Range;

use super::edits::Edits;
use super::outline::{Function, Outline};
use super::token::integer;
use super::unit::Unit;
use super::{BREAK, Fault, Parameter, Request, Space, names};
use crate::formula::Formula;

/// The kernel to launch.
pub(super) struct Entry<'o> {
    pub function: &'o Function,
    /// The brace that opens its body.
    pub body: usize,
    /// Its name in the renderings.
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// For each parameter, its tokens and the position of its name.
    places: Vec<(Range<usize>, usize)>,
    /// The three arguments of `reqd_work_group_size`.
    group: Option<Vec<Range<usize>>>,
}

impl<'o> Entry<'o> {
    pub fn find(unit: &Unit<'_>, outline: &'o Outline, name: &str) -> Result<Self, Fault> {
        let kernels = || {
            outline.functions.iter().filter(|it| it.kernel.is_some() && it.start < unit.code.end)
        };
        let mut matching = kernels()
            .filter(|it| unit.text(it.open - 1) == name)
            .filter_map(|it| Some((it, it.body?)));
        let Some((function, body)) = matching.next() else {
            let others: Vec<_> =
                kernels().map(|it| format!("`{}`", unit.text(it.open - 1))).collect();
            let hint = if others.is_empty() {
                "a macro must not make its signature".to_owned()
            } else {
                format!("there is {}", others.join(", "))
            };
            return Err(Fault {
                line: 0,
                message: format!("no `__kernel` function is named `{name}`; {hint}"),
            });
        };
        let fault = |at: usize, message: String| Fault { line: unit.tokens[at].line, message };
        if let Some((again, _)) = matching.next() {
            return Err(fault(
                again.open,
                format!(
                    "the kernel `{name}` is defined twice, or in branches that only the device's compiler decides"
                ),
            ));
        }
        let is_call = |&at: &usize| {
            unit.text(at) == name && unit.text(at + 1) == "(" && unit.text(unit.parent(at)) == "{"
        };
        let taken = names::is_taken_function(name) || names::is_cpp_keyword(name);
        if let Some(at) = unit.code.clone().find(is_call).filter(|_| !taken) {
            return Err(fault(
                at,
                format!(
                    "`{name}` is launched, so it cannot be called too; move its body to a function"
                ),
            ));
        }
        let mut entry = Self {
            function,
            body,
            name: if taken { unit.source.fresh(format!("{name}_kernel")) } else { name.to_owned() },
            parameters: Vec::new(),
            places: Vec::new(),
            group: required_group(unit, function.start..body),
        };
        for tokens in unit
            .arguments(function.open)
            .into_iter()
            .filter(|it| it.len() > 1 || unit.text(it.start) != "void")
        {
            let declaration = unit.declaration(tokens.start);
            let name = declaration
                .map(|it| it.declarators[0].name.start)
                .filter(|&name| unit.definition(name).is_none());
            let parameter = name
                .and_then(|name| Some((name, read_parameter(unit, outline, tokens.start, name)?)));
            let Some((name, parameter)) = parameter else {
                let message = "cannot read this parameter; write its address space, type and name in the signature itself";
                return Err(fault(tokens.start, message.to_owned()));
            };
            entry.parameters.push(parameter);
            entry.places.push((tokens, name));
        }
        Ok(entry)
    }

    /// The three sides of `reqd_work_group_size`, with macros resolved: numbers where they can be
    /// worked out, and else expressions.
    pub fn group(&self, unit: &Unit<'_>, outline: &Outline) -> Option<Vec<String>> {
        let side = |tokens: &Range<usize>| {
            let decimal =
                |word: &str| integer(word).map_or(word.to_owned(), |value| value.to_string());
            let words = outline.resolve(unit, tokens.clone()).into_iter().map(decimal);
            let text = words.collect::<Vec<String>>().join(" ");
            let plain = Formula::parse(&text).ok().filter(|formula| formula.names().is_empty());
            let value = plain.and_then(|formula| formula.size(&|_| 0).ok());
            value.map_or(text, |value| value.to_string())
        };
        Some(self.group.as_ref()?.iter().map(side).collect())
    }

    /// Names the entry, and removes its prototypes, whose parameters no longer match.
    fn rename(&self, unit: &Unit<'_>, outline: &Outline, edits: &mut Edits) {
        let name = self.function.open - 1;
        edits.replace(&unit.tokens[name], &self.name);
        for prototype in outline
            .functions
            .iter()
            .filter(|it| it.body.is_none() && unit.name(it.open - 1) == unit.name(name))
        {
            let end = (prototype.open..unit.code.end)
                .find(|&at| unit.text(at) == ";")
                .map_or(unit.code.end, |at| at + 1);
            edits.remove(&unit.tokens[prototype.start..end]);
        }
    }

    /// Gives each buffer a parameter for its view's offset, and applies it.
    pub fn rewrite_for_opencl(&self, unit: &Unit<'_>, outline: &Outline, edits: &mut Edits) {
        self.rename(unit, outline, edits);
        // PoCL 3 crashes on a function that takes a kernel's local array and is not inlined.
        for it in outline
            .functions
            .iter()
            .filter(|it| it.kernel.is_none() && it.body.is_some() && it.open < unit.code.end)
        {
            let (head, words) = (
                outline.resolve(unit, it.start..it.open),
                outline.resolve(unit, it.open..unit.partner(it.open)),
            );
            if head.contains(&"static")
                && words.iter().any(|word| Space::named(word) == Some(Space::Local))
            {
                edits.prepend(&unit.tokens[it.start], "__attribute__((always_inline)) ");
            }
        }
        let mut offsets = String::new();
        for (parameter, (tokens, name)) in self.parameters.iter().zip(&self.places) {
            let view = match parameter.space {
                Space::Global => "KS_GLOBAL_VIEW",
                Space::Constant => "KS_CONSTANT_VIEW",
                Space::Private | Space::Local => continue,
            };
            // The pointer itself must not be constant.
            for at in (tokens.start..*name)
                .rev()
                .take_while(|&at| names::is_qualifier(unit.last_of_expansion(at)))
            {
                if unit.last_of_expansion(at) == "const" {
                    edits.replace(&unit.tokens[at], "");
                }
            }
            let offset = unit.source.fresh(format!("{}_offset", parameter.name));
            offsets += &format!(",{BREAK}const ulong {offset}");
            edits.append(
                &unit.tokens[self.body],
                &format!("{BREAK}{view}({}, {offset});", parameter.name),
            );
        }
        edits.prepend(&unit.tokens[unit.partner(self.function.open)], &offsets);
    }

    /// Qualifies every function, and turns the entry's local pointers into offsets.
    pub fn rewrite_for_hip(
        &self,
        unit: &Unit<'_>,
        outline: &Outline,
        request: &Request<'_>,
        edits: &mut Edits,
    ) {
        let tokens = &unit.tokens;
        let name = unit.name(self.function.open - 1);
        for it in outline.functions.iter().filter(|it| unit.name(it.open - 1) != name) {
            if !(it.start..it.open).any(|at| matches!(unit.text(at), "KS_FUNCTION" | "__device__"))
            {
                edits.prepend(&tokens[it.start], "KS_FUNCTION ");
            }
        }
        self.rename(unit, outline, edits);
        edits.prepend(&tokens[self.function.start], "KS_KERNEL ");
        if let Some(group) = &self.group {
            let sizes: Vec<_> = group
                .iter()
                .map(|it| {
                    unit.tokens[it.clone()]
                        .iter()
                        .map(|token| token.text)
                        .collect::<Vec<_>>()
                        .join(" ")
                })
                .collect();
            let product = self
                .group(unit, outline)
                .iter()
                .flatten()
                .try_fold(1usize, |all, side| Some(all.saturating_mul(side.parse().ok()?)));
            let threads = match product {
                Some(product) => product.to_string(),
                None => format!("({})", sizes.join(") * (")),
            };
            let groups =
                request.groups_per_unit.map_or(String::new(), |groups| format!(", {groups}"));
            edits.prepend(
                &tokens[self.function.open - 1],
                &format!("KS_LAUNCH_BOUNDS({threads}{groups}) "),
            );
            edits.append(&tokens[self.body], &format!(" KS_GROUP_SIZE({});", sizes.join(", ")));
        } else if request.groups_per_unit.is_some() {
            edits.fault(
                &tokens[self.function.open],
                "`groups-per-unit` needs a group size that is fixed at build time",
            );
        }
        // Nothing writes constant memory, so a GPU may read it through its read-only cache.
        for (parameter, (_, name)) in self.parameters.iter().zip(&self.places) {
            if parameter.space == Space::Constant && unit.text(name - 1) == "*" {
                edits.prepend(&tokens[*name], "restrict ");
            }
        }
        let locals = self
            .parameters
            .iter()
            .zip(&self.places)
            .filter(|(parameter, _)| parameter.space == Space::Local);
        for (index, (parameter, (place, name))) in locals.enumerate() {
            let offset = unit.source.fresh(format!("{}_offset", parameter.name));
            let (before, own) =
                (edits.spell(&tokens[place.start..*name]), edits.spell(&tokens[*name..=*name]));
            let declarator = match unit.text(name + 1) {
                "[" => format!("(*{own}){}", edits.spell(&tokens[unit.next(name + 1)..place.end])),
                _ => edits.spell(&tokens[*name..place.end]),
            };
            let shift = if index == 0 { String::new() } else { format!(" + {offset}") };
            let gap = if before.ends_with('*') { "" } else { " " };
            edits.append(
                &tokens[self.body],
                &format!(
                    " {before}{gap}{declarator} = (decltype({own}))(ks_dynamic_local(){shift});"
                ),
            );
            edits.remove(&tokens[place.clone()]);
            edits.replace(&tokens[*name], format!("const uint {offset}"));
        }
    }
}

/// The arguments of `reqd_work_group_size` among these tokens, or in a macro among them.
fn required_group(unit: &Unit<'_>, tokens: Range<usize>) -> Option<Vec<Range<usize>>> {
    let macros =
        tokens.clone().filter_map(|at| unit.definition(at)).filter(|it| it.parameters.is_none());
    let mut all = tokens.chain(macros.flat_map(|it| it.body.clone()));
    let at = all.find(|&at| unit.text(at) == "reqd_work_group_size" && unit.text(at + 1) == "(")?;
    Some(unit.arguments(at + 1)).filter(|sizes| sizes.len() == 3)
}

fn read_parameter(
    unit: &Unit<'_>,
    outline: &Outline,
    start: usize,
    name: usize,
) -> Option<Parameter> {
    let words = outline.resolve(unit, start..name);
    let star = words.iter().position(|&word| word == "*");
    let specifiers = &words[..star.unwrap_or(words.len())];
    let space = specifiers.iter().find_map(|word| Space::named(word)).unwrap_or(Space::Private);
    let pointer = star.is_some() || unit.text(name + 1) == "[";
    if pointer == (space == Space::Private) {
        return None;
    }
    let mut element: Vec<_> = specifiers
        .iter()
        .copied()
        .filter(|word| !names::is_qualifier(word) && *word != "(")
        .collect();
    let unsigned = element.contains(&"unsigned");
    let integer =
        element.iter().any(|word| matches!(*word, "unsigned" | "signed" | "short" | "long"));
    element.retain(|word| !(integer && matches!(*word, "unsigned" | "signed" | "int")));
    let element = if element.is_empty() { "int".to_owned() } else { element.join(" ") };
    Some(Parameter {
        name: unit.text(name).to_owned(),
        line: unit.tokens[name].line,
        space,
        is_const: space == Space::Constant || specifiers.contains(&"const"),
        element: if unsigned { format!("u{element}") } else { element },
    })
}
