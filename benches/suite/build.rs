//! Build times. Every cache starts empty, except Cargo's downloads.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use kernelsmith::codegen::Builder;
use kernelsmith::{BackendKind, DeviceInfo};

use crate::Result;
use crate::bench::Bench;
use crate::command::{command, output, seconds};
use crate::job::{Job, Size};
use crate::row::Kind;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    if device.backend != BackendKind::Host {
        return Vec::new();
    }
    vec![
        Job::new("build", Size::Tiny, "example", "", example),
        Job::new("build", Size::Awkward, "1000-kernels", "", generator),
        Job::new("build", Size::Extra("release"), "kernelsmith", "", release),
    ]
}

fn cargo(folder: &Path, target: &Path, arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(folder).args(arguments).env("CARGO_TARGET_DIR", target);
    for cache in ["CXX", "RUSTC_WRAPPER", "CARGO_BUILD_BUILD_DIR"] {
        cargo.env_remove(cache);
    }
    cargo
}

/// Writes the crate of `docs/first-kernel.md`.
fn write_example(folder: &Path) -> Result {
    output(Command::new(Path::new(ROOT).join(".ci/example-crate")).arg(folder))?;
    Ok(fs::copy(Path::new(ROOT).join("Cargo.lock"), folder.join("Cargo.lock")).map(drop)?)
}

/// That crate in the debug profile, beside the limits that the project has set itself.
pub fn example(bench: &mut Bench<'_>) -> Result {
    if bench.is_warming() {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let (folder, target) = (folder.path(), &folder.path().join("target"));
    write_example(folder)?;
    output(&mut cargo(folder, target, &["fetch"]))?;
    let build = || seconds(&mut cargo(folder, target, &["build"]));
    let spec = folder.join("kernel-specs/blas.toml");
    let times = [
        ("cold build", build()?, 60.0),
        ("build with nothing changed", bench.median(&mut || build())?, 3.0),
        (
            "build after an edit",
            bench.median(&mut || {
                fs::write(&spec, fs::read_to_string(&spec)?.replace("y[i] += ", "y[i] += 1 * "))?;
                build()
            })?,
            3.0,
        ),
        ("check", bench.median(&mut || seconds(command(bench, &["check"]).arg(folder)))?, 2.0),
    ];
    for (operation, time, limit) in times {
        bench.compare(operation, time, Kind::Build, ("its limit", limit));
    }
    Ok(())
}

/// Rendering copies of the example's first kernel, without the C++ compiler. The time should be linear.
fn generator(bench: &mut Bench<'_>) -> Result {
    let folder = tempfile::tempdir()?;
    write_example(folder.path())?;
    let example = fs::read_to_string(folder.path().join("kernel-specs/blas.toml"))?;
    let [axes, kernel, ..] = example.split("[[kernel]]").collect::<Vec<_>>()[..] else {
        return Err("the example has no kernel".into());
    };
    for (operation, each) in [("generate, one spec", 1000), ("generate, a spec each", 1)] {
        let time = |count: usize| {
            let specs = tempfile::tempdir()?;
            for first in (0..count).step_by(each) {
                let copy = |index| {
                    format!("[[kernel]]{}", kernel.replace("axpy", &format!("axpy{index}")))
                };
                let copies: String = (first..count.min(first + each)).map(copy).collect();
                fs::write(
                    specs.path().join(format!("spec{first}.toml")),
                    axes.to_owned() + &copies,
                )?;
            }
            bench.wall(&mut || {
                let out = tempfile::tempdir()?;
                let checked = Builder::new(specs.path()).backends("").check(out.path());
                checked.error.map_or(Ok(()), |error| Err(error.to_string().into()))
            })
        };
        let (quarter, whole) = (time(250)?, time(1000)?);
        bench.compare(operation, whole, Kind::Build, ("4 times 250 kernels", 4.0 * quarter));
    }
    Ok(())
}

/// This crate with its default features.
fn release(bench: &mut Bench<'_>) -> Result {
    let target = tempfile::tempdir()?;
    let time = seconds(&mut cargo(Path::new(ROOT), target.path(), &["build", "--release"]))?;
    bench.compare("cold release build", time, Kind::Build, ("its limit on 2 cores", 240.0));
    Ok(())
}
