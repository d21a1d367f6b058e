//! The text as one back end reads it: its code and its macros, with brackets matched.

use std::ops::Range;

use super::Fault;
use super::condition::takes_arguments;
use super::token::{Source, Token};

/// How far a chain of macros or typedefs is followed.
pub(super) const MAX_CHAIN: usize = 32;

/// A `#define`.
pub(super) struct Macro {
    pub name: usize,
    /// The names of its parameters, if it is function-like.
    pub parameters: Option<Vec<usize>>,
    pub body: Range<usize>,
}

/// Runs of tokens: first the code, then each macro's body. An empty token stands before and after
/// each run, so a look at a neighbour never leaves it. Positions count these tokens.
pub(super) struct Unit<'a> {
    pub source: &'a Source<'a>,
    pub tokens: Vec<Token<'a>>,
    pub code: Range<usize>,
    pub macros: Vec<Macro>,
    /// For each name, its last definition in `macros`.
    definitions: Vec<Option<usize>>,
    /// For a bracket, the position of its partner; otherwise the token's own.
    partners: Vec<usize>,
    /// The position of the bracket that is open around each token, or 0.
    parents: Vec<usize>,
    /// For each token of the source, whether OpenCL may read it.
    opencl: &'a [Option<bool>],
}

impl<'a> Unit<'a> {
    pub fn new(
        source: &'a Source<'a>,
        live: &[Option<bool>],
        opencl: &'a [Option<bool>],
    ) -> Result<Self, Fault> {
        let mut unit = Self {
            source,
            tokens: Vec::with_capacity(source.tokens.len() + 2),
            code: 0..0,
            macros: Vec::new(),
            definitions: vec![None; source.names.len()],
            partners: Vec::new(),
            parents: Vec::new(),
            opencl,
        };
        // Room to look two tokens back from the first.
        unit.push_run(&[]);
        unit.push_run(&[]);
        let mut code = Vec::with_capacity(source.tokens.len());
        let mut done = 0;
        for directive in
            source.directives.iter().chain([&(source.tokens.len()..source.tokens.len())])
        {
            if done < directive.start && live[done] != Some(false) {
                code.extend_from_slice(&source.tokens[done..directive.start]);
            }
            done = directive.end;
        }
        let (run, unmatched) = unit.push_run(&code);
        if let Some(token) = unmatched {
            let message = format!(
                "this `{}` has no partner; brackets must pair up without the help of macros",
                token.text
            );
            return Err(Fault { line: token.line, message });
        }
        unit.code = run;
        for directive in
            source.directives.iter().filter(|directive| live[directive.start] != Some(false))
        {
            if let ("define", definition @ [name, rest @ ..]) = source.directive(directive) {
                let close = rest
                    .iter()
                    .position(|token| token.text == ")")
                    .filter(|_| takes_arguments(definition));
                let parameters = close.map(|close| {
                    rest[..close].iter().map(|token| token.name).filter(|&name| name != 0).collect()
                });
                let body = unit.push_run(&rest[close.map_or(0, |close| close + 1)..]).0;
                unit.definitions[name.name] = (name.name != 0).then_some(unit.macros.len());
                unit.macros.push(Macro { name: name.name, parameters, body });
            }
        }
        Ok(unit)
    }

    /// Adds a run. Gives its positions, and a bracket of it that has no partner.
    fn push_run(&mut self, run: &[Token<'a>]) -> (Range<usize>, Option<Token<'a>>) {
        let start = self.tokens.len();
        self.tokens.extend_from_slice(run);
        let line = run.last().map_or(0, |token| token.line);
        self.tokens.push(Token { text: "", index: 0, start: 0, line, name: 0 });
        let (mut open, mut unmatched) = (Vec::new(), None);
        for at in start..self.tokens.len() {
            let sign = self.tokens[at].text.as_bytes();
            self.partners.push(at);
            if let [close @ (b')' | b']' | b'}')] = sign {
                match open.pop() {
                    Some(partner)
                        if matches!(
                            (self.text(partner), close),
                            ("(", b')') | ("[", b']') | ("{", b'}')
                        ) =>
                    {
                        self.partners.swap(partner, at);
                    }
                    // A block's brace is less likely at fault than the other bracket.
                    partner => {
                        unmatched =
                            unmatched.or(partner.filter(|&it| self.text(it) != "{")).or(Some(at))
                    }
                }
            }
            self.parents.push(if let [.., parent] = open[..] { parent } else { 0 });
            if let [b'(' | b'[' | b'{'] = sign {
                open.push(at);
            }
        }
        (start..start + run.len(), unmatched.or(open.pop()).map(|at| self.tokens[at]))
    }

    pub fn text(&self, at: usize) -> &'a str {
        if at < self.tokens.len() { self.tokens[at].text } else { "" }
    }

    /// The number of the identifier here, or 0.
    pub fn name(&self, at: usize) -> usize {
        if at < self.tokens.len() { self.tokens[at].name } else { 0 }
    }

    pub fn partner(&self, at: usize) -> usize {
        self.partners[at]
    }

    pub fn parent(&self, at: usize) -> usize {
        self.parents[at]
    }

    /// The position after a token, or after the whole group that it opens.
    pub fn next(&self, at: usize) -> usize {
        self.partners[at].max(at) + 1
    }

    /// The position after a name and the arguments that follow it, if any do.
    pub fn after_call(&self, at: usize) -> usize {
        if self.text(at + 1) == "(" { self.next(at + 1) } else { at + 1 }
    }

    /// The parts between the commas of the group that opens here.
    pub fn arguments(&self, open: usize) -> Vec<Range<usize>> {
        let (mut parts, mut start, mut at) = (Vec::new(), open + 1, open + 1);
        while at < self.partner(open) {
            if self.text(at) == "," {
                parts.push(start..at);
                start = at + 1;
            }
            at = self.next(at);
        }
        parts.extend((start < at).then_some(start..at));
        parts
    }

    /// The macro that the identifier here names.
    pub fn definition(&self, at: usize) -> Option<&Macro> {
        self.definitions[self.name(at)].map(|index| &self.macros[index])
    }

    /// The macro whose body holds this position.
    pub fn owner(&self, at: usize) -> Option<&Macro> {
        self.macros
            .get(self.macros.partition_point(|it| it.body.end <= at))
            .filter(|it| it.body.contains(&at))
    }

    /// Whether the identifier here is a parameter of the macro around it.
    pub fn is_parameter(&self, at: usize) -> bool {
        self.owner(at)
            .and_then(|it| it.parameters.as_ref())
            .is_some_and(|names| names.contains(&self.name(at)))
    }

    /// The last token of what the token here expands to.
    pub fn last_of_expansion(&self, mut at: usize) -> &'a str {
        for _ in 0..MAX_CHAIN {
            let Some(definition) = self.definition(at) else { break };
            at = definition.body.end - 1;
            if self.text(at) == ")" && self.definition(self.partner(at) - 1).is_some() {
                at = self.partner(at) - 1;
            }
        }
        self.text(at)
    }

    /// Whether OpenCL may read this token. If not, it is a back end's own C++.
    pub fn is_portable(&self, at: usize) -> bool {
        self.opencl[self.tokens[at].index] != Some(false)
    }

    /// Whether the text pastes tokens, and so may use names that it never spells.
    pub fn pastes(&self) -> bool {
        self.tokens[self.code.end..].iter().any(|token| token.text == "##")
    }
}
