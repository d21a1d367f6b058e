//! The project's targets, and their table. Those for a GPU are set for an H100, as are the figures of the
//! peers that do not run here.

mod flows;
mod host;
mod solvers;
mod vectors;

use kernelsmith::{BackendKind, DeviceInfo};
use serde_json::{Value, json};

use crate::Result;
use crate::bench::Bench;
use crate::job::{Job, Size};
use crate::row::digits;

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    match device.backend {
        BackendKind::Host => host::jobs(),
        _ if device.gpu => [vectors::jobs, solvers::jobs, flows::jobs]
            .iter()
            .flat_map(|jobs| jobs(device.backend))
            .collect(),
        _ => Vec::new(),
    }
}

fn job(
    family: &'static str,
    input: impl std::fmt::Display,
    run: impl Fn(&mut Bench<'_>) -> Result + 'static,
) -> Job {
    Job::new(family, Size::Extra("headlines"), input, "", run)
}

#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    AtLeast(f64),
    /// The figure is only reported.
    None,
}

/// One back end's figure for one measure.
pub struct Headline {
    device: BackendKind,
    /// With its unit.
    measure: String,
    figure: f64,
    target: Target,
    peer: String,
}

impl Headline {
    fn is_met(&self) -> bool {
        match self.target {
            Target::AtMost(most) => self.figure <= most,
            Target::AtLeast(least) => self.figure >= least,
            Target::None => true,
        }
    }

    fn target(&self) -> Option<String> {
        match self.target {
            Target::AtMost(most) => Some(format!("≤ {}", grouped(&most.to_string()))),
            Target::AtLeast(least) => Some(format!("≥ {}", grouped(&least.to_string()))),
            Target::None => None,
        }
    }

    fn cell(&self) -> String {
        let figure = grouped(&digits(self.figure));
        if self.is_met() { figure } else { format!("**{figure}**") }
    }

    pub fn json(&self) -> Value {
        let Self { device, measure, figure, peer, .. } = self;
        let (device, target, met) = (device.name(), self.target(), self.is_met());
        json!({ "device": device, "measure": measure, "figure": figure, "target": target, "met": met, "peer": peer })
    }
}

/// With a comma before the last three digits of a whole number.
fn grouped(number: &str) -> String {
    match number.len().checked_sub(3).filter(|&at| at > 0 && !number.contains('.')) {
        Some(at) => format!("{},{}", &number[..at], &number[at..]),
        None => number.to_owned(),
    }
}

impl Bench<'_> {
    fn headline(
        &mut self,
        measure: impl Into<String>,
        figure: f64,
        target: Target,
        peer: impl Into<String>,
    ) {
        let device = self.device.info().backend;
        let headline =
            Headline { device, measure: measure.into(), figure, target, peer: peer.into() };
        println!("| {} | {} |", headline.measure, headline.cell());
        self.results.headlines.push(headline);
    }

    /// This back end's figure for an earlier measure.
    fn earlier(&self, measure: &str) -> Result<f64> {
        let device = self.device.info().backend;
        let found =
            self.results.headlines.iter().find(|it| it.device == device && it.measure == measure);
        Ok(found.ok_or_else(|| format!("it needs the job that measures `{measure}`"))?.figure)
    }

    /// The first on `hip`, and the second on `opencl`.
    fn by_back_end<T>(&self, hip: T, opencl: T) -> T {
        if self.device.info().backend == BackendKind::Hip { hip } else { opencl }
    }
}

/// A line for each measure. Targets that differ between the back ends are in the order of their columns.
pub fn print(headlines: &[Headline]) {
    println!(
        "\n| Measure | Target | `hip` | `opencl` | `host` | Peer |\n| --- | ---: | ---: | ---: | ---: | --- |"
    );
    for (at, Headline { measure, peer, .. }) in headlines.iter().enumerate() {
        if headlines[..at].iter().any(|earlier| earlier.measure == *measure) {
            continue;
        }
        let own = BackendKind::ALL
            .map(|kind| headlines.iter().find(|it| it.device == kind && it.measure == *measure));
        let mut targets: Vec<String> =
            own.iter().flatten().map(|it| it.target().unwrap_or("none".into())).collect();
        targets.dedup();
        let cells = own.map(|headline| headline.map(Headline::cell).unwrap_or_default());
        println!("| {measure} | {} | {} | {peer} |", targets.join(" / "), cells.join(" | "));
    }
    let missed = headlines.iter().filter(|headline| !headline.is_met()).count();
    println!("\n{missed} of {} figures, in bold, miss their targets.", headlines.len());
}
