//! Copies to and from pinned memory.

use std::ptr;
use std::sync::Arc;

use super::api::{Pointer, call};
use super::memory::address;
use super::stream::{Event, Stream};
use crate::Result;
use crate::device::backend::{Memory, Span};
use crate::device::common::{Fence, Link};

/// The stream, as a way to the host.
pub(super) struct Bus(pub Arc<Stream>);

impl Link for Bus {
    fn pin(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        let _entered = self.0.enter()?;
        let mut start = ptr::null_mut();
        // SAFETY: the call writes one address.
        unsafe { call!(self.0.api, allocate_pinned(&mut start, bytes, 0)) }?;
        Ok(Box::new(Pinned { stream: self.0.clone(), start: start as usize }))
    }

    unsafe fn upload(&self, to: Span, from: *mut u8) -> Result<()> {
        let _entered = self.0.enter()?;
        // SAFETY: the caller vouches for both sides.
        unsafe { call!(self.0.api, upload(address(to), from.cast(), to.bytes, self.0.raw)) }
    }

    unsafe fn download(&self, from: Span, to: *mut u8) -> Result<()> {
        let _entered = self.0.enter()?;
        // SAFETY: the caller vouches for both sides.
        unsafe { call!(self.0.api, download(to.cast(), address(from), from.bytes, self.0.raw)) }
    }

    fn hasten(&self) -> Result<bool> {
        // Windows' drivers gather commands until something waits.
        Ok(cfg!(target_os = "linux"))
    }

    fn fence(&self) -> Result<Fence> {
        let event = Event::record(&self.0, false)?;
        Ok(Box::new(move || event.wait()))
    }

    fn drain(&self) -> Result<()> {
        self.0.synchronize()
    }
}

struct Pinned {
    stream: Arc<Stream>,
    start: usize,
}

impl Memory for Pinned {
    fn handle(&self) -> usize {
        self.start
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        let _ = self.stream.synchronize();
        // SAFETY: no queued copy uses the memory any more.
        let _ = unsafe { call!(self.stream.api, free_pinned(self.start as Pointer)) };
    }
}
