//! `kernelsmith example`

use std::fs;
use std::path::Path;

use crate::support::{assert_contains, folder_with, run};

#[test]
fn writes_each_case_of_the_checkout() {
    let folder = folder_with(&[]);
    for case in run(folder.path(), "example --json").json()["cases"].as_array().unwrap() {
        run(folder.path(), &format!("example {}", case["name"].as_str().unwrap())).text();
    }
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    for file in fs::read_dir(cases).unwrap().flatten() {
        let written = fs::read(folder.path().join(file.file_name())).ok();
        assert!(written == fs::read(file.path()).ok(), "{:?} differs", file.file_name());
    }
}

#[test]
fn keeps_a_file_that_differs_and_writes_no_other() {
    let folder = folder_with(&[("sphere.stl", "mine")]);
    run(folder.path(), "example sphere-stl").refused("sphere.stl exists already");
    assert_eq!(fs::read_to_string(folder.path().join("sphere.stl")).unwrap(), "mine");
    assert!(!folder.path().join("sphere-stl.toml").exists());
    for _ in 0..2 {
        assert_contains(run(folder.path(), "example duct").text(), &["flow duct.toml"]);
    }
}

#[test]
fn an_unknown_name_gets_the_known_ones() {
    run(folder_with(&[]).path(), "example street").refused("vortex-street");
}
