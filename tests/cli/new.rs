//! `kernelsmith new`. That its crate builds and passes its test is shown by `.ci/outside`.

use std::fs;
use std::path::Path;

use rstest::rstest;
use serde_json::Value;

use crate::support::{Ran, folder_with, kernelsmith, run};

fn manifest(folder: &Path) -> Value {
    toml::from_str(&fs::read_to_string(folder.join("Cargo.toml")).unwrap()).unwrap()
}

#[test]
fn writes_a_crate_whose_spec_checks_and_names_its_schema() {
    let folder = folder_with(&[]);
    assert_eq!(run(folder.path(), "new deep/my-kernels --json").json()["name"], "my-kernels");
    let made = folder.path().join("deep/my-kernels");
    assert_eq!(manifest(&made)["package"]["name"], "my-kernels");
    assert_eq!(run(&made, "check --json").json()["variants"], 2);

    let spec = fs::read_to_string(made.join("kernel-specs/blas.toml")).unwrap();
    let schema = spec.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    let schema = fs::read_to_string(made.join("kernel-specs").join(schema)).unwrap();
    assert_eq!(schema, run(&made, "schema").text());
}

#[rstest]
#[case("", "path", env!("CARGO_MANIFEST_DIR"))]
#[case("--registry", "version", env!("CARGO_PKG_VERSION"))]
#[case(r#"--git file:///a\"b"#, "git", r#"file:///a\"b"#)]
fn both_dependencies_have_the_chosen_source(
    #[case] option: &str,
    #[case] key: &str,
    #[case] value: &str,
) {
    let folder = folder_with(&[]);
    run(folder.path(), &format!("new demo {option}")).text();
    let manifest = manifest(&folder.path().join("demo"));
    for table in ["dependencies", "build-dependencies"] {
        assert_eq!(manifest[table]["kernelsmith"][key], value);
    }
}

#[test]
fn cargo_accepts_it_below_another_workspace() {
    let folder = folder_with(&[("Cargo.toml", "[workspace]\nmembers = []\n")]);
    run(folder.path(), "new demo").text();
    // `inspect` gets this far only if Cargo has read the manifest.
    run(&folder.path().join("demo"), "inspect").refused("holds no kernels of `demo`");
}

#[rstest]
#[case("2d", "use a letter")]
#[case("two words", "use a letter")]
#[case("naïve", "use a letter")]
#[case("..", "use a letter")]
#[case("match", "keyword")]
#[case("proc-macro", "library")]
#[case("kernelsmith", "dependency")]
#[case(&"a".repeat(65), "more than 64")]
fn refuses_a_bad_name(#[case] name: &str, #[case] cause: &str) {
    let folder = folder_with(&[]);
    Ran::from(kernelsmith(folder.path(), "new").arg(name)).refused(cause);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn overwrites_nothing_and_leaves_nothing_on_failure() {
    let folder = folder_with(&[("mine/Cargo.toml", "mine"), ("file", "mine")]);
    for (name, file) in [("mine", "mine/Cargo.toml"), ("file", "file")] {
        run(folder.path(), &format!("new {name}")).refused("exists already");
        assert_eq!(fs::read_to_string(folder.path().join(file)).unwrap(), "mine");
    }
    run(folder.path(), "new other --path mine").refused("does not hold kernelsmith's source");
    assert!(!folder.path().join("other").exists());
}
