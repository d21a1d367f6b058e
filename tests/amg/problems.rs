//! Matrices that are hard for multigrid in one way each.

use kernelsmith::sparse::Csr;
use kernelsmith::sparse::model::{Problem, unit_hash};

pub type Triplets = Vec<(usize, usize, f64)>;

pub fn square(rows: usize, triplets: &Triplets) -> Csr<f64> {
    Csr::from_triplets(rows, rows, triplets).unwrap()
}

pub fn model(name: &str) -> Csr<f64> {
    name.parse::<Problem>().unwrap().matrix().unwrap()
}

/// Five points on an n x n grid. `link` gives the coupling of a cell to one beside it, which may be
/// outside; with `walls` that one holds zero, and else nothing flows to it.
pub fn grid(n: usize, walls: bool, link: impl Fn([isize; 2], [isize; 2]) -> f64) -> Csr<f64> {
    let mut triplets = Triplets::new();
    for row in 0..n * n {
        let cell = [(row % n) as isize, (row / n) as isize];
        for [dx, dy] in [[-1, 0], [1, 0], [0, -1], [0, 1]] {
            let other = [cell[0] + dx, cell[1] + dy];
            let (weight, inside) =
                (link(cell, other), other.iter().all(|at| (0..n as isize).contains(at)));
            triplets.extend((inside || walls).then_some((row, row, weight)));
            triplets
                .extend(inside.then(|| (row, other[0] as usize + n * other[1] as usize, -weight)));
        }
    }
    square(n * n, &triplets)
}

pub fn anisotropic(n: usize, axis: usize) -> Csr<f64> {
    grid(n, true, |cell, other| if cell[axis] == other[axis] { 1.0 } else { 1000.0 })
}

/// Eight by eight squares that conduct 1 and 1e6 in turn. `mean` couples two cells.
pub fn checkerboard(n: usize, walls: bool, mean: fn(f64, f64) -> f64) -> Csr<f64> {
    let conductivity = |cell: [isize; 2]| {
        let [x, y] = cell.map(|at| at.clamp(0, n as isize - 1) as usize * 8 / n);
        if (x + y) % 2 == 0 { 1.0 } else { 1e6 }
    };
    grid(n, walls, |cell, other| mean(conductivity(cell), conductivity(other)))
}

/// Diffusion with an upwind flow along x.
pub fn convection(n: usize, peclet: f64) -> Csr<f64> {
    grid(n, true, |cell, other| if other[0] < cell[0] { 1.0 + peclet } else { 1.0 })
}

/// A diagonally dominant matrix with couplings of many sizes and some isolated rows. Unless it is
/// `symmetric`, neither is its pattern.
pub fn random(rows: usize, seed: u64, symmetric: bool) -> Csr<f64> {
    let mut draws = (seed << 32..).map(unit_hash);
    let mut draw = || draws.next().unwrap();
    let mut triplets: Triplets = (0..rows).map(|row| (row, row, 1e-3)).collect();
    let (links, reach) = (rows as f64 * (0.5 + 3.0 * draw()), 2.0 + 40.0 * draw());
    for _ in 0..links as usize {
        let i = (draw() * rows as f64) as usize;
        let (j, weight) = ((i + (draw() * reach) as usize) % rows, 30f64.powf(draw()));
        let (i, j) = if draw() < 0.5 { (i, j) } else { (j, i) };
        triplets.extend([(i, j, -weight), (i, i, weight)]);
        if symmetric {
            triplets.extend([(j, i, -weight), (j, j, weight)]);
        }
    }
    square(rows, &triplets)
}

/// A bar of springs between all neighbours in a lattice of these sides, clamped at one end; and its nodes.
pub fn truss<const D: usize>(sides: [usize; D]) -> (Csr<f64>, Vec<[f64; D]>) {
    let place = |node: usize| -> [f64; D] {
        std::array::from_fn(|axis| {
            (node / sides[..axis].iter().product::<usize>() % sides[axis]) as f64
        })
    };
    let points: Vec<[f64; D]> = (0..sides.iter().product()).map(place).collect();
    let mut triplets = Triplets::new();
    for (i, from) in points.iter().enumerate() {
        triplets.extend((0..D).filter(|_| from[0] == 0.0).map(|u| (D * i + u, D * i + u, 10.0)));
        for (j, to) in points.iter().enumerate().filter(|&(j, _)| j != i) {
            let along: [f64; D] = std::array::from_fn(|axis| to[axis] - from[axis]);
            if along.iter().all(|step| step.abs() <= 1.0) {
                let squared: f64 = along.iter().map(|step| step * step).sum();
                for (u, v) in (0..D * D).map(|at| (at / D, at % D)) {
                    let stiffness = along[u] * along[v] / squared;
                    triplets.extend([
                        (D * i + u, D * i + v, stiffness),
                        (D * i + u, D * j + v, -stiffness),
                    ]);
                }
            }
        }
    }
    (square(D * points.len(), &triplets), points)
}
