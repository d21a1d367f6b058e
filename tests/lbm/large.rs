//! Grids that only a GPU runs in a test's time, against kernels and sizes that `agreement` vouches for.

use std::sync::{Arc, Mutex};

use kernelsmith::lbm::Collision::{Bgk, Regularized};
use kernelsmith::lbm::Lattice::D3Q19;
use kernelsmith::lbm::Storage::{F16, F32};
use kernelsmith::lbm::{Boundary, Collision, Pattern, Setup, Simulation, Storage, Surface};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Result, device_test};

use crate::cases::Flow::{Cavity, Periodic, Tunnel};
use crate::cases::{Flow, STEPS, ripples, rounding, started};

/// The flow of [`repeating`] repeats after this many cells.
const PERIOD: usize = 30;

/// A periodic cube after a few steps.
fn repeating(
    device: &Device,
    side: usize,
    storage: Storage,
    pattern: Pattern,
) -> Result<Simulation> {
    let mut setup = Setup::new(D3Q19, [side; 3], 0.6);
    (setup.storage, setup.pattern) = (storage, Some(pattern));
    let cell = |n: usize| {
        ripples(D3Q19)([n % PERIOD, n / PERIOD % PERIOD, n / PERIOD / PERIOD].map(|at| at as f64))
    };
    let cells: Vec<_> = (0..PERIOD.pow(3)).map(cell).collect();
    let mut simulation = Simulation::new(device, setup)?;
    simulation.initialize(|[x, y, z]| {
        cells[(z as usize % PERIOD * PERIOD + y as usize % PERIOD) * PERIOD + x as usize % PERIOD]
    })?;
    simulation.advance(12)?;
    Ok(simulation)
}

device_test! {
    fn the_default_pattern_equals_one_step_a_pass(
        device: &Device,
        #[values(
            (Bgk, F32, Periodic),
            (Bgk, F32, Tunnel),
            (Bgk, F16, Cavity),
            (Regularized, F32, Periodic),
            (Regularized, F32, Cavity),
            (Regularized, F16, Tunnel),
        )]
        variant: (Collision, Storage, Flow),
    ) -> Result<()> {
        if !device.info().gpu {
            return Ok(());
        }
        let (collision, storage, flow) = variant;
        let mut setup = flow.setup(D3Q19, collision, storage);
        setup.size = if collision == Bgk { [160, 67, 101] } else { [163, 67, 101] };
        if flow != Periodic {
            let ball = |[x, y, z]: [f64; 3]| (x - 71.3).hypot(y - 32.1).hypot(z - 45.4) < 7.7;
            setup.geometry = Some(Arc::new(Surface(ball)));
            setup.bodies = vec![Boundary::Wall];
        }
        let [found, wanted] = [None, Some(Pattern::Ab)].map(|pattern| {
            setup.pattern = pattern;
            let mut simulation = started(device, &setup)?;
            assert_eq!(simulation.plan().pattern, pattern.unwrap_or(Pattern::Fused));
            simulation.advance(STEPS)?;
            simulation.fields()
        });
        let (found, wanted) = (found?, wanted?);
        let tolerance = Tolerance::absolute(if (collision, storage) == (Bgk, F32) { 0.0 } else { 2.0 * rounding(&setup) });
        assert_close(&found.density, &wanted.density, tolerance);
        assert_close(found.velocity.as_flattened(), wanted.velocity.as_flattened(), tolerance);
        Ok(())
    }

    fn billions_of_populations(
        device: &Device,
        #[values((F32, Pattern::Aa), (F16, Pattern::Fused))] variant: (Storage, Pattern),
    ) -> Result<()> {
        // 660^3 cells have 5.5 billion populations, which in `f32` pass the largest OpenCL buffer of an H100.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        if !device.info().gpu || device.info().memory < 32 << 30 {
            return Ok(());
        }
        let wanted = repeating(device, PERIOD, variant.0, variant.1)?.fields()?;
        let huge = repeating(device, 22 * PERIOD, variant.0, variant.1)?;
        println!("{huge:?}, in {} slabs", huge.plan().slabs());
        // Each column has a dither of its own.
        let tolerance = Tolerance::absolute(if variant.0 == F16 { rounding(huge.setup()) } else { 0.0 });
        for corner in (0..22).map(|n| [n, 21 - n, n].map(|at| at * PERIOD)) {
            let found = huge.region(corner.map(|at| at..at + PERIOD))?;
            assert_close(&found.density, &wanted.density, tolerance);
            assert_close(found.velocity.as_flattened(), wanted.velocity.as_flattened(), tolerance);
        }
        Ok(())
    }
}
