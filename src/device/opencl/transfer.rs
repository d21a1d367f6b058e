//! Copies to and from pinned memory, which in OpenCL is a mapped buffer on the host.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use opencl3::error_codes::CL_SUCCESS;
use opencl3::memory::{self as buffers, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};

use super::devices::Driver;
use super::queue::{Owned, Queue, call, check, enqueue, failed};
use crate::Result;
use crate::device::backend::{Memory, Span};
use crate::device::common::{Fence, Link};

/// The queue, as a way to the host.
pub(super) struct Bus(pub Arc<Queue>);

impl Link for Bus {
    fn pin(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        let (queue, _turn) = (&self.0, self.0.turn());
        // SAFETY: the context is alive, and the buffer is new.
        let buffer = unsafe {
            let buffer =
                buffers::create_buffer(queue.context.raw, CL_MEM_ALLOC_HOST_PTR, bytes, null_mut());
            Owned::new(buffer.map_err(failed("clCreateBuffer"))?, buffers::release_mem_object)
        };
        let (commands, access, mut status) =
            (queue.commands.raw, CL_MAP_READ | CL_MAP_WRITE, CL_SUCCESS);
        let map = |status| {
            queue.loader.clEnqueueMapBuffer(
                commands,
                buffer.raw,
                CL_BLOCKING,
                access,
                0,
                bytes,
                0,
                null(),
                null_mut(),
                status,
            )
        };
        let start = map(&raw mut status);
        check("clEnqueueMapBuffer", start.map(|_| status))?;
        Ok(Box::new(Pinned {
            buffer,
            start: start.map_or(0, |start| start as usize),
            queue: queue.clone(),
        }))
    }

    unsafe fn upload(&self, to: Span, from: *mut u8) -> Result<()> {
        enqueue!(
            self.0,
            clEnqueueWriteBuffer(to.handle as _, CL_NON_BLOCKING, to.offset, to.bytes, from.cast())
        )
    }

    unsafe fn download(&self, from: Span, to: *mut u8) -> Result<()> {
        enqueue!(
            self.0,
            clEnqueueReadBuffer(
                from.handle as _,
                CL_NON_BLOCKING,
                from.offset,
                from.bytes,
                to.cast()
            )
        )
    }

    fn hasten(&self) -> Result<bool> {
        // No standard promises it, and it has been tried on this driver alone.
        if !cfg!(target_os = "linux") || self.0.found.driver != Driver::Nvidia {
            return Ok(false);
        }
        call!(self.0, clFlush(self.0.commands.raw)).map(|()| true)
    }

    fn fence(&self) -> Result<Fence> {
        let marker = self.0.marker()?;
        Ok(Box::new(move || marker.wait()))
    }

    fn drain(&self) -> Result<()> {
        self.0.finish()
    }
}

struct Pinned {
    buffer: Owned,
    start: usize,
    queue: Arc<Queue>,
}

impl Memory for Pinned {
    fn handle(&self) -> usize {
        self.start
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _ = enqueue!(self.queue, clEnqueueUnmapMemObject(self.buffer.raw, self.start as _));
        let _ = self.queue.finish();
    }
}
