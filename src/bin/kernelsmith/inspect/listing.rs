//! Describes the chosen kernels, for people and as JSON.

use serde_json::{Value, json};

use super::manifest::Variant;
use super::select::Chosen;
use crate::report::counted;

/// The most variants of one kernel that are listed unless it was asked for by name.
const LISTED: usize = 8;

pub fn json(chosen: &Chosen<'_>) -> Value {
    let Chosen { build, kernel, variants } = chosen;
    let path = |name: &String| build.folder.join(name).display().to_string();
    let pairs = |pairs: &[(String, String)]| Value::from_iter(pairs.iter().cloned());
    let variant = |variant: &&Variant| {
        json!({
            "values": pairs(&variant.values),
            "constants": pairs(&variant.constants),
            "features": variant.features,
            "host": variant.host,
            "opencl": path(&variant.opencl.file),
            "hip": path(&variant.hip.file),
        })
    };
    let sources = variants.iter().flat_map(|variant| [&variant.opencl.file, &variant.hip.file]);
    let (module, name) = kernel.split();
    json!({
        "name": name,
        "module": module,
        "package": build.package,
        "spec": kernel.spec,
        "signature": kernel.signature,
        "files": Value::from_iter(sources.chain([&kernel.rust]).map(path)),
        "variants": Value::from_iter(variants.iter().map(variant)),
        "absent": kernel.absent,
    })
}

pub fn text(chosen: &[Chosen<'_>], every_variant: bool) -> String {
    if chosen.is_empty() {
        return "the build has no kernels".to_owned();
    }
    let mut lines: Vec<String> = Vec::new();
    for kernels in chosen.chunk_by(|a, b| a.build.folder == b.build.folder) {
        let build = kernels[0].build;
        let (profile, backends) = (build.profile.display(), build.manifest.backends.join(", "));
        lines.push(format!("{} ({profile}; {backends})", build.package));
        lines.push(format!("files in {}\n", build.folder.display()));
        for kernel in kernels {
            describe(kernel, if every_variant { usize::MAX } else { LISTED }, &mut lines);
        }
    }
    lines.join("\n")
}

fn describe(Chosen { kernel, variants, .. }: &Chosen<'_>, most: usize, lines: &mut Vec<String>) {
    let count = counted(variants.len(), "variant");
    lines.push(format!("{} ({}, {count})", kernel.path, kernel.spec));
    lines.extend(kernel.signature.lines().map(|line| format!("  {line}")));
    let listed = &variants[..variants.len().min(most)];
    let width =
        listed.iter().map(|variant| variant.label().len()).fold("launcher".len(), usize::max);
    lines.push(format!("  {:width$}  {}", "launcher", kernel.rust));
    for variant in listed {
        let label = if variant.values.is_empty() { "source".to_owned() } else { variant.label() };
        let stem = variant.opencl.file.trim_end_matches(".cl");
        let mut line = format!("  {label:width$}  {stem}.{{cl,hip}}");
        if !variant.features.is_empty() {
            line += &format!("  features: {}", variant.features.join(", "));
        }
        lines.push(line + if variant.host { "" } else { "  (GPU only)" });
    }
    if let more @ 1.. = variants.len() - listed.len() {
        lines.push(format!("  and {more} more: see `kernelsmith inspect {}`", kernel.path));
    }
    lines.extend(kernel.absent.iter().map(|reason| format!("  some are not built: {reason}")));
    lines.push(String::new());
}
