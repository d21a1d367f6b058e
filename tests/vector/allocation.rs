//! Once its kernel is loaded, an operation allocates nothing.

use kernelsmith::vector::{InPlace, PrefixSum, Vectors};
use kernelsmith::{Device, Result, device_test};

device_test! {
    // A new buffer would show here too, as its handle is on the heap.
    fn warm_operations_do_not_allocate(device: &Device) -> Result<()> {
        let (vectors, prefix) = (Vectors::<f32>::new(device)?, PrefixSum::new(device)?);
        let (x, mut z) = (device.filled(300, 1.0)?, device.zeros(300)?);
        let mut round = || -> Result<()> {
            vectors.linear_sum(2.0, &x, 1.0, InPlace, &mut z)?;
            vectors.linear_combination(&[(1.0, &x), (2.0, &x)], &mut z)?;
            vectors.l2_norm(&x).get()?;
            vectors.dots(&x, &[&x, &z]).read(&mut [0.0; 2])?;
            vectors.inverse_test(&x, &mut z).get()?;
            prefix.exclusive_total(&x, &mut z)?;
            Ok(())
        };
        let mut allocations = || allocation_counter::measure(|| round().unwrap()).count_total;
        assert!(allocations() > 0, "loading allocates, so the count must move");
        assert_eq!(allocations(), 0);
        Ok(())
    }
}
