//! The validation cases at full size, and the speeds of voxelising and of a whole run.
//!
//! `cargo bench --bench flow -- [NAME[:CELLS]]...` takes the names of example cases, with fewer cells along
//! x if you like, and `voxelise` and `tunnel`. Without any, it runs all. They are sized for a large GPU.

#[path = "../tests/flow/meshes.rs"]
mod meshes;
#[path = "../tests/flow/published.rs"]
mod published;

use std::time::Instant;

use kernelsmith::flow::case::Stl;
use kernelsmith::flow::{Case, Existing, Flow, Run, Solids};
use kernelsmith::{Device, Result};

const ALL: &str =
    "cylinder-2d-1 cylinder-2d-2 cylinder-3d-1z taylor-green duct sphere cavity voxelise tunnel";

/// Hold its speed against `kernelsmith bench lbm --size 256 --collision regularized`.
const TUNNEL: &str = r#"
domain = { size = [2, 1, 1], cells = [512, 256, 256] }
fluid.viscosity = 5e-4
boundary.x-min = { type = "inlet", velocity = [1, 0, 0] }
boundary.x-max = { type = "outlet" }
body = [{ name = "ball", sphere = { center = [0.5, 0.5, 0.5], radius = 0.1 } }]
slice = [{ field = "speed" }]
output = { forces = { steps = 100 }, pictures = { steps = 5000 }, fields = false }
solver.time-step = 2e-4
run.time = 2
"#;

fn main() -> Result<()> {
    let device = Device::best()?;
    let mut names: Vec<String> =
        std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    if names.is_empty() {
        names = ALL.split(' ').map(String::from).collect();
    }
    println!("on {device}");
    for word in &names {
        let (name, cells) = word
            .split_once(':')
            .map_or((&word[..], None), |(name, cells)| (name, cells.parse().ok()));
        let resize = |case: &mut Case| {
            let full = case.domain.cells[0];
            case.domain
                .cells
                .iter_mut()
                .for_each(|side| *side = *side * cells.unwrap_or(full) / full);
        };
        let start = Instant::now();
        match name {
            "voxelise" => voxelise(&device, cells.unwrap_or(512))?,
            "tunnel" => tunnel(&device, resize)?,
            _ => {
                for figure in published::measure(&device, name, resize)? {
                    let published::Figure { name, found, published } = figure;
                    println!(
                        "{word}: {name} {found:.6} against {published:.6?}: {:+.2}%",
                        figure.miss()
                    );
                }
            }
        }
        println!("{word} took {:.1} s", start.elapsed().as_secs_f64());
    }
    Ok(())
}

/// A million triangles that fill most of the grid, from memory to the solid cells on the host.
fn voxelise(device: &Device, side: usize) -> Result<()> {
    let stl = Stl {
        triangles: Some(meshes::sphere(500).into()),
        scale: Some(0.48 * side as f64),
        ..Stl::default()
    };
    let case = meshes::case_with(side, stl);
    for _ in 0..2 {
        let start = Instant::now();
        Solids::new(device, &case)?;
        println!("voxelise: the cells and the tree in {:.3} s", start.elapsed().as_secs_f64());
    }
    let start = Instant::now();
    let solid = 1.0 - Flow::new(device, &case)?.porosity();
    let miss = 100.0 * (solid / (4.0 / 3.0 * std::f64::consts::PI * 0.48f64.powi(3)) - 1.0);
    println!(
        "voxelise: a whole set-up in {:.2} s; the volume is {miss:+.3}% off",
        start.elapsed().as_secs_f64()
    );
    Ok(())
}

fn tunnel(device: &Device, resize: impl Fn(&mut Case)) -> Result<()> {
    let (mut case, folder): (Case, _) =
        (TUNNEL.parse()?, tempfile::tempdir().expect("a temporary folder"));
    resize(&mut case);
    let summary = Run::new(device, &case, folder.path(), Existing::Refuse)?.finish()?;
    println!(
        "tunnel: {}, {:.0} million updates a second",
        summary.choices.collision, summary.mlups
    );
    Ok(())
}
