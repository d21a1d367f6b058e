//! Reading STL files. `stl_io` parses them; this tells the two kinds apart, and evens out exporters' habits.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use crate::flow::text::decode;
use crate::{Error, Result};

/// The most bytes in a file: about 40 million triangles in binary, or 8 million in text.
const MAX_BYTES: u64 = 2 << 30;
/// The bytes before a binary file's triangles, of which the last four count them.
const HEADER: usize = 84;
/// The bytes of one of those triangles.
const RECORD: usize = 50;
/// The most bytes in a line of corners.
const MAX_LINE: usize = 1000;

/// Three corners.
pub type Triangle = [[f32; 3]; 3];

/// Reads the triangles of an ASCII or binary STL file.
pub fn read_stl(path: impl AsRef<Path>) -> Result<Vec<Triangle>> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    let invalid = |problem: String| Error::Invalid(format!("{}{problem}", path.display()));
    let unreadable = |source| Error::Io { path: path.to_owned(), source };
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(invalid(format!(": an STL file has at most {MAX_BYTES} bytes")));
    }
    file.take(MAX_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;

    let triangles = if is_text(&bytes) { from_text(&decode(&bytes)) } else { from_binary(bytes) };
    let triangles = triangles.map_err(invalid)?;
    match triangles.iter().position(|it| it.as_flattened().iter().any(|at| !at.is_finite())) {
        Some(index) => {
            Err(invalid(format!(": triangle {} has a corner that is not finite", index + 1)))
        }
        None if triangles.is_empty() => Err(invalid(": there are no triangles".to_owned())),
        None => Ok(triangles),
    }
}

fn starts_with(text: &str, word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// Binary files may start with "solid" too, but the top byte of their count is no character.
fn is_text(bytes: &[u8]) -> bool {
    let is_wide = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let has_count = !is_wide && bytes.get(HEADER - 1).is_some_and(|&top| top < b'\t');
    !has_count && starts_with(decode(&bytes[..bytes.len().min(4096)]).trim_start(), "solid")
}

/// About `count` triangles are expected.
fn parse(bytes: &[u8], count: usize, triangles: &mut Vec<Triangle>) -> io::Result<()> {
    triangles.try_reserve_exact(count)?;
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(bytes))? {
        triangles.push(triangle?.vertices.map(|vertex| vertex.0));
    }
    Ok(())
}

fn from_binary(mut bytes: Vec<u8>) -> Result<Vec<Triangle>, String> {
    let Some((header, records)) = bytes.split_first_chunk_mut::<HEADER>() else {
        return Err(": this is too short for an STL file".to_owned());
    };
    let (stated, found) = (
        u32::from_le_bytes([80, 81, 82, 83].map(|at| header[at])) as usize,
        records.len() / RECORD,
    );
    if stated > found && header.windows(9).any(|it| it.eq_ignore_ascii_case(b"s\0o\0l\0i\0d")) {
        return Err(
            ": this is UTF-16 without a byte order mark; save it as ASCII or UTF-8".to_owned()
        );
    }
    if stated > found {
        return Err(format!(
            ": this is truncated, or no STL file: it announces {stated} triangles, but holds {found}"
        ));
    }
    // Some exporters count too few, or none. The line end stops the parser's search for "solid".
    let rest = &records[stated * RECORD..];
    let has_more = rest.len().is_multiple_of(RECORD) && rest.iter().any(|&byte| byte != 0);
    let count = if stated == 0 || has_more { found } else { stated };
    header[80..].copy_from_slice(&(count as u32).to_le_bytes());
    header[0] = b'\n';
    let mut triangles = Vec::new();
    parse(&bytes, count, &mut triangles).map_err(|error| format!(": {error}"))?;
    Ok(triangles)
}

/// Hands the parser one solid in lower case, without the normals, which are often NaN and never needed.
fn from_text(text: &str) -> Result<Vec<Triangle>, String> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let lines = text.trim_end_matches(['\0', '\x1a']).split(line_end).map(str::trim);
    let (mut plain, mut facets, mut ended, mut last) = (b"solid \n".to_vec(), Vec::new(), false, 0);
    // The first line with a decimal point, and the first with a decimal comma.
    let mut marks = [None; 2];
    for (number, line) in (1usize..).zip(lines).filter(|(_, line)| !line.is_empty()) {
        let starts = |word| starts_with(line, word);
        (ended, last) = (starts("endsolid") || starts("end solid"), number);
        if starts("facet") {
            facets.push(number);
            plain.extend(b"facet normal 0 0 0\nouter loop\n");
        } else if !ended && !starts("solid") && !starts("outer") && !starts("color") {
            if line.len() > MAX_LINE {
                return Err(format!(":{number}: a line has at most {MAX_LINE} bytes"));
            }
            for (first, mark) in marks.iter_mut().zip(['.', ',']) {
                *first = first.or(line.contains(mark).then_some(number));
            }
            let even = |byte: u8| if byte == b',' { b'.' } else { byte.to_ascii_lowercase() };
            plain.extend(line.bytes().map(even).chain([b'\n']));
        }
        if let [Some(point), Some(comma)] = marks {
            return Err(format!(
                ":{comma}: this has a comma, but line {point} has decimal points; write all numbers alike, \
                 with only spaces between them"
            ));
        }
    }
    if !ended {
        return Err(format!(":{last}: this is truncated, as it ends without `endsolid`"));
    }
    plain.extend(b"endsolid\n");
    let mut triangles = Vec::new();
    parse(&plain, facets.len(), &mut triangles).map_err(|error| {
        let line = facets.get(triangles.len()).unwrap_or(&last);
        format!(":{line}: in the facet that starts here: {error}")
    })?;
    Ok(triangles)
}
