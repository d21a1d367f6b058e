//! The speed of a flow across ranks, and the bytes and the time of its exchanges.
//!
//! `mpirun -n 2 HALO NX NY NZ [COLLISION [STORAGE]]` runs a periodic box of D3Q19, where `HALO` is the program
//! that `cargo bench --features mpi --bench halo --no-run` names. Without `mpirun` it runs on one rank.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use kernelsmith::lbm::{Cell, Lattice, Setup, Simulation};
use kernelsmith::ranks::{Ranks, mpi};
use kernelsmith::{Device, Result};

type Failure = Box<dyn std::error::Error>;

/// Whole passes of any length that D3Q19 has by default.
const STEPS: u64 = 12;
const SECONDS: f64 = 0.7;

/// The median seconds of `work` on the slowest rank, over at least three runs and about `seconds`.
fn time(ranks: &Ranks, seconds: f64, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    while times.len() < 3 || times.iter().sum::<f64>() < seconds && times.len() < 200 {
        ranks.barrier()?;
        let start = Instant::now();
        let mut elapsed = work().map(|()| [start.elapsed().as_secs_f64()])?;
        ranks.reduce(&mut elapsed, f64::max)?;
        times.extend(elapsed);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// The seconds to read two messages from the device, to swap them with both neighbours, and to write them
/// back. Ranks may share a bus, so only the first copies.
fn legs(ranks: &Ranks, device: &Device, bytes: usize) -> Result<[f64; 3]> {
    let mut buffer = device.zeros::<u8>(bytes)?;
    let (mut leaving, mut arriving) =
        ([vec![1; bytes], vec![1; bytes]], [vec![1; bytes], vec![1; bytes]]);
    let [lower, upper] = [ranks.size() - 1, 1].map(|step| (ranks.rank() + step) % ranks.size());
    let copies = 2 * usize::from(ranks.is_root());
    let down =
        time(ranks, 0.05, || leaving[..copies].iter_mut().try_for_each(|copy| buffer.read(copy)))?;
    let across = time(ranks, 0.05, || {
        let [below, above] = &mut arriving;
        let sends = [(lower, &leaving[0][..]), (upper, &leaving[1][..])];
        ranks.exchange(&sends, &mut [(upper, &mut above[..]), (lower, &mut below[..])])
    })?;
    let up = time(ranks, 0.05, || {
        arriving[..copies]
            .iter()
            .try_for_each(|copy| buffer.write(copy))
            .and_then(|()| device.synchronize())
    })?;
    Ok([down, across, up])
}

fn measure(ranks: &Ranks) -> Result<(), Failure> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let word = |at: usize, default| words.get(at).map_or(default, String::as_str);
    let size = [word(0, "128").parse()?, word(1, "128").parse()?, word(2, "128").parse()?];
    let mut setup = Setup::new(Lattice::D3Q19, size, 0.6);
    (setup.collision, setup.storage) = (word(3, "bgk").parse()?, word(4, "f32").parse()?);
    let device = ranks.device(None)?;
    let mut simulation = Simulation::across(ranks, &device, setup)?;
    let wave = |at: f64| 0.002 * ((at % 32.0 - 16.0).abs() - 8.0);
    simulation
        .initialize(|[x, y, z]| Cell { density: 1.0, velocity: [wave(z), wave(x), wave(y)] })?;

    let mut sent_in = |steps| {
        let before = ranks.traffic().bytes;
        simulation.advance(steps).map(|()| ranks.traffic().bytes - before)
    };
    let sent = sent_in(STEPS)? - sent_in(0)?;
    let mut digest = DefaultHasher::new();
    let slice = simulation.region([0..size[0], 0..1, 0..size[2]])?;
    slice.velocity.as_flattened().iter().for_each(|part| part.to_bits().hash(&mut digest));
    simulation.totals()?.energy.to_bits().hash(&mut digest);

    let seconds = time(ranks, SECONDS, || simulation.advance(STEPS))?;
    let passes = STEPS / simulation.plan().steps_per_pass() as u64;
    let say = |line: String| ranks.is_root().then(|| println!("{line}"));
    say(format!(
        "{simulation:?}\n{} ranks, {passes} passes in {STEPS} steps: {:.1} million updates a second, \
         {:.3} ms a pass; digest {:016x}",
        ranks.size(),
        size.iter().product::<usize>() as f64 * STEPS as f64 / seconds / 1e6,
        1e3 * seconds / passes as f64,
        digest.finish()
    ));
    if ranks.size() > 1 {
        let bytes = (sent / passes / 2) as usize;
        let [down, across, up] = legs(ranks, &device, bytes)?.map(|seconds| 1e3 * seconds);
        say(format!(
            "two messages of {bytes} bytes a pass: {down:.3} ms to the host, {across:.3} ms through MPI, \
             {up:.3} ms to the device"
        ));
    }
    Ok(())
}

fn main() -> Result<(), Failure> {
    let (universe, _) =
        mpi::initialize_with_threading(mpi::Threading::Funneled).ok_or("MPI is running already")?;
    let ranks = Ranks::new(&universe.world())?;
    ranks.together(|| measure(&ranks))
}
