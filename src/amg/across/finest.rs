//! Checking and scaling the rows that the ranks were given. Errors are the same on every rank.

use super::band::Band;
use crate::amg::scaling::{Scaling, check_diagonal, overflow_error, row_error};
use crate::sparse::Halo;
use crate::{Device, Readable, Real, Result};

const NONE: u64 = u64::MAX;

/// Scales the rows as a single device does, and gives the near-null space in the scaled unknowns. The
/// inner error is a refusal of the input.
pub(super) fn scale<T: Real, H: Real>(
    device: &Device,
    a: &mut Band<T>,
    near_null: &[&dyn Readable<T>],
    block: usize,
) -> Result<Result<(Scaling<T>, Vec<H>)>> {
    let (ranks, start) = (a.columns.ranks.clone(), a.columns.own().start);
    let first = |row: Option<usize>| row.map_or(NONE, |row| start + row as u64);
    let diagonal: Vec<f64> = a.diagonal().into_iter().map(T::to_f64).collect();
    let tests: [fn(&f64) -> bool; 4] =
        [|d| *d == 0.0, |d| !d.is_finite(), |d| *d > 0.0, |d| *d < 0.0];
    let mut rows = tests.map(|test| first(diagonal.iter().position(test)));
    ranks.reduce(&mut rows, u64::min)?;
    let sign = match check_diagonal(rows.map(|row| (row != NONE).then_some(row))) {
        Ok(sign) => sign,
        Err(refusal) => return Ok(Err(refusal)),
    };

    let exponent = |entry: &f64| -((entry.abs().log2().floor() as i16 + 1) >> 1);
    let mut exponents: Vec<i16> = diagonal.iter().map(exponent).collect();
    let mut scaling = Scaling::new(device, exponents.len())?;
    scaling.exponents.write(&exponents)?;
    scaling.device_factor.fill(T::from_f64(sign))?;
    let mut least = [exponents.iter().copied().min().unwrap_or(i16::MAX)];
    ranks.reduce(&mut least, i16::min)?;
    Halo::new(&a.columns)?.extend(&mut exponents, 1)?;
    let scales: Vec<f64> = exponents.iter().map(|&exponent| 2f64.powi(exponent.into())).collect();

    let (count, mut overflow) = (a.csr.rows(), None);
    for (row, (columns, values)) in a.csr.rows_mut().enumerate() {
        for (&column, entry) in columns.iter().zip(values) {
            let value = sign * entry.to_f64() * scales[row] * scales[column as usize];
            *entry = T::from_f64(value);
            if !H::from_f64(value).to_f64().is_finite() {
                overflow.get_or_insert(row);
            }
        }
    }

    let given =
        near_null.iter().map(|vector| vector.view().to_vec()).collect::<Result<Vec<_>>>()?;
    let (vectors, unit) =
        (if given.is_empty() { block } else { given.len() }, 2f64.powi(least[0].into()));
    let element = |at: usize| {
        let (row, vector) = (at / vectors, at % vectors);
        let value =
            given.get(vector).map_or(f64::from(row % block == vector), |own| own[row].to_f64());
        H::from_f64(value * (unit / scales[row]))
    };
    let space: Vec<H> = (0..count * vectors).map(element).collect();
    let unfit = space.iter().position(|value| !value.to_f64().is_finite()).map(|at| at / vectors);

    let mut faults = [first(overflow), first(unfit)];
    ranks.reduce(&mut faults, u64::min)?;
    Ok(match faults {
        [NONE, NONE] => Ok((scaling, space)),
        [NONE, row] => {
            Err(row_error(row, &format!("of a near-null vector is not a finite {}", H::NAME)))
        }
        [row, _] => Err(overflow_error::<H>(row)),
    })
}
