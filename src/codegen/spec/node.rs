//! Typed access to a parsed TOML file, with the line of every value.
//!
//! A mistake is noted and reading goes on, so that one run reports all of them.

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::super::diagnostic::suggestion;
use super::super::dialect::is_odd_space;
use super::super::files::Snippet;
use super::super::{Diagnostic, Place};
use super::{Named, Variables};

/// A TOML file, and the mistakes found in it so far.
pub(super) struct Document<'a> {
    file: &'a Snippet,
    line_starts: Vec<usize>,
    pub mistakes: RefCell<Vec<Diagnostic>>,
}

impl<'a> Document<'a> {
    pub fn new(file: &'a Snippet) -> Self {
        let line_starts = file.text.match_indices('\n').map(|(at, _)| at + 1).collect();
        Self { file, line_starts, mistakes: RefCell::default() }
    }

    /// The top-level table.
    pub fn parse(&self) -> Result<Spanned<DeValue<'a>>, Diagnostic> {
        match DeTable::parse(&self.file.text) {
            Ok(table) => Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner()))),
            Err(error) => {
                let span = error.span().unwrap_or(0..0);
                let culprit = self
                    .file
                    .text
                    .get(span.clone())
                    .filter(|text| (1..40).contains(&text.trim().len()));
                let culprit =
                    culprit.map(|text| format!(" (at `{}`)", text.trim())).unwrap_or_default();
                let line = self.file.text.lines().nth(self.line(span.start)).unwrap_or_default();
                let odd = line.chars().find(|&c| is_odd_space(c) || "‘’“”".contains(c));
                let hint = odd.map(|c| {
                    format!(
                        "; the line has U+{:04X}, which only looks like a plain space or quote",
                        u32::from(c)
                    )
                });
                let message = format!(
                    "invalid TOML: {}{culprit}{}",
                    error.message(),
                    hint.unwrap_or_default()
                );
                Err(self.place(span.start).error(message))
            }
        }
    }

    /// The line of an offset, counted from 0.
    fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn place(&self, offset: usize) -> Place {
        self.file.line(self.line(offset))
    }

    pub fn note(&self, mistake: Diagnostic) {
        self.mistakes.borrow_mut().push(mistake);
    }
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub document: &'a Document<'a>,
    pub key: &'a str,
    pub value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Node<'a> {
    pub fn place(self) -> Place {
        self.document.place(self.value.span().start)
    }

    /// Notes a mistake here.
    pub fn fail<T>(self, message: impl Into<String>) -> Option<T> {
        self.document.note(self.place().error(message));
        None
    }

    /// The value, with any mistake in making it noted.
    pub fn accept<T>(self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.document.note(mistake)).ok()
    }

    fn expected<T>(self, what: &str) -> Option<T> {
        self.fail(format!("`{}` must be {what}, not {}", self.key, self.value.get_ref().type_str()))
    }

    /// The key, as a name.
    pub fn key_name(self) -> Named {
        Named { text: self.key.to_owned(), place: self.place() }
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn string(self) -> Option<String> {
        self.value.get_ref().as_str().map(str::to_owned).or_else(|| self.expected("a string"))
    }

    pub fn named(self) -> Option<Named> {
        Some(Named { text: self.string()?, place: self.place() })
    }

    pub fn boolean(self) -> Option<bool> {
        self.value.get_ref().as_bool().or_else(|| self.expected("`true` or `false`"))
    }

    /// A string, an integer or a boolean, as text.
    pub fn word(self) -> Option<Named> {
        let text = match self.json()? {
            Value::String(text) => text,
            value if value.is_i64() || value.is_boolean() => value.to_string(),
            _ => return self.expected("a string, an integer or a boolean"),
        };
        Some(Named { text, place: self.place() })
    }

    /// One of `choices`, by name.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.string()?;
        choices.iter().find(|(name, _)| *name == text).map(|(_, choice)| *choice).or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            self.fail(format!(
                "`{}` is `{text}`, but must be one of {}{}",
                self.key,
                names.join(", "),
                suggestion(&text, &names)
            ))
        })
    }

    /// A string that holds code.
    pub fn snippet(self) -> Option<Snippet> {
        let span = self.value.span();
        let written = &self.document.file.text[span.clone()];
        // TOML drops a line end that follows the opening quotes.
        let skipped =
            if written.starts_with("'''\n") || written.starts_with("\"\"\"\n") { 4 } else { 0 };
        let text: Arc<str> = self.string()?.into();
        Some(Snippet {
            text,
            place: self.document.place(span.start + skipped),
            last_line: self.document.place(span.end - 1).line,
        })
    }

    /// The items of an array. Any other value counts as an array of one.
    pub fn items(self) -> Vec<Node<'a>> {
        match self.value.get_ref() {
            DeValue::Array(items) => items.iter().map(|value| Node { value, ..self }).collect(),
            _ => vec![self],
        }
    }

    /// The entries of a table, in the file's order.
    pub fn entries(self) -> Vec<Node<'a>> {
        let table = self.value.get_ref().as_table().or_else(|| self.expected("a table"));
        table
            .into_iter()
            .flatten()
            .map(|(key, value)| Node { key: key.get_ref(), value, ..self })
            .collect()
    }

    /// A table that may have the keys `known`.
    pub fn table(self, known: &[&str]) -> Table<'a> {
        let entries = self.entries();
        let mut clean = self.is_table();
        for entry in entries.iter().filter(|entry| !known.contains(&entry.key)) {
            let hint = Some(suggestion(entry.key, known)).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| format!("; the keys here are {}", known.join(", ")));
            entry.fail::<()>(format!("unknown key `{}`{hint}", entry.key));
            clean = false;
        }
        Table { node: self, entries, clean }
    }

    pub fn variables(self) -> Variables {
        self.entries()
            .into_iter()
            .filter_map(|entry| Some((entry.key.to_owned(), entry.json()?)))
            .collect()
    }

    pub fn json(self) -> Option<Value> {
        match self.value.get_ref() {
            DeValue::String(text) => Some(text.as_ref().into()),
            DeValue::Boolean(value) => Some((*value).into()),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .ok()
                .map(Value::from)
                .or_else(|| self.fail(format!("`{}` does not fit 64 bits", self.key))),
            DeValue::Float(number) => (number.as_str().parse::<f64>().ok())
                .filter(|number| number.is_finite())
                .map(Value::from)
                .or_else(|| {
                    self.fail(format!(
                        "`{}` must be finite; write \"INFINITY\" or \"NAN\" as a string",
                        self.key
                    ))
                }),
            DeValue::Datetime(_) => {
                self.fail(format!("`{}` is a date; put it in quotes", self.key))
            }
            DeValue::Array(_) => Some(self.items().into_iter().filter_map(Node::json).collect()),
            DeValue::Table(_) => Some(self.variables().into()),
        }
    }
}

/// A table whose keys have been checked.
pub(super) struct Table<'a> {
    pub node: Node<'a>,
    entries: Vec<Node<'a>>,
    /// Whether it has no unknown key, which a missing one would only repeat.
    clean: bool,
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.entries.iter().copied().find(|entry| entry.key == key)
    }

    pub fn require(&self, key: &str) -> Option<Node<'a>> {
        self.get(key).or_else(|| self.missing(&format!("`{key}`")))
    }

    pub fn missing<T>(&self, what: &str) -> Option<T> {
        self.clean
            .then(|| self.node.fail(format!("this entry of `{}` needs {what}", self.node.key)))
            .flatten()
    }

    /// The one of `keys` that is there, if any.
    pub fn one_of(&self, keys: &[&str]) -> Option<Node<'a>> {
        let mut present = keys.iter().filter_map(|key| self.get(key));
        let first = present.next()?;
        if let Some(second) = present.next() {
            second.fail::<()>(format!("`{}` and `{}` exclude each other", first.key, second.key));
        }
        Some(first)
    }

    /// Refuses each of `keys`, for this reason.
    pub fn forbid(&self, keys: &[&str], reason: &str) {
        for entry in keys.iter().filter_map(|key| self.get(key)) {
            entry.fail::<()>(format!("`{}` {reason}", entry.key));
        }
    }

    pub fn doc(&self) -> Option<String> {
        self.get("doc")?.string()
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.get(key).and_then(Node::boolean).unwrap_or(default)
    }

    /// What `read` makes of each item under `key`.
    pub fn list<T>(&self, key: &str, read: impl FnMut(Node<'a>) -> Option<T>) -> Option<Vec<T>> {
        Some(self.get(key)?.items().into_iter().filter_map(read).collect())
    }

    /// What `read` makes of each entry of the table under `key`.
    pub fn map<T>(&self, key: &str, read: impl FnMut(Node<'a>) -> Option<T>) -> Vec<T> {
        self.get(key).map(Node::entries).unwrap_or_default().into_iter().filter_map(read).collect()
    }
}
