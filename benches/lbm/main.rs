//! The lattice Boltzmann kernels. Name the parts to run: `fused`, `flows`, `patterns`, `lattices`, `tiles`,
//! `lbmpy`, `f16`. `KERNELSMITH_DEVICE` picks the device, and `LBM_SECONDS` the length of each run (2).

mod accuracy;
mod lbmpy;
#[path = "../support/mod.rs"]
mod support;

use std::sync::Arc;
use std::time::Instant;

use kernelsmith::lbm::Collision::{Bgk, Regularized};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19, D3Q27};
use kernelsmith::lbm::Storage::{F16, F32, F64};
use kernelsmith::lbm::{
    Boundary, Cell, Collision, Lattice, Pattern, Setup, Simulation, Storage, Surface,
};
use kernelsmith::{Device, Result};
use support::{Table, queued, wanted};

const HEADLINES: [(Storage, Collision); 4] =
    [(F32, Bgk), (F32, Regularized), (F16, Bgk), (F16, Regularized)];
const LATTICES: [(Lattice, usize); 4] = [(D2Q9, 9), (D3Q19, 19), (D3Q27, 27), (D3Q7, 7)];

fn main() -> Result<()> {
    let device = Device::best()?;
    println!("{device}");
    type Part = fn(&Device) -> Result<()>;
    let parts: [(&str, bool, Part); 7] = [
        ("fused", device.info().gpu, fused),
        ("flows", true, flows),
        ("patterns", true, patterns),
        ("lattices", device.info().gpu, lattices),
        ("tiles", device.info().gpu, tiles),
        ("lbmpy", !device.info().gpu, lbmpy::compare),
        ("f16", true, accuracy::f16),
    ];
    let mut chosen = parts.iter().filter(|(name, suits, _)| *suits && wanted(name));
    chosen.try_for_each(|(_, _, part)| part(&device))
}

fn seconds() -> f64 {
    std::env::var("LBM_SECONDS").ok().and_then(|text| text.parse().ok()).unwrap_or(2.0)
}

/// A periodic box of 256^3 cells, or a square of as many.
fn cube(lattice: Lattice, storage: Storage, collision: Collision) -> Setup {
    let size = if lattice == D2Q9 { [4096, 4096, 1] } else { [256; 3] };
    let mut setup = Setup::new(lattice, size, 0.6);
    (setup.storage, setup.collision) = (storage, collision);
    setup
}

/// A simulation in which every value changes, as a chip draws less power on zeros.
fn stirred(device: &Device, setup: Setup) -> Result<Simulation> {
    let (size, deep) = (setup.size, f64::from(setup.size[2] > 1));
    let mut simulation = Simulation::new(device, setup)?;
    simulation.initialize(|position| {
        let [x, y, z] = [0, 1, 2]
            .map(|axis| 0.04 * ((2.0 * position[axis] / size[axis] as f64 - 1.0).abs() - 0.5));
        Cell { density: 1.0 + x * y, velocity: [y + z, z + x, deep * (x + y)] }
    })?;
    Ok(simulation)
}

/// Million updates a second, sustained.
fn mlups(device: &Device, setup: Setup) -> Result<f64> {
    let cells = setup.size.iter().product::<usize>() as f64;
    let mut simulation = stirred(device, setup)?;
    let pass = simulation.plan().steps_per_pass() as u64;
    let mut time = |steps: u64| -> Result<f64> {
        let start = Instant::now();
        simulation.advance(steps)?;
        Ok(start.elapsed().as_secs_f64() / steps as f64)
    };
    time(2 * pass)?;
    let steps = (1.05 * seconds() / time(4 * pass)?) as u64;
    Ok(cells / time(steps.max(1).next_multiple_of(pass))? / 1e6)
}

/// The bytes a second that a large copy reads and writes.
fn copy_ceiling(device: &Device) -> Result<f64> {
    let len = if device.info().gpu { 1 << 28 } else { 1 << 26 };
    let (from, mut to) = (device.filled(len, 1.5f32)?, device.zeros::<f32>(len)?);
    Ok(8e6 * len as f64 / queued(device, 5, || to.copy_from(&from))?)
}

fn fused(device: &Device) -> Result<()> {
    let table =
        Table::new("D3Q19, million updates a second", &["Case           ", "256^3", "512^3"]);
    for (storage, collision) in HEADLINES {
        let mut row = vec![format!("{storage} {collision}")];
        for side in [256, 512] {
            let mut setup = cube(D3Q19, storage, collision);
            setup.size = [side; 3];
            row.push(format!("{:.0}", mlups(device, setup)?));
        }
        table.row(&row);
    }
    Ok(())
}

fn flows(device: &Device) -> Result<()> {
    let header = [
        "Case           ",
        "Cube",
        "Cavity      ",
        "Sphere      ",
        "Curved sphere",
        "250x301x199 ",
    ];
    let table = Table::new("D3Q19, million updates a second, and the share of the cube's", &header);
    for (storage, collision) in HEADLINES {
        let cube = cube(D3Q19, storage, collision);
        let side = cube.size[0] as f64;
        let inside = move |[x, y, z]: [f64; 3]| {
            (x - side / 3.0).powi(2) + (y - side / 2.0).powi(2) + (z - side / 2.0).powi(2)
                < (side / 8.0).powi(2)
        };
        let mut cases = [(); 4].map(|()| cube.clone());
        for closed in &mut cases[..3] {
            closed.faces.fill([Boundary::Wall, Boundary::Wall]);
        }
        for channel in &mut cases[1..3] {
            channel.faces[0] = [Boundary::moving([0.03, 0.0, 0.0]), Boundary::Density(1.0)];
        }
        cases[0].faces[1][1] = Boundary::moving([0.05, 0.0, 0.0]);
        cases[1].geometry = Some(Arc::new(move |cell: [usize; 3]| {
            u8::from(inside(cell.map(|at| at as f64 + 0.5)))
        }));
        cases[2].geometry = Some(Arc::new(Surface(inside)));
        cases[3].size = [250, 301, 199];

        let periodic = mlups(device, cube)?;
        let mut row = vec![format!("{storage} {collision}"), format!("{periodic:.0}")];
        for setup in cases {
            let rate = mlups(device, setup)?;
            row.push(format!("{rate:.0} ({:.0}%)", 100.0 * rate / periodic));
        }
        table.row(&row);
    }
    Ok(())
}

fn patterns(device: &Device) -> Result<()> {
    let ceiling = copy_ceiling(device)?;
    let title = format!(
        "BGK, million updates a second, and the share of a copy's {:.1} GB/s",
        ceiling / 1e9
    );
    let table = Table::new(&title, &["Case", "ab          ", "aa          ", "sss         "]);
    for ((lattice, q), storage) in LATTICES.into_iter().flat_map(|it| [(it, F32), (it, F64)]) {
        let mut row = vec![format!("{lattice} {storage}")];
        for pattern in [Pattern::Ab, Pattern::Aa, Pattern::Sss] {
            let mut setup = cube(lattice, storage, Bgk);
            setup.pattern = Some(pattern);
            let rate = mlups(device, setup)?;
            row.push(format!(
                "{rate:.0} ({:.0}%)",
                2e8 * rate * (q * storage.bytes()) as f64 / ceiling
            ));
        }
        table.row(&row);
    }
    Ok(())
}

fn lattices(device: &Device) -> Result<()> {
    let header = ["Case", "bgk, ab", "bgk, fused", "regularized, fused"];
    let table = Table::new("Million updates a second", &header);
    for (lattice, storage) in
        [D2Q9, D3Q19, D3Q27, D3Q7].into_iter().flat_map(|it| [(it, F16), (it, F32), (it, F64)])
    {
        let mut row = vec![format!("{lattice} {storage}")];
        for (collision, pattern) in
            [(Bgk, Pattern::Ab), (Bgk, Pattern::Fused), (Regularized, Pattern::Fused)]
        {
            let mut setup = cube(lattice, storage, collision);
            setup.pattern = Some(pattern);
            let exists = (lattice, collision) != (D3Q7, Regularized);
            row.push(if exists { format!("{:.0}", mlups(device, setup)?) } else { String::new() });
        }
        table.row(&row);
    }
    Ok(())
}

fn tiles(device: &Device) -> Result<()> {
    let table =
        Table::new("Tiles for D3Q19", &["Case           ", "Tile          ", "Microseconds"]);
    for (storage, collision) in HEADLINES {
        let mut simulation = stirred(device, cube(D3Q19, storage, collision))?;
        let default = simulation.plan().tile;
        for (tile, time) in simulation.tune(4)? {
            let mark = if Some(tile) == default { " (default)" } else { "" };
            let shape = format!("{} x {}", tile.width, tile.height);
            table.row(&[
                format!("{storage} {collision}"),
                shape,
                format!("{}{mark}", time.as_micros()),
            ]);
        }
    }
    Ok(())
}
