//! `kernelsmith matrix`

use serde_json::json;

use crate::support::{assert_contains, folder_with, run};

const SYMMETRIC: &str = "%%MatrixMarket matrix coordinate real symmetric\n";

#[test]
fn expands_symmetry_and_adds_duplicates() {
    let text = format!("{SYMMETRIC}4 4 5\n1 1 1e20\n3 1 1.5D+02\n3 1 0.25\n3 3 -1e20\n4 4 0\n");
    let folder = folder_with(&[("a.mtx", &text)]);
    let expected = json!({
        "rows": 4, "cols": 4, "entries": 5, "sum": 300.5, "kind": "coordinate real symmetric",
        "longest_row": 2, "empty_rows": 1, "zero_diagonals": 2,
    });
    assert_eq!(run(folder.path(), "matrix a.mtx --json").json(), expected);
    assert_contains(run(folder.path(), "matrix a.mtx").text(), &["4 x 4", "300.5"]);
}

/// Row starts for this size would take 8 GB.
#[cfg(target_os = "linux")]
#[test]
fn a_huge_size_takes_no_memory() {
    let text = format!("{SYMMETRIC}2000000000 2000000000 3\n1999999999 7 2\n7 7 1\n7 7 1\n");
    let folder = folder_with(&[("a.mtx", &text)]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -v 1000000 && exec "$0" matrix a.mtx --json"#]);
    limited.arg(env!("CARGO_BIN_EXE_kernelsmith")).env("RAYON_NUM_THREADS", "2");
    let json = crate::support::Ran::from(limited.current_dir(folder.path())).json();
    let found =
        ["rows", "entries", "sum", "empty_rows", "zero_diagonals"].map(|key| json[key].as_f64());
    assert_eq!(found, [2e9, 3.0, 6.0, 2e9 - 2.0, 2e9 - 1.0].map(Some));
}

#[test]
fn bad_files_are_refused() {
    let folder = folder_with(&[("a.mtx", &format!("{SYMMETRIC}2 2 1\n\n3 1 1\n"))]);
    run(folder.path(), "matrix a.mtx").refused("a.mtx, line 4: the row is `3`");
    run(folder.path(), "matrix b.mtx --json").refused("b.mtx: ");
    run(folder.path(), "matrix .").refused("error: .: ");
}
