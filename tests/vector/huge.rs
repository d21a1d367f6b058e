//! A length that a 32-bit index cannot reach.

use kernelsmith::vector::{InPlace, PrefixSum, Vectors};
use kernelsmith::{Device, Result, device_test};

const LEN: usize = (1 << 32) + 12_345;

device_test! {
    // It takes 16 GiB. A CPU runs it only where KERNELSMITH_TEST_HUGE is set.
    fn more_than_two_to_the_32_elements(device: &Device) -> Result<()> {
        let (info, bytes) = (device.info(), 4 * LEN as u64);
        let wanted = info.gpu || std::env::var_os("KERNELSMITH_TEST_HUGE").is_some();
        if !wanted || bytes > info.max_allocation || bytes + (1 << 30) > device.free_memory()? {
            eprintln!("skipped on {device}");
            return Ok(());
        }
        let vectors = Vectors::<f32>::new(device)?;
        let mut x = device.zeros::<f32>(LEN)?;
        for (place, value) in [(5, 1.0), (1 << 31, 2.0), ((1 << 32) + 5, 4.0), (LEN - 1, -10.0)] {
            x.slice_mut(place..=place)?.write(&[value])?;
        }
        assert_eq!(vectors.sum(&x).get()?, -3.0);
        assert_eq!(vectors.dots(&x, &[&x]).get()?, [121.0]);
        vectors.scale(2.0, InPlace, &mut x)?;
        assert_eq!([vectors.min(&x).get()?, vectors.max(&x).get()?], [-20.0, 8.0]);
        assert_eq!(PrefixSum::new(device)?.exclusive_total(InPlace, &mut x)?, -6.0);
        assert_eq!([x.get(6)?, x.get(1 << 32)?, x.get(LEN - 1)?], [2.0, 6.0, 14.0]);
        eprintln!("checked {LEN} elements on {device}");
        Ok(())
    }
}
