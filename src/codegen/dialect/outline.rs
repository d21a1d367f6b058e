//! What a text defines: its functions, type names and struct members.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::declaration::Declaration;
use super::unit::{MAX_CHAIN, Unit};
use super::{Space, names};

/// The most tokens that a type may expand to.
const MAX_TYPE_TOKENS: usize = 256;

/// A function's definition or prototype.
pub(super) struct Function {
    pub start: usize,
    /// The bracket that opens the parameters. The name stands before it.
    pub open: usize,
    /// The brace that opens the body.
    pub body: Option<usize>,
    /// Where `__kernel`, or a macro for it, stands.
    pub kernel: Option<usize>,
}

pub(super) struct Outline {
    /// Those of the code in order, then those that macros define.
    pub functions: Vec<Function>,
    /// The initialisers at file scope, and those of tables in macros.
    pub initialisers: Vec<Range<usize>>,
    /// For each name that a typedef gives, the positions of the type's tokens.
    pub typedefs: Vec<Option<Vec<usize>>>,
    /// For each name, whether a struct or union has such a member.
    pub members: Vec<bool>,
    /// For each name, the structs and unions that have such a member: each as its members' names, in order.
    pub records: Vec<Vec<Rc<[usize]>>>,
    /// Many structs may have the same members.
    distinct: HashSet<Rc<[usize]>>,
}

impl Outline {
    pub fn new(unit: &Unit<'_>) -> Self {
        let names = unit.source.names.len();
        let mut outline = Self {
            functions: Vec::new(),
            initialisers: Vec::new(),
            typedefs: vec![None; names],
            members: vec![false; names],
            records: vec![Vec::new(); names],
            distinct: HashSet::new(),
        };
        for run in [&unit.code].into_iter().chain(unit.macros.iter().map(|it| &it.body)) {
            let mut at = run.start;
            while at < run.end {
                at = if unit.is_whole_item(at) {
                    unit.after_call(at)
                } else {
                    outline.read_item(unit, at)
                };
            }
        }
        for at in 1..unit.tokens.len() {
            match unit.tokens[at].text {
                "typedef" => outline.read_typedef(unit, at),
                "struct" | "union" => outline.read_members(unit, at),
                _ => {}
            }
        }
        outline
    }

    /// Reads a function or another declaration, and gives the position after it.
    fn read_item(&mut self, unit: &Unit<'_>, start: usize) -> usize {
        let in_code = start < unit.code.end;
        let (mut at, mut open, mut equals, mut plain) = (start, None, None, true);
        loop {
            match unit.text(at) {
                "__attribute__" => at = unit.after_call(at) - 1,
                "(" if at > start
                    && !matches!(unit.text(at - 2), "struct" | "union" if unit.definition(at - 1).is_some()) =>
                {
                    open = Some(at);
                }
                "=" => equals = equals.or(Some(at)),
                "{" if equals.is_none() && unit.text(at - 1) == ")" && open.is_some() => break,
                "{" if !in_code && !plain => break,
                ";" | "" => break,
                "*" | "##" | "(" | "{" => {}
                word => {
                    plain &= unit.name(at) != 0 && word != "typedef" && !names::is_control(word)
                }
            }
            at = unit.next(at);
        }
        let body = (unit.text(at) == "{").then_some(at);
        if let Some(equals) = equals {
            let table =
                (start..equals).any(|at| Space::named(unit.text(at)) == Some(Space::Constant));
            self.initialisers.extend((in_code || table).then_some(equals..at));
        } else if let Some(open) = open.filter(|_| plain) {
            let typed = open - 1 > start
                && unit.definition(open - 1).is_none_or(|it| it.parameters.is_none());
            let prototype =
                typed && in_code && matches!(unit.text(unit.next(open)), ";" | "__attribute__");
            if prototype || (body.is_some() && (typed || in_code)) {
                let kernel = (start..open)
                    .find(|&at| matches!(unit.last_of_expansion(at), "__kernel" | "kernel"));
                self.functions.push(Function { start, open, body, kernel });
            }
        }
        unit.next(at)
    }

    fn read_typedef(&mut self, unit: &Unit<'_>, at: usize) {
        let Some(declaration) = unit.declaration(at) else { return };
        // A struct keeps its name, and so does an array.
        let specifiers = at + 1..declaration.specifiers.end;
        let record =
            specifiers.clone().any(|at| matches!(unit.text(at), "struct" | "union" | "enum"));
        for it in &declaration.declarators {
            let opaque = (record && it.star.is_none()) || unit.text(it.name.end) == "[";
            let tokens = specifiers.clone().chain(it.tokens.start..it.name.start);
            self.typedefs[unit.name(it.name.start)] =
                Some(if opaque { Vec::new() } else { tokens.collect() });
        }
    }

    fn read_members(&mut self, unit: &Unit<'_>, keyword: usize) {
        let Some(brace) = unit.record_body(keyword) else { return };
        let (mut at, mut members) = (brace + 1, Vec::new());
        while at < unit.partner(brace) {
            self.members[unit.name(at)] = true;
            if matches!(unit.text(at - 1), "{" | ";") {
                // A member that cannot be read still takes its place.
                let names = |it: Declaration| {
                    it.declarators.iter().map(|it| unit.name(it.name.start)).collect()
                };
                members.extend(
                    unit.declaration(at).filter(|_| !unit.is_whole_item(at)).map_or(vec![0], names),
                );
            }
            at = unit.next(at);
        }
        let members: Rc<[usize]> = members.into();
        if self.distinct.insert(Rc::clone(&members)) {
            members.iter().for_each(|&name| self.records[name].push(Rc::clone(&members)));
        }
    }

    /// Some tokens without their attributes, with typedefs and object-like macros resolved.
    pub fn resolve<'a>(&self, unit: &Unit<'a>, tokens: Range<usize>) -> Vec<&'a str> {
        let mut words = Vec::new();
        self.resolve_into(unit, &tokens.collect::<Vec<_>>(), 0, &mut words, &mut 0);
        words
    }

    fn resolve_into<'a>(
        &self,
        unit: &Unit<'a>,
        tokens: &[usize],
        depth: usize,
        words: &mut Vec<&'a str>,
        work: &mut usize,
    ) {
        let mut resume = 0;
        for &at in tokens {
            *work += 1;
            if unit.text(at) == "__attribute__" {
                resume = unit.after_call(at);
            }
            if at < resume {
                continue;
            }
            let meaning = match unit.definition(at) {
                _ if depth >= MAX_CHAIN || *work > MAX_TYPE_TOKENS || unit.is_parameter(at) => None,
                Some(it) => it.parameters.is_none().then(|| it.body.clone().collect()),
                None => self.typedefs[unit.name(at)].clone().filter(|tokens| !tokens.is_empty()),
            };
            match meaning {
                Some(tokens) => self.resolve_into(unit, &tokens, depth + 1, words, work),
                None => words.push(unit.text(at)),
            }
        }
    }

    /// The kernel whose body is the block that opens here.
    pub fn kernel_with_body(&self, brace: usize) -> Option<&Function> {
        let before = self.functions.partition_point(|it| it.start < brace);
        self.functions[..before].last().filter(|it| it.body == Some(brace) && it.kernel.is_some())
    }
}
