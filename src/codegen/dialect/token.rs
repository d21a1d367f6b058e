//! Splits C text into tokens and directives.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

/// A preprocessing token. Comments and white space lie between tokens.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// The position in [`Source::tokens`].
    pub index: usize,
    /// The offset of the first byte in the text.
    pub start: usize,
    pub line: usize,
    /// For an identifier, its position in [`Source::names`]; otherwise 0.
    pub name: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// A text and its tokens.
pub(super) struct Source<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// The tokens of each directive, from its `#`.
    pub directives: Vec<Range<usize>>,
    /// Each distinct identifier, after an empty one. Tables about names are indexed like this.
    pub names: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut source = Self {
            text,
            tokens: Vec::new(),
            directives: Vec::new(),
            names: vec![""],
            numbers: HashMap::new(),
        };
        let bytes = text.as_bytes();
        let (mut at, mut line, mut fresh_line, mut directive) = (0, 0, true, None);
        while at < bytes.len() {
            let rest = &bytes[at..];
            if rest[0] == b'\n' {
                source.directives.extend(directive.take().map(|first| first..source.tokens.len()));
                (at, line, fresh_line) = (at + 1, line + 1, true);
            } else if matches!(rest[0], b' ' | b'\t' | b'\r' | 0x0b | 0x0c) {
                at += 1;
            } else {
                let gap = gap_length(rest);
                let length = if gap > 0 { gap } else { token_length(rest) };
                if gap == 0 {
                    if fresh_line && rest[0] == b'#' {
                        directive = Some(source.tokens.len());
                    }
                    fresh_line = false;
                    source.push(at..at + length, line);
                }
                if gap > 0 || rest[0] == b'"' {
                    line += rest[..length].iter().filter(|&&byte| byte == b'\n').count();
                }
                at += length;
            }
        }
        source.directives.extend(directive.map(|first| first..source.tokens.len()));
        source
    }

    fn push(&mut self, bytes: Range<usize>, line: usize) {
        let (start, text) = (bytes.start, &self.text[bytes]);
        let mut name = 0;
        if is_letter(text.as_bytes()[0]) {
            name = *self.numbers.entry(text).or_insert(self.names.len());
            if name == self.names.len() {
                self.names.push(text);
            }
        }
        self.tokens.push(Token { text, index: self.tokens.len(), start, line, name });
    }

    /// The number of an identifier, if the text holds it.
    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// `name`, with as many underscores after it as make it new to the text.
    pub fn fresh(&self, mut name: String) -> String {
        while self.number(&name).is_some() {
            name.push('_');
        }
        name
    }

    /// A directive's word, such as `define`, and the tokens after it.
    pub fn directive(&self, tokens: &Range<usize>) -> (&'a str, &[Token<'a>]) {
        match &self.tokens[tokens.clone()] {
            [_, word, rest @ ..] => (word.text, rest),
            _ => ("", &[]),
        }
    }
}

/// Whether this is a space beyond ASCII's, or a mark of no width, as text from a web page has them.
pub(crate) fn is_odd_space(c: char) -> bool {
    !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}'))
}

/// The text with plain spaces for the odd ones in its code. Compilers differ on those.
pub(super) fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if !text.contains(is_odd_space) {
        return text.into();
    }
    let (mut plain, mut done) = (String::new(), 0);
    for token in
        Source::new(text).tokens.iter().filter(|token| !token.text.starts_with(['"', '\'']))
    {
        plain.extend([&text[done..token.start], &token.text.replace(is_odd_space, " ")]);
        done = token.end();
    }
    (plain + &text[done..]).into()
}

/// The value of an integer literal.
pub(super) fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', ..] => i64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

fn is_letter(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80..)
}

/// The length of the comment or spliced line end that `rest` starts with, or 0.
fn gap_length(rest: &[u8]) -> usize {
    match rest {
        [b'\\', b'\n', ..] => 2,
        [b'\\', b'\r', b'\n', ..] => 3,
        [b'/', b'*', inside @ ..] => {
            inside.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |at| at + 4)
        }
        [b'/', b'/', ..] => {
            let mut length = 2;
            while length < rest.len() && rest[length] != b'\n' {
                length +=
                    if rest[length] == b'\\' { gap_length(&rest[length..]).max(1) } else { 1 };
            }
            length
        }
        _ => 0,
    }
}

fn token_length(rest: &[u8]) -> usize {
    let mut length = 1;
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            while let [last, next, ..] = rest[length - 1..]
                && (is_letter(next)
                    || matches!(
                        (last, next),
                        (_, b'0'..=b'9' | b'.') | (b'e' | b'E' | b'p' | b'P', b'+' | b'-')
                    ))
            {
                length += 1;
            }
            length
        }
        [first, ..] if is_letter(*first) => {
            while length < rest.len() && (is_letter(rest[length]) || rest[length].is_ascii_digit())
            {
                length += 1;
            }
            length
        }
        [quote @ (b'"' | b'\''), ..] => {
            while length < rest.len() && rest[length] != b'\n' {
                if rest[length] == *quote {
                    return length + 1;
                }
                length +=
                    if rest[length] == b'\\' { gap_length(&rest[length..]).max(2) } else { 1 };
            }
            // A lone quote, as in `#error can't`.
            1
        }
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => 3,
        [b'-', b'>', ..] => 2,
        [
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!',
            b'=',
            ..,
        ] => 2,
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#' | b':'), second, ..]
            if first == second =>
        {
            2
        }
        _ => 1,
    }
}
