//! Counting the solid cells. The counts of separate ranges of planes [merge](Census::merge) into those of
//! the grid, in any order.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::Solids;
use crate::flow::{Case, longest_axis};
use crate::lbm::Geometry;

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
        let ([nx, ny, _], stream) = (case.cells(), longest_axis(case.stream()));
        let empty = || Self {
            cells: vec![0; case.bodies.len()],
            faces: 0,
            blocked: vec![0; case.cells()[stream]],
            checksum: 0,
            shadows: Shadows::new(),
        };
        let per_plane = if case.dimensions() == 3 { ny } else { 1 };
        let rows = if case.bodies.is_empty() {
            0..0
        } else {
            planes.start * per_plane..planes.end * per_plane
        };
        let count = |(mut census, mut rows): (Self, [Vec<u8>; 2]), row: usize| {
            census.add_row(solids, stream, [row % ny, row / ny], &mut rows);
            (census, rows)
        };
        let parts = rows
            .into_par_iter()
            .with_min_len(1024)
            .fold(|| (empty(), [vec![0; nx], vec![0; nx]]), count);
        parts.map(|part| part.0).reduce(empty, Self::merge)
    }

    fn add_row(
        &mut self,
        solids: &Solids,
        stream: usize,
        [y, z]: [usize; 2],
        [own, other]: &mut [Vec<u8>; 2],
    ) {
        own.fill(0);
        solids.row(y, z, own);
        if own.iter().fold(0, |any, body| any | body) == 0 {
            return;
        }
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
            let hash = [xs.start, xs.end, y, z, body.into()].iter().fold(0u64, |hash, &it| {
                (hash.rotate_left(29) ^ it as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            self.checksum = self.checksum.wrapping_add(hash.rotate_left(29));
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

    pub fn merge(mut self, other: Self) -> Self {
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

    pub fn solid(&self) -> u64 {
        self.cells.iter().sum()
    }

    /// The cells of the shadow that a body, counted from 0, casts along the stream's main axis.
    pub fn frontal(&self, body: usize) -> u64 {
        let own = self.shadows.iter().filter(|(key, _)| usize::from(key.0) == body + 1);
        own.map(|(_, bits)| u64::from(bits.count_ones())).sum()
    }
}
