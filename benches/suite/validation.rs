//! The example cases at full size, beside their published values. They are sized for a large GPU.

#[path = "../../tests/flow/published.rs"]
mod published;

use std::time::Instant;

use kernelsmith::DeviceInfo;
use kernelsmith::flow::Case;

use crate::Result;
use crate::bench::Bench;
use crate::job::{Job, Size};

/// After a colon are the cells along x, if they are fewer than the case's own.
const CASES: &str = "cylinder-2d-1 cylinder-2d-2 cylinder-3d-1z taylor-green:512 taylor-green:128 \
                     taylor-green:64 duct sphere cavity";

pub fn jobs(_: &DeviceInfo) -> Vec<Job> {
    let job = |input| {
        Job::new("flow", Size::Extra("validation"), input, "f32", move |bench| run(bench, input))
    };
    CASES.split(' ').map(job).collect()
}

fn run(bench: &mut Bench<'_>, input: &str) -> Result {
    let (name, cells) =
        input.split_once(':').map_or((input, None), |(name, cells)| (name, cells.parse().ok()));
    let resize = |case: &mut Case| {
        let full = case.domain.cells[0];
        case.domain.cells.iter_mut().for_each(|side| *side = *side * cells.unwrap_or(full) / full);
    };
    let start = Instant::now();
    for figure in published::measure(&bench.device, name, resize)? {
        let published::Figure { name, found, published } = figure;
        let note = format!("{found:.6} against {published:.6?}: {:+.2}%", figure.miss());
        bench.note(name, start.elapsed().as_secs_f64(), &note);
    }
    Ok(())
}
