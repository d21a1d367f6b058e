//! A simulation in SI units.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::case::{Body, Slice};
use super::geometry::Dry;
use super::model::{Model, blaming};
use super::output::{Picture, draw_slice, write_vtk};
use super::text::list;
use super::units::Units;
use super::{Case, Choices, Reading, Vector, dot, norm, probe};
use crate::lbm::Simulation;
use crate::ranks::Ranks;
use crate::{Device, Error, Result};

/// A case on a device.
pub struct Flow {
    pub(super) model: Model,
    pub(super) simulation: Simulation,
}

/// Averages over the fluid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// The kinetic energy of a kilogram.
    pub energy: f64,
    /// The mean velocity.
    pub velocity: Vector,
    /// The highest speed.
    pub max_speed: f64,
}

impl Flow {
    /// Checks the case, voxelises its bodies, chooses how to compute it, and sets the initial field.
    pub fn new(device: &Device, case: &Case) -> Result<Self> {
        Self::across(&Ranks::single(), device, case)
    }

    /// The same, split as by [`Simulation::across`], whose rules hold here too. Rank 0 writes the files.
    pub fn across(ranks: &Ranks, device: &Device, case: &Case) -> Result<Self> {
        ranks.together(|| {
            Self::at_rest(device, Model::new(ranks, device, case, None)?, None)?.started()
        })
    }

    /// With its initial field.
    pub(super) fn started(mut self) -> Result<Self> {
        if let Some(initial) = self.model.initial() {
            self.simulation.initialize(initial).map_err(blaming(&self.model.case, "initial"))?;
        }
        Ok(self)
    }

    /// `look_every` is as in [`Setup`](crate::lbm::Setup).
    pub(super) fn at_rest(device: &Device, model: Model, look_every: Option<u64>) -> Result<Self> {
        let mut setup = model.setup();
        setup.look_every = look_every;
        let simulation = Simulation::across(&model.ranks, device, setup)
            .map_err(blaming(&model.case, "solver"))?;
        Ok(Self { model, simulation })
    }

    /// What it was made from.
    pub fn case(&self) -> &Case {
        &self.model.case
    }

    /// How it is computed.
    pub fn choices(&self) -> &Choices {
        &self.model.choices
    }

    /// The same flow in the lattice's units.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The steps taken so far.
    pub fn step(&self) -> u64 {
        self.simulation.step()
    }

    /// The time that they reach.
    pub fn time(&self) -> f64 {
        self.time_of(self.step())
    }

    pub(super) fn time_of(&self, step: u64) -> f64 {
        // Fifteen digits drop the rounding of the time step, so that a run ends at its stated time.
        let time = step as f64 * self.model.units.time;
        format!("{time:.14e}").parse().unwrap_or(time)
    }

    /// Takes this many steps. A flow that blows up stops with [`Error::Diverged`].
    pub fn advance(&mut self, steps: u64) -> Result<()> {
        self.simulation.advance(steps)
    }

    /// The force on each body, in the case's order; for a metre of depth in two dimensions.
    pub fn forces(&self) -> Result<Vec<Vector>> {
        let Model { census, dry, units, .. } = &self.model;
        let forces = if census.cells.is_empty() { Vec::new() } else { self.simulation.forces()? };
        let drift = if dry.iter().any(Dry::is_one_sided) { self.simulation.drift()? } else { 0.0 };
        let bodies = forces.into_iter().zip(&census.cells).zip(dry);
        Ok(bodies.map(|((force, &cells), dry)| units.force(force, cells, dry, drift)).collect())
    }

    /// The flow at some points. It is interpolated, and extrapolated to walls.
    pub fn probe(&self, points: &[Vector]) -> Result<Vec<Reading>> {
        match points.iter().find(|point| !self.case().contains(&point[..])) {
            Some(point) => {
                Err(Error::Invalid(format!("the point {} is outside the domain", list(point))))
            }
            None => self.model.ranks.together(|| probe::read(self, points)),
        }
    }

    /// Sums on the device.
    pub fn totals(&self) -> Result<Totals> {
        let (totals, units) = (self.simulation.totals()?, &self.model.units);
        let cells = totals.cells as f64;
        Ok(Totals {
            energy: totals.energy / cells * units.speed().powi(2),
            velocity: units.velocity(totals.velocity.map(|sum| sum / cells)),
            max_speed: totals.max_speed * units.speed(),
        })
    }

    /// How far the lattice's mean density lies above 1.
    pub(super) fn compression(&self) -> Result<f64> {
        self.simulation.totals().map(|totals| totals.mass / totals.cells as f64 - 1.0)
    }

    /// The units in which to read pressures now. What has leaked since the mass was last restored must not count.
    pub(super) fn gauge(&self) -> Result<Units> {
        let mut units = self.model.units;
        units.datum -= self.simulation.drift()? * units.stiffness();
        Ok(units)
    }

    /// The share of the cells that are fluid.
    pub fn porosity(&self) -> f64 {
        self.model.porosity()
    }

    /// Darcy's permeability along the drive, in square metres, if a body force or a difference of pressures
    /// alone drives the flow. It is a property of the sample once the flow is steady, and if it creeps.
    pub fn permeability(&self) -> Result<Option<f64>> {
        let (case, drive) = (self.case(), self.case().total_drive());
        let face_moves =
            case.boundary.values().any(|face| face.velocity.iter().any(|&it| it != 0.0));
        if norm(drive) == 0.0 || face_moves || case.bodies.iter().any(Body::moves) {
            return Ok(None);
        }
        Ok(Some(
            case.fluid.viscosity * self.porosity() * dot(self.totals()?.velocity, drive)
                / dot(drive, drive),
        ))
    }

    /// A picture of a slice, with its colour bar.
    pub fn picture(&self, slice: &Slice) -> Result<Picture> {
        self.case().check_slice("this slice", slice)?;
        let ranks = &self.model.ranks;
        ranks.together(|| Picture::of_root(ranks, draw_slice(self, slice)?))
    }

    /// Writes velocity, pressure and the solid cells as a VTK image, some planes at a time.
    pub fn write_vtk(&self, path: impl AsRef<Path>) -> Result<()> {
        self.model.ranks.together(|| write_vtk(self, path.as_ref()))
    }
}

impl fmt::Debug for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.simulation.fmt(f)
    }
}
