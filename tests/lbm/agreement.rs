//! Every variant against the serial reference.

use std::sync::Arc;

use kernelsmith::lbm::Collision::{Bgk, Regularized, Trt};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19, D3Q27};
use kernelsmith::lbm::Storage::{F16, F32, F64};
use kernelsmith::lbm::{Collision, Lattice, Pattern, Sponge, Storage, Surface, Tile};
use kernelsmith::{Device, Result, device_test};

use crate::cases::Flow::{Cavity, Periodic, Tunnel};
use crate::cases::{
    Flow, STEPS, assert_matches, check, compiles, expected, rounding, runs, small_tile, started,
};

device_test! {
    fn every_one_step_variant_where_none_needs_compiling(
        device: &Device,
        #[values(D2Q9, D3Q19, D3Q27, D3Q7)] lattice: Lattice,
    ) -> Result<()> {
        let collisions = Collision::ALL.iter().filter(|&&it| (lattice, it) != (D3Q7, Regularized));
        for (&collision, flow) in collisions.flat_map(|it| Flow::ALL.map(|flow| (it, flow))) {
            if compiles(device) {
                break;
            }
            let reference = expected(&flow.setup(lattice, collision, F64));
            for &storage in Storage::ALL {
                for pattern in [Pattern::Ab, Pattern::Aa, Pattern::Sss] {
                    let mut setup = flow.setup(lattice, collision, storage);
                    setup.pattern = Some(pattern);
                    check(device, &setup, &reference)?;
                }
            }
        }
        Ok(())
    }

    fn one_step_patterns(
        device: &Device,
        #[values(
            (D3Q19, Bgk, F32, Pattern::Ab, Tunnel),
            (D3Q19, Regularized, F16, Pattern::Sss, Cavity),
            (D3Q27, Trt, F64, Pattern::Aa, Tunnel),
            (D2Q9, Trt, F32, Pattern::Sss, Tunnel),
            (D2Q9, Regularized, F64, Pattern::Ab, Periodic),
            (D3Q7, Bgk, F32, Pattern::Aa, Cavity),
        )]
        variant: (Lattice, Collision, Storage, Pattern, Flow),
    ) -> Result<()> {
        let (lattice, collision, storage, pattern, flow) = variant;
        let mut setup = flow.setup(lattice, collision, storage);
        setup.pattern = Some(pattern);
        check(device, &setup, &expected(&setup))
    }

    fn the_fused_pattern(
        device: &Device,
        #[values(
            (D3Q19, Bgk, F32, Tunnel, 3),
            (D3Q19, Regularized, F32, Tunnel, 2),
            (D3Q19, Regularized, F16, Periodic, 3),
            (D3Q19, Trt, F16, Cavity, 2),
            (D3Q27, Trt, F64, Tunnel, 2),
            (D3Q27, Regularized, F64, Cavity, 1),
            (D2Q9, Bgk, F64, Cavity, 4),
            (D2Q9, Regularized, F32, Tunnel, 4),
            (D3Q7, Trt, F32, Cavity, 2),
        )]
        variant: (Lattice, Collision, Storage, Flow, usize),
    ) -> Result<()> {
        let (lattice, collision, storage, flow, steps) = variant;
        let mut setup = flow.setup(lattice, collision, storage);
        setup.pattern = Some(Pattern::Fused);
        setup.tile = Some(small_tile(lattice, steps, collision != Bgk));
        check(device, &setup, &expected(&setup))
    }

    fn planes_far_from_bodies_take_their_own_loop(
        device: &Device,
        #[values(
            (D3Q19, Regularized, F32, Tunnel, true),
            (D3Q19, Bgk, F32, Cavity, false),
            (D2Q9, Bgk, F64, Tunnel, true),
            (D2Q9, Regularized, F16, Tunnel, false),
            (D3Q7, Trt, F32, Cavity, true),
        )]
        variant: (Lattice, Collision, Storage, Flow, bool),
    ) -> Result<()> {
        let (lattice, collision, storage, flow, roomy) = variant;
        let mut setup = flow.setup(lattice, collision, storage);
        // One body halfway along the last axis, so that a group leaves that loop and comes back to it.
        let last = if lattice == D2Q9 { 1 } else { 2 };
        (setup.size[0], setup.size[last]) = (19, 31);
        let ball = move |at: [f64; 3]| (at[0] - 9.4).hypot(at[last] - 15.2).hypot(at[3 - last] - 0.7) < 1.6;
        setup.geometry = Some(Arc::new(Surface(ball)));
        setup.sponges.extend(roomy.then_some(Sponge { axis: last, side: 0, width: 9.0, strength: 0.2 }));
        setup.pattern = Some(Pattern::Fused);
        let steps = if collision == Regularized { 2 } else { 3 };
        setup.tile = Some(Tile { depth: Some(31), smooth_loop: true, ..small_tile(lattice, steps, roomy) });
        check(device, &setup, &expected(&setup))
    }

    fn a_tile_wider_than_a_warp(device: &Device) -> Result<()> {
        let mut setup = Cavity.setup(D3Q7, Bgk, F32);
        (setup.size, setup.pattern) = ([72, 4, 3], Some(Pattern::Fused));
        setup.tile = Some(Tile { width: 34, height: 4, ..small_tile(D3Q7, 2, true) });
        check(device, &setup, &expected(&setup))
    }

    fn long_rows_where_none_needs_compiling(
        device: &Device,
        #[values((D2Q9, [291, 9, 1]), (D2Q9, [32, 9, 1]), (D3Q19, [67, 5, 9]))] grid: (Lattice, [usize; 3]),
    ) -> Result<()> {
        for flow in Flow::ALL.into_iter().filter(|_| !compiles(device)) {
            let mut setup = flow.setup(grid.0, Trt, F32);
            setup.size = grid.1;
            let reference = expected(&setup);
            for pattern in [Pattern::Ab, Pattern::Aa, Pattern::Sss] {
                setup.pattern = Some(pattern);
                check(device, &setup, &reference)?;
            }
        }
        Ok(())
    }

    fn a_gpu_fuses_every_lattice_with_its_default_tile(
        device: &Device,
        #[values(D2Q9, D3Q19, D3Q27, D3Q7)] lattice: Lattice,
        #[values((Bgk, F32, Cavity), (Trt, F64, Periodic), (Regularized, F16, Tunnel))] variant: (Collision, Storage, Flow),
    ) -> Result<()> {
        let (collision, storage, flow) = variant;
        if !device.info().gpu || (lattice, collision) == (D3Q7, Regularized) {
            return Ok(());
        }
        let mut setup = flow.setup(lattice, collision, storage);
        setup.size = if lattice == D2Q9 { [301, 41, 1] } else { [43, 19, 13] };
        setup.pattern = Some(Pattern::Fused);
        check(device, &setup, &expected(&setup))
    }

    fn grids_thinner_than_a_tile_and_its_rings(
        device: &Device,
        #[values(Pattern::Aa, Pattern::Sss, Pattern::Fused)] pattern: Pattern,
    ) -> Result<()> {
        let mut setup = Periodic.setup(D3Q19, Bgk, F32);
        setup.pattern = Some(pattern);
        for size in [[1, 2, 1], [1, 2, 3]] {
            setup.size = size;
            check(device, &setup, &expected(&setup))?;
        }
        Ok(())
    }

    fn forces_are_the_momentum_that_bodies_take(
        device: &Device,
        #[values((Pattern::Ab, Bgk, Tunnel), (Pattern::Sss, Trt, Cavity), (Pattern::Fused, Regularized, Tunnel))]
        variant: (Pattern, Collision, Flow),
    ) -> Result<()> {
        let (pattern, collision, flow) = variant;
        let mut setup = flow.setup(D3Q19, collision, F32);
        (setup.pattern, setup.measure_forces) = (Some(pattern), true);
        setup.tile = Some(small_tile(D3Q19, 2, true));
        if !runs(device, &setup) {
            return Ok(());
        }
        let (mut simulation, mut reference) = (started(device, &setup)?, expected(&setup));
        simulation.advance(STEPS)?;
        assert_matches(&simulation, &reference);
        reference.advance(1);
        let (found, wanted) = (simulation.forces()?, reference.forces);
        assert!(wanted.iter().all(|force| force[0].abs() > 1e-3), "{wanted:?}");
        let tolerance = kernelsmith::testing::Tolerance::absolute(20.0 * rounding(&setup));
        kernelsmith::testing::assert_close(found.as_flattened(), wanted.as_flattened(), tolerance);
        Ok(())
    }
}
