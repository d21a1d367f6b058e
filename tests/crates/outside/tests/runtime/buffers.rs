//! Buffers, views, copies and fills.

use kernelsmith::{Device, Result, device_test};
use test_outside::blas::*;

use crate::refusal;

device_test! {
    fn views_at_odd_offsets(device: &Device) -> Result<()> {
        let mut all = device.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])?;
        let (front, mut back) = all.split_at_mut(3)?;
        Axpy::<f32>::load(device)?.launch(AxpyArgs { a: 10.0, x: &front.slice(1..)?, y: &mut back.slice_mut(2..)? })?;
        back.slice_mut(..2)?.copy_from(&front.slice(..=1)?)?;
        all.slice_mut(1..2)?.write(&[-2.0])?;
        assert_eq!(all.to_vec()?, [1.0, -2.0, 3.0, 1.0, 2.0, 26.0, 37.0]);
        let [first, _, mut last] = all.parts_mut(1)?;
        last.copy_from(&first)?;
        assert_eq!(all.to_vec()?, [1.0, -2.0, 3.0, 1.0, 1.0, 26.0, 37.0]);
        Ok(())
    }

    fn fills_of_any_element_size(device: &Device) -> Result<()> {
        fn fill<const N: usize>(device: &Device) -> Result<()> {
            let (mut buffer, value) = (device.zeros::<[u8; N]>(1003)?, std::array::from_fn(|i| i as u8 + 1));
            buffer.slice_mut(1..1002)?.fill(value)?;
            assert_eq!(buffer.to_vec()?, [vec![[0; N]], vec![value; 1001], vec![[0; N]]].concat());
            Ok(())
        }
        [fill::<1>, fill::<2>, fill::<3>, fill::<4>, fill::<8>, fill::<12>, fill::<200>].iter().try_for_each(|fill| fill(device))
    }

    fn empty_buffers(device: &Device) -> Result<()> {
        let mut empty = device.upload::<u64>(&[])?;
        empty.fill(1)?;
        empty.copy_from(&device.zeros::<u64>(3)?.slice(3..)?)?;
        assert!(empty.to_buffer()?.to_vec()?.is_empty());
        Ok(())
    }

    fn bad_ranges_and_sizes_are_errors(device: &Device) -> Result<()> {
        let mut buffer = device.zeros::<u32>(4)?;
        refusal(buffer.slice(2..5), &["2..5", "4 elements"]);
        refusal(buffer.get(usize::MAX), &["4 elements"]);
        refusal(buffer.split_at_mut(5), &["4 elements"]);
        refusal(buffer.parts_mut::<2>(3), &["0..3", "2 elements"]);
        refusal(buffer.write(&[1]), &["1 elements into 4"]);
        refusal(device.zeros::<f64>(usize::MAX), &["cannot allocate"]);
        refusal(device.zeros::<f64>(1 << 45), &["cannot allocate"]);
        Ok(())
    }

    fn memory_is_counted(shared: &Device) -> Result<()> {
        let device = Device::open(&shared.info().id())?;
        let kept = device.zeros::<u32>(10)?;
        drop(kept.to_buffer()?);
        let counted = device.memory_use();
        assert_eq!((counted.bytes, counted.peak, counted.allocations), (40, 80, 2));
        Ok(())
    }

    fn timing_lies_within_the_wall_time(device: &Device) -> Result<()> {
        let mut buffer = device.zeros::<u32>(1 << 20)?;
        let start = std::time::Instant::now();
        let time = device.time(|| buffer.fill(3))?;
        assert!(!time.is_zero() && time <= start.elapsed().mul_f64(1.05), "{time:?}");
        Ok(())
    }

    fn dropping_what_a_queued_launch_uses(device: &Device) -> Result<()> {
        let (axpy, mut y) = (Axpy::<f32>::load(device)?, device.zeros::<f32>(1 << 18)?);
        for _ in 0..20 {
            axpy.launch(AxpyArgs { a: 1.0, x: &device.filled(1 << 18, 1.0)?, y: &mut y })?;
            device.filled(1 << 18, f32::NAN)?;
        }
        assert!(y.to_vec()?.iter().all(|&value| value == 20.0));
        Ok(())
    }
}
