//! Rust types for the structs of a C header, through bindgen.

use super::Diagnostic;
use super::spec::{Named, Struct};
use super::text::Line;

#[cfg(not(feature = "bindgen"))]
pub(super) fn generate(
    name: &Named,
    _header: &[Line],
    _others: &[&str],
) -> Result<Struct, Diagnostic> {
    Err(name.place.error(format!(
        "the struct `{}` needs `rust` and `fields`, or the `bindgen` feature of the kernelsmith build dependency",
        name.text
    )))
}

/// The struct `name` of `header`. The spec's `others` have Rust types of their own already.
#[cfg(feature = "bindgen")]
pub(super) fn generate(
    name: &Named,
    header: &[Line],
    others: &[&str],
) -> Result<Struct, Diagnostic> {
    use super::spec::{Field, StructSource};

    let fail = |problem: String| {
        name.place.error(format!("cannot share the struct `{}`: {problem}", name.text))
    };
    let items = run_bindgen(&name.text, header, others).map_err(fail)?;
    // bindgen states the layout in assertions, each with a label and then the number.
    let squeezed: String = items.split_whitespace().collect();
    let number =
        |after: &str| after.split_once("usize]")?.0.rsplit_once('-')?.1.parse::<usize>().ok();
    let bytes = squeezed
        .split_once(&format!("\"Sizeof{}\"", name.text))
        .and_then(|(_, after)| number(after));
    let bytes = bytes
        .filter(|&bytes| bytes > 0)
        .ok_or_else(|| fail("the header defines no such struct".to_owned()))?;
    let label = format!("\"Offsetoffield:{}::", name.text);
    let fields = squeezed.split(&label).skip(1).filter_map(|after| {
        let rust_name = after.split_once('"')?.0;
        // bindgen puts `_` after a Rust keyword.
        let in_header = header.iter().any(|line| {
            line.text
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .any(|word| word == rust_name)
        });
        let name = if in_header { rust_name } else { rust_name.trim_end_matches('_') };
        Some(Field {
            name: name.to_owned(),
            rust_name: rust_name.to_owned(),
            offset: number(after)?,
            types: None,
        })
    });
    let fields: Vec<Field> = fields.collect();
    if squeezed.contains("__BindgenBitfieldUnit") || squeezed.contains("pubunion") {
        return Err(fail("bit fields and unions cannot be shared".to_owned()));
    }
    Ok(Struct { name: name.clone(), rust: StructSource::Generated(items), bytes, fields })
}

#[cfg(feature = "bindgen")]
fn run_bindgen(name: &str, header: &[Line], others: &[&str]) -> Result<String, String> {
    use super::spec::c_type;
    use crate::scalar::ScalarType;

    // OpenCL's types, as a C compiler can see them.
    let mut text = String::from(
        "typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned int uint;\n",
    );
    text.push_str("typedef unsigned long ulong; typedef unsigned short half;\n");
    for (scalar, lanes) in
        ScalarType::ALL.into_iter().flat_map(|scalar| [2, 3, 4, 8, 16].map(|lanes| (scalar, lanes)))
    {
        let (stored, vector) = (super::spec::stored_lanes(lanes), c_type(scalar, lanes));
        text += &format!(
            "typedef {} {vector}[{stored}] __attribute__((aligned({})));\n",
            scalar.c_name,
            stored * scalar.bytes
        );
    }
    for line in header {
        if !text.ends_with("\\\n") {
            text += &format!("#line {} {:?}\n", line.place.line, line.place.file);
        }
        text.extend([line.text.as_str(), "\n"]);
    }
    let builder = bindgen::Builder::default()
        .header_contents("shared.h", &text)
        .clang_args([
            "-fsigned-char",
            "-D__constant=const",
            "-D__global=",
            "-D__local=",
            "-D__private=",
        ])
        .allowlist_type(name)
        .use_core()
        .explicit_padding(true)
        .derive_partialeq(true)
        .disable_header_comment()
        .formatter(bindgen::Formatter::Prettyplease);
    let builder = others.iter().fold(builder, |builder, other| builder.blocklist_type(other));
    // bindgen panics when it finds no libclang.
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| builder.generate()));
    let outcome = outcome.map_err(
        |_| "bindgen needs libclang; install it, or give the struct `rust` and `fields`",
    )?;
    outcome.map(|bindings| bindings.to_string()).map_err(|error| error.to_string())
}
