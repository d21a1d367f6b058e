//! Recorded sequences as graphs, which start many kernels for the price of one.

use std::ptr;
use std::sync::{Arc, Mutex};

use super::api::call;
use super::bindings::{hipGraphExec_t, hipStream_t, hipStreamCaptureModeRelaxed};
use super::stream::Stream;
use crate::Result;
use crate::device::backend::Graph;
use crate::sync::lock;

/// A graph that is ready to launch.
pub(super) struct Replay {
    stream: Arc<Stream>,
    /// A `hipGraphExec_t`, which only one thread may use at a time.
    raw: Mutex<usize>,
}

impl Replay {
    /// Captures what `queue` puts on the stream that it is given. That stream is a private one, so
    /// other threads' work stays out of the graph.
    pub fn capture(
        stream: &Arc<Stream>,
        queue: impl FnOnce(hipStream_t) -> Result<()>,
    ) -> Result<Self> {
        let (api, _entered) = (stream.api, stream.enter()?);
        let private = stream.sibling()?;
        let (mut graph, mut raw) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the capture always ends, and its graph is destroyed once, after its last use.
        unsafe {
            call!(api, capture_begin(private.raw, hipStreamCaptureModeRelaxed))?;
            let queued = queue(private.raw);
            call!(api, capture_end(private.raw, &mut graph))?;
            let created = queued.and_then(|()| call!(api, replay_create(&mut raw, graph, 0)));
            let _ = call!(api, graph_destroy(graph));
            created?;
        }
        Ok(Self { stream: stream.clone(), raw: Mutex::new(raw as usize) })
    }
}

impl Graph for Replay {
    fn launch(&self) -> Result<()> {
        let _entered = self.stream.enter()?;
        let raw = lock(&self.raw);
        // SAFETY: whoever made the graph keeps its commands valid.
        unsafe { call!(self.stream.api, replay(*raw as hipGraphExec_t, self.stream.raw)) }
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        // Only CUDA promises to let a queued replay finish.
        if self.stream.api.cuda().is_none() {
            let _ = self.stream.synchronize();
        }
        // SAFETY: this is the graph's last use.
        let _ =
            unsafe { call!(self.stream.api, replay_destroy(*lock(&self.raw) as hipGraphExec_t)) };
    }
}
