//! The handle to a device and its queue.

use std::collections::HashMap;
use std::fmt;
use std::ptr::from_ref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::DeviceInfo;
use super::backend::{Backend, Program, Source};
use super::definition::Definition;
use super::profile::Profiler;
use crate::Result;
use crate::sync::lock;

/// Past this many compiled programs, a device forgets them.
const KEPT_PROGRAMS: usize = 2048;

/// A GPU or the CPU, with one in-order queue. Clones share that queue.
///
/// ```
/// let device = kernelsmith::Device::best()?;
/// let numbers = device.upload(&[1u32, 2, 3])?;
/// assert_eq!(numbers.slice(1..)?.to_vec()?, [2, 3]);
/// # Ok::<(), kernelsmith::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Shared>);

/// The addresses of a definition and of its variant, and the values of its constants.
type ProgramKey = ([usize; 2], Vec<u8>);
/// Filled by the first thread that needs the program, while others that need it wait.
type ProgramSlot = Arc<Mutex<Option<Arc<dyn Program>>>>;

struct Shared {
    profiler: Profiler,
    /// What tuning found, also where the cache cannot be written.
    winners: Mutex<HashMap<String, String>>,
    programs: Mutex<HashMap<ProgramKey, ProgramSlot>>,
    backend: Box<dyn Backend>,
    in_use: AtomicU64,
    peak: AtomicU64,
    allocations: AtomicU64,
}

/// What the buffers of one [`Device`] take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The bytes in live buffers.
    pub bytes: u64,
    /// The most that `bytes` has been.
    pub peak: u64,
    /// The number of buffers made so far.
    pub allocations: u64,
}

impl Device {
    pub(super) fn new(backend: Box<dyn Backend>) -> Self {
        let [in_use, peak, allocations] = Default::default();
        Self(Arc::new(Shared {
            profiler: Profiler::new(),
            winners: Mutex::default(),
            programs: Mutex::default(),
            backend,
            in_use,
            peak,
            allocations,
        }))
    }

    pub(super) fn backend(&self) -> &dyn Backend {
        &*self.0.backend
    }

    pub(super) fn profiler(&self) -> &Profiler {
        &self.0.profiler
    }

    pub(super) fn winners(&self) -> MutexGuard<'_, HashMap<String, String>> {
        lock(&self.0.winners)
    }

    /// Its name and limits.
    pub fn info(&self) -> &DeviceInfo {
        self.backend().info()
    }

    /// Waits until all queued work is done, and reports any fault in it.
    pub fn synchronize(&self) -> Result<()> {
        self.refuse_while_recording("wait for the device")?;
        self.backend().synchronize()
    }

    /// Runs `work`, waits for what it queued, and gives the time that the device took over that.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        self.refuse_while_recording("time the device")?;
        let start = self.backend().mark()?;
        work()?;
        self.backend().mark()?.since(&*start)
    }

    /// The bytes that can still be allocated, as well as the driver can tell.
    pub fn free_memory(&self) -> Result<u64> {
        self.backend().free_memory()
    }

    /// What this device's buffers take.
    pub fn memory_use(&self) -> MemoryUse {
        MemoryUse {
            bytes: self.0.in_use.load(Relaxed),
            peak: self.0.peak.load(Relaxed),
            allocations: self.0.allocations.load(Relaxed),
        }
    }

    pub(super) fn count_allocation(&self, bytes: usize) {
        let before = self.0.in_use.fetch_add(bytes as u64, Relaxed);
        self.0.peak.fetch_max(before + bytes as u64, Relaxed);
        self.0.allocations.fetch_add(1, Relaxed);
    }

    pub(super) fn count_release(&self, bytes: usize) {
        self.0.in_use.fetch_sub(bytes as u64, Relaxed);
    }

    /// The compiled source. Each is compiled once, and different ones at the same time.
    pub(super) fn program(
        &self,
        definition: &'static Definition,
        source: &Source<'_>,
    ) -> Result<Arc<dyn Program>> {
        let addresses = [from_ref(definition).addr(), from_ref(source.variant).addr()];
        let key = (addresses, source.constants.concat());
        let slot = {
            let mut programs = lock(&self.0.programs);
            if programs.len() >= KEPT_PROGRAMS {
                // Launchers hold their own programs, which outlive this.
                programs.clear();
            }
            Arc::clone(programs.entry(key).or_default())
        };
        let mut slot = lock(&slot);
        match &*slot {
            Some(program) => Ok(Arc::clone(program)),
            None => Ok(Arc::clone(slot.insert(self.backend().load(source)?))),
        }
    }
}

/// Two handles are equal if they share a queue, and so can share buffers.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info().fmt(f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
