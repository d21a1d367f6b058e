//! Turns the C++ compiler's messages into diagnostics that point into the spec.

use std::process::ExitStatus;

use super::super::{Diagnostic, Place};
use super::compiler::MAX_FRAME;
use super::source::Source;

const TOO_MUCH: &str = "a work-item has too much private memory";

/// Why a variant has no object.
pub(super) enum Failure {
    /// The compiler refused it, with this log.
    Compiler(ExitStatus, String),
    Other(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Other(diagnostic)
    }
}

impl Failure {
    /// At least one diagnostic.
    pub fn diagnostics(self, source: &Source) -> Vec<Diagnostic> {
        match self {
            Self::Other(diagnostic) => vec![diagnostic],
            Self::Compiler(status, log) => {
                let mut found = parse(&log, source);
                // Errors in the headers that follow the text are echoes of its own.
                if found.iter().any(|diagnostic| diagnostic.place.is_some()) {
                    found.retain(|diagnostic| diagnostic.place.is_some());
                }
                if found.is_empty() {
                    found.push(Diagnostic::new(format!(
                        "the C++ compiler failed ({status}):\n{log}"
                    )));
                }
                found
            }
        }
    }
}

/// Refuses functions whose frames, as `-fstack-usage` reports them, might together overflow a work-item's
/// stack. None calls itself, so their sum bounds every chain of calls.
pub(super) fn check_frames(report: &[u8], source: &Source) -> Result<(), Diagnostic> {
    let report = String::from_utf8_lossy(report);
    let frames = report
        .lines()
        .filter_map(|line| Some((line.rsplit('\t').nth(1)?.parse::<usize>().ok()?, line)));
    let total: usize = frames.clone().map(|(bytes, _)| bytes).sum();
    if total <= MAX_FRAME {
        return Ok(());
    }
    let largest = frames.filter_map(|(bytes, line)| Some((bytes, place(line, source)?))).max();
    let problem = format!(
        "{TOO_MUCH}: its functions take {total} bytes together, and the limit is {MAX_FRAME}"
    );
    Err(Diagnostic { place: largest.map(|(_, place)| place), ..Diagnostic::new(problem) })
}

/// An error inside a header goes to the line of the spec that led there. GCC names that line before
/// the error, and Clang in a note after it.
fn parse(log: &str, source: &Source) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    let mut led_here = None;
    let mut in_error = false;
    for line in log.lines() {
        let place = place(line, source);
        if let Some((_, message)) = line.split_once(" error: ") {
            let place = place.or(led_here.take());
            found.push(Diagnostic { place, ..Diagnostic::new(reword(message)) });
            in_error = true;
        } else if line.contains(" warning: ") {
            (led_here, in_error) = (None, false);
        } else if !line.contains(" note: ") {
            led_here = place.or(led_here);
        } else if let Some(last) = found.last_mut().filter(|last| in_error && last.place.is_none())
        {
            last.place = place;
        }
    }
    found
}

/// The line of the spec that a message starts with, or that it was "inlined from".
fn place(line: &str, source: &Source) -> Option<Place> {
    let inlined = line.trim_start().strip_prefix("inlined from ");
    let line = inlined.and_then(|rest| rest.split_once("' at ")).map_or(line, |(_, at)| at);
    source.files.iter().find_map(|(name, file)| {
        let rest = line.strip_prefix(name.as_str())?.strip_prefix(':')?;
        let number = rest.split([':', ',']).next()?.parse().ok()?;
        Some(Place { file: file.clone(), line: number })
    })
}

/// Takes out what belongs to the C++ around the text, and explains the rules that are ours.
fn reword(message: &str) -> String {
    let (text, flag) = message.rsplit_once(" [-").unwrap_or((message, ""));
    let text = text.replace("{anonymous}::", "").replace("(anonymous namespace)::", "");
    if flag.contains("vla") {
        "the size of an array must be known at build time; an axis is, but an argument or a \
         constant of `[constants]` is not"
            .to_owned()
    } else if flag.contains("frame-larger-than") {
        format!("{TOO_MUCH}: {text}")
    } else {
        text
    }
}
