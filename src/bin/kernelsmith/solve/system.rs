//! The matrix and the vectors of `solve`, from their files.

use std::path::Path;

use kernelsmith::Real;
use kernelsmith::ranks::Ranks;
use kernelsmith::sparse::market::Entries;
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, DistributedMatrix};
use rayon::prelude::*;

use super::Args;
use crate::report::Failure;

/// This rank's rows.
pub struct System<T> {
    pub a: Csr<T>,
    pub b: Vec<T>,
    pub guess: Option<Vec<T>>,
}

impl<T: Real> System<T> {
    pub fn read(matrix: &Path, args: &Args, ranks: &Ranks) -> Result<Self, Failure> {
        let entries = Entries::<T>::read_across(ranks, matrix)?;
        let (rows, cols, mut count, file) =
            (entries.rows(), entries.cols(), [entries.count()], matrix.display());
        let [count] = ranks.sum(&mut count).map(|()| count)?;
        if rows != cols {
            return Err(format!("{file}: the matrix is {rows} x {cols}, but must be square").into());
        }
        // The solver's vectors would take memory for a size that only the header claims.
        if rows > 1 << 16 && rows / 16 > count {
            return Err(format!(
                "{file}: the matrix is singular, as at least {} of its {rows} rows are empty",
                rows - count
            )
            .into());
        }
        let (_, a) = entries.into_own_rows()?;
        let read = |file, name| read_vector(ranks, file, name, [a.rows(), rows]);
        let b = match &args.rhs {
            Some(file) => read(file, "right-hand side")?,
            None => times_known(&a),
        };
        let guess = args.guess.as_ref().map(|file| read(file, "guess")).transpose()?;
        Ok(Self { a, b, guess })
    }
}

/// The solution behind the default right-hand side.
fn known(index: usize) -> f64 {
    2.0 * unit_hash(index as u64) - 1.0
}

/// The product with that solution, without a vector of its length.
fn times_known<T: Real>(a: &Csr<T>) -> Vec<T> {
    let term = |(&column, value): (&u32, &T)| {
        value.to_f64() * T::from_f64(known(column as usize)).to_f64()
    };
    let row = |row| {
        T::from_f64(
            a.row(row).0.iter().zip(a.row(row).1).map(term).fold(0.0, |sum, term| sum + term),
        )
    };
    (0..a.rows()).into_par_iter().with_min_len(4096).map(row).collect()
}

/// The distance of `x` from that solution, over the solution's norm. With `centered`, that has no mean.
pub fn distance_from_known<T: Real>(
    a: &DistributedMatrix<T>,
    x: &[T],
    centered: bool,
) -> kernelsmith::Result<f64> {
    let solution = || a.own_rows().map(|row| known(row as usize));
    let mut mean = [if centered { solution().sum::<f64>() / a.total_rows() as f64 } else { 0.0 }];
    a.ranks().sum(&mut mean)?;
    let mut sums = x.iter().zip(solution()).fold([0.0; 2], |[distance, norm], (x, known)| {
        let known = known - mean[0];
        [distance + (x.to_f64() - known).powi(2), norm + known * known]
    });
    let [distance, norm] = a.ranks().sum(&mut sums).map(|()| sums)?;
    Ok(if norm > 0.0 { (distance / norm).sqrt() } else { distance.sqrt() })
}

/// This rank's `own` elements of a vector that must have `len`.
fn read_vector<T: Real>(
    ranks: &Ranks,
    file: &Path,
    name: &str,
    [own, len]: [usize; 2],
) -> Result<Vec<T>, Failure> {
    let entries = Entries::read_across(ranks, file)?;
    let (rows, cols, file) = (entries.rows(), entries.cols(), file.display());
    if ![(len, 1), (1, len)].contains(&(rows, cols)) {
        let problem = format!("the {name} is {rows} x {cols}, but the matrix needs {len} x 1");
        return Err(format!("{file}: {problem}").into());
    }
    Ok(entries.into_own_elements(own)?)
}
