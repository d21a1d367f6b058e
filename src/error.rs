//! The error of everything that happens at run time.

use std::fmt;
use std::path::PathBuf;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device that was asked for does not exist, or its driver is missing.
    #[error("{0}")]
    NoDevice(String),
    /// A driver refused a call, or reported a fault of the device.
    #[error("{call} failed: {message}")]
    Driver {
        /// The driver's function.
        call: &'static str,
        /// The driver's name for the failure.
        message: String,
    },
    /// An allocation does not fit the device.
    #[error("cannot allocate {bytes} bytes on {device}")]
    OutOfMemory {
        /// The device's name.
        device: String,
        /// The size that was asked for.
        bytes: u128,
    },
    /// The device's compiler refused a kernel.
    #[error("kernel `{kernel}` does not compile:\n{log}")]
    Compile {
        /// The kernel's name.
        kernel: String,
        /// What the compiler said.
        log: String,
    },
    /// A kernel cannot be loaded or launched as asked, or went wrong as it ran.
    #[error("kernel `{kernel}`: {problem}")]
    Kernel {
        /// The kernel's name.
        kernel: String,
        /// The cause.
        problem: String,
    },
    /// One argument of a launch is wrong. Nothing has run.
    #[error("kernel `{kernel}`, argument `{argument}`: {problem}")]
    Argument {
        /// The kernel's name.
        kernel: String,
        /// The argument's name.
        argument: String,
        /// The cause.
        problem: String,
    },
    /// A flow blew up.
    #[error(
        "the flow blew up by step {step}, at cell {cell:?}; lower its speeds, or raise the viscosity or the resolution"
    )]
    Diverged {
        /// The step at which the density was found out of range.
        step: u64,
        /// One of the first cells with such a density.
        cell: [usize; 3],
    },
    /// One of the [ranks](crate::ranks::Ranks::together) that share the work has failed.
    #[error("rank {rank}: {message}")]
    Rank {
        /// The lowest rank that failed of itself.
        rank: usize,
        /// The text of its error.
        message: String,
    },
    /// Any other input is wrong.
    #[error("{0}")]
    Invalid(String),
    /// A file cannot be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
}

// `main` and `unwrap` print errors with `Debug`, and their readers want the message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
