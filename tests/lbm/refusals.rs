//! Bad input, too little memory, and runs that blow up.

use std::sync::Arc;

use kernelsmith::lbm::Collision::{Bgk, Regularized};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19};
use kernelsmith::lbm::{
    Boundary, Cell, Lattice, Layout, Pattern, Plan, Setup, Simulation, Storage, Tile, Velocity,
};
use kernelsmith::{Device, Error, Result, device_test};

use crate::cases::{Flow, compiles, small_tile, started};

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "`{message}` does not say `{cause}`");
}

type Change = fn(&mut Setup);

const MISTAKES: &[(Change, &str)] = &[
    (|it| it.relaxation_time = 0.5, "above 1/2"),
    (|it| it.relaxation_time = 0.3, "above 1/2"),
    (|it| it.relaxation_time = f64::NAN, "above 1/2"),
    (|it| it.relaxation_time = 0.5 + 1e-10, "rounds to 0.5 in f32"),
    (|it| it.size[1] = 0, "each side must have"),
    (|it| it.size = [usize::MAX; 3], "each side must have"),
    (|it| it.size = [1 << 24; 3], "the largest grid"),
    (|it| it.lattice = D2Q9, "must be 1 cell deep"),
    (|it| it.lattice = Lattice::Custom("d3q15"), "no variant with lattice = d3q15"),
    (|it| it.smagorinsky = -0.1, "Smagorinsky's constant"),
    (|it| it.magic = 0.0, "`magic`"),
    (|it| it.acceleration[0] = f64::INFINITY, "the acceleration"),
    (|it| it.advection = Velocity::Uniform([0.1, 0.0, 0.0]), "is for scalars"),
    (|it| it.faces[1][0] = Boundary::Wall, "only one face along y"),
    (|it| it.faces[2] = [Boundary::Wall, Boundary::moving([0.6, 0.0, 0.0])], "the face z-max"),
    (|it| it.faces[0] = [Boundary::Density(0.0), Boundary::Wall], "the density of the face x-min"),
    (|it| it.bodies = vec![Boundary::Slip], "body 1 cannot be Slip"),
    (|it| it.geometry = Some(Arc::new(|_: [usize; 3]| 2)), "has body 2"),
    (|it| (it.lattice, it.collision) = (D3Q7, Regularized), "no stress to regularise"),
    (
        |it| (it.pattern, it.layout) = (Some(Pattern::Sss), Layout::Aos),
        "needs the structure-of-arrays layout",
    ),
    (|it| it.allocation_limit = Some(100), "do not fit one buffer"),
    (
        |it| {
            it.faces[0] = [
                Boundary::Velocity { velocity: Velocity::field(|_| [f64::NAN; 3]), ramp: 0 },
                Boundary::Wall,
            ]
        },
        "the boundary's velocity at [0.0,",
    ),
];

const FUSED_MISTAKES: &[(Change, &str)] = &[
    (|it| (it.pattern, it.layout) = (Some(Pattern::Fused), Layout::Aos), "has its own layout"),
    (
        |it| (it.pattern, it.tile) = (Some(Pattern::Fused), Some(small_tile(D3Q19, 5, false))),
        "not 5",
    ),
    (
        |it| {
            (it.pattern, it.tile) =
                (Some(Pattern::Fused), Some(Tile { width: 4, ..small_tile(D3Q19, 3, false) }))
        },
        "wider than its rings",
    ),
];

device_test! {
    fn mistakes_are_named(device: &Device) {
        for (change, cause) in MISTAKES.iter().chain(FUSED_MISTAKES.iter().filter(|_| compiles(device))) {
            let mut setup = Setup::new(D3Q19, [4, 5, 6], 0.6);
            change(&mut setup);
            assert_refused(Simulation::new(device, setup), cause);
        }
    }

    fn bad_calls_are_refused(device: &Device) -> Result<()> {
        let mut setup = Flow::Tunnel.setup(D3Q19, Bgk, Storage::F32);
        setup.pattern = Some(Pattern::Ab);
        let (mut simulation, mut snapshot) = (started(device, &setup)?, Vec::new());
        assert_refused(simulation.region([0..14, 0..1, 0..1]), "not inside");
        assert_refused(simulation.forces(), "`measure_forces`");
        assert_refused(simulation.set_acceleration([f64::NAN; 3]), "the acceleration");
        assert_refused(simulation.initialize(|_| Cell { density: -1.0, velocity: [0.0; 3] }), "above 0");
        simulation.save(&mut snapshot)?;
        assert_refused(simulation.restore(&snapshot[..snapshot.len() - 1]), "cannot read the snapshot");
        assert_refused(simulation.restore(&snapshot[8..]), "no snapshot");
        assert_refused(simulation.save(&mut [0u8; 100][..]), "cannot write the snapshot");
        setup.size[2] += 1;
        assert_refused(Simulation::new(device, setup)?.restore(&snapshot[..]), "of another flow");
        Ok(())
    }

    fn a_grid_that_does_not_fit_names_one_that_does(device: &Device) -> Result<()> {
        let plan = |side: usize| {
            let mut setup = Setup::new(D3Q19, [side; 3], 0.6);
            setup.memory_limit = Some(1_000_000_000);
            Plan::new(device, &setup)
        };
        let message = plan(512).unwrap_err().to_string();
        assert!(message.contains("cells needs 10.") && message.contains("has 1.00 GB"), "{message}");
        let largest: usize = message.rsplit(' ').next().unwrap().parse().unwrap();
        assert!(plan(largest)?.pattern == Pattern::Aa && plan(largest + 1).is_err(), "{message}");
        Ok(())
    }

    fn the_plan_counts_the_rules_of_curved_walls(device: &Device) -> Result<()> {
        // Spheres 7 cells apart, so that most of the fluid touches one.
        let grain = |at: [f64; 3]| at.iter().map(|it| (it % 7.0 - 3.4).powi(2)).sum::<f64>() < 9.0;
        let mut setup = Setup::new(D3Q19, [42, 42, 49], 0.6);
        (setup.pattern, setup.storage, setup.measure_forces) = (Some(Pattern::Aa), Storage::F16, true);
        setup.geometry = Some(Arc::new(move |cell: [usize; 3]| u8::from(grain(cell.map(|at| at as f64 + 0.5)))));
        let staircase = Plan::new(device, &setup)?.bytes;
        setup.geometry = Some(Arc::new(kernelsmith::lbm::Surface(grain)));
        let curved = Plan::new(device, &setup)?.bytes;

        setup.memory_limit = Some(curved - 1);
        let needs = format!("needs {:.2} MB ({:.0}", curved as f64 / 1e6, ((curved - staircase) as f64 / 1e6).floor());
        assert_refused(Simulation::new(device, setup.clone()), &needs);
        // The rules' numbers are the largest buffer.
        (setup.memory_limit, setup.allocation_limit) = (None, Some(staircase));
        assert!(curved > 2 * staircase && Plan::new(device, &setup)?.slabs() > 1);

        // A device of its own has no other test's buffers.
        let own = Device::open(&device.info().id())?;
        (setup.memory_limit, setup.allocation_limit) = (Some(curved), None);
        let simulation = Simulation::new(&own, setup)?;
        let taken = own.memory_use().bytes;
        assert!(taken.abs_diff(curved) < curved / 100, "{simulation:?} takes {taken} bytes, not {curved}");
        Ok(())
    }

    fn a_gpu_takes_the_fastest_pattern_that_fits(device: &Device) -> Result<()> {
        let mut setup = Setup::new(D3Q19, [256; 3], 0.6);
        for (bytes_per_cell, pattern) in [(160, Pattern::Fused), (100, Pattern::Aa)] {
            setup.memory_limit = Some(bytes_per_cell << 24);
            let wanted = if device.info().gpu { pattern } else { Pattern::Aa };
            assert_eq!(Plan::new(device, &setup)?.pattern, wanted);
        }
        Ok(())
    }

    fn a_blow_up_stops_with_its_step_and_place(device: &Device, #[values(false, true)] fused: bool) -> Result<()> {
        if fused && !compiles(device) {
            return Ok(());
        }
        let mut setup = Setup::new(D2Q9, [61, 47, 1], 0.5001);
        setup.pattern = Some(if fused { Pattern::Fused } else { Pattern::Aa });
        setup.tile = Some(small_tile(D2Q9, 2, false));
        let mut simulation = Simulation::new(device, setup)?;
        // A jet near the speed of sound, in one place.
        let jet = |[x, y, _]: [f64; 3]| Cell {
            density: 1.0,
            velocity: [if (x - 40.0).hypot(y - 12.0) < 4.0 { 0.57 } else { 0.0 }, 0.0, 0.0],
        };
        simulation.initialize(jet)?;
        let Err(Error::Diverged { step, cell }) = simulation.advance(1_000_000_000) else {
            panic!("{simulation:?} did not blow up");
        };
        assert!((1..100).contains(&step) && simulation.step() < 1000, "{step}");
        assert!(cell[0].abs_diff(44) < 16 && cell[1].abs_diff(12) < 10 && cell[2] == 0, "{cell:?}");
        assert_refused(simulation.advance(2), "blew up");

        simulation.initialize(|_| Cell { density: 1.0, velocity: [0.0; 3] })?;
        simulation.advance(10)
    }
}
