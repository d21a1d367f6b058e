//! Address spaces. C++ has one kind of pointer, so only objects keep theirs.

use super::declaration::Declaration;
use super::edits::Edits;
use super::outline::Outline;
use super::unit::Unit;

/// An address space of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// Also that of a value.
    Private,
    Global,
    Constant,
    Local,
}

impl Space {
    pub(super) fn named(word: &str) -> Option<Self> {
        match word {
            "__private" | "private" => Some(Self::Private),
            "__global" | "global" => Some(Self::Global),
            "__constant" | "constant" => Some(Self::Constant),
            "__local" | "local" => Some(Self::Local),
            _ => None,
        }
    }
}

/// What a name says about the address space of the declaration that it stands in.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    None,
    /// The keyword, or a macro for nothing but the keyword.
    Keyword(Space),
    /// A macro or typedef for a type in the space.
    Type(Space),
    /// A macro with definitions that differ.
    Unclear,
}

struct Pass<'p, 'a> {
    unit: &'p Unit<'a>,
    outline: &'p Outline,
    edits: &'p mut Edits,
    marks: Vec<Mark>,
}

pub(super) fn rewrite(unit: &Unit<'_>, outline: &Outline, edits: &mut Edits) {
    let marks = unit
        .source
        .names
        .iter()
        .map(|word| Space::named(word).map_or(Mark::None, Mark::Keyword))
        .collect();
    let mut pass = Pass { unit, outline, edits, marks };
    // A macro may name one that is defined after it.
    for _ in 0..super::unit::MAX_CHAIN {
        if !pass.mark_macros() {
            break;
        }
    }
    for at in 1..unit.tokens.len() {
        let mark = pass.marks[unit.tokens[at].name];
        if !matches!(mark, Mark::None) && !unit.is_parameter(at) {
            pass.rewrite_use(at, mark);
        }
    }
}

impl Pass<'_, '_> {
    /// Marks the macros that leave an address space to the place of their use. Gives whether any is new.
    fn mark_macros(&mut self) -> bool {
        let unit = self.unit;
        let mut found = vec![None; self.marks.len()];
        for it in &unit.macros {
            let open_ended = |&at: &usize| {
                self.marks[unit.name(at)] != Mark::None
                    && unit.parent(at) == 0
                    && !unit.leads_to_pointer(at)
                    && unit.declaration(unit.declaration_start(at)).is_none()
            };
            let mark = match it.body.clone().find(open_ended).map(|at| self.marks[unit.name(at)]) {
                Some(Mark::Keyword(space)) if it.body.len() > 1 || it.parameters.is_some() => {
                    Mark::Type(space)
                }
                mark => mark.unwrap_or(Mark::None),
            };
            found[it.name] = Some(if found[it.name].is_none_or(|earlier| earlier == mark) {
                mark
            } else {
                Mark::Unclear
            });
        }
        let mut changed = false;
        for it in unit
            .macros
            .iter()
            .filter(|it| it.name != 0 && Space::named(unit.source.names[it.name]).is_none())
        {
            let mark = found[it.name].unwrap_or(Mark::None);
            changed |= std::mem::replace(&mut self.marks[it.name], mark) != mark;
        }
        changed
    }

    fn rewrite_use(&mut self, at: usize, mark: Mark) {
        let unit = self.unit;
        let token = &unit.tokens[at];
        let start = unit.declaration_start(at);
        if let Mark::Keyword(space) = mark {
            let constant = space == Space::Constant && self.const_among(start).is_none();
            self.edits.replace(token, if constant { "const" } else { "" });
        }
        let parent = unit.parent(at);
        if let Mark::Keyword(Space::Global | Space::Private)
        | Mark::Type(Space::Global | Space::Private) = mark
        {
            let variable = |it: Declaration| {
                unit.text(start) != "typedef"
                    && unit.text(it.declarators[0].name.end) != "("
                    && !unit.leads_to_pointer(at)
            };
            if parent == 0 && at < unit.code.end && unit.declaration(start).is_some_and(variable) {
                self.edits.fault(
                    token,
                    "a variable at file scope must be `__constant`; keep state in a buffer",
                );
            }
            return;
        }
        if unit.text(parent) == "(" {
            if !unit.leads_to_pointer(at) && !self.only_qualifies_pointers(parent, at) {
                self.edits.fault(
                    token,
                    format!("`{}` as a macro's argument may only qualify pointers", token.text),
                );
            }
            return;
        }
        let Some(declaration) = unit.declaration(start) else { return };
        let qualifies = |star: Option<usize>| star.is_none_or(|star| star < at);
        let objects: Vec<bool> = declaration
            .declarators
            .iter()
            .map(|it| qualifies(it.star) && !self.is_pointer_macro(at, it.tokens.start))
            .collect();
        if declaration.specifiers.clone().any(|at| unit.text(at) == "typedef") {
            for (it, _) in declaration.declarators.iter().zip(objects).filter(|(_, object)| *object)
            {
                self.marks[unit.name(it.name.start)] =
                    if let Mark::Keyword(space) = mark { Mark::Type(space) } else { mark };
            }
        } else if objects.contains(&true) && unit.text(declaration.declarators[0].name.end) != "(" {
            match mark {
                Mark::Keyword(Space::Local) | Mark::Type(Space::Local) => {
                    self.declare_local(at, &declaration, &objects)
                }
                Mark::Unclear => self.edits.fault(
                    token,
                    format!(
                        "`{}` stands for several address spaces; write the one that is meant",
                        token.text
                    ),
                ),
                _ if parent == 0 && at < unit.code.end => {
                    self.declare_table(at, mark, &declaration)
                }
                _ => {}
            }
        }
    }

    /// The `const` among the specifiers that start here.
    fn const_among(&self, start: usize) -> Option<usize> {
        (start..)
            .take_while(|&at| self.unit.name(at) != 0)
            .find(|&at| self.unit.last_of_expansion(at) == "const")
    }

    fn is_pointer_macro(&self, from: usize, to: usize) -> bool {
        (from..to).any(|at| self.unit.last_of_expansion(at) == "*")
    }

    /// Whether an address space in these brackets is sure to declare no object.
    fn only_qualifies_pointers(&self, open: usize, at: usize) -> bool {
        let unit = self.unit;
        let Some((callee, parameters)) =
            unit.definition(open - 1).and_then(|it| Some((it, it.parameters.as_ref()?)))
        else {
            return true;
        };
        let argument = unit.arguments(open).iter().position(|it| it.contains(&at));
        argument.and_then(|index| parameters.get(index)).is_some_and(|&parameter| {
            callee
                .body
                .clone()
                .filter(|&at| unit.name(at) == parameter)
                .all(|at| unit.leads_to_pointer(at))
        })
    }

    fn declare_table(&mut self, at: usize, mark: Mark, declaration: &Declaration) {
        let (unit, start) = (self.unit, declaration.specifiers.start);
        if at >= declaration.specifiers.end {
            return self.edits.fault(
                &unit.tokens[at],
                "a pointer at file scope is not supported; store an index",
            );
        }
        if matches!(mark, Mark::Keyword(_)) {
            self.edits.replace(&unit.tokens[at], "");
        }
        if let Some(at) = self.const_among(start) {
            self.edits.replace(&unit.tokens[at], "");
        }
        self.edits.prepend(&unit.tokens[start], "KS_TABLE ");
    }

    /// Turns `__local T a[2], b;` into `KS_LOCAL(T, a, [2]); KS_LOCAL(T, b, );`.
    fn declare_local(&mut self, at: usize, declaration: &Declaration, objects: &[bool]) {
        let (unit, tokens) = (self.unit, &self.unit.tokens);
        if at < unit.code.end
            && unit.is_portable(at)
            && self.outline.kernel_with_body(unit.parent(at)).is_none()
        {
            return self.edits.fault(
                &tokens[at],
                "local memory must be declared in the outermost block of a kernel",
            );
        }
        let element = self.edits.spell(&tokens[declaration.specifiers.clone()]);
        for (index, (it, &object)) in declaration.declarators.iter().zip(objects).enumerate() {
            let opening = if object { "KS_LOCAL(" } else { "" };
            if index > 0 {
                self.edits.replace(&tokens[it.tokens.start - 1], format!("; {opening}{element}"));
            } else {
                self.edits.prepend(&tokens[declaration.specifiers.start], opening);
            }
            if object {
                if it.equals.is_some() {
                    self.edits
                        .fault(&tokens[it.name.start], "local memory cannot have an initialiser");
                }
                self.edits.append(&tokens[it.name.start - 1], ",");
                self.edits.append(&tokens[it.name.end - 1], ", ");
                self.edits.append(&tokens[it.tokens.end - 1], ")");
            }
        }
    }
}
