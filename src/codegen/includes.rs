//! Plain C files, with what they include.

use super::files::{Inputs, MAX_DEPTH, MAX_LINES, Snippet};
use super::text::Line;
use super::{Diagnostic, dialect};

/// The lines of a C file, with the files of its `#include "..."` lines in their places: devices have
/// no file system.
pub(crate) fn verbatim(inputs: &Inputs, file: &Snippet) -> Result<Vec<Line>, Diagnostic> {
    let mut lines: Vec<Line> = Vec::new();
    splice(inputs, file, &mut Vec::new(), &mut Vec::new(), &mut lines)?;
    Ok(lines)
}

/// `open` holds the files that are being spliced, and `done` those that said `#pragma once`.
fn splice(
    inputs: &Inputs,
    file: &Snippet,
    open: &mut Vec<Snippet>,
    done: &mut Vec<Snippet>,
    lines: &mut Vec<Line>,
) -> Result<(), Diagnostic> {
    // A file that includes itself has a guard, under which the second copy would be empty.
    if open.iter().chain(done.iter()).any(|other| other.text == file.text) {
        return Ok(());
    }
    if open.len() > MAX_DEPTH || lines.len() > 10 * MAX_LINES {
        return Err(file.place.error(format!(
            "includes nest deeper than {MAX_DEPTH}, or add up to over {} lines",
            10 * MAX_LINES
        )));
    }
    open.push(file.clone());
    let directives = dialect::directive_lines(&file.text);
    for (index, text) in file.text.lines().enumerate() {
        let place = file.line(index);
        let directive =
            text.trim().strip_prefix('#').filter(|_| directives.binary_search(&index).is_ok());
        let directive = directive.map(str::trim_start).unwrap_or_default();
        let included = directive
            .strip_prefix("include")
            .and_then(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
        let path = included.and_then(|(name, _)| Some(place.file.parent()?.join(name)));
        // A file that is not there may stand under a false `#if`; if not, the compiler reports it.
        match path.filter(|path| path.is_file()) {
            Some(path) => splice(inputs, &inputs.read(&path, Some(&place))?, open, done, lines)?,
            None if directive.split_whitespace().take(2).eq(["pragma", "once"]) => {
                done.push(file.clone())
            }
            None => lines.push(place.line_of(text)),
        }
    }
    open.pop();
    Ok(())
}
