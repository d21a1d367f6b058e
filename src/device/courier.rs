//! Copies between the host and a device that do not wait for its kernels.

use bytemuck::{cast_slice, cast_slice_mut};

use super::backend::{Backend, Span};
use super::{Buffer, Device, Readable};
use crate::{Element, Result};

/// A second queue of a device, for copies. Where work is done when its call returns, it needs none.
pub(crate) struct Courier {
    // It is dropped before the device, whose context it uses.
    queue: Option<Box<dyn Backend>>,
    device: Device,
}

impl Courier {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { queue: device.backend().sibling()?, device: device.clone() })
    }

    /// Whether the device's own queue can work while this one copies.
    pub fn is_apart(&self) -> bool {
        self.queue.is_some()
    }

    /// Has the device's own queue start on its work, before the host waits for something else.
    pub fn start_device(&self) -> Result<()> {
        self.device.backend().mark().map(drop)
    }

    /// Copies a buffer that is not empty to the host.
    ///
    /// # Safety
    /// No queued work writes the buffer.
    pub unsafe fn read<T: Element>(&self, from: &Buffer<T>, to: &mut [T]) -> Result<()> {
        // SAFETY: the span is live and as long as `to`, and the caller rules out a race.
        unsafe { self.backend().read(self.span(from, to), cast_slice_mut(to)) }
    }

    /// Fills a buffer that is not empty from the host, and waits for that.
    ///
    /// # Safety
    /// No queued work uses the buffer.
    pub unsafe fn write<T: Element>(&self, to: &mut Buffer<T>, from: &[T]) -> Result<()> {
        // SAFETY: as in `read`.
        let queued = unsafe { self.backend().write(self.span(to, from), cast_slice(from)) };
        self.backend().synchronize().and(queued)
    }

    fn backend(&self) -> &dyn Backend {
        self.queue.as_deref().unwrap_or(self.device.backend())
    }

    fn span<T: Element>(&self, buffer: &Buffer<T>, host: &[T]) -> Span {
        assert!(buffer.device() == &self.device && buffer.len() == host.len() && !host.is_empty());
        buffer.view().region.span()
    }
}
