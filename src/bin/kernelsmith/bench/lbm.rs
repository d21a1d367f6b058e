//! `kernelsmith bench lbm`

use std::f64::consts::TAU;
use std::time::Instant;

use kernelsmith::lbm::{Cell, Collision, Lattice, Pattern, Setup, Simulation, Storage, Velocity};
use kernelsmith::{Device, Error, Result};
use serde_json::json;

use crate::report::{Failure, Report};

const SECONDS: f64 = 2.0;
const RELAXATION_TIME: f64 = 0.6;
const SPEED: f64 = 0.02;

#[derive(clap::Args)]
pub struct Args {
    /// The cells along each side of a periodic cube, or square
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u32).range(4..))]
    size: u32,
    /// d2q9, d3q19, d3q27 or d3q7
    #[arg(long, default_value_t = Lattice::D3Q19)]
    lattice: Lattice,
    /// f16, f32 or f64
    #[arg(long, default_value_t = Storage::F32)]
    storage: Storage,
    /// bgk, trt or regularized
    #[arg(long, default_value_t = Collision::Bgk)]
    collision: Collision,
    /// ab, aa, sss or fused [default: the fastest that fits]
    #[arg(long)]
    pattern: Option<Pattern>,
}

/// A flow that keeps its shape as it decays: Arnold, Beltrami and Childress's in three dimensions,
/// Taylor and Green's in two, and a travelling wave for a scalar.
struct Decay {
    lattice: Lattice,
    wavenumber: f64,
    /// The sine and cosine at each cell centre along an axis.
    waves: Vec<(f64, f64)>,
}

impl Decay {
    fn new(lattice: Lattice, side: usize) -> Self {
        let wavenumber = TAU / side as f64;
        let waves = (0..side).map(|at| (wavenumber * (at as f64 + 0.5)).sin_cos()).collect();
        Self { lattice, wavenumber, waves }
    }

    /// The share of its amplitude that it loses in a step.
    fn rate(&self) -> f64 {
        let factor = match self.lattice {
            Lattice::D2Q9 => 2.0 / 3.0,
            Lattice::D3Q7 => 3.0 / 4.0,
            _ => 1.0 / 3.0,
        };
        factor * (RELAXATION_TIME - 0.5) * self.wavenumber.powi(2)
    }

    /// The steps after which it has faded, or has been carried half round the box.
    fn lifetime(&self) -> u64 {
        (0.5 / self.rate()).min(0.5 * self.waves.len() as f64 / SPEED).ceil() as u64
    }

    fn at(&self, position: [f64; 3], step: u64) -> Cell {
        let [(sx, cx), (sy, cy), (sz, cz)] = position.map(|at| self.waves[at as usize]);
        let amplitude = if step == 0 { SPEED } else { SPEED * (-self.rate() * step as f64).exp() };
        let (pressure, shape) = match self.lattice {
            Lattice::D3Q7 => {
                let (sin, cos) = (self.wavenumber * SPEED * step as f64).sin_cos();
                let density = amplitude * (sx * cos - cx * sin) * sy * sz;
                return Cell { density, velocity: [SPEED, 0.0, 0.0] };
            }
            Lattice::D2Q9 => ((sx * sx + sy * sy - 1.0) / 2.0, [-cx * sy, sx * cy, 0.0]),
            _ => (-(sz * cy + sx * cz + sy * cx), [sz + cy, sx + cz, sy + cx]),
        };
        let density = 1.0 + 3.0 * pressure * amplitude * amplitude;
        Cell { density, velocity: shape.map(|part| amplitude * part) }
    }

    /// The largest error in a slice through the simulation, as a share of the amplitude.
    fn error(&self, simulation: &Simulation) -> Result<f64> {
        let [nx, ny, nz] = simulation.setup().size;
        let (y, mut worst) = (ny / 3, 0.0f64);
        let slice = simulation.region([0..nx, y..y + 1, 0..nz])?;
        for (index, (density, velocity)) in slice.density.iter().zip(&slice.velocity).enumerate() {
            let exact = self.at([index % nx, y, index / nx].map(|at| at as f64), simulation.step());
            let misses = (0..3).map(|axis| velocity[axis] - exact.velocity[axis]);
            let errors = misses.chain([density - exact.density]).map(f64::abs);
            worst = errors.chain([worst]).max_by(f64::total_cmp).unwrap_or(worst);
        }
        Ok(worst / SPEED)
    }
}

pub fn run(args: &Args, device: &Device) -> Result<Report, Failure> {
    let &Args { size, lattice, storage, collision, pattern } = args;
    let side = size as usize;
    let grid = [side, side, if lattice == Lattice::D2Q9 { 1 } else { side }];
    let mut setup = Setup::new(lattice, grid, RELAXATION_TIME);
    (setup.storage, setup.collision, setup.pattern) = (storage, collision, pattern);
    if lattice == Lattice::D3Q7 {
        setup.advection = Velocity::Uniform([SPEED, 0.0, 0.0]);
    }
    let mut simulation = Simulation::new(device, setup)?;
    let (cells, flow) = (grid.iter().product::<usize>() as f64, Decay::new(lattice, side));
    let bytes_per_cell = device.memory_use().bytes as f64 / cells;

    let (steps, seconds, error) = match sustain(&mut simulation, &flow) {
        Err(error @ Error::Diverged { .. }) => {
            let json = json!({ "correct": false, "error": error.to_string() });
            return Ok(Report { json, text: error.to_string(), success: false });
        }
        outcome => outcome?,
    };
    // The lattice's own error falls with the square of the resolution.
    let success =
        error < if storage == Storage::F16 { 0.1 } else { 0.02 } + flow.wavenumber.powi(2);
    let (mlups, plan) = (cells * steps as f64 / seconds / 1e6, simulation.plan());
    let json = json!({
        "device": device.info().id(),
        "size": size,
        "lattice": lattice.name(),
        "storage": storage.name(),
        "collision": collision.name(),
        "pattern": plan.pattern.name(),
        "steps_per_pass": plan.steps_per_pass(),
        "steps": steps,
        "seconds": seconds,
        "mlups": mlups,
        "bytes_per_cell": bytes_per_cell,
        "relative_error": error,
        "correct": success,
    });
    let text = format!(
        "{lattice} {collision} in {storage}, {side} cells a side, {} pattern, on {device}\n\
         {mlups:.1} million updates a second over {seconds:.1} s, in {bytes_per_cell:.1} bytes a cell\n\
         {:.2}% off the exact flow ({})",
        plan.pattern,
        100.0 * error,
        if success { "correct" } else { "WRONG" },
    );
    Ok(Report { json, text, success })
}

/// Steps until the time is up, starting the flow anew whenever it has faded. Gives the steps, their
/// seconds, and the largest error.
fn sustain(simulation: &mut Simulation, flow: &Decay) -> Result<(u64, f64, f64)> {
    let pass = simulation.plan().steps_per_pass() as u64;
    let (mut steps, mut seconds, mut error) = (0, 0.0, 0.0f64);
    while seconds < SECONDS {
        simulation.initialize(|position| flow.at(position, 0))?;
        while seconds < SECONDS && simulation.step() < flow.lifetime() {
            // A few long runs, so that the device seldom waits for the host.
            let wanted = if steps == 0 { 1 } else { (0.25 * steps as f64 / seconds) as u64 };
            let run = wanted.clamp(1, flow.lifetime() - simulation.step()).next_multiple_of(pass);
            let start = Instant::now();
            simulation.advance(run)?;
            (steps, seconds) = (steps + run, seconds + start.elapsed().as_secs_f64());
        }
        error = std::cmp::max_by(error, flow.error(simulation)?, f64::total_cmp);
    }
    Ok((steps, seconds, error))
}
