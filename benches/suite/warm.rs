//! Filling the program cache with several processes, as some drivers compile one kernel at a time in each.

use std::env;
use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use kernelsmith::DeviceInfo;

use crate::bench::Station;
use crate::job::Job;
use crate::{Result, Settings};

/// Starts this program again, so many times, and waits.
pub fn start(processes: usize) -> Result {
    let claims = tempfile::tempdir()?;
    let mut command = crate::command::program(&env::current_exe()?);
    command.args(env::args_os().skip(1)).arg("--claims").arg(claims.path()).stdout(Stdio::null());
    let workers: Vec<_> = (0..processes).map(|_| command.spawn()).collect();
    let mut all_passed = true;
    for worker in workers {
        all_passed &= worker?.wait()?.success();
    }
    if all_passed { Ok(()) } else { Err("some kernels were not compiled".into()) }
}

/// Runs each job that no other process has claimed, once. The later families compile longest, and go first.
pub fn work(settings: &Settings, claims: &Path, chosen: &[(DeviceInfo, Vec<Job>)]) -> Result {
    let mut failure = Ok(());
    for (device, jobs) in chosen.iter().rev() {
        let station = Station::open(settings, device)?;
        for (index, job) in jobs.iter().enumerate().rev() {
            if File::create_new(claims.join(format!("{}-{index}", device.backend))).is_ok()
                && let Err(error) = station.run(job, &mut Default::default())
            {
                failure = Err(format!("{} {job}: {error}", device.backend).into());
            }
        }
    }
    failure
}
