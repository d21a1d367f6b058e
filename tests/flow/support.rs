//! Small cases, and ways to run them.

use std::fs;
use std::path::Path;

use kernelsmith::flow::{Case, Existing, Run, Summary};
use kernelsmith::{BackendKind, Device, Result};

/// A plate in a channel, with all that a run can write. Its lines are counted on by the tests of bad input.
pub const CHANNEL: &str = r#"[domain]
size = [0.6, 0.2]
cells = [60, 20]
[fluid]
viscosity = 0.002
density = 2
[boundary]
x-min = { type = "inlet", velocity = [0.5, 0], profile = "parabolic", ramp = 0.1 }
x-max = { type = "outlet", pressure = 100 }
[[body]]
name = "rod"
cylinder = { center = [0.15, 0.09], radius = 0.03 }
[[probe]]
name = "wake"
points = [[0.305, 0.105], [0.455, 0.055]]
[run]
time = 0.5
"#;

pub fn case(text: &str) -> Case {
    text.parse().unwrap()
}

/// Whether thousands of steps of a new set-up cost little. A CPU's OpenCL compiles each for seconds.
pub fn is_quick(device: &Device) -> bool {
    device.info().gpu || device.info().backend == BackendKind::Host
}

/// The device for tests that do not depend on one.
pub fn any_device() -> Device {
    Device::open("host").or_else(|_| Device::best()).unwrap()
}

pub fn run_in(device: &Device, case: &Case, folder: &Path, existing: Existing) -> Result<Summary> {
    Run::new(device, case, folder, existing)?.finish()
}

/// Runs a case in a folder that is then removed.
pub fn run(device: &Device, text: &str) -> Result<Summary> {
    let text = format!("output = {{ pictures = false, fields = false }}\n{text}");
    run_in(device, &text.parse()?, tempfile::tempdir().unwrap().path(), Existing::Refuse)
}

/// The sorted names in a folder.
pub fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64, share: f64) {
    assert!((found / wanted - 1.0).abs() <= share, "{found} is not within {share} of {wanted}");
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("it is refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}
