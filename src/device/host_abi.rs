//! The C interface of a variant that was compiled for the CPU. `kernel-specs/prelude/host*.h` hold
//! the other side.
#![cfg_attr(not(feature = "host"), allow(dead_code))]

use std::ffi::{c_char, c_void};

/// Runs the groups `first..end` of a launch, counted with the first dimension fastest.
pub(super) type Runner = unsafe extern "C" fn(&Launch, &Worker, first: usize, end: usize);

/// What a compiled variant exports.
#[derive(Debug)]
#[repr(C)]
pub struct HostKernel {
    /// Code for any CPU of the target.
    pub(super) portable: Runner,
    /// Code for the vector units, and for fewer than 2^30 work-items along the first dimension.
    pub(super) vectorized: Option<&'static Runner>,
    /// The local memory that the text declares, which is summed up before `main` starts.
    pub(super) local_bytes: &'static usize,
    /// Only checked code has these.
    pub(super) checks: Option<&'static Checks>,
    pub(super) turns: Turns,
}

/// How the work-items of a group take turns, from barrier to barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
#[allow(dead_code, reason = "compiled kernels construct the values")]
pub(super) enum Turns {
    /// They need not: a runner plays one after the other.
    None,
    /// A runner plays only the work-item that its [`Worker`] names, and suspends at barriers.
    Coroutines,
    /// A runner switches among [`Worker::stacks`] itself.
    Own,
}

/// What checked code tells about itself.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Checks {
    /// A list that ends with a null address.
    pub sites: *const Site,
    /// The names of the parameters, with commas between them.
    pub param_names: *const c_char,
    /// For each parameter, the size of a buffer's elements.
    pub element_sizes: *const usize,
}

// SAFETY: everything that it points to is static and constant.
unsafe impl Sync for Checks {}

/// A call in checked code, with the line of the spec that it belongs to.
#[repr(C)]
pub(super) struct Site {
    pub return_address: usize,
    pub file: *const c_char,
    pub line: usize,
}

/// What all threads of a launch share.
#[repr(C)]
pub(super) struct Launch {
    pub groups: [usize; 3],
    pub group: [usize; 3],
    pub dimensions: usize,
    /// For each parameter, a buffer's address or the address of a value's bytes.
    pub params: *const *const u8,
    /// For each constant, the address of its bytes.
    pub constants: *const *const u8,
}

// SAFETY: the lists and values are only read. Whoever launches answers for races on the buffers.
unsafe impl Sync for Launch {}

/// What one call of a runner has to itself.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Worker {
    /// The local memory that the text declares.
    pub local: *mut u8,
    /// The local memory of the parameters.
    pub dynamic_local: *mut u8,
    /// The local id of the work-item to play.
    pub item: [usize; 3],
    /// Hands control back, with `context`. Only coroutines have it.
    pub suspend: Option<unsafe extern "C" fn(*const c_void, Event, detail: *const c_void)>,
    pub context: *const c_void,
    /// For [`Turns::Own`], the top of a stack for each work-item of a group. Otherwise null.
    pub stacks: *const usize,
}

/// Why a work-item hands control back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code, reason = "compiled kernels construct the values")]
pub(super) enum Event {
    /// It is at a barrier. The detail is the address of that call.
    Barrier,
    /// It has finished a group, and has more to play.
    GroupDone,
    /// Checked code wants a verdict.
    Check,
}

/// The detail of [`Event::Check`].
#[repr(C)]
pub(super) struct Request {
    pub kind: RequestKind,
    /// An address or an index. The answer to [`RequestKind::Local`] goes here.
    pub value: usize,
    pub bytes: usize,
    /// The name of a local array, or the type of an indexed one.
    pub name: *const c_char,
    /// The start of the chain of frame pointers.
    pub frame: usize,
    pub global_id: [usize; 3],
}

/// What checked code is about to do.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
#[allow(dead_code, reason = "compiled kernels construct the values")]
pub(super) enum RequestKind {
    Read,
    Write,
    /// Use the local memory that the value identifies.
    Local,
    /// Take an index outside an array.
    Index,
    /// Divide an integer by zero.
    Divide,
}
