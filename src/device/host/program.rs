//! Launches a compiled variant, on one thread or on all.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use arrayvec::ArrayVec;

use super::super::arguments::MAX_PARAMS;
use super::super::backend::{Grid, Param, Program, Source};
use super::super::host_abi::{HostKernel, Launch, Runner, Turns};
use super::machine::Vectors;
use super::scratch::{Scratch, Task};
use super::{MAX_GROUP_SIZE, Queue, address, checked, machine};
use crate::{Error, Result};

/// A launch that takes one thread less than this many seconds is not worth sharing.
const SMALL: f32 = 4e-6;

pub(super) struct HostProgram {
    queue: Arc<Queue>,
    name: String,
    kernel: &'static HostKernel,
    vectorized: Option<Runner>,
    /// Owns what `constant_addresses` points to.
    _constants: Vec<Box<[u8]>>,
    constant_addresses: Vec<usize>,
    pace: Pace,
}

impl HostProgram {
    pub fn new(queue: Arc<Queue>, source: &Source<'_>) -> Result<Self> {
        let kernel = source.variant.host.ok_or_else(|| Error::Kernel {
            kernel: source.name.to_owned(),
            problem: "this variant is for GPUs only: its spec says `host = \"none\"`".to_owned(),
        })?;
        let constants: Vec<Box<[u8]>> = source.constants.iter().map(|&c| c.into()).collect();
        let vectors = machine::vectors()?;
        Ok(Self {
            queue,
            name: source.name.to_owned(),
            kernel,
            vectorized: kernel.vectorized.copied().filter(|_| vectors > Vectors::Portable),
            constant_addresses: constants.iter().map(|bytes| bytes.as_ptr() as usize).collect(),
            _constants: constants,
            pace: Pace::default(),
        })
    }

    fn error(&self, problem: String) -> Error {
        Error::Kernel { kernel: self.name.clone(), problem }
    }

    /// Runs all groups. Which thread has which makes no difference to the result.
    ///
    /// # Safety
    /// As for `launch`.
    unsafe fn spread(&self, task: &Task<'_>, count: usize, group_size: usize) -> Result<()> {
        let pool = self.queue.pool;
        let scratch = &mut *self.queue.turn();
        // SAFETY: the caller vouches for the task, and every range below lies in `0..count`.
        let run =
            |scratch: &mut Scratch, groups: Range<usize>| unsafe { scratch.run(task, groups) };
        if count == 1 || pool.threads() == 1 {
            return run(scratch, 0..count);
        }

        // What looks small starts alone, and the time of a first part shows whether it is.
        let items = count.saturating_mul(group_size);
        let mut first = 0;
        if self.pace.seconds(items) < SMALL {
            first = count.div_ceil(8);
            let start = Instant::now();
            run(scratch, 0..first)?;
            self.pace.record(items, first * group_size, start);
            if self.pace.seconds(items) < 2.0 * SMALL {
                return run(scratch, first..count);
            }
        }

        let failure = OnceLock::new();
        let timed = first == 0;
        pool.run(scratch, first..count, &|scratch, groups| {
            let start = (timed && groups.start == 0).then(Instant::now);
            let done = groups.len() * group_size;
            if let Err(error) = run(scratch, groups) {
                let _ = failure.set(error);
            }
            if let Some(start) = start {
                self.pace.record(items, done, start);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

impl Program for HostProgram {
    fn max_group_size(&self) -> usize {
        MAX_GROUP_SIZE
    }

    fn local_memory(&self) -> usize {
        *self.kernel.local_bytes
    }

    unsafe fn launch(&self, grid: &Grid, params: &[Param<'_>]) -> Result<()> {
        let count = grid.groups.iter().try_fold(1_usize, |count, &along| count.checked_mul(along));
        let count =
            count.ok_or_else(|| self.error("it has too many groups to count".to_owned()))?;
        let mut addresses = ArrayVec::<*const u8, MAX_PARAMS>::new();
        let mut dynamic_bytes = 0;
        for param in params {
            let pointer = match param {
                Param::Value(bytes) => bytes.as_ptr(),
                Param::Buffer(span) => address(*span) as *const u8,
                Param::Local { offset, bytes } => {
                    dynamic_bytes = *offset as usize + *bytes as usize;
                    ptr::from_ref(offset).cast()
                }
            };
            addresses.push(pointer);
        }
        let launch = Launch {
            groups: grid.groups,
            group: grid.group,
            dimensions: grid.dimensions,
            params: addresses.as_ptr(),
            constants: self.constant_addresses.as_ptr().cast(),
        };
        let group_size: usize = grid.group.iter().product();
        let narrow = grid.groups[0] * grid.group[0] < 1 << 30;
        let dynamic_offset = self.local_memory().next_multiple_of(128);
        let task = Task {
            runner: self.vectorized.filter(|_| narrow).unwrap_or(self.kernel.portable),
            launch: &launch,
            turns: if group_size > 1 { self.kernel.turns } else { Turns::None },
            dynamic_offset,
            local_bytes: dynamic_offset + dynamic_bytes,
        };
        if let Some(checks) = self.kernel.checks {
            let scratch = &mut *self.queue.turn();
            // SAFETY: the caller vouches for the types and spans, and the code checks the rest.
            return unsafe { checked::run(&self.name, checks, scratch, &task, params, count) };
        }
        // SAFETY: the caller vouches for the parameters and the grid.
        unsafe { self.spread(&task, count, group_size) }
    }
}

/// The seconds that a work-item took when it was last timed, as the bits of an `f32`. There is one
/// figure for each power of two of work-items, since those of a strided kernel differ in length.
struct Pace([AtomicU32; 32]);

impl Default for Pace {
    /// Until a launch is timed, it counts as large.
    fn default() -> Self {
        Self(std::array::from_fn(|_| AtomicU32::new(SMALL.to_bits())))
    }
}

impl Pace {
    fn figure(&self, items: usize) -> &AtomicU32 {
        &self.0[items.ilog2().min(31) as usize]
    }

    /// How long one thread would take for a launch.
    fn seconds(&self, items: usize) -> f32 {
        f32::from_bits(self.figure(items).load(Ordering::Relaxed)) * items as f32
    }

    /// Notes that `done` of a launch's `items` have run since `start`.
    fn record(&self, items: usize, done: usize, start: Instant) {
        let each = start.elapsed().as_secs_f32() / done as f32;
        self.figure(items).store(each.to_bits(), Ordering::Relaxed);
    }
}
