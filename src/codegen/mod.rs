//! The generator: from TOML specs to OpenCL and HIP source, CPU code and typed launchers.
//!
//! Call [`generate`] from a build script, and `include_kernels!` from the crate. The steps are: read
//! each spec (`spec`), resolve its names (`signature`), multiply its axes (`variants`), render and join
//! its templates (`template`, `assemble`), translate them (`dialect`), and write the files (`output`,
//! `bindings`) and the CPU code (`host`).

mod assemble;
mod bindings;
mod builder;
mod diagnostic;
mod dialect;
mod features;
mod files;
mod host;
mod includes;
mod output;
mod parallel;
mod render;
mod shared_structs;
mod signature;
mod spec;
mod template;
mod text;
mod variants;
mod wrapped;

#[doc(hidden)]
pub use bindings::package_identifier;
pub use builder::Builder;
#[doc(hidden)]
pub use builder::{Checked, CheckedVariant};
pub use diagnostic::{Diagnostic, Error, Place};
pub use handlebars;
#[doc(hidden)]
pub use spec::is_rust_keyword;

/// Generates the kernels of every spec below `specs`. Call it from a build script:
///
/// ```no_run
/// fn main() -> Result<(), kernelsmith::codegen::Error> {
///     kernelsmith::codegen::generate("kernel-specs")
/// }
/// ```
#[allow(clippy::needless_doctest_main, reason = "the example is a whole build script")]
pub fn generate(specs: impl AsRef<std::path::Path>) -> Result<(), Error> {
    Builder::new(specs).generate()
}
