//! Lattice Boltzmann. A step's floor is one reading and one writing of each fluid cell's populations, which
//! a kernel that fuses steps can pass.

mod accuracy;
pub mod lbmpy;
mod variants;

use std::sync::Arc;

use kernelsmith::DeviceInfo;
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19, D3Q27};
use kernelsmith::lbm::{Boundary, Cell, Collision, Lattice, Setup, Simulation, Storage, Surface};
use kernelsmith::sparse::model::unit_hash;
use rayon::prelude::*;

use crate::Result;
use crate::bench::{Bench, Work, lap};
use crate::job::{Job, Size};

/// Whether a point lies in a bed of grains of uneven sizes and places. About 6 in 10 do not.
pub fn is_grain(point: [f64; 3]) -> bool {
    const SPACING: f64 = 13.0;
    let home = point.map(|at| (at / SPACING).floor());
    let seed = 4 * home.iter().fold(0, |seed, &at| seed << 20 ^ at as i64 as u64);
    let offset = |d: usize| point[d] - SPACING * (home[d] + 0.4 + 0.2 * unit_hash(seed + d as u64));
    (0..3).map(|d| offset(d).powi(2)).sum::<f64>() < (5.0 + 2.0 * unit_hash(seed + 3)).powi(2)
}

/// Gives a periodic box the boundaries that `shape` names.
pub fn setup(shape: &str, lattice: Lattice, size: [usize; 3]) -> Setup {
    let mut setup = Setup::new(lattice, size, 0.6);
    if ["cavity", "channel", "sphere", "curved"].contains(&shape) {
        setup.faces[..if lattice == D2Q9 { 2 } else { 3 }].fill([Boundary::Wall, Boundary::Wall]);
        match shape {
            "cavity" => setup.faces[1][1] = Boundary::moving([0.05, 0.0, 0.0]),
            _ => setup.faces[0] = [Boundary::moving([0.03, 0.0, 0.0]), Boundary::Density(1.0)],
        }
    }
    let [nx, ny, nz] = size.map(|side| side as f64);
    let in_sphere = move |[x, y, z]: [f64; 3]| {
        (x - nx / 3.0).powi(2) + (y - ny / 2.0).powi(2) + (z - nz / 2.0).powi(2)
            < (ny / 8.0).powi(2)
    };
    let centre = |cell: [usize; 3]| cell.map(|at| at as f64 + 0.5);
    match shape {
        "sphere" => setup.geometry = Some(Arc::new(move |cell| u8::from(in_sphere(centre(cell))))),
        "curved" => {
            setup.geometry = Some(Arc::new(Surface(in_sphere)));
            setup.measure_forces = true;
        }
        "porous" => {
            setup.geometry = Some(Arc::new(move |cell| u8::from(is_grain(centre(cell)))));
            (setup.collision, setup.acceleration) = (Collision::Trt, [1e-6, 0.0, 0.0]);
        }
        "slit" => {
            let thinnest = (0..3).min_by_key(|&axis| size[axis]).unwrap_or_default();
            setup.faces[thinnest] = [Boundary::Wall, Boundary::Wall];
        }
        _ => {}
    }
    setup
}

/// A periodic box of 256^3 cells, or a square of as many.
pub fn cube(lattice: Lattice, storage: Storage) -> Setup {
    let mut setup = setup("box", lattice, if lattice == D2Q9 { [4096, 4096, 1] } else { [256; 3] });
    setup.storage = storage;
    setup
}

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let (block, [long, wide], flat) = match device.gpu {
        true => ([211, 199, 223], [1301, 1009], [3001, 2003, 1]),
        false => ([107, 101, 109], [503, 401], [1801, 1009, 1]),
    };
    // The last column says whether to time more than the steps.
    let inputs = [
        (Size::Tiny, "cavity", D3Q19, [13, 11, 7], true),
        (Size::Awkward, "cavity", D3Q19, [67, 71, 61], false),
        (Size::Awkward, "channel", D2Q9, [401, 97, 1], false),
        (Size::Large, "box", D3Q19, block, true),
        (Size::Large, "curved", D3Q19, block, true),
        (Size::Large, "porous", D3Q19, block, true),
        (Size::Large, "slit", D3Q19, [7, long, wide], false),
        (Size::Large, "slit", D3Q19, [long, wide, 7], false),
        (Size::Large, "channel", D2Q9, flat, false),
        (Size::Large, "cavity", D3Q27, block, false),
        (Size::Large, "box", D3Q7, block, false),
    ];
    let mut jobs = Vec::new();
    for (size, shape, lattice, [nx, ny, nz], observed) in inputs {
        for storage in [Storage::F32, Storage::F64, Storage::F16] {
            if storage == Storage::F16 && (shape, lattice) != ("box", D3Q19) {
                continue;
            }
            let input = format!("{shape}:{lattice}:{nx}x{ny}x{nz}");
            jobs.push(Job::new("lbm", size, input, storage.name(), move |bench| {
                let mut setup = setup(shape, lattice, [nx, ny, nz]);
                setup.storage = storage;
                run(bench, setup, observed)
            }));
        }
    }
    jobs.extend(variants::jobs(device));
    jobs.push(Job::new("lbm", Size::Extra("accuracy"), "d2q9", "f64", accuracy::run));
    jobs
}

/// The bytes of a cell's populations.
pub fn cell_bytes(setup: &Setup) -> usize {
    let velocities = [(D2Q9, 9), (D3Q7, 7), (D3Q19, 19), (D3Q27, 27)];
    let (_, q) = velocities.iter().find(|it| it.0 == setup.lattice).expect("a built-in lattice");
    q * setup.storage.bytes()
}

/// A simulation in which every value changes, as a chip draws less power on zeros.
pub fn stirred(bench: &Bench<'_>, setup: Setup) -> Result<Simulation> {
    let mut simulation = Simulation::new(&bench.device, setup)?;
    stir(&mut simulation)?;
    Ok(simulation)
}

/// Sets that flow.
pub fn stir(simulation: &mut Simulation) -> kernelsmith::Result<()> {
    let size = simulation.setup().size;
    let (scales, deep) = (size.map(|side| 2.0 / side as f64), f64::from(size[2] > 1));
    simulation.initialize(|position| {
        let [x, y, z] = [0, 1, 2].map(|d| 0.04 * ((position[d] * scales[d] - 1.0).abs() - 0.5));
        Cell { density: 1.0 + x * y, velocity: [y + z, z + x, deep * (x + y)] }
    })
}

/// The seconds of one step, in runs of whole passes.
pub fn step_seconds(bench: &Bench<'_>, simulation: &mut Simulation) -> Result<f64> {
    let pass = 2 * simulation.plan().steps_per_pass() as u64;
    let mut each =
        |steps| Ok(lap(&bench.device, || Ok(simulation.advance(steps)?))? / steps as f64);
    let first: Result<f64> = each(pass);
    if first.is_err() || bench.is_warming() {
        return first;
    }
    let steps = ((bench.settings.seconds / 3.0 / each(pass)?) as u64 + 1).next_multiple_of(pass);
    bench.median(&mut || each(steps))
}

/// The fluid cells of the grid.
fn fluid_cells(setup: &Setup) -> usize {
    let [nx, ny, nz] = setup.size;
    let Some(geometry) = &setup.geometry else { return nx * ny * nz };
    let in_row = |row| {
        let mut bodies = vec![0; nx];
        geometry.row(row % ny, row / ny, &mut bodies);
        bodies.iter().filter(|&&body| body == 0).count()
    };
    (0..ny * nz).into_par_iter().map(in_row).sum()
}

/// The row of a step.
pub fn advance(bench: &mut Bench<'_>, simulation: &mut Simulation) -> Result {
    let seconds = step_seconds(bench, simulation)?;
    let (setup, pattern) = (simulation.setup(), simulation.plan().pattern);
    let mlups = setup.size.iter().product::<usize>() as f64 / seconds / 1e6;
    let work = Work::stream(2 * fluid_cells(setup) * cell_bytes(setup));
    bench.report_each(
        "advance",
        seconds,
        1,
        work,
        &format!("{pattern}, {mlups:.0} million updates a second"),
    );
    Ok(())
}

fn run(bench: &mut Bench<'_>, setup: Setup, observed: bool) -> Result {
    let (device, [nx, ny, nz]) = (bench.device.clone(), setup.size);
    let (cells, grid) = (nx * ny * nz, nx * ny * nz * cell_bytes(&setup));
    if observed {
        let work = Work::build(grid);
        bench.waited("Simulation::new", work, || Simulation::new(&device, setup.clone()))?;
    }
    let mut simulation = stirred(bench, setup.clone())?;
    if bench.wants("advance") {
        advance(bench, &mut simulation)?;
    }
    if !observed {
        return Ok(());
    }
    // The host has four `f64` for a cell.
    let fields = |cells: usize| Work::build(cells * cell_bytes(&setup)).transferring(32 * cells);
    bench.waited("totals", Work::stream(grid), || simulation.totals())?;
    if setup.measure_forces {
        bench.waited("forces", Work::build(0), || simulation.forces())?;
    }
    bench.waited("fields", fields(cells), || simulation.fields())?;
    bench
        .waited("region, across z", fields(nx * ny), || simulation.region([0..nx, 0..ny, 3..4]))?;
    bench
        .waited("region, across x", fields(ny * nz), || simulation.region([3..4, 0..ny, 0..nz]))?;
    if setup.geometry.is_none() && (bench.wants("save") || bench.wants("restore")) {
        let (mut snapshot, work) = (Vec::new(), Work::build(grid).transferring(grid));
        simulation.save(&mut snapshot)?;
        bench.waited("save", work, || simulation.save(&mut snapshot[..]))?;
        bench.waited("restore", work, || simulation.restore(&snapshot[..]))?;
    }
    bench.waited("initialize", fields(cells), || stir(&mut simulation))
}
