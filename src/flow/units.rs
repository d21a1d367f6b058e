//! Between SI units and the lattice's.

use super::geometry::Dry;
use super::{Case, Vector, dot, moved, padded};

#[derive(Clone, Copy, Debug)]
pub(super) struct Units {
    /// The metres in a cell.
    pub length: f64,
    /// The seconds in a step.
    pub time: f64,
    pub density: f64,
    dimensions: usize,
    /// The pressure of the lattice's density 1, at `level`.
    pub datum: f64,
    /// The acceleration that faces hold. It moves nothing, so it is added to pressures and forces, and the
    /// lattice never sees it.
    held: Vector,
    /// In cells: an open face, or else the middle.
    level: Vector,
}

impl Units {
    pub fn new(case: &Case, time: f64, datum: f64) -> Self {
        let level = |axis: usize| {
            let open = case
                .faces(axis)
                .and_then(|faces| faces.iter().position(|face| face.kind.is_open()));
            case.cells()[axis] as f64 * open.map_or(0.5, |end| end as f64)
        };
        Self {
            length: case.spacing(),
            time,
            density: case.density(),
            dimensions: case.dimensions(),
            datum,
            held: moved(padded(&case.fluid.acceleration), -1.0, case.drive()),
            level: std::array::from_fn(level),
        }
    }

    /// The metres a second in a cell a step.
    pub fn speed(&self) -> f64 {
        self.length / self.time
    }

    /// The volume of a cell, or its area in two dimensions.
    pub fn volume(&self) -> f64 {
        self.length.powi(self.dimensions as i32)
    }

    pub fn velocity(&self, lattice: Vector) -> Vector {
        lattice.map(|part| part * self.speed())
    }

    pub fn lattice_velocity(&self, velocity: Vector) -> Vector {
        velocity.map(|part| part / self.speed())
    }

    /// The pressure of a density at a position in cells.
    pub fn pressure(&self, density: f64, position: Vector) -> f64 {
        self.datum + (density - 1.0) * self.stiffness() + self.hydrostatic(position)
    }

    /// The density of a pressure that has no hydrostatic part.
    pub fn lattice_density(&self, pressure: f64) -> f64 {
        1.0 + (pressure - self.datum) / self.stiffness()
    }

    pub fn hydrostatic(&self, position: Vector) -> f64 {
        self.density * self.length * dot(self.held, moved(position, -1.0, self.level))
    }

    /// The pressure of a unit of density.
    pub fn stiffness(&self) -> f64 {
        self.density * self.speed() * self.speed() / 3.0
    }

    /// Whether any pressure is hydrostatic.
    pub fn is_heavy(&self) -> bool {
        self.held != [0.0; 3]
    }

    /// The force on a body of so many cells, with its buoyancy. A `drift` of the lattice's density does not count.
    pub fn force(&self, lattice: Vector, cells: u64, dry: &Dry, drift: f64) -> Vector {
        let pushed = lattice.map(|part| part * self.speed() / self.time);
        let afloat = moved(pushed, -(cells as f64), self.held)
            .map(|part| part * self.density * self.volume());
        let slope = self.held.map(|part| part * self.density * self.length);
        let missing = dry.force(self.hydrostatic([0.0; 3]) - drift * self.stiffness(), slope);
        moved(afloat, -self.volume() / self.length, missing)
    }
}
