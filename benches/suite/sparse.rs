//! Sparse matrices: building, conversion and products.

use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::testing::{Tolerance, compare};
use kernelsmith::{BackendKind, Real};
use rayon::prelude::*;

use crate::Result;
use crate::bench::{Bench, Work};
use crate::job::Size;
use crate::matrices::bytes;

/// A square with more terms than this is not computed.
const MOST_TERMS: usize = 1 << 28;

pub fn run<T: Real>(bench: &mut Bench<'_>, csr: &Csr<T>) -> Result {
    let device = bench.device.clone();
    let lengths: Vec<u32> = csr.row_start().windows(2).map(|ends| ends[1] - ends[0]).collect();
    let terms: usize = csr.columns().par_iter().map(|&j| lengths[j as usize] as usize).sum();
    let squares = terms <= MOST_TERMS && bench.wants("multiply_matrix");
    let asked = ["multiply_matrix", "multiply", "transpose", "Csr::from_triplets"];
    bench.ask_about(csr, &asked[usize::from(!squares)..])?;

    let (n, size) = (csr.rows(), bytes(csr));
    let (vector, values_size) = (n * size_of::<T>(), size_of_val(csr.values()));
    let (mut a, values) = (Matrix::new(&device, csr)?, device.upload(csr.values())?);
    products(bench, csr, &a)?;

    let (x, mut y) = (device.filled(n, T::ONE)?, device.zeros(n)?);
    let (b, mut copy) = (x.to_buffer()?, values.to_buffer()?);
    let residual = Work::stream(size + 3 * vector);
    bench.queued("precise_residual", residual, &mut || a.precise_residual(&x, &b, &mut y))?;
    // Each value is in a sector of 32 bytes of its own.
    bench.queued("diagonal", Work::stream(vector + 32 * n), &mut || a.diagonal(&mut y))?;
    bench.queued("read_values", Work::stream(2 * values_size), &mut || a.read_values(&mut copy))?;
    bench.queued("set_values", Work::stream(2 * values_size), &mut || a.set_values(&values))?;

    let upload = Work::build(size).transferring(size);
    bench.waited("Matrix::new", upload, || Matrix::new(&device, csr))?;
    bench.waited("from_buffers", Work::build(2 * size), || {
        Matrix::from_buffers(n, n, a.row_start(), a.columns(), &values, Format::Auto)
    })?;
    bench.waited("with_values", Work::build(2 * values_size), || a.with_values::<T>(&values))?;
    bench.waited("to_csr", upload, || a.to_csr())?;
    bench.waited("transpose", Work::build(2 * size), || a.transpose())?;
    if squares {
        let square = (size_of::<T>() + 4) * a.multiply_matrix(&a)?.entries();
        bench
            .waited("multiply_matrix", Work::build(2 * size + square), || a.multiply_matrix(&a))?;
    }
    if bench.job().size != Size::Large {
        other_orders(bench, csr)?;
    }
    if device.info().backend == BackendKind::Host {
        on_the_host(bench, csr)?;
    }
    Ok(())
}

/// The product in each format that takes the matrix. Its floor is that of CSR.
fn products<T: Real>(bench: &mut Bench<'_>, csr: &Csr<T>, auto: &Matrix<T>) -> Result {
    let (device, n) = (bench.device.clone(), csr.rows());
    let x = crate::vector::spread::<T>(n);
    let expected = csr.multiply(&x)?;
    let (x, values) = (device.upload(&x)?, device.upload(csr.values())?);
    let tolerance = Tolerance { relative: 1e3 * T::EPSILON, absolute: 1e4 * T::EPSILON };
    for format in [Format::Auto].into_iter().chain(Format::EXPLICIT) {
        let name =
            if format == Format::Auto { "multiply".into() } else { format!("multiply, {format}") };
        if !bench.wants(&name) {
            continue;
        }
        let a = match Matrix::from_buffers(n, n, auto.row_start(), auto.columns(), &values, format)
        {
            Err(kernelsmith::Error::Invalid(_)) if format != Format::Auto => continue,
            outcome => outcome?,
        };
        let mut y = device.zeros(n)?;
        let work = Work::stream(bytes(csr) + 2 * n * size_of::<T>());
        bench.queued(&name, work, &mut || a.multiply(&x, &mut y))?;
        compare(&y.to_vec()?, &expected, tolerance).map_err(|fault| format!("{name}: {fault}"))?;
    }
    Ok(())
}

/// `set_values` in the order of the caller's triplets. Sorting those takes seconds for a large matrix.
fn other_orders<T: Real>(bench: &mut Bench<'_>, csr: &Csr<T>) -> Result {
    fn place(row: u32, column: u32) -> f64 {
        unit_hash(u64::from(row) << 32 | u64::from(column))
    }
    type Key = fn(u32, u32) -> f64;
    let orders: [(&str, Key); 3] = [
        ("set_values, by columns", |_, column| column.into()),
        // As when elements that are near each other are assembled one after another.
        ("set_values, shuffled nearby", |row, column| f64::from(row / 1000) + place(row, column)),
        ("set_values, shuffled", place),
    ];
    let (device, n) = (bench.device.clone(), csr.rows());
    for (name, key) in orders {
        if bench.wants(name) {
            let mut triplets: Vec<_> =
                csr.triplets().map(|(i, j, a)| (i as u32, j as u32, a)).collect();
            triplets
                .par_sort_unstable_by_key(|&(row, column, _)| (key(row, column).to_bits(), row));
            let mut a = Matrix::from_triplets(&device, n, n, &triplets, Format::Auto)?;
            let values =
                device.upload(&Vec::from_iter(triplets.iter().map(|triplet| triplet.2)))?;
            let work = Work::stream((2 * size_of::<T>() + 4) * triplets.len());
            bench.queued(name, work, &mut || a.set_values(&values))?;
        }
    }
    Ok(())
}

/// What needs no device.
fn on_the_host<T: Real>(bench: &mut Bench<'_>, csr: &Csr<T>) -> Result {
    let (n, size) = (csr.rows(), bytes(csr));
    bench.waited("Csr::from_slices", Work::build(2 * size), || {
        Csr::from_slices(n, n, csr.row_start(), csr.columns(), csr.values())
    })?;
    if bench.wants("Csr::from_triplets") {
        let by_columns: Vec<_> = csr.triplets().map(|(i, j, a)| (j as u32, i as u32, a)).collect();
        let work = Work::build(size + size_of_val(&by_columns[..]));
        bench.waited("Csr::from_triplets", work, || Csr::from_triplets(n, n, &by_columns))?;
    }
    Ok(())
}
