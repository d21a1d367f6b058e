//! Reading STL files. `stl_io` parses them; this tells the two kinds apart, and evens out exporters' habits.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use crate::{Error, Result};

/// The most bytes in a file: about 40 million triangles in binary, or 8 million in text.
const MAX_BYTES: u64 = 2 << 30;
/// The bytes before a binary file's triangles, of which the last four count them.
const HEADER: usize = 84;
/// The bytes of one of those triangles.
const RECORD: usize = 50;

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

    // Binary files may start with "solid" too, but the top byte of their count is no character.
    let is_binary = bytes.get(HEADER - 1).is_some_and(|&top| top < b'\t');
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii_start();
    let is_text =
        !is_binary && text.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
    let triangles =
        if is_text { from_text(&bytes) } else { from_binary(bytes) }.map_err(invalid)?;
    match triangles.iter().position(|it| it.as_flattened().iter().any(|at| !at.is_finite())) {
        Some(index) => {
            Err(invalid(format!(": triangle {} has a corner that is not finite", index + 1)))
        }
        None if triangles.is_empty() => Err(invalid(": there are no triangles".to_owned())),
        None => Ok(triangles),
    }
}

fn parse(bytes: &[u8], triangles: &mut Vec<Triangle>) -> io::Result<()> {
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
    let mut triangles = Vec::with_capacity(count);
    parse(&bytes, &mut triangles).map_err(|error| format!(": {error}"))?;
    Ok(triangles)
}

/// Hands the parser one solid in lower case, without the normals, which are often NaN and never needed.
fn from_text(bytes: &[u8]) -> Result<Vec<Triangle>, String> {
    let padding = bytes.iter().rev().take_while(|&&byte| byte == 0 || byte == 0x1a).count();
    let bytes = &bytes[..bytes.len() - padding];
    let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines =
        bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(|&byte| byte == line_end);
    let (mut text, mut facets, mut ended, mut last) = (b"solid \n".to_vec(), Vec::new(), false, 0);
    for (number, line) in
        (1..).zip(lines.map(<[u8]>::trim_ascii)).filter(|(_, line)| !line.is_empty())
    {
        let starts =
            |word: &[u8]| line.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        (ended, last) = (starts(b"endsolid") || starts(b"end solid"), number);
        if starts(b"facet") {
            facets.push(number);
            text.extend(b"facet normal 0 0 0\nouter loop\n");
        } else if !ended && !starts(b"solid") && !starts(b"outer") && !starts(b"color") {
            text.extend(line.iter().take(200).map(u8::to_ascii_lowercase).chain([b'\n']));
        }
    }
    if !ended {
        return Err(format!(":{last}: this is truncated, as it ends without `endsolid`"));
    }
    text.extend(b"endsolid\n");
    let mut triangles = Vec::with_capacity(facets.len());
    parse(&text, &mut triangles).map_err(|error| {
        format!(
            ":{}: in the facet that starts here: {error}",
            facets.get(triangles.len()).unwrap_or(&last)
        )
    })?;
    Ok(triangles)
}
