use std::thread;
use std::time::Instant;

use kernelsmith::BackendKind;
use test_drivers::probe::{Axpy, AxpyArgs, Reverse, ReverseArgs, Rounded, RoundedArgs};

use crate::{Result, devices};

#[test]
fn a_new_buffer_with_an_old_handle_reaches_the_kernel() -> Result {
    for device in devices() {
        let axpy = Axpy::load(&device)?;
        for round in 0..40u8 {
            let x = device.filled(5, f32::from(round))?;
            let mut y = device.filled(6, 1.0f32)?;
            let start = usize::from(round / 2 % 2);
            axpy.launch(AxpyArgs { a: 2.0, x: &x, y: &mut y.slice_mut(start..start + 5)? })?;
            let mut expected = [1.0; 6];
            expected[start..start + 5].fill(1.0 + 2.0 * f32::from(round));
            assert_eq!(y.to_vec()?, expected, "{device}");
        }
    }
    Ok(())
}

#[test]
fn threads_share_a_kernel_and_record_side_by_side() {
    for device in &devices() {
        let work = |a: f32| -> kernelsmith::Result<()> {
            let (axpy, x, mut y) =
                (Axpy::load(device)?, device.filled(1000, 1.0)?, device.zeros(1000)?);
            for _ in 0..20 {
                axpy.launch(AxpyArgs { a, x: &x, y: &mut y })?;
                device.record(|| axpy.launch(AxpyArgs { a, x: &x, y: &mut y }))?.replay()?;
            }
            assert_eq!(y.to_vec()?.into_iter().find(|&sum| sum != 40.0 * a), None, "{device}");
            Ok(())
        };
        thread::scope(|scope| {
            for a in 1..=6u8 {
                scope.spawn(move || work(a.into()).unwrap());
            }
        });
    }
}

#[test]
fn a_sequence_of_every_command_replays() -> Result {
    for device in devices() {
        let axpy = Axpy::load(&device)?;
        let (mut x, mut y, mut z) = (device.zeros(999)?, device.zeros(999)?, device.zeros(999)?);
        let sequence = device.record(|| {
            x.fill(1.5)?;
            axpy.launch(AxpyArgs { a: 2.0, x: &x, y: &mut y })?;
            axpy.launch(AxpyArgs { a: 1.0, x: &y, y: &mut x })?;
            z.copy_from(&x)?;
            x.fill(0.0)
        })?;
        assert!(sequence.is_graph() || device.info().backend != BackendKind::Hip);
        assert_eq!(y.get(0)?, 0.0);
        (0..3).try_for_each(|_| sequence.replay())?;
        drop(sequence);
        assert_eq!(
            [x.to_vec()?, y.to_vec()?, z.to_vec()?],
            [[0.0; 999], [9.0; 999], [10.5; 999]],
            "{device}"
        );
    }
    Ok(())
}

#[test]
fn without_contraction_each_operation_rounds_once() -> Result {
    let input: Vec<[f32; 4]> = (1..2000u16)
        .map(|i| (1.0 + f32::from(i) / 777.0, 3.0 - f32::from(i) / 1013.0))
        .map(|(a, b)| [a, b, -(a * b), 0.0])
        .collect();
    let expected = input.iter().map(|&[a, b, c, _]| [a * b + c, a.mul_add(b, c), a / b, a.sqrt()]);
    assert!(expected.clone().any(|[apart, fused, ..]| apart != fused));
    for device in devices() {
        let mut x = device.upload(&input)?;
        Rounded::load(&device)?.launch(RoundedArgs { x: &mut x })?;
        for (actual, expected) in x.to_vec()?.into_iter().zip(expected.clone()) {
            assert_eq!(actual, expected, "{device}");
        }
    }
    Ok(())
}

#[test]
fn a_group_of_1024_gets_nearly_all_local_memory() -> Result {
    for device in devices().into_iter().filter(|device| device.info().max_group_size >= 1024) {
        let len = (device.info().local_memory.min(256 << 10) - 64) as u32 / 4;
        let mut x = device.upload(&Vec::from_iter(0..len))?;
        Reverse::load(&device)?.launch(ReverseArgs { x: &mut x })?;
        assert!(x.to_vec()?.into_iter().eq((0..len).rev()), "{device}");
    }
    Ok(())
}

#[test]
fn device_time_covers_the_work_and_fits_the_wall_clock() -> Result {
    for device in devices() {
        let (axpy, x, mut y) =
            (Axpy::load(&device)?, device.zeros(1 << 20)?, device.zeros(1 << 20)?);
        let start = Instant::now();
        let time = device.time(|| {
            (0..20).try_for_each(|_| axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y }))
        })?;
        // No device moves these 250 MB in 5 microseconds.
        assert!(
            time.as_micros() >= 5 && time <= start.elapsed().mul_f32(1.05),
            "{device}: {time:?}"
        );
    }
    Ok(())
}
