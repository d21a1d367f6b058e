//! The files that the generator writes.

use std::fs;

use kernelsmith::codegen::Builder;
use rstest::rstest;

use crate::Run;

const SPEC: &str = r#"[axes]
real = ["f32", "f64"]
unroll = [2]

[constants]
stride = "u32"

[[kernel]]
name = "fold"
doc = """
Adds up rows.
"""
args = [
  { name = "x", type = "real", access = "read", len = "n * stride", doc = "The rows." },
  { name = "sums", type = "real", access = "write", len = "n" },
]
range = ["n"]
group = [64]
requires = ["stride >= unroll"]
safe = true
body = '''
const size_t i = get_global_id(0);
if (i < n) {
{{real}} sum = 0;

{{#each (range unroll) as |k|}}
{{> term}}
{{/each}}
sums[i] = sum;
}
'''
"#;
const TERM: &str = "sum += x[i * stride + {{k}}];\n";
const FILES: [&str; 4] =
    ["rows/fold.f32.2.cl", "rows/fold.f32.2.hip", "rows/fold.rs", "kernels.rs"];

#[test]
fn snapshots() {
    let run = Run::new(&[("rows.toml", SPEC), ("term.hbs", TERM)], "");
    for name in FILES {
        insta::assert_snapshot!(name.replace('/', "."), run.read(name), name);
    }
}

#[rstest]
#[case::in_another_folder(|text: &str| text.to_owned())]
#[case::crlf(|text: &str| text.replace('\n', "\r\n"))]
#[case::byte_order_mark(|text: &str| format!("\u{feff}{text}"))]
#[case::no_final_newline(|text: &str| text.trim_end().to_owned())]
#[case::tabs(|text: &str| text.replace("\n  ", "\n\t").replace("\nsums", "\n\t\tsums"))]
fn the_same_bytes(#[case] saved: fn(&str) -> String) {
    let clean = Run::new(&[("rows.toml", SPEC), ("term.hbs", TERM)], "");
    let other = Run::new(
        &[("rows.toml", &saved(SPEC)), ("term.hbs", &saved(TERM)), (".#rows.toml", "litter")],
        "",
    );
    for name in FILES.into_iter().chain(["manifest.json"]) {
        assert_eq!(clean.read(name), other.read(name));
    }
}

#[test]
fn unchanged_files_are_not_written_and_stale_ones_go() {
    let run = Run::new(&[("rows.toml", SPEC), ("term.hbs", TERM)], "");
    let modified = || fs::metadata(run.out().join(FILES[0])).unwrap().modified().unwrap();
    let (before, specs) = (modified(), run.folder.path().join("specs"));
    fs::write(specs.join("rows.toml"), SPEC.replace(", \"f64\"", "")).unwrap();
    assert!(Builder::new(specs).check(&run.out()).error.is_none());
    assert_eq!(modified(), before);
    assert!(!run.out().join("rows/fold.f64.2.cl").exists());
}

#[test]
fn documentation_stays_text() {
    let doc = r#"doc = "*/ \"{{x}}\" C:\\\nfn oops() {\r#error no\n```\n1\n```""#;
    let spec = SPEC.replace("doc = \"\"\"\nAdds up rows.\n\"\"\"", doc);
    let run = Run::new(&[("rows.toml", &spec), ("term.hbs", TERM)], "host");
    assert!(
        run.read("rows/fold.rs")
            .contains("/// fn oops() { #error no\n/// ```text\n/// 1\n/// ```\n#[derive")
    );
    assert!(run.read(FILES[0]).contains("// */ \"{{x}}\" C:\n// fn oops() {\n// #error no\n"));
}

#[test]
fn no_block_of_a_users_documentation_becomes_a_test() {
    let spec = SPEC.replace("Adds up rows.", "Computes\n\n    y = a x\n\n~~~\n    z\n~~~");
    let launcher =
        Run::new(&[("rows.toml", &spec), ("term.hbs", TERM)], "hip").read("rows/fold.rs");
    assert!(
        launcher.contains("///   y = a x\n///\n/// ~~~text\n///     z\n/// ~~~\n"),
        "{launcher}"
    );
}

#[test]
fn a_wrapped_file_may_have_latin_1_and_includes_in_its_comments() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("k.cl", b"/* M\xfcller\n#include \"old.h\"\n*/\nkernel void k(int a) {}");
    write("old.h", b"/* gone */ #error");
    write("k.toml", b"[[kernel]]\nname = 'k'\nsource = 'k.cl'\nrange = [1]\nargs = [{ name = 'a', type = 'i32' }]");
    let checked = Builder::new(folder.path()).backends("hip").check(&folder.path().join(".out"));
    assert_eq!((checked.error.map(|error| error.to_string()), checked.kernels), (None, 1));
}
