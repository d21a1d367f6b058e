//! Small flows of odd sizes that between them use every rule, and their comparison with the reference.

use std::sync::Arc;

use kernelsmith::lbm::{
    Boundary, Cell, Collision, Lattice, Pattern, Plan, Setup, Simulation, Sponge, Storage, Surface,
    Tile, Velocity,
};
use kernelsmith::{BackendKind, Device, Result};

use super::reference::Reference;

/// Past an update of the outlets, and no multiple of any pass.
pub const STEPS: u64 = 29;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    /// No boundary at all.
    Periodic,
    /// A lid, scattered solid cells, a body force and the turbulence model; periodic along the last axis.
    Cavity,
    /// A ramped inlet with a profile, an outlet behind a sponge, slip faces, a density face, and a
    /// spinning ball with a curved wall.
    Tunnel,
}

impl Flow {
    pub const ALL: [Self; 3] = [Self::Periodic, Self::Cavity, Self::Tunnel];

    pub fn setup(self, lattice: Lattice, collision: Collision, storage: Storage) -> Setup {
        let (planar, scalar) = (lattice == Lattice::D2Q9, lattice == Lattice::D3Q7);
        let mut setup = Setup::new(lattice, if planar { [37, 23, 1] } else { [13, 7, 11] }, 0.62);
        (setup.collision, setup.storage) = (collision, storage);
        let (last, deep) = if planar { (1, 0.0) } else { (2, 1.0) };
        let scattered = |[x, y, z]: [usize; 3]| {
            [1, 2].get((x * 7 + y * y * 3 + z * 5) % 23).map_or(0, |&body| body)
        };
        let ball =
            move |[x, y, z]: [f64; 3]| (x - 5.3).hypot(y - 2.1).hypot(deep * (z - 5.4)) < 2.7;
        match (self, scalar) {
            (Self::Periodic, false) => {}
            (Self::Periodic, true) => setup.advection = Velocity::Uniform([0.05, -0.02, 0.03]),
            (Self::Cavity, false) => {
                setup.faces[..last].fill([Boundary::Wall, Boundary::Wall]);
                setup.faces[0][1] = Boundary::moving([0.0, 0.06, 0.02 * deep]);
                setup.geometry = Some(Arc::new(scattered));
                setup.bodies = vec![Boundary::Wall; 2];
                setup.acceleration = [2e-4, -1e-4, 3e-4 * deep];
                setup.smagorinsky = 0.3;
            }
            (Self::Cavity, true) => {
                setup.faces[0] = [Boundary::Density(1.2), Boundary::Wall];
                setup.geometry = Some(Arc::new(scattered));
                setup.bodies = vec![Boundary::Wall, Boundary::Density(0.9)];
                setup.advection =
                    Velocity::field(|[x, y, z]| [0.05 * y.sin(), 0.04 * z.cos(), 0.003 * x]);
            }
            (Self::Tunnel, _) => {
                setup.faces[1] = [Boundary::Slip, Boundary::Slip];
                setup.faces[last] = [Boundary::Slip, Boundary::Density(1.004)];
                setup.geometry = Some(Arc::new(Surface(ball)));
                setup.sponges = vec![Sponge { axis: 0, side: 1, width: 4.0, strength: 0.3 }];
                if !scalar {
                    let inlet =
                        Velocity::field(move |[_, y, z]| [0.03 + 0.001 * y, 0.0, 0.001 * z * deep]);
                    let spin =
                        Velocity::field(|[x, y, _]| [0.01 * (y - 2.1), -0.01 * (x - 5.3), 0.0]);
                    let outlet = Boundary::Outlet { density: 0.998, memory: 60 };
                    setup.faces[0] = [Boundary::Velocity { velocity: inlet, ramp: 20 }, outlet];
                    setup.bodies = vec![Boundary::Velocity { velocity: spin, ramp: 0 }];
                    setup.incompressible = true;
                }
            }
        }
        setup
    }
}

/// A spinning ball with a curved wall, in a periodic box whose fluid a force drives.
pub fn leaky(lattice: Lattice, collision: Collision, storage: Storage) -> Setup {
    let mut setup = Flow::Tunnel.setup(lattice, collision, storage);
    setup.faces.fill([Boundary::Periodic, Boundary::Periodic]);
    (setup.sponges, setup.incompressible) = (Vec::new(), false);
    setup.acceleration = [4e-5, 1e-5, 0.0];
    setup
}

/// The setup with buffers so small that it takes three slabs or more.
pub fn in_slabs(device: &Device, setup: &Setup) -> Result<Setup> {
    let mut cut = setup.clone();
    let mut limit = Plan::new(device, setup)?.bytes;
    while Plan::new(device, &cut)?.slabs() < 3 {
        limit -= limit / 50;
        cut.allocation_limit = Some(limit);
    }
    Ok(cut)
}

/// A tile so small that these grids need several along each axis.
pub fn small_tile(lattice: Lattice, steps: usize, double_buffered: bool) -> Tile {
    let height = if lattice == Lattice::D2Q9 { 1 } else { 2 * steps + 3 };
    Tile {
        steps,
        width: 2 * steps + 6,
        height,
        depth: Some(5),
        double_buffered,
        racks: double_buffered,
        smooth_loop: false,
    }
}

/// A start with no symmetry.
pub fn ripples(lattice: Lattice) -> impl Fn([f64; 3]) -> Cell + Copy + Sync {
    let deep = f64::from(lattice != Lattice::D2Q9);
    move |[x, y, z]| Cell {
        density: 1.0 + 0.01 * (0.9 * x + 0.4 * y - 0.7 * z).sin(),
        velocity: [
            0.03 * (0.8 * y + z).cos(),
            0.02 * (0.5 * x - z).sin(),
            0.02 * deep * (x + 0.3 * y).cos(),
        ],
    }
}

pub fn started(device: &Device, setup: &Setup) -> Result<Simulation> {
    let mut simulation = Simulation::new(device, setup.clone())?;
    simulation.initialize(ripples(setup.lattice))?;
    Ok(simulation)
}

/// Whether each new variant costs a compilation.
pub fn compiles(device: &Device) -> bool {
    device.info().backend != BackendKind::Host
}

/// Whether the device can run a setup at all.
pub fn runs(device: &Device, setup: &Setup) -> bool {
    (device.info().f64 || setup.storage != Storage::F64)
        && (compiles(device) || setup.pattern != Some(Pattern::Fused))
}

/// The most by which rounding moves a density or a velocity in these flows.
pub fn rounding(setup: &Setup) -> f64 {
    // A scalar is stored whole, and a fluid as its small difference from rest.
    let scale = if setup.lattice == Lattice::D3Q7 { 40.0 } else { 1.0 };
    scale
        * match setup.storage {
            Storage::F16 => 2e-4,
            Storage::F32 => 2e-7,
            Storage::F64 => 2e-14,
        }
}

/// The reference after [`STEPS`].
pub fn expected(setup: &Setup) -> Reference {
    let mut reference = Reference::new(setup, ripples(setup.lattice));
    reference.advance(STEPS);
    reference
}

#[track_caller]
pub fn assert_matches(simulation: &Simulation, reference: &Reference) {
    let (fields, tolerance) = (simulation.fields().unwrap(), rounding(simulation.setup()));
    for (index, flow) in reference.flows().into_iter().enumerate() {
        assert_eq!(fields.solid[index], flow.is_none(), "cell {index} of {simulation:?}");
        let Some(flow) = flow else { continue };
        let found = Cell { density: fields.density[index], velocity: fields.velocity[index] };
        let close = |a: f64, b: f64| (a - b).abs() <= tolerance;
        assert!(
            close(found.density, flow.density)
                && (0..3).all(|a| close(found.velocity[a], flow.velocity[a])),
            "cell {index} of {simulation:?} has {found:?} in place of {flow:?}"
        );
    }
}

/// Runs a setup, and holds it against `reference`.
#[track_caller]
pub fn check(device: &Device, setup: &Setup, reference: &Reference) -> Result<()> {
    if runs(device, setup) {
        let mut simulation = started(device, setup)?;
        simulation.advance(STEPS)?;
        assert_matches(&simulation, reference);
    }
    Ok(())
}
