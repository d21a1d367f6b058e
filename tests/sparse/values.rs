//! Building matrices in the caller's order, and changing their values.

use kernelsmith::sparse::Format::{Hyb, SlicedEll};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::{BackendKind, Device, Real, Result, device_test};

use crate::matrices::{mapped, model, random, skewed};
use crate::product::check_product;

/// The entries in a scrambled order, with every fifth one twice if there are to be `duplicates`.
fn scrambled(csr: &Csr<f32>, duplicates: bool) -> Vec<(usize, usize, f32)> {
    let twice = csr.triplets().step_by(5).filter(|_| duplicates);
    let mut keyed: Vec<_> =
        random::<f64>(2 * csr.entries(), 5).into_iter().zip(csr.triplets().chain(twice)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, triplet)| triplet).collect()
}

device_test! {
    fn new_values_come_in_the_callers_order(
        device: &Device,
        #[values(Format::Csr, Hyb, SlicedEll)] format: Format,
    ) -> Result<()> {
        for (name, duplicates) in [("7:9", false), ("7:9", true), ("14:8", true)] {
            let csr = model(name);
            let (n, mut triplets) = (csr.rows(), scrambled(&csr, duplicates));
            let from_triplets = (Matrix::from_triplets(device, n, n, &triplets, format)?, triplets.clone());

            triplets.sort_by_key(|triplet| triplet.0);
            let starts: Vec<u32> = (0..=n).map(|row| triplets.partition_point(|t| t.0 < row) as u32).collect();
            let (columns, values): (Vec<u32>, Vec<f32>) = triplets.iter().map(|t| (t.1 as u32, t.2)).unzip();
            let from_slices = Matrix::from_slices(device, n, n, &starts, &columns, &values, format)?;
            let (starts, columns) = (device.upload(&starts)?, device.upload(&columns)?);
            let from_buffers = Matrix::from_buffers(n, n, &starts, &columns, &device.upload(&values)?, format)?;

            for (mut a, mut order) in [from_triplets, (from_slices, triplets.clone()), (from_buffers, triplets)] {
                assert!(a.to_csr()? == Csr::from_triplets(n, n, &order)?);
                let values = random::<f32>(order.len(), 6);
                order.iter_mut().zip(&values).for_each(|(triplet, &value)| triplet.2 = value);
                a.set_values(&device.upload(&values)?)?;
                assert!(a.to_csr()? == Csr::from_triplets(n, n, &order)?);
                let error = a.set_values(&device.upload(&values[1..])?).unwrap_err().to_string();
                assert!(error.contains(&format!("needs {}", values.len())), "{error}");
            }
        }
        Ok(())
    }

    fn symmetry_comes_and_goes<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let symmetric = model::<T>("27:12");
        let nudge = |at| move |i, j, value| if (i, j) == at { value * (1.0 + 2.0 * T::EPSILON) } else { value };
        let stages = [
            (mapped(&symmetric, nudge((1000, 999))), false),
            (mapped(&symmetric, |_, _, value| 3.0 * value), true),
            (mapped(&symmetric, |i, j, value| if i > j { -value } else { value }), false),
            (skewed(&symmetric), false),
            (mapped(&symmetric, |i, j, value| if i == j { value } else { 0.0 }), true),
            (symmetric.clone(), true),
            (mapped(&symmetric, nudge((0, 1))), false),
        ];
        let mut a = Matrix::with_format(device, &symmetric, Format::SlicedEll)?;
        let mut values = device.upload(symmetric.values())?;
        let update = device.record(|| a.set_values(&values))?;
        for (csr, is_symmetric) in stages {
            values.write(csr.values())?;
            update.replay()?;
            let description = a.describe_format()?;
            assert!(description.contains("shared offsets"), "{description}");
            assert_eq!(description.contains("symmetric"), is_symmetric && device.info().backend != BackendKind::Host);
            assert!(a.to_csr()? == csr);
            check_product(&a, &csr, &random(csr.cols(), 7), "changed")?;
        }
        Ok(())
    }

    fn buffers_are_checked_and_copied(device: &Device) -> Result<()> {
        let build = |starts: &[u32], columns: &[u32]| {
            let values = device.filled(columns.len(), 1.0f32)?;
            Matrix::from_buffers(2, 3, &device.upload(starts)?, &device.upload(columns)?, &values, Format::Csr)
        };
        for (starts, columns, cause) in [
            (&[0, 1][..], &[0][..], "2 rows need 3"),
            (&[1, 1, 2], &[0, 1], "must start at 0"),
            (&[0, 9, 2], &[0, 1], "row 0 has the entries 0..9"),
            (&[0, 1, 1], &[0, 1], "last row ends at 1"),
            (&[0, 1, 2], &[0, 3], "in row 1, has column 3"),
        ] {
            let error = build(starts, columns).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!(build(&[0, 2, 3], &[1, 1, 2])?.to_csr()?.values(), [2.0, 1.0]);

        let csr = model::<f32>("5:10");
        let (starts, mut columns) = (device.upload(csr.row_start())?, device.upload(csr.columns())?);
        let a = Matrix::from_buffers(100, 100, &starts, &columns, &device.upload(csr.values())?, Format::Csr)?;
        columns.fill(u32::MAX)?;
        check_product(&a, &csr, &random(100, 8), "copied")
    }
}
