//! The tables that say how to compute a flow, and what to record.

use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::Axis;
use crate::lbm::{Collision, Lattice, Pattern, Storage};

/// When to stop: at whichever comes first. One of the two is needed.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Duration {
    /// At this time.
    pub time: Option<f64>,
    /// When energy, mean velocity and forces have changed by less than this share over the last fifth of
    /// the run.
    pub steady: Option<f64>,
}

/// Points at which the flow is recorded.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// Its name in the results.
    pub name: String,
    /// Anywhere in the domain, walls included.
    pub points: Vec<Vec<f64>>,
}

/// A picture of one layer of cells.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slice {
    /// What it shows.
    pub field: Field,
    /// The axis across the layer: z by default, or y if the stream runs along z.
    pub normal: Option<Axis>,
    /// Its place along that axis; by default the middle of the first body, or of the domain.
    pub at: Option<f64>,
    /// The ends of the colour bar. By default each picture has its own.
    pub range: Option<[f64; 2]>,
}

/// What a picture can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    /// The length of the velocity.
    #[default]
    Speed,
    /// The pressure.
    Pressure,
    /// The vorticity's component across the slice.
    Vorticity,
}

impl Field {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Speed, Self::Pressure, Self::Vorticity];

    /// Its name in case files and in the names of pictures.
    pub fn name(self) -> &'static str {
        ["speed", "pressure", "vorticity"][self as usize]
    }
}

/// The references of the force coefficients.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    /// A length in two dimensions. By default each body's frontal area.
    pub area: Option<f64>,
    /// By default the mean speed of the inlet. Without either there are no coefficients.
    pub speed: Option<f64>,
    /// The length in the Reynolds and Strouhal numbers. By default each body's least width across the stream.
    pub length: Option<f64>,
    /// The times between which forces are averaged. By default the second half of the run, or its end if
    /// it became steady.
    pub window: Option<[f64; 2]>,
}

/// Overrides of what the solver would choose. Only one of `mach`, `time_step` and `relaxation_time` may be set.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Solver {
    /// The speed to expect.
    pub speed: Option<f64>,
    /// The most that this speed may be of the lattice's speed of sound; 0.1 by default.
    pub mach: Option<f64>,
    /// In seconds.
    pub time_step: Option<f64>,
    /// Above 1/2.
    pub relaxation_time: Option<f64>,
    /// By default TRT where viscosity rules at the scale of a cell, BGK where a wall slides fast, and else
    /// regularised.
    #[serde(default, deserialize_with = "named")]
    pub collision: Option<Collision>,
    /// The constant of the turbulence model, or 0 for none.
    pub smagorinsky: Option<f64>,
    /// D2Q9 or D3Q19 by default.
    #[serde(default, deserialize_with = "named")]
    pub lattice: Option<Lattice>,
    /// `f32` by default.
    #[serde(default, deserialize_with = "named")]
    pub storage: Option<Storage>,
    /// The fastest that fits by default.
    #[serde(default, deserialize_with = "named")]
    pub pattern: Option<Pattern>,
}

fn named<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(from)?.parse().map(Some).map_err(serde::de::Error::custom)
}

/// How often each result is written. All but the checkpoint are also written at the end, by default.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// By default as often as the probes, or as the totals in a large porous sample.
    pub forces: Option<Every>,
    /// By default every 48 steps, or 5,000 times in a longer run.
    pub probes: Option<Every>,
    /// Energy and mean velocity; by default a tenth as often.
    pub totals: Option<Every>,
    /// By default only at the end.
    pub pictures: Option<Every>,
    /// VTK files; by default only at the end.
    pub fields: Option<Every>,
    /// By default every ten minutes of the wall clock, and when the run is interrupted.
    pub checkpoint: Option<Every>,
}

/// An interval.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected seconds, `{ steps = N }`, `true` or `false`"
)]
pub enum Every {
    /// `false` for never; `true` for the default, and at the end.
    Switch(bool),
    /// Of the flow's time.
    Seconds(f64),
    /// A number of time steps.
    Steps {
        /// At least 1.
        steps: u64,
    },
}
