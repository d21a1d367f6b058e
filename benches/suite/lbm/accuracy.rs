//! How far the narrower storage types stray from `f64`.

use std::f64::consts::TAU;
use std::time::Instant;

use kernelsmith::lbm::Storage::{F16, F32, F64};
use kernelsmith::lbm::{Boundary, Cell, Lattice, Pattern, Setup, Simulation};
use kernelsmith::{Device, Result};

use crate::bench::Bench;

const SPEED: f64 = 0.05;

/// A flow in a square.
struct Case {
    name: String,
    setup: Setup,
    /// The speed of the Taylor-Green vortex with which it starts.
    swirl: f64,
    steps: u64,
}

impl Case {
    fn new(name: &str, side: usize, viscosity: f64, steps: f64) -> Self {
        let setup = Setup::new(Lattice::D2Q9, [side, side, 1], 0.5 + 3.0 * viscosity);
        Self {
            name: format!("{name}, {side}"),
            setup,
            swirl: 0.0,
            steps: (steps as u64).next_multiple_of(24),
        }
    }

    /// Decays to 1 / e.
    fn vortex(side: usize) -> Self {
        Self { swirl: SPEED, ..Self::new("Vortex", side, 0.05, 10.0 * (side as f64 / TAU).powi(2)) }
    }

    /// Driven by a force from rest, until it is nearly steady.
    fn channel(side: usize) -> Self {
        let area = (side * side) as f64;
        let mut case = Self::new("Channel", side, 0.1, 3.0 * area);
        case.setup.faces[1] = [Boundary::Wall, Boundary::Wall];
        case.setup.acceleration = [0.8 * SPEED / area, 0.0, 0.0];
        case
    }

    fn cavity(side: usize, reynolds: f64) -> Self {
        let length = side as f64;
        let mut case = Self::new(
            &format!("Cavity at Re {reynolds}"),
            side,
            0.1 * length / reynolds,
            200.0 * length,
        );
        case.setup.faces[0] = [Boundary::Wall, Boundary::Wall];
        case.setup.faces[1] = [Boundary::Wall, Boundary::moving([0.1, 0.0, 0.0])];
        case
    }

    fn velocities(&self, device: &Device, setup: Setup) -> Result<Vec<f64>> {
        let (k, swirl) = (TAU / setup.size[0] as f64, self.swirl);
        let mut simulation = Simulation::new(device, setup)?;
        simulation.initialize(|[x, y, _]| Cell {
            density: 1.0 - 0.75 * swirl * swirl * ((2.0 * k * x).cos() + (2.0 * k * y).cos()),
            velocity: [
                -swirl * (k * x).cos() * (k * y).sin(),
                swirl * (k * x).sin() * (k * y).cos(),
                0.0,
            ],
        })?;
        simulation.advance(self.steps)?;
        Ok(simulation.fields()?.velocity.into_flattened())
    }
}

/// The notes have the velocity's difference from `f64`, relative, in the 2-norm.
pub fn run(bench: &mut Bench<'_>) -> crate::Result {
    let device = &bench.device.clone();
    let cases = [
        Case::vortex(64),
        Case::vortex(128),
        Case::channel(32),
        Case::channel(64),
        Case::cavity(64, 100.0),
    ];
    let schemes = [(F32, Pattern::Ab), (F16, Pattern::Ab), (F16, Pattern::Fused)];
    for case in &cases {
        let run = |storage, pattern| {
            let mut setup = case.setup.clone();
            (setup.storage, setup.pattern) = (storage, Some(pattern));
            case.velocities(device, setup)
        };
        let exact = run(F64, Pattern::Ab)?;
        for &(storage, pattern) in &schemes[..if device.info().gpu { 3 } else { 2 }] {
            let start = Instant::now();
            let miss: f64 =
                run(storage, pattern)?.iter().zip(&exact).map(|(a, b)| (a - b).powi(2)).sum();
            let error = (miss / exact.iter().map(|b| b * b).sum::<f64>()).sqrt();
            let operation = format!("{}, {storage}, {pattern}", case.name);
            bench.note(&operation, start.elapsed().as_secs_f64(), &format!("{error:.1e} off"));
        }
    }
    Ok(())
}
