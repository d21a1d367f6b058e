//! Each boundary rule against a flow whose answer is known.

use std::sync::Arc;

use kernelsmith::lbm::Collision::{Bgk, Regularized, Trt};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7};
use kernelsmith::lbm::{Boundary, Cell, Collision, Simulation, Surface, Velocity};
use kernelsmith::{Device, Result, device_test};

use crate::physics::{assert_second_order, exact_setup, is_quick, velocity_error};

fn steady(device: &Device, setup: kernelsmith::lbm::Setup, steps: u64) -> Result<Simulation> {
    let mut simulation = Simulation::new(device, setup)?;
    simulation.advance(steps)?;
    Ok(simulation)
}

device_test! {
    fn trt_keeps_a_slit_exact_at_any_viscosity(device: &Device, #[values(0.55, 2.0)] tau: f64) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        // The slip face mirrors half of a slit that is 8 cells wide.
        let mut setup = exact_setup(D2Q9, [3, 4, 1], tau, Trt);
        setup.faces[1] = [Boundary::Wall, Boundary::Slip];
        setup.acceleration = [1e-6, 0.0, 0.0];
        let exact = |[_, y, _]: [f64; 3]| [1.5e-6 / (tau - 0.5) * y * (8.0 - y), 0.0, 0.0];
        let error = velocity_error(&steady(device, setup, 9000)?, exact)?;
        assert!(error < 1e-6, "{error}");
        Ok(())
    }

    fn an_inlet_and_a_density_face_give_poiseuille_flow(
        device: &Device,
        #[values(Trt, Regularized)] collision: Collision,
        #[values(false, true)] by_pressure: bool,
    ) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        let profile = |[_, y, _]: [f64; 3]| [1e-4 * y * (16.0 - y), 0.0, 0.0];
        // The pressure falls by twice the viscosity times 1e-4 in each cell.
        let slope = 3.0 * 2.0 * 0.1 * 1e-4;
        let mut setup = exact_setup(D2Q9, [40, 16, 1], 0.8, collision);
        setup.incompressible = true;
        setup.faces[1] = [Boundary::Wall, Boundary::Wall];
        setup.faces[0] = [Boundary::Velocity { velocity: Velocity::field(profile), ramp: 500 }, Boundary::Density(1.0)];
        if by_pressure {
            setup.faces[0][0] = Boundary::Density(1.0 + 39.0 * slope);
        }
        let simulation = steady(device, setup, 8000)?;
        let (error, middle) = (velocity_error(&simulation, profile)?, simulation.region([20..21, 8..9, 0..1])?);
        let drop = (middle.density[0] - 1.0) / (19.0 * slope);
        println!("{error} {drop}");
        assert!(error < 0.01 && (drop - 1.0).abs() < 0.01, "{error}, {drop}");
        Ok(())
    }

    fn curved_walls_converge_at_second_order(device: &Device, #[values(Bgk, Regularized)] collision: Collision) {
        // Couette flow between a spinning cylinder and one at rest.
        let error = |side: usize| {
            let (centre, inner, outer) = (side as f64 / 2.0, 0.21 * side as f64, 0.46 * side as f64);
            let radius = move |[x, y, _]: [f64; 3]| (x - centre).hypot(y - centre);
            let couette = move |at: [f64; 3]| {
                let rate = 0.1 / (outer * outer - inner * inner) * ((outer / radius(at)).powi(2) - 1.0) * 0.3;
                [-rate * (at[1] - centre), rate * (at[0] - centre), 0.0]
            };
            let mut setup = exact_setup(D2Q9, [side, side, 1], 0.8, collision);
            setup.geometry = Some(Arc::new(Surface(move |at| !(inner..outer).contains(&radius(at)))));
            setup.bodies = vec![Boundary::Velocity { velocity: Velocity::field(couette), ramp: 0 }];
            velocity_error(&steady(device, setup, (side * side) as u64)?, couette)
        };
        if is_quick(device) {
            assert_second_order([24, 48, 96].map(error), 2e-3);
        }
    }

    fn a_body_takes_all_the_force_that_drives_the_flow(device: &Device) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        let mut setup = exact_setup(D2Q9, [21, 19, 1], 0.9, Trt);
        setup.geometry = Some(Arc::new(Surface(|[x, y, _]: [f64; 3]| (x - 10.2).hypot(y - 9.1) < 5.0)));
        (setup.acceleration, setup.measure_forces) = ([1e-5, -2e-5, 0.0], true);
        let simulation = steady(device, setup, 5000)?;
        let (force, mass) = (simulation.forces()?[0], simulation.totals()?.mass);
        assert!((force[0] / mass / 1e-5 - 1.0).abs() < 1e-3 && (force[1] / mass / -2e-5 - 1.0).abs() < 1e-3);
        Ok(())
    }

    fn an_outlet_lets_sound_leave(device: &Device) -> Result<()> {
        let echo = |face: Boundary| -> Result<f64> {
            let mut setup = exact_setup(D2Q9, [200, 2, 1], 0.52, Regularized);
            setup.faces[0] = [Boundary::Wall, face];
            let mut simulation = Simulation::new(device, setup)?;
            simulation.initialize(|[x, _, _]| {
                let pulse = 1e-3 * (-((x - 130.0) / 12.0).powi(2)).exp();
                Cell { density: 1.0 + pulse, velocity: [pulse / 3f64.sqrt(), 0.0, 0.0] }
            })?;
            simulation.advance(240)?;
            Ok(simulation.totals()?.max_speed * 3f64.sqrt() / 1e-3)
        };
        if is_quick(device) {
            let echoes = [echo(Boundary::Density(1.0))?, echo(Boundary::Outlet { density: 1.0, memory: 1400 })?];
            println!("{echoes:?}");
            assert!(echoes[0] > 0.9 && echoes[1] < 0.04, "{echoes:?}");
        }
        Ok(())
    }

    fn an_outlet_settles_at_its_density(device: &Device) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        let mut setup = exact_setup(D2Q9, [30, 3, 1], 0.52, Regularized);
        setup.faces[0] = [Boundary::moving([0.05, 0.0, 0.0]), Boundary::Outlet { density: 1.01, memory: 210 }];
        let fields = steady(device, setup, 4000)?.fields()?;
        assert!(fields.density.iter().all(|density| (density - 1.01).abs() < 1e-5), "{fields:?}");
        Ok(())
    }

    fn a_scalar_runs_straight_between_two_values(device: &Device) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        let mut setup = exact_setup(D3Q7, [2, 2, 10], 0.9, Trt);
        setup.faces[0] = [Boundary::Wall, Boundary::Wall];
        setup.faces[2] = [Boundary::Density(-1.0), Boundary::Density(4.0)];
        let line = steady(device, setup, 3000)?.region([0..1, 0..1, 0..10])?.density;
        assert!((0..10).all(|z| (line[z] - (0.5 * z as f64 - 0.75)).abs() < 1e-8), "{line:?}");
        Ok(())
    }
}
