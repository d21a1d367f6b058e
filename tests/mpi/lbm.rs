//! A simulation across ranks, against the same on one.

use std::io;
use std::sync::Arc;

use kernelsmith::lbm::Collision::{Bgk, Regularized, Trt};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19, D3Q27};
use kernelsmith::lbm::Storage::{F16, F32, F64};
use kernelsmith::lbm::{
    Cell, Collision, Lattice, Pattern, Plan, Setup, Simulation, Storage, Velocity,
};
use kernelsmith::ranks::Ranks;
use kernelsmith::testing::devices;
use kernelsmith::{BackendKind, Device, Error, Result};
use rstest::rstest;

use crate::cases::Flow::{self, Cavity, Periodic, Tunnel};
use crate::cases::{STEPS, leaky, ripples, small_tile, started};
use crate::support::on_ranks;

fn host() -> Device {
    Device::open("host").unwrap()
}

fn started_across(ranks: &Ranks, device: &Device, setup: &Setup) -> Result<Simulation> {
    let mut simulation = Simulation::across(ranks, device, setup.clone())?;
    simulation.initialize(ripples(setup.lattice))?;
    Ok(simulation)
}

fn snapshot(simulation: &Simulation) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    simulation.save(&mut bytes).map(|()| bytes)
}

#[track_caller]
fn assert_same(split: &Simulation, whole: &Simulation) -> Result<()> {
    let place = format!("{split:?}, {:?}", split.ranks());
    assert!(split.fields()? == whole.fields()?, "the fields of {place}");
    assert_eq!(split.totals()?, whole.totals()?, "{place}");
    if whole.setup().measure_forces {
        assert_eq!(split.forces()?, whole.forces()?, "{place}");
        assert_ne!(whole.forces()?[0], [0.0; 3]);
    }
    let wanted = if split.ranks().is_root() { snapshot(whole)? } else { Vec::new() };
    assert!(snapshot(split)? == wanted, "the snapshot of {place}");
    Ok(())
}

/// Runs a setup on all ranks and on one, then resumes the one's snapshot on all.
fn compare(ranks: &Ranks, device: &Device, mut setup: Setup) -> Result<()> {
    setup.measure_forces = setup.geometry.is_some() && setup.lattice != D3Q7;
    let (mut split, mut whole) = (started_across(ranks, device, &setup)?, started(device, &setup)?);
    split.advance(STEPS)?;
    whole.advance(STEPS)?;
    assert_same(&split, &whole)?;

    let mut resumed = Simulation::across(ranks, device, setup)?;
    let saved = if ranks.is_root() { snapshot(&whole)? } else { Vec::new() };
    resumed.restore(&saved[..])?;
    resumed.advance(48 - STEPS)?;
    whole.advance(48 - STEPS)?;
    assert_same(&resumed, &whole)
}

#[test]
fn every_pattern_gives_one_ranks_bits_on_host() {
    on_ranks(&[1, 2, 3, 4], |ranks| {
        let variants =
            [(D2Q9, Trt, F64), (D3Q19, Bgk, F32), (D3Q27, Regularized, F16), (D3Q7, Bgk, F32)];
        for (index, (lattice, collision, storage)) in variants.into_iter().enumerate() {
            for (turn, flow) in (index + ranks.size()..).zip(Flow::ALL) {
                let mut setup = flow.setup(lattice, collision, storage);
                // Over 2, 3 and 4 ranks, each flow gets each pattern.
                setup.pattern = Some([Pattern::Ab, Pattern::Aa, Pattern::Sss][turn % 3]);
                compare(ranks, &host(), setup).unwrap();
            }
        }
        // One layer for a rank, a deep interior, and several slabs on each rank.
        for (layers, limit) in [(4, None), (67, None), (67, Some(100_000))] {
            let mut setup = Cavity.setup(D3Q19, Bgk, F32);
            (setup.size[2], setup.allocation_limit) = (layers, limit);
            let slabs = Plan::across(ranks, &host(), &setup).unwrap().slabs();
            assert_eq!(slabs > 1, limit.is_some());
            compare(ranks, &host(), setup).unwrap();
        }
    });
}

#[test]
fn the_mass_is_restored_as_on_one_rank() {
    on_ranks(&[3], |ranks| {
        let setup = leaky(D3Q19, Bgk, F32);
        let (mut split, mut whole) =
            (started_across(ranks, &host(), &setup).unwrap(), started(&host(), &setup).unwrap());
        for simulation in [&mut split, &mut whole] {
            simulation.advance(250).unwrap();
        }
        assert_same(&split, &whole).unwrap();
        let drift = split.drift().unwrap();
        assert!(drift != 0.0 && drift == whole.drift().unwrap());
    });
}

#[cfg(all(feature = "lbm-aos", feature = "lbm-lists", feature = "lbm-z-fastest"))]
#[test]
fn so_does_every_layout() {
    use kernelsmith::lbm::{Dispatch, Layout, Order};

    on_ranks(&[3], |ranks| {
        for (pattern, layout) in [(Pattern::Aa, Layout::Aos), (Pattern::Sss, Layout::Soa)] {
            for (order, dispatch) in [(Order::X, Dispatch::List), (Order::Z, Dispatch::Domain)] {
                let mut setup = Cavity.setup(D3Q19, Bgk, F32);
                (setup.size[2], setup.pattern) = (29, Some(pattern));
                (setup.layout, setup.order, setup.dispatch) = (layout, order, dispatch);
                compare(ranks, &host(), setup).unwrap();
            }
        }
    });
}

/// With 13 layers, a rank may have just its halo's depth. With 47, it has an interior.
#[rstest]
fn small_tiles_give_one_ranks_bits(
    #[values(BackendKind::OpenCl, BackendKind::Hip)] backend: BackendKind,
    #[values((Bgk, F32, Tunnel), (Regularized, F16, Periodic))] variant: (Collision, Storage, Flow),
) {
    let (collision, storage, flow) = variant;
    let Some(device) = devices(backend).into_iter().max_by_key(|it| it.info().gpu) else { return };
    // One rank goes first, and leaves the others its compiled kernels.
    on_ranks(if device.info().gpu { &[2, 3] } else { &[1, 2, 3, 4] }, |ranks| {
        for layers in [13, 47] {
            let mut setup = flow.setup(D3Q19, collision, storage);
            (setup.size[2], setup.pattern) = (layers, Some(Pattern::Fused));
            setup.tile = Some(small_tile(D3Q19, 3, collision != Bgk));
            compare(ranks, &device, setup).unwrap();
        }
    });
}

#[rstest]
fn two_ranks_on_a_gpu_give_one_ranks_bits(
    #[values(BackendKind::OpenCl, BackendKind::Hip)] backend: BackendKind,
    #[values((D3Q19, Pattern::Fused), (D2Q9, Pattern::Fused), (D3Q27, Pattern::Aa))] variant: (
        Lattice,
        Pattern,
    ),
) {
    let (lattice, pattern) = variant;
    let Some(device) = devices(backend).into_iter().find(|it| it.info().gpu) else { return };
    on_ranks(&[2], |ranks| {
        let mut setup = Cavity.setup(lattice, Trt, F32);
        setup.size = if lattice == D2Q9 { [301, 211, 1] } else { [83, 41, 101] };
        setup.pattern = Some(pattern);
        compare(ranks, &device, setup).unwrap();
    });
}

#[test]
fn a_rank_holds_and_sends_only_its_part() {
    on_ranks(&[4], |ranks| {
        let (device, mut setup) = (host(), Setup::new(D3Q19, [16, 16, 203], 0.6));
        setup.geometry = Some(Arc::new(|_: [usize; 3]| 0));
        let whole = Plan::new(&device, &setup).unwrap().bytes;
        let share = Plan::share(203, ranks.rank(), 4);
        setup.geometry = Some(Arc::new(move |[.., z]: [usize; 3]| {
            assert!((z + 203 + Plan::REACH - share.start) % 203 < share.len() + 2 * Plan::REACH);
            0
        }));
        setup.memory_limit = Some(whole * 3 / 10);
        assert!(Plan::new(&device, &setup).is_err());
        let mut simulation = Simulation::across(ranks, &device, setup).unwrap();
        assert!(device.memory_use().peak < whole * 3 / 10);

        let mut sent_in = |steps| {
            let before = ranks.traffic().bytes;
            simulation.advance(steps).map(|()| ranks.traffic().bytes - before).unwrap()
        };
        // Five populations cross each of two borders.
        assert_eq!(sent_in(10) - sent_in(0), 10 * 2 * 5 * 16 * 16 * 4);
    });
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_fault_on_one_rank_reaches_all_and_leaves_them_fit() {
    on_ranks(&[3], |ranks| {
        let (device, last) = (host(), ranks.rank() == 2);
        let setup = Cavity.setup(D3Q7, Bgk, F32);
        let changed = |change: &dyn Fn(&mut Setup)| {
            let mut setup = setup.clone();
            change(&mut setup);
            Simulation::across(ranks, &device, setup)
        };
        assert_refused(changed(&|it| it.size[2] = 2), "too few for 3 ranks");
        assert_refused(
            changed(&|it| it.size[0] += usize::from(last)),
            "rank 0 has [13, 7, 11] cells",
        );
        assert_refused(changed(&|it| it.memory_limit = last.then_some(9000)), "on each of 3 ranks");
        let stray = |[.., z]: [usize; 3]| 9 * u8::from(z == 5);
        assert_refused(changed(&|it| it.geometry = Some(Arc::new(stray))), "has body 9");

        let (mut split, mut whole) =
            (started_across(ranks, &device, &setup).unwrap(), started(&device, &setup).unwrap());
        let gale = Velocity::field(|[.., z]| [if z == 5.5 { 9.0 } else { 0.0 }, 0.0, 0.0]);
        assert_refused(split.set_advection(gale), "speed of sound");
        assert_refused(split.save(&mut [0; 2000][..]), "cannot write the snapshot");
        assert_refused(split.restore(io::empty()), "cannot read the snapshot");
        for simulation in [&mut split, &mut whole] {
            simulation.advance(5).unwrap();
            simulation.set_advection(Velocity::field(|[.., z]| [0.0, 0.0, 0.01 * z])).unwrap();
            simulation.advance(5).unwrap();
        }
        assert_same(&split, &whole).unwrap();

        let blow_up = |ranks: &Ranks| {
            let mut simulation =
                Simulation::across(ranks, &device, Periodic.setup(D3Q19, Bgk, F32))?;
            let density = |position| if position == [3.5, 4.5, 9.5] { 1e30 } else { 1.0 };
            simulation.initialize(|at| Cell { density: density(at), velocity: [0.0; 3] })?;
            simulation.advance(1)
        };
        let outcome = blow_up(ranks);
        assert!(matches!(outcome, Err(Error::Diverged { cell: [3, 4, 9], .. })), "{outcome:?}");
    });
}
