//! A command queue with its context, which everything made from it keeps alive.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use cl3::OpenClRuntime;
use opencl3::command_queue::{
    self as queues, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE,
};
use opencl3::context::context as contexts;
use opencl3::device::Device;
use opencl3::error_codes::{CL_SUCCESS, DLOPEN_FUNCTION_NOT_AVAILABLE, error_text};
use opencl3::event::Event;
use opencl3::types::{cl_event, cl_int};

use super::devices::{self, Driver, Found};
use crate::device::backend::{Mark, own_mark};
use crate::sync::lock;
use crate::{Error, Result};

/// Names the call that gave a status.
pub(super) fn failed(call: &'static str) -> impl Fn(cl_int) -> Error {
    move |status| Error::Driver { call, message: format!("{} ({status})", error_text(status)) }
}

/// Calls the loader directly, since the wrappers make an event for each command.
macro_rules! call {
    ($queue:expr, $call:ident($($arg:expr),* $(,)?)) => {{
        let _turn = $queue.turn();
        $crate::device::opencl::queue::check(stringify!($call), $queue.loader.$call($($arg),*))
    }};
}

/// Queues a command that waits for no event and makes none.
macro_rules! enqueue {
    ($queue:expr, $call:ident($($arg:expr),*)) => {
        $crate::device::opencl::queue::call!(
            $queue,
            $call($queue.commands.raw, $($arg,)* 0, std::ptr::null(), std::ptr::null_mut())
        )
    };
}
pub(super) use {call, enqueue};

#[inline]
pub(super) fn check(call: &'static str, status: Option<cl_int>) -> Result<()> {
    match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        CL_SUCCESS => Ok(()),
        status => Err(failed(call)(status)),
    }
}

/// One reference to an OpenCL object.
pub(super) struct Owned {
    pub raw: *mut c_void,
    release: unsafe fn(*mut c_void) -> Result<(), cl_int>,
}

// SAFETY: OpenCL's calls are thread-safe, except on kernels, which stand behind a mutex.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// # Safety
    /// The caller gives up one reference to `raw`, and `release` is the call that drops it.
    pub unsafe fn new(
        raw: *mut c_void,
        release: unsafe fn(*mut c_void) -> Result<(), cl_int>,
    ) -> Self {
        Self { raw, release }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the reference is ours; queued commands hold their own.
        let _ = unsafe { (self.release)(self.raw) };
    }
}

/// The device's one queue.
pub(super) struct Queue {
    pub loader: &'static OpenClRuntime,
    pub found: Found,
    pub commands: Owned,
    /// For a caller's queue without profiling, a second one that takes its time stamps.
    clock: Option<Owned>,
    pub context: Owned,
    /// How often a buffer was released. After that, its handle may come to name another one.
    pub releases: AtomicU64,
    turn: Mutex<()>,
}

impl Queue {
    /// A new context and queue.
    pub fn new(found: &Found) -> Result<Self> {
        let context =
            contexts::create_context(&[found.device.id()], ptr::null(), None, ptr::null_mut());
        // SAFETY: the context is new.
        let context = unsafe {
            Owned::new(context.map_err(failed("clCreateContext"))?, contexts::release_context)
        };
        Self::assemble(found.clone(), profiling_queue(&context, found.device)?, None, context)
    }

    /// Shares a caller's queue.
    ///
    /// # Safety
    /// `raw` is a live queue, or null.
    pub unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        let listed = devices::find()?;
        if raw.is_null() {
            return Err(Error::Invalid("the OpenCL queue is null".into()));
        }
        let ask = |name| {
            queues::get_command_queue_info(raw, name).map_err(failed("clGetCommandQueueInfo"))
        };
        let properties = ask(queues::CL_QUEUE_PROPERTIES)?.to_ulong();
        if properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            return Err(Error::Invalid(
                "the OpenCL queue runs out of order; a device needs an in-order queue".into(),
            ));
        }
        let device = Device::new(ask(queues::CL_QUEUE_DEVICE)?.to_ptr() as _);
        let context = ask(queues::CL_QUEUE_CONTEXT)?.to_ptr() as *mut c_void;
        let found = match listed.iter().find(|found| found.device.id() == device.id()) {
            Some(found) => found.clone(),
            // A sub-device is in no list.
            None => {
                devices::describe(device).map_err(|error| failed("clGetDeviceInfo")(error.0))?
            }
        };
        // SAFETY: both are alive, and each is owned once it is retained.
        let (context, commands) = unsafe {
            contexts::retain_context(context).map_err(failed("clRetainContext"))?;
            let context = Owned::new(context, contexts::release_context);
            queues::retain_command_queue(raw).map_err(failed("clRetainCommandQueue"))?;
            (context, Owned::new(raw, queues::release_command_queue))
        };
        let clock = (properties & CL_QUEUE_PROFILING_ENABLE == 0)
            .then(|| profiling_queue(&context, device));
        Self::assemble(found, commands, clock.transpose()?, context)
    }

    fn assemble(
        found: Found,
        commands: Owned,
        clock: Option<Owned>,
        context: Owned,
    ) -> Result<Self> {
        let loader =
            cl3::load_library().as_ref().map_err(|error| Error::NoDevice(error.to_string()))?;
        Ok(Self {
            loader,
            found,
            commands,
            clock,
            context,
            releases: AtomicU64::new(0),
            turn: Mutex::default(),
        })
    }

    /// Keeps other threads out of the driver. Whatever the standard says, Oclgrind and NVIDIA's
    /// driver crash when threads share a queue.
    #[inline]
    pub fn turn(&self) -> MutexGuard<'_, ()> {
        static OCLGRIND: Mutex<()> = Mutex::new(());
        lock(if self.found.driver == Driver::Oclgrind { &OCLGRIND } else { &self.turn })
    }

    pub fn finish(&self) -> Result<()> {
        call!(self, clFinish(self.commands.raw))
    }

    /// Queues a marker.
    pub fn marker(self: &Arc<Self>) -> Result<Marker> {
        self.marker_on(&self.commands, None)
    }

    /// Queues a marker whose time can be read.
    pub fn stamp(self: &Arc<Self>) -> Result<Marker> {
        let marker = self.marker()?;
        match &self.clock {
            Some(clock) => self.marker_on(clock, Some(&marker.event.get())),
            None => Ok(marker),
        }
    }

    fn marker_on(self: &Arc<Self>, queue: &Owned, after: Option<&cl_event>) -> Result<Marker> {
        let (count, after) = (after.is_some().into(), after.map_or(ptr::null(), ptr::from_ref));
        let mut event = ptr::null_mut();
        call!(self, clEnqueueMarkerWithWaitList(queue.raw, count, after, &mut event))?;
        let marker = Marker { event: Event::new(event), queue: self.clone() };
        call!(self, clFlush(queue.raw)).map(|()| marker)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // A driver whose threads still work when the process ends may crash it.
        let _ = self.finish();
    }
}

pub(super) fn profiling_queue(context: &Owned, device: Device) -> Result<Owned> {
    // SAFETY: the device is one of the context's, and the queue is new.
    unsafe {
        let queue =
            queues::create_command_queue(context.raw, device.id(), CL_QUEUE_PROFILING_ENABLE);
        Ok(Owned::new(
            queue.map_err(failed("clCreateCommandQueue"))?,
            queues::release_command_queue,
        ))
    }
}

/// A place in the queue that the host can wait for.
pub(super) struct Marker {
    event: Event,
    queue: Arc<Queue>,
}

impl Marker {
    pub fn wait(&self) -> Result<()> {
        call!(self.queue, clWaitForEvents(1, &self.event.get()))
    }

    fn nanoseconds(&self) -> Result<u64> {
        self.wait()?;
        self.event
            .profiling_command_end()
            .map_err(|error| failed("clGetEventProfilingInfo")(error.0))
    }
}

impl Mark for Marker {
    fn since(&self, earlier: &dyn Mark) -> Result<Duration> {
        let earlier: &Self = own_mark(earlier)?;
        Ok(Duration::from_nanos(self.nanoseconds()?.saturating_sub(earlier.nanoseconds()?)))
    }
}
