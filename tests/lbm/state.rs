//! What must not change a result: looking, the pattern, slabs, tuning, and a break in the run.

use kernelsmith::lbm::Collision::{Bgk, Regularized, Trt};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19};
use kernelsmith::lbm::Storage::{F16, F32, F64};
use kernelsmith::lbm::{Collision, Lattice, Pattern, Setup, Simulation, Storage, Velocity};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Result, device_test};

use crate::cases::Flow::{Cavity, Periodic, Tunnel};
use crate::cases::{
    Flow, STEPS, assert_matches, compiles, expected, in_slabs, runs, small_tile, started,
};
use crate::physics::is_quick;

type Variant = (Lattice, Collision, Storage, Pattern, Flow);

/// The same kernels as in `agreement`, so that few are compiled anew.
fn setup((lattice, collision, storage, pattern, flow): Variant) -> Setup {
    let mut setup = flow.setup(lattice, collision, storage);
    setup.pattern = Some(pattern);
    let steps = if collision == Bgk || flow == Periodic { 3 } else { 2 };
    setup.tile = Some(small_tile(lattice, steps, collision != Bgk));
    setup
}

fn finished(device: &Device, setup: &Setup) -> Result<Simulation> {
    let mut simulation = started(device, setup)?;
    simulation.advance(STEPS)?;
    Ok(simulation)
}

/// With layers enough for several slabs, if the device can run it.
fn deep(device: &Device, variant: Variant) -> Option<Setup> {
    let mut setup = setup(variant);
    setup.size[if setup.lattice == D2Q9 { 1 } else { 2 }] = 23;
    runs(device, &setup).then_some(setup)
}

device_test! {
    fn looking_changes_nothing(
        device: &Device,
        #[values(
            (D3Q19, Regularized, F16, Pattern::Fused, Periodic),
            (D3Q19, Trt, F16, Pattern::Fused, Cavity),
            (D3Q19, Regularized, F32, Pattern::Fused, Tunnel),
            (D3Q19, Regularized, F16, Pattern::Sss, Cavity),
        )]
        variant: Variant,
    ) -> Result<()> {
        let setup = setup(variant);
        if !runs(device, &setup) {
            return Ok(());
        }
        let mut watched = started(device, &setup)?;
        for steps in [1, 0, 1, 2, 7, 1, 4, 8, 5] {
            watched.advance(steps)?;
            assert!(watched.totals()?.energy > 0.0 && !watched.fields()?.density.is_empty());
        }
        assert_eq!(watched.step(), STEPS);
        assert!(watched.fields()? == finished(device, &setup)?.fields()?);
        Ok(())
    }

    fn patterns_agree_bit_for_bit_in_f32(device: &Device) -> Result<()> {
        let run = |pattern| finished(device, &setup((D3Q19, Bgk, F32, pattern, Tunnel)));
        let (first, second) = (run(Pattern::Ab)?, run(if compiles(device) { Pattern::Fused } else { Pattern::Aa })?);
        assert!(first.fields()? == second.fields()?);
        assert_eq!(first.totals()?, second.totals()?);
        Ok(())
    }

    fn one_step_patterns_agree_bit_for_bit(device: &Device) -> Result<()> {
        for (collision, storage) in [(Trt, F64), (Regularized, F16)].into_iter().filter(|_| is_quick(device)) {
            let run = |pattern| finished(device, &setup((D2Q9, collision, storage, pattern, Tunnel)))?.fields();
            let first = run(Pattern::Ab)?;
            assert!(first == run(Pattern::Aa)? && first == run(Pattern::Sss)?);
        }
        Ok(())
    }

    fn slabs_change_nothing(
        device: &Device,
        #[values(
            (D3Q19, Bgk, F32, Pattern::Ab, Tunnel),
            (D3Q19, Regularized, F16, Pattern::Sss, Cavity),
            (D2Q9, Trt, F32, Pattern::Sss, Tunnel),
            (D3Q7, Bgk, F32, Pattern::Aa, Cavity),
            (D3Q19, Bgk, F32, Pattern::Fused, Tunnel),
            (D3Q19, Trt, F16, Pattern::Fused, Cavity),
            (D3Q19, Regularized, F16, Pattern::Fused, Periodic),
        )]
        variant: Variant,
    ) -> Result<()> {
        let Some(setup) = deep(device, variant) else { return Ok(()) };
        let (whole, cut) = (finished(device, &setup)?, finished(device, &in_slabs(device, &setup)?)?);
        assert!(whole.fields()? == cut.fields()?);
        assert_eq!(whole.totals()?, cut.totals()?);
        Ok(())
    }

    fn a_restored_run_equals_an_unbroken_one(
        device: &Device,
        #[values(
            (D3Q19, Bgk, F32, Pattern::Ab, Tunnel),
            (D2Q9, Trt, F32, Pattern::Sss, Tunnel),
            (D3Q19, Regularized, F32, Pattern::Fused, Tunnel),
            (D3Q19, Regularized, F16, Pattern::Fused, Periodic),
        )]
        variant: Variant,
    ) -> Result<()> {
        let Some(setup) = deep(device, variant) else { return Ok(()) };
        let (mut unbroken, mut snapshot) = (started(device, &setup)?, Vec::new());
        unbroken.advance(25)?;
        unbroken.save(&mut snapshot)?;
        unbroken.advance(30)?;
        let mut resumed = Simulation::new(device, in_slabs(device, &setup)?)?;
        resumed.restore(&snapshot[..])?;
        assert_eq!(resumed.step(), 25);
        let mut again = Vec::new();
        resumed.save(&mut again)?;
        resumed.advance(30)?;
        assert!(again == snapshot && resumed.fields()? == unbroken.fields()?);
        Ok(())
    }

    fn a_snapshot_moves_between_moments_and_populations(device: &Device) -> Result<()> {
        if !compiles(device) {
            return Ok(());
        }
        let setups = [Pattern::Fused, Pattern::Aa].map(|it| setup((D3Q19, Regularized, F32, it, Tunnel)));
        let mut simulation = started(device, &setups[0])?;
        for (steps, next) in [(9, &setups[1]), (STEPS - 9, &setups[0])] {
            let mut snapshot = Vec::new();
            simulation.advance(steps)?;
            simulation.save(&mut snapshot)?;
            simulation = Simulation::new(device, next.clone())?;
            simulation.restore(&snapshot[..])?;
        }
        assert_matches(&simulation, &expected(&setups[0]));
        Ok(())
    }

    fn regions_and_totals_are_parts_of_the_fields(device: &Device) -> Result<()> {
        let simulation = finished(device, &in_slabs(device, &setup((D3Q19, Bgk, F32, Pattern::Ab, Tunnel)))?)?;
        let (all, part) = (simulation.fields()?, simulation.region([2..9, 3..4, 1..10])?);
        assert_eq!(part.size, [7, 1, 9]);
        for (x, z) in (0..63).map(|n| (n % 7, n / 7)) {
            let (here, there) = (part.index([x, 0, z]), all.index([x + 2, 3, z + 1]));
            assert_eq!((part.velocity[here], part.solid[here]), (all.velocity[there], all.solid[there]));
        }
        assert!(simulation.region([3..3, 0..7, 0..11])?.density.is_empty());

        let fluid = || (0..all.solid.len()).filter(|&cell| !all.solid[cell]);
        let squared = |cell: usize| all.velocity[cell].iter().map(|u| u * u).sum::<f64>();
        let totals = simulation.totals()?;
        assert_eq!(totals.cells, fluid().count() as u64);
        let wanted: [f64; 4] = [
            fluid().map(|cell| all.density[cell]).sum(),
            fluid().map(|cell| squared(cell) / 2.0).sum(),
            fluid().map(|cell| all.velocity[cell][0]).sum(),
            fluid().map(squared).fold(0.0, f64::max).sqrt(),
        ];
        let found = [totals.mass, totals.energy, totals.velocity[0], totals.max_speed];
        assert_close(&found, &wanted, Tolerance::relative(1e-5));
        Ok(())
    }

    fn a_force_can_change_within_a_pass(device: &Device) -> Result<()> {
        let pattern = if compiles(device) { Pattern::Fused } else { Pattern::Aa };
        let mut simulation = Simulation::new(device, setup((D2Q9, Bgk, F32, pattern, Periodic)))?;
        simulation.advance(4)?;
        simulation.set_acceleration([0.0, 1e-4, 0.0])?;
        simulation.advance(8)?;
        let totals = simulation.totals()?;
        // Eight steps of momentum, and half of the next.
        let mean = totals.velocity.map(|sum| sum / totals.cells as f64);
        assert_close(&mean, &[0.0, 8.5e-4, 0.0], Tolerance::absolute(1e-8));
        Ok(())
    }

    fn advection_can_change(device: &Device) -> Result<()> {
        let setup = setup((D3Q7, Bgk, F32, Pattern::Aa, Cavity));
        let mut other = setup.clone();
        other.advection = Velocity::field(|_| [0.1, 0.0, 0.0]);
        let mut simulation = Simulation::new(device, other)?;
        simulation.set_advection(setup.advection.clone())?;
        simulation.initialize(crate::cases::ripples(D3Q7))?;
        simulation.advance(STEPS)?;
        assert_matches(&simulation, &expected(&setup));
        Ok(())
    }

    fn tuning_changes_no_result(device: &Device) -> Result<()> {
        let mut setup = Periodic.setup(D2Q9, Bgk, F16);
        setup.pattern = Some(Pattern::Fused);
        setup.tile = Some(small_tile(D2Q9, 2, false));
        if !runs(device, &setup) {
            return Ok(());
        }
        let mut tuned = started(device, &setup)?;
        tuned.advance(3)?;
        let before = tuned.fields()?;
        let times = tuned.tune(2)?;
        assert!(times.len() > 1 && tuned.plan().tile == Some(times[0].0) && tuned.fields()? == before);
        tuned.advance(STEPS - 3)?;
        assert!(tuned.fields()? == finished(device, &setup)?.fields()?);
        Ok(())
    }
}
