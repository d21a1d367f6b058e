//! `kernelsmith flow`, with signals and a disk that fills up.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use kernelsmith::{Device, device_test};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{CHANNEL, names};

fn folder_with(more: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), CHANNEL.replace("time = 0.5", more)).unwrap();
    folder
}

/// Starts the command from a shell, after `before`.
fn start(folder: &Path, before: &str, options: &str) -> Child {
    let script = format!("{before}\nexec \"$0\" flow a.toml --json {options}");
    let mut shell = Command::new("sh");
    shell.env("KERNELSMITH_DEVICE", "host");
    shell.current_dir(folder).args(["-c", &script, env!("CARGO_BIN_EXE_kernelsmith")]);
    shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
fn finish(child: Child, status: i32) -> Value {
    let Output { status: found, stdout, stderr } = child.wait_with_output().unwrap();
    assert_eq!(found.code(), Some(status), "{}", String::from_utf8_lossy(&stderr));
    serde_json::from_slice(&stdout).unwrap()
}

fn wait_for(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Resumes a run that is already longer than its case, and gives its steps.
fn steps_on_resuming(folder: &Path) -> Value {
    fs::write(
        folder.join("a.toml"),
        CHANNEL.replace("time = 0.5", "time = 1e-3\n[output]\npictures = false"),
    )
    .unwrap();
    finish(start(folder, "", "--resume"), 0)["steps"].clone()
}

#[test]
fn it_reports_the_fixed_keys_and_never_overwrites_unasked() {
    let folder = folder_with("time = 0.5\n[[slice]]\nfield = 'speed'");
    let run = |options: &str, status| finish(start(folder.path(), "", options), status);
    let preview = run("--dry-run", 0);
    assert!(
        preview["bytes"].is_u64()
            && preview["expected_seconds"].is_f64()
            && preview["bodies"]["rod"]["cells"] == 32
    );
    assert_eq!(names(&folder.path().join("a-results")), ["bodies.png"]);

    let result = run("", 0);
    assert_eq!((&result["time"], &result["steps"]), (&json!(0.5), &preview["planned_steps"]));
    assert!(
        result["mlups"].as_f64() > Some(0.0)
            && result["mach"].is_f64()
            && result["relaxation_time"].is_f64()
    );
    assert_eq!(result["forces"]["rod"].as_array().unwrap().len(), 2);
    assert_eq!(result["probes"]["wake"][1]["velocity"].as_array().unwrap().len(), 2);
    assert!(result["probes"]["wake"][1]["pressure"].as_f64() > Some(99.0));

    assert_eq!(
        (&result["folder"], &run("", 0)["folder"]),
        (&json!("a-results"), &json!("a-results-2"))
    );
    assert!(run("--out a-results", 2)["error"].as_str().unwrap().contains("earlier run"));
    assert_eq!(run("--out a-results --overwrite", 0)["forces"], result["forces"]);
}

#[test]
fn the_status_tells_bad_input_from_a_failed_flow() {
    let run = |more: &str, status| finish(start(folder_with(more).path(), "", ""), status);
    assert!(run("time = -1", 2)["error"].as_str().unwrap().starts_with("a.toml:17: `run.time`"));
    assert_eq!(
        run("time = 0.1\nsteady = 1e-6\n[output]\npictures = false", 1)["ending"],
        "unsteady"
    );
    let wild = "time = 50\n[initial]\nvelocity = ['40 * sin(99 * y)', '40 * sin(99 * x)']\n[solver]\nsmagorinsky = 0\ncollision = 'bgk'\nmach = 0.5";
    assert_eq!(run(wild, 1)["ending"], "diverged");
}

/// Runs a case, and gives the bytes of the host's memory that it takes at most beside those of the plan.
#[cfg(target_os = "linux")]
#[expect(clippy::zombie_processes, reason = "`wait4` waits, and has the peak")]
fn memory_beside_the_plan(folder: &Path) -> u64 {
    let planned = finish(start(folder, "", "--dry-run"), 0)["bytes"].as_u64().unwrap();
    let child = start(folder, "export KERNELSMITH_THREADS=2 RAYON_NUM_THREADS=2", "> /dev/null");
    // SAFETY: the struct is all integers, and the call writes only to it and to the status.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (-1, std::mem::zeroed());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert_eq!(status, 0);
    usage.ru_maxrss as u64 * 1024 - planned
}

/// On `host`, the device's memory is that of the process too.
#[cfg(target_os = "linux")]
#[test]
fn a_packed_bed_takes_little_memory_beside_its_plan() {
    let sphere = |index: usize| {
        let center = [index % 6, index / 6 % 6, index / 36].map(|at| 16.0 * at as f64 + 8.2);
        format!("[[body]]\nname = '{index}'\nsphere = {{ center = {center:?}, radius = 7.7 }}\n")
    };
    let case = "domain = { size = [96, 96, 96], cells = [96, 96, 96], periodic = ['x', 'y', 'z'] }
        fluid = { viscosity = 0.1, acceleration = [1e-5, 0, 0] }
        solver.time-step = 1
        output = { pictures = false, checkpoint = true }
        run.time = 2\n";
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("a.toml"),
        (0..216).map(sphere).fold(case.to_owned(), |all, it| all + &it),
    )
    .unwrap();
    // A frame has 17 bytes a cell. The 230,000 rules would take 300 MB if the host held them all.
    let found = memory_beside_the_plan(folder.path());
    assert!(found < 2 * 17 * 96u64.pow(3) + 100_000_000, "{found}");
}

device_test! {
    fn ctrl_c_writes_a_checkpoint(device: &Device) {
        let folder = folder_with("time = 1e5\n[output]\nforces = { steps = 10 }");
        let child = start(folder.path(), "", &format!("--device {}", device.info().id()));
        let rows = || fs::read_to_string(folder.path().join("a-results/forces.csv")).map_or(0, |it| it.lines().count());
        wait_for(|| rows() > 5);
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
        let result = finish(child, 1);
        assert_eq!((&result["ending"], &result["checkpoint"]), (&json!("interrupted"), &result["steps"]));
        assert_eq!(steps_on_resuming(folder.path()), result["steps"]);
    }
}

#[test]
fn a_kill_or_a_full_disk_leaves_the_last_checkpoint_whole() {
    let folder = folder_with("time = 1e5\n[output]\ncheckpoint = { steps = 2 }");
    let (results, mut child) = (folder.path().join("a-results"), start(folder.path(), "", ""));
    wait_for(|| results.join("checkpoint.bin").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    let last = fs::read(results.join("checkpoint.bin")).unwrap();

    // Past this limit on a file's size, the process dies in mid-write; without the signal, the write fails.
    assert_eq!(
        start(folder.path(), "ulimit -c 0; ulimit -f 20", "--resume").wait().unwrap().code(),
        None
    );
    assert!(names(&results)[0].starts_with(".kernelsmith-"));
    let full = finish(start(folder.path(), "trap '' XFSZ; ulimit -f 20", "--resume"), 2);
    assert!(full["error"].as_str().unwrap().contains("checkpoint.bin"));
    assert!(
        fs::read(results.join("checkpoint.bin")).unwrap() == last
            && names(&results)[0] == "checkpoint.bin"
    );
    assert!(steps_on_resuming(folder.path()).as_u64() >= Some(2));
}
