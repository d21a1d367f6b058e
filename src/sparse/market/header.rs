//! A file's banner, and its line of sizes.

use super::kind::{FIELDS, LAYOUTS, SYMMETRIES};
use super::number::whole;
use super::source::{Source, quoted, take_line, words};
use super::{Fault, Kind, Layout, Symmetry};
use crate::sparse::MAX_INDEX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub kind: Kind,
    /// Whether it is a `vector`, which has no column numbers.
    pub vector: bool,
    /// Whether its integers have no sign.
    pub unsigned: bool,
    pub rows: usize,
    pub cols: usize,
    /// The number of entries that the file lists.
    pub listed: usize,
    /// The line of the sizes.
    pub line: usize,
}

impl Header {
    /// Leaves `source` at the line after the sizes.
    pub fn read(source: &mut Source<'_>) -> Result<Self, Fault> {
        let (mut block, mut line, mut banner) = (Vec::new(), 0, None);
        loop {
            source.next(&mut block).map_err(|stop| stop.at(line + 1))?;
            let mut text = &block[..];
            if text.is_empty() {
                let problem = banner.map_or("is empty", |_| "ends before the matrix's size");
                return Err(Fault::At(line.max(1), format!("the file {problem}")));
            }
            while !text.is_empty() {
                line += 1;
                let said = String::from_utf8_lossy(take_line(&mut text));
                let here = |problem| Fault::At(line, problem);
                match banner {
                    None if said.trim().is_empty() => {}
                    None => banner = Some(read_banner(&said).map_err(here)?),
                    Some(_) if words(&said).next().is_none() => {}
                    Some((kind, vector, unsigned)) => {
                        source.put_back(text);
                        let [rows, cols, listed] = read_sizes(&said, kind, vector).map_err(here)?;
                        return Ok(Self { kind, vector, unsigned, rows, cols, listed, line });
                    }
                }
            }
        }
    }
}

/// The kind, whether it is a vector, and whether its integers have no sign.
fn read_banner(line: &str) -> Result<(Kind, bool, bool), String> {
    const EXAMPLE: &str = "`%%MatrixMarket matrix coordinate real general`";
    let lower = line.trim().to_ascii_lowercase();
    let mut words = words(lower.trim_start_matches('%'));
    if !lower.starts_with('%') || words.next() != Some("matrixmarket") {
        let found = match archive(line) {
            Some(kind) => format!("is an archive ({kind}): unpack it first"),
            None => format!("has {}", quoted(line)),
        };
        return Err(format!("a Matrix Market file starts like {EXAMPLE}, but this {found}"));
    }
    let [object, layout, field, symmetry] = words.collect::<Vec<_>>()[..] else {
        return Err(format!("the banner must have five words, like {EXAMPLE}"));
    };
    if field == "complex" {
        return Err("the values are complex, and only real ones are supported".into());
    }
    let vector = choose("object", object, &[("matrix", false), ("vector", true)])?;
    let kind = Kind {
        layout: choose("format", layout, LAYOUTS)?,
        field: choose("field", field, FIELDS)?,
        symmetry: choose("symmetry", symmetry, SYMMETRIES)?,
    };
    if vector && kind.symmetry != Symmetry::General {
        return Err(format!("a vector cannot be {symmetry}"));
    }
    kind.check(0, 0)?;
    Ok((kind, vector, field == "unsigned-integer"))
}

/// The kind of archive that starts with this line. Collections hand their matrices out in such.
fn archive(line: &str) -> Option<&'static str> {
    let signs = [("PK\x03\x04", "zip"), ("BZh", "bzip2"), ("\u{fffd}7zXZ", "xz")];
    let by_start = signs.into_iter().find(|(sign, _)| line.starts_with(sign)).map(|(_, kind)| kind);
    by_start.or(line.contains("\0ustar").then_some("tar"))
}

fn choose<W: Copy>(what: &str, word: &str, choices: &[(&str, W)]) -> Result<W, String> {
    choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        format!("the {what} is {}, but must be one of {}", quoted(word), names.join(", "))
    })
}

/// The rows, the columns and the listed entries.
fn read_sizes(line: &str, kind: Kind, vector: bool) -> Result<[usize; 3], String> {
    let coordinate = kind.layout == Layout::Coordinate;
    let names: &[&str] = match (vector, coordinate) {
        (false, true) => &["rows", "columns", "entries"],
        (false, false) => &["rows", "columns"],
        (true, true) => &["rows", "entries"],
        (true, false) => &["rows"],
    };
    if words(line).count() != names.len() {
        let (names, found) = (names.join(", "), quoted(line));
        return Err(format!("expected the sizes ({names}), but found {found}"));
    }
    let sizes = words(line).zip(names).map(|(word, name)| read_size(word, name));
    let sizes = sizes.collect::<Result<Vec<_>, _>>()?;
    let (rows, cols) = (sizes[0], if vector { 1 } else { sizes[1] });
    kind.check(rows, cols)?;
    if coordinate {
        return Ok([rows, cols, sizes[names.len() - 1]]);
    }
    read_size(&(rows as u64 * cols as u64).to_string(), "entries")?;
    Ok([rows, cols, kind.symmetry.listed(rows, cols)])
}

fn read_size(word: &str, name: &str) -> Result<usize, String> {
    let problem = match whole(word).filter(|&size| size >= 0.0) {
        Some(size) if size <= MAX_INDEX as f64 => return Ok(size as usize),
        Some(_) => format!("indices have 32 bits: the limit is {MAX_INDEX}"),
        None => "must be a whole number from 0 up".to_owned(),
    };
    Err(format!("the number of {name} is {}, but {problem}", quoted(word)))
}
