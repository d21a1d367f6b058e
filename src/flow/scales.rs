//! The speed, length and pressure to expect of a case, before it has run.

use super::case::{FaceKind, Rotation};
use super::geometry::{Census, Solids};
use super::{Case, Vector, longest_axis, norm, padded};
use crate::Result;

/// The wall stress of a turbulent channel, as a share of the density times the squared speed.
const FRICTION: f64 = 0.0015;
/// The default Mach number leaves room for a flow to pass a body this much faster than it came.
const ALLOWANCE: f64 = 1.5;
/// The most points along each axis at which an initial field is sampled.
const SAMPLES: usize = 47;

/// In SI units.
pub(super) struct Scales {
    pub speed: f64,
    /// The highest speed of a wall or a body's surface.
    pub sliding: f64,
    /// That of the Reynolds number.
    pub length: f64,
    /// The spread of the pressures that the case sets, or needs to push its inflow through,
    pub pressure: f64,
    /// and the pressure of the lattice's density 1.
    pub datum: f64,
}

impl Scales {
    pub fn new(case: &Case, solids: &Solids, census: &Census) -> Result<Self> {
        let (initial_speed, initial_pressures) = sample_initial(case)?;
        let faces: Vec<f64> = case.pressures().collect();
        let [low, high] = extremes(&[&faces[..], &initial_pressures].concat());
        let datum = extremes(if faces.is_empty() { &initial_pressures } else { &faces });
        let sliding = sliding_speed(case, solids);
        let inlets = case.boundary.values().map(|face| norm(padded(&face.velocity)));
        let speeds = [
            initial_speed,
            sliding,
            inlets.fold(0.0, f64::max),
            throat_speed(case, census),
            driven_speed(case, census),
        ];
        let length = match case.bodies.first() {
            None => gaps(case).fold(extremes(&case.domain.size)[1], f64::min),
            Some(body) if body.voxels.is_some() => 4.0 * hydraulic_radius(case, census),
            Some(_) => width(case, solids, 0),
        };
        Ok(Self {
            speed: case.solver.speed.unwrap_or(extremes(&speeds)[1]),
            sliding,
            length: case.coefficients.length.unwrap_or(length),
            pressure: high - low + friction_pressure(case, census),
            datum: datum[0].midpoint(datum[1]),
        })
    }
}

/// The least and the greatest, or zeros.
fn extremes(values: &[f64]) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0))
}

/// A body's least width across the stream.
pub(super) fn width(case: &Case, solids: &Solids, body: usize) -> f64 {
    let [low, high] = solids.visible(body);
    let across = (0..case.dimensions()).filter(|&axis| axis != longest_axis(case.stream()));
    case.spacing()
        * across.map(|axis| high[axis] - low[axis]).fold(f64::INFINITY, f64::min).max(1.0)
}

/// The highest speed of the initial field, and some of its pressures.
fn sample_initial(case: &Case) -> Result<(f64, Vec<f64>)> {
    let (initial, mut speed, mut pressures) = (&case.initial, 0.0f64, Vec::new());
    let counts = case.cells().map(|cells| cells.min(SAMPLES));
    for index in 0..counts.iter().product::<usize>() {
        let sample =
            [index % counts[0], index / counts[0] % counts[1], index / counts[0] / counts[1]];
        let centre = |axis: usize| (sample[axis] * case.cells()[axis] / counts[axis]) as f64 + 0.5;
        let point: Vector = std::array::from_fn(|axis| {
            if axis < case.dimensions() { centre(axis) * case.spacing() } else { 0.0 }
        });
        let finite = |key: &str, value: f64| match value.abs() < 1e30 {
            true => Ok(value),
            false => Err(case.source.blame(
                key,
                format_args!("is {value:e} at {}", super::text::list(&point[..case.dimensions()])),
            )),
        };
        let square: f64 = initial.velocity.iter().map(|part| part.at(point).powi(2)).sum();
        speed = speed.max(finite("initial.velocity", square.sqrt())?);
        pressures.extend(
            initial
                .pressure
                .as_ref()
                .map(|it| finite("initial.pressure", it.at(point)))
                .transpose()?,
        );
    }
    Ok((speed, pressures))
}

fn sliding_speed(case: &Case, solids: &Solids) -> f64 {
    let walls = case.boundary.values().filter(|face| face.kind == FaceKind::Wall);
    let bodies = case.bodies.iter().enumerate().map(|(index, body)| {
        let ([low, high], spin) = (solids.visible(index), Rotation::vector(body.angular_velocity));
        let arms = (0..case.dimensions()).filter(|&axis| spin[axis].abs() < norm(spin));
        let arm = arms.map(|axis| (high[axis] - low[axis]) / 2.0).fold(0.0, f64::max);
        norm(padded(&body.velocity)) + norm(spin) * arm * case.spacing()
    });
    walls.map(|face| norm(padded(&face.velocity))).chain(bodies).fold(0.0, f64::max)
}

/// What the inflow must reach in the narrowest section, less the allowance.
fn throat_speed(case: &Case, census: &Census) -> f64 {
    let section = case.cell_count() as f64 / census.blocked.len() as f64;
    let open =
        census.blocked.iter().map(|&blocked| section - blocked as f64).filter(|&open| open > 0.0);
    case.inflow().map_or(0.0, norm) * section / open.fold(section, f64::min) / ALLOWANCE
}

/// The distances between the walls that the fluid sticks to. A slip face mirrors the wall opposite.
fn gaps(case: &Case) -> impl Iterator<Item = f64> {
    (0..case.dimensions()).filter_map(|axis| {
        let walls = case.faces(axis)?.iter().filter(|face| face.kind == FaceKind::Wall).count();
        (walls > 0).then(|| case.domain.size[axis] * 2.0 / walls as f64)
    })
}

/// The fluid's volume over the area that holds it back.
fn hydraulic_radius(case: &Case, census: &Census) -> f64 {
    let cells = case.cell_count() as f64;
    let walls: f64 = gaps(case).map(|gap| 2.0 * cells * case.spacing() / gap).sum();
    case.spacing() * (cells - census.solid() as f64) / (census.faces as f64 + walls)
}

/// What friction sets against the inflow. The lattice builds that up by compression, which spreads slowly
/// along a narrow channel. So for a short run it counts as if the inflow crossed the domain in that time.
fn friction_pressure(case: &Case, census: &Census) -> f64 {
    // A steady state does not depend on the way there.
    let (Some(inflow), Some(time), None) = (case.inflow(), case.run.time, case.run.steady) else {
        return 0.0;
    };
    let length = case.domain.size[longest_axis(inflow)];
    let rate = 3.0 * case.fluid.viscosity / hydraulic_radius(case, census).powi(2);
    case.density() * rate * length * norm(inflow).max(length / time)
}

/// What a body force or a difference of pressures can bring about: the least of several bounds.
fn driven_speed(case: &Case, census: &Census) -> f64 {
    let [low, high] = extremes(&case.pressures().collect::<Vec<_>>());
    let longest = extremes(&case.domain.size)[1];
    let drive = norm(case.total_drive()).max((high - low) / case.density() / longest);
    if drive == 0.0 {
        return 0.0;
    }
    let (viscosity, radius) = (case.fluid.viscosity, hydraulic_radius(case, census));
    let channel = drive
        / (8.0 * viscosity * gaps(case).map(|gap| gap.powi(-2)).fold(0.0, |sum, it| sum + it));
    let pores = 2.0 * drive * radius * radius / viscosity;
    // The bodies' drag coefficients are taken to be at least a quarter.
    let frontal: u64 = (0..case.bodies.len()).map(|body| census.frontal(body)).sum();
    let cells = case.cell_count() as f64;
    let form = (8.0 * drive * case.spacing() * cells / frontal as f64).sqrt();
    let free_fall = drive * case.run.time.unwrap_or(f64::INFINITY);
    extremes(&[channel, pores, form, (drive * radius / FRICTION).sqrt(), free_fall])[0]
}
