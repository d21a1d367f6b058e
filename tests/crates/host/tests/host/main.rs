//! Tests of the CPU back end.

mod building;
mod memory;
mod processes;
mod threads;

use kernelsmith::Device;

/// The cases that each compiler's code must pass.
macro_rules! compiled_by {
    ($name:ident: $($cases:ident in $build:ident as $alias:ident),*) => {
        #[path = "."]
        #[allow(clippy::duplicate_mod, reason = "the same cases run on each build")]
        mod $name {$(
            use test_host::$build as $alias;
            mod $cases;
        )*}
    };
}

compiled_by!(default: running in default_plain as kernels, checked in default_checked as checked_kernels);
compiled_by!(generic: running in generic_plain as kernels);
#[cfg(clang)]
compiled_by!(clang: running in clang_plain as kernels, checked in clang_checked as checked_kernels);

fn host() -> Device {
    Device::open("host").unwrap()
}

/// Values in (0, 1) that use all of their bits.
fn irregular(n: usize) -> Vec<f64> {
    (1..=n).map(|i| (i as f64 * 0.618_033_988_749_895).fract()).collect()
}

/// The number of the line of the checked spec that ends with this comment.
fn fault_line(mark: &str) -> usize {
    let mut lines = include_str!("../../checked-specs/faults.toml").lines();
    lines.position(|line| line.ends_with(&format!("// {mark}"))).unwrap() + 1
}
