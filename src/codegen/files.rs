//! The generator's only contact with the file system: reading specs and templates, and writing output.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Diagnostic, Place};
use crate::draft;
use crate::sync::lock;

/// The most lines in a spec or a template.
pub(crate) const MAX_LINES: usize = 60_000;
/// The most bytes in a spec or a template, and in what one renders to.
pub(crate) const MAX_BYTES: usize = 16 << 20;
/// The deepest nesting of folders, includes and template blocks.
pub(crate) const MAX_DEPTH: usize = 32;
/// What the names of the library's specs and partials start with.
pub(crate) const LIBRARY: &str = "kernelsmith/";

/// Text from a file, with `\n` line ends.
#[derive(Clone)]
pub(crate) struct Snippet {
    pub text: Arc<str>,
    /// Where it starts.
    pub place: Place,
    /// The line on which it ends. A TOML string with `\n` escapes has more lines than it stands on.
    pub last_line: usize,
}

impl Snippet {
    /// The place of a line of the text, counted from 0.
    pub fn line(&self, index: usize) -> Place {
        Place {
            file: Arc::clone(&self.place.file),
            line: (self.place.line + index).min(self.last_line),
        }
    }
}

/// The folders that a run reads from, and the files that it has read.
pub(crate) struct Inputs {
    pub root: PathBuf,
    /// The library's own `kernel-specs`.
    pub library: Option<PathBuf>,
    read: Mutex<BTreeMap<PathBuf, Snippet>>,
}

impl Inputs {
    pub fn new(root: PathBuf, library: Option<PathBuf>) -> Self {
        Self { root, library, read: Mutex::default() }
    }

    /// The file that `name` means in a file of `folder`.
    pub fn locate(&self, name: &str, folder: &Path) -> PathBuf {
        let name = name.replace('\\', "/");
        match (name.strip_prefix(LIBRARY), &self.library) {
            (Some(rest), Some(library)) => library.join(rest),
            _ => folder.join(name),
        }
    }

    /// A path as rendered files show it: the same on every machine.
    pub fn portable(&self, path: &Path) -> String {
        let in_library =
            || Some(Path::new(LIBRARY).join(path.strip_prefix(self.library.as_ref()?).ok()?));
        let short = path.strip_prefix(&self.root).map(Path::to_owned).ok().or_else(in_library);
        short
            .as_deref()
            .unwrap_or(path)
            .to_string_lossy()
            .replace('\\', "/")
            .replace(char::is_control, "?")
    }

    /// A whole file. `wanted_at` is the line that names it.
    pub fn read(&self, path: &Path, wanted_at: Option<&Place>) -> Result<Snippet, Diagnostic> {
        let mut read = lock(&self.read);
        if let Some(snippet) = read.get(path) {
            return Ok(snippet.clone());
        }
        let bytes = read_limited(path).map_err(|error| Diagnostic {
            place: wanted_at.cloned(),
            ..Diagnostic::io(path, &error)
        })?;
        let text = plain_text(&bytes);
        let (place, last_line) =
            (Place { file: path.into(), line: 1 }, text.lines().count().max(1));
        if text.contains('\0') {
            return Err(place.error("the file has zero bytes, as UTF-16 has; save it as UTF-8"));
        }
        if last_line > MAX_LINES {
            return Err(place.error(format!("the file has more than {MAX_LINES} lines")));
        }
        Ok(read
            .entry(path.to_owned())
            .or_insert(Snippet { text: text.into(), place, last_line })
            .clone())
    }

    /// Every file that was read, in order.
    pub fn paths(&self) -> Vec<PathBuf> {
        lock(&self.read).keys().cloned().collect()
    }
}

/// A file's bytes, unless it is no plain file, which may never end, or is too long.
fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is a folder, a pipe or a device, and no file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    match bytes.len() > MAX_BYTES {
        true => Err(io::Error::other(format!("the file has more than {} MiB", MAX_BYTES >> 20))),
        false => Ok(bytes),
    }
}

/// The text with `\n` for every kind of line end, and without a byte order mark or DOS's end mark.
fn plain_text(bytes: &[u8]) -> String {
    // Old files have comments in other encodings.
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').split('\n');
    // A file that was converted twice has `\r\r\n`.
    Vec::from_iter(lines.map(|line| line.trim_end_matches('\r'))).join("\n").replace('\r', "\n")
}

/// The files below `folder`, in order, without hidden ones such as editors leave.
pub(crate) fn walk(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut found: Vec<PathBuf> = Vec::new();
    let mut folders = vec![(folder.to_owned(), 0)];
    while let Some((folder, depth)) = folders.pop() {
        if depth > MAX_DEPTH {
            return Err(Diagnostic::new(format!(
                "{}: folders nest deeper than {MAX_DEPTH}",
                folder.display()
            )));
        }
        for entry in fs::read_dir(&folder).map_err(|error| Diagnostic::io(&folder, &error))? {
            let entry = entry.map_err(|error| Diagnostic::io(&folder, &error))?;
            match entry.path() {
                _ if entry.file_name().to_string_lossy().starts_with('.') => {}
                path if path.is_dir() => folders.push((path, depth + 1)),
                path => found.push(path),
            }
        }
    }
    found.sort();
    Ok(found)
}

/// Writes `files` below `folder`, each only if it has changed, so that Cargo sees no false news.
/// Then removes what earlier runs left there, except below `spared`.
pub(crate) fn write_all(
    folder: &Path,
    files: &[(String, String)],
    spared: &Path,
) -> Result<(), Diagnostic> {
    let mut written: BTreeSet<PathBuf> = BTreeSet::new();
    for (name, text) in files {
        let path = folder.join(name);
        if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| draft::replace(&path, false, |file| file.write_all(text.as_bytes())))
                .map_err(|error| Diagnostic::io(&path, &error))?;
        }
        written.insert(path);
    }
    let stale = walk(folder)?
        .into_iter()
        .filter(|path| !written.contains(path) && !path.starts_with(spared));
    stale
        .into_iter()
        .try_for_each(|path| fs::remove_file(&path).map_err(|error| Diagnostic::io(&path, &error)))
}
