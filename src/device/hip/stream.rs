//! A stream with its context, which everything made from it keeps alive.

use std::ffi::c_int;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use super::api::{Api, Extra, Pointer, call};
use super::bindings::{hipEvent_t, hipStream_t, hipStreamNonBlocking};
use crate::Result;
use crate::device::backend::{Mark, own_mark};

/// The device's one queue.
pub(super) struct Stream {
    pub api: &'static Api,
    pub device: c_int,
    pub raw: hipStream_t,
    /// The CUDA context, or on AMD the device's number.
    context: usize,
    owns_stream: bool,
    owns_context: bool,
}

// SAFETY: streams and contexts may be used from any thread, and from several at once.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

/// Gives the thread its earlier context back when dropped.
pub(super) struct Entered {
    api: &'static Api,
    earlier: Option<usize>,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if let Some(earlier) = self.earlier {
            let _ = set_current(self.api, earlier);
        }
    }
}

#[inline]
fn current(api: &Api) -> Result<usize> {
    let (mut context, mut device) = (ptr::null_mut(), 0);
    // SAFETY: each call writes one value.
    unsafe {
        match api.cuda() {
            Some(cuda) => call!(api, cuda.context_get(&mut context)).map(|()| context as usize),
            None => call!(api, current_device(&mut device)).map(|()| device as usize),
        }
    }
}

fn set_current(api: &Api, context: usize) -> Result<()> {
    // SAFETY: the context is a stream's, or was current a moment ago.
    unsafe {
        match &api.extra {
            Extra::Nvidia(cuda) => call!(api, cuda.context_set(context as Pointer)),
            Extra::Amd(amd, _) => call!(api, amd.set_device(context as c_int)),
        }
    }
}

impl Stream {
    /// A new stream in the device's primary context, which other CUDA libraries share.
    pub fn new(api: &'static Api, device: c_int) -> Result<Self> {
        let mut context = device as Pointer;
        if let Some(cuda) = api.cuda() {
            // SAFETY: the call writes one handle.
            unsafe { call!(api, cuda.context_retain(&mut context, device)) }?;
        }
        let context = context as usize;
        let mut stream = Self {
            api,
            device,
            raw: ptr::null_mut(),
            context,
            owns_stream: false,
            owns_context: true,
        };
        stream.create()?;
        Ok(stream)
    }

    /// Another stream in the same context, which it must not outlive.
    pub fn sibling(&self) -> Result<Self> {
        let mut stream = Self { owns_stream: false, owns_context: false, ..*self };
        stream.create()?;
        Ok(stream)
    }

    fn create(&mut self) -> Result<()> {
        let _entered = self.enter()?;
        // SAFETY: the call writes one handle.
        unsafe { call!(self.api, stream_create(&mut self.raw, hipStreamNonBlocking)) }?;
        self.owns_stream = true;
        Ok(())
    }

    /// Borrows a caller's stream. On AMD, and for a default stream, it belongs to the thread's
    /// current device.
    ///
    /// # Safety
    /// The stream and its context outlive the result.
    pub unsafe fn adopt(api: &'static Api, raw: hipStream_t) -> Result<Self> {
        let mut context = current(api)? as Pointer;
        if let Some(cuda) = api.cuda() {
            // SAFETY: the caller vouches for the stream.
            unsafe { call!(api, cuda.stream_context(raw, &mut context)) }?;
        }
        let context = context as usize;
        let mut stream =
            Self { api, device: 0, raw, context, owns_stream: false, owns_context: false };
        let _entered = stream.enter()?;
        // SAFETY: the call writes one integer.
        unsafe { call!(api, current_device(&mut stream.device)) }?;
        Ok(stream)
    }

    /// The CUDA context, or on AMD the device's number.
    pub fn context(&self) -> usize {
        self.context
    }

    /// Makes the context current on this thread, as nearly every call needs.
    #[inline]
    pub fn enter(&self) -> Result<Entered> {
        let (api, earlier) = (self.api, current(self.api)?);
        if earlier == self.context {
            return Ok(Entered { api, earlier: None });
        }
        set_current(api, self.context)?;
        // A thread that had no context keeps this one, which saves the switch next time.
        Ok(Entered { api, earlier: (earlier != 0 || api.cuda().is_none()).then_some(earlier) })
    }

    pub fn synchronize(&self) -> Result<()> {
        let _entered = self.enter()?;
        // SAFETY: the stream is alive.
        unsafe { call!(self.api, stream_synchronize(self.raw)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.owns_stream {
            let _ = self.synchronize();
            let _entered = self.enter();
            // SAFETY: the stream is ours, and this is its last use.
            let _ = unsafe { call!(self.api, stream_destroy(self.raw)) };
        }
        if let Some(cuda) = self.api.cuda().filter(|_| self.owns_context) {
            // SAFETY: `new` retained the context.
            let _ = unsafe { call!(self.api, cuda.context_release(self.device)) };
        }
    }
}

/// A place in the stream that the host can wait for.
pub(super) struct Event {
    stream: Arc<Stream>,
    raw: hipEvent_t,
}

// SAFETY: events may be used from any thread, and from several at once.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    /// An event at the end of the stream.
    pub fn record(stream: &Arc<Stream>, timed: bool) -> Result<Self> {
        const DISABLE_TIMING: u32 = 2;
        let _entered = stream.enter()?;
        let mut raw = ptr::null_mut();
        // SAFETY: the call writes one handle.
        unsafe {
            call!(stream.api, event_create(&mut raw, if timed { 0 } else { DISABLE_TIMING }))
        }?;
        let event = Self { stream: stream.clone(), raw };
        // SAFETY: both handles are alive.
        unsafe { call!(stream.api, event_record(raw, stream.raw)) }.map(|()| event)
    }

    /// Waits until the stream has passed the event.
    pub fn wait(&self) -> Result<()> {
        let _entered = self.stream.enter()?;
        // SAFETY: the event is alive.
        unsafe { call!(self.stream.api, event_synchronize(self.raw)) }
    }
}

impl Mark for Event {
    fn since(&self, earlier: &dyn Mark) -> Result<Duration> {
        let earlier: &Self = own_mark(earlier)?;
        let _entered = self.stream.enter()?;
        self.wait()?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive.
        unsafe { call!(self.stream.api, event_elapsed(&mut milliseconds, earlier.raw, self.raw)) }?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        // SAFETY: this is the event's last use; the driver keeps it until the stream has passed it.
        let _ = unsafe { call!(self.stream.api, event_destroy(self.raw)) };
    }
}
