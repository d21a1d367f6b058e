//! The entries of one block of lines.

use std::ops::Range;

use super::header::Header;
use super::number::{self, digits, float};
use super::source::{quoted, take_line, words};
use super::{Field, Layout, Symmetry};
use crate::Real;

pub(super) type Triplet<T> = (u32, u32, T);
/// The triplets that one thread has read. A list never moves: when it is full, another begins.
pub(super) type Lists<T> = Vec<Vec<Triplet<T>>>;

pub(super) struct Piece {
    /// The thread and the list that have its triplets, and where. With symmetry, an entry off the diagonal is
    /// followed by its mirror image. Those of an array are all at (0, 0), as their places depend on earlier blocks.
    list: [usize; 2],
    range: Range<usize>,
    /// The number of entries that the lines list.
    pub listed: usize,
    /// The number of lines before any problem.
    pub lines: usize,
    /// For each run of blank lines and comments: the listed entries, and the lines, up to its end.
    gaps: Vec<(u32, u32)>,
    /// Whether a listed entry is above the diagonal. Only files with symmetry say.
    pub above: bool,
    /// What is wrong with the next line.
    pub problem: Option<String>,
}

impl Piece {
    /// Adds the entries of `text` to `triplets`, which is that `list`.
    pub fn parse<T: Real>(
        header: &Header,
        mut text: &[u8],
        list: [usize; 2],
        triplets: &mut Vec<Triplet<T>>,
    ) -> Self {
        let (symmetry, first) = (header.kind.symmetry, triplets.len());
        let (mut listed, mut skipped, mut gaps) = (0, 0, Vec::new());
        let (mut above, mut problem) = (false, None);
        while !text.is_empty() {
            let (row, column, value) = match usual(header, text) {
                Some((triplet, rest)) => {
                    text = rest;
                    triplet
                }
                None => match unusual(header, take_line(&mut text)) {
                    Ok(Some(triplet)) => triplet,
                    Ok(None) => {
                        skipped += 1;
                        gaps.pop_if(|gap: &mut (u32, u32)| gap.0 == listed);
                        gaps.push((listed, listed + skipped));
                        continue;
                    }
                    Err(cause) => {
                        problem = Some(cause);
                        break;
                    }
                },
            };
            listed += 1;
            triplets.push((row, column, value));
            if symmetry != Symmetry::General && row != column {
                above |= row < column;
                triplets.push((column, row, symmetry.mirror(value)));
            }
        }
        let (listed, lines) = (listed as usize, (listed + skipped) as usize);
        Self { list, range: first..triplets.len(), listed, lines, gaps, above, problem }
    }

    /// Appends what other ranks need to know of it.
    pub fn describe(&self, words: &mut Vec<u32>) {
        let problem = self.problem.as_deref().unwrap_or_default();
        let counts = [self.listed, self.lines, self.above.into(), self.gaps.len(), problem.len()];
        words.extend(counts.map(|count| count as u32));
        words.extend(self.gaps.iter().flat_map(|gap| [gap.0, gap.1]));
        words.extend(problem.bytes().map(u32::from));
    }

    /// Takes the next such description, if there is one. The piece has no triplets.
    pub fn described(words: &mut impl Iterator<Item = u32>) -> Option<Self> {
        let mut next = || words.next().map(|word| word as usize);
        let [listed, lines, above, gaps, len] = [next()?, next()?, next()?, next()?, next()?];
        let gaps = (0..gaps).map_while(|_| words.next().zip(words.next())).collect();
        let problem: Vec<u8> = words.take(len).map(|byte| byte as u8).collect();
        let problem = (len > 0).then(|| String::from_utf8_lossy(&problem).into_owned());
        Some(Self {
            list: [usize::MAX; 2],
            range: 0..0,
            listed,
            lines,
            gaps,
            above: above != 0,
            problem,
        })
    }

    pub fn triplets<'a, T>(&self, lists: &'a [Lists<T>]) -> &'a [Triplet<T>] {
        lists.get(self.list[0]).map_or(&[], |own| &own[self.list[1]][self.range.clone()])
    }

    pub fn triplets_mut<'a, T>(&self, lists: &'a mut [Lists<T>]) -> &'a mut [Triplet<T>] {
        lists
            .get_mut(self.list[0])
            .map_or(&mut [], |own| &mut own[self.list[1]][self.range.clone()])
    }

    /// The number of lines before a listed entry.
    pub fn lines_before(&self, entry: usize) -> usize {
        let gap = self.gaps.iter().rfind(|gap| gap.0 as usize <= entry);
        entry + gap.map_or(0, |&(listed, lines)| (lines - listed) as usize)
    }
}

/// The entry on the first line of `text`, and the other lines, if it is valid and spelt as most are.
#[inline(always)]
fn usual<'a, T: Real>(header: &Header, text: &'a [u8]) -> Option<(Triplet<T>, &'a [u8])> {
    let (mut text, mut row, mut column) = (skip_blanks(text), 0, 0);
    let valued = header.kind.field != Field::Pattern;
    if header.kind.layout == Layout::Coordinate {
        (row, text) = usual_index(text, header.rows)?;
        if !header.vector {
            (column, text) = usual_index(next_word(text)?, header.cols)?;
        }
        if valued {
            text = next_word(text)?;
        }
    }
    let (value, len) = match header.kind.field {
        Field::Real => float::<T>(text).filter(|(value, _)| value.to_f64().is_finite())?,
        Field::Integer => {
            let minus = usize::from(!header.unsigned && *text.first()? == b'-');
            let (size, len) = digits(&text[minus..])?;
            (T::from_f64(size as i64 as f64 * [1.0, -1.0][minus]), minus + len)
        }
        Field::Pattern => (T::ONE, 0),
    };
    match &text[len..] {
        [b'\n', rest @ ..] => Some(((row, column, value), rest)),
        end => match skip_blanks(end) {
            [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => {
                Some(((row, column, value), rest))
            }
            _ => None,
        },
    }
}

#[inline(always)]
fn usual_index(text: &[u8], count: usize) -> Option<(u32, &[u8])> {
    let (number, len) = digits(text)?;
    let index = number.wrapping_sub(1);
    (index < count as u64).then(|| (index as u32, &text[len..]))
}

#[inline(always)]
fn skip_blanks(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    text
}

#[inline(always)]
fn next_word(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b' ' | b'\t', rest @ ..] => Some(skip_blanks(rest)),
        _ => None,
    }
}

/// The entry of any line, if it has one, or what is wrong with it.
#[cold]
fn unusual<T: Real>(header: &Header, line: &[u8]) -> Result<Option<Triplet<T>>, String> {
    let line = String::from_utf8_lossy(line);
    let (coordinate, field) = (header.kind.layout == Layout::Coordinate, header.kind.field);
    let wanted = [coordinate, coordinate && !header.vector, field != Field::Pattern];
    let mut words = words(&line).peekable();
    if words.peek().is_none() {
        return Ok(None);
    }
    let found = wanted.map(|wanted| wanted.then(|| words.next()).flatten());
    if found.map(|word| word.is_some()) != wanted || words.next().is_some() {
        let names = ["row", "column", "value"].into_iter().zip(wanted);
        let names: Vec<&str> = names.filter_map(|(name, wanted)| wanted.then_some(name)).collect();
        return Err(format!(
            "expected an entry ({}), but found {}",
            names.join(", "),
            quoted(&line)
        ));
    }
    let [row, column, value] = found;
    Ok(Some((
        row.map_or(Ok(0), |word| number::index(word, "row", header.rows))?,
        column.map_or(Ok(0), |word| number::index(word, "column", header.cols))?,
        value.map_or(Ok(T::ONE), |word| number::value(word, field, header.unsigned))?,
    )))
}
