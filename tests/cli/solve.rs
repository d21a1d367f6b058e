//! `kernelsmith solve`

use std::fs;

use kernelsmith::sparse::market;
use kernelsmith::sparse::model::{Problem, unit_hash};
use kernelsmith::testing::{Tolerance, assert_close};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, assert_contains, folder_with, run};

const ROWS: usize = 144;

/// `a.mtx` is a model problem, and `small.mtx` is not symmetric.
fn files() -> TempDir {
    let array = |rest| format!("%%MatrixMarket matrix array real general\n{rest}");
    let folder = folder_with(&[
        ("small.mtx", &array("2 2\n4\n2\n1\n3")),
        ("b.mtx", &array("2 1\n6\n8")),
        ("zero.mtx", "%%MatrixMarket matrix coordinate real general\n2 1 0"),
        ("nan.mtx", &array("2 1\n6\nnan")),
        (
            "huge.mtx",
            "%%MatrixMarket matrix coordinate real general\n2000000000 2000000000 1\n1 1 1",
        ),
    ]);
    let a = Problem::new(5, 12).unwrap().matrix::<f64>().unwrap();
    market::write_matrix(folder.path().join("a.mtx"), &a).unwrap();
    folder
}

fn solve(folder: &TempDir, args: &str) -> Ran {
    run(folder.path(), &format!("solve --device host {args}"))
}

#[track_caller]
fn unconverged(ran: &Ran) -> Value {
    let json: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, &json["converged"]), (Some(1), &json!(false)), "{ran:?}");
    json
}

fn vector(folder: &TempDir, name: &str) -> Vec<f64> {
    market::read_vector(folder.path().join(name)).unwrap()
}

#[test]
fn the_defaults_find_the_known_solution_and_are_named() {
    let folder = files();
    let ran = solve(&folder, "a.mtx --out x.mtx.gz --json");
    let json = ran.json();
    assert_eq!(ran.stderr, "");
    assert_eq!([&json["converged"], &json["reason"]], [&json!(true), &json!("converged")]);
    assert_eq!([&json["solver"], &json["precond"]], ["cg", "jacobi"]);
    assert_eq!(json["auto"], json!(["solver", "precond", "format"]));
    assert!(json["residual"].as_f64().unwrap() <= 1e-8);
    assert!(json["solution_error"].as_f64().unwrap() <= 1e-6);
    let known = (0..ROWS as u64).map(|i| 2.0 * unit_hash(i) - 1.0);
    let x = vector(&folder, "x.mtx.gz");
    assert!(x.len() == ROWS && x.iter().zip(known).all(|(x, known)| (x - known).abs() < 1e-6));

    assert_eq!(solve(&folder, "a.mtx --guess x.mtx.gz --json").json()["iterations"], 0);
    let said = ["converged in", "no --rhs, so b = A x", "cg (auto)", "jacobi (auto"];
    assert_contains(solve(&folder, "a.mtx").text(), &said);
}

#[test]
fn each_choice_is_taken() {
    let folder = files();
    let preconds = ["none", "jacobi", if cfg!(feature = "amg") { "amg" } else { "none" }];
    for (option, choices) in [
        ("solver", &["cg", "bicgstab", "gmres"][..]),
        ("precond", &preconds),
        ("format", &["csr", "adaptive-csr", "coo", "ell", "sliced-ell", "hyb"]),
        ("precision", &["f32", "f64"]),
    ] {
        for choice in choices {
            let json = solve(&folder, &format!("a.mtx --{option} {choice} --json")).json();
            assert_eq!(json[option], *choice);
            assert!(!json["auto"].as_array().unwrap().contains(&json!(option)));
            assert!(json["solution_error"].as_f64().unwrap() < 1e-2, "{json}");
        }
    }
    let iterations =
        |args| solve(&folder, &format!("a.mtx --json {args}")).json()["iterations"].as_u64();
    assert!(
        iterations("--rtol 1e-2") < iterations("") && iterations("--atol 1e-1") < iterations("")
    );
    assert!(
        iterations("--solver gmres --precond none --restart 2")
            > iterations("--solver gmres --precond none")
    );
}

#[test]
fn a_right_hand_side_is_read() {
    let folder = files();
    let json = solve(&folder, "small.mtx --rhs b.mtx --out x.mtx --json").json();
    assert_eq!([&json["solver"], &json["rhs"]], ["bicgstab", "b.mtx"]);
    assert_close(&vector(&folder, "x.mtx"), &[1.0, 2.0], Tolerance::absolute(1e-7));
    solve(&folder, "small.mtx --rhs zero.mtx --out x.mtx --plot").text();
    assert_eq!(vector(&folder, "x.mtx"), [0.0; 2]);
}

#[test]
fn a_solve_that_fails_has_status_1_and_leaves_its_best() {
    let folder = files();
    let json = unconverged(&solve(&folder, "a.mtx --max-iter 3 --out x.mtx --json"));
    assert_eq!([&json["iterations"], &json["reason"]], [&json!(3), &json!("iteration limit")]);
    let again = unconverged(&solve(&folder, "a.mtx --max-iter 0 --guess x.mtx --json --plot"));
    let [first, second] = [json, again].map(|json| json["residual"].as_f64().unwrap());
    assert!(first < 1.0 && (first / second - 1.0).abs() < 1e-12, "{first} and {second}");
    let json = unconverged(&solve(&folder, "a.mtx --precision f32 --rtol 1e-12 --json"));
    assert_eq!(json["reason"], "stagnation");
    let json = unconverged(&solve(&folder, "small.mtx --rhs nan.mtx --json --plot"));
    assert_eq!(json["reason"], "not finite");
}

#[test]
fn bad_input_has_status_2() {
    let folder = files();
    for (args, cause) in [
        ("b.mtx", "b.mtx: the matrix is 2 x 1, but must be square"),
        ("a.mtx --rhs b.mtx", "b.mtx: the right-hand side is 2 x 1, but the matrix needs 144 x 1"),
        ("a.mtx --guess huge.mtx", "the guess is 2000000000 x 2000000000"),
        ("huge.mtx", "huge.mtx: the matrix is singular, as at least 1999999999 of"),
        ("missing.mtx", "missing.mtx: "),
        ("a.mtx --rtol -1", "`rtol` is -1"),
        ("a.mtx --solver lu", "there is no solver `lu`"),
        ("a.mtx --out no/x.mtx", "there is no folder no"),
        ("a.mtx --plot a.mtx", "must end in .svg"),
        ("--plot a.svg", "name the matrix's file"),
    ] {
        solve(&folder, args).refused(cause);
    }
    run(folder.path(), "solve a.mtx --device abacus").refused("abacus");
}

#[test]
fn plots_follow_the_history() {
    let folder = files();
    let json = solve(&folder, "a.mtx --plot a.svg --json").json();
    let history = json["history"].as_array().unwrap();
    assert_eq!(json["iterations"], history.len() - 1);
    assert_eq!(history.last(), Some(&json["residual"]));
    let svg = fs::read_to_string(folder.path().join("a.svg")).unwrap();
    assert_contains(&svg, &["<svg ", "a.mtx: cg", ">1e-8<"]);
    let curve = svg.rsplit("points=\"").next().unwrap().split('"').next().unwrap();
    assert_eq!(curve.split(' ').count(), history.len());

    // The curve falls from the top left to the bottom right.
    let ran = solve(&folder, "--plot a.mtx");
    let first_dot = |line: &str| line.chars().position(|c| ('\u{2801}'..='\u{28ff}').contains(&c));
    let columns: Vec<usize> = ran.text().lines().filter_map(first_dot).collect();
    assert!(columns.len() > 10 && columns.is_sorted(), "{}", ran.text());
    assert!(columns[0] == 8 && columns[columns.len() - 1] > 60, "{}", ran.text());
}

/// util-linux's `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_progress() {
    let folder = files();
    let mut script = std::process::Command::new("script");
    script.args(["-qec", r#""$COMMAND" solve a.mtx --device host --json > out.json"#, "/dev/null"]);
    script
        .env("COMMAND", env!("CARGO_BIN_EXE_kernelsmith"))
        .env("SHELL", "/bin/sh")
        .env("TERM", "xterm");
    let ran = Ran::from(script.current_dir(folder.path()));
    assert_contains(ran.text(), &[" reading", " iteration "]);
    assert!(ran.text().ends_with("\r\x1b[2K"), "the line is not wiped: {:?}", ran.text());
    let json: Value =
        serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap();
    assert_eq!(json["residual"], solve(&folder, "a.mtx --json").json()["residual"]);
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_refuses_to_be_a_rank() {
    let mut command = crate::support::kernelsmith(std::path::Path::new("."), "solve a.mtx");
    let ran = crate::support::Ran::from(command.env("OMPI_COMM_WORLD_RANK", "0"));
    assert!(ran.status == Some(2) && ran.stderr.contains("--features mpi"), "{ran:?}");
}
