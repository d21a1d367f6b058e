//! Recording, threads and errors.

use kernelsmith::testing::instrumented;
use kernelsmith::vector::{InPlace, PrefixSum, Vectors};
use kernelsmith::{Device, Result, device_test};

use crate::support::long;

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, cause: &str) {
    let message = outcome.err().expect("this must fail").to_string();
    assert!(message.contains(cause), "{message}");
}

device_test! {
    fn a_recording_replays(device: &Device) -> Result<()> {
        let (vectors, len) = (Vectors::<f32>::new(device)?, long(device));
        let (mut x, mut sum) = (device.filled(len, 1.0)?, device.zeros(1)?);
        let step = device.record(|| {
            vectors.scale(2.0, InPlace, &mut x)?;
            vectors.sum(&x).store(&mut sum)
        })?;
        assert_eq!(sum.get(0)?, 0.0);
        for factor in [2.0, 4.0, 8.0] {
            step.replay()?;
            assert_eq!([sum.get(0)?, vectors.sum(&x).get()?], [factor * len as f32; 2]);
        }
        assert_refused(device.record(|| vectors.sum(&x).get().map(drop)), "while recording");
        Ok(())
    }

    fn threads_share_one_set_of_operations(device: &Device) -> Result<()> {
        let (vectors, len) = (Vectors::<f32>::new(device)?, long(device));
        let rounds = if instrumented(device) { 1 } else { 20 };
        std::thread::scope(|scope| {
            for value in [1.0, 2.0, 4.0] {
                let (vectors, x) = (&vectors, device.filled(len, value)?);
                scope.spawn(move || {
                    (0..rounds).for_each(|_| assert_eq!(vectors.sum(&x).get().unwrap(), value * len as f32));
                });
            }
            Ok(())
        })
    }

    fn wrong_lengths_are_refused_before_anything_runs(device: &Device) -> Result<()> {
        let (vectors, prefix) = (Vectors::<f32>::new(device)?, PrefixSum::new(device)?);
        let (three, four) = (device.filled(3, 1.0)?, device.filled(4, 1.0)?);
        let mut z = device.filled(4, 7.0)?;
        assert_refused(vectors.dot(&four, &three).get(), "has 3 elements");
        assert_refused(vectors.sum(&four).store(&mut z), "`result`");
        assert_refused(vectors.scale(2.0, &three, &mut z), "`x`");
        assert_refused(vectors.product(&four, &three.slice(..0)?, &mut z), "`y`");
        assert_refused(vectors.dots(&four, &[&four, &three]).get(), "vector 1 has 3 elements");
        assert_refused(vectors.dots(&four, &[&four]).store(&mut z), "has 4 elements");
        assert_refused(prefix.inclusive(&three, &mut z), "of 3 elements");
        assert_refused(prefix.exclusive(&three.slice(1..)?, &mut z), "of 2 elements");
        let mut terms = vec![(1.0, &four as _); 9];
        terms[8].1 = &three as &dyn kernelsmith::Readable<f32>;
        assert_refused(vectors.linear_combination(&terms, &mut z), "vector 8 has 3 elements");
        assert_eq!(z.to_vec()?, [7.0; 4]);
        Ok(())
    }
}
