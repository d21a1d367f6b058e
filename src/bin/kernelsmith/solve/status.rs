//! One line of progress, on standard error if that is a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use kernelsmith::krylov::Progress;

use crate::report::Failure;

const STEPS: u64 = 100;

/// The line is wiped when this is dropped.
pub struct Status(ProgressBar);

impl Status {
    pub fn new(shown: bool) -> Result<Self, Failure> {
        let target =
            if shown { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let bar = ProgressBar::with_draw_target(Some(STEPS), target);
        let style = ProgressStyle::with_template("{bar:20} {msg}")?;
        Ok(Self(bar.with_style(style).with_finish(ProgressFinish::AndClear)))
    }

    pub fn is_seen(&self) -> bool {
        !self.0.is_hidden()
    }

    pub fn show(&self, text: &'static str) {
        self.0.set_message(text);
    }

    /// The bar is the share of the digits down to `tolerance` that have been gained.
    pub fn iterated(&self, Progress { iterations, residual, .. }: Progress, tolerance: f64) {
        self.0.set_position((STEPS as f64 * residual.ln() / tolerance.ln()) as u64);
        self.0.set_message(format!("iteration {iterations}, residual {residual:.1e}"));
    }
}
