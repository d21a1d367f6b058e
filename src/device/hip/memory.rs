//! Device memory, allocated and freed in stream order.

use std::ptr;
use std::sync::{Arc, Mutex};

use super::api::{CudaCalls, OUT_OF_MEMORY, Pointer, PoolProperties, call};
use super::stream::Stream;
use crate::Result;
use crate::device::backend::{Memory, Span};
use crate::device::common::Recycler;
use crate::sync::lock;

// Values of `CUmemPool_attribute`.
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_BYTES: u32 = 5;
const USED_BYTES: u32 = 7;

/// The address at which a span starts.
pub(super) fn address(span: Span) -> Pointer {
    (span.handle + span.offset) as Pointer
}

/// Keeps freed memory for the next allocation, until one fails or the device is closed.
pub(super) struct Allocator {
    stream: Arc<Stream>,
    pool: Pool,
}

enum Pool {
    /// A `CUmemoryPool`, which splits and joins its blocks.
    Driver(&'static CudaCalls, usize),
    /// Whole blocks, for AMD and for GPUs without pools.
    Own(Mutex<Recycler>),
}

impl Allocator {
    pub fn new(stream: &Arc<Stream>, memory: u64) -> Self {
        let pool = Self::driver_pool(stream)
            .unwrap_or_else(|| Pool::Own(Mutex::new(Recycler::new(memory / 4))));
        Self { stream: stream.clone(), pool }
    }

    fn driver_pool(stream: &Stream) -> Option<Pool> {
        let (api, cuda) = (stream.api, stream.api.cuda()?);
        let _entered = stream.enter().ok()?;
        // Pinned memory on the device, not for export.
        let properties = PoolProperties {
            allocation_type: 1,
            handle_types: 0,
            location_type: 1,
            device: stream.device,
            rest: [0; 9],
        };
        let (mut pool, mut keep) = (ptr::null_mut(), u64::MAX);
        // SAFETY: the arguments have the layouts of `cuda.h`.
        unsafe {
            call!(api, cuda.pool_create(&mut pool, &properties)).ok()?;
            // By default a pool empties at each synchronisation.
            let _ = call!(api, cuda.pool_set(pool, RELEASE_THRESHOLD, &mut keep));
        }
        Some(Pool::Driver(cuda, pool as usize))
    }

    /// A block of at least `bytes`, or `None` if the device is full.
    pub fn allocate(self: &Arc<Self>, bytes: usize) -> Result<Option<Block>> {
        let _entered = self.stream.enter()?;
        let mut found = self.attempt(bytes)?;
        if found.is_none() {
            self.release_idle()?;
            found = self.attempt(bytes)?;
        }
        Ok(found.map(|(bytes, address)| Block { allocator: self.clone(), address, bytes }))
    }

    fn attempt(&self, bytes: usize) -> Result<Option<(usize, usize)>> {
        let (api, mut address) = (self.stream.api, ptr::null_mut());
        let (name, status) = match &self.pool {
            Pool::Driver(CudaCalls { pool_allocate: call, .. }, pool) => {
                // SAFETY: the pool and the stream are alive.
                (call.name, unsafe {
                    (call.function)(&mut address, bytes, *pool as Pointer, self.stream.raw)
                })
            }
            Pool::Own(recycler) => match lock(recycler).take(bytes) {
                Some(block) => return Ok(Some(block)),
                // SAFETY: the call writes one address.
                None => (api.calls.allocate.name, unsafe {
                    (api.calls.allocate.function)(&mut address, bytes)
                }),
            },
        };
        if status == OUT_OF_MEMORY {
            return Ok(None);
        }
        api.check(name, status).map(|()| Some((bytes, address as usize)))
    }

    /// Gives all idle memory back to the driver.
    fn release_idle(&self) -> Result<()> {
        match &self.pool {
            Pool::Driver(cuda, pool) => {
                self.stream.synchronize()?;
                // SAFETY: the pool is alive.
                unsafe { call!(self.stream.api, cuda.pool_trim(*pool as Pointer, 0)) }
            }
            Pool::Own(recycler) => {
                let idle = lock(recycler).clear();
                self.free(idle)
            }
        }
    }

    fn free(&self, blocks: impl IntoIterator<Item = (usize, usize)>) -> Result<()> {
        blocks.into_iter().try_for_each(|(_, address)| {
            self.stream.synchronize()?;
            // SAFETY: the block has no owner, and the work that used it is done.
            unsafe { call!(self.stream.api, free(address as Pointer)) }
        })
    }

    /// What the driver has free, and what lies idle here.
    pub fn free_memory(&self) -> Result<u64> {
        let (api, _entered) = (self.stream.api, self.stream.enter()?);
        let (mut free, mut total, mut reserved, mut used) = (0, 0, 0, 0);
        // SAFETY: each call writes integers of these sizes.
        unsafe {
            call!(api, memory_info(&mut free, &mut total))?;
            match &self.pool {
                Pool::Driver(cuda, pool) => {
                    call!(api, cuda.pool_get(*pool as Pointer, RESERVED_BYTES, &mut reserved))?;
                    call!(api, cuda.pool_get(*pool as Pointer, USED_BYTES, &mut used))?;
                }
                Pool::Own(recycler) => reserved = lock(recycler).bytes(),
            }
        }
        Ok(free as u64 + reserved.saturating_sub(used))
    }
}

impl Drop for Allocator {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        let _ = self.release_idle();
        if let Pool::Driver(cuda, pool) = self.pool {
            // SAFETY: every block of the pool has been freed.
            let _ = unsafe { call!(self.stream.api, cuda.pool_destroy(pool as Pointer)) };
        }
    }
}

/// An allocation of ours.
pub(super) struct Block {
    allocator: Arc<Allocator>,
    address: usize,
    bytes: usize,
}

impl Memory for Block {
    fn handle(&self) -> usize {
        self.address
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let stream = &self.allocator.stream;
        let _entered = stream.enter();
        // After a fault every call fails, and the memory goes with the context.
        let _ = match &self.allocator.pool {
            // SAFETY: the free takes effect after the queued work that uses the block.
            Pool::Driver(cuda, _) => unsafe {
                call!(stream.api, cuda.pool_free(self.address as Pointer, stream.raw))
            },
            Pool::Own(recycler) => {
                let surplus = lock(recycler).keep(self.bytes, self.address);
                self.allocator.free(surplus)
            }
        };
    }
}
