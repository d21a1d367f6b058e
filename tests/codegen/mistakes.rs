//! Each mistake is reported with its file, line and cause.

use rstest::rstest;

use crate::Run;

const SPEC: &str = r#"[axes]
real = ["f32", "f64"]
mode = ["fast", "exact"]
[constants]
width = "u32"
[[kernel]]
name = "scale"
args = [
  { name = "a", type = "real" },
  { name = "x", type = "real", access = "read-write", len = "n" },
]
range = ["n"]
body = '''
{{#if (eq mode "fast")}}
// fast
{{/if}}
const size_t i = get_global_id(0);
if (i < n) x[i] *= a;
'''
"#;

#[track_caller]
fn assert_mistake(files: &[(&str, &str)], backends: &str, start: &str, cause: &str) {
    let errors = Run::new(files, backends).errors();
    let first = errors.lines().next().unwrap_or_default();
    assert!(first.starts_with(start) && first.contains(cause), "{errors}");
}

#[test]
fn the_unchanged_spec_is_right() {
    let run = Run::new(&[("a.toml", SPEC)], "host");
    assert_eq!(
        (run.errors().as_str(), run.checked.kernels, run.checked.variants.len()),
        ("", 1, 4)
    );
}

#[rstest]
#[case("range = [\"n\"]", "range = [n]", 12, "invalid TOML")]
#[case("range = [\"n\"]", "range = [\"n\"]\nrange = [1]", 13, "duplicate key")]
#[case("width =", "length =", 5, "it is a function of OpenCL")]
#[case("[axes]", "[\0a\0x\0e\0s\0]\0", 1, "save it as UTF-8")]
#[case("range =", "rnage =", 12, "unknown key `rnage`; did you mean `range`?")]
#[case("len =", "min_len =", 10, "did you mean `min-len`?")]
#[case("[[kernel]]", "[[kernels]]", 6, "did you mean `kernel`?")]
#[case("range = [\"n\"]\n", "", 6, "needs `range`")]
#[case(
    "range = [\"n\"]",
    "range = [\"n\"]\nsafe = \"yes\"",
    13,
    "`safe` must be `true` or `false`"
)]
#[case("range = [\"n\"]", "range = [\"n\"]\ngroup = [8, 8]", 13, "`group` has 2 dimensions")]
#[case("range = [\"n\"]", "range = [\"n\"]\ngroup = [0]", 13, "cannot be empty")]
#[case("range = [\"n\"]", "range = [\"n\"]\nfile = \"x.cl\"", 13, "exclude each other")]
#[case(
    "range = [\"n\"]",
    "range = [\"n\"]\naxes = [\"rael\"]",
    9,
    "missing from this kernel's `axes`"
)]
#[case("range = [\"n\"]", "range = [\"n\"]\ntune = [\"real\"]", 13, "cannot be tuned")]
#[case("read-write", "read_write", 10, "did you mean `read-write`?")]
#[case("access = \"read-write\", ", "", 10, "`len` belongs to a buffer")]
#[case("type = \"real\" }", "type = \"rael\" }", 9, "unknown type `rael`; did you mean `real`?")]
#[case("type = \"real\" }", "type = \"float4\" }", 9, "did you mean `f32x4`?")]
#[case("type = \"real\" }", "type = \"f16\" }", 9, "for buffers only")]
#[case("\"f64\"", "\"f65\"", 2, "unknown type `f65`; did you mean `f64`?")]
#[case("name = \"a\"", "name = \"in\"", 9, "keyword in Rust")]
#[case("name = \"a\"", "name = \"class\"", 9, "keyword in C++")]
#[case("name = \"a\"", "name = \"global\"", 9, "keyword in OpenCL")]
#[case("name = \"scale\"", "name = \"a-b\"", 7, "cannot name a kernel")]
#[case("name = \"a\"", "name = \"x\"", 10, "duplicate name `x`; the first is at a.toml:9")]
#[case("name = \"a\"", "name = \"width\"", 9, "duplicate name `width`")]
#[case("name = \"scale\"", "name = \"mode\"", 7, "duplicate name")]
#[case("\"exact\"", "\"Fast\"", 3, "duplicate value")]
#[case(
    "[[kernel]]",
    "[[kernel]]\nname = \"scale\"\nrange = [1]\nbody = ''\n[[kernel]]",
    11,
    "duplicate name `scale`"
)]
#[case("[\"n\"]", "[\"n +\"]", 12, "expected a number or a name")]
#[case("[\"n\"]", "[\"widht\"]", 12, "unknown name `widht`; did you mean `width`?")]
#[case("[\"n\"]", "[\"n * a\"]", 12, "`a` is no integer")]
#[case("[\"n\"]", "[\"n * mode\"]", 12, "`mode`, which is no integer")]
#[case("[\"n\"]", "[\"groups\"]", 12, "cannot be used here")]
#[case("len = \"n\"", "len = \"n\", count = 64", 10, "more than 64 parameters")]
#[case(
    "[[kernel]]",
    "[[rule]]\nwhen = { mode = \"fats\" }\nexclude = \"no\"\n[[kernel]]",
    7,
    "did you mean `fast`?"
)]
#[case(
    "[[kernel]]",
    "[[rule]]\nwhen = { mdoe = \"fast\" }\nexclude = \"no\"\n[[kernel]]",
    7,
    "did you mean `mode`?"
)]
#[case("[axes]", "include = [\"a.toml\"]\n[axes]", 1, "includes itself")]
#[case("[axes]", "include = [\"b.toml\"]\n[axes]", 1, "b.toml: No such file")]
#[case("*= a", "*= ({{rael}})a", 18, "unknown template variable `rael`; did you mean `real`?")]
#[case("(eq mode \"fast\")", "mdoe", 14, "unknown template variable `mdoe`; did you mean `mode`?")]
#[case("(eq mode", "(eq mdoe", 14, "unknown template variable `mdoe`")]
#[case("// fast", "{{#unless mdoe}}{{/unless}}", 15, "unknown template variable `mdoe`")]
#[case(
    "// fast",
    "{{#each (list (list 1))}}{{mdoe}}{{/each}}",
    15,
    "unknown template variable `mdoe`"
)]
#[case("(eq mode", "(eqq mode", 14, "unknown helper `eqq`; did you mean `eq`?")]
#[case("{{/if}}", "{{/each}}", 16, "invalid template")]
#[case("// fast", "{{#> nowhere}}{{/nowhere}}", 15, "unknown partial `nowhere`")]
#[case("// fast", "{{div 1 0}}", 15, "divides by zero")]
#[case("// fast", "{{fail \"no \" mode \" mode\"}}", 15, "no fast mode")]
#[case("// fast", "float row[width];", 15, "constant")]
#[case("// fast", "#if width > 4\n#endif", 15, "constant")]
fn in_a_spec(#[case] from: &str, #[case] to: &str, #[case] line: usize, #[case] cause: &str) {
    assert!(SPEC.contains(from));
    assert_mistake(
        &[("a.toml", &SPEC.replacen(from, to, 1))],
        "",
        &format!("a.toml:{line}: "),
        cause,
    );
}

#[rstest]
#[case::itself("\n{{> first}}", "", "first.hbs:2", "itself")]
#[case::through_another("{{> second}}", "{{> first}}", "", "includes itself")]
#[case::by_a_computed_name("{{> second}}", "{{> (concat \"fir\" \"st\")}}", "", "includes itself")]
#[case::misspelt_parameter(
    "\n\n{{> second v=mdoe}}",
    "{{v}}",
    "first.hbs:3",
    "unknown template variable `mdoe`"
)]
#[case::misspelt_name("{{> secnod}}", "", "first.hbs:1", "did you mean `second`?")]
#[case::c_error(
    "{{> second}}",
    "{{#each (range 3)}}\n;\n{{/each}}\nx[0] = undeclared;",
    "second.hbs:4",
    "undeclared"
)]
fn in_a_partial(
    #[case] first: &str,
    #[case] second: &str,
    #[case] start: &str,
    #[case] cause: &str,
) {
    let spec = SPEC.replace("// fast", "{{> first}}");
    assert_mistake(
        &[("a.toml", &spec), ("first.hbs", first), ("second.hbs", second)],
        "host",
        start,
        cause,
    );
}

#[test]
fn a_c_error_after_vanished_lines_names_its_own() {
    assert_mistake(
        &[("a.toml", &SPEC.replace("*= a", "*= alpha"))],
        "host",
        "a.toml:18: ",
        "alpha",
    );
}

#[test]
fn all_mistakes_come_at_once() {
    let two = SPEC.replace("range", "rnage").replace("read-write", "rw");
    let errors =
        Run::new(&[("a.toml", &two), ("b.toml", &SPEC.replace("*= a", "*= {{b}}"))], "").errors();
    let places: Vec<&str> =
        errors.lines().filter_map(|line| Some(line.split_once(": ")?.0)).collect();
    assert_eq!(places, ["a.toml:10", "a.toml:12", "b.toml:18"], "{errors}");
}

#[rstest]
#[case("name = \"in\"", "name = \"input\"", "there it is named `in`")]
#[case(
    "\"f32\", access = \"read\"",
    "\"i32\", access = \"read\"",
    "there its type is `float`, and here `int`"
)]
#[case("\"read\"", "\"write\"", "there it is constant")]
#[case(", local = 4", "", "there it is local memory, and here a value")]
#[case(", { name = \"tile\", type = \"f32\", local = 4 }", "", "the kernel has 2: in, tile")]
#[case("group = [4]", "group = [8]", "requires groups of [4, 1, 1]")]
fn a_spec_that_differs_from_its_wrapped_file(
    #[case] from: &str,
    #[case] to: &str,
    #[case] cause: &str,
) {
    let source = "kernel __attribute__((reqd_work_group_size(16u / 4, 1, 1))) void k(global const float *in, local float *tile) {}";
    let spec = "[[kernel]]\nname = \"k\"\nsource = \"k.cl\"\nrange = [4]\ngroup = [4]\n\
        args = [{ name = \"in\", type = \"f32\", access = \"read\" }, { name = \"tile\", type = \"f32\", local = 4 }]";
    assert_eq!(Run::new(&[("a.toml", spec), ("k.cl", source)], "").errors(), "");
    assert_mistake(
        &[("a.toml", &spec.replacen(from, to, 1)), ("k.cl", source)],
        "",
        "a.toml:",
        cause,
    );
}

#[test]
fn a_struct_whose_fields_differ_from_the_header() {
    let spec = format!(
        "header = \"p.h\"\n[structs.P]\nrust = \"crate::P\"\nfields = {{ b = \"i32\", a = \"f32\" }}\n{SPEC}"
    );
    assert_mistake(
        &[("a.toml", &spec), ("p.h", "typedef struct { float a; int b; } P;")],
        "host",
        "a.toml:2",
        "P_differs_from_rust_in_offset_of",
    );
}

#[rstest]
#[case("mode = [\"fast\", \"exact\"]", "mode = [\"fast\"]\ngroups = [64]")]
#[case("width =", "\ngroups =")]
fn a_name_that_a_formula_would_take_for_the_launchs_size(#[case] from: &str, #[case] to: &str) {
    let spec = SPEC.replace(from, to).replace("\"n\" }", "\"groups\" }").replace("[\"n\"]", "[1]");
    assert_mistake(&[("a.toml", &spec)], "hip", "a.toml:11", "give yours another name");
}

#[rstest]
#[case("group = ['2 * side']", true)]
#[case("group = ['side']", false)]
#[case("", false)]
fn a_required_group_that_follows_a_constant(#[case] group: &str, #[case] right: bool) {
    let source = "kernel __attribute__((reqd_work_group_size(2 * S, 1, 1))) void k(int a) {}";
    let spec = format!(
        "[constants]\nside = 'u32'\n[[kernel]]\nname = 'k'\nsource = 'k.cl'\nrange = [4]\n{group}\n\
        defines = {{ S = 'KS_VALUE_side' }}\nargs = [{{ name = 'a', type = 'i32' }}]"
    );
    let errors = Run::new(&[("a.toml", &spec), ("k.cl", source)], "hip").errors();
    assert!(if right { errors.is_empty() } else { errors.contains("requires groups") }, "{errors}");
}
