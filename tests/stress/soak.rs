//! Launching from many threads for a long time leaves the memory flat.

use std::time::{Duration, Instant};
use std::{env, fs, thread};

use kernelsmith::vector::{InPlace, PrefixSum, Vectors};
use kernelsmith::{Device, Result, device_test};

const THREADS: usize = 8;
/// The run has this many stages, each on new threads, and the memory is read after each.
const STAGES: u32 = 20;
/// What the second half may gain apart from its two largest steps, in KiB. A leak grows in every stage,
/// while a pool grows at once, when more threads than ever need it together.
const SLACK: i64 = 1024;

/// The memory that the process has written, in KiB. The pages of its libraries come and go.
fn resident() -> i64 {
    let status = fs::read_to_string("/proc/self/status").expect("this test needs Linux");
    let after = |key: &str| status.split_whitespace().skip_while(|word| *word != key).nth(1);
    let amount = |key: &str| after(key).unwrap().parse::<i64>().unwrap();
    amount("RssAnon:") + amount("RssShmem:") + amount("VmSwap:")
}

/// Allocates, loads, copies, launches, records, replays, times and is refused, and checks the results.
fn round(shared: &Vectors<f32>, seed: usize) -> Result<()> {
    let (device, n) = (shared.device(), 1 + seed * 7919 % 20_000);
    let (x, mut y) = (device.upload(&vec![1.0; n])?, device.zeros(n)?);
    let mut add = || shared.linear_sum(1.0, &x, 1.0, InPlace, &mut y);
    let twice = device.record(|| add().and_then(|()| add()))?;
    device.time(|| (0..10).try_for_each(|_| add()))?;
    (0..6).try_for_each(|_| twice.replay())?;
    assert!(shared.dot(&x, &device.zeros(n + 1)?).get().is_err());
    assert_eq!(shared.sum(&y).get()?, 22.0 * n as f32);
    assert_eq!(Vectors::new(device)?.max(&y.to_buffer()?).get()?, 22.0);
    assert_eq!(PrefixSum::new(device)?.exclusive_total(&x, &mut y)?, n as f32);
    Ok(())
}

/// Runs rounds on every thread until `end`, and counts them.
fn stage(shared: &Vectors<f32>, first: usize, end: Instant) -> Result<usize> {
    let work = |thread: usize| {
        let mut seeds = (first + thread..).step_by(THREADS).take_while(|_| Instant::now() < end);
        seeds.try_fold(0, |done, seed| round(shared, seed).map(|()| done + 1))
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..THREADS).map(|thread| scope.spawn(move || work(thread))));
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

device_test! {
    #[ignore = "it takes KERNELSMITH_SOAK_SECONDS, or ten minutes, and needs the process to itself"]
    fn memory_stays_flat(device: &Device) -> Result<()> {
        let seconds = env::var("KERNELSMITH_SOAK_SECONDS").map_or(600, |text| text.parse().unwrap());
        let shared = Vectors::new(device)?;
        round(&shared, 1)?;
        let (in_buffers, mut rounds, mut memory) = (device.memory_use().bytes, 0, Vec::new());
        for _ in 0..STAGES {
            rounds += stage(&shared, rounds, Instant::now() + Duration::from_secs(seconds) / STAGES)?;
            assert_eq!(device.memory_use().bytes, in_buffers);
            memory.push(resident());
        }
        println!("{rounds} rounds in {seconds} s; resident KiB: {memory:?}");
        assert!(rounds >= THREADS * memory.len(), "too little ran to tell");
        let mut steps = Vec::from_iter(memory[memory.len() / 2..].windows(2).map(|pair| pair[1] - pair[0]));
        steps.sort_unstable();
        assert!(steps.iter().rev().skip(2).sum::<i64>() <= SLACK, "{steps:?}");
        Ok(())
    }
}
