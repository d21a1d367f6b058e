//! Which group of the fused kernel takes which part of a slab.
//!
//! Boundaries slow a tile down, so its column is cut into more pieces, and all pieces take about as long.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rayon::prelude::*;

use super::Tile;
use super::rule::RULED;
use super::shape::Shape;

/// The cells of a row that share one entry of a [`Terrain`].
const RUN: usize = 8;
/// The time of a plane of a tile without boundaries.
const PLANE: usize = 100;
/// What a row adds to that if every row has such cells: none; cut links; a rule at either end; one between.
const SURCHARGE: [usize; 4] = [0, 20, 40, 100];
/// What any boundary adds.
const ALERT: usize = 20;

/// The tiles along x that start one after another before those of the next row. A tile finds its rings
/// in the cache only if its neighbours run at the same time.
const STRIP: usize = 8;

/// Where a slab has boundaries, coarsely.
#[derive(Default)]
pub(super) struct Terrain {
    /// For each run of cells, the index of its highest [`SURCHARGE`]. Empty if the case has no walls.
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
                    *run = match words.iter().fold(0, |all, word| all | word) {
                        0 => 0,
                        all if all & RULED == 0 => 1,
                        _ if index == 0 || index == last => 2,
                        _ => 3,
                    };
                }
            },
        );
    }

    /// The time that a tile takes for each layer of the slab. Its rings count.
    fn times(&self, shape: &Shape, corner: [isize; 2], tile: &Tile) -> Vec<usize> {
        if self.runs.is_empty() {
            return vec![PLANE; shape.size[2]];
        }
        let covered = |axis: usize, len: usize| {
            (0..len as isize).filter_map(move |offset| shape.wrapped(axis, corner[axis] + offset))
        };
        let mut runs: Vec<usize> = covered(0, tile.width).map(|x| x / RUN).collect();
        runs.dedup();
        let rows: Vec<usize> = covered(1, tile.height).collect();
        let row_length = shape.size[0].div_ceil(RUN);
        let time = |layer: &[u8]| {
            let class = |y: &usize| runs.iter().map(|run| layer[y * row_length + run]).max();
            let sum: usize =
                rows.iter().filter_map(class).map(|it| SURCHARGE[usize::from(it)]).sum();
            PLANE + if sum == 0 { 0 } else { ALERT + sum / tile.height }
        };
        self.runs.chunks(row_length * shape.size[1]).map(time).collect()
    }
}

/// One group's work, as `kernel/fused.hbs` reads it.
pub(super) type Task = [i32; 6];

/// A tile's way through the slab.
struct Column {
    /// The first cell that it writes along x and y.
    corner: [usize; 2],
    times: Vec<usize>,
}

/// Plans passes of one tile over a slab.
pub(super) struct Scheduler<'a> {
    pub shape: &'a Shape,
    pub terrain: &'a Terrain,
    pub tile: Tile,
    /// The rings around the columns that a tile writes, along each axis.
    pub rings: [usize; 3],
    /// The groups that the device runs at once.
    pub slots: usize,
}

impl Scheduler<'_> {
    /// The tasks that write `layers`, in the order in which they should start.
    pub fn tasks(&self, layers: Range<usize>) -> Vec<Task> {
        let columns = self.columns();
        let depth = self.tile.depth.unwrap_or_else(|| self.best_depth(&columns, &layers));
        let pieces = pieces(&columns, &layers, depth);
        let task = |(column, layers): &(&Column, Range<usize>)| {
            let ([x, y], calm) = (column.corner, self.calm_planes(column, layers));
            [x, y, layers.start, layers.len(), calm.start, calm.end].map(|number| number as i32)
        };
        pieces.par_iter().map(task).collect()
    }

    fn columns(&self) -> Vec<Column> {
        let [across, down] = [(0, self.tile.width), (1, self.tile.height)]
            .map(|(axis, side)| (0..self.shape.size[axis]).step_by(side - 2 * self.rings[axis]));
        let across: Vec<usize> = across.collect();
        let strip = |strip: &[usize]| -> Vec<[usize; 2]> {
            down.clone().flat_map(|y| strip.iter().map(move |&x| [x, y])).collect()
        };
        let corners: Vec<[usize; 2]> = across.chunks(STRIP).flat_map(strip).collect();
        let column = |corner: [usize; 2]| {
            let outer = [0, 1].map(|axis| corner[axis] as isize - self.rings[axis] as isize);
            Column { corner, times: self.terrain.times(self.shape, outer, &self.tile) }
        };
        corners.into_par_iter().map(column).collect()
    }

    /// The depth with which the last group ends first, if each starts as soon as a slot is free.
    fn best_depth(&self, columns: &[Column], layers: &Range<usize>) -> usize {
        // Stages sleep at first, but a group also takes time to start.
        let start = PLANE * (3 * self.rings[2] + 2) / 2;
        let duration = |&depth: &usize| {
            let mut ends = BinaryHeap::from(vec![Reverse(0); self.slots]);
            for (column, layers) in pieces(columns, layers, depth) {
                let time: usize = column.times[layers].iter().sum();
                ends.peek_mut().into_iter().for_each(|mut end| end.0 += start + time);
            }
            // Long pieces suffer more from wrong estimates, and drift away from their neighbours,
            // whose rings they should find in the cache.
            let risk = PLANE * depth / if self.terrain.runs.is_empty() { 20 } else { 4 };
            ends.into_iter().map(|end| end.0 + risk).max()
        };
        let cuts = std::iter::successors(Some(1), |cuts| Some(cuts + 1 + cuts / 32));
        // More pieces than this cannot balance the slots any better.
        let most = layers.len().min(1 + 24 * self.slots / columns.len() + layers.len() / 128);
        let depths: Vec<usize> =
            cuts.take_while(|&cuts| cuts <= most).map(|cuts| layers.len().div_ceil(cuts)).collect();
        depths.into_par_iter().min_by_key(duration).unwrap_or(1)
    }

    /// The longest run of a group's planes in which no stage meets a boundary, nor loads one. They are
    /// counted from the first ring before `layers`.
    fn calm_planes(&self, column: &Column, layers: &Range<usize>) -> Range<usize> {
        let (ring, planes) = (self.rings[2], layers.len() + 2 * self.rings[2]);
        let is_clear = |plane: usize| {
            let layer = self.shape.wrapped(2, (layers.start + plane) as isize - ring as isize);
            plane == planes || layer.is_some_and(|layer| column.times[layer] == PLANE)
        };
        let (mut best, mut from) = (0..0, 0);
        for ahead in 0..=planes {
            if !is_clear(ahead) {
                from = ahead + ring + 1;
            } else if ahead > from + best.len() {
                best = from..ahead;
            }
        }
        best
    }
}

/// Cuts each column into pieces that take about as long as `depth` calm planes. Neighbours come close
/// together, so that they run at the same time.
fn pieces<'a>(
    columns: &'a [Column],
    layers: &Range<usize>,
    depth: usize,
) -> Vec<(&'a Column, Range<usize>)> {
    let mut pieces = Vec::new();
    for column in columns {
        let total: usize = column.times[layers.clone()].iter().sum();
        let count =
            ((total + PLANE * depth / 2) / (PLANE * depth)).max(layers.len().div_ceil(depth));
        let (mut start, mut sum, mut done) = (layers.start, 0, 0);
        for layer in layers.clone() {
            sum += column.times[layer];
            if sum * count >= (done + 1) * total {
                pieces.push((column, start..layer + 1));
                (start, done) = (layer + 1, sum * count / total);
            }
        }
    }
    pieces.sort_by_key(|(_, piece)| (piece.start - layers.start + depth / 2) / depth);
    pieces
}
