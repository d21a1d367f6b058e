//! The stacks of one thread's work-items.
//!
//! They share one mapping. With a guard page for each, large groups on many cores would pass the
//! system's limit on mappings; in its place the build refuses a kernel whose frames would not fit.

use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack, StackPointer};

use super::out_of_memory;
use crate::Result;
use crate::pages::{Pages, prefer};

/// The most private memory that the build allows, with room for `printf` and the checks. The odd
/// pages and cache lines spread the tops of the stacks over the sets of the TLB and the cache.
const STACK_BYTES: usize = (640 << 10) + 4096 + 5 * 64;

#[derive(Default)]
pub(super) struct Stacks {
    memory: Option<DefaultStack>,
    tops: Vec<usize>,
}

// SAFETY: between launches a stack is only memory.
unsafe impl Send for Stacks {}

impl Stacks {
    /// The tops of `count` stacks. They take room only as they are touched.
    pub fn tops(&mut self, count: usize) -> Result<&[usize]> {
        if count > self.tops.len() {
            let capacity = count.next_power_of_two();
            let bytes = capacity * STACK_BYTES;
            let memory = DefaultStack::new(bytes).map_err(|_| out_of_memory(bytes))?;
            let top = memory.base().get();
            prefer(Pages::Small, top - bytes..top);
            self.tops = (0..capacity).map(|index| top - index * STACK_BYTES).collect();
            self.memory = Some(memory);
        }
        Ok(&self.tops[..count])
    }
}

/// The stack below one of [`Stacks::tops`].
pub(super) struct ItemStack {
    pub top: usize,
}

impl ItemStack {
    pub fn addresses(&self) -> Range<usize> {
        self.top - STACK_BYTES..self.top
    }
}

// SAFETY: both ends are aligned and lie in the mapping, and no kernel's frames outgrow it.
unsafe impl Stack for ItemStack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.top).expect("nothing is mapped at address 0")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.addresses().start).expect("nothing is mapped at address 0")
    }
}
