//! Cases that need a process of their own: another environment, or a device that cannot recover.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kernelsmith::{BackendKind, Device, Error};
use test_drivers::probe::{Axpy, AxpyArgs, Poke, PokeArgs};

use crate::{OPENCL_DRIVERS, Result, devices, memory, offline, skip};

/// What a child is to do, and on which device.
const TASK: &str = "DRIVERS_TEST_TASK";

#[test]
#[ignore = "the other tests run it, in a process of its own"]
fn child() -> Result {
    let Ok(task) = std::env::var(TASK) else { return Ok(()) };
    let (task, id) = task.split_once(' ').ok_or("no device is named")?;
    if task == "inspect" {
        offline::check_architecture(id)?;
        // Whichever library comes second is refused or works, and the process lives.
        Device::list();
        return Ok(());
    }
    let device = match (task, Device::open(id)) {
        ("refusal", Err(Error::NoDevice(reason))) => {
            println!("{reason}");
            return Ok(());
        }
        (_, device) => device?,
    };
    match task {
        "exhaust" => {
            assert!(device.info().memory < 1 << 30, "{device} is neither Oclgrind nor the mock");
            memory::exhaust(&device)?;
        }
        "both" => _ = offline::check_architecture("gfx90a"),
        "transfer" => memory::check_transfers(&device)?,
        "launch" => {
            let mut y = device.upload(&[1.0])?;
            Axpy::load(&device)?.launch(AxpyArgs {
                a: 2.0,
                x: &device.upload(&[3.0])?,
                y: &mut y,
            })?;
            assert_eq!(y.to_vec()?, [7.0]);
        }
        "fault" => {
            let (poke, mut x) = (Poke::load(&device)?, device.zeros(1)?);
            // SAFETY: a GPU stops at this unmapped address, and the process ends afterwards.
            let launched = unsafe { poke.launch(PokeArgs { x: &mut x, index: 1 << 44 }) };
            let fault = launched.and_then(|()| x.get(0)).unwrap_err();
            assert!(matches!(fault, Error::Driver { .. }), "{fault}");
            assert!(device.upload(&[1u8]).and_then(|buffer| buffer.to_vec()).is_err());
            println!("{fault}");
        }
        _ => return Err(format!("`{task}` cannot run on {device}").into()),
    }
    Ok(())
}

/// This program, to be run under `wrapper`.
fn command(wrapper: &[&str], task: &str, id: &str) -> Result<Command> {
    let mut words = wrapper.iter().map(PathBuf::from).chain([std::env::current_exe()?]);
    let mut command = Command::new(words.next().ok_or("no program")?);
    command.args(words).args(["--exact", "process::child", "--ignored", "--nocapture"]);
    command.envs(OPENCL_DRIVERS.iter().map(|drivers| ("OCL_ICD_FILENAMES", drivers)));
    command.env(TASK, format!("{task} {id}")).stdout(Stdio::piped());
    Ok(command)
}

/// What a child printed, if it passed.
fn run(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && text.contains("1 passed"),
        "{command:?}: {}\n{text}",
        output.status
    );
    Ok(text)
}

fn has_oclgrind() -> bool {
    Command::new("oclgrind").arg("--version").output().is_ok()
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_driver_is_named() -> Result {
    let empty = tempfile::tempdir()?;
    let mut opencl = command(&[], "refusal", "opencl")?;
    let reason = run(opencl.env("OCL_ICD_VENDORS", empty.path()).env_remove("OCL_ICD_FILENAMES"))?;
    assert!(reason.contains("OpenCL") && reason.contains("installed"), "{reason}");
    let hidden = [("CUDA_VISIBLE_DEVICES", "-1"), ("HIP_VISIBLE_DEVICES", "-1")];
    let reason = run(command(&[], "refusal", "hip")?.envs(hidden))?;
    assert!(reason.contains("NVIDIA: ") && reason.contains("AMD: "), "{reason}");
    Ok(())
}

#[test]
fn a_failed_allocation_is_an_error_and_recovers() -> Result {
    if !has_oclgrind() {
        return skip("Oclgrind is not installed");
    }
    run(&mut command(&["oclgrind", "--global-mem-size", "16000000"], "exhaust", "opencl")?)
        .map(drop)
}

#[test]
#[cfg(target_os = "linux")]
fn the_hip_back_end_copes_with_a_mock_driver() -> Result {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("mock.c");
    fs::write(&source, include_str!("mock_cuda.c"))?;
    let mut build = Command::new("cc");
    assert!(
        build
            .args(["-shared", "-fPIC", "-o"])
            .arg(folder.path().join("libcuda.so.1"))
            .arg(source)
            .status()?
            .success()
    );
    let path = format!(
        "{}:{}",
        folder.path().display(),
        std::env::var("LD_LIBRARY_PATH").unwrap_or_default()
    );
    let on_mock = |task, version| {
        let settings = [
            ("LD_LIBRARY_PATH", &*path),
            ("MOCK_CUDA_VERSION", version),
            ("HIP_VISIBLE_DEVICES", "-1"),
        ];
        run(command(&[], task, "hip")?.envs(settings).env("KERNELSMITH_CACHE_DIR", folder.path()))
    };
    let reason = on_mock("refusal", "10020")?;
    assert!(
        reason.contains("NVRTC (libnvrtc, version 10 or earlier) is not installed"),
        "{reason}"
    );
    if !offline::has_nvrtc() {
        return skip("NVRTC is not installed");
    }
    ["transfer", "exhaust", "fault"]
        .into_iter()
        .try_for_each(|task| on_mock(task, "15000").map(drop))
}

#[test]
fn a_device_fault_is_an_error() -> Result {
    // On a CPU the fault would be the process's own, and AMD's runtime aborts.
    let nvidia: Vec<_> =
        devices().into_iter().filter(|device| device.info().driver.contains("CUDA")).collect();
    if nvidia.is_empty() {
        return skip("a device fault needs an NVIDIA GPU");
    }
    for device in nvidia {
        println!("{}", run(&mut command(&[], "fault", &device.info().id())?)?);
    }
    Ok(())
}

#[test]
fn the_cache_survives_races_damage_and_a_folder_that_cannot_be_written() -> Result {
    // PoCL keeps a cache of its own.
    let gpus = devices().into_iter().filter(|device| device.info().gpu);
    let mut targets: Vec<(&[&str], String)> =
        gpus.map(|device| (&[][..], device.info().id())).collect();
    targets.extend(has_oclgrind().then(|| (&["oclgrind"][..], BackendKind::OpenCl.to_string())));
    if targets.is_empty() {
        return skip("the cache needs a GPU or Oclgrind");
    }
    for (wrapper, id) in targets {
        let folder = tempfile::tempdir()?;
        let launch = |cache: &Path| {
            run(command(wrapper, "launch", &id).unwrap().env("KERNELSMITH_CACHE_DIR", cache))
                .unwrap();
        };
        std::thread::scope(|scope| _ = [(); 2].map(|()| scope.spawn(|| launch(folder.path()))));
        let files = fs::read_dir(folder.path().join("programs"))?.flatten().map(|file| file.path());
        let entry = files
            .max_by_key(|path| path.metadata().map_or(0, |found| found.len()))
            .ok_or("no entry")?;
        let written = entry.metadata()?.modified()?;
        launch(folder.path());
        assert_eq!(entry.metadata()?.modified()?, written, "{id} compiled again");
        let whole = fs::read(&entry)?;
        fs::write(&entry, &whole[..whole.len() / 2])?;
        launch(folder.path());
        assert!(fs::read(&entry)?.len() > whole.len() / 2, "{id} left the damage");
        launch(&entry.join("below-a-file"));
    }
    Ok(())
}

/// Debian's hipRTC cannot share a process with PoCL.
#[test]
fn hiprtc_reports_needs_and_errors() -> Result {
    run(command(&[], "inspect", "gfx90a")?.stderr(Stdio::inherit()))?;
    if BackendKind::OpenCl.devices().is_ok() {
        run(&mut command(&[], "both", "opencl")?)?;
    }
    Ok(())
}
