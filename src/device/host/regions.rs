//! The memory that a checked launch may touch.
//!
//! An address alone does not tell which pointer it came from, and the next view of a buffer is
//! often another argument. So the kernel works on copies, each with a wide gap on both sides.

use std::ops::Range;
use std::ptr;

use super::super::backend::Memory;
use super::memory::Allocation;
use crate::Result;

/// The least and the most bytes of a gap. Nothing touches it, so it takes no memory.
const GAP: Range<usize> = 1 << 20..64 << 20;

/// A buffer or a local array.
pub(super) struct Region {
    pub name: String,
    pub addresses: Range<usize>,
    /// The size of its elements, or 0 if that is not known.
    pub element: usize,
    pub origin: Origin,
    pub written: bool,
    gap: usize,
    _memory: Option<Allocation>,
}

/// What a region stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The buffer at this address.
    Buffer(usize),
    /// The declaration in the text that has this offset.
    Declared(usize),
    /// A parameter's local memory.
    Parameter,
}

impl Region {
    /// A region over memory that is there already.
    pub fn over(name: &str, addresses: Range<usize>, origin: Origin, gap: usize) -> Self {
        let name = name.to_owned();
        Self { name, addresses, element: 0, origin, written: false, gap, _memory: None }
    }

    /// A region of new memory, which is aligned like its origin.
    pub fn apart(name: &str, bytes: usize, origin: Origin) -> Result<Self> {
        let gap = bytes.next_multiple_of(128).clamp(GAP.start, GAP.end);
        let memory = Allocation::new(bytes + 2 * gap + 128)?;
        let misalignment = if let Origin::Buffer(address) = origin { address % 128 } else { 0 };
        let start = memory.handle() + gap + misalignment;
        Ok(Self { _memory: Some(memory), ..Self::over(name, start..start + bytes, origin, gap) })
    }

    /// Fills a buffer's copy.
    ///
    /// # Safety
    /// The buffer is alive, and nothing else uses it.
    pub unsafe fn fetch(&self) {
        if let Origin::Buffer(buffer) = self.origin {
            // SAFETY: both are live and equally long.
            unsafe { ptr::copy(buffer as *const u8, self.start(), self.addresses.len()) };
        }
    }

    /// Stores a buffer's copy, if the kernel has changed it.
    ///
    /// # Safety
    /// As for `fetch`.
    pub unsafe fn store(&self) {
        if let (Origin::Buffer(buffer), true) = (self.origin, self.written) {
            // SAFETY: both are live and equally long.
            unsafe { ptr::copy(self.start(), buffer as *mut u8, self.addresses.len()) };
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.addresses.start as *mut u8
    }

    /// How far outside an address is, if it is near enough to have been meant for this region.
    pub fn distance(&self, address: usize) -> Option<usize> {
        let Range { start, end } = self.addresses;
        let distance = start.saturating_sub(address).max(address.saturating_sub(end));
        (distance <= self.gap).then_some(distance)
    }

    /// Says where an access that does not fit lies.
    pub fn describe(&self, address: usize, bytes: usize) -> String {
        let (name, len) = (&self.name, self.addresses.len());
        let offset = address.wrapping_sub(self.addresses.start) as isize;
        match self.element {
            0 => {
                format!("{bytes} bytes at offset {offset} of local `{name}`, which has {len} bytes")
            }
            element => {
                let first_outside = if offset < 0 { offset } else { offset.max(len as isize) };
                let index = first_outside.div_euclid(element as isize);
                format!("`{name}[{index}]`, but `{name}` has {} elements", len / element)
            }
        }
    }
}

/// Whether `bytes` from `address` on lie in the range.
pub(super) fn holds(range: &Range<usize>, address: usize, bytes: usize) -> bool {
    address >= range.start && address.checked_add(bytes).is_some_and(|end| end <= range.end)
}
