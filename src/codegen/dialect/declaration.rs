//! Reads declarations, as far as their shape shows without knowing every type.

use std::ops::Range;

use super::names;
use super::unit::Unit;

/// One name of a declaration, with its stars, bounds and initialiser.
pub(super) struct Declarator {
    /// Up to the comma or semicolon.
    pub tokens: Range<usize>,
    /// More than one token where the name is pasted together.
    pub name: Range<usize>,
    /// The last star before the name.
    pub star: Option<usize>,
    /// The `=` of the initialiser.
    pub equals: Option<usize>,
}

pub(super) struct Declaration {
    pub specifiers: Range<usize>,
    /// At least one.
    pub declarators: Vec<Declarator>,
}

impl Unit<'_> {
    /// The declaration that starts here, if the tokens have the shape of one.
    pub fn declaration(&self, start: usize) -> Option<Declaration> {
        let (mut at, mut words, mut last) = (start, 0, start);
        let first = loop {
            match self.text(at) {
                "*" => break at,
                "(" if self.text(at + 1) == "*" => break at,
                "{" if words > 0 => at = self.next(at),
                "__attribute__" => at = self.after_call(at),
                word if names::is_control(word) => return None,
                word if names::is_qualifier(word) => at += 1,
                _ if self.name(at) != 0 => {
                    (words, last) = (words + 1, at);
                    at = self.after_name(at);
                }
                _ if words > 1 && !names::is_scalar(self.text(last)) => break last,
                _ => return None,
            }
        };
        let mut declarators = vec![self.declarator(first).filter(|_| words > 0)?];
        while let [.., last] = &declarators[..]
            && self.text(last.tokens.end) == ","
            && self.text(self.parent(start)) != "("
        {
            declarators.push(self.declarator(last.tokens.end + 1)?);
        }
        Some(Declaration { specifiers: start..first, declarators })
    }

    /// The brace that opens the members after this `struct` or `union`.
    pub fn record_body(&self, mut at: usize) -> Option<usize> {
        while self.name(at) != 0 {
            at = if self.text(at) == "__attribute__" {
                self.after_call(at)
            } else {
                self.after_name(at)
            };
        }
        (self.text(at) == "{").then_some(at)
    }

    /// The identifiers that start a statement.
    pub fn statement_starts(&self) -> impl Iterator<Item = usize> {
        let follows_end =
            |at: usize| matches!(self.tokens[at - 1].text.as_bytes(), [] | [b';' | b'{' | b'}']);
        (1..self.tokens.len()).filter(move |&at| self.tokens[at].name != 0 && follows_end(at))
    }

    /// The position after a name, which may be pasted together or made by a macro.
    fn after_name(&self, mut at: usize) -> usize {
        while self.text(at + 1) == "##" && !self.text(at + 2).is_empty() {
            at += 2;
        }
        if self.definition(at).is_some_and(|it| it.parameters.is_some()) {
            self.after_call(at)
        } else {
            at + 1
        }
    }

    fn declarator(&self, start: usize) -> Option<Declarator> {
        let (mut at, mut star, mut equals) = (start, None, None);
        while matches!(self.text(at), "*" | "(")
            || names::is_qualifier(self.text(at))
            || self.is_qualifier_macro(at)
        {
            star = if self.text(at) == "*" { Some(at) } else { star };
            at += 1;
        }
        let name = (self.name(at) != 0).then(|| at..self.after_name(at))?;
        at = start;
        while !matches!(self.text(at), "," | ";" | ")" | "]" | "}" | "") {
            match self.text(at) {
                "=" => equals = equals.or(Some(at)),
                // A function's body.
                "{" if equals.is_none() => break,
                _ => {}
            }
            at = self.next(at);
        }
        (name.end <= at).then_some(Declarator { tokens: start..at, name, star, equals })
    }

    /// Whether a macro such as `RESTRICT` stands here, before a name.
    fn is_qualifier_macro(&self, at: usize) -> bool {
        self.definition(at).is_some()
            && self.name(at + 1) != 0
            && self.text(at + 1) != "__attribute__"
    }

    /// The start of the declaration whose specifiers or stars include this position.
    pub fn declaration_start(&self, mut at: usize) -> usize {
        loop {
            let before = at - 1;
            if self.text(before) == ")" && self.text(self.partner(before) - 1) == "__attribute__" {
                at = self.partner(before) - 1;
            } else if self.text(before) == "*"
                || (self.name(before) != 0
                    && !names::is_control(self.text(before))
                    && !self.is_whole_item(before))
            {
                at = before;
            } else {
                return at;
            }
        }
    }

    /// Whether the specifiers that go on here end in a pointer.
    pub fn leads_to_pointer(&self, mut at: usize) -> bool {
        while self.name(at) != 0 && self.last_of_expansion(at) != "*" {
            at = if self.text(at) == "__attribute__" {
                self.after_call(at)
            } else {
                self.after_name(at)
            };
        }
        self.last_of_expansion(at) == "*" || (self.text(at) == "(" && self.text(at + 1) == "*")
    }

    /// Whether a macro stands here that needs no semicolon after it.
    pub fn is_whole_item(&self, at: usize) -> bool {
        matches!(self.text(at), "KS_CONSTANT" | "_Pragma")
            || self.definition(at).is_some_and(|it| {
                matches!(self.last_of_expansion(at), ";" | "}")
                    || self.text(it.body.start) == "_Pragma"
                    || (it.body.is_empty() && it.parameters.is_some())
            })
    }
}
