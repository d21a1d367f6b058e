//! The test files of other readers.

use std::fs;

use kernelsmith::sparse::market;
use kernelsmith::testing::test_data;

use crate::support::{gzip, index, parse};

#[test]
fn each_file_is_read_or_refused_as_its_index_says() {
    let Some(folder) = test_data("matrix-market") else { return };
    for row in index(&folder) {
        let (name, path) = (&row["file"], folder.join(&row["file"]));
        match (row["expect"].as_str(), market::read_matrix::<f64>(&path)) {
            ("accept" | "either", Ok(a)) if !row["sum"].is_empty() => {
                let expected =
                    ["rows", "cols", "nnz_dedup"].map(|key| row[key].parse::<usize>().unwrap());
                assert_eq!([a.rows(), a.cols(), a.entries()], expected, "{name}");
                let (sum, expected): (f64, f64) =
                    (a.values().iter().sum(), row["sum"].parse().unwrap());
                assert!((sum - expected).abs() <= 1e-13 * expected.abs(), "{name}: {sum}");
                assert_eq!(parse(gzip(fs::read(&path).unwrap())).unwrap(), a, "{name}");
            }
            ("either", _) => {}
            (expect @ ("reject" | "complex"), Err(error)) => {
                let cause =
                    if expect == "complex" { "line 1: the values are complex" } else { "line " };
                let start = format!("{}, {cause}", path.display());
                assert!(error.to_string().starts_with(&start), "{error}");
            }
            (expect, outcome) => panic!("{name}: expected `{expect}`, but got {outcome:?}"),
        }
    }
}

#[test]
fn each_symmetry_gives_the_matrix_of_its_general_twin() {
    let Some(folder) = test_data("matrix-market") else { return };
    let read = |name: &str| market::read_matrix::<f64>(folder.join(name));
    let mut twins = 0;
    for row in index(&folder).iter().filter(|row| row["expect"] == "accept") {
        let twin = row["file"].strip_suffix("_general.mtx").map(|stem| format!("{stem}.mtx"));
        if let Some(twin) = twin.filter(|twin| folder.join(twin).exists()) {
            assert_eq!(read(&twin).unwrap(), read(&row["file"]).unwrap(), "{twin}");
            twins += 1;
        }
    }
    assert!(twins >= 6, "{twins}");
}
