//! The matrices that the kernels were tuned to: the model problems, and others that are no stencils.

use kernelsmith::sparse::Csr;
use kernelsmith::sparse::model::{Problem, unit_hash};
use kernelsmith::{Error, Result};
use rayon::prelude::*;

pub const DEFAULT: [&str; 10] = [
    "5:100",
    "5:1000",
    "7:200",
    "27:128",
    "14:160",
    "tetrahedra:300",
    "convection:160",
    "power-law:2000000",
    "dense-rows:1400",
    "long-rows:100000",
];

type Triplets = Vec<(u32, u32, f64)>;

pub fn by_name(name: &str) -> Result<Csr<f64>> {
    let (kind, size) = name.split_once(':').unwrap_or((name, ""));
    let size = size.parse().map_err(|_| Error::Invalid(format!("`{name}` has no size")))?;
    match kind {
        "tetrahedra" => tetrahedra(size),
        "convection" => convection(size),
        "power-law" => power_law(size),
        "long-rows" => long_rows(size),
        "dense-rows" => dense_rows(size),
        _ => name.parse::<Problem>()?.matrix(),
    }
}

pub fn assemble(rows: usize, entries: impl Fn(usize, &mut Triplets) + Sync) -> Result<Csr<f64>> {
    let piece = |mut triplets, row| {
        entries(row, &mut triplets);
        triplets
    };
    let pieces: Vec<Triplets> = (0..rows).into_par_iter().fold(Vec::new, piece).collect();
    Csr::from_triplet_pieces(rows, rows, &pieces)
}

/// Diffusion along the edges of a slab of `side` x `side` x `side / 8` nodes, whose cells are cut as for
/// tetrahedra: each face and each cell has one diagonal, at random. The nodes are shuffled within windows of
/// 2,048, and from 256 on a side, the offsets between planes pass 16 bits.
fn tetrahedra(side: usize) -> Result<Csr<f64>> {
    const WINDOW: usize = 2048;
    let sides = [side, side, side / 8].map(|side| side as i64);
    let rows = side * side * (side / 8);
    let mut old: Vec<u32> = (0..rows as u32).collect();
    old.par_chunks_mut(WINDOW)
        .for_each(|w| w.sort_by_cached_key(|&i| unit_hash(i.into()).to_bits()));
    let mut new = vec![0; rows];
    old.iter().enumerate().for_each(|(row, &node)| new[node as usize] = row as u32);
    let index = |at: [i64; 3]| (at[0] + sides[0] * (at[1] + sides[1] * at[2])) as usize;
    assemble(rows, |row, triplets| {
        let node = i64::from(old[row]);
        let at = [node % sides[0], node / sides[0] % sides[1], node / sides[0] / sides[1]];
        let mut diagonal = 1e-4;
        for step in (0..27).filter(|&k| k != 13).map(|k| [k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1]) {
            let other = [0, 1, 2].map(|d| at[d] + step[d]);
            if (0..3).any(|d| !(0..sides[d]).contains(&other[d])) {
                continue;
            }
            // The face or cell that the edge crosses, and which of its diagonals the edge is.
            let corner = index([0, 1, 2].map(|d| at[d].min(other[d]))) as u64;
            let axes = step.iter().fold(0, |axes, step| 2 * axes + step.unsigned_abs());
            let mut signs = step.into_iter().filter(|&step| step != 0);
            let first = signs.next();
            let which = signs.fold(0, |which, sign| 2 * which + u32::from(Some(sign) != first));
            let random = unit_hash(8 * corner + axes) * f64::from(1 << (axes.count_ones() - 1));
            if random as u32 == which {
                triplets.push((row as u32, new[index(other)], -1.0 - random.fract()));
                diagonal += 1.0 + random.fract();
            }
        }
        triplets.push((row as u32, row as u32, diagonal));
    })
}

/// The 7-point problem with upwind convection along its diagonal.
fn convection(side: usize) -> Result<Csr<f64>> {
    let a = Problem::new(7, side)?.matrix::<f64>()?;
    assemble(a.rows(), |row, triplets| {
        let ((columns, values), speed) = (a.row(row), 0.5 * unit_hash(!row as u64));
        let upwind = |column: u32| {
            speed * [-1.0, 3.0, 0.0][((column as usize).cmp(&row) as i8 + 1) as usize]
        };
        triplets.extend(columns.iter().zip(values).map(|(&j, a)| (row as u32, j, a + upwind(j))));
    })
}

/// A directed graph whose degrees, in and out, follow power laws.
fn power_law(rows: usize) -> Result<Csr<f64>> {
    assemble(rows, |row, triplets| {
        let degree = (3.0 / (1.0 - unit_hash(row as u64)).powf(1.0 / 1.3)) as usize;
        for k in 0..degree.min(rows / 4) {
            let random = unit_hash((row << 32 | k) as u64 ^ 1 << 63);
            let column = (random.powi(3) * rows as f64) as usize * 7919 % rows;
            triplets.push((row as u32, column as u32, -random / degree as f64));
        }
        triplets.push((row as u32, row as u32, 1.0));
    })
}

/// The 5-point problem, with four dense rows.
fn dense_rows(side: usize) -> Result<Csr<f64>> {
    let a = Problem::new(5, side)?.matrix::<f64>()?;
    let n = a.rows();
    assemble(n, |row, triplets| {
        let (columns, values) = a.row(row);
        if row % (n / 4) == n / 8 {
            triplets.extend((0..n).map(|j| (row as u32, j as u32, unit_hash(j as u64) / n as f64)));
        }
        triplets.extend(columns.iter().zip(values).map(|(&j, &a)| (row as u32, j, a)));
    })
}

/// Rows of 100 to 300 entries, scattered over a band of 4,000.
fn long_rows(rows: usize) -> Result<Csr<f64>> {
    assemble(rows, |row, triplets| {
        let length = 100 + (200.0 * unit_hash(!row as u64)) as usize;
        for k in 0..length {
            let random = unit_hash((row << 32 | k) as u64);
            let column = (row + (4000.0 * random) as usize) % rows;
            triplets.push((row as u32, column as u32, -random / length as f64));
        }
        triplets.push((row as u32, row as u32, 1.0));
    })
}
