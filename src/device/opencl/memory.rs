//! Buffers. Drivers hand these out lazily and slowly, so they are made resident at once, and reused.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use opencl3::command_queue::enqueue_migrate_mem_object;
use opencl3::error_codes::{
    CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY,
    CL_OUT_OF_RESOURCES,
};
use opencl3::event::Event;
use opencl3::memory::{
    self as buffers, CL_MEM_READ_WRITE, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
};
use opencl3::types::cl_int;

use super::queue::{Queue, call, failed};
use crate::device::backend::{Memory, check_room};
use crate::device::common::Recycler;
use crate::sync::lock;
use crate::{Error, Result};

/// Makes the buffers of one queue.
pub(super) struct Allocator {
    queue: Arc<Queue>,
    recycler: Mutex<Recycler>,
    /// The bytes of all our buffers, idle ones too.
    held: AtomicU64,
}

impl Allocator {
    pub fn new(queue: &Arc<Queue>) -> Self {
        // On a CPU allocation is cheap, and a checker needs each buffer's exact size.
        let limit = if queue.found.info.gpu { queue.found.info.memory / 4 } else { 0 };
        Self {
            queue: queue.clone(),
            recycler: Mutex::new(Recycler::new(limit)),
            held: AtomicU64::new(0),
        }
    }

    /// The device's memory less our buffers: OpenCL does not tell what others use.
    pub fn free_memory(&self) -> u64 {
        let used = self.held.load(Ordering::Relaxed).saturating_sub(lock(&self.recycler).bytes());
        self.queue.found.info.memory.saturating_sub(used)
    }

    pub fn allocate(self: &Arc<Self>, bytes: usize) -> Result<Block> {
        let block =
            |(bytes, handle)| Block { allocator: self.clone(), handle, owned_bytes: Some(bytes) };
        if let Some(idle) = lock(&self.recycler).take(bytes) {
            return Ok(block(idle));
        }
        let handle = self.create(bytes).or_else(|_| {
            self.release_idle();
            // Released buffers go only when the work that uses them is done.
            self.queue.finish()?;
            self.create(bytes).map_err(|status| match status {
                CL_MEM_OBJECT_ALLOCATION_FAILURE
                | CL_OUT_OF_RESOURCES
                | CL_OUT_OF_HOST_MEMORY
                | CL_INVALID_BUFFER_SIZE => Error::OutOfMemory {
                    device: self.queue.found.info.to_string(),
                    bytes: bytes as u128,
                },
                _ => failed("clCreateBuffer")(status),
            })
        })?;
        Ok(block((bytes, handle)))
    }

    fn create(&self, bytes: usize) -> Result<usize, cl_int> {
        let queue = &self.queue;
        // Drivers promise more memory than they have, so count it here.
        let held = self.held.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64;
        let create = || {
            if held > queue.found.info.memory {
                return Err(CL_MEM_OBJECT_ALLOCATION_FAILURE);
            }
            let _turn = queue.turn();
            // SAFETY: the handles are alive, and a buffer that fails is released once.
            unsafe {
                let buffer = buffers::create_buffer(
                    queue.context.raw,
                    CL_MEM_READ_WRITE,
                    bytes,
                    ptr::null_mut(),
                )?;
                // A first use makes the driver find the memory now, and not at some later launch.
                let undefined = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
                let used = enqueue_migrate_mem_object(
                    queue.commands.raw,
                    1,
                    &buffer,
                    undefined,
                    0,
                    ptr::null(),
                );
                used.map(Event::new)
                    .map(|_| buffer as usize)
                    .inspect_err(|_| _ = buffers::release_mem_object(buffer))
            }
        };
        create().inspect_err(|_| _ = self.held.fetch_sub(bytes as u64, Ordering::Relaxed))
    }

    /// Shares `bytes` of a caller's buffer.
    ///
    /// # Safety
    /// `raw` is a live `cl_mem`, or null.
    pub unsafe fn borrow(self: &Arc<Self>, raw: *mut c_void, bytes: usize) -> Result<Block> {
        let ask =
            |name| buffers::get_mem_object_info(raw, name).map_err(failed("clGetMemObjectInfo"));
        if raw.is_null()
            || ask(buffers::CL_MEM_TYPE)?.to_uint() != buffers::CL_MEM_OBJECT_BUFFER
            || ask(buffers::CL_MEM_CONTEXT)?.to_ptr() != self.queue.context.raw as isize
        {
            return Err(Error::Invalid(
                "the OpenCL memory is no buffer of the device's context".into(),
            ));
        }
        check_room(bytes, ask(buffers::CL_MEM_SIZE)?.to_size())?;
        call!(self.queue, clRetainMemObject(raw))?;
        Ok(Block { allocator: self.clone(), handle: raw as usize, owned_bytes: None })
    }

    fn release_idle(&self) {
        let idle = lock(&self.recycler).clear();
        self.release(idle);
    }

    fn release(&self, blocks: impl IntoIterator<Item = (usize, usize)>) {
        for (bytes, handle) in blocks {
            self.queue.releases.fetch_add(1, Ordering::SeqCst);
            let _ = call!(self.queue, clReleaseMemObject(handle as *mut c_void));
            self.held.fetch_sub(bytes as u64, Ordering::Relaxed);
        }
    }
}

impl Drop for Allocator {
    fn drop(&mut self) {
        self.release_idle();
    }
}

/// One reference to a buffer.
pub(super) struct Block {
    allocator: Arc<Allocator>,
    handle: usize,
    /// Its size, unless it is a caller's.
    owned_bytes: Option<usize>,
}

impl Memory for Block {
    fn handle(&self) -> usize {
        self.handle
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        match self.owned_bytes {
            Some(bytes) => {
                let surplus = lock(&self.allocator.recycler).keep(bytes, self.handle);
                self.allocator.release(surplus);
            }
            None => self.allocator.release([(0, self.handle)]),
        }
    }
}
