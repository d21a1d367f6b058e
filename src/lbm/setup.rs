//! The description of a flow, and its checks.

use std::sync::Arc;

use super::table::Table;
use super::{
    Boundary, Collision, Dispatch, Geometry, Kernels, Lattice, Layout, Order, Pattern, Sponge,
    Storage, Tile, Velocity, require,
};
use crate::Result;

/// The most cells along one axis.
const MAX_SIDE: usize = 1 << 24;

/// A flow, and how to compute it. Start from [`Setup::new`], and change what differs.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup {
    /// The set of velocities.
    pub lattice: Lattice,
    /// The cells along x, y and z. The last is 1 in two dimensions.
    pub size: [usize; 3],
    /// Above 1/2. The viscosity is a third of the excess, and D3Q7's diffusivity a quarter.
    pub relaxation_time: f64,
    /// The low and high face of each axis; all periodic by default.
    pub faces: [[Boundary; 2]; 3],
    /// The solid cells; none by default.
    pub geometry: Option<Arc<dyn Geometry>>,
    /// The rule on each body of the geometry, from number 1 on; one wall at rest by default.
    pub bodies: Vec<Boundary>,
    /// Whether a domain without inflow gets back, every 240 steps, the mass that curved or moving walls have
    /// leaked. On by default. Turn it off for a body whose velocity is meant to blow or suck.
    pub conserve_mass: bool,
    /// Whether to keep the lists that [`Simulation::forces`](super::Simulation::forces) needs.
    pub measure_forces: bool,
    /// Layers of higher viscosity; none by default.
    pub sponges: Vec<Sponge>,
    /// The body force on a fluid, for each unit of mass.
    pub acceleration: [f64; 3],
    /// The velocity that carries a scalar.
    pub advection: Velocity,

    /// BGK by default.
    pub collision: Collision,
    /// TRT's product of both relaxation times less 1/2. The default, 3/16, puts straight walls exactly halfway.
    pub magic: f64,
    /// Smagorinsky's constant, usually 0.1 to 0.2. The default, 0, turns the model off.
    pub smagorinsky: f64,
    /// Whether to use He and Luo's equilibrium, in which velocity is momentum over the density at
    /// rest. It removes the compressibility error from steady flows. Off by default.
    pub incompressible: bool,

    /// `f32` by default.
    pub storage: Storage,
    /// By default, the fastest that fits the device.
    pub pattern: Option<Pattern>,
    /// Structure of arrays by default.
    pub layout: Layout,
    /// x fastest by default.
    pub order: Order,
    /// The whole domain by default.
    pub dispatch: Dispatch,
    /// The fused pattern's tile. By default it follows from the device and the grid.
    pub tile: Option<Tile>,
    /// Foretells that the flow will be looked at on multiples of this step. The kernels for that then compile
    /// together with the time step, on several threads. By default each compiles when it is first needed.
    pub look_every: Option<u64>,
    /// The most bytes to take on the device. By default, what is free.
    pub memory_limit: Option<u64>,
    /// The most bytes in one buffer. By default, the device's limit.
    pub allocation_limit: Option<u64>,
    /// The library's by default.
    pub kernels: Kernels,
}

impl Setup {
    /// A periodic box of fluid at rest.
    pub fn new(lattice: Lattice, size: [usize; 3], relaxation_time: f64) -> Self {
        Self {
            lattice,
            size,
            relaxation_time,
            faces: std::array::from_fn(|_| [Boundary::Periodic, Boundary::Periodic]),
            geometry: None,
            bodies: vec![Boundary::Wall],
            conserve_mass: true,
            measure_forces: false,
            sponges: Vec::new(),
            acceleration: [0.0; 3],
            advection: Velocity::Uniform([0.0; 3]),
            collision: Collision::Bgk,
            magic: 3.0 / 16.0,
            smagorinsky: 0.0,
            incompressible: false,
            storage: Storage::F32,
            pattern: None,
            layout: Layout::Soa,
            order: Order::X,
            dispatch: Dispatch::Domain,
            tile: None,
            look_every: None,
            memory_limit: None,
            allocation_limit: None,
            kernels: Kernels::LIBRARY,
        }
    }

    pub(super) fn is_periodic(&self, axis: usize) -> bool {
        matches!(self.faces[axis][0], Boundary::Periodic)
    }

    /// Whether any link can be cut.
    pub(super) fn has_walls(&self) -> bool {
        self.geometry.is_some() || !(0..3).all(|axis| self.is_periodic(axis))
    }

    pub(super) fn has_carrier(&self) -> bool {
        matches!(self.advection, Velocity::Field(_))
    }

    /// A fluid's acceleration, or a scalar's uniform velocity.
    pub(super) fn drive(&self, table: &Table) -> [f64; 3] {
        match self.advection {
            Velocity::Uniform(velocity) if table.scalar => velocity,
            _ => self.acceleration,
        }
    }

    pub(super) fn check(&self, table: &Table) -> Result<()> {
        let Self { lattice, size, relaxation_time: tau, magic, smagorinsky, .. } = *self;
        require!(
            size.iter().all(|side| (1..=MAX_SIDE).contains(side)),
            "the grid is {size:?} cells, but each side must have 1 to {MAX_SIDE}"
        );
        require!(
            !table.planar || size[2] == 1,
            "{lattice} has two dimensions, so the grid must be 1 cell deep, not {}",
            size[2]
        );
        require!(
            tau > 0.5 && tau.is_finite(),
            "the relaxation time is {tau}, but must be finite and above 1/2, where the viscosity vanishes"
        );
        require!(
            self.storage == Storage::F64 || (tau as f32 > 0.5 && (tau as f32).is_finite()),
            "the relaxation time {tau} rounds to {} in f32; use f64 storage",
            tau as f32
        );
        require!(magic > 0.0 && magic.is_finite(), "`magic` is {magic}, but must be above 0");
        require!(
            (0.0..=1.0).contains(&smagorinsky),
            "Smagorinsky's constant is {smagorinsky}, but must be from 0 to 1"
        );
        self.check_drive(table)?;
        for sponge in &self.sponges {
            require!(
                sponge.axis < table.dimensions()
                    && sponge.side < 2
                    && sponge.width > 0.0
                    && (0.0..1e6).contains(&sponge.strength),
                "{sponge:?} must name a face, and have a width above 0 and a strength of 0 or more"
            );
        }
        for (axis, faces) in self.faces.iter().enumerate() {
            let letter = ["x", "y", "z"][axis];
            let periodic = faces.each_ref().map(|face| matches!(face, Boundary::Periodic));
            require!(periodic[0] == periodic[1], "only one face along {letter} is periodic");
            require!(
                periodic[0] || axis < table.dimensions(),
                "{lattice} has no faces along z; leave them periodic"
            );
            for (face, side) in faces.iter().zip(["min", "max"]) {
                check_boundary(face, &format!("the face {letter}-{side}"), table)?;
            }
        }
        require!(
            self.bodies.len() < 256,
            "there are {} bodies, but at most 255",
            self.bodies.len()
        );
        for (index, body) in self.bodies.iter().enumerate() {
            let place = format!("body {}", index + 1);
            require!(
                !matches!(body, Boundary::Periodic | Boundary::Slip | Boundary::Outlet { .. }),
                "{place} cannot be {body:?}; only a face can"
            );
            check_boundary(body, &place, table)?;
        }
        Ok(())
    }

    pub(super) fn check_drive(&self, table: &Table) -> Result<()> {
        let lattice = self.lattice;
        table.check_vector(self.acceleration, || "the acceleration".to_owned())?;
        if table.scalar {
            require!(
                self.acceleration == [0.0; 3] && self.smagorinsky == 0.0 && !self.measure_forces,
                "{lattice} carries a scalar, which has no forces or turbulence model; set `advection`"
            );
            table.check_vector(self.drive(table), || "the advection".to_owned())
        } else {
            require!(
                matches!(self.advection, Velocity::Uniform([0.0, 0.0, 0.0])),
                "{lattice} is a fluid, which carries itself; `advection` is for scalars"
            );
            Ok(())
        }
    }
}

fn check_boundary(boundary: &Boundary, place: &str, table: &Table) -> Result<()> {
    require!(
        !table.scalar || !matches!(boundary, Boundary::Velocity { .. } | Boundary::Outlet { .. }),
        "{place} has a rule for fluids; a scalar takes a wall, or its value as `Density`"
    );
    match *boundary {
        Boundary::Velocity { velocity: Velocity::Uniform(velocity), .. } => {
            table.check_vector(velocity, || format!("the velocity of {place}"))
        }
        Boundary::Density(density) | Boundary::Outlet { density, .. } => {
            table.check_density(density, || place.to_owned())
        }
        _ => Ok(()),
    }
}
