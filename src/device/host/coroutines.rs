//! Runs the work-items of a group in turns, from barrier to barrier. It serves checked code, and
//! CPUs for which `host_turns.h` has no switch of its own.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::super::host_abi::{Event, Turns, Worker};
use super::checked::Checker;
use super::scratch::Task;
use super::stacks::{ItemStack, Stacks};
use crate::Result;

/// Where a work-item has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stop {
    pub event: Event,
    pub detail: usize,
}

/// The work-items of one thread, with their stacks.
#[derive(Default)]
pub(super) struct Team {
    pub stacks: Stacks,
    /// Empty between runs.
    items: Vec<Coroutine<(), Stop, (), ItemStack>>,
    stops: Vec<Stop>,
}

// SAFETY: no coroutine outlasts `run`.
unsafe impl Send for Team {}

/// What `suspend` gets back from a kernel.
struct Context<'a> {
    yielder: &'a Yielder<(), Stop>,
    checker: Option<&'a Checker>,
    stack: Range<usize>,
}

impl Team {
    /// Runs the groups, with one coroutine for each local id. A task that needs none gets a single
    /// one, so that the checker can abandon it.
    ///
    /// # Safety
    /// As for `Scratch::run`, and the worker has the task's local memory.
    pub unsafe fn run(
        &mut self,
        task: &Task<'_>,
        worker: Worker,
        groups: Range<usize>,
        checker: Option<&Checker>,
    ) -> Result<()> {
        let (first, end) = (groups.start, groups.end);
        let ([nx, ny, nz], mut groups) = if task.turns != Turns::None {
            (task.launch.group, groups)
        } else {
            ([1; 3], first..first + 1)
        };
        let ids = (0..nz).flat_map(|z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])));
        for (item, &top) in ids.zip(self.stacks.tops(nx * ny * nz)?) {
            let stack = ItemStack { top };
            let (bounds, worker) = (stack.addresses(), &worker);
            let play = move |yielder: &Yielder<(), Stop>, ()| {
                let context = Context { yielder, checker, stack: bounds };
                let context = ptr::from_ref(&context).cast();
                let worker = Worker { item, suspend: Some(suspend), context, ..*worker };
                // SAFETY: the caller vouches for the task, and `context` suits `suspend`.
                unsafe { (task.runner)(task.launch, &worker, first, end) };
            };
            // SAFETY: the coroutine ends below, while all that it borrows is alive.
            self.items.push(unsafe { Coroutine::with_stack_unchecked(stack, play) });
        }
        let result = groups.try_for_each(|group| self.run_group(group, checker));
        for mut item in self.items.drain(..) {
            // SAFETY: the frames of a kernel own nothing, so they can be abandoned.
            unsafe { item.force_reset() };
        }
        result
    }

    /// Unless it is checked, a work-item that ends early holds no barrier up, as on a GPU.
    fn run_group(&mut self, group: usize, checker: Option<&Checker>) -> Result<()> {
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
            if let Some(checker) = checker {
                checker.after_round(group, &self.stops)?;
            }
            if !waiting {
                return Ok(());
            }
        }
    }
}

/// # Safety
/// `context` is that of the running coroutine, and the detail of a check is a request.
unsafe extern "C" fn suspend(context: *const c_void, event: Event, detail: *const c_void) {
    // SAFETY: the caller vouches for it.
    let context = unsafe { &*context.cast::<Context<'_>>() };
    if let (Event::Check, Some(checker)) = (event, context.checker) {
        // SAFETY: the caller vouches for the request, which it made on this stack.
        if unsafe { checker.allows(&mut *detail.cast_mut().cast(), &context.stack) } {
            return;
        }
    }
    context.yielder.suspend(Stop { event, detail: detail as usize });
}
