//! Seeded cases with any mix of faces, bodies and sizes: the fused pattern against one step a pass.

use std::sync::Arc;

use kernelsmith::lbm::Lattice::{D2Q9, D3Q19, D3Q27};
use kernelsmith::lbm::{Boundary, Collision, Pattern, Setup, Sponge, Storage, Surface, Velocity};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Result, device_test};
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::cases::{STEPS, rounding, started};

fn face(random: &mut impl Rng, deep: f64) -> Boundary {
    let profile = move |[x, y, z]: [f64; 3]| {
        [0.02 * (0.2 * y + z).sin(), 0.01 * (0.3 * x).cos(), deep * 1e-4 * z]
    };
    match random.random_range(0..7) {
        0 => Boundary::Slip,
        1 => Boundary::moving([0.02, -0.01, 0.015 * deep]),
        2 => Boundary::Velocity { velocity: Velocity::field(profile), ramp: 17 },
        3 => Boundary::Density(random.random_range(0.99..1.01)),
        4 => Boundary::Outlet { density: 1.002, memory: 50 },
        _ => Boundary::Wall,
    }
}

fn case(seed: u8) -> Setup {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let lattice = [D3Q19, D3Q19, D2Q9, D3Q27][random.random_range(0..4)];
    let ranges = if lattice == D2Q9 { [2..700, 40..150, 1..2] } else { [2..110, 2..40, 40..120] };
    let (size, axes) =
        (ranges.map(|range| random.random_range(range)), 2 + usize::from(lattice != D2Q9));
    let mut setup = Setup::new(lattice, size, 0.7);
    setup.collision = Collision::ALL[random.random_range(0..3)];
    setup.storage = if random.random_ratio(1, 6) { Storage::F64 } else { Storage::F32 };
    for axis in 0..axes {
        if random.random_ratio(3, 4) {
            setup.faces[axis] = [(); 2].map(|()| face(&mut random, (axes - 2) as f64));
        }
        let sponge = Sponge { axis, side: 1, width: 6.0, strength: 0.2 };
        setup.sponges.extend(random.random_ratio(1, 5).then_some(sponge));
    }
    let balls: Vec<[f64; 3]> = (0..random.random_range(0..4))
        .map(|_| size.map(|side| random.random_range(0.0..side as f64)))
        .collect();
    if !balls.is_empty() {
        let near =
            |[a, b, c]: [f64; 3], [x, y, z]: [f64; 3]| (x - a).hypot(y - b).hypot(z - c) < 3.1;
        let inside = move |at: [f64; 3]| balls.iter().any(|&ball| near(ball, at));
        setup.geometry = Some(Arc::new(Surface(inside)));
    }
    setup.allocation_limit = random.random_ratio(1, 4).then(|| {
        (size.iter().map(|side| side + 9).take(axes).product::<usize>()
            * 11
            * setup.storage.bytes()) as u64
    });
    setup
}

device_test! {
    fn default_tiles_equal_one_step_a_pass(
        device: &Device,
        #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)] batch: u8,
    ) -> Result<()> {
        // Each case compiles for seconds, and a CPU takes ten times as long.
        for seed in (3 * batch..3 * batch + 3).filter(|_| device.info().gpu) {
            let mut setup = case(seed);
            println!("seed {seed}: {:?} {:?}", setup.size, setup.faces);
            let [found, wanted] = [Pattern::Fused, Pattern::Ab].map(|pattern| {
                setup.pattern = Some(pattern);
                let mut simulation = started(device, &setup)?;
                // Whole passes of any length, past an update of the outlets.
                simulation.advance(STEPS.next_multiple_of(24))?;
                simulation.fields()
            });
            let (found, wanted) = (found?, wanted?);
            let exact = setup.collision != Collision::Regularized;
            let tolerance = Tolerance::absolute(if exact { 0.0 } else { 4.0 * rounding(&setup) });
            assert_close(&found.density, &wanted.density, tolerance);
            assert_close(found.velocity.as_flattened(), wanted.velocity.as_flattened(), tolerance);
        }
        Ok(())
    }
}
