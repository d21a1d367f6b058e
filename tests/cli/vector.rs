//! `demo` and `bench sum`.

#![cfg(all(feature = "vector", feature = "host"))]

use std::path::Path;

use crate::support::{Ran, assert_contains, kernelsmith, run};

#[test]
fn demo_checks_its_results_and_names_the_rendered_files() {
    let report = run(Path::new("."), "demo --device host --json").json();
    assert_eq!(report["correct"], true);
    assert!(
        (report["results"][0]["result"].as_f64().unwrap() / 500_000_500_000.0 - 1.0).abs() < 1e-6
    );
    let directory = report["directory"].as_str().unwrap();
    for file in ["reduce/reduce.f32.sum.cl", "reduce/reduce.f32.sum.hip"] {
        assert!(Path::new(directory).join(file).is_file(), "{file} is not in {directory}");
    }
    assert_contains(run(Path::new("."), "demo --device host").text(), &["sum of k", directory]);
}

#[test]
fn bench_sum_gives_the_same_bits_for_any_thread_count() {
    let sums = ["1", "2", "5"].map(|threads| {
        let mut command =
            kernelsmith(Path::new("."), "bench sum --len 1000003 --device host --json");
        let report = Ran::from(command.env("KERNELSMITH_THREADS", threads)).json();
        assert!(report["microseconds"].as_f64().unwrap() > 0.0);
        report["sum"].to_string()
    });
    assert!(sums.iter().all(|sum| *sum == sums[0]), "{sums:?}");
}

#[test]
fn bench_sum_takes_no_elements_and_refuses_too_many() {
    assert_eq!(run(Path::new("."), "bench sum --len 0 --device host --json").json()["sum"], 0.0);
    run(Path::new("."), "bench sum --len 1000000000000000 --device host")
        .refused("cannot allocate");
    run(Path::new("."), "bench sum --len many").refused("--len");
}
