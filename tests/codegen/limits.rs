//! Input past a stated limit is refused, before it costs much time or memory.

use rstest::rstest;

use crate::Run;

/// A spec with one kernel, which has these further keys.
fn spec(top: &str, keys: &str, body: &str) -> String {
    format!("{top}\n[[kernel]]\nname = 'k'\nrange = [1]\n{keys}\nbody = '''\n{body}\n'''")
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn axes(count: usize) -> String {
    format!("[axes]\n{}", numbered(count, |axis| format!("a{axis} = [0, 1]")))
}

#[track_caller]
fn assert_refused(files: &[(String, String)], start: &str, cause: &str) {
    let errors = Run::of(files, "").errors();
    let first = errors.lines().next().unwrap_or_default();
    assert!(first.starts_with(start) && first.contains(cause), "{errors:.300}");
}

#[rstest]
#[case::variants(spec(&axes(13), "", ""), "past 4096 variants")]
#[case::combinations(spec(&axes(70), "", ""), "more than 100000 combinations")]
#[case::lines("\n".repeat(60_001), "more than 60000 lines")]
#[case::bytes(" ".repeat(17 << 20), "more than 16 MiB")]
#[case::parameters(
    spec("", &format!("args = [{}]", numbered(2000, |i| format!("{{ name = 'a{i}', type = 'u8', access = 'read', len = 'n{i}' }},"))), ""),
    "more than 64 parameters"
)]
#[case::functions_around_a_constant(
    spec("constants.c = 'u32'", &format!("group = ['{}c{}']", "min(".repeat(32), ", 1)".repeat(32)), ""),
    "too deeply around a constant"
)]
#[case::names_in_a_row(spec("", "", &"global ".repeat(5000)), "more than 4096 names")]
#[case::a_long_unknown_name(
    spec(&format!("data.{} = 1", "b".repeat(30_000)), "", &format!("{{{{{}}}}}", "a".repeat(30_000))),
    "unknown template variable"
)]
fn a_spec(#[case] text: String, #[case] cause: &str) {
    assert_refused(&[("a.toml".into(), text)], "a.toml:", cause);
}

#[rstest]
#[case::blocks("", &"{{#if true}}".repeat(40), "nests deeper than 32")]
#[case::blocks_over_lines("", &"{{\n#if true}}".repeat(40), "nests deeper than 32")]
#[case::branches("", &format!("{{{{#if 0}}}}{}", "{{else if 0}}".repeat(40)), "nests deeper than 32")]
#[case::calls("", &format!("{{{{not {}}}}}", "(not ".repeat(40)), "nests deeper than 32")]
#[case::range("", "{{#each (range 100000)}}{{/each}}", "at most 65536")]
#[case::output("", &format!("{{{{#each (range 9000)}}}}{}{{{{/each}}}}", "x".repeat(2000)), "more than 16 MiB")]
#[case::loops_without_output("", &["{{#each (range 65536)}}", "{{/each}}"].map(|tag| tag.repeat(3)).concat(), "500000 steps")]
#[case::a_string_that_doubles("{{> p s=(concat s s)}}", "{{> p s='x'}}", "500000 steps")]
#[case::a_list_that_doubles("{{> p s=(list s s)}}", "{{> p s=1}}", "500000 steps")]
#[case::a_block_that_doubles(
    "{{> @partial-block}}{{> @partial-block}}",
    &["{{#> p}}x", "{{/p}}"].map(|tag| tag.repeat(32)).concat(),
    "more than 16 MiB"
)]
fn a_template_with_many_variants(#[case] partial: &str, #[case] body: &str, #[case] cause: &str) {
    let text = spec(&format!("partials.p = '{partial}'\n{}", axes(6)), "", body);
    assert_refused(&[("a.toml".into(), text)], "a.toml:", cause);
}

#[test]
fn headers_that_each_include_the_next_twice() {
    let header = |i: usize| (format!("{i}.h"), format!("#include \"{}.h\"\n", i + 1).repeat(2));
    let mut files: Vec<(String, String)> = (0..30).map(header).collect();
    files.extend([
        ("30.h".into(), String::new()),
        ("a.toml".into(), spec("header = '0.h'", "", "")),
    ]);
    assert_refused(&files, "", "add up to more than 16 MiB");
}

#[rstest]
#[case(60_000, "")]
#[case(70_000, "a.toml:3: a work-item has too much private memory")]
fn private_memory_counts_over_nested_calls(#[case] floats: usize, #[case] start: &str) {
    let functions = format!(
        "functions = '''\n\nfloat inner(int i) {{ float a[{floats} + 100]; a[i] = 1; return a[0]; }}'''"
    );
    let body = format!("float b[{floats}];\nb[0] = inner(0);");
    let errors = Run::of(&[("a.toml", spec(&functions, "", &body))], "host").errors();
    assert!(errors.starts_with(start) && errors.is_empty() == start.is_empty(), "{errors}");
}
