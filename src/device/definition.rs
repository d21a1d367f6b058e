//! The static description of a kernel, which generated launchers hand to the runtime.

#[doc(hidden)]
pub use super::host_abi::HostKernel;

/// A kernel with all of its variants. Formulas are text, as in the spec.
#[derive(Debug)]
pub struct Definition {
    /// The spec's module and the kernel's name, such as `blas::axpy`.
    pub name: &'static str,
    /// The kernel function's name in the source.
    pub entry: &'static str,
    /// The names of the axes.
    pub axes: &'static [&'static str],
    /// The constants that `load` takes.
    pub constants: &'static [Constant],
    /// The arguments.
    pub args: &'static [Arg],
    /// The lengths that are taken from buffers, each with its argument's index.
    pub lengths: &'static [(&'static str, usize)],
    /// Whether those follow the arguments in the kernel's signature. In a wrapped file they do not.
    pub passes_lengths: bool,
    /// The names of the integer template variables that formulas use.
    pub numbers: &'static [&'static str],
    /// The work-items along each dimension.
    pub range: &'static [&'static str],
    /// The group size along each dimension, or nothing if any will do.
    pub group: &'static [&'static str],
    /// The groups that must fit one multiprocessor, if the spec says.
    pub groups_per_unit: Option<&'static str>,
    /// Whether any number of work-items covers the range.
    pub strided: bool,
    /// Whether the compiler may fuse `a * b + c`.
    pub contract: bool,
    /// The conditions that each launch checks.
    pub requires: &'static [&'static str],
    /// The axes that may be tuned; `group` stands for a free group size.
    pub tune: &'static [&'static str],
    /// The variants that were built.
    pub variants: &'static [Variant],
    /// Why others were not.
    pub absent: &'static [Absent],
}

/// The type of an argument or a constant.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// A scalar or a type axis, by name, with the number of lanes that it occupies.
    Named(&'static str, usize),
    /// A struct of this many bytes.
    Struct(usize),
}

/// A value that is given at `load`.
#[derive(Debug)]
pub struct Constant {
    /// Its name in the spec.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
}

/// An argument.
#[derive(Debug)]
pub struct Arg {
    /// Its name in the spec.
    pub name: &'static str,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// How it is passed.
    pub kind: Kind,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// By value.
    Value,
    /// As one buffer or several.
    Buffer {
        /// What the kernel does with it.
        access: Access,
        /// The length of each buffer.
        len: Len,
        /// The number of buffers.
        count: Count,
    },
    /// As local memory, of this many elements.
    Local(&'static str),
}

/// What a kernel does with a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It only reads it.
    Read,
    /// It writes it.
    Write,
    /// It reads and writes it.
    ReadWrite,
    /// It reads and writes it, and what it leaves there is no result.
    Scratch,
}

/// What a buffer's length must be.
#[derive(Clone, Copy, Debug)]
pub enum Len<F = &'static str> {
    /// Anything.
    Any,
    /// The formula's value.
    Exactly(F),
    /// The formula's value or more.
    AtLeast(F),
}

/// The number of buffers in an argument.
#[derive(Clone, Copy, Debug)]
pub enum Count<F = &'static str> {
    /// One, not in a slice.
    One,
    /// A slice of this many.
    Exactly(F),
    /// A slice of one up to this many. A `uint` with their number follows them in the signature.
    AtMost(F),
}

/// One rendering of a kernel.
#[derive(Debug)]
pub struct Variant {
    /// The value of each of [`Definition::axes`].
    pub values: &'static [&'static str],
    /// The value of each of [`Definition::numbers`].
    pub numbers: &'static [i64],
    /// The headers and then the `.cl` file, to be joined. Empty without the `opencl` feature.
    pub opencl: &'static [&'static str],
    /// The headers and then the `.hip` file, to be joined. Empty without the `hip` feature.
    pub hip: &'static [&'static str],
    /// The compiled CPU code, unless the spec or the features leave it out.
    pub host: Option<&'static HostKernel>,
}

/// Axes, each with the values that match.
pub type Pattern = &'static [(&'static str, &'static [&'static str])];

/// Variants that were not built.
#[derive(Debug)]
pub struct Absent {
    /// They match all of this,
    pub when: Pattern,
    /// and not all of this, unless it is empty.
    pub unless: Pattern,
    /// Why they were left out.
    pub reason: &'static str,
}
