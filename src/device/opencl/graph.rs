//! Recorded launches as a command buffer of `cl_khr_command_buffer`.
//!
//! The extension is provisional, and its copies and fills have changed their signatures. So only
//! sequences of launches become command buffers.

use std::any::Any;
use std::ffi::{CStr, c_void};
use std::mem::transmute_copy;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use opencl3::device::get_device_data;

use super::devices::Driver;
use super::program::Kernel;
use super::queue::{Queue, check};
use crate::Result;
use crate::device::backend::{Command, Graph};

type Handle = *mut c_void;
type Create = unsafe extern "system" fn(u32, *const Handle, *const u64, *mut i32) -> Handle;
type Use = unsafe extern "system" fn(Handle) -> i32;
type Enqueue =
    unsafe extern "system" fn(u32, *mut Handle, Handle, u32, *const Handle, *mut Handle) -> i32;
#[rustfmt::skip]
type Launch = unsafe extern "system" fn(
    Handle, Handle, *const u64, Handle, u32, *const usize, *const usize, *const usize, u32, *const u32, *mut u32, *mut Handle,
) -> i32;

/// The extension's calls, which each platform gives out itself.
#[derive(Clone, Copy)]
pub(super) struct Extension {
    create: Create,
    launch: Launch,
    finalize: Use,
    enqueue: Enqueue,
    release: Use,
}

impl Extension {
    /// The calls, if the device can queue a command buffer again while it is still running.
    pub fn find(queue: &Queue) -> Option<Self> {
        const CAPABILITIES: u32 = 0x12a9;
        const SIMULTANEOUS_USE: u64 = 1 << 2;
        let device = queue.found.device;
        // PoCL 3.1 replays a kernel with whatever arguments it has by then.
        if queue.found.driver == Driver::Pocl
            && device.driver_version().ok()?.split('.').next()?.parse::<u32>().ok()? < 5
        {
            return None;
        }
        device
            .extensions()
            .ok()?
            .split_whitespace()
            .find(|&name| name == "cl_khr_command_buffer")?;
        let capabilities =
            u64::from_ne_bytes(get_device_data(device.id(), CAPABILITIES).ok()?.try_into().ok()?);
        let platform = device.platform().ok().filter(|_| capabilities & SIMULTANEOUS_USE != 0)?;
        let find = |name: &CStr| {
            queue
                .loader
                .clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr())
                .filter(|found| !found.is_null())
        };
        // SAFETY: these are the functions' signatures.
        unsafe {
            Some(Self {
                create: transmute_copy(&find(c"clCreateCommandBufferKHR")?),
                launch: transmute_copy(&find(c"clCommandNDRangeKernelKHR")?),
                finalize: transmute_copy(&find(c"clFinalizeCommandBufferKHR")?),
                enqueue: transmute_copy(&find(c"clEnqueueCommandBufferKHR")?),
                release: transmute_copy(&find(c"clReleaseCommandBufferKHR")?),
            })
        }
    }

    /// A command buffer, if the commands are all launches and the driver takes them.
    pub fn record(self, queue: &Arc<Queue>, commands: &[Command]) -> Option<Replay> {
        /// `CL_COMMAND_BUFFER_FLAGS_KHR`, set for simultaneous use.
        const PROPERTIES: [u64; 3] = [0x1293, 1, 0];
        let launches = commands.iter().map(|command| match command {
            Command::Launch(launch) => {
                Some((launch, (&*launch.program as &dyn Any).downcast_ref::<Kernel>()?))
            }
            _ => None,
        });
        let launches = launches.collect::<Option<Vec<_>>>()?;
        // SAFETY: the queue is alive, and the properties end with 0.
        let raw = unsafe { (self.create)(1, &queue.commands.raw, PROPERTIES.as_ptr(), &mut 0) };
        let replay = (!raw.is_null()).then(|| Replay {
            calls: self,
            raw: raw as usize,
            queue: queue.clone(),
        })?;
        let mut last: Option<u32> = None;
        for (launch, kernel) in launches {
            let grid = &launch.grid;
            let (mut point, after) = (0, last.as_ref().map_or(null(), std::ptr::from_ref));
            let record = |kernel, range| {
                let (dimensions, group, waits) =
                    (grid.dimensions as u32, grid.group.as_ptr(), last.is_some().into());
                // SAFETY: the command takes the kernel's arguments as they are now.
                let status = unsafe {
                    (self.launch)(
                        raw,
                        null_mut(),
                        null(),
                        kernel,
                        dimensions,
                        null(),
                        range,
                        group,
                        waits,
                        after,
                        &mut point,
                        null_mut(),
                    )
                };
                check("clCommandNDRangeKernelKHR", Some(status))
            };
            kernel.with_arguments(grid, &launch.params(), record).ok()?;
            last = Some(point);
        }
        // SAFETY: the command buffer is alive.
        (unsafe { (self.finalize)(raw) } == 0).then_some(replay)
    }
}

/// A finalised command buffer.
pub(super) struct Replay {
    calls: Extension,
    raw: usize,
    queue: Arc<Queue>,
}

impl Graph for Replay {
    fn launch(&self) -> Result<()> {
        let _turn = self.queue.turn();
        // SAFETY: whoever made the command buffer keeps its commands valid.
        let status = unsafe {
            (self.calls.enqueue)(0, null_mut(), self.raw as Handle, 0, null(), null_mut())
        };
        check("clEnqueueCommandBufferKHR", Some(status))
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        let _ = self.queue.finish();
        // SAFETY: this is the command buffer's last use.
        unsafe { (self.calls.release)(self.raw as Handle) };
    }
}
