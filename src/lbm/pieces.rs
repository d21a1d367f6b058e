//! A slab's words, rules and contacts, in pieces small enough that the host never holds many.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::ops::Range;

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::links::{Kinds, Row, Window};
use super::rule::{RULED, Rule};
use super::shape::Shape;
use super::table::Table;
use super::{Setup, require};
use crate::Result;

/// The cells whose bodies are looked up at a time, unless a layer has more.
const BATCH: usize = 1 << 22;
/// The cells of a piece, unless a row has more.
const PIECE: usize = 1 << 16;
/// The most rules that are remembered in order to be shared.
const REMEMBERED: usize = 1 << 12;
/// Contacts come in runs of this many, each of one layer and one body.
pub(super) const RUN: usize = 32;

/// How much a slab has beside its words.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub rules: usize,
    pub outlets: usize,
    pub contacts: usize,
}

impl Tally {
    /// The lengths of the buffers with the rules' integers and numbers.
    pub fn lengths(&self, table: &Table) -> [usize; 2] {
        let (integers, numbers) = Rule::default().encode(table, 1.0);
        [integers.len(), numbers.len()].map(|len| len * self.rules)
    }

    /// The bytes of each buffer on the device.
    pub fn bytes(&self, setup: &Setup, table: &Table) -> [usize; 5] {
        let ([integers, numbers], real) = (self.lengths(table), setup.storage.real().bytes());
        // Outlets change their levels, so those of the start are kept too.
        let levels = self.rules * (1 + usize::from(self.outlets > 0));
        [4 * integers, real * numbers, real * levels, 4 * self.outlets, 8 * self.contacts]
    }
}

/// Consecutive rows of a slab. Cells and rules are numbered within that.
#[derive(Default)]
pub(super) struct Piece {
    /// Its first cell.
    pub first: usize,
    /// What the pieces before it have.
    pub before: Tally,
    pub words: Vec<u32>,
    pub rules: Vec<u32>,
    pub values: Vec<f64>,
    /// The density of each rule's open links.
    pub levels: Vec<f64>,
    /// The outlet cells, in order, each with its rule.
    pub outlets: Vec<[u32; 2]>,
    /// The slab's own cells that touch a body, each with the mask of those links. Empty masks fill up the runs.
    pub contacts: Vec<[u32; 2]>,
    /// The layer and the body of each run.
    pub runs: Vec<(u32, u8)>,
}

/// Goes through a slab that has walls.
pub(super) struct Walk<'a> {
    setup: &'a Setup,
    table: &'a Table,
    shape: &'a Shape,
    /// Whether only the tally is wanted, and so pieces need not be right.
    counting: bool,
    piece: Piece,
    kinds: Kinds,
    /// The numbers of rules that cells can share.
    known: HashMap<Key, u32>,
}

/// The rules of a row, as the device takes them.
#[derive(Default)]
struct Encoded {
    cells: Vec<Ruled>,
    rules: Vec<u32>,
    values: Vec<f64>,
    kinds: Kinds,
    contacts: Vec<([u32; 2], u8)>,
}

struct Ruled {
    cell: u32,
    level: f64,
    is_outlet: bool,
    /// If other cells are likely to have the same rule.
    key: Option<Key>,
    /// Its integers and its numbers among those of the row.
    places: [Range<usize>; 2],
}

/// A rule's bits. One thread looks all rules up, so those that classify have hashed them.
#[derive(PartialEq, Eq)]
struct Key {
    hash: u64,
    bytes: Vec<u8>,
}

impl Key {
    fn new(integers: &[u32], numbers: &[f64]) -> Self {
        let bytes = [cast_slice::<_, u8>(integers), cast_slice(numbers)].concat();
        Self { hash: BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes), bytes }
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl<'a> Walk<'a> {
    pub fn new(setup: &'a Setup, table: &'a Table, shape: &'a Shape) -> Self {
        let (piece, kinds, known) = Default::default();
        Self { setup, table, shape, counting: false, piece, kinds, known }
    }

    /// What [`Self::build`] would hand on.
    pub fn count(self) -> Result<Tally> {
        Self { counting: true, ..self }.build(|_| Ok(())).map(|(tally, _)| tally)
    }

    /// Hands on each piece. A layer is cut at the same rows in any slab, so its runs are the same.
    pub fn build(mut self, mut take: impl FnMut(&Piece) -> Result<()>) -> Result<(Tally, Kinds)> {
        let Self { setup, table, shape, .. } = self;
        let [nx, ny, nz] = shape.size;
        let (deep, high) = ((PIECE / shape.area()).max(1), (PIECE / nx).max(1));
        for batch in cut(0..nz, BATCH.div_ceil(shape.area())) {
            let mut window = Window::new(setup, table, shape, batch.clone())?;
            window.counting = self.counting;
            let layers = cut(batch, deep).map(|layers| layers.start * ny..layers.end * ny);
            for rows in layers.flat_map(|rows| cut(rows, high)) {
                self.classify(&window, rows)?;
                take(&self.piece)?;
            }
        }
        Ok((self.piece.after(), self.kinds))
    }

    /// Makes the piece that of these rows.
    fn classify(&mut self, window: &Window<'_>, rows: Range<usize>) -> Result<()> {
        let nx = self.shape.size[0];
        let mut words = vec![0; rows.len() * nx];
        let encode = |(words, row)| window.classify(row, words).map(|row| self.encode(row));
        let found: Result<Vec<Encoded>> =
            words.par_chunks_mut(nx).zip(rows.clone()).map(encode).collect();
        self.piece.restart(rows.start * nx, words);
        let mut contacts = Vec::new();
        for mut row in found? {
            self.kinds.merge(row.kinds);
            for ruled in std::mem::take(&mut row.cells) {
                let place = ruled.cell as usize - self.piece.first;
                self.piece.words[place] = RULED | self.number(ruled, &row)?;
            }
            contacts.append(&mut row.contacts);
        }
        self.piece.arrange(contacts, self.shape.area());
        Ok(())
    }

    fn encode(&self, Row { rules, contacts }: Row) -> Encoded {
        let mut row = Encoded { contacts, ..Encoded::default() };
        let unit = self.table.unit(self.setup.storage);
        for (cell, rule) in rules {
            row.kinds.add(&rule);
            let is_outlet = rule.is_outlet();
            let is_unique = is_outlet || rule.is_curved();
            let (integers, numbers) = match self.counting && is_unique {
                true => Default::default(),
                false => rule.encode(self.table, unit),
            };
            let (key, starts) = ((!is_unique).then(|| Key::new(&integers, &numbers)), row.ends());
            row.rules.extend(integers);
            row.values.extend(numbers);
            let places = [0, 1].map(|part| starts[part]..row.ends()[part]);
            row.cells.push(Ruled { cell, level: unit * rule.target, is_outlet, key, places });
        }
        row
    }

    /// The number of a cell's rule. Equal rules share one, so that a face's stays in the cache.
    fn number(&mut self, ruled: Ruled, row: &Encoded) -> Result<u32> {
        let piece = &mut self.piece;
        let next = (piece.before.rules + piece.levels.len()) as u32;
        require!(next < RULED, "more than {RULED} boundary cells have rules of their own");
        if let Some(key) = ruled.key {
            if self.known.len() == REMEMBERED {
                self.known.clear();
            }
            let number = *self.known.entry(key).or_insert(next);
            if number != next {
                return Ok(number);
            }
        }
        let [integers, numbers] = ruled.places;
        piece.outlets.extend(ruled.is_outlet.then_some([ruled.cell, next]));
        piece.rules.extend_from_slice(&row.rules[integers]);
        piece.values.extend_from_slice(&row.values[numbers]);
        piece.levels.push(ruled.level);
        Ok(next)
    }
}

impl Encoded {
    fn ends(&self) -> [usize; 2] {
        [self.rules.len(), self.values.len()]
    }
}

impl Piece {
    /// What it has, with the pieces before it.
    pub fn after(&self) -> Tally {
        Tally {
            rules: self.before.rules + self.levels.len(),
            outlets: self.before.outlets + self.outlets.len(),
            contacts: self.before.contacts + self.contacts.len(),
        }
    }

    /// Becomes the next piece, and keeps its memory.
    fn restart(&mut self, first: usize, words: Vec<u32>) {
        (self.before, self.first, self.words) = (self.after(), first, words);
        self.rules.clear();
        self.values.clear();
        self.levels.clear();
        self.outlets.clear();
        self.contacts.clear();
        self.runs.clear();
    }

    fn arrange(&mut self, mut contacts: Vec<([u32; 2], u8)>, area: usize) {
        let key = |&([cell, _], body): &([u32; 2], u8)| (cell / area as u32, body);
        contacts.sort_by_key(key);
        for run in contacts.chunk_by(|a, b| key(a) == key(b)).flat_map(|alike| alike.chunks(RUN)) {
            self.contacts.extend(run.iter().map(|contact| contact.0));
            self.contacts.resize(self.contacts.len().next_multiple_of(RUN), [run[0].0[0], 0]);
            self.runs.push(key(&run[0]));
        }
    }
}

/// A range in parts of `size`, of which the last may be shorter.
pub(super) fn cut(all: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = all.end;
    all.step_by(size).map(move |first| first..end.min(first + size))
}
