//! The `opencl` back end: any device with a compiler for OpenCL C 1.2.

mod compiler;
mod devices;
mod graph;
mod memory;
#[cfg(target_os = "linux")]
mod oclgrind;
mod program;
mod queue;
mod transfer;

use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use opencl3::types::CL_BLOCKING;

use self::compiler::Job;
use self::graph::Extension;
use self::memory::Allocator;
use self::program::Kernel;
use self::queue::{Queue, enqueue};
use self::transfer::Bus;
use super::DeviceInfo;
use super::backend::{Backend, Command, Graph, Mark, Memory, Program, Source, Span};
use super::common::Staging;
use super::offline::Input;
use crate::{Error, Result};

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(devices::find()?.iter().map(|found| found.info.clone()).collect())
}

pub(super) fn open(index: usize) -> Result<Box<dyn Backend>> {
    let found = devices::find()?.get(index);
    let found =
        found.ok_or_else(|| Error::NoDevice(format!("there is no device `opencl:{index}`")))?;
    Ok(OpenCl::start(Queue::new(found)?))
}

/// A back end on a caller's queue.
///
/// # Safety
/// `queue` is a live `cl_command_queue`, or null.
pub(super) unsafe fn adopt(queue: *mut c_void) -> Result<Box<dyn Backend>> {
    // SAFETY: the caller's conditions are the same.
    Ok(OpenCl::start(unsafe { Queue::adopt(queue) }?))
}

/// Compiles text only to find its errors.
pub(super) fn check(input: &Input<'_>) -> Result<()> {
    static QUEUE: OnceLock<Result<Queue>> = OnceLock::new();
    let queue = QUEUE.get_or_init(|| {
        let found = devices::find()?;
        Queue::new(found.iter().find(|found| found.info.f64).unwrap_or(&found[0]))
    });
    let queue = queue.as_ref().map_err(|error| Error::NoDevice(error.to_string()))?;
    Job::new(queue, input.name, input.preamble, &[&input.text()], input.contract)
        .load(input.entry, None)
        .map(drop)
}

/// One queue of an OpenCL device.
pub(super) struct OpenCl {
    allocator: Arc<Allocator>,
    /// For a GPU on the far side of a bus.
    staging: Option<Staging<Bus>>,
    command_buffers: Option<Extension>,
    queue: Arc<Queue>,
}

impl OpenCl {
    fn start(queue: Queue) -> Box<dyn Backend> {
        let queue = Arc::new(queue);
        let discrete = queue.found.info.gpu && queue.found.device.host_unified_memory() != Ok(true);
        Box::new(Self {
            allocator: Arc::new(Allocator::new(&queue)),
            staging: discrete.then(|| Staging::new(Bus(queue.clone()))),
            command_buffers: Extension::find(&queue),
            queue,
        })
    }

    /// The context, the device and the queue.
    pub fn handles(&self) -> [*mut c_void; 3] {
        [self.queue.context.raw, self.queue.found.device.id(), self.queue.commands.raw]
    }

    /// Shares `bytes` of a caller's buffer.
    ///
    /// # Safety
    /// `memory` is a live `cl_mem`, or null.
    pub unsafe fn borrow(&self, memory: *mut c_void, bytes: usize) -> Result<Box<dyn Memory>> {
        // SAFETY: the caller's conditions are the same.
        Ok(Box::new(unsafe { self.allocator.borrow(memory, bytes) }?))
    }
}

impl Backend for OpenCl {
    fn info(&self) -> &DeviceInfo {
        &self.queue.found.info
    }

    fn free_memory(&self) -> Result<u64> {
        Ok(self.allocator.free_memory())
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(self.allocator.allocate(bytes)?))
    }

    unsafe fn write(&self, to: Span, from: &[u8]) -> Result<()> {
        if let Some(staging) = &self.staging {
            // SAFETY: the caller's conditions are the same.
            return unsafe { staging.write(to, from) };
        }
        enqueue!(
            self.queue,
            clEnqueueWriteBuffer(
                to.handle as _,
                CL_BLOCKING,
                to.offset,
                to.bytes,
                from.as_ptr().cast()
            )
        )
    }

    unsafe fn read(&self, from: Span, to: &mut [u8]) -> Result<()> {
        if let Some(staging) = &self.staging {
            // SAFETY: the caller's conditions are the same.
            return unsafe { staging.read(from, to) };
        }
        let to = to.as_mut_ptr().cast();
        enqueue!(
            self.queue,
            clEnqueueReadBuffer(from.handle as _, CL_BLOCKING, from.offset, from.bytes, to)
        )
    }

    unsafe fn copy(&self, from: Span, to: Span) -> Result<()> {
        enqueue!(
            self.queue,
            clEnqueueCopyBuffer(from.handle as _, to.handle as _, from.offset, to.offset, to.bytes)
        )
    }

    unsafe fn fill(&self, to: Span, pattern: &[u8]) -> Result<()> {
        // The driver takes only patterns as long as one of OpenCL C's types.
        let period = 1 << pattern.len().trailing_zeros().min(7);
        // NVIDIA's driver hangs on a fill of 2 GiB or more.
        const LONGEST: usize = 1 << 30;
        let mut done = if pattern.chunks(period).all(|chunk| chunk == &pattern[..period]) {
            let (pattern, bytes) = (pattern.as_ptr().cast(), to.bytes.min(LONGEST));
            enqueue!(
                self.queue,
                clEnqueueFillBuffer(to.handle as _, pattern, period, to.offset, bytes)
            )?;
            bytes
        } else {
            // SAFETY: the span lies inside `to`.
            unsafe { self.write(Span { bytes: pattern.len(), ..to }, pattern)? };
            pattern.len()
        };
        // What is there is doubled, and then repeated.
        let mut piece = done;
        while done < to.bytes {
            piece = if done <= LONGEST { done } else { piece };
            let bytes = piece.min(to.bytes - done);
            // SAFETY: both spans lie inside `to`, and the source ends before the target starts.
            unsafe {
                self.copy(Span { bytes, ..to }, Span { offset: to.offset + done, bytes, ..to })?
            };
            done += bytes;
        }
        Ok(())
    }

    fn load(&self, source: &Source<'_>) -> Result<Arc<dyn Program>> {
        let job = Job::new(
            &self.queue,
            source.name,
            source.preamble,
            source.variant.opencl,
            source.contract,
        );
        Ok(Arc::new(Kernel::new(
            &self.queue,
            job.load(source.entry, source.groups_per_unit)?,
            source.group,
        )?))
    }

    unsafe fn graph(&self, commands: &[Command]) -> Result<Option<Box<dyn Graph>>> {
        let replay = self.command_buffers.and_then(|calls| calls.record(&self.queue, commands));
        Ok(replay.map(|replay| Box::new(replay) as _))
    }

    #[cfg(feature = "lbm")]
    fn sibling(&self) -> Result<Option<Box<dyn Backend>>> {
        let commands = queue::profiling_queue(&self.queue.context, self.queue.found.device)?;
        // SAFETY: the queue is live, and the back end retains it.
        unsafe { adopt(commands.raw) }.map(Some)
    }

    fn mark(&self) -> Result<Box<dyn Mark>> {
        Ok(Box::new(self.queue.stamp()?))
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.finish()
    }
}
