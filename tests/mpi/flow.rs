//! `kernelsmith flow` under `mpirun`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::mpirun;

const COMMAND: &str = env!("CARGO_BIN_EXE_kernelsmith");

/// A ball and a scan that several ranks share, with every kind of result. No number of ranks divides its
/// 43 planes, across which it is periodic.
const TUNNEL: &str = r#"
domain = { size = [0.24, 0.1, 0.43], cells = [24, 10, 43], periodic = ["z"] }
fluid = { viscosity = 0.002 }
boundary.x-min = { type = "inlet", velocity = [0.5, 0, 0], ramp = 0.02 }
boundary.x-max = { type = "outlet" }
initial = { velocity = ["0.1 * sin(30 * z)", "0", "0.05 * cos(20 * x)"] }
solver = { time-step = 0.001 }
body = [
  { name = "ball", sphere = { center = [0.08, 0.05, 0.01], radius = 0.035 } },
  { name = "scan", voxels = { file = "scan.raw", cells = [2, 2, 5], min = [0.13, 0.02, 0.08], max = [0.17, 0.08, 0.38] } },
]
probe = [{ name = "line", points = [[0.2, 0.05, 0.002], [0.2, 0.04, 0.14], [0.1, 0.03, 0.21]] }]
slice = [{ field = "vorticity", normal = "y" }]
run = { time = 0.1 }
[output]
forces = { steps = 7 }
probes = { steps = 9 }
totals = { steps = 11 }
fields = { steps = 31 }
checkpoint = { steps = 25 }
"#;

/// In two dimensions, ranks share the rows.
const CHANNEL: &str = r#"
domain = { size = [0.6, 0.23], cells = [60, 23] }
fluid = { viscosity = 0.002 }
boundary.y-min = { type = "inlet", velocity = [0, 0.5], profile = "parabolic" }
boundary.y-max = { type = "outlet" }
body = [{ name = "rod", cylinder = { center = [0.15, 0.09], radius = 0.03 } }]
slice = [{ field = "pressure" }]
run = { time = 0.1 }
"#;

fn folder_with(case: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), case).unwrap();
    fs::write(folder.path().join("scan.raw"), [1, 0, 1, 1, 0].repeat(4)).unwrap();
    folder
}

/// With no ranks, it runs without `mpirun`. Each rank's shell first does what is `before`.
fn job(ranks: usize, folder: &Path, before: &str, options: &str) -> Command {
    let mut job = if ranks == 0 { Command::new("env") } else { mpirun(ranks) };
    let script = format!("{before}\nexec \"$0\" flow a.toml --json --device host {options}");
    job.current_dir(folder).args(["sh", "-c", &script, COMMAND]).env("KERNELSMITH_THREADS", "1");
    job
}

/// The one object that a job prints, less what depends on the clock or the ranks.
#[track_caller]
fn result(output: Output, status: i32) -> Value {
    let text = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{text}");
    let mut result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        text.matches("error: ").count(),
        usize::from(result.get("error").is_some()),
        "{text}"
    );
    for key in ["mlups", "seconds", "expected_mlups", "expected_seconds", "bytes", "ranks"] {
        result.as_object_mut().unwrap().remove(key);
    }
    result
}

#[track_caller]
fn run(ranks: usize, folder: &Path, options: &str, status: i32) -> Value {
    result(job(ranks, folder, "", options).output().unwrap(), status)
}

/// The results but for the summary, which has the speed.
fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder.join("a-results")).unwrap().map(Result::unwrap);
    let named =
        entries.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()));
    named.filter(|file| file.0 != "summary.json").collect()
}

#[track_caller]
fn assert_same_files(found: &Path, wanted: &Path) {
    let (found, wanted) = (files(found), files(wanted));
    assert!(found.keys().eq(wanted.keys()), "{:?} in place of {:?}", found.keys(), wanted.keys());
    found.iter().for_each(|(name, bytes)| assert!(*bytes == wanted[name], "{name} differs"));
}

#[test]
fn any_number_of_ranks_writes_the_files_of_one() {
    let jobs: [(_, _, &[usize], _); 3] = [
        (TUNNEL, "", &[1, 2, 3, 4], "vorticity.png"),
        (CHANNEL, "", &[3], "pressure.png"),
        (TUNNEL, "--dry-run", &[3], "bodies.png"),
    ];
    for (case, options, sizes, picture) in jobs {
        let alone = folder_with(case);
        let wanted = run(0, alone.path(), options, 0);
        assert!(files(alone.path()).contains_key(picture));
        for &ranks in sizes {
            let folder = folder_with(case);
            assert_eq!(run(ranks, folder.path(), options, 0), wanted, "on {ranks} ranks");
            assert_same_files(folder.path(), alone.path());
        }
    }
}

#[test]
fn a_killed_rank_leaves_a_checkpoint_that_other_ranks_resume() {
    let folder = folder_with(&TUNNEL.replace("time = 0.1", "time = 1e4"));
    let mut job = job(3, folder.path(), "echo $$ > pid$OMPI_COMM_WORLD_RANK", "");
    let mut job = job.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (checkpoint, start) = (folder.path().join("a-results/checkpoint.bin"), Instant::now());
    while !checkpoint.exists() {
        assert!(job.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(200));
        std::thread::sleep(Duration::from_millis(2));
    }
    let mut kill = Command::new("sh");
    assert!(
        kill.current_dir(&folder)
            .args(["-c", "kill -KILL $(cat pid1)"])
            .status()
            .unwrap()
            .success()
    );
    assert!(!job.wait().unwrap().success() && start.elapsed() < Duration::from_secs(200));

    // The last row of forces lies beyond the checkpoint, or a few steps before it.
    let forces = fs::read_to_string(folder.path().join("a-results/forces.csv")).unwrap();
    let times = forces.lines().filter_map(|row| row.split(',').nth(1)?.parse::<f64>().ok());
    let end = format!("time = {:.3}", 0.1 + times.fold(0.0, f64::max));
    let case = fs::read_to_string(folder.path().join("a.toml")).unwrap();
    let case = case.replace("time = 1e4", &end);
    fs::write(folder.path().join("a.toml"), &case).unwrap();
    let alone = folder_with(&case);
    assert_eq!(run(2, folder.path(), "--resume", 0), run(0, alone.path(), "", 0));
    // A checkpoint also keeps the defaults that followed from the first length of its run.
    fs::copy(checkpoint, alone.path().join("a-results/checkpoint.bin")).unwrap();
    assert_same_files(folder.path(), alone.path());
}

#[test]
fn a_fault_on_any_rank_ends_all_with_one_message() {
    let folder = folder_with(TUNNEL);
    let error_after = |rank: usize, before: &str, options: &str| {
        let before = format!("if [ $OMPI_COMM_WORLD_RANK = {rank} ]; then {before}; fi");
        result(job(3, folder.path(), &before, options).output().unwrap(), 2)["error"].to_string()
    };
    let elsewhere = "mkdir -p other; cp a.toml other; cd other";
    let missing = error_after(2, elsewhere, "");
    assert!(missing.contains("rank 2: ") && missing.contains("scan.raw"), "{missing}");
    let stale = error_after(1, &format!("{elsewhere}; sed -i s/0.002/0.003/ a.toml"), "");
    assert!(stale.contains("different cases") && stale.contains("but rank 1"), "{stale}");
    let body =
        "{ name = 'fin', stl = { file = 'fin.stl', scale = 0.02, center = [0.2, 0.05, 0.2] } },";
    fs::write(folder.path().join("a.toml"), TUNNEL.replace("body = [", &format!("body = [{body}")))
        .unwrap();
    let fin =
        "solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendfacet\nendsolid\n";
    fs::write(folder.path().join("fin.stl"), fin).unwrap();
    let stale = error_after(
        1,
        &format!("{elsewhere}; cp ../scan.raw .; sed 's/1 1/1 2/' ../fin.stl > fin.stl"),
        "",
    );
    assert!(stale.contains("different meshes") && stale.contains("but rank 1"), "{stale}");
    assert!(!folder.path().join("a-results").exists());

    // Rank 0 cannot write a file whose planes the other ranks are sending.
    let vanishing = "(until [ -e a-results/forces.csv ]; do sleep 0.01; done; mv a-results gone) &";
    fs::write(folder.path().join("a.toml"), TUNNEL.replace("time = 0.1", "time = 1e4")).unwrap();
    let unwritten = error_after(0, &format!("{vanishing} true"), "");
    assert!(unwritten.contains("a-results/") && unwritten.contains("No such file"), "{unwritten}");

    let wild = "initial = { velocity = ['40 * sin(99 * y)', '40 * sin(99 * x)'] }\n\
                solver = { smagorinsky = 0, collision = 'bgk', mach = 0.5 }";
    let folder = folder_with(&(CHANNEL.replace("time = 0.1", "time = 50") + wild));
    assert_eq!(run(3, folder.path(), "", 1)["ending"], "diverged");
    assert!(
        run(2, folder.path(), "--out a-results", 2)["error"].to_string().contains("earlier run")
    );
}
