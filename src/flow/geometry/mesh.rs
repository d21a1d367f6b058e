//! Triangles on the grid, in the kernels' fixed point, with a tree of boxes to find where links meet them.

use rayon::prelude::*;

use super::{Bounds, Triangle};
use crate::flow::{Vector, cross, dot, moved};

/// The units in a cell: see `kernel-specs/flow/lines.hbs`.
const CELL: f64 = 1024.0;
/// The farthest that a corner may lie from the origin, in cells. The kernels' products then fit 64 bits.
pub(super) const MAX_REACH: f64 = 250_000.0;
/// The triangles in a leaf of the tree.
const LEAF: usize = 4;

pub(super) type Corner = [i32; 3];
type Node = [Corner; 2];

pub(super) struct Mesh {
    pub triangles: Vec<[Corner; 3]>,
    pub checksum: u32,
    /// Whether the triangles are a thin wall, and enclose nothing.
    pub hollow: bool,
    /// The box of each subtree, followed by those of its first half and then of its second.
    nodes: Vec<Node>,
}

impl Mesh {
    /// `None` if `place` takes a corner out of reach. There must be a triangle.
    pub fn new(triangles: &[Triangle], place: impl Fn(Vector) -> Vector + Sync) -> Option<Self> {
        // Odd numbers keep faces off the cell centres.
        let fixed = |corner: [f32; 3]| {
            place(corner.map(f64::from)).map(|at| ((at - 0.5) * CELL).floor() as i32 | 1)
        };
        let mut triangles: Vec<_> =
            triangles.par_iter().map(|triangle| triangle.map(fixed)).collect();
        let bounds = enclose(triangles.as_flattened());
        if bounds.as_flattened().iter().any(|&at| f64::from(at).abs() > MAX_REACH * CELL) {
            return None;
        }
        let checksum = crc32fast::hash(bytemuck::cast_slice(&triangles));
        let mut nodes = vec![bounds; 2 * triangles.len().div_ceil(LEAF) - 1];
        build(&mut triangles, &mut nodes, bounds);
        Some(Self { triangles, checksum, hollow: false, nodes })
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[0].map(in_cells)
    }

    /// How far along a link from a cell's centre it first meets a triangle.
    pub fn hit(&self, start: Vector, link: Vector) -> Option<f64> {
        let (start, link) = (start.map(|at| (at - 0.5) * CELL), link.map(|part| part * CELL));
        let ends = [start, moved(start, 1.0, link)].map(|end| end.map(|at| at as i32));
        let mut nearest = f64::INFINITY;
        visit(&self.triangles, &self.nodes, &enclose(&ends), &mut |triangle| {
            nearest = nearest.min(pierce(triangle, start, link).unwrap_or(nearest));
        });
        nearest.is_finite().then_some(nearest)
    }
}

pub(super) fn in_cells(corner: Corner) -> Vector {
    corner.map(|at| f64::from(at) / CELL + 0.5)
}

fn enclose(corners: &[Corner]) -> Node {
    let mut node = [[i32::MAX; 3], [i32::MIN; 3]];
    for corner in corners {
        for (axis, &at) in corner.iter().enumerate() {
            (node[0][axis], node[1][axis]) = (node[0][axis].min(at), node[1][axis].max(at));
        }
    }
    node
}

/// The leaves in the first half of a subtree.
fn first_leaves(nodes: &[Node]) -> usize {
    nodes.len().div_ceil(2) / 2
}

/// Halves the triangles across the longest side of the `room` that their middles lie in.
fn build(triangles: &mut [[Corner; 3]], nodes: &mut [Node], room: Node) {
    let leaves = first_leaves(nodes);
    if leaves == 0 {
        nodes[0] = enclose(triangles.as_flattened());
        return;
    }
    let axis = (0..3).max_by_key(|&axis| room[1][axis] - room[0][axis]).unwrap_or(0);
    let middle = |triangle: &[Corner; 3]| triangle[0][axis] + triangle[1][axis] + triangle[2][axis];
    let cut = middle(triangles.select_nth_unstable_by_key(leaves * LEAF, middle).1) / 3;
    let (mut low_room, mut high_room) = (room, room);
    (low_room[1][axis], high_room[0][axis]) = (cut, cut);
    let ((low, high), (low_nodes, high_nodes)) =
        (triangles.split_at_mut(leaves * LEAF), nodes[1..].split_at_mut(2 * leaves - 1));
    let (mut first, mut second) =
        (|| build(low, low_nodes, low_room), || build(high, high_nodes, high_room));
    if leaves > 256 {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
    nodes[0] = enclose([nodes[1], nodes[2 * leaves]].as_flattened());
}

fn visit(
    triangles: &[[Corner; 3]],
    nodes: &[Node],
    query: &Node,
    found: &mut impl FnMut(&[Corner; 3]),
) {
    let [low, high] = &nodes[0];
    if (0..3).any(|axis| low[axis] > query[1][axis] || high[axis] < query[0][axis]) {
        return;
    }
    match first_leaves(nodes) {
        0 => triangles.iter().for_each(found),
        leaves => {
            visit(&triangles[..leaves * LEAF], &nodes[1..2 * leaves], query, found);
            visit(&triangles[leaves * LEAF..], &nodes[2 * leaves..], query, found);
        }
    }
}

/// Solves `start + t link = a + u (b - a) + v (c - a)` by Cramer's rule. Edges count, to rounding.
fn pierce(triangle: &[Corner; 3], start: Vector, link: Vector) -> Option<f64> {
    const SLACK: f64 = 1e-9;
    let [a, b, c] = triangle.map(|corner| corner.map(f64::from));
    let [ab, ac, offset] = [b, c, start].map(|point| moved(point, -1.0, a));
    let (normal, twist) = (cross(ab, ac), cross(offset, link));
    let [t, u, v] =
        [dot(offset, normal), dot(ac, twist), -dot(ab, twist)].map(|it| it / -dot(link, normal));
    (u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK && (0.0..=1.0).contains(&t)).then_some(t)
}
