//! What a subcommand prints, and the exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

/// Bad input, or no such device: exit status 2, with the cause on standard error.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A [`Failure`] with more keys than `error` for `--json`.
#[derive(Debug, thiserror::Error)]
#[error("{summary}")]
pub struct Detailed {
    pub summary: String,
    /// An object.
    pub json: Value,
}

/// The result of a subcommand that ran.
pub struct Report {
    /// For `--json`: an object.
    pub json: Value,
    /// For people.
    pub text: String,
    /// `false` if it did not converge, or diverged: exit status 1.
    pub success: bool,
}

impl Report {
    pub fn new(json: Value, text: impl Into<String>) -> Self {
        Self { json, text: text.into(), success: true }
    }
}

/// `1 kernel`, or `2 kernels`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whether the command line has `--json`, for when it is not parsed.
pub fn json_is_asked() -> bool {
    std::env::args_os().any(|word| word == "--json")
}

/// Prints the outcome, and gives the exit status.
pub fn finish(outcome: Result<Report, Failure>, as_json: bool) -> ExitCode {
    let (output, status) = match outcome {
        Ok(report) => {
            (if as_json { report.json.to_string() } else { report.text }, u8::from(!report.success))
        }
        Err(failure) => {
            eprintln!("error: {failure}");
            if !as_json {
                return ExitCode::from(2);
            }
            let details = failure.downcast_ref::<Detailed>();
            let mut object = details.map_or(json!({}), |details| details.json.clone());
            object["error"] = failure.to_string().into();
            (object.to_string(), 2)
        }
    };
    match writeln!(io::stdout(), "{}", output.trim_end()) {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the result: {error}");
            ExitCode::from(2)
        }
        _ => ExitCode::from(status),
    }
}
