//! Plain C files, with what they include.

use super::files::{Inputs, MAX_BYTES, MAX_DEPTH, Snippet};
use super::text::Line;
use super::{Diagnostic, dialect};

/// The lines of a C file, with the files of its `#include "..."` lines in their places: devices have
/// no file system.
pub(crate) fn verbatim(inputs: &Inputs, file: &Snippet) -> Result<Vec<Line>, Diagnostic> {
    let mut splicer =
        Splicer { inputs, open: Vec::new(), done: Vec::new(), bytes: 0, lines: Vec::new() };
    splicer.splice(file).map(|()| splicer.lines)
}

struct Splicer<'a> {
    inputs: &'a Inputs,
    /// The files that are being spliced.
    open: Vec<Snippet>,
    /// Those that said `#pragma once`.
    done: Vec<Snippet>,
    /// The size of all that was spliced.
    bytes: usize,
    lines: Vec<Line>,
}

impl Splicer<'_> {
    fn splice(&mut self, file: &Snippet) -> Result<(), Diagnostic> {
        // A file that includes itself has a guard, under which the second copy would be empty.
        if self.open.iter().chain(&self.done).any(|other| other.text == file.text) {
            return Ok(());
        }
        // A small file costs a look at the disk, whatever its size.
        self.bytes += file.text.len().max(1024);
        if self.open.len() > MAX_DEPTH || self.bytes > MAX_BYTES {
            return Err(file.place.error(format!(
                "includes nest deeper than {MAX_DEPTH}, or add up to more than {} MiB",
                MAX_BYTES >> 20
            )));
        }
        self.open.push(file.clone());
        let directives = dialect::directive_lines(&file.text);
        for (index, text) in file.text.lines().enumerate() {
            let place = file.line(index);
            let directive =
                text.trim().strip_prefix('#').filter(|_| directives.binary_search(&index).is_ok());
            let directive = directive.map(str::trim_start).unwrap_or_default();
            let included = directive
                .strip_prefix("include")
                .and_then(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
            let path = included
                .and_then(|(name, _)| Some(place.file.parent()?.join(name.replace('\\', "/"))));
            // A file that is not there may stand under a false `#if`; if not, the compiler reports it.
            match path.filter(|path| path.is_file()) {
                Some(path) => self.splice(&self.inputs.read(&path, Some(&place))?)?,
                None if directive.split_whitespace().take(2).eq(["pragma", "once"]) => {
                    self.done.push(file.clone())
                }
                // Compilers join two lines also where spaces follow the backslash.
                None => self.lines.push(place.line_of(text.trim_end())),
            }
        }
        self.open.pop();
        Ok(())
    }
}
