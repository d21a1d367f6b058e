//! `kernelsmith check`

use kernelsmith::BackendKind;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Ran, assert_contains, folder_with, kernelsmith, run, spec};

const GOOD: &str = "if (get_global_id(0) < n) y[get_global_id(0)] = 1.0f;";

#[test]
fn counts_kernels_and_variants_and_leaves_no_file() {
    let head = "[axes]\nunroll = [1, 2]\n[constants]\nscale = \"f32\"\n";
    let scaled = format!("{head}{}", spec("scaled", "y[0] = scale * {{unroll}};"));
    let folder = folder_with(&[("a.toml", &spec("fill", GOOD)), ("deep/b.toml", &scaled)]);
    let scratch = folder_with(&[]);
    let mut command = kernelsmith(folder.path(), "check . --json");
    let report = Ran::from(command.env("TMPDIR", scratch.path())).json();
    assert_eq!((&report["kernels"], &report["variants"]), (&json!(2), &json!(3)));
    assert_eq!(report["compiled"][0], "C++");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn shows_every_error_once_with_its_source() {
    let windows = format!("\u{feff}{}", spec("fill", "y[0] = 0;\ny[1] = héllo;\ny[2] = lost;"));
    let folder = folder_with(&[
        ("c.toml", &windows.replace('\n', "\r\n").replace("héllo", "/* é */ missing")),
        ("key.toml", &spec("fill", GOOD).replace("range", "rnage")),
        ("syntax.toml", "\n[[kernel]\n"),
        ("template.toml", &spec("fill", "y[0] = {{wieght}};")),
    ]);
    let ran = run(folder.path(), "check . --json");
    ran.refused("5 errors");
    let excerpts = ["c.toml:7:16", "7 | y[1] = /* é */ missing;", "4 | rnage = ", "2 | [[kernel]"];
    assert_contains(&ran.stderr, &excerpts);
    assert_contains(&ran.stderr, &["did you mean `range`", "6 | y[0] = {{wieght}};", "in c::fill"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let place = |error: &Value| format!("{}:{}", error["file"].as_str().unwrap(), error["line"]);
    let places: Vec<String> = report["errors"].as_array().unwrap().iter().map(place).collect();
    assert_eq!(
        places.join(" ").replace("./", ""),
        "c.toml:7 c.toml:8 key.toml:4 syntax.toml:2 template.toml:6"
    );
}

#[rstest]
fn finds_what_only_opencl_refuses(#[values("auto", "driver")] compiler: &str) {
    if kernelsmith::testing::devices(BackendKind::OpenCl).is_empty() {
        return;
    }
    let text = spec("fill", "y[0] = 0;\nfloat &alias = *(float *)0;");
    let folder = folder_with(&[("a.toml", &text)]);
    run(folder.path(), "check --opencl none").text();
    let ran = run(folder.path(), &format!("check --opencl {compiler}"));
    ran.refused("in OpenCL: ");
    assert_contains(&ran.stderr, &["a.toml:7", "7 | float &alias"]);
}

#[test]
fn missing_compilers_are_said_but_are_no_error() {
    let folder = folder_with(&[("a.toml", &spec("fill", GOOD)), ("empty/.keep", "")]);
    let empty = folder.path().join("empty");
    let mut command = kernelsmith(folder.path(), "check");
    command.env("PATH", &empty).env_remove("CXX");
    command.env("OCL_ICD_VENDORS", &empty).env_remove("OCL_ICD_FILENAMES");
    let notes = ["by rendering alone", "not compiled as C++", "not compiled as OpenCL"];
    assert_contains(Ran::from(&mut command).text(), &notes);
}

#[cfg(feature = "vector")]
#[test]
fn carries_the_library_with_it() {
    let body = "__local float scratch[REDUCE_SCRATCH(1)];\ny[0] = group_sum_float(1.0f, scratch);";
    let partial = r#"{{> kernelsmith/vector/group op="sum" type="float" count=1}}"#;
    let text = format!("functions = '{partial}'\n{}", spec("total", body));
    let folder = folder_with(&[("a.toml", &text)]);
    assert_eq!(run(folder.path(), "check --json").json()["variants"], 1);
    run(folder.path(), "check --library .").refused("kernelsmith/vector/group");

    // An error inside the library is shown under the name that specs use.
    let folder = folder_with(&[("a.toml", &text.replace("type=\"float\"", "type=\"flaot\""))]);
    run(folder.path(), "check --opencl none").refused("--> kernelsmith/vector/");
}

#[rstest]
#[case("check nowhere", "nowhere: ")]
#[case("check notes/a.txt", "is a file; give its folder")]
#[case("check notes", "no spec below notes has a kernel")]
#[case("check crate", "has no `kernel-specs`")]
fn refuses_a_folder_without_specs(#[case] args: &str, #[case] cause: &str) {
    let folder = folder_with(&[("notes/a.txt", ""), ("crate/Cargo.toml", "")]);
    run(folder.path(), args).refused(cause);
}

#[test]
fn a_wrong_option_is_one_json_object_too() {
    let ran = run(folder_with(&[]).path(), "check --json --no-such-option");
    ran.refused("--no-such-option");
    let object: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_contains(object["error"].as_str().unwrap(), &["--no-such-option"]);
}
