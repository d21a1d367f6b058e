//! An axis as a Rust enum, or as the bound of a generic parameter.

use super::super::spec::{Axis, AxisValue, camel_case, rust_type};
use super::writer::{Writer, emit};

/// The trait that a type axis's parameter must have.
pub(super) fn bound(axis: &Axis) -> String {
    if is_real(axis) && axis.values.len() == 2 {
        "ks::Real".to_owned()
    } else {
        format!("{}Type", camel_case(&axis.name.text))
    }
}

fn is_real(axis: &Axis) -> bool {
    axis.values.iter().all(|value| matches!(value.name.text.as_str(), "f32" | "f64"))
}

pub(super) fn write(out: &mut Writer, axis: &Axis) {
    if !axis.is_type() {
        return write_enum(out, axis);
    }
    let (name, bound) = (&axis.name.text, bound(axis));
    if bound != "ks::Real" {
        let base = if is_real(axis) { "Real" } else { "Scalar" };
        emit!(out, "\n/// The types of the axis `{name}`.\npub trait {bound}: ks::{base} {{}}");
        axis.values.iter().for_each(|value| {
            emit!(out, "impl {bound} for {} {{}}", rust_type(&value.name.text, 1))
        });
    }
}

fn write_enum(out: &mut Writer, axis: &Axis) {
    let name = camel_case(&axis.name.text);
    emit!(out, "\n/// The values of the axis `{}`.", axis.name.text);
    emit!(
        out,
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]\npub enum {name} {{"
    );
    for value in &axis.values {
        out.doc(value.doc.as_ref().unwrap_or(&format!("`{}`", value.name.text)));
        emit!(out, "{},", camel_case(&value.name.text));
    }
    let each = |text: fn(&AxisValue) -> String| {
        axis.values.iter().map(text).collect::<Vec<String>>().join(", ")
    };
    let (count, all) =
        (axis.values.len(), each(|value| format!("Self::{}", camel_case(&value.name.text))));
    let names = each(|value| format!("{:?}", value.name.text));
    emit!(
        out,
        "}}

        impl {name} {{
            /// Every value, in the order of the spec.
            pub const ALL: [Self; {count}] = [{all}];

            /// The value as the spec writes it.
            pub const fn name(self) -> &'static str {{
                [{names}][self as usize]
            }}

            /// The value that the spec writes so.
            pub fn from_name(name: &str) -> ::core::option::Option<Self> {{
                Self::ALL.into_iter().find(|value| value.name() == name)
            }}"
    );
    let numbers = each(|value| value.name.text.clone());
    let number = [
        ("usize", axis.values.iter().all(|value| value.value.is_u64())),
        ("i64", axis.values.iter().all(|value| value.value.is_i64())),
    ];
    if let Some((ty, _)) = number.into_iter().find(|(_, fits)| *fits) {
        emit!(
            out,
            "\n/// The value as a number.\npub const fn value(self) -> {ty} {{\n[{numbers}][self as usize]\n}}"
        );
    }
    emit!(
        out,
        "}}

        impl ::core::fmt::Display for {name} {{
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
                f.pad(self.name())
            }}
        }}"
    );
    if count == 2 && axis.values.iter().all(|value| value.value.is_boolean()) {
        emit!(
            out,
            "
            impl ::core::convert::From<bool> for {name} {{
                fn from(on: bool) -> Self {{
                    if on {{ Self::True }} else {{ Self::False }}
                }}
            }}"
        );
    }
}
