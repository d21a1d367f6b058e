//! Flows whose answers are known.

use std::f64::consts::{PI, TAU};

use kernelsmith::lbm::Collision::{Bgk, Regularized, Trt};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19};
use kernelsmith::lbm::{Boundary, Cell, Collision, Lattice, Setup, Simulation, Storage, Velocity};
use kernelsmith::{Device, Result, device_test};

use crate::cases::{Flow, compiles, started};

/// These runs are long, and the kernels are those that `agreement` tests everywhere. So they leave out
/// a CPU that has to compile them.
pub fn is_quick(device: &Device) -> bool {
    (device.info().gpu || !compiles(device)) && device.info().f64
}

pub fn exact_setup(lattice: Lattice, size: [usize; 3], tau: f64, collision: Collision) -> Setup {
    let mut setup = Setup::new(lattice, size, tau);
    (setup.collision, setup.storage) = (collision, Storage::F64);
    setup
}

/// The root of the summed squares of the error in the fluid's velocity, over that of `exact`.
pub fn velocity_error(
    simulation: &Simulation,
    exact: impl Fn([f64; 3]) -> [f64; 3],
) -> Result<f64> {
    let fields = simulation.fields()?;
    let [nx, ny, _] = fields.size;
    let (mut error, mut norm) = (0.0, 0.0);
    for (n, found) in fields.velocity.iter().enumerate().filter(|(n, _)| !fields.solid[*n]) {
        let wanted = exact([n % nx, n / nx % ny, n / nx / ny].map(|at| at as f64 + 0.5));
        error += found.iter().zip(wanted).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        norm += wanted.iter().map(|b| b * b).sum::<f64>();
    }
    Ok((error / norm).sqrt())
}

/// Holds errors on grids that double in size against the second order.
#[track_caller]
pub fn assert_second_order(errors: [Result<f64>; 3], finest: f64) {
    let errors = errors.map(Result::unwrap);
    let orders = [0, 1].map(|level| (errors[level] / errors[level + 1]).log2());
    println!("errors {errors:?}, orders {orders:?}");
    assert!(
        orders.iter().all(|order| *order > 1.75) && errors[2] < finest,
        "{errors:?}: {orders:?}"
    );
}

fn duct_error(device: &Device, collision: Collision, side: usize) -> Result<f64> {
    let (viscosity, half) = (0.1, side as f64 / 2.0);
    let scale = 0.8 / side as f64;
    let mut setup = exact_setup(D3Q19, [side, side, 1], 0.8, collision);
    setup.faces[..2].fill([Boundary::Wall, Boundary::Wall]);
    setup.acceleration = [0.0, 0.0, scale * viscosity / (half * half)];
    let mut simulation = Simulation::new(device, setup)?;
    simulation.advance(8 * (side * side) as u64)?;
    velocity_error(&simulation, |[x, y, _]| {
        let term = |k: i32| {
            let n = f64::from(2 * k + 1);
            let across = 1.0 - (n * PI / 2.0 * (y / half - 1.0)).cosh() / (n * PI / 2.0).cosh();
            (-1f64).powi(k) * across * (n * PI / 2.0 * (x / half - 1.0)).cos() / n.powi(3)
        };
        [0.0, 0.0, scale * 16.0 / PI.powi(3) * (0..100).map(term).sum::<f64>()]
    })
}

fn vortex_error(
    device: &Device,
    collision: Collision,
    storage: Storage,
    side: usize,
) -> Result<f64> {
    let (viscosity, k, speed) = (0.05, TAU / side as f64, 1.28 / side as f64);
    let vortex = move |[x, y, _]: [f64; 3], speed: f64| Cell {
        density: 1.0 - 0.75 * speed * speed * ((2.0 * k * x).cos() + (2.0 * k * y).cos()),
        velocity: [
            -speed * (k * x).cos() * (k * y).sin(),
            speed * (k * x).sin() * (k * y).cos(),
            0.0,
        ],
    };
    let mut setup = exact_setup(D2Q9, [side, side, 1], 0.65, collision);
    setup.storage = storage;
    let mut simulation = Simulation::new(device, setup)?;
    simulation.initialize(|position| vortex(position, speed))?;
    simulation.advance((side * side / 4) as u64)?;
    let decay = (-2.0 * viscosity * k * k * simulation.step() as f64).exp();
    velocity_error(&simulation, |position| vortex(position, speed * decay).velocity)
}

/// From Tables I and II of Ghia, Ghia and Shin (1982): a place on a centre line, and the velocity across
/// that line at Re 100 and 1000.
#[rustfmt::skip]
const GHIA: [[[f64; 3]; 15]; 2] = [
    [
        [0.0547, -0.03717, -0.18109], [0.0625, -0.04192, -0.20196], [0.0703, -0.04775, -0.22220],
        [0.1016, -0.06434, -0.29730], [0.1719, -0.10150, -0.38289], [0.2813, -0.15662, -0.27805],
        [0.4531, -0.21090, -0.10648], [0.5000, -0.20581, -0.06080], [0.6172, -0.13641, 0.05702],
        [0.7344, 0.00332, 0.18719], [0.8516, 0.23151, 0.33304], [0.9531, 0.68717, 0.46604],
        [0.9609, 0.73722, 0.51117], [0.9688, 0.78871, 0.57492], [0.9766, 0.84123, 0.65928],
    ],
    [
        [0.0625, 0.09233, 0.27485], [0.0703, 0.10091, 0.29012], [0.0781, 0.10890, 0.30353],
        [0.0938, 0.12317, 0.32627], [0.1563, 0.16077, 0.37095], [0.2266, 0.17507, 0.33075],
        [0.2344, 0.17527, 0.32235], [0.5000, 0.05454, 0.02526], [0.8047, -0.24533, -0.31966],
        [0.8594, -0.22445, -0.42665], [0.9063, -0.16914, -0.51550], [0.9453, -0.10313, -0.39188],
        [0.9531, -0.08864, -0.33714], [0.9609, -0.07391, -0.27669], [0.9688, -0.05906, -0.21388],
    ],
];

/// The largest difference from Ghia's table, in lid speeds.
fn cavity_error(
    device: &Device,
    collision: Collision,
    storage: Storage,
    reynolds: u32,
) -> Result<f64> {
    let (side, turns, column) = match (reynolds, collision) {
        (100, _) => (64, 20, 1),
        // On coarser grids the regularised collision zigzags along the lid.
        (_, Regularized) => (192, 45, 2),
        _ => (96, 45, 2),
    };
    let speed = 0.1;
    let mut setup = exact_setup(
        D2Q9,
        [side, side, 1],
        0.5 + 3.0 * speed * side as f64 / f64::from(reynolds),
        collision,
    );
    setup.storage = storage;
    setup.faces[0] = [Boundary::Wall, Boundary::Wall];
    setup.faces[1] = [Boundary::Wall, Boundary::moving([speed, 0.0, 0.0])];
    let mut simulation = Simulation::new(device, setup)?;
    simulation.advance(10 * turns * side as u64)?;
    let fields = simulation.fields()?;
    let mut worst: f64 = 0.0;
    for (axis, row) in GHIA.iter().enumerate().flat_map(|(axis, rows)| rows.map(|row| (axis, row)))
    {
        let on_line = |along: usize| {
            let cell =
                |across: usize| if axis == 0 { [across, along, 0] } else { [along, across, 0] };
            [side / 2 - 1, side / 2]
                .map(|it| fields.velocity[fields.index(cell(it))][axis] / 2.0)
                .iter()
                .sum::<f64>()
        };
        let at = row[0] * side as f64 - 0.5;
        let found =
            (1.0 - at.fract()) * on_line(at as usize) + at.fract() * on_line(at as usize + 1);
        worst = worst.max((found / speed - row[column]).abs());
    }
    println!("Re {reynolds}, {collision}, {storage}: {worst:.4}");
    Ok(worst)
}

device_test! {
    fn duct_flow_converges_at_second_order(
        device: &Device,
        #[values(Bgk, Trt, Regularized)] collision: Collision,
    ) {
        if is_quick(device) {
            assert_second_order([8, 16, 32].map(|side| duct_error(device, collision, side)), 2e-3);
        }
    }

    fn the_taylor_green_vortex_converges_at_second_order(
        device: &Device,
        #[values(Bgk, Trt, Regularized)] collision: Collision,
    ) {
        if is_quick(device) {
            assert_second_order([16, 32, 64].map(|side| vortex_error(device, collision, Storage::F64, side)), 3e-3);
        }
    }

    fn the_cavity_matches_ghia(
        device: &Device,
        #[values((Bgk, 100), (Trt, 100), (Regularized, 100), (Bgk, 1000), (Trt, 1000), (Regularized, 1000))] case: (Collision, u32),
    ) -> Result<()> {
        if is_quick(device) && (device.info().gpu || case != (Regularized, 1000)) {
            let limit = if case.1 == 100 { 0.015 } else { 0.03 };
            assert!(cavity_error(device, case.0, Storage::F32, case.1)? < limit);
        }
        Ok(())
    }

    fn f16_costs_little_accuracy(device: &Device) -> Result<()> {
        if is_quick(device) {
            let errors = Storage::ALL.iter().map(|&storage| vortex_error(device, Bgk, storage, 64));
            let errors: Vec<f64> = errors.collect::<Result<_>>()?;
            println!("the vortex in f16, f32 and f64: {errors:?}");
            assert!(errors[0] < 0.01 && (errors[1] - errors[2]).abs() < 2e-4);
        }
        Ok(())
    }

    fn mass_is_conserved(
        device: &Device,
        #[values((Storage::F32, 1e-7), (Storage::F64, 1e-14))] precision: (Storage, f64),
    ) -> Result<()> {
        for &collision in Collision::ALL.iter().filter(|_| is_quick(device)) {
            let mut setup = Flow::Cavity.setup(D3Q19, collision, precision.0);
            setup.faces[2] = [Boundary::Slip, Boundary::Wall];
            // A lid pushes fluid into any solid cell that touches it.
            setup.geometry = Some(std::sync::Arc::new(|[x, y, z]: [usize; 3]| u8::from(x < 11 && (x + 2 * y + 3 * z) % 13 == 0)));
            let mut simulation = started(device, &setup)?;
            let before = simulation.totals()?.mass;
            simulation.advance(1000)?;
            let drift = simulation.totals()?.mass / before - 1.0;
            println!("{simulation:?}: {drift:e}");
            assert!(drift.abs() < 10.0 * precision.1, "{drift:e}");
        }
        Ok(())
    }

    fn changes_below_the_last_bit_of_f16_add_up(device: &Device) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        let mut setup = Setup::new(D2Q9, [3, 2, 1], 0.7);
        (setup.storage, setup.acceleration) = (Storage::F16, [2e-6, 0.0, 0.0]);
        let mut simulation = Simulation::new(device, setup)?;
        // In the end, a step adds a tenth of that bit.
        simulation.advance(10_000)?;
        let speed = simulation.fields()?.velocity[0][0];
        assert!((speed / 0.02 - 1.0).abs() < 0.01, "{speed}");
        Ok(())
    }

    fn a_tiny_force_survives_f32(device: &Device) -> Result<()> {
        let mut setup = Setup::new(D2Q9, [3, 2, 1], 0.7);
        setup.acceleration = [1e-12, 0.0, 0.0];
        let mut simulation = Simulation::new(device, setup)?;
        simulation.advance(1008)?;
        assert!((simulation.totals()?.max_speed / 1008e-12 - 1.0).abs() < 1e-3);
        Ok(())
    }

    fn a_scalar_is_carried_and_diffuses(device: &Device, #[values(Bgk, Trt)] collision: Collision) {
        let error = |side: usize| {
            let (k, speed, diffusivity) = (TAU / side as f64, 1.6 / side as f64, 0.05);
            let wave = |[x, _, z]: [f64; 3], t: f64| {
                (-2.0 * diffusivity * k * k * t).exp() * (k * (x + z - 1.5 * speed * t)).sin()
            };
            let mut setup = exact_setup(D3Q7, [side, 1, side], 0.7, collision);
            setup.advection = Velocity::Uniform([speed, 0.0, speed / 2.0]);
            let mut simulation = Simulation::new(device, setup)?;
            simulation.initialize(|at| Cell { density: wave(at, 0.0), velocity: [0.0; 3] })?;
            simulation.advance((side * side / 4) as u64)?;
            let line = simulation.region([0..side, 0..1, 0..1])?.density;
            let miss = |x: usize| line[x] - wave([x as f64 + 0.5, 0.5, 0.5], simulation.step() as f64);
            Ok((0..side).map(|x| miss(x).abs()).fold(0.0, f64::max))
        };
        if is_quick(device) {
            assert_second_order([16, 32, 64].map(error), 3e-3);
        }
    }
}
