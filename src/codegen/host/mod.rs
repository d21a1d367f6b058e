//! Compiles the HIP rendering as C++ for the CPU: the `host` back end's code, and the build-time
//! check of every kernel.

mod cache;
mod compiler;
mod counter;
mod messages;
mod sites;
mod source;

use std::env;
use std::path::Path;

use self::cache::Cache;
use self::compiler::{Compiler, Pass};
use self::source::Source;
use super::dialect::Translation;
use super::parallel::in_parallel;
use super::spec::HostMode;
use super::{Diagnostic, Error, Place};

/// One variant to compile.
pub(crate) struct Unit<'a> {
    /// The variant's name in messages, such as `blas::axpy (real = f32)`.
    pub label: &'a str,
    /// The name of the `HostKernel` to export; unique in the program, and the same on each build.
    pub symbol: &'a str,
    /// The kernel function's name in the text.
    pub entry: &'a str,
    /// The names of the constants, in the order in which `load` passes them.
    pub constants: &'a [&'a str],
    pub translation: &'a Translation,
    /// Where each line of the text comes from.
    pub places: &'a [Place],
    pub mode: HostMode,
    /// Whether to check accesses and barriers as the kernel runs. `KERNELSMITH_CHECKED` turns that
    /// on for all units.
    pub checked: bool,
}

/// Compiles the units into the static library `name` in `dir`, and tells Cargo to link it.
///
/// It removes the objects of earlier builds from `dir/name`, which it must have to itself.
pub(crate) fn build(units: &[Unit<'_>], dir: &Path, name: &str) -> Result<(), Error> {
    if units.is_empty() {
        return Ok(());
    }
    println!("cargo:rerun-if-env-changed=KERNELSMITH_CHECKED");
    let all_checked = crate::switch::is_on("KERNELSMITH_CHECKED");
    let checked = all_checked || units.iter().any(|unit| unit.checked);
    if checked && env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os != "linux") {
        return Err(Diagnostic::new("checked kernels can only be built for Linux").into());
    }
    let compiler = Compiler::for_cargo()?;
    let passes = |unit: &Unit<'_>| match unit.mode {
        HostMode::None => &[Pass::Syntax][..],
        _ if unit.checked || all_checked => &[Pass::Checked],
        HostMode::Plain => &[Pass::Portable],
        HostMode::Optimized => &[Pass::Vectorized, Pass::Portable],
    };
    let cache = Cache::open(&dir.join(name))?;
    let objects = compile(units, passes, &compiler, &cache)?;
    if objects.is_empty() {
        return Ok(());
    }
    cc::Build::new()
        .objects(objects.iter().map(|object| cache.dir().join(object)))
        .out_dir(dir)
        .try_compile(name)
        .map_err(|error| Diagnostic::new(format!("cannot archive the host code: {error}")).into())
}

/// Checks the units for errors, without Cargo's environment and without making code.
pub(crate) fn check(units: &[Unit<'_>], dir: &Path) -> Result<(), Error> {
    if units.is_empty() {
        return Ok(());
    }
    let passes = |unit: &Unit<'_>| match unit.mode {
        HostMode::None => &[Pass::Syntax][..],
        _ => &[Pass::Flow],
    };
    let cache = Cache::open(&dir.join("host-check"))?;
    compile(units, passes, &Compiler::from_environment()?, &cache).map(drop)
}

/// Runs each unit's passes, and gives the names of the objects in the cache.
fn compile(
    units: &[Unit<'_>],
    passes: impl Fn(&Unit<'_>) -> &'static [Pass],
    compiler: &Compiler,
    cache: &Cache,
) -> Result<Vec<String>, Error> {
    let jobs: Vec<_> =
        units.iter().flat_map(|unit| passes(unit).iter().map(move |&pass| (unit, pass))).collect();
    let results = in_parallel(&jobs, |&(unit, pass)| {
        let source = Source::new(unit, pass, compiler.source_root(pass));
        let name = cache.obtain(&source, pass, compiler).map_err(|failure| {
            let found = failure.diagnostics(&source).into_iter();
            found.map(|diagnostic| diagnostic.in_variant(unit.label)).collect::<Vec<_>>()
        });
        name.map(|name| pass.makes_code().then_some(name))
    });
    let (mut objects, mut diagnostics) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(object) => objects.extend(object),
            Err(found) => diagnostics.extend(found),
        }
    }
    Error::check(diagnostics)?;
    cache.remove_stale();
    Ok(objects)
}
