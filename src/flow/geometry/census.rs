//! Counting the solid cells. The counts of separate ranges of planes merge into those of
//! the grid, in any order.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Solids, hash, sum_rows};
use crate::Result;
use crate::flow::{Case, longest_axis};
use crate::lbm::Geometry;
use crate::ranks::Ranks;

#[derive(Clone, Debug)]
pub(in crate::flow) struct Census {
    /// The cells of each body.
    pub cells: Vec<u64>,
    /// About how many faces of solid cells are wet.
    pub faces: u64,
    /// The solid cells of each section across the stream.
    pub blocked: Vec<u64>,
    /// A sum of hashes of all runs of solid cells.
    pub checksum: u64,
    /// What each body hides from the stream, in words of 64 cells: the body, the row, the word and its bits.
    shadows: Shadows,
}

type Shadows = BTreeMap<(u8, usize, usize), u64>;

impl Census {
    /// Counts in some planes across the last axis. `solids` must have the plane below them too.
    pub fn new(case: &Case, solids: &Solids, planes: Range<usize>) -> Self {
        let stream = longest_axis(case.stream());
        let empty = || Self {
            cells: vec![0; case.bodies.len()],
            faces: 0,
            blocked: vec![0; case.cells()[stream]],
            checksum: 0,
            shadows: Shadows::new(),
        };
        let add = |census: &mut Self, row, own: &[u8], other: &mut [u8]| {
            census.add_row(solids, stream, row, own, other)
        };
        sum_rows((case, solids), planes, empty, add, Self::merge)
    }

    fn add_row(
        &mut self,
        solids: &Solids,
        stream: usize,
        [y, z]: [usize; 2],
        own: &[u8],
        other: &mut [u8],
    ) {
        // As many faces look up an axis as down it.
        for [y, z] in [[y.wrapping_sub(1), z], [y, z.wrapping_sub(1)]]
            .into_iter()
            .filter(|it| !it.contains(&usize::MAX))
        {
            other.fill(0);
            solids.row(y, z, other);
            self.faces += 2 * own
                .iter()
                .zip(&*other)
                .filter(|(own, other)| **own != 0 && **other == 0)
                .count() as u64;
        }
        let mut end = 0;
        for run in own.chunk_by(u8::eq) {
            let (body, xs) = (run[0], end..end + run.len());
            end = xs.end;
            if body == 0 {
                continue;
            }
            self.cells[usize::from(body) - 1] += run.len() as u64;
            self.faces += 2 * u64::from(xs.len() < own.len());
            let run_hash = hash([xs.start, xs.end, y, z, body.into()].map(|it| it as u64));
            self.checksum = self.checksum.wrapping_add(run_hash);
            let (row, columns) = [(z, y..y + 1), (z, xs.clone()), (y, xs.clone())][stream].clone();
            for word in columns.start / 64..columns.end.div_ceil(64) {
                let [first, end] = [columns.start, columns.end]
                    .map(|at| at.clamp(64 * word, 64 * word + 64) - 64 * word);
                *self.shadows.entry((body, row, word)).or_default() |=
                    u64::MAX >> (64 - (end - first)) << first;
            }
            match stream {
                0 => self.blocked[xs].iter_mut().for_each(|count| *count += 1),
                _ => self.blocked[[y, z][stream - 1]] += run.len() as u64,
            }
        }
    }

    fn merge(mut self, other: Self) -> Self {
        let theirs = other.cells.iter().chain(&other.blocked);
        self.cells
            .iter_mut()
            .chain(&mut self.blocked)
            .zip(theirs)
            .for_each(|(sum, count)| *sum += count);
        self.faces += other.faces;
        self.checksum = self.checksum.wrapping_add(other.checksum);
        other
            .shadows
            .into_iter()
            .for_each(|(key, bits)| *self.shadows.entry(key).or_default() |= bits);
        self
    }

    /// The same merge, of the counts of all ranks.
    pub fn of_all(mut self, ranks: &Ranks) -> Result<Self> {
        let mut sums = [self.faces, self.checksum];
        for counts in [&mut self.cells[..], &mut self.blocked, &mut sums] {
            ranks.reduce(counts, u64::wrapping_add)?;
        }
        [self.faces, self.checksum] = sums;
        for body in (1..=self.cells.len() as u8).filter(|_| ranks.size() > 1) {
            let own = self.shadows.range((body, 0, 0)..(body, usize::MAX, 0));
            let mut size = own.clone().fold([0; 2], |[rows, words], ((_, row, word), _)| {
                [rows.max(row + 1), words.max(word + 1)]
            });
            ranks.reduce(&mut size, usize::max)?;
            let mut shadow = vec![0; size[0] * size[1]];
            own.for_each(|((_, row, word), &bits)| shadow[row * size[1] + word] = bits);
            ranks.reduce(&mut shadow, |a, b| a | b)?;
            let cast = shadow.into_iter().enumerate().filter(|(_, bits)| *bits != 0);
            self.shadows.extend(cast.map(|(at, bits)| ((body, at / size[1], at % size[1]), bits)));
        }
        Ok(self)
    }

    pub fn solid(&self) -> u64 {
        self.cells.iter().sum()
    }

    /// The cells of the shadow that a body, counted from 0, casts along the stream's main axis.
    pub fn frontal(&self, body: usize) -> u64 {
        let own = self.shadows.iter().filter(|(key, _)| usize::from(key.0) == body + 1);
        own.map(|(_, bits)| u64::from(bits.count_ones())).sum()
    }
}
