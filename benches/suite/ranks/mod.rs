//! Two ranks with a thread each, beside one rank with two threads. The ranks are copies of this program.

mod halo;
mod solvers;

#[allow(dead_code, reason = "the tests share this file")]
#[path = "../../../tests/mpi/support.rs"]
mod launcher;

use std::env;
use std::time::Instant;

use kernelsmith::ranks::{Ranks, mpi};
use kernelsmith::{Device, DeviceInfo};

use crate::bench::{Bench, Work};
use crate::job::{Job, Size};

use crate::{Result, command, library};

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let inputs = match device.gpu {
        true => ["messages", "7:160", "lopsided:7:160", "box:512x512x256"],
        false => ["messages", "7:100", "box:64x64x64", "box:128x128x128"],
    };
    let job =
        |input| Job::new("ranks", Size::Extra("ranks"), input, "", move |bench| run(bench, input));
    inputs.map(job).into()
}

/// An operation, its seconds, and a note.
type Line = (String, f64, String);

pub fn run(bench: &mut Bench<'_>, input: &str) -> Result {
    let device = bench.device.info().id();
    let start = |ranks: usize| -> Result<Vec<Line>> {
        let mut mpirun = launcher::mpirun(ranks);
        mpirun.arg(env::current_exe()?).args([library::SWITCH, "rank", &device, input]);
        for threads in ["KERNELSMITH_THREADS", "RAYON_NUM_THREADS"] {
            mpirun.env(threads, (2 / ranks).to_string());
        }
        Ok(command::output(&mut mpirun)?
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?)
    };
    let alone = if input == "messages" { Vec::new() } else { start(1)? };
    for (operation, seconds, note) in start(2)? {
        match alone.iter().find(|line| line.0 == operation) {
            Some((_, _, theirs)) if note.starts_with("digest") && *theirs != note => {
                return Err(format!("one rank has the {theirs}, but two have the {note}").into());
            }
            Some(&(_, theirs, _)) => {
                bench.peers.insert(&operation, "one rank", theirs);
                bench.note(&operation, seconds, &note);
            }
            None => {
                let bytes = note.strip_suffix(" bytes").and_then(|it| it.parse().ok()).unwrap_or(0);
                bench.report(&operation, seconds, Work::build(0).transferring(bytes), &note);
            }
        }
    }
    Ok(())
}

/// What each rank runs.
pub fn rank(device: &str, input: &str) -> Result {
    let (universe, _) =
        mpi::initialize_with_threading(mpi::Threading::Funneled).ok_or("MPI is running already")?;
    let ranks = Ranks::new(&universe.world())?;
    // Beside a GPU that is to be timed alone, the neighbour runs on the CPU.
    let helps = input.starts_with("lopsided") && !ranks.is_root();
    ranks.together(|| {
        let team =
            Team { ranks: &ranks, device: Device::open(if helps { "host" } else { device })? };
        match input.split_once(':') {
            None => {
                team.print("global sum", team.time(1000, || ranks.sum(&mut [0.0; 19]))?, "");
                [8, 80_000, 320_000, 8_000_000]
                    .into_iter()
                    .try_for_each(|bytes| team.message(bytes))
            }
            Some(("box", size)) => halo::run(&team, size),
            Some(("lopsided", problem)) => solvers::run(&team, problem, true),
            Some(_) => solvers::run(&team, input, false),
        }
    })
}

struct Team<'a> {
    ranks: &'a Ranks,
    device: Device,
}

impl Team<'_> {
    /// The seconds that the slowest rank takes for one of `calls`: the median of three rounds after a first.
    fn time(&self, calls: usize, mut call: impl FnMut() -> kernelsmith::Result<()>) -> Result<f64> {
        let mut rounds = [0.0; 4];
        for round in &mut rounds {
            self.ranks.barrier()?;
            let start = Instant::now();
            (0..calls).try_for_each(|_| call())?;
            self.device.synchronize()?;
            self.ranks.barrier()?;
            *round = start.elapsed().as_secs_f64() / calls as f64;
        }
        rounds[1..].sort_by(f64::total_cmp);
        Ok(rounds[2])
    }

    fn print(&self, operation: &str, seconds: f64, note: &str) {
        if self.ranks.is_root() {
            println!("{}", serde_json::json!([operation, seconds, note]));
        }
    }

    /// The legs of a message round a ring of the ranks. They may share a bus, so only the first copies.
    fn message(&self, bytes: usize) -> Result {
        let (ranks, size, copies) = (self.ranks, self.ranks.size(), self.ranks.is_root());
        let (mut buffer, mut out, mut back) =
            (self.device.zeros::<u8>(bytes)?, vec![1; bytes], vec![1; bytes]);
        let [next, previous] = [1, size - 1].map(|step| (ranks.rank() + step) % size);
        let calls = (10_000_000 / bytes).clamp(1, 100);
        let legs = [
            (
                "to the host",
                self.time(calls, || if copies { buffer.read(&mut out) } else { Ok(()) })?,
            ),
            (
                "through MPI",
                self.time(calls, || {
                    ranks.exchange(&[(next, &out[..])], &mut [(previous, &mut back[..])])
                })?,
            ),
            (
                "to the device",
                self.time(calls, || if copies { buffer.write(&back) } else { Ok(()) })?,
            ),
        ];
        for (leg, seconds) in legs {
            self.print(&format!("a message {leg}"), seconds, &format!("{bytes} bytes"));
        }
        Ok(())
    }
}
