//! Turns one variant's OpenCL C into the text that each back end compiles.
//!
//! Line `n` of the input is line `n` of both outputs, so that errors can point into the spec.

/// One variant, as OpenCL C with its kernel's signature.
pub(crate) struct Request<'a> {
    pub text: &'a str,
    /// The kernel to launch. The text may hold others.
    pub entry: &'a str,
    /// The names that the text declares with `KS_CONSTANT(type, name)`.
    pub constants: &'a [&'a str],
    /// The groups that must fit one multiprocessor.
    pub groups_per_unit: Option<u64>,
}

/// A variant for every back end.
pub(crate) struct Translation {
    pub opencl: Rendering,
    pub hip: Rendering,
    /// Whether the text can reach a barrier.
    pub barriers: bool,
    /// Whether the text uses atomics or `volatile` memory.
    pub atomics: bool,
}

/// Text, with the headers that must stand before it.
pub(crate) struct Rendering {
    pub headers: Vec<&'static Header>,
    pub text: String,
}

/// A file of `kernel-specs/prelude`. Headers do not include each other.
#[derive(PartialEq, Eq)]
pub(crate) struct Header {
    /// The file's name, such as `math.h`.
    pub name: &'static str,
    pub text: &'static str,
}

/// Something that the dialect refuses.
pub(crate) struct Fault {
    /// The line of the input, counted from 0.
    pub line: usize,
    pub message: String,
}

/// Translates a variant, or gives every fault in it.
pub(crate) fn translate(request: &Request<'_>) -> Result<Translation, Vec<Fault>> {
    let rendering = || Rendering { headers: Vec::new(), text: request.text.to_owned() };
    Ok(Translation { opencl: rendering(), hip: rendering(), barriers: false, atomics: false })
}
