//! What a thread keeps from launch to launch in order to run groups.

use std::ops::Range;
use std::ptr;

use super::super::backend::Memory;
use super::super::host_abi::{Launch, Runner, Turns, Worker};
use super::coroutines::Team;
use super::memory::Allocation;
use crate::Result;

/// Local memory and stacks. Both only grow, so only a first launch allocates.
#[derive(Default)]
pub(super) struct Scratch {
    local: Option<(Allocation, usize)>,
    pub team: Team,
}

/// A launch that is ready to run.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub runner: Runner,
    pub launch: &'a Launch,
    pub turns: Turns,
    /// Where the parameters' local memory starts, after that of the text.
    pub dynamic_offset: usize,
    /// All of the local memory.
    pub local_bytes: usize,
}

impl Scratch {
    /// A worker with local memory for the task.
    pub fn worker(&mut self, task: &Task<'_>) -> Result<Worker> {
        if task.local_bytes > self.local.as_ref().map_or(0, |(_, bytes)| *bytes) {
            let bytes = task.local_bytes.next_power_of_two();
            self.local = Some((Allocation::new(bytes)?, bytes));
        }
        let local = self.local.as_ref().map_or(0, |(block, _)| block.handle()) as *mut u8;
        let dynamic_local = local.wrapping_add(task.dynamic_offset);
        let (context, stacks) = (ptr::null(), ptr::null());
        Ok(Worker { local, dynamic_local, item: [0; 3], suspend: None, context, stacks })
    }

    /// Runs some groups of a task.
    ///
    /// # Safety
    /// As for `Program::launch`, and the groups are the launch's.
    pub unsafe fn run(&mut self, task: &Task<'_>, groups: Range<usize>) -> Result<()> {
        let mut worker = self.worker(task)?;
        match task.turns {
            Turns::None => {}
            Turns::Own => {
                worker.stacks = self.team.stacks.tops(task.launch.group.iter().product())?.as_ptr();
            }
            // SAFETY: the caller vouches for the task, and the worker has its local memory.
            Turns::Coroutines => return unsafe { self.team.run(task, worker, groups, None) },
        }
        // SAFETY: as above, and such a runner does not suspend.
        unsafe { (task.runner)(task.launch, &worker, groups.start, groups.end) };
        Ok(())
    }
}
