//! What a back end provides. Everything above this file is the same for all of them.
//!
//! Each back end has one in-order queue and may be called from any thread. The layer above checks
//! all bounds and skips empty work, so no span, grid or allocation that arrives here is empty.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use arrayvec::ArrayVec;

use super::DeviceInfo;
use super::definition::Variant;
use crate::limits::PARAMETERS;
use crate::{Error, Result};

/// A device's driver, with its queue.
pub(crate) trait Backend: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// The bytes that can still be allocated, as well as the driver can tell.
    fn free_memory(&self) -> Result<u64>;

    /// Memory with any contents, aligned to at least 128 bytes.
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>>;

    /// Copies from the host, in queue order. `from` is free again on return.
    ///
    /// # Safety
    /// `to` lies in live memory of this device and is as long as `from`.
    unsafe fn write(&self, to: Span, from: &[u8]) -> Result<()>;

    /// Copies to the host, in queue order, and waits for it.
    ///
    /// # Safety
    /// `from` lies in live memory of this device and is as long as `to`.
    unsafe fn read(&self, from: Span, to: &mut [u8]) -> Result<()>;

    /// Queues a copy.
    ///
    /// # Safety
    /// Both spans lie in live memory of this device, are equally long and do not overlap.
    unsafe fn copy(&self, from: Span, to: Span) -> Result<()>;

    /// Queues a fill with copies of `pattern`, which may have any length.
    ///
    /// # Safety
    /// `to` lies in live memory of this device, and its offset and length are multiples of the
    /// pattern's length.
    unsafe fn fill(&self, to: Span, pattern: &[u8]) -> Result<()>;

    /// Compiles a variant, or takes it from the program cache.
    fn load(&self, source: &Source<'_>) -> Result<Arc<dyn Program>>;

    /// Turns commands into a graph of the driver's, without running them. With `None`, the caller
    /// replays them one by one.
    ///
    /// # Safety
    /// Each command meets the conditions of its own call, for as long as the graph lives.
    unsafe fn graph(&self, _commands: &[Command]) -> Result<Option<Box<dyn Graph>>> {
        Ok(None)
    }

    /// Another queue that can reach this one's memory, and must not outlive it. `None` if no work is
    /// ever left waiting in this one.
    #[cfg(feature = "lbm")]
    fn sibling(&self) -> Result<Option<Box<dyn Backend>>> {
        Ok(None)
    }

    /// Queues a time stamp.
    fn mark(&self) -> Result<Box<dyn Mark>>;

    /// Waits for the queue to empty, and reports any fault.
    fn synchronize(&self) -> Result<()>;
}

/// An allocation. It keeps what it needs of its back end alive, and dropping it while queued work
/// uses it is safe.
pub(crate) trait Memory: Send + Sync {
    /// The host address, device address or `cl_mem`.
    fn handle(&self) -> usize;
}

/// A compiled variant. Dropping it while a launch is queued is safe.
pub(crate) trait Program: Any + Send + Sync {
    /// The most work-items in a group of this program.
    fn max_group_size(&self) -> usize;

    /// The bytes of local memory that the program declares itself.
    fn local_memory(&self) -> usize;

    /// Queues a launch, without allocating.
    ///
    /// # Safety
    /// `params` match the kernel's signature, the grid and local memory are within the device's
    /// limits, and the kernel stays inside live memory of this device.
    unsafe fn launch(&self, grid: &Grid, params: &[Param<'_>]) -> Result<()>;
}

/// Recorded commands in the driver's own form. Dropping it while a replay is queued is safe.
pub(crate) trait Graph: Send + Sync {
    /// Queues all of the commands.
    fn launch(&self) -> Result<()>;
}

/// A time stamp in the queue.
pub(crate) trait Mark: Any + Send + Sync {
    /// Waits until the queue has passed this mark, and gives the device's time since `earlier`, a
    /// mark of the same device.
    fn since(&self, earlier: &dyn Mark) -> Result<Duration>;
}

/// The argument of [`Mark::since`], as the back end's own type.
pub(super) fn own_mark<M: Mark>(mark: &dyn Mark) -> Result<&M> {
    let own = (mark as &dyn Any).downcast_ref();
    own.ok_or_else(|| Error::Invalid("the time stamps are from different devices".into()))
}

/// A range of bytes in an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    /// From [`Memory::handle`].
    pub handle: usize,
    pub offset: usize,
    pub bytes: usize,
}

/// The shape of a launch. Dimensions past `dimensions` are 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub dimensions: usize,
    pub groups: [usize; 3],
    pub group: [usize; 3],
}

/// One parameter of the kernel as it is written in OpenCL C.
///
/// The `.cl` rendering follows its last parameter with a `ulong` for each buffer, in order: the
/// span's offset in bytes. The `.hip` rendering takes a buffer as a pointer, and local memory as a
/// `uint`: its offset in the launch's one block of dynamic local memory.
#[derive(Clone, Copy, Debug)]
// With a narrower tag, copies straddle the stores that wrote it, and stall every launch.
#[repr(usize)]
pub(crate) enum Param<'a> {
    /// The bytes of a value, at any alignment.
    Value(&'a [u8]),
    /// A buffer. Here alone the span may be empty; its handle is still a live allocation.
    Buffer(Span),
    /// Local memory of at least one byte. Offsets ascend, each aligned for its element type.
    Local { offset: u32, bytes: u32 },
}

/// A variant to compile.
pub(crate) struct Source<'a> {
    /// The kernel's name in messages, such as `blas::axpy`.
    pub name: &'a str,
    /// The kernel function's name in the source.
    pub entry: &'a str,
    pub variant: &'static Variant,
    /// Whether the compiler may fuse `a * b + c`.
    pub contract: bool,
    /// The group size that the source demands, if it does.
    pub group: Option<[usize; 3]>,
    /// The groups that must fit one multiprocessor. The `.hip` text says so itself.
    pub groups_per_unit: Option<usize>,
    /// The `#define` lines, constants among them, that go before the variant's text.
    pub preamble: &'a str,
    /// The bytes of each constant's value, in the kernel's order: for `host`.
    pub constants: &'a [&'a [u8]],
}

/// A recorded step. Its sequence keeps the memory alive.
#[derive(Clone)]
pub(crate) enum Command {
    Launch(Launch),
    Copy { from: Span, to: Span },
    Fill { to: Span, pattern: Box<[u8]> },
}

/// A recorded launch, with its own copy of the values.
#[derive(Clone)]
pub(crate) struct Launch {
    pub program: Arc<dyn Program>,
    pub grid: Grid,
    params: Box<[Frozen]>,
    pub call: Call,
}

#[derive(Clone)]
enum Frozen {
    Value(Box<[u8]>),
    Buffer(Span),
    Local { offset: u32, bytes: u32 },
}

impl Launch {
    pub fn new(program: &Arc<dyn Program>, grid: Grid, params: &[Param<'_>], call: Call) -> Self {
        let params = params.iter().map(|param| match *param {
            Param::Value(bytes) => Frozen::Value(bytes.into()),
            Param::Buffer(span) => Frozen::Buffer(span),
            Param::Local { offset, bytes } => Frozen::Local { offset, bytes },
        });
        Self { program: Arc::clone(program), grid, params: params.collect(), call }
    }

    /// The parameters, as [`Program::launch`] takes them.
    pub fn params(&self) -> ArrayVec<Param<'_>, PARAMETERS> {
        let params = self.params.iter().map(|param| match *param {
            Frozen::Value(ref bytes) => Param::Value(bytes),
            Frozen::Buffer(span) => Param::Buffer(span),
            Frozen::Local { offset, bytes } => Param::Local { offset, bytes },
        });
        params.collect()
    }
}

/// What a profile says of one launch, besides its time.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub kernel: &'static str,
    pub variant: &'static [&'static str],
    pub bytes: u64,
}

/// Refuses to wrap more `bytes` than there is `room` for.
pub(super) fn check_room(bytes: usize, room: usize) -> Result<()> {
    match bytes <= room {
        true => Ok(()),
        false => {
            Err(Error::Invalid(format!("cannot wrap {bytes} bytes: the memory holds only {room}")))
        }
    }
}
