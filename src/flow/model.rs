//! A case as a lattice Boltzmann set-up.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use super::case::{Face, FaceKind, Side};
use super::choices::Pace;
use super::geometry::{Census, Dry, Solids, middle};
use super::scales::Scales;
use super::units::Units;
use super::{Case, Choices, Vector, moved, norm, padded};
use crate::lbm::{Boundary, Cell, Plan, Setup, Sponge, Velocity};
use crate::ranks::Ranks;
use crate::{Device, Error, Result};

/// The share of the domain that an outlet's sponge takes by default.
const SPONGE_SHARE: f64 = 0.1;
/// What a sponge adds to the relaxation time at its face.
const SPONGE_STRENGTH: f64 = 0.3;
/// An outlet's memory, in steps for each cell along its axis. That damps the slowest wave critically.
const MEMORY: u64 = 7;

/// All that follows from a case before a grid is allocated.
pub(super) struct Model {
    pub case: Case,
    pub ranks: Ranks,
    /// In this rank's planes, and in those around them.
    pub solids: Arc<Solids>,
    pub census: Census,
    /// Of each body, if that can matter.
    pub dry: Vec<Dry>,
    pub choices: Choices,
    pub units: Units,
}

impl Model {
    /// `pace` is that of the run that is resumed. It is passed over if it does not suit the case, which
    /// must not be blamed for that.
    pub fn new(ranks: &Ranks, device: &Device, case: &Case, pace: Option<Pace>) -> Result<Self> {
        case.check()?;
        refuse_unlike(ranks, "cases", &Case { source: Default::default(), ..case.clone() })?;
        refuse_oversized(ranks, device, case)?;
        let case = &with_open_stream(case);
        let (own, planes) = (share(ranks, case), case.cells()[case.dimensions() - 1]);
        let reach = if ranks.size() == 1 { 0 } else { Plan::REACH };
        let first = own.start + reach * (planes - 1);
        let solids = Solids::in_planes(device, case, first..first + own.len() + 2 * reach)?;
        refuse_unlike(ranks, "meshes", &solids.checksums)?;
        let census = Census::new(case, &solids, own.clone()).of_all(ranks)?;
        if let Some(index) = census.cells.iter().position(|&cells| cells == 0) {
            let problem = format!("\"{}\" covers no cell of the domain", case.bodies[index].name);
            return Err(case.source.blame(&format!("body.{index}"), problem));
        }
        if census.solid() == case.cell_count() {
            return Err(case
                .source
                .blame("body.0", "leaves no fluid in the domain; are its scale and place right?"));
        }
        let scales = Scales::new(case, &solids, &census)?;
        let mut choices =
            Choices::new(case, &scales, pace).or_else(|_| Choices::new(case, &scales, None))?;
        choices.notes.extend_from_slice(solids.notes());
        let units = Units::new(case, choices.time_step, scales.datum);
        let can_drift = case.pressures().next().is_none()
            && case.bodies.iter().any(|body| body.voxels.is_none());
        let dry = match !case.bodies.is_empty() && (units.is_heavy() || can_drift) {
            true => Dry::of_bodies(ranks, case, &solids, own)?,
            false => vec![Dry::default(); case.bodies.len()],
        };
        Ok(Self {
            case: case.clone(),
            ranks: ranks.clone(),
            solids: solids.into(),
            census,
            dry,
            choices,
            units,
        })
    }

    pub fn cells(&self) -> u64 {
        self.case.cell_count()
    }

    pub fn porosity(&self) -> f64 {
        1.0 - self.census.solid() as f64 / self.cells() as f64
    }

    pub fn setup(&self) -> Setup {
        let Self { case, choices, units, .. } = self;
        let mut setup = Setup::new(choices.lattice, case.cells(), choices.relaxation_time);
        (setup.collision, setup.smagorinsky) = (choices.collision, choices.smagorinsky);
        (setup.storage, setup.pattern, setup.incompressible) =
            (choices.storage, case.solver.pattern, true);
        setup.acceleration = units.lattice_velocity(case.drive()).map(|part| part * units.time);
        for axis in (0..3).filter(|&axis| !case.is_periodic(axis)) {
            setup.faces[axis] = [Boundary::Wall, Boundary::Wall];
        }
        for (&side, face) in &case.boundary {
            setup.faces[side.axis()][side.end()] = self.boundary(side, face);
            setup.sponges.extend(self.sponge(side, face).or(self.lining(side, face)));
        }
        if !case.bodies.is_empty() {
            setup.bodies = (0..case.bodies.len()).map(|body| self.surface(body)).collect();
            setup.geometry = Some(self.solids.clone());
            setup.measure_forces = true;
        }
        setup
    }

    /// The steps over which a face's velocity rises.
    pub fn ramp(&self, face: &Face) -> u64 {
        let default = if face.kind == FaceKind::Inlet { self.choices.pace.ramp } else { 0 };
        face.ramp.map_or(default, |seconds| (seconds / self.units.time).round() as u64)
    }

    fn boundary(&self, side: Side, face: &Face) -> Boundary {
        let cells = self.case.cells();
        // The lattice holds a pressure at the outermost cell centres. In an empty channel it falls evenly to there.
        let drop = self
            .case
            .pressure_drop(side.axis())
            .filter(|_| self.case.bodies.is_empty())
            .unwrap_or(0.0);
        let half_cell = side.inward() * drop / (2 * cells[side.axis()]) as f64;
        let density = self.units.lattice_density(face.pressure.unwrap_or(0.0) - half_cell);
        let (peak, zeros) =
            (self.units.lattice_velocity(padded(&face.velocity)), self.case.profile_zeros(side));
        let profile = move |position: Vector| {
            let parabola = |axis: usize| match (position[axis] / cells[axis] as f64, zeros[axis]) {
                (at, [true, true]) => 4.0 * at * (1.0 - at),
                (at, [true, false]) => at * (2.0 - at),
                (at, [false, true]) => 1.0 - at * at,
                _ => 1.0,
            };
            peak.map(|part| part * parabola(0) * parabola(1) * parabola(2))
        };
        match face.kind {
            FaceKind::Slip => Boundary::Slip,
            FaceKind::Pressure => Boundary::Density(density),
            FaceKind::Outlet => {
                Boundary::Outlet { density, memory: MEMORY * cells[side.axis()] as u64 }
            }
            FaceKind::Wall if peak == [0.0; 3] => Boundary::Wall,
            _ if zeros == [[false; 2]; 3] => {
                Boundary::Velocity { velocity: Velocity::Uniform(peak), ramp: self.ramp(face) }
            }
            _ => Boundary::Velocity { velocity: Velocity::field(profile), ramp: self.ramp(face) },
        }
    }

    /// By default there is one only where eddies are to be expected, and it keeps clear of the bodies.
    fn sponge(&self, side: Side, face: &Face) -> Option<Sponge> {
        let (axis, bodies) = (side.axis(), 0..self.case.bodies.len());
        let cells = self.case.cells()[axis] as f64;
        let has_eddies =
            self.choices.inertial && !bodies.is_empty() || self.choices.smagorinsky > 0.0;
        let clearances = bodies.map(|body| {
            (self.solids.visible(body)[side.end()][axis] - cells * side.end() as f64).abs()
        });
        let default = clearances.fold(SPONGE_SHARE * cells, f64::min) * f64::from(has_eddies);
        let width = face.sponge.map_or(default, |metres| metres / self.units.length);
        (face.kind == FaceKind::Outlet && width >= 1.0).then_some(Sponge {
            axis,
            side: side.end(),
            width,
            strength: SPONGE_STRENGTH,
        })
    }

    /// More viscosity in the one layer of cells beside a face that slides too fast for the grid.
    fn lining(&self, side: Side, face: &Face) -> Option<Sponge> {
        let mut along = self.units.lattice_velocity(padded(&face.velocity));
        along[side.axis()] = 0.0;
        let missing = 0.5 + 3.0 * norm(along) / self.choices.calm - self.choices.relaxation_time;
        // At the first cell's centre, a sponge of this width has 4/9 of its strength.
        (missing > 0.0).then_some(Sponge {
            axis: side.axis(),
            side: side.end(),
            width: 1.5,
            strength: missing * 9.0 / 4.0,
        })
    }

    fn surface(&self, body: usize) -> Boundary {
        let (case, units, centre) = (&self.case, self.units, middle(self.solids.bounds[body]));
        let body = &case.bodies[body];
        if !body.moves() {
            return Boundary::Wall;
        }
        // A periodic image turns about its own middle.
        let periods: Vector = std::array::from_fn(|axis| {
            if case.is_periodic(axis) { case.cells()[axis] as f64 } else { 0.0 }
        });
        let nearest = |offset: f64, period: f64| {
            if period > 0.0 { offset - period * (offset / period).round() } else { offset }
        };
        let motion = body.motion();
        let velocity = Velocity::field(move |position| {
            let offset = moved(position, -1.0, centre);
            units.lattice_velocity(motion(std::array::from_fn(|axis| {
                units.length * nearest(offset[axis], periods[axis])
            })))
        });
        Boundary::Velocity { velocity, ramp: 0 }
    }

    /// The state of each cell at the start, unless all are at rest at the density 1.
    pub fn initial(&self) -> Option<impl Fn(Vector) -> Cell + Sync> {
        let (case, units, cells) = (&self.case, self.units, self.case.cells());
        let velocity: Vec<_> =
            case.initial.velocity.iter().map(|it| it.tabulated(cells, units.length)).collect();
        let pressure = case.initial.pressure.as_ref().map(|it| it.tabulated(cells, units.length));
        let drops: Vector = std::array::from_fn(|axis| case.pressure_drop(axis).unwrap_or(0.0));

        let is_needed = !velocity.is_empty() || pressure.is_some() || drops != [0.0; 3];
        let depth = if case.dimensions() == 3 { units.length } else { 0.0 };
        is_needed.then_some(move |position: Vector| {
            let point =
                [position[0] * units.length, position[1] * units.length, position[2] * depth];
            let pressure = match &pressure {
                Some(formula) => formula.at(point) - units.hydrostatic(position),
                None => {
                    units.datum
                        + (0..3)
                            .map(|axis| drops[axis] * (0.5 - position[axis] / cells[axis] as f64))
                            .sum::<f64>()
                }
            };
            let velocity =
                std::array::from_fn(|axis| velocity.get(axis).map_or(0.0, |part| part.at(point)));
            Cell {
                density: units.lattice_density(pressure),
                velocity: units.lattice_velocity(velocity),
            }
        })
    }
}

/// From rest, a stream would leave through open sides for many passages. So it starts at the inlet's velocity.
fn with_open_stream(case: &Case) -> Case {
    let mut started = case.clone();
    if let [(side, velocity)] = case.inlets().collect::<Vec<_>>()[..]
        && case.initial.velocity.is_empty()
        && (case.boundary[&side].ramp, case.profile_zeros(side)) == (None, [[false; 2]; 3])
    {
        let open = case.boundary.iter().filter(|(_, face)| face.kind.is_open());
        let is_opposite: Vec<bool> = open.map(|(other, _)| other.axis() == side.axis()).collect();
        if is_opposite.contains(&true) && is_opposite.contains(&false) {
            started.initial.velocity =
                velocity[..case.dimensions()].iter().map(|&part| part.into()).collect();
        }
    }
    started
}

/// Blames a key for what the lattice finds wrong with the set-up.
pub(super) fn blaming<'a>(case: &'a Case, key: &'a str) -> impl Fn(Error) -> Error + 'a {
    move |error| match error {
        Error::Invalid(problem) => case.source.blame(key, format_args!("cannot be met: {problem}")),
        other => other,
    }
}

/// The planes across the last axis that this rank owns.
pub(super) fn share(ranks: &Ranks, case: &Case) -> Range<usize> {
    Plan::share(case.cells()[case.dimensions() - 1], ranks.rank(), ranks.size())
}

/// Each rank reads the files for itself, and one may have found a stale copy.
fn refuse_unlike(ranks: &Ranks, things: &str, content: &dyn Debug) -> Result<()> {
    let checksum = crc32fast::hash(format!("{content:?}").as_bytes());
    ranks.check_alike(things, format_args!("the checksum {checksum:08x}"))
}

/// Refuses a grid that cannot fit, before any time is spent on its bodies.
fn refuse_oversized(ranks: &Ranks, device: &Device, case: &Case) -> Result<()> {
    let mut setup = Setup::new(Choices::lattice(case), case.cells(), 1.0);
    setup.storage = case.solver.storage.unwrap_or(setup.storage);
    Plan::across(ranks, device, &setup).map(drop).map_err(blaming(case, "domain.cells"))
}
