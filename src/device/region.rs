//! Untyped device memory: allocations, and the operations on ranges of them.

use std::sync::Arc;

use super::Device;
use super::backend::{Command, Memory, Span};
use crate::{Error, Result};

/// Memory on a device. Buffers and recorded sequences share it.
pub(super) struct Allocation {
    _memory: Box<dyn Memory>,
    handle: usize,
    pub device: Device,
    pub bytes: usize,
}

impl Allocation {
    /// Room for `len` elements of `size` bytes, with any contents.
    pub fn new(device: &Device, len: usize, size: usize) -> Result<Arc<Self>> {
        let wanted = len as u128 * size as u128;
        if wanted > u128::from(device.info().max_allocation.min(isize::MAX as u64)) {
            return Err(Error::OutOfMemory { device: device.to_string(), bytes: wanted });
        }
        // Drivers refuse empty allocations, and a kernel still needs something to point at.
        Ok(Self::adopt(device, device.backend().allocate((len * size).max(1))?, len * size))
    }

    /// Takes over `bytes` of the device's memory.
    pub fn adopt(device: &Device, memory: Box<dyn Memory>, bytes: usize) -> Arc<Self> {
        device.count_allocation(bytes);
        Arc::new(Self { handle: memory.handle(), _memory: memory, device: device.clone(), bytes })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.device.count_release(self.bytes);
    }
}

/// A range of bytes that lies inside an allocation.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    pub allocation: &'a Arc<Allocation>,
    pub offset: usize,
    pub bytes: usize,
}

impl<'a> Region<'a> {
    pub fn whole(allocation: &'a Arc<Allocation>) -> Self {
        Self { allocation, offset: 0, bytes: allocation.bytes }
    }

    pub fn device(self) -> &'a Device {
        &self.allocation.device
    }

    pub fn span(self) -> Span {
        Span { handle: self.allocation.handle, offset: self.offset, bytes: self.bytes }
    }

    /// Copies to the host. `to` is as long as the region.
    pub fn read(self, to: &mut [u8]) -> Result<()> {
        assert_eq!(to.len(), self.bytes);
        self.device().refuse_while_recording("read a buffer")?;
        // SAFETY: the region is live and as long as `to`.
        self.unless_empty(|| unsafe { self.device().backend().read(self.span(), to) })
    }

    /// Copies from the host at once, also while recording. `from` is as long as the region.
    pub fn write_now(self, from: &[u8]) -> Result<()> {
        assert_eq!(from.len(), self.bytes);
        // SAFETY: the region is live and as long as `from`.
        self.unless_empty(|| unsafe { self.device().backend().write(self.span(), from) })
    }

    /// Fills at once, also while recording. The region holds whole elements like `pattern`.
    pub fn fill_now(self, pattern: &[u8]) -> Result<()> {
        // SAFETY: the region is live, and starts and ends at a whole element.
        self.unless_empty(|| unsafe { self.device().backend().fill(self.span(), pattern) })
    }

    /// Queues or records a fill. The region holds whole elements like `pattern`.
    pub fn fill(self, pattern: &[u8]) -> Result<()> {
        let command = || Command::Fill { to: self.span(), pattern: pattern.into() };
        self.unless_empty(|| match self.device().try_record(command, [self.allocation]) {
            true => Ok(()),
            false => self.fill_now(pattern),
        })
    }

    /// Queues or records a copy from an equally long region that does not overlap this one.
    pub fn copy_from(self, from: Region<'_>) -> Result<()> {
        assert_eq!(from.bytes, self.bytes);
        if from.device() != self.device() {
            return Err(Error::Invalid(format!(
                "cannot copy from {} to another device, {}; go through the host",
                from.device(),
                self.device()
            )));
        }
        let command = || Command::Copy { from: from.span(), to: self.span() };
        self.unless_empty(|| {
            match self.device().try_record(command, [self.allocation, from.allocation]) {
                true => Ok(()),
                // SAFETY: both are live, equally long and on one device. The caller holds one of them
                // exclusively, so they are apart.
                false => unsafe { self.device().backend().copy(from.span(), self.span()) },
            }
        })
    }

    fn unless_empty(self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.bytes == 0 { Ok(()) } else { work() }
    }
}
