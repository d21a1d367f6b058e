//! What happens at the faces of the domain and on bodies.

use std::fmt;
use std::sync::Arc;

/// The rule on a face or a body. It acts on the links that cross the surface, so a face lies half a
/// cell beyond the outermost cell centres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Boundary {
    /// What leaves comes back through the opposite face, which must be periodic too.
    Periodic,
    /// A wall at rest. No scalar passes it.
    Wall,
    /// A face that reflects like a mirror, with no friction.
    Slip,
    /// A moving wall or an inlet.
    Velocity {
        /// The velocity at each point of the surface.
        velocity: Velocity,
        /// The steps over which it rises smoothly from rest.
        ramp: u64,
    },
    /// A fixed density, and so a pressure of a third of it; or a scalar's fixed value. In a developed
    /// channel flow that pressure holds at the outermost cell centres.
    Density(f64),
    /// A face that lets sound waves leave, and has this density on average.
    Outlet {
        /// The density of a steady flow.
        density: f64,
        /// The steps over which the density returns to that. Waves of a longer period are reflected.
        /// Seven times the cells along the flow suits a channel.
        memory: u64,
    },
}

impl Boundary {
    /// A wall or an inlet with one velocity, from the first step on.
    pub fn moving(velocity: [f64; 3]) -> Self {
        Self::Velocity { velocity: Velocity::Uniform(velocity), ramp: 0 }
    }

    /// Of the faces that a link crosses at an edge, the highest rank rules. Velocities come first, so
    /// that a lid conserves mass and an inlet has its full flux.
    pub(super) fn rank(&self) -> u8 {
        match self {
            Self::Periodic => 0,
            Self::Slip => 1,
            Self::Outlet { .. } => 2,
            Self::Density(_) => 3,
            Self::Wall => 4,
            Self::Velocity { .. } => 5,
        }
    }
}

/// A velocity in cells a step.
#[derive(Clone)]
pub enum Velocity {
    /// The same everywhere.
    Uniform([f64; 3]),
    /// A function of the position. The centre of cell `[0, 0, 0]` is at `[0.5, 0.5, 0.5]`.
    Field(Arc<dyn Fn([f64; 3]) -> [f64; 3] + Send + Sync>),
}

impl Velocity {
    /// A function of the position.
    pub fn field(function: impl Fn([f64; 3]) -> [f64; 3] + Send + Sync + 'static) -> Self {
        Self::Field(Arc::new(function))
    }

    /// Its value at a position.
    pub fn at(&self, position: [f64; 3]) -> [f64; 3] {
        match self {
            Self::Uniform(velocity) => *velocity,
            Self::Field(function) => function(position),
        }
    }
}

impl fmt::Debug for Velocity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uniform(velocity) => velocity.fmt(f),
            Self::Field(_) => f.write_str("a field"),
        }
    }
}

/// A layer of higher viscosity beside a face, which calms eddies before they reach an outlet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sponge {
    /// The axis of the face: 0, 1 or 2.
    pub axis: usize,
    /// 0 for the low face, 1 for the high one.
    pub side: usize,
    /// Its thickness in cells.
    pub width: f64,
    /// What it adds to the relaxation time at the face. That falls off as a parabola.
    pub strength: f64,
}

impl Sponge {
    /// What it adds in cell `at` of the `cells` along its axis.
    pub(super) fn extra_time(&self, at: usize, cells: usize) -> f64 {
        let from_face = if self.side == 0 { at } else { cells - 1 - at } as f64 + 0.5;
        self.strength * (1.0 - from_face / self.width).max(0.0).powi(2)
    }
}
