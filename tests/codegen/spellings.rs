//! Files as people save them read like clean ones.

use rstest::rstest;

use crate::{Run, SAMPLE};

/// The lines of code that the sample gives once its files with this ending are changed.
fn code(ending: &str, save: fn(&str) -> Vec<u8>) -> Vec<String> {
    let files = SAMPLE
        .map(|(name, text)| (name, if name.ends_with(ending) { save(text) } else { text.into() }));
    let run = Run::of(&files, "");
    let text = ["a/axpy.f32.aos.hip", "a/k.cl", "a/k.hip"].map(|name| run.read(name)).concat();
    let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
    code.map(|line| Vec::from_iter(line.split_ascii_whitespace()).join(" ")).collect()
}

#[rstest]
#[case::windows("", |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into())]
#[case::old_mac("", |text: &str| text.replace('\n', "\r").into())]
#[case::converted_twice("", |text: &str| text.replace('\n', "\r\r\n").into())]
#[case::dos("", |text: &str| format!("{text}\u{1a}").into())]
#[case::latin_1("", |text: &str| text.chars().map(|c| c as u8).collect())]
#[case::trailing_spaces(".cl", |text: &str| text.replace('\n', " \t\n").into())]
#[case::no_last_line_end("", |text: &str| text.trim_end().into())]
#[case::backslashes("", |text: &str| text.replace("inner/", "inner\\").replace("old/", "old\\\\").into())]
#[case::from_a_web_page(".cl", |text: &str| text.replace(' ', "\u{a0}").replace(");", ");\u{200b}").into())]
#[case::icons(".hbs", |text: &str| text.replace("// the", "/*\u{e001}\u{f0001}*/ // the").into())]
fn the_code_is_the_same(#[case] ending: &str, #[case] save: fn(&str) -> Vec<u8>) {
    let without_icons = |line: String| line.replace(" /*\u{e001}\u{f0001}*/", "");
    let saved: Vec<String> = code(ending, save).into_iter().map(without_icons).collect();
    assert_eq!(saved, code("", |text| text.into()));
}

#[rstest]
#[case("range = [4]", "range =\u{a0}[4]", "U+00A0")]
#[case("name = \"k\"", "name = “k”", "U+201C")]
#[case("source = \"old/k.cl\"", "source = \"old\"", "it is a folder")]
fn what_cannot_be_read_is_named(#[case] from: &str, #[case] to: &str, #[case] cause: &str) {
    let errors = Run::of(&SAMPLE.map(|(name, text)| (name, text.replace(from, to))), "").errors();
    let line = SAMPLE[0].1.lines().position(|line| line == from).unwrap() + 1;
    assert!(errors.starts_with(&format!("a.toml:{line}: ")) && errors.contains(cause), "{errors}");
}

#[rstest]
#[case("0x4u", "")]
#[case("010", "requires groups of [8, 1, 1]")]
fn a_required_group_is_read_as_c_reads_it(#[case] side: &str, #[case] cause: &str) {
    let files = SAMPLE.map(|(name, text)| (name, text.replace("(SIDE, 1", &format!("({side}, 1"))));
    let errors = Run::of(&files, "").errors();
    assert!(errors.contains(cause) && errors.is_empty() == cause.is_empty(), "{errors}");
}
