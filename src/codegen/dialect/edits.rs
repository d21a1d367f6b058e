//! Changes to a text, token by token. What lies between tokens stays, and so do the lines.

use super::Fault;
use super::token::{Source, Token};

#[derive(Clone, Default)]
struct Edit {
    before: String,
    text: Option<String>,
    after: String,
}

/// The changes to one text, and the faults found on the way.
pub(super) struct Edits {
    edits: Vec<Option<Box<Edit>>>,
    pub faults: Vec<Fault>,
}

impl Edits {
    pub fn new(source: &Source<'_>) -> Self {
        Self { edits: vec![None; source.tokens.len()], faults: Vec::new() }
    }

    fn of(&mut self, token: &Token<'_>) -> &mut Edit {
        self.edits[token.index].get_or_insert_default()
    }

    pub fn replace(&mut self, token: &Token<'_>, text: impl Into<String>) {
        self.of(token).text = Some(text.into());
    }

    pub fn remove(&mut self, tokens: &[Token<'_>]) {
        for token in tokens {
            self.replace(token, "");
        }
    }

    /// Puts text before a token, outside what is already there.
    pub fn prepend(&mut self, token: &Token<'_>, text: &str) {
        self.of(token).before.insert_str(0, text);
    }

    /// Puts text after a token, outside what is already there.
    pub fn append(&mut self, token: &Token<'_>, text: &str) {
        self.of(token).after.push_str(text);
    }

    pub fn fault(&mut self, token: &Token<'_>, message: impl Into<String>) {
        self.faults.push(Fault { line: token.line, message: message.into() });
    }

    /// Some tokens on one line, with their replacements.
    pub fn spell(&self, tokens: &[Token<'_>]) -> String {
        let text = |token: &Token<'_>| {
            self.edits[token.index]
                .as_ref()
                .and_then(|edit| edit.text.clone())
                .unwrap_or_else(|| token.text.to_owned())
        };
        tokens.iter().map(text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Takes over the faults of `other`, and its changes to tokens that have none yet.
    pub fn merge(&mut self, other: Self) {
        self.faults.extend(other.faults);
        for (mine, theirs) in self.edits.iter_mut().zip(other.edits) {
            if mine.is_none() {
                *mine = theirs;
            }
        }
    }

    pub fn render(&self, source: &Source<'_>) -> String {
        let mut out = String::with_capacity(source.text.len() + 256);
        let mut done = 0;
        for (token, edit) in source.tokens.iter().zip(&self.edits) {
            let Some(edit) = edit else { continue };
            let text = edit.text.as_deref().unwrap_or(token.text);
            out.extend([&source.text[done..token.start], &edit.before, text, &edit.after]);
            done = token.end();
            if text.is_empty() {
                match source.text.as_bytes().get(done) {
                    Some(b' ') if out.is_empty() || out.ends_with([' ', '\t', '\n', '(']) => {
                        done += 1
                    }
                    // Keeps two words apart, as in `return(float4)(0)`.
                    Some(b'a'..=b'z' | b'A'..=b'Z' | b'_')
                        if out.ends_with(|c: char| c.is_alphanumeric() || c == '_') =>
                    {
                        out.push(' ');
                    }
                    _ => {}
                }
            }
        }
        out + &source.text[done..]
    }
}
