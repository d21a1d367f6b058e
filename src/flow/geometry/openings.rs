//! The openings of a mesh. A tube without ends can mean a rod or a pipe, and only its author knows which.

use std::collections::HashMap;
use std::f64::consts::PI;

use rayon::prelude::*;

use super::mesh::{Corner, Mesh, in_cells};
use super::{hash, middle};
use crate::flow::{Vector, cross, dot, moved, norm};

/// No flow passes an opening of fewer cells across.
const LEAST_WIDTH: f64 = 2.0;
/// Only so many of the widest rims are looked into, as each takes a pass over the triangles.
const MOST_RIMS: usize = 8;

/// In cells.
#[derive(Default)]
pub(super) struct Openings {
    /// The diameter of a circle with the area of each, the widest first.
    pub widths: Vec<f64>,
    /// Four times the volume that the mesh surrounds, over its area: about the diameter of a tube.
    thickness: f64,
}

/// Connected edges that have a triangle on one side only.
#[derive(Clone, Copy, Default)]
struct Rim {
    /// Along its normal.
    area: Vector,
    /// The sum of its edges' middles times their lengths, and that of the lengths.
    moment: Vector,
    length: f64,
}

impl Openings {
    pub fn of(mesh: &Mesh) -> Self {
        let mut rims = rims(&open_edges(mesh));
        rims.retain(|rim| rim.width() >= LEAST_WIDTH);
        rims.sort_by(|a, b| b.width().total_cmp(&a.width()));
        rims.truncate(MOST_RIMS);
        rims.retain(|rim| rim.gapes(mesh));
        if rims.is_empty() {
            return Self::default();
        }
        let (mut volume, mut area) = (0.0, 0.0);
        for [a, b, c] in seen_from(mesh, middle(mesh.bounds())) {
            volume += dot(a, cross(b, c)) / 6.0;
            area += norm(cross(moved(b, -1.0, a), moved(c, -1.0, a))) / 2.0;
        }
        Self {
            widths: rims.iter().map(Rim::width).collect(),
            thickness: 4.0 * f64::abs(volume) / area,
        }
    }

    /// Whether there is a way in and a way out, which are too wide to be flaws.
    pub fn has_passage(&self) -> bool {
        self.widths.get(1).is_some_and(|&width| width >= self.thickness / 2.0)
    }
}

impl Rim {
    fn width(&self) -> f64 {
        2.0 * (norm(self.area) / PI).sqrt()
    }

    /// Whether the mesh surrounds its middle in part. That of a crack or of a covered hole is surrounded
    /// wholly or not at all, and a flat sheet's looks different from either side.
    fn gapes(&self, mesh: &Mesh) -> bool {
        let (centre, step) = (self.moment.map(|it| it / self.length), self.width() / 20.0);
        let [near, far] = [-step, step]
            .map(|step| winding(mesh, moved(centre, step / norm(self.area), self.area)));
        near * far > 0.0 && [near, far].iter().all(|it| (0.05..0.75).contains(&it.abs()))
    }
}

/// The edges that stand in an odd number of triangles, each as one of those runs along it.
fn open_edges(mesh: &Mesh) -> Vec<[Corner; 2]> {
    let edges = || {
        mesh.triangles
            .par_iter()
            .flat_map_iter(|&[a, b, c]| [[a, b], [b, c], [c, a]])
            .filter(|[a, b]| a != b)
    };
    let key = |&[a, b]: &[Corner; 2]| [a.min(b), a.max(b)];
    let hashes = edges().map(|edge| hash(key(&edge).into_iter().flatten().map(|at| at as u64)));
    // In a closed mesh those cancel, which spares the sort.
    if hashes.reduce(|| 0, |a, b| a ^ b) == 0 {
        return Vec::new();
    }
    let mut all: Vec<_> = edges().collect();
    all.par_sort_unstable_by_key(key);
    all.chunk_by(|a, b| key(a) == key(b))
        .filter(|same| same.len() % 2 == 1)
        .map(|same| same[0])
        .collect()
}

fn rims(edges: &[[Corner; 2]]) -> Vec<Rim> {
    let mut at_corner: HashMap<Corner, Vec<usize>> = HashMap::new();
    for (index, edge) in edges.iter().enumerate() {
        edge.iter().for_each(|&corner| at_corner.entry(corner).or_default().push(index));
    }
    let (mut rims, mut is_taken) = (Vec::new(), vec![false; edges.len()]);
    for &[start, _] in edges {
        let (mut rim, mut pending) = (Rim::default(), vec![start]);
        while let Some(corner) = pending.pop() {
            for index in at_corner.remove(&corner).unwrap_or_default() {
                if std::mem::replace(&mut is_taken[index], true) {
                    continue;
                }
                let [a, b] = edges[index].map(in_cells);
                let [from, to] = [a, b].map(|end| moved(end, -1.0, in_cells(start)));
                let length = norm(moved(b, -1.0, a));
                rim.area = moved(rim.area, 0.5, cross(from, to));
                rim.moment = moved(rim.moment, length / 2.0, moved(a, 1.0, b));
                rim.length += length;
                pending.extend(edges[index]);
            }
        }
        rims.extend((rim.length > 0.0).then_some(rim));
    }
    rims
}

fn seen_from(mesh: &Mesh, point: Vector) -> impl Iterator<Item = [Vector; 3]> {
    mesh.triangles
        .iter()
        .map(move |triangle| triangle.map(|corner| moved(in_cells(corner), -1.0, point)))
}

/// The share of all directions from a point in which the mesh lies, with the sign of its normals. Each
/// triangle's solid angle is by Van Oosterom and Strackee's formula.
fn winding(mesh: &Mesh, point: Vector) -> f64 {
    let half_angle = |[a, b, c]: [Vector; 3]| {
        let [la, lb, lc] = [a, b, c].map(norm);
        dot(a, cross(b, c)).atan2(la * lb * lc + la * dot(b, c) + lb * dot(c, a) + lc * dot(a, b))
    };
    seen_from(mesh, point).map(half_angle).sum::<f64>() / (2.0 * PI)
}
