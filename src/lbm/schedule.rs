//! Which group of the fused kernel takes which part of a slab.
//!
//! Boundaries slow a tile down, so its column is cut into more pieces, and all pieces take about as long.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rayon::prelude::*;

use super::features::Features;
use super::shape::{Scheme, Shape};
use super::terrain::{PLANE, Plane, Terrain};
use super::{Storage, Tile};

/// The runs of smooth planes that a task names.
const LEGS: usize = 2;

/// The tiles along x that start one after another before those of the next row. A tile finds its rings
/// in the cache only if its neighbours run at the same time.
const STRIP: usize = 8;

/// One group's work, as `kernel/fused.hbs` reads it.
pub(super) type Task = [i32; 4 + 2 * LEGS];

/// A tile's way through the slab.
struct Column {
    /// The first cell that it writes along x and y.
    corner: [usize; 2],
    planes: Vec<Plane>,
}

impl Column {
    fn time(&self, layers: Range<usize>) -> usize {
        self.planes[layers].iter().map(|plane| plane.time).sum()
    }
}

/// Plans passes of one tile over a slab.
pub(super) struct Scheduler<'a> {
    shape: &'a Shape,
    terrain: &'a Terrain,
    tile: Tile,
    /// The rings around the columns that a tile writes, along each axis.
    rings: [usize; 3],
    /// The groups that the device runs at once.
    slots: usize,
    /// The most layers of a piece, unless the tile has a depth.
    most_depth: usize,
    /// What a face with rules adds to the time of a smooth plane.
    face: usize,
    walls: bool,
}

impl<'a> Scheduler<'a> {
    pub fn new(scheme: Scheme<'_>, shape: &'a Shape, terrain: &'a Terrain, tile: Tile) -> Self {
        // Neighbours drift apart as they march, and then fetch their rings from memory and not from the cache.
        // Where memory is the limit, that costs more than short pieces do, or pieces of unequal times.
        let light = scheme.table.planar || scheme.moments || scheme.setup.storage == Storage::F16;
        let most_depth = match tile.steps {
            _ if light => usize::MAX,
            ..=3 => 32,
            _ => 96,
        };
        let features = Features::of(scheme.setup, scheme.table);
        let face = 20 * usize::from(light && features.faces_vary)
            + 40 * usize::from(features.slip_links != 0);
        let (rings, slots, walls) =
            (tile.rings(scheme), tile.slots(scheme), scheme.setup.has_walls());
        Self { shape, terrain, tile, rings, slots, most_depth, face, walls }
    }

    /// The tasks that write `layers`, in the order in which they should start.
    pub fn tasks(&self, layers: Range<usize>) -> Vec<Task> {
        let columns = self.columns();
        let depth = self.tile.depth.unwrap_or_else(|| self.best_depth(&columns, &layers));
        let mut pieces = pieces(&columns, &layers, depth);
        if self.walls && self.tile.depth.is_none() && pieces.len() > self.slots {
            // Times are then only estimates. Halving the last pieces keeps the groups from ending far apart.
            let last = pieces.split_off(pieces.len() - self.slots);
            for second in [false, true] {
                let halves = last.iter().map(|(column, it)| {
                    let middle = it.start.midpoint(it.end);
                    (*column, if second { middle..it.end } else { it.start..middle })
                });
                pieces.extend(halves.filter(|it| !it.1.is_empty()));
            }
        }
        let task = |(column, layers): &(&Column, Range<usize>)| {
            let ([x, y], [first, second]) = (column.corner, self.smooth_planes(column, layers));
            [x, y, layers.start, layers.len(), first.start, first.end, second.start, second.end]
                .map(|number| number as i32)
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
            Column { corner, planes: self.terrain.planes(self.shape, outer, &self.tile, self.face) }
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
                let time = column.time(layers);
                ends.peek_mut().into_iter().for_each(|mut end| end.0 += start + time);
            }
            // Long pieces suffer more from wrong estimates, and drift away from their neighbours,
            // whose rings they should find in the cache.
            let risk = PLANE * depth / if self.walls { 4 } else { 20 };
            ends.into_iter().map(|end| end.0 + risk).max()
        };
        let least = layers.len().div_ceil(self.most_depth).max(1);
        let cuts = std::iter::successors(Some(least), |cuts| Some(cuts + 1 + cuts / 32));
        // More pieces than this cannot balance the slots any better.
        let most = layers.len().min(least + 24 * self.slots / columns.len() + layers.len() / 128);
        let depths: Vec<usize> =
            cuts.take_while(|&cuts| cuts <= most).map(|cuts| layers.len().div_ceil(cuts)).collect();
        depths.into_par_iter().min_by_key(duration).unwrap_or(1)
    }

    /// The longest runs of a group's planes in which every stage finds a smooth one. They
    /// are counted from the first ring before `layers`.
    fn smooth_planes(&self, column: &Column, layers: &Range<usize>) -> [Range<usize>; LEGS] {
        let (ring, planes) = (self.rings[2], layers.len() + 2 * self.rings[2]);
        let is_smooth = |plane: usize| {
            let layer = self.shape.wrapped(2, (layers.start + plane) as isize - ring as isize);
            layer.is_some_and(|layer| column.planes[layer].smooth)
        };
        let (mut runs, mut from) = (vec![0..0; LEGS], 0);
        for rough in (0..planes).filter(|&plane| !is_smooth(plane)) {
            runs.push(from.min(rough)..rough);
            from = rough + ring + 1;
        }
        runs.push(from.min(planes)..planes);
        runs.sort_by_key(|run| Reverse(run.len()));
        runs[..LEGS].sort_by_key(|run| run.start);
        std::array::from_fn(|leg| runs[leg].clone())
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
        let total = column.time(layers.clone());
        let count =
            ((total + PLANE * depth / 2) / (PLANE * depth)).max(layers.len().div_ceil(depth));
        let (mut start, mut sum, mut done) = (layers.start, 0, 0);
        for layer in layers.clone() {
            sum += column.planes[layer].time;
            if sum * count >= (done + 1) * total {
                pieces.push((column, start..layer + 1));
                (start, done) = (layer + 1, sum * count / total);
            }
        }
    }
    pieces.sort_by_key(|(_, piece)| (piece.start - layers.start + depth / 2) / depth);
    pieces
}
