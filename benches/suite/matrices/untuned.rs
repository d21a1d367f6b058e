//! Matrices that no kernel was tuned to.

use kernelsmith::Result;
use kernelsmith::sparse::Csr;
use kernelsmith::sparse::model::unit_hash;

use super::models::assemble;
use crate::lbm::is_grain;

/// The neighbours of a node of a grid, among the 27 around it.
fn around(node: usize, sides: [usize; 3]) -> impl Iterator<Item = usize> {
    let at = place(node, sides);
    (0..27).filter(|&k| k != 13).filter_map(move |k| {
        let [x, y, z] = std::array::from_fn(|d| (at[d] + place(k, [3; 3])[d]).wrapping_sub(1));
        (x < sides[0] && y < sides[1] && z < sides[2]).then(|| x + sides[0] * (y + sides[1] * z))
    })
}

fn place(node: usize, [nx, ny, _]: [usize; 3]) -> [usize; 3] {
    [node % nx, node / nx % ny, node / nx / ny]
}

fn truss_point(node: usize, side: usize) -> [f64; 3] {
    let at = place(node, [side; 3]);
    [0, 1, 2].map(|d| at[d] as f64 + 0.4 * unit_hash((3 * node + d) as u64))
}

/// The nodes of [`elasticity`].
pub fn truss_points(side: usize) -> Vec<[f64; 3]> {
    (0..side.pow(3)).map(|node| truss_point(node, side)).collect()
}

/// A cube of distorted cells, held at one face, with a bar between any two nodes of a cell. It has the
/// pattern of hexahedral finite elements: three rows to a node, with up to 81 entries.
pub fn elasticity(side: usize) -> Result<Csr<f64>> {
    assemble(3 * side.pow(3), |row, triplets| {
        let (node, axis) = (row / 3, row % 3);
        let (own, mut diagonal) = (truss_point(node, side), [0.0; 3]);
        diagonal[axis] = if node % side == 0 { 10.0 } else { 0.0 };
        for other in around(node, [side; 3]) {
            let end = truss_point(other, side);
            let bar = [0, 1, 2].map(|d| end[d] - own[d]);
            let square: f64 = bar.iter().map(|part| part * part).sum();
            for d in 0..3 {
                let stiffness = bar[axis] * bar[d] / (square * square);
                triplets.push((row as u32, (3 * other + d) as u32, -stiffness));
                diagonal[d] += stiffness;
            }
        }
        triplets.extend((0..3).map(|d| (row as u32, (3 * node + d) as u32, diagonal[d])));
    })
}

/// Nodal analysis of a circuit. Most wires are short and some cross the chip, conductances span three
/// decades, 16 supply rails each feed hundreds to thousands of nodes, and amplifiers spoil the symmetry.
pub fn circuit(nodes: usize) -> Result<Csr<f64>> {
    assemble(nodes, |node, triplets| {
        let random = |k: u64| unit_hash(16 * node as u64 + k);
        let within = |k| (node + (nodes as f64).powf(random(k).powi(3)) as usize) % nodes;
        let mut wire = |other: usize, conductance: f64| {
            let (i, j) = (node as u32, other as u32);
            triplets.extend([(i, i, conductance), (j, j, conductance)]);
            triplets.extend([(i, j, -conductance), (j, i, -conductance)]);
        };
        for k in 0..1 + (4.0 * random(0)) as u64 {
            wire(within(1 + k), 1e3f64.powf(-random(5 + k)));
        }
        if random(9) < 0.05 {
            wire((16.0 * random(10).powi(2)) as usize * (nodes / 16), 1e-3);
        }
        let gain = if random(11) < 0.2 { 0.1 * random(12) } else { 0.0 };
        triplets.push((node as u32, node as u32, 1e-3 + gain));
        triplets.extend((gain > 0.0).then(|| (node as u32, within(13) as u32, -gain)));
    })
}

/// Diffusion between the `open` cells of a grid, which are numbered without gaps. Its ends along x are
/// held, and a slight leak keeps closed pores regular.
fn diffusion(sides: [usize; 3], open: impl Fn([usize; 3]) -> bool) -> Result<Csr<f64>> {
    let all = sides.iter().product();
    let cells: Vec<usize> = (0..all).filter(|&cell| open(place(cell, sides))).collect();
    let mut rows = vec![u32::MAX; all];
    cells.iter().zip(0..).for_each(|(&cell, row)| rows[cell] = row);
    let strides = [1, sides[0], sides[0] * sides[1]];
    assemble(cells.len(), |row, triplets| {
        let (cell, at) = (cells[row], place(cells[row], sides));
        let mut diagonal = if at[0] == 0 || at[0] + 1 == sides[0] { 1.0 } else { 1e-4 };
        for d in 0..3 {
            let below = (at[d] > 0).then(|| cell - strides[d]);
            let above = (at[d] + 1 < sides[d]).then(|| cell + strides[d]);
            for other in below.into_iter().chain(above).filter(|&other| rows[other] != u32::MAX) {
                let weight = 1.0 + unit_hash((3 * cell.min(other) + d) as u64);
                triplets.push((row as u32, rows[other], -weight));
                diagonal += weight;
            }
        }
        triplets.push((row as u32, row as u32, diagonal));
    })
}

/// The pores of a bed of grains.
pub fn porous(side: usize) -> Result<Csr<f64>> {
    diffusion([side; 3], |cell| !is_grain(cell.map(|at| at as f64 + 0.5)))
}

/// A plate, three cells thick along the axis that is numbered first.
pub fn thin(side: usize) -> Result<Csr<f64>> {
    diffusion([3, side, side + 2], |_| true)
}
