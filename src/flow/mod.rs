//! Flows in SI units, from a [`Case`] to forces, pictures and checkpoints.
//!
//! A [`Run`] does all that `kernelsmith flow` does. A [`Flow`] is the simulation alone, and writes no
//! file unasked:
//!
//! ```
//! use kernelsmith::flow::{Case, Flow};
//!
//! let case: Case = r#"
//!     domain = { size = [0.1, 0.1], cells = [24, 24] }
//!     fluid = { viscosity = 1e-3, density = 1000 }
//!     boundary.y-max = { type = "wall", velocity = [0.2, 0] }
//!     run = { time = 1 }
//! "#
//! .parse()?;
//! let mut flow = Flow::new(&kernelsmith::Device::best()?, &case)?;
//! flow.advance(flow.choices().steps)?;
//! assert!(flow.probe(&[[0.05, 0.05, 0.0]])?[0].velocity[0] < -0.02);
//! # Ok::<(), kernelsmith::Error>(())
//! ```

pub mod case;
mod checkpoint;
mod choices;
mod coefficients;
mod formula;
mod geometry;
mod history;
mod model;
mod output;
mod preview;
mod probe;
mod run;
mod scales;
mod schedule;
mod simulation;
mod summary;
mod text;
mod units;

pub use case::Case;
pub use choices::Choices;
pub use coefficients::{Coefficients, Statistics};
pub use formula::Formula;
pub use geometry::{Solids, Triangle, read_stl};
pub use history::{History, Series};
#[doc(hidden)]
pub use output::default_folder;
pub use output::{Existing, Picture};
pub use preview::Preview;
pub use probe::Reading;
pub use run::{Progress, Run};
pub use simulation::{Flow, Totals};
pub use summary::{Ending, Summary};

/// A point or a direction. Its z is 0 in two dimensions.
pub type Vector = [f64; 3];

const AXES: [&str; 3] = ["x", "y", "z"];

/// Two or three numbers as a vector, or none as 0.
fn padded(numbers: &[f64]) -> Vector {
    std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0.0))
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn norm(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

/// `a + factor * b`
fn moved(a: Vector, factor: f64, b: Vector) -> Vector {
    std::array::from_fn(|axis| a[axis] + factor * b[axis])
}

/// The first axis along which a vector is longest.
fn longest_axis(a: Vector) -> usize {
    (1..3).fold(0, |best, axis| if a[axis].abs() > a[best].abs() { axis } else { best })
}
