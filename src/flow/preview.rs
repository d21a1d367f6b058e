//! What a case would take, without running it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::model::{Model, blaming, share};
use super::output::{Picture, Views, create_folder};
use super::text::{duration, short};
use super::{Case, Choices, Solids};
use crate::lbm::{Geometry, Plan, Simulation, amount};
use crate::ranks::Ranks;
use crate::{Device, Error, Result};

/// The most cells of the trial that is timed, on a CPU and on a GPU. Both are well beyond the caches.
const TRIAL_CELLS: [usize; 2] = [1 << 21, 1 << 25];
const TRIAL_SECONDS: f64 = 0.3;

/// The voxelised bodies of a case, and the memory and time that it needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// How it would be computed.
    pub choices: Choices,
    /// The cells of each body.
    pub cells: BTreeMap<String, u64>,
    /// The volume of those; an area in two dimensions.
    pub volumes: BTreeMap<String, f64>,
    /// The share of the cells that are fluid.
    pub porosity: f64,
    /// The device's memory for the grid and its boundary rules.
    pub bytes: u64,
    /// The million cell updates a second of a short trial on the middle planes.
    pub mlups: f64,
    /// The wall time of all planned steps at that speed.
    pub seconds: f64,
    /// The solid cells, seen along each axis.
    pub picture: Picture,
    /// The first of those views, in characters.
    pub sketch: String,
    dimensions: usize,
}

impl Preview {
    /// Checks the case as a run would.
    pub fn new(device: &Device, case: &Case) -> Result<Self> {
        Self::across(&Ranks::single(), device, case)
    }

    /// The same for a run [across](super::Run::across) ranks. The memory is then that of one rank. The
    /// speed is that of all, each as slow as the slowest, and leaves out their exchanges.
    pub fn across(ranks: &Ranks, device: &Device, case: &Case) -> Result<Self> {
        ranks.together(|| Self::measure(ranks, device, case))
    }

    fn measure(ranks: &Ranks, device: &Device, case: &Case) -> Result<Self> {
        let model = Model::new(ranks, device, case, None)?;
        let plan =
            Plan::across(ranks, device, &model.setup()).map_err(blaming(case, "domain.cells"))?;
        let mut slowest = [trial(device, &model, &plan).map_err(blaming(case, "solver"))?];
        ranks.reduce(&mut slowest, f64::min)?;
        let (mlups, views) = (slowest[0] * ranks.size() as f64, Views::new(&model)?);
        let cells: BTreeMap<_, _> = case
            .bodies
            .iter()
            .map(|body| body.name.clone())
            .zip(model.census.cells.clone())
            .collect();
        Ok(Self {
            volumes: cells
                .iter()
                .map(|(name, &cells)| (name.clone(), cells as f64 * model.units.volume()))
                .collect(),
            cells,
            porosity: model.porosity(),
            bytes: plan.bytes,
            mlups,
            seconds: model.choices.steps as f64 * model.cells() as f64 / mlups / 1e6,
            picture: views.picture(),
            sketch: views.sketch(),
            dimensions: case.dimensions(),
            choices: model.choices,
        })
    }

    /// Writes the picture as `bodies.png`, and gives its path. It counts as no result of a run.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        let path = folder.as_ref().join("bodies.png");
        create_folder(folder.as_ref())?;
        self.picture.save(&path).map(|()| path)
    }

    /// The keys of the choices stand beside the others.
    pub fn to_json(&self) -> Value {
        let body = |(name, cells): (&String, _)| {
            (name.clone(), json!({ "cells": cells, "volume": self.volumes[name] }))
        };
        let own = json!({
            "bodies": self.cells.iter().map(body).collect::<Value>(),
            "porosity": self.porosity,
            "bytes": self.bytes,
            "expected_mlups": self.mlups,
            "expected_seconds": self.seconds,
        });
        self.choices.join(own, &[])
    }
}

/// Some planes of a geometry, from this one on.
struct Excerpt(Arc<Solids>, [usize; 3]);

impl Geometry for Excerpt {
    fn row(&self, y: usize, z: usize, bodies: &mut [u8]) {
        self.0.row(y + self.1[1], z + self.1[2], bodies);
    }

    fn distance(&self, body: u8, cell: [usize; 3], link: [i32; 3]) -> f64 {
        self.0.distance(body, std::array::from_fn(|axis| cell[axis] + self.1[axis]), link)
    }
}

/// The speed of the case's own kernels, in million updates a second.
fn trial(device: &Device, model: &Model, plan: &Plan) -> Result<f64> {
    let (mut setup, last) = (model.setup(), model.case.dimensions() - 1);
    let (planes, mut first) = (share(&model.ranks, &model.case), [0; 3]);
    let area = model.cells() as usize / setup.size[last];
    setup.size[last] =
        (TRIAL_CELLS[usize::from(device.info().gpu)] / area).max(8).min(planes.len());
    first[last] = planes.start + (planes.len() - setup.size[last]) / 2;
    if setup.geometry.is_some() {
        setup.geometry = Some(Arc::new(Excerpt(model.solids.clone(), first)));
    }
    setup.pattern = Some(plan.pattern);
    let cells = (area * setup.size[last]) as f64;
    let mut simulation = Simulation::new(device, setup)?;
    let (mut steps, mut mlups) = (plan.steps_per_pass() as u64, 0.0);
    loop {
        let start = Instant::now();
        match simulation.advance(steps) {
            // An excerpt need not be a sound flow.
            Err(Error::Diverged { .. }) if mlups > 0.0 => return Ok(mlups),
            outcome => outcome?,
        }
        let seconds = start.elapsed().as_secs_f64();
        mlups = cells * steps as f64 / seconds / 1e6;
        // The first steps may include a compilation.
        if seconds >= TRIAL_SECONDS / 2.0 && simulation.step() > steps {
            return Ok(mlups);
        }
        steps *= 2;
    }
}

impl fmt::Display for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.cells.is_empty() {
            writeln!(f, "{}", self.sketch)?;
        }
        for (name, cells) in &self.cells {
            writeln!(
                f,
                "{name}: {cells} cells, {} m{}",
                short(self.volumes[name]),
                self.dimensions
            )?;
        }
        let (memory, time) = (amount(self.bytes.into()), duration(self.seconds));
        writeln!(f, "{}", self.choices)?;
        write!(
            f,
            "needs {memory} of the device's memory, and about {time} at {:.0} million updates a second",
            self.mlups
        )
    }
}
