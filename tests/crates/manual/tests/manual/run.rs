//! Runs each example in a process and a folder of its own.

use std::error::Error;
use std::io::Write;
use std::process::Command;
use std::{env, io, thread};

use kernelsmith::flow::{Case, Flow};
use kernelsmith::{BackendKind, Device, testing};

/// Marks the process that runs an example.
const INSIDE: &str = "KERNELSMITH_TEST_EXAMPLE";

/// Runs `example` among the files of its page, on `host` unless its tag names a driver.
pub fn program(page: &str, tag: &str, example: fn() -> Result<(), Box<dyn Error>>) {
    if env::var_os(INSIDE).is_some() {
        return example().unwrap_or_else(|error| panic!("{error}"));
    }
    let Some(device) = device(tag) else { return };
    let folder = files_of(page);
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
    command.current_dir(&folder).env(INSIDE, "1").env("KERNELSMITH_DEVICE", device);
    // Open MPI starts as one rank, with no daemon and no network.
    let mpi = [("ess_singleton_isolated", "1"), ("pml", "ob1"), ("btl", "self")];
    command.envs(mpi.map(|(name, value)| (format!("OMPI_MCA_{name}"), value)));
    let output = command.output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success() && out.contains("1 passed"), "{out}\n{err}");
}

fn files_of(page: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let pages = crate::pages::read(crate::root());
    pages.iter().find(|it| it.name() == page).unwrap().lay_out(crate::root(), folder.path());
    folder
}

fn device(tag: &str) -> Option<String> {
    let id = |device: &Device| device.info().id();
    match tag {
        "opencl" => testing::devices(BackendKind::OpenCl).first().map(id),
        "cuda" => {
            let devices = testing::devices(BackendKind::Hip);
            let found = devices.iter().find(|device| device.info().driver.starts_with("CUDA"));
            if found.is_none() {
                _ = writeln!(io::stderr(), "skipped: an example that needs an NVIDIA GPU");
            }
            found.map(id)
        }
        _ => Some("host".to_owned()),
    }
}

/// Reads a page's flow case, and takes some steps of it on a grid that is coarse enough for a test.
pub fn case(page: &str, file: &str) {
    let folder = files_of(page);
    let mut case = Case::read(folder.path().join(file)).unwrap();
    let cells = &mut case.domain.cells;
    while cells.iter().product::<usize>() > 50_000 && cells.iter().all(|count| count % 2 == 0) {
        cells.iter_mut().for_each(|count| *count /= 2);
    }
    let mut flow = Flow::new(&Device::open("host").unwrap(), &case).unwrap();
    flow.advance(50).unwrap();
    assert_eq!(flow.step(), 50);
}
