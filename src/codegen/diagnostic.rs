//! Mistakes in specs, each with its file and line.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A line of a spec or a template.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// The file.
    pub file: Arc<Path>,
    /// The line, counted from 1.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

impl Place {
    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { place: Some(self.clone()), message: message.into(), variant: None }
    }
}

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Where it is, unless it belongs to no line.
    pub place: Option<Place>,
    /// The cause.
    pub message: String,
    /// The first variant that showed it, such as `blas::axpy (real = f32)`.
    pub variant: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { place: None, message: message.into(), variant: None }
    }

    pub(crate) fn io(path: impl Into<PathBuf>, error: &std::io::Error) -> Self {
        Self::new(format!("{}: {error}", path.into().display()))
    }

    pub(crate) fn in_variant(self, variant: &str) -> Self {
        Self { variant: Some(variant.to_owned()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        match &self.variant {
            Some(variant) => write!(f, "\n    in {variant}"),
            None => Ok(()),
        }
    }
}

/// Every mistake that stopped the generator.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// The mistakes, in the order of their files and lines.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// `Ok` if there are no mistakes.
    pub(crate) fn check(diagnostics: Vec<Diagnostic>) -> Result<(), Self> {
        if diagnostics.is_empty() { Ok(()) } else { Err(diagnostics.into()) }
    }
}

impl From<Vec<Diagnostic>> for Error {
    /// Keeps one of each mistake, however many variants share it.
    fn from(mut all: Vec<Diagnostic>) -> Self {
        all.sort_by(|a, b| (&a.place, &a.message).cmp(&(&b.place, &b.message)));
        all.dedup_by(|a, b| a.place == b.place && a.message == b.message);
        Self(all)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

// A build script's `main` prints its error with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// "; did you mean `x`?" for the nearest of `known`, or nothing if none is near.
pub(crate) fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let likeness = |other: &S| strsim::normalized_damerau_levenshtein(name, other.as_ref());
    known
        .into_iter()
        // The comparison takes the product of the lengths.
        .filter(|other| name.len().max(other.as_ref().len()) <= 100 && likeness(other) >= 0.5)
        .reduce(|best, other| if likeness(&other) > likeness(&best) { other } else { best })
        .map(|nearest| format!("; did you mean `{}`?", nearest.as_ref()))
        .unwrap_or_default()
}
