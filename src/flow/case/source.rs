//! Reading a case, and finding the line to blame for a mistake.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::Case;
use crate::flow::text::decode;
use crate::{Error, Result};

/// The most bytes in a case file.
const MAX_BYTES: usize = 4 << 20;

/// The file and the text of a case. The default stands for none.
#[derive(Clone, Debug, Default)]
pub struct Source {
    path: Option<PathBuf>,
    text: Arc<str>,
}

impl Case {
    /// Reads and checks a case file. The paths in it are relative to its folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|source| Error::Io { path: path.to_owned(), source })?;
        Source { path: Some(path.to_owned()), text: decode(&bytes).into() }.parse(bytes.len())
    }
}

/// Parses and checks the text of a case file. The paths in it are relative to the current folder.
impl FromStr for Case {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Source { path: None, text: decode(text.as_bytes()).into() }.parse(text.len())
    }
}

/// Advice on a way of writing that TOML forbids, if a line has one. The parser's own words do not name these.
fn habit(line: &str) -> Option<&'static str> {
    let line = line.split('#').next().unwrap_or(line);
    let has = |shape: fn(&[u8]) -> bool| line.as_bytes().windows(3).any(shape);
    let habits = [
        (
            line.contains(|it: char| it.is_whitespace() && !it.is_ascii()),
            "this has a no-break space; use a plain one",
        ),
        (line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']), "use straight quotes"),
        (line.contains(['\u{2212}', '\u{2013}']), "use a plain `-` for a minus"),
        (line.contains('\\'), "write a path with `/`, or in single quotes"),
        (
            has(|it| matches!(it, [b' ' | b'[' | b'=' | b',' | b'-', b'.', b'0'..=b'9'])),
            "a decimal point needs a digit before it",
        ),
        (
            has(|it| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9'])) && !line.contains('['),
            "write a decimal point in place of the comma",
        ),
    ];
    habits.into_iter().find_map(|(is_there, advice)| is_there.then_some(advice))
}

impl Source {
    fn parse(self, bytes: usize) -> Result<Case> {
        if bytes > MAX_BYTES {
            return Err(self.error(None, format_args!("a case has at most {MAX_BYTES} bytes")));
        }
        let mut case: Case = toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map(|span| span.start);
            let message =
                error.message().replace(" field `", " key `").replace(" variant `", " name `");
            let message = message.replace("f64", "a number").replace("usize", "a whole number");
            let line = offset
                .and_then(|offset| self.text.lines().nth(self.line(offset) - 1))
                .unwrap_or("");
            let shown =
                (1..200).contains(&line.trim().len()) && !message.starts_with("missing key");
            let quote = if shown { format!("\n    {}", line.trim()) } else { String::new() };
            let is_syntax = || DeTable::parse(&self.text).is_err();
            let quote = match habit(line).filter(|_| shown && is_syntax()) {
                Some(advice) => format!("{quote}\n{advice}"),
                None => quote,
            };
            self.error(offset, format_args!("{message}{quote}"))
        })?;
        case.source = self;
        case.check()?;
        Ok(case)
    }

    /// A path of the case, as the process must open it.
    pub(in crate::flow) fn resolve(&self, file: &Path) -> PathBuf {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(file)
    }

    /// The error that the value under a key, such as `body.0.sphere.radius`, has a problem.
    pub(in crate::flow) fn blame(&self, key: &str, problem: impl Display) -> Error {
        let offset = self.offset(key);
        let named =
            key.split('.').filter(|part| offset.is_none() || part.parse::<usize>().is_err());
        self.error(offset, format_args!("`{}` {problem}", named.collect::<Vec<_>>().join(".")))
    }

    /// Where the text has a key, or as much of it as it has.
    fn offset(&self, key: &str) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let (mut value, mut offset) = (&root, None);
        for part in key.split('.') {
            let found =
                part.parse::<usize>().map_or_else(|_| value.get(part), |index| value.get(index));
            let Some(found) = found else { break };
            (value, offset) = (found.get_ref(), Some(found.span().start));
        }
        offset
    }

    fn line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn error(&self, offset: Option<usize>, message: impl Display) -> Error {
        Error::Invalid(match (&self.path, offset.map(|offset| self.line(offset))) {
            (Some(path), Some(line)) => format!("{}:{line}: {message}", path.display()),
            (Some(path), None) => format!("{}: {message}", path.display()),
            (None, Some(line)) => format!("line {line}: {message}"),
            (None, None) => message.to_string(),
        })
    }
}
