//! Runs the work-items of a group in turns, from barrier to barrier.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::super::host_abi::{Event, Worker};
use super::out_of_memory;
use super::scratch::Task;
use crate::Result;

/// The most private memory that the build allows, and room for `printf` and the checks.
const STACK_BYTES: usize = (512 + 128) << 10;

/// Where a work-item has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stop {
    pub event: Event,
    pub detail: usize,
}

/// The work-items of one thread, with their stacks.
#[derive(Default)]
pub(super) struct Team {
    spare: Vec<ItemStack>,
    /// Empty between runs, like `stops`.
    items: Vec<Coroutine<(), Stop, (), ItemStack>>,
    stops: Vec<Stop>,
}

// SAFETY: no coroutine outlasts `run`, and a spare stack is only memory.
unsafe impl Send for Team {}

impl Team {
    /// Runs the groups, with one coroutine for each local id. After each round of turns, `inspect`
    /// sees where all have stopped.
    ///
    /// # Safety
    /// As for `Scratch::run`, and the worker has the task's local memory.
    pub unsafe fn run(
        &mut self,
        task: &Task<'_>,
        worker: Worker,
        groups: Range<usize>,
        mut inspect: impl FnMut(&[Stop]) -> Result<()>,
    ) -> Result<()> {
        let [nx, ny, nz] = task.launch.group;
        while self.spare.len() < nx * ny * nz {
            self.spare.push(ItemStack::new(self.spare.len())?);
        }
        let ids = (0..nz).flat_map(|z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])));
        let first_stack = self.spare.len() - nx * ny * nz;
        for (item, stack) in ids.zip(self.spare.drain(first_stack..)) {
            let (first, end) = (groups.start, groups.end);
            let play = move |yielder: &Yielder<(), Stop>, ()| {
                let context = ptr::from_ref(yielder).cast();
                let worker = Worker { item, suspend: Some(suspend), context, ..worker };
                // SAFETY: the caller vouches for the task, and `context` suits `suspend`.
                unsafe { (task.runner)(task.launch, &worker, first, end) };
            };
            // SAFETY: the coroutine ends below, while `task` is still borrowed.
            self.items.push(unsafe { Coroutine::with_stack_unchecked(stack, play) });
        }
        let result = groups.into_iter().try_for_each(|_| self.run_group(&mut inspect));
        self.stops.clear();
        for mut item in self.items.drain(..) {
            // SAFETY: the frames of a kernel own nothing, so they can be abandoned.
            unsafe { item.force_reset() };
            self.spare.push(item.into_stack());
        }
        result
    }

    /// A work-item that ends early holds no barrier up, as on a GPU.
    fn run_group(&mut self, inspect: &mut impl FnMut(&[Stop]) -> Result<()>) -> Result<()> {
        self.stops.clear();
        self.stops.resize(self.items.len(), Stop { event: Event::Barrier, detail: 0 });
        loop {
            let mut waiting = false;
            for (item, stop) in self.items.iter_mut().zip(&mut self.stops) {
                if stop.event == Event::Barrier {
                    *stop = match item.resume(()) {
                        CoroutineResult::Yield(stop) => stop,
                        CoroutineResult::Return(()) => Stop { event: Event::GroupDone, detail: 0 },
                    };
                    waiting |= stop.event == Event::Barrier;
                }
            }
            inspect(&self.stops)?;
            if !waiting {
                return Ok(());
            }
        }
    }
}

/// # Safety
/// `context` is the yielder of the running coroutine.
unsafe extern "C" fn suspend(context: *const c_void, event: Event, detail: *const c_void) {
    // SAFETY: the caller vouches for it.
    let yielder = unsafe { &*context.cast::<Yielder<(), Stop>>() };
    yielder.suspend(Stop { event, detail: detail as usize });
}

/// A stack whose top is shifted, so that the frames of a group spread over the cache's sets.
struct ItemStack {
    memory: DefaultStack,
    shift: usize,
}

impl ItemStack {
    fn new(index: usize) -> Result<Self> {
        let memory = DefaultStack::new(STACK_BYTES).map_err(|_| out_of_memory(STACK_BYTES))?;
        // Windows keeps its own record of where a stack starts.
        Ok(Self { memory, shift: if cfg!(windows) { 0 } else { index * 7 % 48 * 64 } })
    }
}

// SAFETY: it is the default stack with its guard page, less an aligned piece at the top.
unsafe impl Stack for ItemStack {
    fn base(&self) -> StackPointer {
        let base = self.memory.base();
        StackPointer::new(base.get() - self.shift).unwrap_or(base)
    }

    fn limit(&self) -> StackPointer {
        self.memory.limit()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        self.memory.teb_fields()
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, stack_limit: usize, guaranteed_stack_bytes: usize) {
        self.memory.update_teb_fields(stack_limit, guaranteed_stack_bytes);
    }
}
