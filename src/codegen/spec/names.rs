//! The rules for names, and their Rust forms.

use super::super::{Diagnostic, dialect};
use super::Named;

const RUST_KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// Whether Rust has taken this name.
pub fn is_rust_keyword(name: &str) -> bool {
    RUST_KEYWORDS.split(' ').any(|keyword| keyword == name)
}

impl Named {
    /// Refuses what is no identifier in C and Rust.
    pub(crate) fn check_identifier(&self, what: &str) -> Result<(), Diagnostic> {
        let text = &self.text;
        match text.trim_start_matches('_').starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            true => Ok(()),
            false => Err(self.place.error(format!(
                "`{text}` cannot name {what}: use a letter, then letters, digits and `_`"
            ))),
        }
    }

    /// Refuses what cannot be a name in Rust.
    pub(crate) fn check_rust(&self, what: &str) -> Result<(), Diagnostic> {
        self.check_identifier(what)?;
        self.refuse_keyword(what, is_rust_keyword(&self.text).then_some("Rust"))
    }

    /// Refuses what cannot be a name in Rust, C++ and OpenCL C alike.
    pub(crate) fn check_everywhere(&self, what: &str) -> Result<(), Diagnostic> {
        self.check_rust(what)?;
        self.refuse_keyword(what, dialect::reserved(&self.text))
    }

    fn refuse_keyword(&self, what: &str, language: Option<&str>) -> Result<(), Diagnostic> {
        language.map_or(Ok(()), |language| {
            Err(self.place.error(format!(
                "`{}` cannot name {what}: it is a keyword in {language}",
                self.text
            )))
        })
    }
}

/// `sliced-ell` as `SlicedEll`, `4` as `N4` and `-1` as `Minus1`.
pub(crate) fn camel_case(name: &str) -> String {
    let mut camel = String::from(match name.as_bytes() {
        [b'-', b'0'..=b'9', ..] => "Minus",
        [b'0'..=b'9', ..] => "N",
        _ => "",
    });
    for word in name.split(['_', '-']).filter(|word| !word.is_empty()) {
        // `16_8` and `1_68` must stay apart.
        if camel.ends_with(|c: char| c.is_ascii_digit())
            && word.starts_with(|c: char| c.is_ascii_digit())
        {
            camel.push('_');
        }
        camel.extend(
            word.chars().enumerate().map(|(i, c)| if i == 0 { c.to_ascii_uppercase() } else { c }),
        );
    }
    if camel == "Self" { "Itself".to_owned() } else { camel }
}

/// A C name as a Rust field: `in` is `in_`.
pub(crate) fn rust_field(name: &str) -> String {
    if is_rust_keyword(name) { format!("{name}_") } else { name.to_owned() }
}
