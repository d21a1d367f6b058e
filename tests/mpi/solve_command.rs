//! `kernelsmith solve` under `mpirun`, and the reading of files by several ranks.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Output;

use kernelsmith::ranks::Ranks;
use kernelsmith::sparse::market::{self, Entries};
use serde_json::Value;

use crate::problems::model;
use crate::support::{mpirun, on_ranks};

fn solve(ranks: usize, folder: &Path, args: &str) -> Output {
    let mut job = mpirun(ranks);
    job.current_dir(folder).args([env!("CARGO_BIN_EXE_kernelsmith"), "solve", "--device", "host"]);
    job.args(args.split_whitespace()).output().unwrap()
}

#[test]
fn ranks_give_one_report_and_one_file() {
    let (folder, a) = (tempfile::tempdir().unwrap(), model("5:90"));
    let (folder, b) = (folder.path(), (0..a.rows()).map(|i| (i % 7) as f64).collect::<Vec<_>>());
    market::write_matrix(folder.join("a.mtx.gz"), &a).unwrap();
    market::write_vector(folder.join("b.mtx"), &b).unwrap();
    let report = |ranks, args: &str, status| -> Value {
        let output = solve(ranks, folder, &format!("a.mtx.gz --json {args}"));
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    };

    let many = report(4, "--rhs b.mtx --out x.mtx --plot x.svg", 0);
    let x = market::read_vector::<f64>(folder.join("x.mtx")).unwrap();
    assert!(a.multiply(&x).unwrap().iter().zip(&b).all(|(ax, b)| (ax - b).abs() < 1e-6));
    assert_eq!((&many["entries"], &many["ranks"]), (&a.entries().into(), &4.into()));
    for share in many["shares"].as_array().unwrap() {
        assert!(
            share["entries"].as_u64().unwrap().abs_diff(a.entries() as u64 / 4) <= 5,
            "{share}"
        );
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), 4);
    assert_eq!(report(3, "--rhs b.mtx --guess x.mtx", 0)["iterations"], 0);
    assert!(report(2, "--precond amg", 0)["solution_error"].as_f64().unwrap() < 1e-6);
    assert_eq!(report(2, "--precond none --max-iter 3", 1)["iterations"], 3);
}

#[test]
fn bad_input_ends_all_ranks_with_one_message() {
    let folder = tempfile::tempdir().unwrap();
    market::write_matrix(folder.path().join("a.mtx"), &model("5:3")).unwrap();
    for (args, cause) in [("none.mtx", "none.mtx"), ("a.mtx --out no/x.mtx", "there is no folder")]
    {
        let output = solve(3, folder.path(), args);
        let text = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), text.matches(cause).count()), (Some(2), 1), "{text}");
    }
}

#[test]
fn ranks_with_different_arguments_or_files_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (name, problem) in [("a.mtx", "5:3"), ("b.mtx", "5:4")] {
        market::write_matrix(folder.path().join(name), &model(problem)).unwrap();
    }
    for (second, cause) in
        [("a.mtx --precision f32", "--precision f32"), ("b.mtx", "different files")]
    {
        let command = [env!("CARGO_BIN_EXE_kernelsmith"), "solve", "--device", "host"];
        let mut job = mpirun(1);
        job.current_dir(folder.path()).args(command).args(["a.mtx", ":", "-n", "1"]);
        let output = job.args(command).args(second.split(' ')).output().unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), text.matches(cause).count()), (Some(2), 1), "{text}");
    }
}

/// Files of several blocks, some of them with a mistake far from their start.
fn files() -> Vec<String> {
    let file = |kind: &str, sizes: &str, lines: &mut dyn Iterator<Item = String>| {
        let head = format!("%%MatrixMarket matrix {kind}\n{sizes}\n");
        lines.enumerate().fold(head, |mut text, (at, line)| {
            writeln!(text, "{line}{:30}{}", "", if at % 999 == 0 { "\n% a gap" } else { "" })
                .unwrap();
            text
        })
    };
    let lower = || (0..30_000).map(|at| format!("{} {} {at}", 30_000 - at, 1 + (30_000 - at) / 3));
    let symmetric = |count: usize, last: &[&str]| {
        let lines = &mut lower().chain(last.iter().map(|&line| line.to_owned()));
        file("coordinate real symmetric", &format!("30000 30000 {count}"), lines)
    };
    vec![
        symmetric(30_001, &["2 9 1"]),
        symmetric(30_001, &["4 9 1"]),
        symmetric(30_001, &["4 9 x"]),
        symmetric(30_001, &[]),
        symmetric(17_000, &[]),
        file(
            "array real skew-symmetric",
            "240 240",
            &mut (0..240 * 239 / 2).map(|at| at.to_string()),
        ),
        file("coordinate real general", "2 2 1", &mut ["2 1 5".to_owned()].into_iter()),
    ]
}

#[test]
fn ranks_read_what_one_reads() {
    on_ranks(&[3], |ranks| {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut refused) = (folder.path().join("a.mtx"), 0);
        for text in files() {
            fs::write(&path, text).unwrap();
            let read = |ranks| Entries::<f64>::read_across(ranks, &path)?.into_own_rows();
            match (read(&Ranks::single()), read(ranks)) {
                (Ok((_, whole)), Ok((rows, own))) => {
                    assert!(rows.zip(0..).all(|(row, at)| whole.row(row as usize) == own.row(at)));
                    let mut sizes = [own.rows(), own.entries()];
                    ranks.sum(&mut sizes).unwrap();
                    assert_eq!(sizes, [whole.rows(), whole.entries()]);
                }
                (one, many) => {
                    let [one, many] = [one, many].map(|outcome| outcome.unwrap_err().to_string());
                    assert!(many.ends_with(one.split_once("a.mtx").unwrap().1), "{one}\n{many}");
                    refused += 1;
                }
            }
        }
        assert_eq!(refused, 4);
    });
}
