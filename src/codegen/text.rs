//! Lines of device code with their places, and their layout.

use super::Place;

/// A line of device code, and the line of a spec or template that it comes from.
#[derive(Clone)]
pub(crate) struct Line {
    pub text: String,
    pub place: Place,
}

impl Place {
    pub(crate) fn line_of(&self, text: impl Into<String>) -> Line {
        Line { text: text.into(), place: self.clone() }
    }
}

/// Indents rendered lines by their braces, starting `depth` deep, since partials and blocks know nothing
/// of where they land. Runs of blank lines shrink to one, and those at the ends go.
pub(crate) fn tidy(lines: Vec<Line>, mut depth: usize) -> Vec<Line> {
    let mut tidied: Vec<Line> = Vec::with_capacity(lines.len());
    // The depth at each open `#if`, for its `#else` to start from.
    let mut conditionals: Vec<usize> = Vec::new();
    let (mut scanner, mut unfinished) = (Scanner::default(), false);
    for mut line in lines {
        let text = line.text.trim_start();
        let (was_in_comment, continued) =
            (scanner.inside == Inside::BlockComment, scanner.continued);
        if text.is_empty() && !continued && tidied.last().is_none_or(|last| last.text.is_empty()) {
            continue;
        }
        let code = scanner.pass(text);
        let mut indent = depth;
        if continued || text.is_empty() {
            tidied.push(line);
            continue;
        } else if let Some(directive) = code.strip_prefix('#').map(str::trim_start) {
            match directive {
                _ if directive.starts_with("if") => conditionals.push(depth),
                _ if directive.starts_with("el") => {
                    depth = conditionals.last().copied().unwrap_or(depth)
                }
                _ if directive.starts_with("endif") => drop(conditionals.pop()),
                _ => {}
            }
            indent =
                if directive.starts_with("pragma") { depth + usize::from(unfinished) } else { 0 };
        } else if !code.is_empty() {
            indent = (depth + usize::from(unfinished && !code.starts_with(['{', '}'])))
                .saturating_sub(usize::from(code.starts_with('}')));
            depth = (depth + code.matches('{').count()).saturating_sub(code.matches('}').count());
            let list_item = code.ends_with(',') && !unfinished && balanced(&code);
            unfinished = !(list_item || code.ends_with([';', '{', '}', ':']));
        }
        line.text = format!(
            "{}{}{text}",
            "    ".repeat(indent.min(32)),
            if was_in_comment { " " } else { "" }
        );
        tidied.push(line);
    }
    tidied.pop_if(|last| last.text.is_empty());
    tidied
}

fn balanced(code: &str) -> bool {
    code.matches('(').count() == code.matches(')').count()
}

/// Follows comments, literals and continuation lines, from one line to the next.
#[derive(Default)]
pub(crate) struct Scanner {
    inside: Inside,
    continued: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Inside {
    #[default]
    Code,
    BlockComment,
    LineComment,
    Literal(char),
}

impl Scanner {
    /// Whether a directive may stand before the next line.
    pub fn between_lines(&self) -> bool {
        !self.continued && self.inside == Inside::Code
    }

    /// Moves past a line, and gives it without its comments, strings and characters.
    pub fn pass(&mut self, line: &str) -> String {
        let mut code = String::with_capacity(line.len());
        let mut chars = line.chars().peekable();
        while let Some(c) = chars.next() {
            match (self.inside, c) {
                (Inside::Code, '/') if chars.next_if_eq(&'*').is_some() => {
                    self.inside = Inside::BlockComment
                }
                (Inside::Code, '/') if chars.next_if_eq(&'/').is_some() => {
                    self.inside = Inside::LineComment
                }
                (Inside::Code, '"' | '\'') => self.inside = Inside::Literal(c),
                (Inside::Code, _) => code.push(c),
                (Inside::BlockComment, '*') if chars.next_if_eq(&'/').is_some() => {
                    self.inside = Inside::Code
                }
                (Inside::Literal(quote), _) if c == quote => self.inside = Inside::Code,
                (Inside::Literal(_), '\\') => drop(chars.next()),
                _ => {}
            }
        }
        self.continued = line.trim_end().ends_with('\\');
        if !self.continued && self.inside != Inside::BlockComment {
            self.inside = Inside::Code;
        }
        code.trim().to_owned()
    }
}
