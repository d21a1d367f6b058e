//! Recorded sequences.

use kernelsmith::{BackendKind, Device, Error, Result, device_test};
use test_outside::blas::*;
use test_outside::format::*;

use crate::refusal;

device_test! {
    fn replays_see_new_data_and_frozen_scalars(device: &Device) -> Result<()> {
        let (axpy, mut x, mut y) = (Axpy::<f32>::load(device)?, device.filled(3, 1.0f32)?, device.zeros::<f32>(3)?);
        let mut saved = device.zeros::<f32>(3)?;
        let sequence = device.record(|| {
            for a in [1.0, 10.0] {
                axpy.launch(AxpyArgs { a, x: &x, y: &mut y })?;
            }
            saved.copy_from(&y)?;
            y.slice_mut(1..2)?.fill(0.5)
        })?;
        assert_eq!((sequence.len(), y.to_vec()?), (4, vec![0.0; 3]));
        assert!(sequence.is_graph() || device.info().backend != BackendKind::Hip);
        sequence.replay()?;
        x.fill(2.0)?;
        sequence.replay()?;
        assert_eq!([saved.to_vec()?, y.to_vec()?], [[33.0, 22.5, 33.0], [33.0, 0.5, 33.0]]);
        Ok(())
    }

    fn a_sequence_keeps_its_buffers_and_kernels_alive(device: &Device) -> Result<()> {
        let mut firsts = device.zeros::<i64>(2)?;
        let sequence = device.record(|| {
            let mut x = device.upload(&[1i64, 2, 3, 4])?;
            ReverseGroups::<i64>::load(device)?.launch(ReverseGroupsArgs { threads: 2, spare: 0, x: &mut x, firsts: &mut firsts })
        })?;
        assert!(firsts.is_recorded());
        let _reuse = device.filled(4, -1i64)?;
        sequence.replay()?;
        drop(sequence);
        assert_eq!((firsts.to_vec()?, firsts.is_recorded()), (vec![2, 4], false));
        Ok(())
    }

    fn sequences_nest(device: &Device) -> Result<()> {
        let (axpy, x, mut y) = (Axpy::<f32>::load(device)?, device.filled(1, 1.0f32)?, device.zeros::<f32>(1)?);
        let outer = device.record(|| {
            let inner = device.record(|| axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y }))?;
            (0..3).try_for_each(|_| inner.replay())
        })?;
        outer.replay()?;
        device.record(|| Ok(()))?.replay()?;
        assert_eq!(y.get(0)?, 3.0);
        Ok(())
    }

    fn the_host_cannot_take_part_in_a_recording(device: &Device) -> Result<()> {
        let mut x = device.zeros::<u32>(1)?;
        refusal(device.record(|| x.get(0).map(drop)), &["read a buffer while recording"]);
        refusal(device.record(|| x.write(&[1])), &["while recording"]);
        refusal(device.record(|| device.synchronize()), &["while recording"]);
        refusal(device.record(|| x.fill(9).and(Err(Error::Invalid("stop".into())))), &["stop"]);
        let panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| device.record(|| std::panic::resume_unwind(Box::new(())))));
        assert!(panicked.is_err() && !device.is_recording());
        assert_eq!(x.get(0)?, 0);
        Ok(())
    }
}
