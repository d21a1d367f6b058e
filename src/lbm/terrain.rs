//! Where a slab has boundaries, coarsely, and what they cost a tile of the fused kernel.

use rayon::prelude::*;

use super::Tile;
use super::rule::{RULED, SOLID};
use super::shape::Shape;

/// The cells of a row that share one entry of a [`Terrain`].
const RUN: usize = 8;
/// The time of a smooth plane of a tile.
pub(super) const PLANE: usize = 100;
/// What a rough one takes more.
const ROUGH: usize = 50;
/// What it adds to that if every row has such cells: none; cut links; a rule at either end; one between.
const SURCHARGE: [usize; 4] = [0, 50, 100, 250];
/// Marks the runs that have a solid cell.
const HAS_SOLID: u8 = 4;

/// A tile in one layer.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub time: usize,
    /// Whether it touches no body, and no face across z.
    pub smooth: bool,
}

#[derive(Default)]
pub(super) struct Terrain {
    /// For each run of cells, the index of its highest [`SURCHARGE`], and [`HAS_SOLID`].
    /// Empty if the case has no walls.
    runs: Vec<u8>,
}

impl Terrain {
    /// Adds the words of the next rows, each of `nx` cells.
    pub fn extend(&mut self, words: &[u32], nx: usize) {
        let (start, runs) = (self.runs.len(), nx.div_ceil(RUN));
        self.runs.resize(start + words.len() / nx * runs, 0);
        self.runs[start..].par_chunks_mut(runs).zip(words.par_chunks(nx)).for_each(
            |(runs, row)| {
                let last = runs.len() - 1;
                for (index, (run, words)) in runs.iter_mut().zip(row.chunks(RUN)).enumerate() {
                    let all = words.iter().fold(0, |all, word| all | word);
                    *run = if all & SOLID == 0 { 0 } else { HAS_SOLID }
                        | match all {
                            0 => 0,
                            _ if all & RULED == 0 => 1,
                            _ if index == 0 || index == last => 2,
                            _ => 3,
                        };
                }
            },
        );
    }

    /// What a tile meets in each layer of the slab. Its rings count, and the cells beside them.
    /// A face with rules adds `face` to the time of a smooth plane.
    pub fn planes(
        &self,
        shape: &Shape,
        corner: [isize; 2],
        tile: &Tile,
        face: usize,
    ) -> Vec<Plane> {
        if self.runs.is_empty() {
            return vec![Plane { time: PLANE, smooth: true }; shape.size[2]];
        }
        let covered = |axis: usize, len: usize| {
            (-1..=len as isize).filter_map(move |offset| shape.wrapped(axis, corner[axis] + offset))
        };
        let mut runs: Vec<usize> = covered(0, tile.width).map(|x| x / RUN).collect();
        runs.dedup();
        let mut rows: Vec<usize> = covered(1, tile.height).collect();
        rows.dedup();
        let row_length = shape.size[0].div_ceil(RUN);
        // The sum of the rows' surcharges, and all their marks together.
        let survey = |layer: &[u8]| {
            rows.iter().fold((0, 0), |(sum, marks), y| {
                let row = runs.iter().map(|run| layer[y * row_length + run]);
                let class = row.clone().map(|run| run & !HAS_SOLID).max().unwrap_or(0);
                (sum + SURCHARGE[usize::from(class)], row.fold(marks, |marks, run| marks | run))
            })
        };
        let found: Vec<(usize, u8)> =
            self.runs.chunks(row_length * shape.size[1]).map(survey).collect();
        let is_clear =
            |layer: isize| shape.wrapped(2, layer).is_some_and(|it| found[it].1 & HAS_SOLID == 0);
        let plane = |(layer, &(sum, marks)): (isize, &(usize, u8))| {
            let smooth = tile.smooth_loop && (layer - 1..=layer + 1).all(is_clear);
            let extra =
                if smooth { face * usize::from(marks > 1) } else { ROUGH + sum / rows.len() };
            Plane { time: PLANE + extra, smooth }
        };
        (0..).zip(&found).map(plane).collect()
    }
}
