//! Flows from case files: their set-up, their results, and whole runs.

#[path = "../../tests/flow/meshes.rs"]
pub mod meshes;

use std::fs;
use std::path::{Path, PathBuf};

use kernelsmith::DeviceInfo;
use kernelsmith::flow::case::Slice;
use kernelsmith::flow::{Case, Existing, Flow, Run, Solids, read_stl};

use crate::Result;
use crate::bench::{Bench, Work, lap};
use crate::job::{Job, Size};
use crate::lbm::{cell_bytes, is_grain};
use crate::row::Kind;

/// A case on cells of 1 m, with steps of 1 s.
#[derive(Clone, Copy)]
pub struct Input {
    /// `cavity`, `mesh` for a tunnel with an STL ball, or `scan` for a porous sample.
    pub shape: &'static str,
    pub cells: [usize; 3],
    pub steps: u64,
}

impl Input {
    pub fn all(device: &DeviceInfo) -> [(Size, Self); 4] {
        let (long, cube, steps) = match device.gpu {
            true => ([307, 151, 149], [173, 179, 181], 1224),
            false => ([151, 79, 73], [89, 97, 101], 72),
        };
        [
            (Size::Tiny, Self { shape: "cavity", cells: [17, 13, 11], steps: 216 }),
            (Size::Awkward, Self { shape: "mesh", cells: [61, 31, 29], steps: 216 }),
            (Size::Large, Self { shape: "mesh", cells: long, steps }),
            (Size::Large, Self { shape: "scan", cells: cube, steps }),
        ]
    }

    pub fn name(self) -> String {
        let [nx, ny, nz] = self.cells;
        format!("{}:{nx}x{ny}x{nz}", self.shape)
    }

    /// Writes the case and its body's file, and gives the case's path.
    pub fn write(self, folder: &Path, storage: &str) -> Result<PathBuf> {
        let Self { shape, cells, steps } = self;
        let [nx, ny, nz] = cells;
        let rest = match shape {
            "cavity" => "boundary.y-max = { type = 'wall', velocity = [0.05, 0, 0] }".to_owned(),
            "mesh" => {
                let triangles = meshes::sphere(ny).into_iter().map(|corners| stl_io::Triangle {
                    normal: stl_io::Normal::new([0.0; 3]),
                    vertices: corners.map(stl_io::Vertex::new),
                });
                kernelsmith::file::replace(&folder.join("ball.stl"), |mut file| {
                    stl_io::write_stl(&mut file, triangles)
                })?;
                let (centre, radius) = ([nx / 3, ny / 2, nz / 2], ny / 7);
                format!(
                    "boundary.x-min = {{ type = 'inlet', velocity = [0.03, 0, 0] }}
                     boundary.x-max = {{ type = 'outlet' }}
                     body = [{{ name = 'ball', stl = {{ file = 'ball.stl', scale = {radius}, center = {centre:?} }} }}]"
                )
            }
            _ => {
                let point =
                    |cell: usize| [cell % nx, cell / nx % ny, cell / nx / ny].map(|at| at as f64);
                let scan: Vec<u8> =
                    (0..nx * ny * nz).map(|cell| is_grain(point(cell)).into()).collect();
                fs::write(folder.join("scan.raw"), scan)?;
                "domain.periodic = ['x', 'y', 'z']
                 fluid.acceleration = [1e-6, 0, 0]
                 body = [{ name = 'rock', voxels = { file = 'scan.raw' } }]"
                    .to_owned()
            }
        };
        let text = format!(
            "domain.size = {cells:?}
             domain.cells = {cells:?}
             fluid.viscosity = 0.05
             solver = {{ time-step = 1, storage = '{storage}' }}
             run.time = {steps}
             {rest}"
        );
        let path = folder.join("case.toml");
        fs::write(&path, text)?;
        Ok(path)
    }
}

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let jobs = |(size, input): (Size, Input)| {
        ["f32", "f64"].map(|storage| {
            Job::new("flow", size, input.name(), storage, move |bench| run(bench, input))
        })
    };
    Input::all(device).into_iter().flat_map(jobs).collect()
}

fn run(bench: &mut Bench<'_>, input: Input) -> Result {
    let (device, folder) = (bench.device.clone(), tempfile::tempdir()?);
    let (case, cells) = (
        Case::read(input.write(folder.path(), bench.job().precision)?)?,
        input.cells.iter().product::<usize>(),
    );
    if input.shape == "mesh" {
        let mesh = &folder.path().join("ball.stl");
        let work = Work::build(2 * fs::metadata(mesh)?.len() as usize);
        bench.waited("read_stl", work, || read_stl(mesh))?;
    }
    bench.waited("Solids::new", Work::build(cells), || Solids::new(&device, &case))?;
    let mut flow = Flow::new(&device, &case)?;
    let cell = cell_bytes(flow.simulation().setup());
    bench.waited("Flow::new", Work::build(cells * cell), || Flow::new(&device, &case))?;

    // Whole passes of any fused kernel.
    let steps = input.steps / 3;
    let step = bench.wall(&mut || Ok(flow.advance(steps)?))? / steps as f64;
    let work = Work::stream((2.0 * flow.porosity() * (cells * cell) as f64) as usize);
    bench.report_each("advance", step, 1, work, flow.choices().collision.name());
    bench.waited("totals", Work::stream(cells * cell), || flow.totals())?;
    bench.waited("forces", Work::build(0), || flow.forces())?;
    let points = Vec::from_iter(
        (0..100).map(|at| input.cells.map(|side| side as f64 * (f64::from(at) + 0.5) / 100.0)),
    );
    bench.waited("probe, 100 points", Work::build(800 * cell), || flow.probe(&points))?;

    let (file, mut written) = (&folder.path().join("result"), 0.0);
    for name in ["picture", "write_vtk"] {
        if !bench.wants(name) && !bench.wants("Run") {
            continue;
        }
        let seconds = bench.wall(&mut || match name {
            "picture" => Ok(flow.picture(&Slice::default())?.save(file)?),
            _ => Ok(flow.write_vtk(file)?),
        })?;
        let bytes = fs::read(file)?;
        let plain =
            bench.wall(&mut || Ok(kernelsmith::file::replace(file, |to| to.write_all(&bytes))?))?;
        bench.compare(name, seconds, Kind::Build, ("writing its bytes", plain));
        written += seconds * if name == "picture" { 3.0 } else { 1.0 };
    }
    drop(flow);

    if bench.wants("Run") {
        let seconds = bench.median(&mut || {
            let mut run =
                Run::new(&device, &case, folder.path().join("results"), Existing::Overwrite)?;
            lap(&device, || Ok(run.finish().map(drop)?))
        })?;
        let parts = step * input.steps as f64 + written;
        bench.compare("Run::finish", seconds, Kind::Stream, ("its steps and last files", parts));
    }
    Ok(())
}
