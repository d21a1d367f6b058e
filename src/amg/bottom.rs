//! The direct solve on the coarsest level.

use crate::kernels::amg::cycle::{self, BottomArgs};
use crate::sparse::Pattern;
use crate::{Buffer, Readable, Real, Result};

/// The inverse of a small matrix. It keeps the matrix's type, in which it stays definite.
pub(super) struct Bottom<T: Real, H: Real> {
    /// The place of each entry in the dense transpose.
    places: Vec<usize>,
    rows: usize,
    inverse: Buffer<T>,
    kernel: cycle::Bottom<T, H>,
}

impl<T: Real, H: Real> Bottom<T, H> {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let (device, rows) = (pattern.device(), pattern.rows());
        let (row_start, columns) = (pattern.row_start().to_vec()?, pattern.columns().to_vec()?);
        let places = row_start.windows(2).enumerate().flat_map(|(row, ends)| {
            let own = &columns[ends[0] as usize..ends[1] as usize];
            own.iter().map(move |&column| column as usize * rows + row)
        });
        let (inverse, kernel) = (device.zeros(rows * rows)?, cycle::Bottom::load(device)?);
        Ok(Self { places: places.collect(), rows, inverse, kernel })
    }

    /// Inverts these values. Their eigenvalues below `noise` are taken for zeros.
    pub fn factor(&mut self, values: &dyn Readable<T>, noise: f64) -> Result<()> {
        let mut dense = vec![0.0; self.rows * self.rows];
        for (&place, value) in self.places.iter().zip(values.view().to_vec()?) {
            dense[place] = value.to_f64();
        }
        // The last pivot of a null vector that is spread over all rows is `rows` times its eigenvalue.
        invert(&mut dense, self.rows, noise * self.rows as f64);
        self.inverse.write(&dense.into_iter().map(T::from_f64).collect::<Vec<T>>())
    }

    pub fn solve(&self, b: &Buffer<H>, x: &mut Buffer<H>) -> Result<()> {
        self.kernel.launch(BottomArgs { inverse: &self.inverse, b, x })
    }
}

/// Gauss-Jordan elimination in place. A pivot of at most `tiny` is replaced by 1, the size of the finest
/// diagonal. So a singular matrix gets the inverse of a regular one that agrees with it on its range.
fn invert(a: &mut [f64], n: usize, tiny: f64) {
    let mut swaps = Vec::with_capacity(n);
    let mut pivot_row = vec![0.0; n];
    for k in 0..n {
        let (row, column) = choose_pivot(a, n, k, tiny);
        (0..n).for_each(|j| a.swap(k * n + j, row * n + j));
        (0..n).for_each(|i| a.swap(i * n + k, i * n + column));
        swaps.push((row, column));

        let pivot = std::mem::replace(&mut a[k * n + k], 1.0);
        let scale = if pivot.abs() > tiny { 1.0 / pivot } else { 1.0 };
        pivot_row.iter_mut().zip(&a[k * n..]).for_each(|(to, from)| *to = from * scale);
        for other in a.chunks_exact_mut(n) {
            let factor = std::mem::replace(&mut other[k], 0.0);
            if factor != 0.0 {
                other.iter_mut().zip(&pivot_row).for_each(|(to, from)| *to -= factor * from);
            }
        }
        a[k * n..][..n].copy_from_slice(&pivot_row);
    }
    for (k, &(row, column)) in swaps.iter().enumerate().rev() {
        (0..n).for_each(|i| a.swap(i * n + k, i * n + row));
        (0..n).for_each(|j| a.swap(k * n + j, column * n + j));
    }
}

/// The largest diagonal entry from `k` on, which keeps a symmetric matrix so; or a far larger entry of
/// its column.
fn choose_pivot(a: &[f64], n: usize, k: usize, tiny: f64) -> (usize, usize) {
    let largest = |size: &dyn Fn(usize) -> f64| {
        (k..n).max_by(|&i, &j| size(i).total_cmp(&size(j))).unwrap_or(k)
    };
    let column = largest(&|i| a[i * n + i].abs());
    let size = |i: usize| a[i * n + column].abs();
    let row = largest(&size);
    (if size(row) > tiny.max(10.0 * size(column)) { row } else { column }, column)
}

#[cfg(test)]
mod tests {
    use super::invert;

    fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
        (0..9).map(|at| (0..3).map(|k| a[at / 3 * 3 + k] * b[k * 3 + at % 3]).sum()).collect()
    }

    /// A G A = A holds for an inverse, and for what stands in for one.
    #[test]
    fn inverts_on_the_range() {
        let pivoting = [0.0, 2.0, 1.0, 1e-3, 0.0, 5.0, 7.0, -1.0, 0.0];
        let singular = [1.0, -1.0, 0.0, -1.0, 3.0, -2.0, 0.0, -2.0, 2.0];
        for a in [pivoting, singular, [0.0; 9]] {
            let mut inverse = a;
            invert(&mut inverse, 3, 1e-13);
            let again = product(&product(&a, &inverse), &a);
            assert!(again.iter().zip(a).all(|(x, y)| (x - y).abs() < 1e-12), "{again:?}");
        }
    }
}
