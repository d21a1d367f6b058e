//! A periodic box of D3Q19 across ranks, and the messages of its exchanges.

use std::hash::{DefaultHasher, Hash, Hasher};

use kernelsmith::lbm::{Lattice, Setup, Simulation};

use super::Team;
use crate::Result;
use crate::lbm::stir;

/// Whole passes of any length that D3Q19 has by default.
const STEPS: u64 = 12;

pub fn run(team: &Team<'_>, size: &str) -> Result {
    let sides = size.split('x').map(str::parse).collect::<Result<Vec<usize>, _>>()?;
    let (ranks, size): (_, [usize; 3]) = (team.ranks, sides[..].try_into()?);
    let mut simulation =
        Simulation::across(ranks, &team.device, Setup::new(Lattice::D3Q19, size, 0.6))?;
    stir(&mut simulation)?;

    let mut sent_in = |steps| {
        let before = ranks.traffic().bytes;
        simulation.advance(steps).map(|()| ranks.traffic().bytes - before)
    };
    let sent = sent_in(STEPS)? - sent_in(0)?;
    let mut digest = DefaultHasher::new();
    let slice = simulation.region([0..size[0], 0..1, 0..size[2]])?;
    slice.velocity.as_flattened().iter().for_each(|part| part.to_bits().hash(&mut digest));
    simulation.totals()?.energy.to_bits().hash(&mut digest);

    let seconds = team.time(1, || simulation.advance(STEPS))? / STEPS as f64;
    team.print("advance", seconds, &format!("digest {:016x}", digest.finish()));
    // A pass sends one message to each neighbour.
    let passes = STEPS / simulation.plan().steps_per_pass() as u64;
    if ranks.size() > 1 { team.message((sent / passes / 2) as usize) } else { Ok(()) }
}
