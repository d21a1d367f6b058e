//! Recorded sequences of launches, copies and fills.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use super::Device;
use super::backend::{Command, Graph};
use super::region::Allocation;
use crate::{Error, Result};

/// Launches, copies and fills that were recorded once, and replay with little overhead: as a graph
/// where the driver has them. Made by [`Device::record`].
pub struct Sequence {
    // Dropped first, since it points into what `recording` keeps alive.
    graph: Option<Box<dyn Graph>>,
    recording: Recording,
}

struct Recording {
    commands: Vec<Command>,
    allocations: Vec<Arc<Allocation>>,
    device: Device,
}

thread_local! {
    /// This thread's open recordings, the innermost last.
    static OPEN: RefCell<Vec<Recording>> = const { RefCell::new(Vec::new()) };
}

/// Closes the innermost recording, also in a panic.
struct Closer;

impl Drop for Closer {
    fn drop(&mut self) {
        drop(OPEN.with_borrow_mut(Vec::pop));
    }
}

impl Device {
    /// Records what `work` queues on this device from this thread, in place of running it.
    ///
    /// The sequence keeps the buffers' memory alive, and freezes scalar arguments. New buffers may be
    /// made while recording, and are filled at once. Waiting for the device, and reading or writing a
    /// buffer from the host, are errors. The conditions of an `unsafe` launch must hold at each replay.
    ///
    /// ```
    /// let device = kernelsmith::Device::best()?;
    /// let (mut from, mut to) = (device.zeros::<u32>(2)?, device.zeros::<u32>(2)?);
    /// let copy = device.record(|| to.copy_from(&from))?;
    /// from.write(&[4, 5])?;
    /// copy.replay()?;
    /// assert_eq!(to.to_vec()?, [4, 5]);
    /// # Ok::<(), kernelsmith::Error>(())
    /// ```
    pub fn record(&self, work: impl FnOnce() -> Result<()>) -> Result<Sequence> {
        let mut recording = Recording::new(self);
        OPEN.with_borrow_mut(|open| open.push(Recording::new(self)));
        let closer = Closer;
        work()?;
        self.with_recording(|open| std::mem::swap(open, &mut recording));
        drop(closer);
        recording.finish()
    }

    /// Whether this thread is inside [`record`](Self::record) on this device.
    pub fn is_recording(&self) -> bool {
        self.with_recording(|_| ())
    }

    /// Calls `change` on this thread's innermost recording of this device, if there is one.
    fn with_recording(&self, change: impl FnOnce(&mut Recording)) -> bool {
        OPEN.try_with(|open| {
            open.borrow_mut().iter_mut().rfind(|open| open.device == *self).map(change).is_some()
        })
        .unwrap_or(false)
    }

    /// Adds a command to the open recording. Without one, says `false`: the caller runs it.
    pub(super) fn try_record<'a>(
        &self,
        command: impl FnOnce() -> Command,
        allocations: impl IntoIterator<Item = &'a Arc<Allocation>>,
    ) -> bool {
        self.with_recording(|open| {
            open.commands.push(command());
            open.allocations.extend(allocations.into_iter().cloned());
        })
    }

    pub(super) fn refuse_while_recording(&self, action: &str) -> Result<()> {
        match self.is_recording() {
            true => Err(Error::Invalid(format!(
                "cannot {action} while recording: nothing runs until the replay"
            ))),
            false => Ok(()),
        }
    }
}

impl Recording {
    fn new(device: &Device) -> Self {
        Self { commands: Vec::new(), allocations: Vec::new(), device: device.clone() }
    }

    fn finish(mut self) -> Result<Sequence> {
        self.allocations.sort_unstable_by_key(Arc::as_ptr);
        self.allocations.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let graph = match self.commands.is_empty() {
            true => None,
            // SAFETY: each command was checked when it was recorded, and the sequence holds its memory.
            false => unsafe { self.device.backend().graph(&self.commands) }?,
        };
        Ok(Sequence { graph, recording: self })
    }
}

impl Sequence {
    /// Queues everything that was recorded. Inside another recording, it becomes part of that one.
    pub fn replay(&self) -> Result<()> {
        let Recording { commands, allocations, device } = &self.recording;
        let nested = device.with_recording(|open| {
            open.commands.extend_from_slice(commands);
            open.allocations.extend_from_slice(allocations);
        });
        if nested {
            return Ok(());
        }
        let profiling = device.profiler().is_on();
        if let Some(graph) = self.graph.as_ref().filter(|_| !profiling) {
            return graph.launch();
        }
        // SAFETY: each command was checked when it was recorded, and the sequence holds its memory.
        commands.iter().try_for_each(|command| unsafe {
            match command {
                Command::Launch(launch) => {
                    let queue = || launch.program.launch(&launch.grid, &launch.params());
                    if profiling { device.profiled(launch.call, queue) } else { queue() }
                }
                Command::Copy { from, to } => device.backend().copy(*from, *to),
                Command::Fill { to, pattern } => device.backend().fill(*to, pattern),
            }
        })
    }

    /// The number of launches, copies and fills.
    pub fn len(&self) -> usize {
        self.recording.commands.len()
    }

    /// Whether nothing was recorded.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it replays as a graph of the driver's, and not as a loop.
    pub fn is_graph(&self) -> bool {
        self.graph.is_some()
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sequence({} commands on {})", self.len(), self.recording.device)
    }
}
