//! The inverse test and the constraint mask.

use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::vector::{InPlace, Vectors};
use kernelsmith::{Device, Real, Result, device_test};

use crate::support::{Guarded, lengths, whole};

device_test! {
    fn inverse_test<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let (vectors, mut failures) = (Vectors::<T>::new(device)?, device.zeros::<T>(1)?);
        for len in lengths(device) {
            let data = whole(len, 1);
            let zeros = data.iter().filter(|&&x| x == 0.0).count();
            let expected = |kept| data.iter().map(|&x| if x == 0.0 { kept } else { 1.0 / x }).collect::<Vec<_>>();
            let (mut x, mut z) = (Guarded::new(device, &data)?, Guarded::new(device, &vec![7.0; len])?);

            assert_eq!(vectors.inverse_test(&x, &mut z).get()?, zeros == 0);
            assert_close(&z.values()?, &expected(7.0), Tolerance::roundings::<T>(2.0));
            vectors.inverse_test(InPlace, &mut x).store(&mut failures)?;
            assert_close(&x.values()?, &expected(0.0), Tolerance::roundings::<T>(2.0));
            assert_eq!(failures.get(0)?.to_f64(), zeros as f64);
        }
        for (value, passes) in [(-4.0, true), (-0.0, false), (f64::NAN, false)] {
            let mut x = Guarded::<T>::new(device, &[1.0, value])?;
            assert_eq!(vectors.inverse_test(InPlace, &mut x).get()?, passes, "{value}");
        }
        Ok(())
    }

    fn constraint_mask<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let (vectors, mut failures) = (Vectors::<T>::new(device)?, device.zeros::<T>(1)?);
        for len in lengths(device) {
            let (constraints, mut data) = (whole(len, 1), whole(len, 2));
            data.iter_mut().skip(5).step_by(7).for_each(|x| *x = f64::NAN);
            let holds = |(&c, &x): (&f64, &f64)| match c as i32 {
                2 => x > 0.0,
                1 => x >= 0.0,
                -1 => x <= 0.0,
                -2 => x < 0.0,
                _ => true,
            };
            let expected: Vec<f64> = constraints.iter().zip(&data).map(|pair| f64::from(!holds(pair))).collect();
            let (c, mut x) = (Guarded::new(device, &constraints)?, Guarded::new(device, &data)?);
            let mut mask = Guarded::<T>::new(device, &vec![7.0; len])?;

            assert_eq!(vectors.constraint_mask(&c, &x, &mut mask).get()?, !expected.contains(&1.0));
            assert_close(&mask.values()?, &expected, Tolerance::EXACT);
            vectors.constraint_mask(&c, InPlace, &mut x).store(&mut failures)?;
            assert_close(&x.values()?, &expected, Tolerance::EXACT);
            assert_eq!(failures.get(0)?.to_f64(), expected.iter().sum::<f64>());
            assert!(vectors.constraint_mask(&c, &c, &mut mask).get()?);
        }
        Ok(())
    }
}
