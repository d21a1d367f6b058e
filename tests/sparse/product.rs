//! Each format's product against the serial one.

use kernelsmith::sparse::Format::{AdaptiveCsr, Coo, Ell, Hyb, SlicedEll};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::testing::{Tolerance, assert_close, compare};
use kernelsmith::{Device, Real, Result, device_test};

use crate::matrices::{arrow, banded, dense, mapped, model, random, scattered, skewed};

pub fn check_product<T: Real>(a: &Matrix<T>, csr: &Csr<T>, x: &[T], name: &str) -> Result<()> {
    let mut y = a.device().filled(a.rows(), T::from_f64(f64::NAN))?;
    a.multiply(&a.device().upload(x)?, &mut y)?;
    let outcome = compare(&y.to_vec()?, &csr.multiply(x)?, Tolerance::roundings::<T>(200.0));
    assert_eq!(outcome, Ok(()), "{name}: {a:?}");
    Ok(())
}

fn shapes<T: Real>() -> Vec<(&'static str, Csr<T>)> {
    vec![
        ("no rows", scattered(0, 5, |_| 0)),
        ("no columns", scattered(5, 0, |_| 0)),
        ("no entries", scattered(70, 70, |_| 0)),
        ("one entry", scattered(1, 1, |_| 1)),
        ("one slice", scattered(32, 50, |row| row % 9)),
        ("whole slices and groups", scattered(512, 512, |row| 1 + row % 5)),
        ("one row past a slice", scattered(257, 90, |row| row * row % 41)),
        ("long runs of empty rows", scattered(3000, 40, |row| usize::from(row % 1400 == 700) * 9)),
        ("rows past local memory", scattered(40, 9000, |row| [3, 2048, 2049, 0, 8500][row % 5])),
        ("columns past 16 bits", scattered(100, 200_000, |row| if row < 64 { 7 } else { 0 })),
        ("columns at the edge of 16 bits", banded(40, 70_000, &[0, 65_505, 65_530])),
        ("wide and banded", banded(200, 333, &[-40, -33, -1, 0, 2, 32, 150])),
        ("tall and banded", banded(333, 200, &[-150, -32, -1, 0, 1, 32])),
        ("symmetric stencil", model("27:11")),
        ("stencil with lines of whole slices", model("5:64")),
        ("nonsymmetric stencil", skewed(&model("7:12"))),
        ("mesh", model("14:11")),
    ]
}

device_test! {
    fn equals_the_serial_product<T: Real = f32, f64>(
        device: &Device,
        #[values(Format::Auto, Format::Csr, AdaptiveCsr, Coo, Ell, SlicedEll, Hyb)] format: Format,
    ) -> Result<()> {
        for (name, csr) in shapes::<T>() {
            let a = Matrix::with_format(device, &csr, format)?;
            assert!(a.format() == format || (format == Format::Auto && a.format() != format));
            let mut x = random::<T>(csr.cols(), 1);
            check_product(&a, &csr, &x, name)?;
            assert!(a.to_csr()? == csr, "{name}");

            // A NaN reaches the rows that have its column, also through a stored zero, and no others.
            let zeros = mapped(&csr, |i, j, value| if (i + j) % 3 == 0 { 0.0 } else { value });
            x.iter_mut().step_by(37).for_each(|element| *element = T::from_f64(f64::NAN));
            check_product(&a.with_values(&device.upload(zeros.values())?)?, &zeros, &x, name)?;
        }
        Ok(())
    }

    fn gives_the_diagonal(device: &Device, #[values(Format::Csr, Hyb, SlicedEll)] format: Format) -> Result<()> {
        for (name, csr) in shapes::<f32>() {
            let mut expected = vec![0.0; csr.rows()];
            csr.triplets().filter(|(i, j, _)| i == j).for_each(|(i, _, value)| expected[i] = value);
            let mut diagonal = device.filled(csr.rows(), f32::NAN)?;
            Matrix::with_format(device, &csr, format)?.diagonal(&mut diagonal)?;
            assert_eq!(diagonal.to_vec()?, expected, "{name}");
        }
        Ok(())
    }

    fn the_precise_residual_survives_cancellation(
        device: &Device,
        #[values(AdaptiveCsr, Hyb, SlicedEll)] format: Format,
    ) -> Result<()> {
        for csr in [model::<f32>("5:40"), model("14:8"), arrow(2500)] {
            let x = random::<f32>(csr.cols(), 2);
            let b = csr.multiply(&x)?;
            let exact = csr.clone().cast::<f64>().multiply(&x.iter().map(|&x| x.into()).collect::<Vec<_>>())?;
            let expected: Vec<f64> = b.iter().zip(exact).map(|(&b, exact)| f64::from(b) - exact).collect();
            let (a, mut r) = (Matrix::with_format(device, &csr, format)?, device.zeros(b.len())?);
            a.precise_residual(&device.upload(&x)?, &device.upload(&b)?, &mut r)?;
            assert_close(&r.to_vec()?, &expected, Tolerance::absolute(1e-11));
        }
        Ok(())
    }

    fn one_dense_row_is_refused_by_ell_alone(device: &Device) -> Result<()> {
        let csr = arrow::<f32>(30_000);
        let error = Matrix::with_format(device, &csr, Format::Ell).unwrap_err().to_string();
        assert!(error.contains("30000 rows to 30000 entries") && error.contains("auto"), "{error}");
        for format in [Format::Auto, Format::Hyb, Format::AdaptiveCsr] {
            let a = Matrix::with_format(device, &csr, format)?;
            check_product(&a, &csr, &random(30_000, 3), "arrow")?;
        }
        let chosen = if device.info().gpu { Format::AdaptiveCsr } else { Format::Csr };
        assert_eq!(Matrix::new(device, &csr)?.format(), chosen);
        Ok(())
    }

    fn more_blocks_than_groups(device: &Device) -> Result<()> {
        let rows = if device.info().gpu { 6000 } else { 60 };
        let starts: Vec<usize> = (0..=rows).map(|row| 1100 * row).collect();
        let columns: Vec<usize> = (0..1100 * rows).map(|k| k % 1100).collect();
        let csr = Csr::from_slices(rows, 1100, &starts, &columns, &random::<f64>(columns.len(), 5))?;
        check_product(&Matrix::with_format(device, &csr, AdaptiveCsr)?, &csr, &random(1100, 6), "a block to a row")
    }

    fn vectors_of_the_wrong_length_are_refused(device: &Device) -> Result<()> {
        let a = Matrix::with_format(device, &dense::<f32>(&[&[1.0, 2.0, 3.0]]), Format::Csr)?;
        let error = a.multiply(&device.zeros(2)?, &mut device.zeros(1)?).unwrap_err();
        assert!(error.to_string().contains("2 elements, but the matrix has 3 columns"), "{error}");
        let error = a.multiply(&device.zeros(3)?, &mut device.zeros(3)?).unwrap_err();
        assert!(error.to_string().contains("3 elements, but the matrix needs 1"), "{error}");
        Ok(())
    }

    fn small_products_in_every_layout(device: &Device) -> Result<()> {
        let long = scattered(3, 2200, |row| [2, 9000, 0][row]);
        for csr in [model::<f32>("5:9"), scattered(70, 60, |row| row % 7), long] {
            for format in Format::EXPLICIT {
                let a = Matrix::with_format(device, &csr, format)?;
                check_product(&a, &csr, &random(csr.cols(), 4), "small")?;
            }
        }
        Ok(())
    }
}
