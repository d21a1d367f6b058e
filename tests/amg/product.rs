//! The sparse product and transpose against serial ones.

use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, Matrix};
use kernelsmith::{Device, Real, Result, device_test};

use crate::support::{Triplets, product, refusal, transpose};

/// Small whole numbers, whose sums are exact, in rows of about these lengths.
pub fn scattered<T: Real>(rows: usize, cols: usize, length: impl Fn(usize) -> usize) -> Csr<T> {
    let mut draws = ((rows * cols) as u64..).map(unit_hash);
    let mut triplets = Triplets::new();
    for row in (0..rows).flat_map(|row| std::iter::repeat_n(row, length(row))) {
        let [column, value] =
            [cols, 7].map(|below| (draws.next().unwrap() * below as f64) as usize);
        triplets.push((row, column, value as f64 - 3.0));
    }
    Csr::from_triplets(rows, cols, &triplets).unwrap().cast()
}

pub fn check<T: Real>(device: &Device, a: &Csr<T>, b: &Csr<T>) -> Result<()> {
    let (left, right) = (Matrix::new(device, a)?, Matrix::new(device, b)?);
    assert_eq!(left.multiply_matrix(&right)?.to_csr()?, product(a, b));
    assert_eq!(left.transpose()?.to_csr()?, transpose(a));
    Ok(())
}

device_test! {
    fn agree_with_serial_ones<T: Real = f32, f64>(device: &Device) -> Result<()> {
        for (rows, middle, cols, left, right) in
            [(1, 1, 1, 1, 1), (300, 200, 77, 4, 3), (129, 500, 1000, 40, 9), (50, 31, 4000, 2, 300)]
        {
            let a = scattered::<T>(rows, middle, |row| (row + 1) % (2 * left));
            check(device, &a, &scattered(middle, cols, |row| (row + 1) % (2 * right)))?;
        }
        Ok(())
    }

    fn take_empty_matrices(device: &Device) -> Result<()> {
        for (rows, middle, cols) in [(0, 0, 0), (0, 3, 2), (3, 0, 2), (2, 3, 0), (4, 4, 4)] {
            check::<f32>(device, &scattered(rows, middle, |_| 0), &scattered(middle, cols, |_| 0))?;
        }
        Ok(())
    }

    /// The long rows fit neither the usual hash tables nor, in part, the largest.
    fn take_rows_of_any_length(device: &Device) -> Result<()> {
        let length = |row| match row {
            3 => 300,
            77 | 2999 => 9000,
            _ => 2,
        };
        let a = scattered::<f64>(3000, 5000, length);
        check(device, &a, &scattered(5000, 70_001, length))?;
        check(device, &transpose(&a), &scattered(3000, 40, |_| 2))
    }

    fn refuse_other_shapes(device: &Device) -> Result<()> {
        let a = Matrix::new(device, &scattered::<f32>(2, 3, |_| 1))?;
        assert!(refusal(a.multiply_matrix(&a)).contains("3 columns by one of 2 rows"));
        Ok(())
    }

    /// A column times a row: 2^32 entries, which a 32-bit count would take for none.
    fn refuse_a_product_past_the_index_limit(device: &Device) -> Result<()> {
        let triplets: Vec<_> = (0..1 << 16).map(|row| (row, 0, 1.0f32)).collect();
        let column = Matrix::new(device, &Csr::from_triplets(1 << 16, 1, &triplets)?)?;
        assert!(refusal(column.multiply_matrix(&column.transpose()?)).contains("more than 2147483647"));
        Ok(())
    }
}
