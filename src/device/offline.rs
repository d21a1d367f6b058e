//! The devices' compilers, for tools that look at a kernel without running it.

use std::fmt::Write;

use crate::scalar::{Number, ScalarType, define_constant};
use crate::{Error, Result};

/// One variant's text.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// The kernel's name in messages, such as `blas::axpy`.
    pub name: &'a str,
    /// The kernel function's name in the text.
    pub entry: &'a str,
    /// The `#define` lines that go first, those of the constants among them.
    pub preamble: &'a str,
    /// The headers and then the `.cl` or `.hip` file, each as its name in messages and its text.
    pub files: &'a [(&'a str, &'a str)],
    /// Whether the compiler may fuse `a * b + c`.
    pub contract: bool,
}

impl Input<'_> {
    /// The files joined, each counting its own lines.
    pub fn text(&self) -> String {
        self.files.iter().fold(String::new(), |mut all, (name, text)| {
            let _ = writeln!(
                all,
                "#line 1 \"{}\"\n{text}",
                name.replace('\\', "/").replace(['"', '\n'], "_")
            );
            all
        })
    }
}

/// The line of a preamble that gives a constant this value. If its type, such as `uint`, cannot hold the
/// value, the error is that type's name in specs.
pub fn constant<'a>(name: &str, c_type: &'a str, value: &str) -> Result<String, &'a str> {
    let scalar = ScalarType::named_in_c(c_type).ok_or(c_type)?;
    let number = value.parse().map(Number::Integer).or_else(|_| value.parse().map(Number::Float));
    let literal = number.ok().and_then(|number| scalar.literal(number));
    Ok(define_constant(name, &literal.ok_or(scalar.name)?))
}

/// What a kernel needs of a GPU.
#[derive(Clone, Debug)]
pub struct Report {
    /// The registers of each work-item; on AMD, the vector registers.
    pub registers: usize,
    /// On AMD, the scalar registers of each wave.
    pub scalar_registers: Option<usize>,
    /// The bytes that each work-item spills to memory for want of registers.
    pub spill_bytes: usize,
    /// The bytes of each work-item's stack: spills, and arrays that are indexed at run time.
    pub stack_bytes: usize,
    /// The bytes of local memory that the kernel declares.
    pub local_memory: usize,
    /// On NVIDIA, the portable assembly.
    pub ptx: Option<String>,
    /// The cubin or code object.
    pub code: Vec<u8>,
    /// What the compiler said.
    pub log: String,
    /// On AMD, the architecture.
    pub(super) architecture: Option<String>,
}

impl Report {
    /// The machine code as text, by `nvdisasm` or `llvm-objdump`. Without that tool it is the PTX
    /// on NVIDIA, and nothing on AMD.
    pub fn assembly(&self) -> Option<String> {
        #[cfg(feature = "hip")]
        if let Some(text) =
            super::hip::inspect::disassemble(&self.code, self.architecture.as_deref())
        {
            return Some(text);
        }
        self.ptx.clone()
    }
}

/// Compiles HIP text for an architecture such as `sm_90` or `gfx90a`, which needs NVRTC or hipRTC
/// but no GPU.
///
/// # Errors
/// [`Error::NoDevice`] if that compiler is missing, and [`Error::Compile`] if it refuses the text.
#[cfg_attr(not(feature = "hip"), allow(unused_variables))]
pub fn compile_hip(input: &Input<'_>, architecture: &str) -> Result<Report> {
    #[cfg(feature = "hip")]
    return super::hip::inspect::compile(input, architecture);
    #[cfg(not(feature = "hip"))]
    Err(Error::NoDevice("kernelsmith was built without its `hip` feature".into()))
}

/// Compiles OpenCL text with the first driver that has a compiler, one with `f64` if there is one.
///
/// # Errors
/// [`Error::NoDevice`] if there is none, and [`Error::Compile`] if it refuses the text.
#[cfg_attr(not(feature = "opencl"), allow(unused_variables))]
pub fn compile_opencl(input: &Input<'_>) -> Result<()> {
    #[cfg(feature = "opencl")]
    return super::opencl::check(input);
    #[cfg(not(feature = "opencl"))]
    Err(Error::NoDevice("kernelsmith was built without its `opencl` feature".into()))
}

/// An error that a compiler found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// A name from [`Input::files`], or from a `#line` in one of them.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
    /// The cause.
    pub message: String,
}

/// The errors with a place in an [`Error::Compile`]; nothing for any other error.
pub fn faults(error: &Error) -> Vec<Fault> {
    let Error::Compile { log, .. } = error else { return Vec::new() };
    log.lines().filter_map(fault).collect()
}

/// Reads PoCL's `error: file:1:2: cause`, clang's `file:1:2: error: cause`, and NVRTC's
/// `file(1): error: cause`.
fn fault(line: &str) -> Option<Fault> {
    let (place, message) = match line.strip_prefix("error: ") {
        Some(rest) => rest.split_once(": ")?,
        None => [": error: ", ": fatal error: ", ": catastrophic error: "]
            .iter()
            .find_map(|mark| line.split_once(mark))?,
    };
    let place = place.split(" <Spelling=").next()?;
    let (file, line) = match place.strip_suffix(')') {
        Some(place) => place.rsplit_once('(')?,
        None => place.rsplit_once(':')?.0.rsplit_once(':')?,
    };
    Some(Fault { file: file.into(), line: line.parse().ok()?, message: message.into() })
}
