//! Invisible marks that travel through Handlebars, to tell where each output line came from and to
//! make numbers safe in C.

use super::super::Diagnostic;
use super::super::files::{MAX_DEPTH, Snippet};
use super::super::text::Line;

// The marks are Unicode's noncharacters, which no text holds.

/// Stands before two characters that tell the snippet's number, and the line in it.
const PLACE: char = '\u{FDD4}';
/// The character that stands for 0 there.
const ZERO: u32 = 0xF_0000;
/// Stands before a number, which must not merge with a sign before it.
pub(super) const NUMBER: char = '\u{FDD0}';
/// Follows a floating-point number that still needs its type's suffix.
const FLOAT: char = '\u{FDD1}';
/// A line that is blank in the template. Others that come out blank are dropped.
const BLANK: char = '\u{FDD2}';
/// Keeps Handlebars from joining what stands on its two sides.
const GAP: char = '\u{FDD3}';

const UNTYPED: &str = "a floating-point value has no type, as there is no axis `real`; write `{{literal value \"f32\"}}`";

/// The text of `snippet`, the `id`th of its renderer, with its marks.
pub(super) fn insert(snippet: &Snippet, id: usize) -> Result<String, Diagnostic> {
    let mut out = String::with_capacity(2 * snippet.text.len());
    let (mut rest, mut line, mut depth): (&str, usize, usize) = (&snippet.text, 0, 0);
    // The depth outside each open block.
    let mut outer: Vec<usize> = Vec::new();
    // Marks go before content only, so that a tag that stands alone on its line still does.
    let (mut marked, mut blank) = (false, true);
    while let Some(c) = rest.chars().next() {
        let tag = if out.ends_with('\\') { None } else { tag_at(rest) };
        let piece = tag.unwrap_or(&rest[..c.len_utf8()]);
        let inside = tag.map(|tag| tag[2..].trim_start_matches(['~', ' ', '\t', '\n']));
        let structure = inside.is_some_and(|inside| {
            inside.starts_with(['#', '/', '>', '!', '^', '*']) || is_else(inside)
        });
        if structure || piece.starts_with("{{~") {
            marked = false;
        } else if !marked && !c.is_whitespace() {
            out.push(PLACE);
            out.extend(
                [id, line.min(0xFFFD)].into_iter().filter_map(|n| char::from_u32(ZERO + n as u32)),
            );
            marked = true;
        }
        match inside.unwrap_or_default() {
            opens if opens.starts_with('#') => {
                outer.push(depth);
                depth += 1;
            }
            closes if closes.starts_with('/') => depth = outer.pop().unwrap_or(0),
            chains if is_chain(chains) => depth += 1,
            _ => {}
        }
        if depth > MAX_DEPTH
            || (inside.is_some_and(|inside| !inside.starts_with('!'))
                && bracket_depth(piece) > MAX_DEPTH)
        {
            return Err(snippet
                .line(line)
                .error(format!("the template nests deeper than {MAX_DEPTH}")));
        }
        if c == '\n' && blank {
            out.push(BLANK);
        }
        out.push_str(piece);
        // Handlebars would swallow the line end after a call that stands alone, and a partial's last
        // line may have none of its own.
        let calls =
            inside.is_some_and(|inside| inside.starts_with(['>', '/'])) && !piece.contains('~');
        if (calls && blank) || (tag.is_none() && rest.starts_with("{{") && is_c(&rest[2..])) {
            out.push(GAP);
        }
        if piece.contains('\n') {
            (line, marked) = (line + piece.matches('\n').count(), false);
        }
        blank = c == '\n' || (blank && c.is_whitespace());
        rest = &rest[piece.len()..];
    }
    Ok(out)
}

/// Whether what follows `{{` shows that the first brace is C: a third brace, or a number.
fn is_c(after: &str) -> bool {
    let number = after.trim_start().trim_start_matches(['-', '+']).trim_start_matches('.');
    after.starts_with('{') || number.starts_with(|c: char| c.is_ascii_digit())
}

fn is_else(inside: &str) -> bool {
    inside.strip_prefix("else").is_some_and(|after| after.starts_with([' ', '\t', '\n', '}', '~']))
}

/// Whether the tag is the like of `{{else if x}}`, whose block lies inside the one before it.
fn is_chain(inside: &str) -> bool {
    let after =
        inside.strip_prefix("else").filter(|_| is_else(inside)).or(inside.strip_prefix('^'));
    after.is_some_and(|after| after.trim_start().starts_with(char::is_alphabetic))
}

/// The whole tag at the start of `text`.
fn tag_at(text: &str) -> Option<&str> {
    let after = text.strip_prefix("{{").filter(|after| !is_c(after))?;
    let end = match after.strip_prefix('!') {
        Some(comment) if comment.starts_with("--") => after.find("--}}").map(|at| at + 2),
        Some(_) => after.find("}}"),
        None => {
            let mut quote: Option<char> = None;
            after.char_indices().map(|(at, c)| (at, c, after[..at].ends_with('\\'))).find_map(
                |(at, c, escaped)| {
                    match quote {
                        None if c == '"' || c == '\'' => quote = Some(c),
                        Some(open) if c == open && !escaped => quote = None,
                        _ => {}
                    }
                    (quote.is_none() && after[at..].starts_with("}}")).then_some(at)
                },
            )
        }
    };
    // An open tag runs to the end, and Handlebars reports it.
    Some(end.map_or(text, |end| &text[..end + 4]))
}

fn bracket_depth(tag: &str) -> usize {
    let depths = tag.bytes().scan(0usize, |depth, byte| {
        *depth = (*depth + usize::from(b"([{".contains(&byte)))
            .saturating_sub(usize::from(b")]}".contains(&byte)));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Marks a value on its way into the text, if it is a number. Takes the place of HTML escaping.
pub(super) fn escape(value: &str) -> String {
    let digits = value.strip_prefix('-').unwrap_or(value);
    if digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.contains(['.', 'e'])
        && digits.parse::<f64>().is_ok()
    {
        format!("{NUMBER}{value}{FLOAT}")
    } else if value.starts_with('-') {
        format!("{NUMBER}{value}")
    } else {
        value.to_owned()
    }
}

/// Turns rendered text into lines without marks. `suffix` is that of the variant's floating-point
/// literals, if it has such a type.
pub(super) fn resolve(
    rendered: &str,
    snippets: &[Snippet],
    start: &Snippet,
    suffix: Option<&str>,
) -> Result<Vec<Line>, Diagnostic> {
    let mut lines: Vec<Line> = Vec::new();
    let mut place = start.line(0);
    for marked in rendered.lines() {
        let (mut text, mut placed) = (String::with_capacity(marked.len()), false);
        let mut chars = marked.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                _ if c.is_ascii() => text.push(c),
                BLANK | GAP => {}
                NUMBER if text.ends_with('-') && chars.peek() == Some(&'-') => text.push(' '),
                NUMBER => {}
                FLOAT if matches!(chars.peek(), Some('f' | 'F')) => {}
                FLOAT => text.push_str(suffix.ok_or_else(|| place.error(UNTYPED))?),
                PLACE => {
                    let mut number = || Some(u32::from(chars.next()?).checked_sub(ZERO)? as usize);
                    let (snippet, line) = (number().and_then(|id| snippets.get(id)), number());
                    if let (false, Some(snippet), Some(line)) = (placed, snippet, line) {
                        (place, placed) = (snippet.line(line), true);
                    }
                }
                _ => text.push(c),
            }
        }
        text.truncate(text.trim_end().len());
        if !text.is_empty() || marked.contains(BLANK) {
            lines.push(Line { text, place: place.clone() });
        }
    }
    Ok(lines)
}
