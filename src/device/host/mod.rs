//! The `host` back end: kernels that were compiled at build time, run on the CPU's threads.
//!
//! Work is done by the time its call returns, so the queue is one lock.

#[cfg(windows)]
compile_error!("the `host` back end needs a 64-bit Unix: turn the feature `host` off");

mod checked;
mod coroutines;
mod machine;
mod memory;
mod pool;
mod program;
mod regions;
mod scratch;
mod stacks;

#[cfg(feature = "mpi")]
pub(crate) use machine::share_processors;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use self::machine::Vectors;
use self::memory::Allocation;
use self::pool::Pool;
use self::program::HostProgram;
use self::scratch::Scratch;
use super::backend::{Backend, Mark, Memory, Program, Source, Span, own_mark};
use super::{BackendKind, DeviceInfo};
use crate::sync::lock;
use crate::{Error, Result};

/// The most work-items in a group.
const MAX_GROUP_SIZE: usize = 1024;
/// The most bytes of local memory in a group.
const LOCAL_MEMORY: usize = 1 << 20;

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(vec![info()?])
}

pub(super) fn open(index: usize) -> Result<Box<dyn Backend>> {
    if index != 0 {
        return Err(Error::NoDevice(format!("there is no device `host:{index}`; use `host`")));
    }
    let info = info()?;
    let pool = Pool::shared(info.compute_units);
    Ok(Box::new(Host { info, queue: Arc::new(Queue { pool, scratch: Mutex::default() }) }))
}

fn info() -> Result<DeviceInfo> {
    let memory = machine::memory().total;
    let vectors = machine::vectors()?;
    let code = if vectors == Vectors::Portable { "portable" } else { "vectorised" };
    Ok(DeviceInfo {
        backend: BackendKind::Host,
        index: 0,
        name: machine::name(),
        driver: format!("kernelsmith {}, {code} code", env!("CARGO_PKG_VERSION")),
        gpu: false,
        f64: true,
        atomics64: true,
        avx512: vectors == Vectors::Wide,
        compute_units: machine::threads()?,
        memory,
        max_allocation: memory,
        local_memory: LOCAL_MEMORY,
        max_group_size: MAX_GROUP_SIZE,
        max_group: [MAX_GROUP_SIZE; 3],
        max_groups: [isize::MAX as usize / MAX_GROUP_SIZE; 3],
    })
}

/// Puts a device's work in order.
struct Queue {
    pool: &'static Pool,
    /// What the calling thread needs to run groups. Whoever holds it has the queue's turn.
    scratch: Mutex<Scratch>,
}

impl Queue {
    fn turn(&self) -> MutexGuard<'_, Scratch> {
        lock(&self.scratch)
    }
}

fn out_of_memory(bytes: usize) -> Error {
    Error::OutOfMemory { device: "host".to_owned(), bytes: bytes as u128 }
}

fn address(span: Span) -> usize {
    span.handle + span.offset
}

struct Host {
    info: DeviceInfo,
    queue: Arc<Queue>,
}

impl Backend for Host {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self) -> Result<u64> {
        Ok(machine::memory().available)
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Allocation::resident(&self.queue, bytes)?))
    }

    unsafe fn write(&self, to: Span, from: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the span, and no slice can borrow a buffer's memory.
        unsafe { memory::copy(&self.queue, from.as_ptr() as usize, address(to), to.bytes) };
        Ok(())
    }

    unsafe fn read(&self, from: Span, to: &mut [u8]) -> Result<()> {
        // SAFETY: as in `write`.
        unsafe { memory::copy(&self.queue, address(from), to.as_mut_ptr() as usize, from.bytes) };
        Ok(())
    }

    unsafe fn copy(&self, from: Span, to: Span) -> Result<()> {
        // SAFETY: the caller vouches for both spans.
        unsafe { memory::copy(&self.queue, address(from), address(to), to.bytes) };
        Ok(())
    }

    unsafe fn fill(&self, to: Span, pattern: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the span and its length.
        unsafe { memory::fill(&self.queue, address(to), to.bytes, pattern) };
        Ok(())
    }

    fn load(&self, source: &Source<'_>) -> Result<Arc<dyn Program>> {
        Ok(Arc::new(HostProgram::new(self.queue.clone(), source)?))
    }

    fn mark(&self) -> Result<Box<dyn Mark>> {
        let _turn = self.queue.turn();
        Ok(Box::new(Stamp(Instant::now())))
    }

    fn synchronize(&self) -> Result<()> {
        drop(self.queue.turn());
        Ok(())
    }
}

struct Stamp(Instant);

impl Mark for Stamp {
    fn since(&self, earlier: &dyn Mark) -> Result<Duration> {
        let earlier: &Self = own_mark(earlier)?;
        Ok(self.0.saturating_duration_since(earlier.0))
    }
}
