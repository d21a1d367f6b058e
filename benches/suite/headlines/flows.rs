//! Lattice Boltzmann and whole flows on a GPU.

use kernelsmith::BackendKind;
use kernelsmith::flow::case::Stl;
use kernelsmith::flow::{Case, Existing, Flow, Run, Solids};
use kernelsmith::lbm::Collision::{self, Bgk, Regularized};
use kernelsmith::lbm::Lattice::{D2Q9, D3Q7, D3Q19, D3Q27};
use kernelsmith::lbm::Storage::{self, F16, F32, F64};
use kernelsmith::lbm::{Pattern, Setup, Simulation};

use super::{Target, job};
use crate::Result;
use crate::bench::{Bench, Work, lap};
use crate::command::figures;
use crate::flow::meshes;
use crate::job::Job;
use crate::lbm::{cell_bytes, cube, setup, step_seconds, stirred};

type Variant = (Storage, Collision);

/// With the targets of `hip`: million updates a second, and bytes a cell.
const VARIANTS: [(Variant, f64, Option<f64>); 4] = [
    ((F32, Bgk), 40_000.0, None),
    ((F32, Regularized), 59_200.0, Some(85.0)),
    ((F16, Bgk), 50_000.0, None),
    ((F16, Regularized), 63_000.0, Some(45.0)),
];

/// The seconds of each run that is held against the periodic cube.
const SUSTAINED: f64 = 0.4;

const TUNNEL: &str = r#"
domain = { size = [2, 1, 1], cells = [512, 256, 256] }
fluid.viscosity = 5e-4
boundary.x-min = { type = "inlet", velocity = [1, 0, 0] }
boundary.x-max = { type = "outlet" }
body = [{ name = "ball", sphere = { center = [0.5, 0.5, 0.5], radius = 0.1 } }]
slice = [{ field = "speed" }]
output = { forces = { steps = 100 }, pictures = { steps = 5000 }, fields = false }
solver.time-step = 2e-4
run.time = 1
"#;

pub fn jobs(backend: BackendKind) -> Vec<Job> {
    let (mut jobs, hip) = (Vec::new(), backend == BackendKind::Hip);
    let variants = &VARIANTS[..if hip { 4 } else { 1 }];
    for &(variant @ (storage, collision), speed, bytes) in variants {
        for side in [256, 512] {
            let speed = if hip { speed } else { 35_300.0 };
            let input = format!("box:{side}:{storage}:{collision}");
            jobs.push(job("lbm", input, move |bench| periodic(bench, variant, side, speed, bytes)));
        }
    }
    if !hip {
        return jobs;
    }
    for &(variant @ (storage, collision), ..) in variants {
        for shape in ["cavity", "sphere", "uneven"] {
            let input = format!("{shape}:{storage}:{collision}");
            jobs.push(job("lbm", input, move |bench| beside_cube(bench, variant, shape)));
        }
    }
    for pattern in [Pattern::Ab, Pattern::Aa, Pattern::Sss] {
        jobs.push(job("lbm", format!("pattern:{pattern}"), move |bench| one_step(bench, pattern)));
    }
    jobs.extend([job("flow", "tunnel", tunnel), job("flow", "voxelise", voxelise)]);
    jobs
}

fn periodic_measure((storage, collision): Variant, side: usize) -> String {
    format!("D3Q19 {storage} {collision}, {side}³, million updates a second")
}

/// Runs `kernelsmith bench lbm`.
fn periodic(
    bench: &mut Bench<'_>,
    variant: Variant,
    side: usize,
    speed: f64,
    bytes: Option<f64>,
) -> Result {
    if bench.is_warming() {
        // The kernels do not depend on the number of layers.
        return seconds_of(bench, case("box", [side, side, 64], variant)).map(drop);
    }
    let ((storage, collision), size) = (variant, side.to_string());
    let arguments =
        ["lbm", "--size", &size, "--storage", storage.name(), "--collision", collision.name()];
    let [mlups, taken] = figures(bench, &arguments, ["mlups", "bytes_per_cell"])?;
    let peer = if variant == (F32, Bgk) { "FluidX3D 17,602" } else { "FluidX3D in f16 29,561" };
    bench.headline(periodic_measure(variant, side), mlups, Target::AtLeast(speed), peer);
    if let (Some(most), 256) = (bytes, side) {
        let peer = if storage == F32 { "FluidX3D 93" } else { "FluidX3D 55" };
        bench.headline(
            format!("D3Q19 {storage} {collision}, bytes a cell"),
            taken,
            Target::AtMost(most),
            peer,
        );
    }
    Ok(())
}

fn case(shape: &str, size: [usize; 3], (storage, collision): Variant) -> Setup {
    let mut setup = setup(shape, D3Q19, size);
    (setup.storage, setup.collision) = (storage, collision);
    setup
}

/// The simulation, and the seconds of one of its steps in a burst.
fn seconds_of(bench: &Bench<'_>, setup: Setup) -> Result<(Simulation, f64)> {
    let mut simulation = stirred(bench, setup)?;
    step_seconds(bench, &mut simulation).map(|seconds| (simulation, seconds))
}

fn beside_cube(bench: &mut Bench<'_>, variant: Variant, shape: &str) -> Result {
    let (title, size) = match shape {
        "cavity" => ("cavity", [256; 3]),
        "sphere" => ("sphere in a channel", [256; 3]),
        _ => ("250 x 301 x 199", [250, 301, 199]),
    };
    let (mut simulation, burst) = seconds_of(bench, case(shape, size, variant))?;
    if bench.is_warming() {
        return Ok(());
    }
    let steps =
        ((SUSTAINED / burst) as u64).next_multiple_of(simulation.plan().steps_per_pass() as u64);
    let seconds = lap(&bench.device, || Ok(simulation.advance(steps)?))?;
    let mlups = 1e-6 * size.iter().product::<usize>() as f64 * steps as f64 / seconds;
    let share = 100.0 * mlups / bench.earlier(&periodic_measure(variant, 256))?;
    let measure = format!("D3Q19 {} {}, {title}, % of the cube's speed", variant.0, variant.1);
    bench.headline(measure, share, Target::AtLeast(85.0), "");
    Ok(())
}

fn one_step(bench: &mut Bench<'_>, pattern: Pattern) -> Result {
    let mut least = f64::INFINITY;
    for (lattice, storage) in
        [D2Q9, D3Q19, D3Q27, D3Q7].into_iter().flat_map(|it| [(it, F32), (it, F64)])
    {
        let mut setup = cube(lattice, storage);
        setup.pattern = Some(pattern);
        let work = Work::stream(2 * setup.size.iter().product::<usize>() * cell_bytes(&setup));
        let (_, seconds) = seconds_of(bench, setup)?;
        bench.report_each(&format!("advance, {lattice} {storage}"), seconds, 1, work, "");
        least = least.min(100.0 * bench.floor(work, false) / seconds);
    }
    let measure = format!("`{pattern}`, the slowest lattice in f32 or f64, % of a copy's speed");
    bench.headline(measure, least, Target::AtLeast(90.0), "FluidX3D 89");
    Ok(())
}

fn tunnel(bench: &mut Bench<'_>) -> Result {
    let (case, folder): (Case, _) = (TUNNEL.parse()?, tempfile::tempdir()?);
    if bench.is_warming() {
        let mut flow = Flow::new(&bench.device, &case)?;
        flow.advance(100)?;
        return Ok(flow.forces().and(flow.totals()).map(drop)?);
    }
    let summary = Run::new(&bench.device, &case, folder.path(), Existing::Refuse)?.finish()?;
    let periodic = bench
        .earlier(&periodic_measure((summary.choices.storage, summary.choices.collision), 256))?;
    let measure = "A whole run with a ball, forces and a slice, % of the cube's speed";
    bench.headline(measure, 100.0 * summary.mlups / periodic, Target::AtLeast(75.0), "");
    Ok(())
}

/// A ball that fills most of the grid, from memory to the solid cells on the host.
fn voxelise(bench: &mut Bench<'_>) -> Result {
    let stl = Stl {
        triangles: Some(meshes::sphere(500).into()),
        scale: Some(0.48 * 512.0),
        ..Stl::default()
    };
    let case = meshes::case_with(512, stl);
    let seconds = bench.dropping(|| Solids::new(&bench.device, &case))?;
    bench.headline("A million triangles into 512³, s", seconds, Target::AtMost(2.0), "");
    Ok(())
}
