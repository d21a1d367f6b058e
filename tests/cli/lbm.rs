//! `bench lbm`.

use std::path::Path;

use crate::support::run;

#[test]
fn bench_lbm_checks_the_flow_that_it_timed() {
    let report =
        run(Path::new("."), "bench lbm --size 16 --storage f16 --device host --json").json();
    assert_eq!(report["correct"], true);
    assert!(report["mlups"].as_f64().unwrap() > 0.0 && report["seconds"].as_f64().unwrap() >= 2.0);
    assert!((38.0..48.0).contains(&report["bytes_per_cell"].as_f64().unwrap()), "{report}");
}

#[test]
fn bench_lbm_refuses_what_cannot_run() {
    let refused = |options: &str, cause| {
        run(Path::new("."), &format!("bench lbm --device host {options}")).refused(cause)
    };
    refused("--size 100000", "the largest grid");
    refused("--lattice d4q1", "the choices are");
    refused("--size 8 --pattern fused", "does not run on `host`");
}
