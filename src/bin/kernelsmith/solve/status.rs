//! One line of progress, on standard error if that is a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use kernelsmith::krylov::Progress;

const PAUSE: Duration = Duration::from_millis(100);
const BAR: usize = 20;

/// The line is wiped when this is dropped.
pub struct Status {
    terminal: bool,
    /// The characters on the line.
    width: usize,
    /// When iterations were last shown.
    shown: Option<Instant>,
}

impl Status {
    pub fn new(shown: bool) -> Self {
        Self { terminal: shown && io::stderr().is_terminal(), width: 0, shown: None }
    }

    pub fn is_seen(&self) -> bool {
        self.terminal
    }

    pub fn show(&mut self, text: &str) {
        if self.terminal {
            let line = format!("\r{text:<0$}\r", self.width);
            // Progress that cannot be shown is no reason to stop.
            let _ = io::stderr().write_all(line.as_bytes());
            self.width = text.len();
        }
    }

    /// The bar is the share of the digits down to `tolerance` that have been gained.
    pub fn iterated(&mut self, Progress { iterations, residual, .. }: Progress, tolerance: f64) {
        if self.shown.is_none_or(|shown| shown.elapsed() >= PAUSE) {
            self.shown = Some(Instant::now());
            let done = ((BAR as f64 * residual.ln() / tolerance.ln()) as usize).min(BAR);
            let bar = "#".repeat(done);
            self.show(&format!("[{bar:<BAR$}] iteration {iterations}, residual {residual:.1e}"));
        }
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        self.show("");
    }
}
