//! The description of a flow: a struct for each table of a case file, in SI units.
//!
//! A vector has as many numbers as the domain has dimensions. Where one is optional, none means 0.

mod bodies;
mod check;
mod settings;
mod source;

use std::collections::BTreeMap;

use serde::Deserialize;

pub use bodies::{Body, Cuboid, Cylinder, Direction, Rotation, Sphere, Stl, Voxels};
pub use settings::{Duration, Every, Field, Output, Probe, Reference, Slice, Solver};
pub use source::Source;

use super::{Formula, Vector, padded};

pub(super) const MAX_SLICES: usize = 64;

/// A flow and what to record of it. [Read](Case::read) it from a file, parse it from text, or fill it in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// The box of fluid.
    pub domain: Domain,
    /// What flows in it.
    pub fluid: Fluid,
    /// Its faces. One that is neither named nor periodic is a wall at rest.
    #[serde(default)]
    pub boundary: BTreeMap<Side, Face>,
    /// The flow at the start.
    #[serde(default)]
    pub initial: Initial,
    /// The solids. Where they overlap, the later one counts.
    #[serde(default, rename = "body")]
    pub bodies: Vec<Body>,
    /// The points at which the flow is recorded.
    #[serde(default, rename = "probe")]
    pub probes: Vec<Probe>,
    /// The pictures; by default one of each field, through the first body or else the middle.
    #[serde(default, rename = "slice")]
    pub slices: Vec<Slice>,
    /// What turns forces into coefficients.
    #[serde(default)]
    pub coefficients: Reference,
    /// Overrides of the solver's choices.
    #[serde(default)]
    pub solver: Solver,
    /// How often each result is written.
    #[serde(default)]
    pub output: Output,
    /// When to stop.
    pub run: Duration,
    /// Where it was read from.
    #[serde(skip)]
    pub source: Source,
}

/// A box with a corner at the origin, cut into cubes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    /// Two or three lengths.
    pub size: Vec<f64>,
    /// The cells along each.
    pub cells: Vec<usize>,
    /// The axes along which the flow repeats.
    #[serde(default)]
    pub periodic: Vec<Axis>,
}

/// A Newtonian fluid.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fluid {
    /// The kinematic viscosity.
    pub viscosity: f64,
    /// 1 by default.
    pub density: Option<f64>,
    /// The body force on each kilogram.
    #[serde(default)]
    pub acceleration: Vec<f64>,
}

/// An axis of the domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// The first.
    X,
    /// The second.
    Y,
    /// The third, in three dimensions.
    Z,
}

/// One of the domain's faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// At x = 0.
    XMin,
    /// At the highest x.
    XMax,
    /// At y = 0.
    YMin,
    /// At the highest y.
    YMax,
    /// At z = 0.
    ZMin,
    /// At the highest z.
    ZMax,
}

impl Side {
    const ALL: [Self; 6] = [Self::XMin, Self::XMax, Self::YMin, Self::YMax, Self::ZMin, Self::ZMax];

    pub(super) fn axis(self) -> usize {
        self as usize / 2
    }

    /// 0 for the low face, 1 for the high one.
    pub(super) fn end(self) -> usize {
        self as usize % 2
    }

    /// The sign of the direction into the domain.
    pub(super) fn inward(self) -> f64 {
        [1.0, -1.0][self.end()]
    }

    fn key(self) -> String {
        format!("boundary.{}-{}", super::AXES[self.axis()], ["min", "max"][self.end()])
    }
}

/// What a face does.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Face {
    /// `type` in a file.
    #[serde(rename = "type")]
    pub kind: FaceKind,
    /// A wall's or an inlet's; the peak of a parabolic profile.
    #[serde(default)]
    pub velocity: Vec<f64>,
    /// An inlet's; uniform by default.
    pub profile: Option<Profile>,
    /// The seconds over which the velocity rises from rest. By default an inlet starts gently.
    pub ramp: Option<f64>,
    /// An outlet's or a pressure face's; 0 by default.
    pub pressure: Option<f64>,
    /// The thickness of the viscous layer that calms eddies before an outlet.
    pub sponge: Option<f64>,
}

/// The kinds of face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FaceKind {
    /// The fluid sticks to it. It may slide along itself.
    #[default]
    Wall,
    /// A wall without friction, or a plane of symmetry.
    Slip,
    /// A given velocity.
    Inlet,
    /// A given mean pressure, through which sound leaves.
    Outlet,
    /// A pressure that is held at all times.
    Pressure,
}

impl FaceKind {
    /// Whether the flow itself decides what passes.
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::Outlet | Self::Pressure)
    }
}

/// How an inlet's velocity varies across it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Not at all.
    Uniform,
    /// As a parabola along each axis, which vanishes at walls.
    Parabolic,
}

/// The flow at the start, as formulas in `x`, `y` and `z`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Initial {
    /// At rest by default.
    #[serde(default)]
    pub velocity: Vec<Formula>,
    /// By default it runs straight between the open faces.
    pub pressure: Option<Formula>,
}

/// What follows directly from a case that has passed its checks.
impl Case {
    pub(super) fn dimensions(&self) -> usize {
        self.domain.size.len()
    }

    pub(super) fn cells(&self) -> [usize; 3] {
        std::array::from_fn(|axis| self.domain.cells.get(axis).copied().unwrap_or(1))
    }

    /// The product of those, for a grid that fits a device.
    pub(super) fn cell_count(&self) -> u64 {
        self.cells().iter().map(|&cells| cells as u64).product()
    }

    /// The side of a cell.
    pub(super) fn spacing(&self) -> f64 {
        self.domain.size[0] / self.domain.cells[0] as f64
    }

    /// A point in cells. A plane flow lies at the centre of its one layer.
    pub(super) fn locate(&self, point: &[f64]) -> Vector {
        let place = |axis| {
            if axis < self.dimensions() { padded(point)[axis] / self.spacing() } else { 0.5 }
        };
        std::array::from_fn(place)
    }

    /// The points of all probes.
    pub(super) fn points(&self) -> Vec<Vector> {
        self.probes.iter().flat_map(|probe| &probe.points).map(|point| padded(point)).collect()
    }

    pub(super) fn is_periodic(&self, axis: usize) -> bool {
        axis >= self.dimensions() || self.domain.periodic.iter().any(|&it| it as usize == axis)
    }

    /// The low and the high face of an axis that is not periodic.
    pub(super) fn faces(&self, axis: usize) -> Option<[&Face; 2]> {
        static WALL: Face = Face {
            kind: FaceKind::Wall,
            velocity: Vec::new(),
            profile: None,
            ramp: None,
            pressure: None,
            sponge: None,
        };
        let face = |end: usize| self.boundary.get(&Side::ALL[2 * axis + end]).unwrap_or(&WALL);
        (!self.is_periodic(axis)).then(|| [face(0), face(1)])
    }

    /// For each axis, the ends at which an inlet's profile vanishes.
    pub(super) fn profile_zeros(&self, side: Side) -> [[bool; 2]; 3] {
        let parabolic = self.boundary[&side].profile == Some(Profile::Parabolic);
        std::array::from_fn(|axis| match self.faces(axis) {
            Some(faces) if parabolic && axis != side.axis() => {
                faces.map(|it| it.kind == FaceKind::Wall)
            }
            _ => [false; 2],
        })
    }

    /// Each inlet, with its mean velocity.
    pub(super) fn inlets(&self) -> impl Iterator<Item = (Side, Vector)> {
        let inlets = self.boundary.iter().filter(|(_, face)| face.kind == FaceKind::Inlet);
        inlets.map(|(&side, face)| {
            let curved =
                self.profile_zeros(side).iter().filter(|ends| ends.contains(&true)).count();
            (side, padded(&face.velocity).map(|part| part * (2.0f64 / 3.0).powi(curved as i32)))
        })
    }

    /// The pressures of the open faces.
    pub(super) fn pressures(&self) -> impl Iterator<Item = f64> {
        let open = self.boundary.values().filter(|face| face.kind.is_open());
        open.map(|face| face.pressure.unwrap_or(0.0))
    }

    /// How far the pressure falls along an axis whose faces are both open.
    pub(super) fn pressure_drop(&self, axis: usize) -> Option<f64> {
        let [low, high] =
            self.faces(axis)?.map(|it| it.kind.is_open().then_some(it.pressure.unwrap_or(0.0)));
        Some(low? - high?)
    }

    pub(super) fn density(&self) -> f64 {
        self.fluid.density.unwrap_or(1.0)
    }

    /// The part of the acceleration that can move the fluid. The rest only adds hydrostatic pressure.
    pub(super) fn drive(&self) -> Vector {
        let is_free = |axis| self.is_periodic(axis) || self.pressure_drop(axis).is_some();
        std::array::from_fn(|axis| {
            if is_free(axis) { padded(&self.fluid.acceleration)[axis] } else { 0.0 }
        })
    }

    /// That, with the push of opposite open faces as an acceleration.
    pub(super) fn total_drive(&self) -> Vector {
        let push =
            |axis| self.pressure_drop(axis).map_or(0.0, |drop| drop / self.domain.size[axis]);
        super::moved(self.drive(), self.density().recip(), std::array::from_fn(push))
    }

    /// The unit vector along which drag acts: that of the fastest inlet, or of the drive, or x.
    pub(super) fn stream(&self) -> Vector {
        let vector = self.inflow().unwrap_or(self.total_drive());
        let length = super::norm(vector);
        if length > 0.0 { vector.map(|part| part / length) } else { [1.0, 0.0, 0.0] }
    }

    /// The speed to which coefficients refer, if there is one.
    pub(super) fn reference_speed(&self) -> Option<f64> {
        self.coefficients.speed.or(self.inflow().map(super::norm))
    }

    /// The mean velocity of the fastest inlet that blows into the domain.
    pub(super) fn inflow(&self) -> Option<Vector> {
        let blowing =
            self.inlets().filter(|(side, velocity)| side.inward() * velocity[side.axis()] > 0.0);
        blowing.map(|inlet| inlet.1).max_by(|a, b| super::norm(*a).total_cmp(&super::norm(*b)))
    }
}
