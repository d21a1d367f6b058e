//! Each kernel's calls, time and bandwidth.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::Device;
use super::backend::{Call, Mark};
use crate::Result;
use crate::sync::lock;

/// The environment variable that turns profiling on for every device.
pub(crate) const SETTING: &str = "KERNELSMITH_PROFILE";
/// The launches whose times are collected together, so that the host seldom waits for the device.
const BATCH: usize = 256;

/// What a device's kernels took, the slowest first. It prints as a table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// One row for each variant that ran.
    pub kernels: Vec<KernelProfile>,
}

/// The launches of one variant, added up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelProfile {
    /// The kernel's name, such as `blas::axpy`.
    pub kernel: &'static str,
    /// The values of its axes.
    pub variant: &'static [&'static str],
    /// The number of launches.
    pub calls: u64,
    /// Their time on the device.
    pub time: Duration,
    /// The size of their buffers, those that are both read and written counted twice.
    pub bytes: u64,
}

impl KernelProfile {
    /// Gigabytes a second, if each buffer is passed over once.
    pub fn bandwidth(&self) -> f64 {
        self.bytes as f64 / self.time.as_nanos().max(1) as f64
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>9} {:>11} {:>11} {:>9}  kernel", "calls", "total ms", "mean us", "GB/s")?;
        self.kernels.iter().try_for_each(|row| {
            let (calls, total, bandwidth) =
                (row.calls, row.time.as_secs_f64() * 1e3, row.bandwidth());
            let mean = total * 1e3 / calls as f64;
            write!(
                f,
                "\n{calls:>9} {total:>11.3} {mean:>11.1} {bandwidth:>9.1}  {} {}",
                row.kernel,
                row.variant.join(" ")
            )
        })
    }
}

/// A device's switch and tallies.
pub(super) struct Profiler {
    on: AtomicBool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    queued: Vec<(Call, [Box<dyn Mark>; 2])>,
    rows: BTreeMap<(&'static str, &'static [&'static str]), KernelProfile>,
}

impl Tally {
    fn collect(&mut self) -> Result<()> {
        for (Call { kernel, variant, bytes }, [start, end]) in self.queued.drain(..) {
            let time = end.since(&*start)?;
            tracing::trace!(target: "kernelsmith::profile", kernel, ?variant, microseconds = time.as_secs_f64() * 1e6, bytes, "launch");
            let empty = KernelProfile { kernel, variant, calls: 0, time: Duration::ZERO, bytes: 0 };
            let row = self.rows.entry((kernel, variant)).or_insert(empty);
            (row.calls, row.time, row.bytes) = (row.calls + 1, row.time + time, row.bytes + bytes);
        }
        Ok(())
    }
}

impl Profiler {
    pub fn new() -> Self {
        Self { on: crate::switch::is_on(SETTING).into(), tally: Mutex::default() }
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.on.load(Relaxed)
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        lock(&self.tally)
    }

    fn take(&self) -> Result<Profile> {
        let mut tally = self.tally();
        tally.collect()?;
        let mut kernels: Vec<KernelProfile> =
            std::mem::take(&mut tally.rows).into_values().collect();
        kernels.sort_by_key(|row| std::cmp::Reverse(row.time));
        for row in &kernels {
            tracing::info!(
                target: "kernelsmith::profile",
                kernel = row.kernel,
                variant = ?row.variant,
                calls = row.calls,
                milliseconds = row.time.as_secs_f64() * 1e3,
                gigabytes_per_second = row.bandwidth(),
                "total"
            );
        }
        Ok(Profile { kernels })
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        let unheard = tracing::dispatcher::get_default(|current| {
            current.is::<tracing::subscriber::NoSubscriber>()
        });
        if let Some(profile) =
            self.take().ok().filter(|profile| unheard && !profile.kernels.is_empty())
        {
            eprintln!("{profile}");
        }
    }
}

impl Device {
    /// Times every launch from now on, or stops that. `KERNELSMITH_PROFILE=1` turns it on from the
    /// start. While it is on, sequences replay launch by launch.
    ///
    /// The figures are `tracing` events with the target `kernelsmith::profile`: each launch at the
    /// level `TRACE`, and the totals at `INFO`, from [`take_profile`](Self::take_profile) and when
    /// the device is dropped. A program without a subscriber then gets a table on standard error.
    pub fn set_profiling(&self, on: bool) {
        self.profiler().on.store(on, Relaxed);
    }

    /// Waits for the device, and gives the totals since the last call.
    pub fn take_profile(&self) -> Result<Profile> {
        self.profiler().take()
    }

    /// Queues a launch between two time stamps.
    #[cold]
    pub(super) fn profiled(&self, call: Call, launch: impl FnOnce() -> Result<()>) -> Result<()> {
        // The lock keeps other threads' launches from between the stamps.
        let mut tally = self.profiler().tally();
        let start = self.backend().mark()?;
        launch()?;
        tally.queued.push((call, [start, self.backend().mark()?]));
        if tally.queued.len() < BATCH { Ok(()) } else { tally.collect() }
    }
}
