//! Where bodies lie against a face of the domain or against each other. No pressure acts there.

use std::ops::Range;

use super::{Solids, sum_rows};
use crate::Result;
use crate::flow::{Case, Vector, moved};
use crate::lbm::Geometry;
use crate::ranks::Ranks;

/// Surfaces that are further apart than this share of a cell have fluid between them, although the grid has
/// none. So a ball on the floor keeps its buoyancy.
const GAP: f64 = 0.01;

/// Sums over the dry faces of one body's cells, for each axis: of their outward normals along it, and of
/// those times twice each coordinate of their middles. Integers add up alike on any number of ranks.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::flow) struct Dry(Sums);

type Sums = [[i64; 4]; 3];

impl Dry {
    /// Those of each body. This rank counts its `planes` across the last axis, and `solids` must have those
    /// on either side too.
    pub fn of_bodies(
        ranks: &Ranks,
        case: &Case,
        solids: &Solids,
        planes: Range<usize>,
    ) -> Result<Vec<Self>> {
        let zero = || vec![0; 12 * case.bodies.len()];
        let add = |sums: &mut Vec<i64>, [y, z]: [usize; 2], own: &[u8], beside: &mut [u8]| {
            add_row(sums.as_chunks_mut().0.as_chunks_mut().0, case, solids, [0, y, z], own, beside);
        };
        let merge = |a: Vec<i64>, b: Vec<i64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let mut sums = sum_rows((case, solids), planes, zero, add, merge);
        ranks.sum(&mut sums)?;
        Ok(sums.as_chunks().0.as_chunks().0.iter().map(|&sums| Self(sums)).collect())
    }

    /// Whether a uniform pressure on the wet faces leaves a force.
    pub fn is_one_sided(&self) -> bool {
        self.0.iter().any(|sums| sums[0] != 0)
    }

    /// The force that a pressure would have on those faces, each of area 1, if they were wet. It has a
    /// value at the origin, and rises by its `slope` in each cell.
    pub fn force(&self, value: f64, slope: Vector) -> Vector {
        let factors = [value, slope[0] / 2.0, slope[1] / 2.0, slope[2] / 2.0];
        self.0.map(|sums| {
            -sums.iter().zip(factors).map(|(&sum, factor)| sum as f64 * factor).sum::<f64>()
        })
    }
}

/// `first` is the row's first cell.
fn add_row(
    dry: &mut [Sums],
    case: &Case,
    solids: &Solids,
    first: [usize; 3],
    own: &[u8],
    beside: &mut [u8],
) {
    for (axis, sign) in (0..case.dimensions()).flat_map(|axis| [(axis, -1), (axis, 1)]) {
        let cells = case.cells()[axis];
        let is_face = |at: usize| !case.is_periodic(axis) && at.wrapping_add_signed(sign) >= cells;
        beside.fill(0);
        if axis == 0 {
            beside.copy_from_slice(own);
            beside.rotate_left(cells.wrapping_add_signed(sign) % cells);
        } else if dry.len() > 1 && !is_face(first[axis]) {
            let mut next = first;
            next[axis] = (first[axis] + cells).wrapping_add_signed(sign) % cells;
            solids.row(next[1], next[2], beside);
        } else if !is_face(first[axis]) {
            continue;
        }
        for (x, (&body, &other)) in own.iter().zip(&*beside).enumerate().filter(|it| *it.1.0 != 0) {
            let cell = [x, first[1], first[2]];
            if !is_face(cell[axis]) && (other == 0 || other == body) {
                continue;
            }
            let centre = cell.map(|at| at as f64 + 0.5);
            let link: Vector = std::array::from_fn(|it| if it == axis { sign as f64 } else { 0.0 });
            // How much of the link lies outside each of the two.
            let outside =
                |body, start, link| solids.entry(body, start, link).unwrap_or(0.0).max(0.0);
            let theirs = if is_face(cell[axis]) { 0.5 } else { outside(other, centre, link) };
            if outside(body, moved(centre, 1.0, link), link.map(|part| -part)) + theirs <= 1.0 + GAP
            {
                let [x, y, z] = moved(centre, 0.5, link).map(|at| (2.0 * at) as i64);
                let sums = dry[usize::from(body) - 1][axis].iter_mut().zip([1, x, y, z]);
                sums.for_each(|(sum, factor)| *sum += sign as i64 * factor);
            }
        }
    }
}
