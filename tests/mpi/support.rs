//! Starting jobs.

use std::process::Command;
use std::{env, thread};

use kernelsmith::ranks::{Ranks, mpi};

/// Marks a test binary that runs as a rank.
const INSIDE: &str = "KERNELSMITH_TEST_RANK";

/// `mpirun` for this many ranks, on shared memory and loopback alone. Add the program and its
/// arguments. A job that hangs is ended, and fails.
pub fn mpirun(ranks: usize) -> Command {
    let mut command = Command::new("mpirun");
    command.args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--quiet"]);
    command.args(["--timeout", "240", "--host", "localhost", "-n", &ranks.to_string()]);
    let settings = [
        ("pml", "ob1"),
        ("btl", "self,vader"),
        ("btl_vader_single_copy_mechanism", "none"),
        ("oob_tcp_if_include", "lo"),
        ("plm", "isolated"),
        ("odls_base_sigkill_timeout", "0"),
    ];
    command.envs(settings.map(|(name, value)| (format!("OMPI_MCA_{name}"), value)));
    // Or else `mpirun` itself loads every OpenCL driver, before it hands its environment on.
    command.env("HWLOC_COMPONENTS", "-opencl");
    command
}

/// Runs `body` on every rank of a job of each size. The ranks are copies of the calling test.
pub fn on_ranks(sizes: &[usize], body: impl FnOnce(&Ranks)) {
    if env::var_os(INSIDE).is_some() {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
        let ranks = Ranks::new(&universe.world()).unwrap();
        // A failed assertion must end the job, where unwinding would wait for the other ranks.
        let passed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| body(&ranks)));
        return passed.unwrap_or_else(|_| std::process::exit(1));
    }
    let test = thread::current().name().expect("tests run on threads with their names").to_owned();
    for &size in sizes {
        let mut job = mpirun(size);
        job.arg(env::current_exe().unwrap()).args(["--exact", &test, "--nocapture"]);
        let output = job.env(INSIDE, "1").output().expect("mpirun is installed");
        let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        let passed = output.status.success() && out.matches("1 passed").count() == size;
        assert!(passed, "on {size} ranks:\n{out}\n{err}");
        eprint!("{err}");
    }
}
