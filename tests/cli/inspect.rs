//! `kernelsmith inspect`, on the generator's output laid out as Cargo lays it out. `.ci/outside` runs
//! it on real builds.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use kernelsmith::codegen::Builder;
use rstest::{fixture, rstest};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, assert_contains, folder_with, kernelsmith, run, spec, write};

/// A workspace with the members `app` and `app-core`, both of version 1.0.0.
#[fixture]
fn workspace() -> TempDir {
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\n");
    folder_with(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"app\", \"core\"]\n"),
        ("app/Cargo.toml", &package("app")),
        ("app/src/lib.rs", ""),
        ("core/Cargo.toml", &package("app-core")),
        ("core/src/lib.rs", ""),
    ])
}

/// Leaves in `run` what a build of `package` would have left `age` seconds ago, and gives the
/// manifest's path.
fn built(run: &Path, package: &str, text: &str, age: u64) -> PathBuf {
    let out = run.join("out/kernelsmith");
    let specs = folder_with(&[("m.toml", text)]);
    assert_eq!(Builder::new(specs.path()).backends("").check(&out).error, None);
    let manifest = out.join("manifest.json");
    edit(&manifest, "package", package.into(), age);
    manifest
}

fn edit(manifest: &Path, key: &str, value: Value, age: u64) {
    let mut all: Value = serde_json::from_slice(&fs::read(manifest).unwrap()).unwrap();
    all[key] = value;
    write(manifest, &all.to_string());
    let time = SystemTime::now() - Duration::from_secs(age);
    File::options().write(true).open(manifest).unwrap().set_modified(time).unwrap();
}

fn names(ran: Ran) -> String {
    let report = ran.json();
    let kernels = report["kernels"].as_array().unwrap().iter();
    kernels.map(|kernel| kernel["name"].as_str().unwrap()).collect::<Vec<&str>>().join(" ")
}

#[rstest]
fn takes_the_latest_build_of_this_package(workspace: TempDir) {
    let (root, target) = (workspace.path(), workspace.path().join("target"));
    let build = |run: &str, package: &str, kernel: &str, age: u64| {
        built(&target.join(run), package, &spec(kernel, ""), age)
    };
    build("debug/build/app-0a1b", "app_1_0_0", "old", 900);
    build("release/build/app-1c2d", "app_1_0_0", "released", 800);
    build("x86_64-unknown-linux-musl/fast/build/app-2e3f", "app_1_0_0", "latest", 700);
    build("debug/build/app-core/3a4b", "app_core_1_0_0", "sibling", 600);
    build("debug/build/app-4c5d", "app_0_9_0", "dependency", 500);
    edit(&build("debug/build/app-5e6f", "app_1_0_0", "tool", 0), "backends", json!([]), 400);

    let inside = root.join("app/src");
    assert_eq!(names(run(&inside, "inspect --json")), "latest");
    assert_eq!(names(run(&inside, "inspect --json --profile dev")), "old");
    assert_eq!(names(run(&inside, "inspect --json --profile release")), "released");
    assert_eq!(names(run(&inside, "inspect --json -p app-core")), "sibling");
    assert_eq!(names(run(root, "inspect --json")), "latest sibling");

    // Going back to an earlier build reruns no build script.
    write(&target.join("debug/libapp.d"), "libapp.rlib: debug/build/app-0a1b/out/kernels.rs");
    assert_eq!(names(run(&inside, "inspect --json")), "old");
}

#[rstest]
fn follows_the_target_directory(workspace: TempDir) {
    let root = workspace.path();
    run(root, "inspect").refused("run `cargo build` first");
    for name in ["configured", "environment", "option"] {
        built(&root.join(name).join("debug/build/app-0a1b"), "app_1_0_0", &spec(name, ""), 0);
    }
    write(&root.join(".cargo/config.toml"), "build.target-dir = \"configured\"\n");
    assert_eq!(names(run(&root.join("app"), "inspect --json")), "configured");
    let mut command = kernelsmith(root, "inspect --json");
    assert_eq!(names(command.env("CARGO_TARGET_DIR", "environment").into()), "environment");
    assert_eq!(names(run(root, "inspect --json --target-dir option")), "option");

    write(&root.join("configured/debug/build/app-0a1b/out/kernelsmith/manifest.json"), "{");
    run(root, "inspect").refused("manifest.json is damaged");
    run(folder_with(&[]).path(), "inspect").refused("works in a crate's folder");
}

/// A build of `m::stage`, whose variants have 256 and 1,024 bytes of local memory, and `m::fill`.
#[fixture]
fn staged(workspace: TempDir) -> TempDir {
    let head =
        "[axes]\ntile = [64, { value = 256, feature = \"wide\" }]\n[constants]\nshift = \"u8\"\n";
    let body = "__local float tile[{{tile}}];\ntile[get_local_id(0)] = n;\n\
                barrier(CLK_LOCAL_MEM_FENCE);\ny[get_global_id(0)] = tile[get_local_id(0) ^ shift];";
    let text = format!("{head}{}{}", spec("stage", body), spec("fill", ""));
    built(&workspace.path().join("target/debug/build/app-0a1b"), "app_1_0_0", &text, 0);
    workspace
}

#[rstest]
fn lists_and_prints_variants(staged: TempDir) {
    let run = |args: &str| run(staged.path(), &format!("inspect {args}"));
    let listed = ["m::stage (m.toml, 2 variants)", "Stage::load(", "tile=256", "features: wide"];
    assert_contains(run("").text(), &listed);
    assert_eq!(names(run("m --json")), "stage fill");
    let report = run("m::stage --json").json();
    let files = report["kernels"][0]["files"].as_array().unwrap();
    assert_eq!(files.len(), 5);
    assert!(files.iter().all(|file| Path::new(file.as_str().unwrap()).is_file()), "{files:?}");

    assert_contains(run("stage --variant 64 --print opencl").text(), &["__local float tile[64];"]);
    assert_contains(run("stage --variant tile=256 --print hip").text(), &["KS_LOCAL(", "[256]"]);
    assert_contains(run("stage --print rust").text(), &["pub struct StageArgs"]);
}

#[rstest]
#[case("fil", "no kernel `fil`; it has:\n  m::fill")]
#[case("stage --variant 65", "no variant has 65")]
#[case("stage --print hip", "--variant tile=64")]
#[case("--print rust", "needs one kernel")]
#[case("stage --variant 64 --print assembly", "--arch")]
#[case("stage --arch sm_90", "add `--constant shift=...`")]
#[case("stage --arch sm_90 --constant shift=256", "is u8, which cannot hold `256`")]
#[case("stage --arch sm_90 --constant shfit=1", "a constant `shfit`")]
#[cfg_attr(feature = "hip", case("stage --arch h100 --constant shift=1", "names no architecture"))]
fn says_what_to_choose(staged: TempDir, #[case] args: &str, #[case] cause: &str) {
    run(staged.path(), &format!("inspect {args}")).refused(cause);
}

#[cfg(feature = "hip")]
#[rstest]
#[case("sm_90", "NVRTC", ["BAR.SYNC", "bar.sync"])]
#[case("gfx90a", "hipRTC", ["s_barrier", "needs `llvm-objdump`"])]
fn shows_what_a_gpu_would_need(
    staged: TempDir,
    #[case] arch: &str,
    #[case] compiler: &str,
    #[case] barrier: [&str; 2],
) {
    let args = format!("inspect stage --arch {arch} --constant shift=1");
    let ran = run(staged.path(), &format!("{args} --json"));
    if ran.stderr.contains(compiler) && !ran.stderr.contains("does not compile") {
        assert!(std::env::var_os("CI").is_none(), "{}", ran.stderr);
        return eprintln!("skipped: {}", ran.stderr);
    }
    for (index, bytes) in [256, 1024].into_iter().enumerate() {
        let resources = &ran.json()["kernels"][0]["variants"][index]["resources"];
        assert_eq!(
            (&resources["local_memory"], &resources["spill_bytes"]),
            (&json!(bytes), &json!(0))
        );
        assert!((2..64).contains(&resources["registers"].as_u64().unwrap()), "{resources}");
    }
    let one = run(staged.path(), &format!("{args} --variant 256"));
    assert!(barrier.iter().any(|text| one.text().contains(text)), "{}", one.stdout);
}
