//! A kernel's static description for the runtime, with its sources embedded.

use super::super::dialect::Rendering;
use super::super::render::{Program, Rendered};
use super::super::signature::{Signature, Type};
use super::super::spec::{Bound, HostMode, Kind, Named, Pattern, stored_lanes};
use super::Target;
use super::writer::{Writer, emit, slice, strings};

pub(super) fn static_name(signature: &Signature<'_>) -> String {
    format!("{}_DEFINITION", signature.kernel.name.text.to_ascii_uppercase())
}

/// The constant that holds a header's text, once for the whole crate.
pub(super) fn header_name(file: &str) -> String {
    file.replace(['.', '-'], "_").to_ascii_uppercase()
}

pub(super) fn write(out: &mut Writer, rendered: &Rendered<'_>, target: &Target) {
    let signature = &rendered.signature;
    let kernel = signature.kernel;
    let texts = |names: &[Named]| strings(names.iter().map(|name| &name.text));
    emit!(out, "\nstatic {}: def::Definition = def::Definition {{", static_name(signature));
    emit!(out, "name: {:?},\nentry: {:?},", signature.name(), rendered.entry());
    emit!(out, "axes: {},", strings(signature.axes.iter().map(|axis| &axis.name.text)));
    let constants = signature.constants.iter();
    list(
        out,
        "constants",
        constants.map(|(constant, ty)| {
            format!(
                "def::Constant {{ name: {:?}, ty: {} }}",
                constant.name.text,
                type_of(signature, *ty)
            )
        }),
    );
    let args = signature.args.iter();
    list(
        out,
        "args",
        args.map(|(arg, ty)| {
            format!(
                "def::Arg {{ name: {:?}, ty: {}, kind: {} }}",
                arg.name.text,
                type_of(signature, *ty),
                kind(&arg.kind)
            )
        }),
    );
    emit!(
        out,
        "lengths: {},",
        slice(signature.lengths.iter().map(|(name, index)| format!("({:?}, {index})", name.text)))
    );
    emit!(
        out,
        "passes_lengths: {},\nnumbers: {},",
        !signature.is_wrapped(),
        texts(&signature.numbers)
    );
    emit!(
        out,
        "range: {},\ngroup: {},\nrequires: {},",
        texts(&kernel.range),
        texts(&kernel.group),
        texts(&kernel.requires)
    );
    emit!(
        out,
        "groups_per_unit: {:?},",
        kernel.groups_per_unit.as_ref().map(|groups| &groups.text)
    );
    emit!(
        out,
        "strided: {},\ncontract: {},\ntune: {},",
        kernel.strided,
        rendered.contract(),
        texts(&kernel.tune)
    );
    list(
        out,
        "variants",
        rendered.programs.iter().map(|program| variant(rendered, program, target)),
    );
    let absent = rendered.absent.iter();
    list(
        out,
        "absent",
        absent.map(|rule| {
            format!(
                "def::Absent {{ when: {}, unless: {}, reason: {:?} }}",
                pattern(&rule.when),
                pattern(&rule.unless),
                rule.reason
            )
        }),
    );
    emit!(out, "}};");

    let symbols: Vec<String> = rendered
        .programs
        .iter()
        .filter_map(|program| host_symbol(rendered, program, target))
        .collect();
    if !symbols.is_empty() {
        emit!(
            out,
            "\n// SAFETY: the build script compiled these from the same text.\nunsafe extern \"C\" {{"
        );
        symbols.iter().for_each(|symbol| emit!(out, "safe static {symbol}: def::HostKernel;"));
        emit!(out, "}}");
    }
}

/// A field that holds a slice, with each item on lines of its own.
fn list(out: &mut Writer, field: &str, items: impl Iterator<Item = String>) {
    match items.map(|item| format!("{item},\n")).collect::<String>() {
        items if items.is_empty() => emit!(out, "{field}: &[],"),
        items => emit!(out, "{field}: &[\n{items}],"),
    }
}

fn type_of(signature: &Signature<'_>, ty: Type<'_>) -> String {
    match ty {
        Type::Scalar(scalar, lanes) => {
            format!("def::Type::Named({:?}, {})", scalar.name, stored_lanes(lanes))
        }
        Type::Axis(axis, lanes) => format!(
            "def::Type::Named({:?}, {})",
            signature.axes[axis].name.text,
            stored_lanes(lanes)
        ),
        Type::Struct(shared) => format!("def::Type::Struct({})", shared.bytes),
    }
}

fn kind(kind: &Kind) -> String {
    let bound = |bound: &Option<Bound>, [none, loose]: [&str; 2]| match bound {
        Some(Bound { formula, exact }) => {
            format!("{}({:?})", if *exact { "Exactly" } else { loose }, formula.text)
        }
        None => none.to_owned(),
    };
    match kind {
        Kind::Value => "def::Kind::Value".to_owned(),
        Kind::Local(len) => format!("def::Kind::Local({:?})", len.text),
        Kind::Buffer { access, len, count } => format!(
            "def::Kind::Buffer {{\naccess: def::Access::{access:?},\nlen: def::Len::{},\ncount: def::Count::{},\n}}",
            bound(len, ["Any", "AtLeast"]),
            bound(count, ["One", "AtMost"]),
        ),
    }
}

fn pattern(pattern: &Pattern) -> String {
    slice(pattern.iter().map(|(axis, values)| {
        format!("({:?}, {})", axis.text, strings(values.iter().map(|value| &value.text)))
    }))
}

fn host_symbol(rendered: &Rendered<'_>, program: &Program, target: &Target) -> Option<String> {
    (target.host && rendered.variants[program.variant].host != HostMode::None)
        .then(|| target.symbol(program))
}

fn variant(rendered: &Rendered<'_>, program: &Program, target: &Target) -> String {
    let file = program.stem.rsplit('/').next().unwrap_or_default();
    let pieces = |on: bool, rendering: &Rendering, extension: &str| {
        let headers = rendering
            .headers
            .iter()
            .map(|header| format!("ks_prelude::{}", header_name(header.name)));
        slice(headers.chain([format!("include_str!(\"{file}.{extension}\")")]).filter(|_| on))
    };
    format!(
        "def::Variant {{\nvalues: {},\nnumbers: {},\nopencl: {},\nhip: {},\nhost: {},\n}}",
        strings(rendered.variants[program.variant].values.iter().map(|value| &value.name.text)),
        slice(program.numbers.iter().map(i64::to_string)),
        pieces(target.opencl, &program.translation.opencl, "cl"),
        // A tuned winner is remembered under the candidates' text, so `host` alone needs it too.
        pieces(
            target.hip || !(target.opencl || rendered.signature.kernel.tune.is_empty()),
            &program.translation.hip,
            "hip"
        ),
        host_symbol(rendered, program, target)
            .map_or("None".to_owned(), |symbol| format!("Some(&{symbol})")),
    )
}
