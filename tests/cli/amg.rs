//! `solve --precond amg|auto` and `bench amg`.

use std::path::Path;

use kernelsmith::sparse::market;
use kernelsmith::sparse::model::Problem;

use crate::support::{assert_contains, folder_with, run};

#[test]
fn auto_takes_multigrid_for_a_large_poisson_problem() {
    let (folder, a) = (folder_with(&[]), Problem::new(5, 256).unwrap().matrix::<f64>().unwrap());
    market::write_matrix(folder.path().join("a.mtx"), &a).unwrap();
    let json = run(folder.path(), "solve a.mtx --device host --json").json();
    assert_eq!(json["precond"], "amg");
    assert!(json["iterations"].as_u64().unwrap() <= 20, "{json}");
    let ran = run(folder.path(), "solve a.mtx --device host --precond amg");
    assert_contains(ran.text(), &["0      65536      326656", "operator complexity 1.3"]);
}

#[test]
fn a_zero_diagonal_is_refused_by_amg_and_solved_by_auto() {
    let text = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n1 2 2\n2 1 3\n";
    let folder = folder_with(&[("a.mtx", text)]);
    run(folder.path(), "solve a.mtx --device host --precond amg")
        .refused("row 1 (counting from 0) has a zero on the diagonal");
    assert_eq!(run(folder.path(), "solve a.mtx --device host --json").json()["converged"], true);
}

#[test]
fn the_benchmark_checks_what_it_times() {
    let json = run(Path::new("."), "bench amg --problem 7:20 --device host --json").json();
    let number = |key: &str| json[key].as_f64().unwrap();
    assert!(number("setup_ms") > 0.0 && number("solve_ms") > 0.0, "{json}");
    assert!(number("iterations") <= 15.0 && number("residual") <= 1e-8, "{json}");
}
