//! A few steps of a flow on two ranks, in each width of halo: few enough launches for `tests/sanitize`.

use kernelsmith::lbm::{Cell, Lattice, Pattern, Setup, Simulation, Storage};
use kernelsmith::ranks::Ranks;
use kernelsmith::testing::{devices, report_profile};
use kernelsmith::{BackendKind, Device, Result};
use rstest::rstest;

use crate::support::on_ranks;

fn compare(ranks: &Ranks, device: &Device) -> Result<()> {
    for (storage, pattern) in [
        (Storage::F16, None),
        (Storage::F32, Some(Pattern::Aa)),
        (Storage::F64, Some(Pattern::Sss)),
    ] {
        let run = |ranks: &Ranks| {
            let mut setup = Setup::new(Lattice::D2Q9, [37, 45, 1], 0.62);
            (setup.storage, setup.pattern) = (storage, pattern);
            let mut simulation = Simulation::across(ranks, device, setup)?;
            simulation.initialize(|[x, y, _]| Cell {
                density: 1.0,
                velocity: [0.03 * y.sin(), 0.02 * x.cos(), 0.0],
            })?;
            simulation.advance(9)?;
            simulation.fields()
        };
        assert!(run(ranks)? == run(&Ranks::single())?, "{storage}");
    }
    report_profile(device);
    Ok(())
}

#[rstest]
#[case::host(BackendKind::Host)]
#[case::hip(BackendKind::Hip)]
fn halos_cross(#[case] backend: BackendKind) {
    if !devices(backend).is_empty() {
        on_ranks(&[2], |ranks| compare(ranks, &devices(backend)[0]).unwrap());
    }
}
