//! The CPU beside lbmpy.

use kernelsmith::lbm::{Lattice, Storage};

use super::{advance, cube, stirred};
use crate::Result;
use crate::bench::Bench;
use crate::command::output;
use crate::peer::{python, python_has};

/// BGK on 256^3 cells or a square of as many, beside the faster of lbmpy's two patterns.
pub fn run(bench: &mut Bench<'_>, lattice: Lattice, storage: Storage) -> Result {
    if bench.is_warming() || !python_has("lbmpy") {
        return Ok(());
    }
    let setup = cube(lattice, storage);
    let mut best = f64::INFINITY;
    for pattern in ["aa", "pull"] {
        let mut peer = python(include_str!("../../peers/lbmpy_steps.py"));
        peer.args([pattern, lattice.name(), storage.name(), &setup.size[0].to_string()]);
        peer.env("OMP_NUM_THREADS", bench.device.info().compute_units.to_string());
        best = best.min(output(&mut peer)?.trim().parse()?);
    }
    bench.peers.insert("advance", "lbmpy", best);
    let mut simulation = stirred(bench, setup)?;
    advance(bench, &mut simulation)
}
