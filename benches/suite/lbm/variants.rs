//! The variants that the defaults do not pick: each pattern and collision of each lattice, and other tiles.

use kernelsmith::DeviceInfo;
use kernelsmith::lbm::Collision::{Bgk, Regularized};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19, D3Q27};
use kernelsmith::lbm::Pattern::{Aa, Ab, Fused, Sss};
use kernelsmith::lbm::Setup;
use kernelsmith::lbm::Storage::{F16, F32, F64};

use super::{advance, cell_bytes, cube, stirred};
use crate::Result;
use crate::bench::{Bench, Work};
use crate::job::{Job, Size};

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let mut jobs = Vec::new();
    let schemes = [(Ab, Bgk), (Aa, Bgk), (Sss, Bgk), (Fused, Bgk), (Fused, Regularized)];
    for (lattice, storage) in
        [D2Q9, D3Q19, D3Q27, D3Q7].into_iter().flat_map(|it| [(it, F16), (it, F32), (it, F64)])
    {
        for (pattern, collision) in schemes {
            if (pattern == Fused && !device.gpu) || (lattice, collision) == (D3Q7, Regularized) {
                continue;
            }
            let setup = move || {
                let mut setup = cube(lattice, storage);
                (setup.pattern, setup.collision) = (Some(pattern), collision);
                setup
            };
            let input = format!("{pattern}:{lattice}:{collision}");
            jobs.push(Job::new(
                "lbm",
                Size::Extra("patterns"),
                &input,
                storage.name(),
                move |bench| {
                    let mut simulation = stirred(bench, setup())?;
                    advance(bench, &mut simulation)
                },
            ));
            if (pattern, lattice) == (Fused, D3Q19) {
                let input = format!("{lattice}:{collision}");
                jobs.push(Job::new(
                    "lbm",
                    Size::Extra("tiles"),
                    input,
                    storage.name(),
                    move |bench| tiles(bench, setup()),
                ));
            }
        }
    }
    jobs
}

/// What `tune` finds.
fn tiles(bench: &mut Bench<'_>, setup: Setup) -> Result {
    let bytes = 2 * setup.size.iter().product::<usize>() * cell_bytes(&setup);
    let mut simulation = stirred(bench, setup)?;
    let (default, steps) = (simulation.plan().tile, simulation.plan().steps_per_pass());
    for (tile, time) in simulation.tune(4)? {
        let note = if Some(tile) == default { "the default" } else { "" };
        let operation = format!("a pass with tiles of {} x {}", tile.width, tile.height);
        bench.report(&operation, time.as_secs_f64(), Work::stream(steps * bytes), note);
    }
    Ok(())
}
