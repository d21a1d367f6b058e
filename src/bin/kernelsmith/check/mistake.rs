//! An error in a spec, shown with its source.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use kernelsmith::codegen::{Diagnostic, Place};
use serde_json::{Value, json};

/// What the generator or a compiler refuses.
pub struct Mistake {
    pub place: Option<Place>,
    pub message: String,
    /// The first variant that showed it.
    pub variant: Option<String>,
}

impl From<&Diagnostic> for Mistake {
    fn from(diagnostic: &Diagnostic) -> Self {
        let Diagnostic { place, message, variant, .. } = diagnostic.clone();
        Self { place, message, variant }
    }
}

/// Adds a second compiler's mistakes, except on lines that have one already.
pub fn add_new(all: &mut Vec<Mistake>, more: Vec<Mistake>) {
    let mut lines: HashSet<Place> = all.iter().filter_map(|known| known.place.clone()).collect();
    all.extend(more.into_iter().filter(|new| new.place.clone().is_none_or(|at| lines.insert(at))));
    all.sort_by(|a, b| a.place.cmp(&b.place));
}

impl Mistake {
    /// The name of its file. The library's files lie below `scratch`, which means nothing to a reader.
    fn file(&self, scratch: &Path) -> Option<String> {
        let file = &self.place.as_ref()?.file;
        Some(file.strip_prefix(scratch).unwrap_or(file).display().to_string())
    }

    fn message(&self, scratch: &Path) -> String {
        self.message.replace(&scratch.join("").display().to_string(), "")
    }

    pub fn json(&self, scratch: &Path) -> Value {
        json!({
            "file": self.file(scratch),
            "line": self.place.as_ref().map(|place| place.line),
            "message": self.message(scratch),
            "variant": self.variant,
        })
    }

    /// The message above an excerpt, in colour on a terminal.
    pub fn render(&self, scratch: &Path) -> String {
        let (message, file) = (self.message(scratch), self.file(scratch).unwrap_or_default());
        let (title, rest) = message.split_once('\n').unwrap_or((&message, ""));
        let source = self.place.as_ref().and_then(|place| fs::read_to_string(&place.file).ok());
        let source = source.unwrap_or_default();
        let mut group = Group::with_title(Level::ERROR.primary_title(title));
        if let Some(&Place { line, .. }) = self.place.as_ref() {
            group = match source.trim_start_matches('\u{feff}').lines().nth(line.max(1) - 1) {
                Some(text) => group.element(
                    Snippet::source(text)
                        .line_start(line)
                        .path(&file)
                        .annotation(AnnotationKind::Primary.span(culprit(text, title))),
                ),
                None => group.element(Origin::path(&file).line(line)),
            };
        }
        let variant = self.variant.as_ref().map(|variant| format!("in {variant}"));
        let notes = (!rest.is_empty()).then(|| rest.to_owned()).into_iter().chain(variant);
        let colour = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none();
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.map(|note| Level::NOTE.message(note)))])
    }
}

/// The part of a line to underline: the first name that the message quotes, if the line has it as a
/// word exactly once, or else all of it.
fn culprit(line: &str, message: &str) -> Range<usize> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let named = message.split(['`', '\'']).nth(1).filter(|name| name.starts_with(in_word));
    let spans = named.into_iter().flat_map(|name| line.match_indices(name));
    let words: Vec<Range<usize>> = spans
        .map(|(start, name)| start..start + name.len())
        .filter(|at| !line[..at.start].ends_with(in_word) && !line[at.end..].starts_with(in_word))
        .collect();
    let end = line.trim_end().len();
    match &words[..] {
        [only] => only.clone(),
        _ => end - line.trim().len()..end,
    }
}
