//! Specs: the model of what a TOML file says, and the reader that checks it.

mod args;
mod kernel;
mod names;
mod node;
mod read;
mod structs;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};

pub use names::is_rust_keyword;
pub(crate) use names::{camel_case, rust_field};
pub(crate) use read::read;

use super::Place;
use super::files::Snippet;
use super::text::Line;
use crate::scalar::ScalarType;

/// Template variables.
pub(crate) type Variables = Map<String, Value>;

/// One spec, with what it includes.
#[derive(Default)]
pub(crate) struct Spec {
    /// The path of its Rust module.
    pub module: Vec<String>,
    pub doc: Option<String>,
    pub feature: Option<Named>,
    pub host: Option<HostMode>,
    /// The text of its C headers, which are not templates.
    pub header: Vec<Line>,
    pub functions: Vec<Snippet>,
    /// The arguments that stand before those of each kernel with a body.
    pub args: Vec<Arg>,
    pub axes: Vec<Axis>,
    pub constants: Vec<Constant>,
    pub structs: Vec<Struct>,
    pub data: Variables,
    pub partials: BTreeMap<String, Snippet>,
    pub rules: Vec<Rule>,
    pub kernels: Vec<Kernel>,
    /// Where partials are looked for, in order.
    pub folders: Vec<PathBuf>,
}

/// A name or a formula, and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub text: String,
    pub place: Place,
}

/// How the CPU back end gets a variant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum HostMode {
    #[default]
    Optimized,
    Plain,
    /// Only checked for errors.
    None,
}

pub(crate) struct Axis {
    pub name: Named,
    pub values: Vec<AxisValue>,
}

pub(crate) struct AxisValue {
    /// As the spec writes it, without quotes.
    pub name: Named,
    /// A string, an integer or a boolean.
    pub value: Value,
    pub doc: Option<String>,
    pub feature: Option<Named>,
}

impl Axis {
    /// Whether every value is a scalar type.
    pub fn is_type(&self) -> bool {
        self.values.iter().all(|value| ScalarType::named(&value.name.text).is_some())
    }
}

pub(crate) struct Constant {
    pub name: Named,
    pub ty: Named,
    pub doc: Option<String>,
    /// A typical value, for compiling without a caller.
    pub example: Option<String>,
}

/// A C struct that Rust shares.
pub(crate) struct Struct {
    pub name: Named,
    pub rust: StructSource,
    pub bytes: usize,
    pub fields: Vec<Field>,
}

pub(crate) enum StructSource {
    /// The path of the user's own type.
    Path(String),
    /// Items that bindgen wrote.
    #[cfg_attr(not(feature = "bindgen"), allow(dead_code))]
    Generated(String),
}

pub(crate) struct Field {
    pub name: String,
    pub rust_name: String,
    pub offset: usize,
    /// Its types in C and in Rust, where the spec states them.
    pub types: Option<(String, String)>,
}

/// Axes, each with the values that match.
pub(crate) type Pattern = Vec<(Named, Vec<Named>)>;

pub(crate) struct Rule {
    pub when: Pattern,
    pub unless: Pattern,
    pub kernels: Option<Vec<Named>>,
    pub exclude: Option<String>,
    pub feature: Option<Named>,
    pub host: Option<HostMode>,
}

pub(crate) struct Kernel {
    pub name: Named,
    pub doc: Option<String>,
    pub args: Vec<Arg>,
    pub code: Code,
    pub range: Vec<Named>,
    pub group: Vec<Named>,
    pub groups_per_unit: Option<Named>,
    pub requires: Vec<Named>,
    pub strided: bool,
    pub safe: bool,
    pub contract: bool,
    /// All of the spec's, if `None`.
    pub axes: Option<Vec<Named>>,
    pub constants: Option<Vec<Named>>,
    pub tune: Vec<Named>,
    pub data: Variables,
    pub feature: Option<Named>,
    pub host: Option<HostMode>,
}

pub(crate) enum Code {
    /// Templates of the statements, and of what stands before the kernel.
    Body { functions: Option<Snippet>, body: Snippet },
    /// An existing OpenCL file, the kernel to launch in it, and a template for each `-D` switch.
    Wrapped { source: Snippet, entry: Named, defines: Vec<(Arc<str>, Snippet)> },
}

#[derive(Clone)]
pub(crate) struct Arg {
    pub name: Named,
    pub ty: Named,
    pub doc: Option<String>,
    pub kind: Kind,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Value,
    Buffer { access: Access, len: Option<Bound>, count: Option<Bound> },
    Local(Named),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    ReadWrite,
    Scratch,
}

/// A formula that a length must equal or reach, or that a count must equal or stay within.
#[derive(Clone)]
pub(crate) struct Bound {
    pub formula: Named,
    pub exact: bool,
}

/// A type's name without its `x4` or the like, and the number of lanes.
pub(crate) fn split_lanes(name: &str) -> (&str, usize) {
    let suffixes = [("x2", 2), ("x3", 3), ("x4", 4), ("x8", 8), ("x16", 16)];
    suffixes
        .into_iter()
        .find_map(|(suffix, lanes)| Some((name.strip_suffix(suffix)?, lanes)))
        .unwrap_or((name, 1))
}

/// The lanes that a vector takes in memory.
pub(crate) fn stored_lanes(lanes: usize) -> usize {
    lanes.next_power_of_two()
}

/// The OpenCL C name of a scalar or a vector.
pub(crate) fn c_type(scalar: ScalarType, lanes: usize) -> String {
    if lanes == 1 { scalar.c_name.to_owned() } else { format!("{}{lanes}", scalar.c_name) }
}

/// The Rust name of a scalar or a vector, from that of its lanes.
pub(crate) fn rust_type(lane: &str, lanes: usize) -> String {
    let lane = if lane == "f16" { "ks::f16" } else { lane };
    if lanes == 1 { lane.to_owned() } else { format!("[{lane}; {}]", stored_lanes(lanes)) }
}
