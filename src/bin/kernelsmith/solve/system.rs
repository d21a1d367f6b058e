//! The matrix and the vectors of `solve`, from their files.

use std::path::Path;

use kernelsmith::Real;
use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::Entries;
use kernelsmith::sparse::model::unit_hash;

use super::Args;
use crate::report::Failure;

pub struct System<T> {
    pub a: Csr<T>,
    pub b: Vec<T>,
    pub guess: Option<Vec<T>>,
}

impl<T: Real> System<T> {
    pub fn read(matrix: &Path, args: &Args) -> Result<Self, Failure> {
        let entries = Entries::<T>::read(matrix)?;
        let (rows, cols, count, file) =
            (entries.rows(), entries.cols(), entries.count(), matrix.display());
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
        let a = entries.into_csr()?;
        let b = match &args.rhs {
            Some(file) => read_vector(file, "right-hand side", rows)?,
            None => a.multiply(&(0..rows).map(|i| T::from_f64(known(i))).collect::<Vec<_>>())?,
        };
        let guess = args.guess.as_ref().map(|file| read_vector(file, "guess", rows)).transpose()?;
        Ok(Self { a, b, guess })
    }
}

/// The solution behind the default right-hand side.
fn known(index: usize) -> f64 {
    2.0 * unit_hash(index as u64) - 1.0
}

/// The distance of `x` from that solution, over the solution's norm. With `centered`, that has no mean.
pub fn distance_from_known<T: Real>(x: &[T], centered: bool) -> f64 {
    let mean = if centered { (0..x.len()).map(known).sum::<f64>() / x.len() as f64 } else { 0.0 };
    let (distance, norm) = x.iter().enumerate().fold((0.0, 0.0), |(distance, norm), (i, x)| {
        let known = known(i) - mean;
        (distance + (x.to_f64() - known).powi(2), norm + known * known)
    });
    if norm > 0.0 { (distance / norm).sqrt() } else { distance.sqrt() }
}

fn read_vector<T: Real>(file: &Path, name: &str, len: usize) -> Result<Vec<T>, Failure> {
    let entries = Entries::read(file)?;
    let (rows, cols, file) = (entries.rows(), entries.cols(), file.display());
    if ![(len, 1), (1, len)].contains(&(rows, cols)) {
        let problem = format!("the {name} is {rows} x {cols}, but the matrix needs {len} x 1");
        return Err(format!("{file}: {problem}").into());
    }
    Ok(entries.into_vector()?)
}
