//! Lattice Boltzmann flows, in lattice units: cells are 1 apart, a step takes 1, and the density at
//! rest is 1.
//!
//! ```
//! use kernelsmith::lbm::{Boundary, Lattice, Setup, Simulation};
//!
//! // A cavity whose lid slides along x.
//! let mut setup = Setup::new(Lattice::D2Q9, [32, 32, 1], 0.6);
//! setup.faces[0] = [Boundary::Wall, Boundary::Wall];
//! setup.faces[1] = [Boundary::Wall, Boundary::moving([0.1, 0.0, 0.0])];
//!
//! let mut flow = Simulation::new(&kernelsmith::Device::best()?, setup)?;
//! flow.advance(500)?;
//! let fields = flow.fields()?;
//! assert!(fields.velocity[fields.index([16, 31, 0])][0] > 0.08);
//! # Ok::<(), kernelsmith::Error>(())
//! ```

mod across;
mod array;
mod border;
mod boundary;
mod choices;
mod domain;
mod features;
mod geometry;
mod kernels;
mod links;
mod mass;
mod observe;
mod pieces;
mod plan;
mod rule;
mod schedule;
mod setup;
mod shape;
mod simulation;
mod slab;
mod snapshot;
mod sums;
mod table;
mod terrain;
mod tile;
mod tune;

#[cfg(feature = "flow")]
pub(crate) use across::jointly;
pub use boundary::{Boundary, Sponge, Velocity};
pub use choices::{Collision, Dispatch, Lattice, Layout, Order, Pattern, Storage};
pub use geometry::{Geometry, Surface};
pub use kernels::Kernels;
pub use observe::{Fields, Totals};
pub use plan::Plan;
#[cfg(feature = "flow")]
pub(crate) use plan::amount;
pub use setup::Setup;
pub use simulation::{Cell, Simulation};
pub use tile::Tile;

/// Returns [`Error::Invalid`](crate::Error::Invalid) with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
use require;
