//! The scalar types, as the generator and the runtime both know them.

/// What a scalar's bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Signed,
    Unsigned,
    Float,
}

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScalarType {
    /// Its name in specs and in Rust.
    pub name: &'static str,
    /// Its name in OpenCL C.
    pub c_name: &'static str,
    pub class: Class,
    pub bytes: usize,
}

/// A value of any scalar type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
}

impl ScalarType {
    pub const ALL: [Self; 11] = [
        Self::new("i8", "char", Class::Signed, 1),
        Self::new("u8", "uchar", Class::Unsigned, 1),
        Self::new("i16", "short", Class::Signed, 2),
        Self::new("u16", "ushort", Class::Unsigned, 2),
        Self::new("i32", "int", Class::Signed, 4),
        Self::new("u32", "uint", Class::Unsigned, 4),
        Self::new("i64", "long", Class::Signed, 8),
        Self::new("u64", "ulong", Class::Unsigned, 8),
        Self::new("f16", "half", Class::Float, 2),
        Self::new("f32", "float", Class::Float, 4),
        Self::new("f64", "double", Class::Float, 8),
    ];

    const fn new(name: &'static str, c_name: &'static str, class: Class, bytes: usize) -> Self {
        Self { name, c_name, class, bytes }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.name == name)
    }

    /// The type that OpenCL C calls so.
    pub fn named_in_c(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.c_name == name)
    }

    /// `value` as a C literal of this type, or nothing if the type cannot hold it.
    pub fn literal(self, value: Number) -> Option<String> {
        match (self.class, value) {
            (Class::Float, Number::Integer(value)) => Some(self.float_literal(value as f64)),
            (Class::Float, Number::Float(value)) => Some(self.float_literal(value)),
            (_, Number::Integer(value)) => self.integer_literal(value),
            (_, Number::Float(_)) => None,
        }
    }

    fn float_literal(self, value: f64) -> String {
        let single = self.bytes < 8;
        match if single { f64::from(value as f32) } else { value } {
            f64::INFINITY => "INFINITY".to_owned(),
            f64::NEG_INFINITY => "-INFINITY".to_owned(),
            value if value.is_nan() => "NAN".to_owned(),
            // `Debug` gives the shortest digits that read back exactly, with a point or an exponent.
            value if single => format!("{:?}f", value as f32),
            value => format!("{value:?}"),
        }
    }

    fn integer_literal(self, value: i128) -> Option<String> {
        let signed = self.class == Class::Signed;
        let end = 1i128 << (8 * self.bytes - usize::from(signed));
        let least = if signed { -end } else { 0 };
        let suffix = match (signed, self.bytes) {
            (true, 8) => "L",
            (false, 8) => "UL",
            (false, 4) => "u",
            _ => "",
        };
        // C reads the least value as a minus sign before a number that is too large for the type.
        (least..end).contains(&value).then(|| match value == -end {
            true => format!("({}{suffix} - 1)", value + 1),
            false => format!("{value}{suffix}"),
        })
    }
}

/// How the name of the macro that holds a constant's value starts.
pub(crate) const CONSTANT_PREFIX: &str = "KS_VALUE_";

/// The line through which a device's compiler learns a constant's value.
pub(crate) fn define_constant(name: &str, literal: &str) -> String {
    format!("#define {CONSTANT_PREFIX}{name} ({literal})\n")
}

#[cfg(test)]
mod tests {
    use super::{Number::*, *};

    #[rstest::rstest]
    #[case("f32", Float(0.1), Some("0.1f"))]
    #[case("f32", Integer(3), Some("3.0f"))]
    #[case("f32", Float(1e300), Some("INFINITY"))]
    #[case("f64", Float(1e300), Some("1e300"))]
    #[case("u32", Integer(7), Some("7u"))]
    #[case("u32", Integer(-1), None)]
    #[case("u8", Integer(256), None)]
    #[case("i32", Float(0.5), None)]
    #[case("i64", Integer(i64::MIN.into()), Some("(-9223372036854775807L - 1)"))]
    fn literals_have_their_type(
        #[case] ty: &str,
        #[case] value: Number,
        #[case] text: Option<&str>,
    ) {
        assert_eq!(ScalarType::named(ty).unwrap().literal(value).as_deref(), text);
    }
}
