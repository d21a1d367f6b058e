//! What each variant needs of a GPU, by that GPU's own compiler.

use kernelsmith::device::offline::{self, Input, Report as Compiled};
use serde_json::json;

use super::manifest::Variant;
use super::select::Chosen;
use crate::report::{Failure, Report};

pub const NO_DISASSEMBLER: &str =
    "the assembly of an AMD GPU needs `llvm-objdump`, which is missing";

/// Every chosen variant, in order.
fn each<'a>(chosen: &'a [Chosen<'a>]) -> impl Iterator<Item = (&'a Chosen<'a>, &'a Variant)> {
    chosen.iter().flat_map(|one| one.variants.iter().map(move |&variant| (one, variant)))
}

/// Compiles each variant. `constants` are the likes of `nx=128`.
pub fn compile(
    chosen: &[Chosen<'_>],
    architecture: &str,
    constants: &[String],
) -> Result<Vec<Compiled>, Failure> {
    let mut given: Vec<(&str, &str)> = Vec::new();
    for text in constants {
        let (name, value) = text
            .split_once('=')
            .ok_or_else(|| format!("`--constant` takes NAME=VALUE, not `{text}`"))?;
        let mut known = each(chosen).flat_map(|(_, variant)| &variant.constants);
        if !known.any(|(known, _)| known == name.trim()) {
            return Err(format!("no chosen kernel has a constant `{name}`").into());
        }
        given.push((name.trim(), value.trim()));
    }
    // A wrong constant is refused before any compiler starts.
    let preambles = each(chosen).map(|(one, variant)| {
        let examples =
            one.kernel.examples.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        preamble(&one.kernel.path, variant, &Vec::from_iter(examples.chain(given.iter().copied())))
    });
    let preambles = preambles.collect::<Result<Vec<String>, String>>()?;
    let mut compiled: Vec<Compiled> = Vec::new();
    for ((Chosen { build, kernel, .. }, variant), preamble) in each(chosen).zip(&preambles) {
        let names = || variant.hip.headers.iter().chain([&variant.hip.file]);
        let texts =
            names().map(|name| build.read(name)).collect::<Result<Vec<String>, Failure>>()?;
        let files: Vec<(&str, &str)> =
            names().zip(&texts).map(|(name, text)| (name.as_str(), text.as_str())).collect();
        let (name, entry, contract) = (&kernel.path, &kernel.entry, kernel.contract);
        let input = Input { name, entry, preamble, files: &files, contract };
        compiled.push(offline::compile_hip(&input, architecture)?);
    }
    Ok(compiled)
}

/// The macros that give a variant's constants their values. The compiler folds those, so a made-up
/// value would give made-up figures.
fn preamble(kernel: &str, variant: &Variant, given: &[(&str, &str)]) -> Result<String, String> {
    let define = |(name, c_type): &(String, String)| {
        let (_, value) = given.iter().rfind(|(given, _)| given == name).ok_or_else(|| {
            let all = variant.constants.iter().map(|(name, _)| format!("{name}=..."));
            let all = all.collect::<Vec<String>>().join(",");
            format!("`{kernel}` needs a value for `{name}`: add `--constant {all}`")
        })?;
        offline::constant(name, c_type, value).map_err(|ty| {
            format!("the constant `{name}` of `{kernel}` is {ty}, which cannot hold `{value}`")
        })
    };
    variant.constants.iter().map(define).collect()
}

/// Adds the figures to the report's JSON, and makes a table of them its text.
pub fn describe(chosen: &[Chosen<'_>], all: &[Compiled], architecture: &str, report: &mut Report) {
    let mut lines =
        vec![format!("registers  spilled  stack  local  variant (bytes, on {architecture})")];
    let indices = chosen.iter().enumerate();
    let indices = indices.flat_map(|(k, one)| (0..one.variants.len()).map(move |v| (k, v)));
    for ((k, v), compiled) in indices.zip(all) {
        let &Compiled {
            registers, scalar_registers, spill_bytes, stack_bytes, local_memory, ..
        } = compiled;
        report.json["kernels"][k]["variants"][v]["resources"] = json!({
            "arch": architecture,
            "registers": registers,
            "scalar_registers": scalar_registers,
            "spill_bytes": spill_bytes,
            "stack_bytes": stack_bytes,
            "local_memory": local_memory,
        });
        let scalar = scalar_registers.map(|count| format!(" + {count}s")).unwrap_or_default();
        lines.push(format!(
            "{:>9}  {spill_bytes:>7}  {stack_bytes:>5}  {local_memory:>5}  {} {}",
            format!("{registers}{scalar}"),
            chosen[k].kernel.path,
            chosen[k].variants[v].label(),
        ));
    }
    let ending = match all {
        [only] => {
            let assembly = only.assembly();
            report.json["assembly"] = assembly.clone().into();
            assembly.unwrap_or(NO_DISASSEMBLER.to_owned())
        }
        _ => "To see assembly, name one kernel and one `--variant`.".to_owned(),
    };
    report.text = format!("{}\n\n{ending}", lines.join("\n"));
}
