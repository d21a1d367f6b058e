//! Bounds on the work of rendering, and on its output.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use handlebars::{Output, RenderError, RenderErrorReason};
use serde_json::Value;

use super::super::files::MAX_BYTES;

/// The most steps in rendering one template. A step is a call of a helper or a partial, or a round of a loop.
const MAX_STEPS: usize = 500_000;
/// Copying this many list items, or bytes of strings, counts as a step too.
const ITEMS_IN_A_STEP: usize = 8;

/// What a renderer's helpers have spent on one template. Clones share it.
#[derive(Clone)]
pub(super) struct Budget {
    steps: Arc<AtomicUsize>,
    /// Set for the whole run once a template passes a limit.
    overrun: Arc<AtomicBool>,
}

impl Budget {
    pub fn new(overrun: &Arc<AtomicBool>) -> Self {
        Self { steps: Arc::default(), overrun: Arc::clone(overrun) }
    }

    /// Starts on another template.
    pub fn reset(&self) {
        self.steps.store(0, Relaxed);
    }

    /// Counts a step that copies these values.
    pub fn spend<'a>(
        &self,
        copied: impl IntoIterator<Item = &'a Value>,
    ) -> Result<(), RenderError> {
        let cost = 1 + copied.into_iter().map(items).sum::<usize>() / ITEMS_IN_A_STEP;
        if self.steps.fetch_add(cost, Relaxed) + cost <= MAX_STEPS {
            return Ok(());
        }
        let problem =
            format!("the template takes more than {MAX_STEPS} steps, or builds values that large");
        Err(RenderErrorReason::IOError(self.refuse(problem)).into())
    }

    /// Passes text on to `out`, up to [`MAX_BYTES`].
    pub fn limit<'a>(&'a self, out: &'a mut dyn Output) -> impl Output + 'a {
        Limited { budget: self, out, bytes: 0 }
    }

    fn refuse(&self, problem: String) -> io::Error {
        self.overrun.store(true, Relaxed);
        io::Error::other(problem)
    }
}

fn items(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len(),
        Value::Array(all) => all.iter().map(items).sum(),
        Value::Object(all) => all.iter().map(|(key, value)| key.len() + items(value)).sum(),
        _ => 0,
    }
}

struct Limited<'a> {
    budget: &'a Budget,
    out: &'a mut dyn Output,
    bytes: usize,
}

impl Output for Limited<'_> {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            return Err(self
                .budget
                .refuse(format!("the template renders to more than {} MiB", MAX_BYTES >> 20)));
        }
        self.out.write(text)
    }
}
