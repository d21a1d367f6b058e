//! Launches from many threads.

use std::thread;

use kernelsmith::{Device, Result};
use rayon::prelude::*;
use test_host::default_plain::maths::{Axpy, AxpyArgs};

use crate::host;

/// Launches of a size that depends on `seed`, each of which needs the one before.
fn count_up(device: &Device, seed: usize) -> Result<()> {
    let n = 300 << (seed % 10);
    let (x, mut y) = (device.filled(n, 1.0)?, device.zeros(n)?);
    let axpy = Axpy::load(device)?;
    for _ in 0..100 {
        axpy.launch(AxpyArgs { a: seed as f64, x: &x, y: &mut y })?;
    }
    assert!(y.to_vec()?.iter().all(|&sum| sum == 100.0 * seed as f64));
    Ok(())
}

#[test]
fn threads_share_a_device_and_devices_share_the_pool() {
    let devices = [host(), host()];
    thread::scope(|scope| {
        for seed in 0..10 {
            let device = &devices[seed % 2];
            scope.spawn(move || count_up(device, seed).unwrap());
        }
    });
}

#[test]
fn a_rayon_pool_can_launch() -> Result<()> {
    let device = host();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.install(|| (0..20).into_par_iter().try_for_each(|seed| count_up(&device, seed)))
}

#[test]
fn replays_from_several_threads_take_turns() -> Result<()> {
    let device = host();
    let (x, mut y) = (device.filled(50_000, 1.0)?, device.zeros(50_000)?);
    let axpy = Axpy::load(&device)?;
    let sequence = device.record(|| axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y }))?;
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..200).for_each(|_| sequence.replay().unwrap()));
        }
    });
    assert!(y.to_vec()?.iter().all(|&sum| sum == 800.0));
    Ok(())
}
