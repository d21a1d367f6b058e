//! `bench spmv`, `cg`, `bicgstab` and `gmres`.

use std::path::Path;

use crate::support::run;

#[test]
fn each_benchmark_checks_what_it_timed() {
    for name in ["spmv", "cg", "bicgstab", "gmres"] {
        let command = format!("bench {name} --problem 5:70 --device host --json");
        let json = run(Path::new("."), &command).json();
        assert!(json["correct"] == true && json["microseconds"].as_f64() > Some(0.0), "{json}");
        assert!(json["rows"] == 4900 && (name == "spmv" || json["iterations"] == 120), "{json}");
    }
}

#[test]
fn bad_problems_and_formats_are_refused() {
    run(Path::new("."), "bench cg --problem 200").refused("POINTS:N");
    run(Path::new("."), "bench spmv --format dense").refused("sliced-ell");
}
