//! Matrices with the shapes that formats get wrong.

// Each test binary uses some of these.
#![allow(dead_code)]

use kernelsmith::Real;
use kernelsmith::sparse::Csr;
use kernelsmith::sparse::model::{Problem, unit_hash};

/// Numbers in [-1, 1).
pub fn random<T: Real>(len: usize, seed: u64) -> Vec<T> {
    (0..len as u64).map(|i| T::from_f64(2.0 * unit_hash(i + (seed << 32)) - 1.0)).collect()
}

pub fn model<T: Real>(name: &str) -> Csr<T> {
    name.parse::<Problem>().unwrap().matrix().unwrap()
}

/// The same pattern, with `change(row, column, value)` for each value.
pub fn mapped<T: Real>(a: &Csr<T>, change: impl Fn(usize, usize, f64) -> f64) -> Csr<T> {
    let changed =
        a.triplets().map(|(i, j, value)| (i, j, T::from_f64(change(i, j, value.to_f64()))));
    Csr::from_triplets(a.rows(), a.cols(), &changed.collect::<Vec<_>>()).unwrap()
}

/// Stronger below the diagonal and weaker above, as with convection.
pub fn skewed<T: Real>(a: &Csr<T>) -> Csr<T> {
    mapped(a, |i, j, value| value * (1.0 + 0.3 * (i.cmp(&j) as i8 as f64)))
}

/// Random values in random columns, with `length(row)` of them in a row, or a few less.
pub fn scattered<T: Real>(rows: usize, cols: usize, length: impl Fn(usize) -> usize) -> Csr<T> {
    let mut triplets = Vec::new();
    for row in 0..rows {
        for k in 0..length(row) {
            let seed = 2 * triplets.len() as u64;
            let column = ((k as f64 + unit_hash(seed)) * cols as f64 / length(row) as f64) as usize;
            triplets.push((row, column, T::from_f64(unit_hash(seed + 1) - 0.5)));
        }
    }
    Csr::from_triplets(rows, cols, &triplets).unwrap()
}

/// Random values on some diagonals, with every seventh row empty.
pub fn banded<T: Real>(rows: usize, cols: usize, offsets: &[isize]) -> Csr<T> {
    let places = (0..rows).filter(|row| row % 7 != 3).flat_map(|row| {
        offsets.iter().filter_map(move |&offset| Some((row, row.checked_add_signed(offset)?)))
    });
    let entry = |(i, j)| (i, j, T::from_f64(unit_hash((i * cols + j) as u64) - 0.5));
    let triplets: Vec<_> = places.filter(|&(_, column)| column < cols).map(entry).collect();
    Csr::from_triplets(rows, cols, &triplets).unwrap()
}

/// A definite tridiagonal matrix with a dense row and column in the middle.
pub fn arrow<T: Real>(n: usize) -> Csr<T> {
    let mut triplets = Vec::new();
    for i in 0..n {
        triplets.push((i, i, 2.2 + unit_hash(i as u64)));
        triplets
            .extend((i > 0).then(|| [(i, i - 1, -1.0), (i - 1, i, -1.0)]).into_iter().flatten());
        let weight = 0.01 * (unit_hash(!i as u64) - 0.5);
        triplets.extend([(i, n / 2, weight), (n / 2, i, weight)]);
    }
    Csr::from_triplets(n, n, &triplets).unwrap().cast()
}

pub fn dense<T: Real>(rows: &[&[f64]]) -> Csr<T> {
    let entries = rows.iter().enumerate().flat_map(|(i, row)| {
        row.iter().enumerate().filter(|entry| *entry.1 != 0.0).map(move |(j, &value)| (i, j, value))
    });
    Csr::from_triplets(rows.len(), rows[0].len(), &entries.collect::<Vec<_>>()).unwrap().cast()
}

/// The 5-point pattern, with central differences of convection at this Péclet number.
pub fn convection(side: usize, peclet: f64) -> Csr<f64> {
    let value =
        |i: usize, j: usize| if i == j { 4.0 } else { peclet * f64::from(j.cmp(&i) as i8) - 1.0 };
    mapped(&model(&format!("5:{side}")), |i, j, _| value(i, j))
}
