//! A file's bytes as blocks of whole lines, and a line as words.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use super::Fault;

/// A block stays in a core's cache while it is parsed. Lines up to this long are always read.
const BLOCK: usize = 1 << 18;

type Input<'a> = Box<dyn Read + Send + 'a>;

pub(super) struct Source<'a> {
    input: Input<'a>,
    /// What has been read, but not handed out.
    rest: Vec<u8>,
}

/// Why there is no next block.
pub(super) enum Stop {
    LongLine,
    Io(io::Error),
}

impl Stop {
    pub fn at(self, line: usize) -> Fault {
        match self {
            Self::LongLine => Fault::At(line, format!("the line is longer than {BLOCK} bytes")),
            Self::Io(error) => Fault::Io(error),
        }
    }
}

impl<'a> Source<'a> {
    /// Looks through gzip, and past a byte-order mark.
    pub fn new(input: impl Read + Send + 'a) -> io::Result<Self> {
        let (mut start, mut input) = take_start(Box::new(input))?;
        if start.starts_with(&[0x1f, 0x8b]) {
            let compressed = MultiGzDecoder::new(Cursor::new(start).chain(input));
            (start, input) = take_start(Box::new(Gzip(compressed)))?;
        }
        let unit = match start[..] {
            [0xef, 0xbb, 0xbf] => return Ok(Self { input, rest: Vec::new() }),
            [0xff, 0xfe, ..] => u16::from_le_bytes,
            [0xfe, 0xff, ..] => u16::from_be_bytes,
            _ => return Ok(Self { input, rest: start }),
        };
        let input = Box::new(Utf16 { input: Cursor::new(start.split_off(2)).chain(input), unit });
        Ok(Self { input, rest: Vec::new() })
    }

    /// Puts the next lines into `block`. The last one has an end, and at the file's end there are none.
    pub fn next(&mut self, block: &mut Vec<u8>) -> Result<(), Stop> {
        let full = self.rest.len() + BLOCK + 2;
        block.clear();
        block.reserve(full + 1);
        block.append(&mut self.rest);
        self.input.by_ref().take(BLOCK as u64 + 2).read_to_end(block).map_err(Stop::Io)?;
        if block.len() < full {
            block.extend(block.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            return Ok(());
        }
        // A carriage return at the very end may be half of a line's end.
        let whole = block.strip_suffix(b"\r").unwrap_or(block);
        let end = 1 + whole.iter().rposition(|&byte| ends_line(byte)).ok_or(Stop::LongLine)?;
        self.rest.extend(block.drain(end..));
        Ok(())
    }

    /// Makes the end of the last block the start of the next.
    pub fn put_back(&mut self, lines: &[u8]) {
        self.rest.splice(..0, lines.iter().copied());
    }
}

fn take_start(mut input: Input<'_>) -> io::Result<(Vec<u8>, Input<'_>)> {
    let mut start = Vec::new();
    input.by_ref().take(3).read_to_end(&mut start)?;
    Ok((start, input))
}

/// Says in its errors what was being read.
struct Gzip<R>(R);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            io::Error::new(error.kind(), format!("its gzip data is damaged or cut short ({error})"))
        })
    }
}

/// Gives a byte for each code unit. Only comments have characters outside ASCII, and those become `?`.
struct Utf16<R> {
    input: R,
    unit: fn([u8; 2]) -> u16,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = Vec::new();
        self.input.by_ref().take(2 * buffer.len() as u64).read_to_end(&mut bytes)?;
        for (byte, &pair) in buffer.iter_mut().zip(bytes.as_chunks().0) {
            *byte = u8::try_from((self.unit)(pair)).ok().filter(u8::is_ascii).unwrap_or(b'?');
        }
        Ok(bytes.len() / 2)
    }
}

#[inline]
pub(super) fn ends_line(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Takes the first line off `text`.
pub(super) fn take_line<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let end = text.iter().position(|&byte| ends_line(byte)).unwrap_or(text.len());
    let (line, rest) = text.split_at(end);
    *text = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or(rest);
    line
}

/// What a line says before any comment. A no-break space separates words, as does the Ctrl-Z with which
/// DOS ends a file.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| c.is_whitespace() || c == '\x1a');
    words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with('%')).fuse()
}

/// Some of the file's text, fit for a message.
pub(super) fn quoted(text: &str) -> String {
    let mut shown = text.trim().chars().map(|c| match c {
        '\t' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    });
    let start: String = shown.by_ref().take(60).collect();
    format!("`{start}{}`", if shown.next().is_some() { "..." } else { "" })
}
