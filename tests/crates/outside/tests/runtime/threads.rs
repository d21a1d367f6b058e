//! Sharing a device between threads, and launching without allocating.

use std::thread;

use kernelsmith::{Buffer, Device, Result, Sequence, device_test};
use test_outside::blas::*;

const _: () = {
    const fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(Device, Buffer<f32>, Sequence, Axpy<f32>)>();
};

device_test! {
    fn launches_and_replays_do_not_allocate(device: &Device) -> Result<()> {
        let (axpy, x, mut y) = (Axpy::<f32>::load(device)?, device.zeros::<f32>(1 << 18)?, device.zeros::<f32>(1 << 18)?);
        let sequence = device.record(|| axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y }))?;
        let mut round = || axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y }).and_then(|()| sequence.replay());
        round()?;
        let ten_rounds = allocation_counter::measure(|| (0..10).for_each(|_| round().unwrap()));
        assert_eq!(ten_rounds.count_total, 0);
        Ok(())
    }

    fn threads_share_a_launcher_while_some_record(device: &Device) -> Result<()> {
        let (axpy, x) = (Axpy::<f32>::load(device)?, device.filled(5000, 1.0f32)?);
        let work = |id: u16| -> Result<Vec<f32>> {
            let mut y = device.zeros::<f32>(5000)?;
            for _ in 0..50 {
                let mut launch = || axpy.launch(AxpyArgs { a: id.into(), x: &x, y: &mut y });
                if id.is_multiple_of(2) { launch()? } else { device.record(launch)?.replay()? }
            }
            y.to_vec()
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (1..=6).map(|id| (id, scope.spawn(move || work(id)))).collect();
            threads.into_iter().try_for_each(|(id, thread)| {
                assert_eq!(thread.join().unwrap()?, vec![50.0 * f32::from(id); 5000]);
                Ok(())
            })
        })
    }
}
