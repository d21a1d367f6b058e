//! Curved walls leak, and a closed domain gets its mass back.

use kernelsmith::lbm::Collision::{Bgk, Regularized, Trt};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q19};
use kernelsmith::lbm::Storage::{F16, F32, F64};
use kernelsmith::lbm::{Boundary, Pattern, Setup, Simulation, Storage};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Result, device_test};

use crate::cases::{compiles, in_slabs, leaky, small_tile, started};
use crate::physics::is_quick;

/// The flow after some steps, and the share of its mass that it has gained.
fn gain(device: &Device, setup: &Setup, steps: u64) -> Result<(Simulation, f64)> {
    let mut simulation = started(device, setup)?;
    let before = simulation.totals()?.mass;
    simulation.advance(steps)?;
    let gain = simulation.totals()?.mass / before - 1.0;
    Ok((simulation, gain))
}

device_test! {
    fn the_mass_comes_back(
        device: &Device,
        #[values((F16, 1e-4), (F32, 1e-7), (F64, 1e-14))] precision: (Storage, f64),
    ) -> Result<()> {
        let variants = [(Trt, Pattern::Aa, false), (Bgk, Pattern::Sss, true), (Regularized, Pattern::Ab, false)];
        for (collision, pattern, incompressible) in variants.into_iter().filter(|_| is_quick(device)) {
            let mut setup = leaky(D2Q9, collision, precision.0);
            (setup.pattern, setup.incompressible) = (Some(pattern), incompressible);
            let (mut simulation, kept) = gain(device, &setup, 4800)?;
            setup.conserve_mass = false;
            let leaked = gain(device, &setup, 4800)?.1;
            println!("{simulation:?}: {kept:e} of the mass, in place of {leaked:e}");
            assert!(kept.abs() < precision.1 && leaked.abs() > 1e-3, "{kept:e}, {leaked:e}");

            let before = (simulation.totals()?, simulation.drift()?);
            simulation.advance(101)?;
            let moved = (simulation.totals()?.mass - before.0.mass) / before.0.cells as f64;
            assert_close(&[simulation.drift()? - before.1], &[moved], Tolerance::absolute(precision.1.min(1e-7)));
        }
        Ok(())
    }

    fn that_changes_no_velocity(device: &Device, #[values(false, true)] incompressible: bool) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        // The fused pattern keeps moments.
        for pattern in [Pattern::Aa, Pattern::Fused].into_iter().take(1 + usize::from(compiles(device))) {
            let mut setup = leaky(D2Q9, Regularized, F64);
            (setup.pattern, setup.incompressible) = (Some(pattern), incompressible);
            setup.tile = Some(small_tile(D2Q9, 2, true));
            let (kept, gained) = gain(device, &setup, 240)?;
            setup.conserve_mass = false;
            let (free, leaked) = gain(device, &setup, 240)?;
            assert!(gained.abs() < 1e-14 && leaked.abs() > 1e-5, "{gained:e}, {leaked:e}");
            let [kept, free] = [kept.fields()?, free.fields()?].map(|it| it.velocity);
            assert_close(kept.as_flattened(), free.as_flattened(), Tolerance::absolute(1e-15));
        }
        Ok(())
    }

    fn slabs_looks_and_a_restart_change_no_bit_of_it(device: &Device) -> Result<()> {
        let mut setup = leaky(D3Q19, Regularized, F32);
        setup.size[2] = 23;
        if compiles(device) {
            (setup.pattern, setup.tile) = (Some(Pattern::Fused), Some(small_tile(D3Q19, 2, true)));
        }
        let (whole, gained) = gain(device, &setup, 480)?;
        assert!(gained.abs() < 1e-7, "{gained:e}");

        let (mut cut, mut snapshot) = (started(device, &in_slabs(device, &setup)?)?, Vec::new());
        for steps in [238, 2, 0, 6] {
            cut.advance(steps)?;
            cut.drift()?;
        }
        cut.save(&mut snapshot)?;
        let mut resumed = Simulation::new(device, setup)?;
        resumed.restore(&snapshot[..])?;
        for simulation in [&mut cut, &mut resumed] {
            simulation.advance(234)?;
            assert!(simulation.fields()? == whole.fields()?);
        }
        Ok(())
    }

    fn an_inflow_is_not_taken_away(device: &Device) -> Result<()> {
        if is_quick(device) {
            let mut setup = leaky(D2Q9, Trt, F64);
            let inflow = || Boundary::moving([0.001, 0.0, 0.0]);
            setup.faces[0] = [inflow(), Boundary::Wall];
            let (simulation, gained) = gain(device, &setup, 250)?;
            assert!(gained > 0.001 && simulation.drift()? == 0.0, "{gained:e}");
            setup.faces[0] = [inflow(), inflow()];
            assert!(gain(device, &setup, 240)?.1.abs() < 1e-14);
        }
        Ok(())
    }
}

#[cfg(all(feature = "lbm-aos", feature = "lbm-lists", feature = "lbm-z-fastest"))]
device_test! {
    fn the_layout_changes_no_bit_of_it(device: &Device) -> Result<()> {
        use kernelsmith::lbm::{Dispatch, Layout, Order};

        let mut setup = leaky(D3Q19, Bgk, F32);
        let usual = gain(device, &setup, 250)?.0.fields()?;
        (setup.layout, setup.order, setup.dispatch) = (Layout::Aos, Order::Z, Dispatch::List);
        assert!(gain(device, &setup, 250)?.0.fields()? == usual);
        Ok(())
    }
}
