//! What the CPU's kernel must not change: the cut into bundles, the threads, and the instructions.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use std::{env, thread};

use kernelsmith::lbm::Collision::{Bgk, Regularized, Trt};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19, D3Q27};
use kernelsmith::lbm::Pattern;
use kernelsmith::lbm::Storage::{F16, F32, F64};
use kernelsmith::{Device, Result};

use crate::cases::Flow::{Cavity, Periodic, Tunnel};
use crate::cases::started;

/// Marks the copy of the test that prints its digest.
const INSIDE: &str = "KERNELSMITH_TEST_DIGEST";

/// Rows so long that the layers are cut along y too. Steps that share a pass must equal single ones.
#[test]
fn bundles_change_no_bit() -> Result<()> {
    let mut setup = Periodic.setup(D3Q27, Bgk, F64);
    setup.size = [304, 18, 9];
    let mut run = |pattern| -> Result<Vec<u8>> {
        setup.pattern = Some(pattern);
        let (mut simulation, mut bytes) = (started(&Device::open("host")?, &setup)?, Vec::new());
        [3, 6].into_iter().try_for_each(|steps| simulation.advance(steps))?;
        simulation.save(&mut bytes).map(|()| bytes)
    };
    let single = run(Pattern::Ab)?;
    assert!(run(Pattern::Aa)? == single && run(Pattern::Sss)? == single);
    Ok(())
}

fn digest() -> Result<u64> {
    let (device, mut hasher) = (Device::open("host")?, DefaultHasher::new());
    for (flow, lattice, collision, storage) in [
        (Tunnel, D3Q19, Regularized, F32),
        (Cavity, D3Q19, Trt, F16),
        (Periodic, D3Q19, Bgk, F16),
        (Tunnel, D2Q9, Bgk, F64),
        (Cavity, D3Q7, Trt, F32),
    ] {
        let mut setup = flow.setup(lattice, collision, storage);
        setup.size[0] = 53;
        let (mut simulation, mut bytes) = (started(&device, &setup)?, Vec::new());
        simulation.advance(7)?;
        simulation.save(&mut bytes)?;
        bytes.hash(&mut hasher);
    }
    Ok(hasher.finish())
}

#[test]
fn threads_and_instructions_change_no_bit() -> Result<()> {
    let line = format!("digest {}", digest()?);
    if env::var_os(INSIDE).is_some() {
        println!("{line}");
        return Ok(());
    }
    for (threads, vectors) in [("1", "wide"), ("3", "narrow"), ("2", "portable")] {
        let mut copy = Command::new(env::current_exe().unwrap());
        copy.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env(INSIDE, "1");
        copy.env("KERNELSMITH_THREADS", threads).env("KERNELSMITH_VECTORS", vectors);
        let text = String::from_utf8(copy.output().unwrap().stdout).unwrap();
        assert!(text.contains(&line), "{vectors} on {threads} threads, against {line}: {text}");
    }
    Ok(())
}
