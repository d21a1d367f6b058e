//! Has an OpenCL compiler check each variant.

use kernelsmith::Error;
use kernelsmith::codegen::{Checked, CheckedVariant};
use kernelsmith::device::offline::{self, Fault, Input};

use super::Mistake;
use super::clang::Clang;

/// The name of a variant's own text in the compiler's messages.
const FILE: &str = "variant.cl";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Compiler {
    /// Clang if it is installed, else a driver.
    Auto,
    /// An OpenCL driver's compiler, which is slower but also links.
    Driver,
    /// Nothing.
    None,
}

/// The mistakes in what `render` gives, or the reason why there is no compiler.
pub fn check(compiler: Compiler, render: impl FnOnce() -> Checked) -> Result<Vec<Mistake>, String> {
    let clang = match compiler {
        Compiler::Auto => Clang::find(),
        Compiler::Driver => None,
        Compiler::None => return Err("`--opencl none` was given".to_owned()),
    };
    let mut mistakes: Vec<Mistake> = Vec::new();
    for variant in &render().variants {
        match compile(variant, clang.as_ref()) {
            Ok(()) => {}
            Err(Error::NoDevice(reason)) => return Err(reason),
            Err(error) => mistakes.extend(explain(variant, &error)),
        }
    }
    Ok(mistakes)
}

fn compile(variant: &CheckedVariant, clang: Option<&Clang>) -> kernelsmith::Result<()> {
    let headers = variant.headers.iter().map(|text| ("prelude.h", *text));
    let files: Vec<(&str, &str)> = headers.chain([(FILE, variant.opencl.as_str())]).collect();
    let input = Input {
        name: &variant.label,
        entry: &variant.entry,
        preamble: &variant.preamble,
        files: &files,
        contract: true,
    };
    clang.map_or_else(|| offline::compile_opencl(&input), |clang| clang.compile(&input))
}

/// The compiler's errors at their lines in the spec, or else its whole log.
fn explain(variant: &CheckedVariant, error: &Error) -> Vec<Mistake> {
    let mistake = |place, message: &str| Mistake {
        place,
        message: format!("in OpenCL: {message}"),
        variant: Some(variant.label.clone()),
    };
    let placed = |fault: &Fault| {
        let place =
            variant.places.get(fault.line.checked_sub(1)?).filter(|_| fault.file == FILE)?;
        Some(mistake(Some(place.clone()), &fault.message))
    };
    let found: Vec<Mistake> = offline::faults(error).iter().filter_map(placed).collect();
    if found.is_empty() { vec![mistake(None, error.to_string().trim_end())] } else { found }
}
