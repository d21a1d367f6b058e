//! What templates render to.

use rstest::rstest;

use crate::Run;

const DATA: &str = r#"
[axes]
real = ["f32", "f64"]
[data]
v = -1
w = 0.5
len = 3
name = "outer"
rows = [{ name = "inner", c = [1, 0] }]
table = { z = 1, a = 2 }
[partials]
show = "{{#if (defined x)}}{{x}}{{else}}none{{/if}} {{real}}"
frame = "<{{> @partial-block}}>"
part-outer = "picked"
shared = "{{#once \"shared\" real}}first{{/once}}"
"#;

/// What `template` gives in f32 and in f64.
fn rendered(template: &str) -> [String; 2] {
    let spec =
        format!("{DATA}[[kernel]]\nname = \"k\"\nrange = [1]\nbody = '''\n// [{template}]\n'''");
    let run = Run::new(&[("a.toml", &spec)], "");
    ["f32", "f64"].map(|real| {
        let text = run.read(&format!("a/k.{real}.cl"));
        text.lines()
            .find_map(|line| line.trim().strip_prefix("// [")?.strip_suffix(']'))
            .unwrap()
            .to_owned()
    })
}

#[rstest]
#[case("{{{len}}}", "{3}")]
#[case("{{1, 2}, {3, 4}} {{ -.5f}} {{{1}}}", "{{1, 2}, {3, 4}} {{ -.5f}} {{{1}}}")]
#[case("x-{{v}} x+{{v}} x-{{literal v \"i64\"}}", "x- -1 x+-1 x- -1L")]
#[case("{{w}} {{w}}f {{mul w 4}} {{concat w \"*x\"}}", "0.5f 0.5f 2.0f 0.5f*x")]
#[case("{{literal 1 real}} {{literal w \"f64\"}}", "1.0f 0.5")]
#[case("{{real}}4 {{kernel}} a<b && \"{{name}}\"", "float4 k a<b && \"outer\"")]
#[case("{{#each table}}{{@key}}{{this}}{{#unless @last}},{{/unless}}{{/each}}", "z1,a2")]
#[case(
    "{{#each rows}}{{name}} {{#each c}}{{this}}{{real}}{{/each}}{{/each}} {{name}}",
    "inner 1float0float outer"
)]
#[case(
    "{{#each rows as |row i|}}{{#each (range 2) as |k|}}{{i}}{{lookup row.c k}}{{name}}{{/each}}{{/each}}",
    "01outer00outer"
)]
#[case("{{#with table}}{{z}}{{v}}{{/with}}{{#each (range 0)}}x{{else}}empty{{/each}}", "1-1empty")]
#[case("{{#let a=(add 1 2 3)}}{{#let b=(div a 4)}}{{a}}{{b}}{{/let}}{{/let}}", "61")]
#[case("{{#if 0}}a{{else if (and v (not \"\") (lt v w))}}b{{else}}c{{/if}}", "b")]
#[case(
    "{{select (contains (list 1 2) 2) (index-of (list 7 8) 8) 0}} {{abs v}} {{len rows}} {{mod 7 len}}",
    "1 1 1 1"
)]
#[case("{{> show x=v}}, {{> show}}", "-1 float, none float")]
#[case("{{#> frame}}{{#> frame}}{{name}}{{/frame}}{{/frame}}", "<<outer>>")]
#[case("{{> shared}}{{> (concat \"part-\" name)}}{{> shared}}", "firstpicked")]
fn in_f32(#[case] template: &str, #[case] expected: &str) {
    assert_eq!(rendered(template)[0], expected);
}

#[test]
fn floats_follow_the_real_axis_or_are_refused() {
    assert_eq!(rendered("{{w}} {{literal 1 real}}"), ["0.5f 1.0f", "0.5 1.0"]);
    let spec = format!(
        "{DATA}[[kernel]]\nname = \"k\"\naxes = []\nrange = [1]\nbody = 'float x = {{{{w}}}};'"
    );
    assert!(
        Run::new(&[("a.toml", &spec)], "").errors().contains("floating-point value has no type")
    );
}

#[test]
fn a_spec_takes_over_another_and_replaces_its_parts() {
    let library = "feature = \"theirs\"\nargs = [{ name = \"shared\", type = \"u8\" }]\n[axes]\nshape = [\"a\"]\n[data.shape.a]\nq = 1\n\
        [[kernel]]\nname = \"k\"\nrange = [1]\nbody = '// {{q}} {{> rule}} {{> beside}}'";
    let own = "include = [\"kernelsmith/family/base.toml\"]\n[axes]\nshape = [\"a\", \"b\"]\n[data.shape.b]\nq = 2";
    let files = [
        (".library/family/base.toml", library),
        (".library/family/rule.hbs", "theirs"),
        (".library/family/beside.hbs", "kept"),
        ("own.toml", own),
        ("rule.hbs", "ours"),
    ];
    let run = Run::new(&files, "");
    assert!(run.read("own/k.a.cl").contains("// 1 ours kept"));
    assert!(
        run.read("own/k.b.hip").contains("// 2 ours kept")
            && run.read("own/k.rs").contains("pub shared: u8")
    );
}
