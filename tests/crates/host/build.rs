//! Builds the specs plainly and checked, with the default compiler and with Clang.
//!
//! The generator takes its settings from the environment, so each build is a run of this program of
//! its own. The tests run it too, on specs that they write.

use std::env;
use std::path::Path;
use std::process::Command;

use kernelsmith::codegen::{Builder, Error};

fn main() -> Result<(), Error> {
    let args: Vec<String> = env::args().skip(1).collect();
    if let [specs, mode] = &args[..] {
        let builder = Builder::new(specs).backends("host").checked(mode == "checked");
        return match mode.as_str() {
            "check" => builder.check(Path::new("out")).error.map_or(Ok(()), Err),
            _ => builder.generate(),
        };
    }

    let program = env::current_exe().expect("the build script has a path");
    println!("cargo:rustc-env=GENERATOR={}", program.display());
    for key in ["TARGET", "HOST"] {
        println!("cargo:rustc-env={key}={}", env::var(key).expect("Cargo sets it"));
    }
    let runs = |name: &String| Command::new(name).arg("--version").output().is_ok();
    let versions = (15..30).rev().map(|version| format!("clang++-{version}"));
    let clang = ["clang++".to_owned()].into_iter().chain(versions).find(runs);
    println!("cargo:rustc-check-cfg=cfg(clang)");
    build(&program, "default_plain", None);
    build(&program, "default_checked", None);
    // Barriers as they work on CPUs other than x86-64.
    build(&program, "generic_plain", Some(("CXXFLAGS", "-DKS_COROUTINES")));
    if let Some(clang) = &clang {
        println!("cargo:rustc-cfg=clang\ncargo:rustc-env=CLANG={clang}");
        build(&program, "clang_plain", Some(("CXX", clang)));
        build(&program, "clang_checked", Some(("CXX", clang)));
    } else {
        println!("cargo:warning=skipped: the tests with Clang, which is not installed");
    }
    Ok(())
}

fn build(program: &Path, name: &str, variable: Option<(&str, &str)>) {
    let args = match name.ends_with("checked") {
        true => ["checked-specs", "checked"],
        false => ["kernel-specs", "plain"],
    };
    let out = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join(name);
    let mut run = Command::new(program);
    run.args(args).env("OUT_DIR", out).env("CARGO_PKG_NAME", name).envs(variable);
    assert!(run.status().is_ok_and(|status| status.success()), "{name} does not build");
}
