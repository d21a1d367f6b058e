//! The solver's choice of time step, collision and turbulence model.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Case;
use super::scales::Scales;
use super::text::short;
use crate::Result;
use crate::lbm::{Collision, Lattice, Storage};

/// The lattice's speed of sound, in cells a step.
pub(super) const SOUND: f64 = 0.577_350_269_189_625_8;
/// Of the expected speed. The error of compressibility grows with its square.
const MACH: f64 = 0.1;
/// Beyond this, the lattice lags behind the viscous flow that it stands for.
const MAX_RELAXATION_TIME: f64 = 1.0;
/// Below this, the viscosity is lost in the rounding of `f32`.
const MIN_RELAXATION_TIME: f64 = 0.500_001;
/// The most by which the lattice's density may vary to carry the pressures that a case sets.
const MAX_COMPRESSION: f64 = 0.1;
/// Up to this Reynolds number of a cell, TRT is stable, and its exact walls matter most.
const VISCOUS: f64 = 2.0;
/// Beyond this one, the grid misses the smallest eddies and the boundary layers.
const RESOLVED: f64 = 30.0;
/// Beside a wall that slides, the lattice has a mode that alternates from cell to cell and from step to
/// step. It grows beyond these Reynolds numbers of a cell: with the regularised collision, and with others.
const SLIDING: [f64; 2] = [5.0, 12.0];
/// Up to this one, BGK is stable in the rest of the flow.
const BGK_STABLE: f64 = 20.0;
/// A flow without bodies stays laminar up to this Reynolds number.
const LAMINAR: f64 = 2000.0;
/// Smagorinsky's constant, and the most that it is raised to.
const SMAGORINSKY: [f64; 2] = [0.12, 0.2];
/// Beyond this Reynolds number of a cell, the regularised collision lets ripples grow in a uniform stream.
/// The constant is raised to hold them down, and reaches its most at twice this.
const RIPPLING: f64 = 80.0;
/// Passes over memory end on the multiples of this step, so looking at the flow there costs least.
const ROUND: f64 = 24.0;
/// The records of forces in a long run, by default.
const RECORDS: f64 = 5000.0;
const MAX_STEPS: f64 = 1e12;

/// The choices that depend on the length of the run. A resumed run keeps them, so that it may be longer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pace {
    pub speed: f64,
    pub time_step: f64,
    /// The default steps of an inlet's ramp,
    pub ramp: u64,
    /// and between records.
    pub interval: u64,
}

/// How a case is computed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Choices {
    /// In seconds.
    pub time_step: f64,
    /// The steps until the run ends, unless it is steady sooner.
    #[serde(rename = "planned_steps")]
    pub steps: u64,
    /// The speed that is expected.
    pub speed: f64,
    /// That speed over the lattice's speed of sound.
    pub mach: f64,
    /// In steps.
    pub relaxation_time: f64,
    /// Of the reference speed or else that one, and of the first body's width or else the domain's.
    pub reynolds: f64,
    /// The set of velocities.
    #[serde(serialize_with = "by_name")]
    pub lattice: Lattice,
    /// How populations relax.
    #[serde(serialize_with = "by_name")]
    pub collision: Collision,
    /// The constant of the turbulence model; 0 if there is none.
    pub smagorinsky: f64,
    /// The numbers in memory.
    #[serde(serialize_with = "by_name")]
    pub storage: Storage,
    /// What a user should know about the set-up.
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) pace: Pace,
    /// Whether eddies can live long enough to reach an outlet.
    #[serde(skip)]
    pub(super) inertial: bool,
    /// The highest Reynolds number of a cell beside a face along which fluid is moved.
    #[serde(skip)]
    pub(super) calm: f64,
}

fn by_name<S: Serializer>(value: &impl fmt::Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

/// The time at which a run ends. One that waits to be steady gets ten viscous times, or 1,000 passages.
fn end_time(case: &Case, speed: f64) -> f64 {
    let longest = case.domain.size.iter().copied().fold(0.0, f64::max);
    case.run
        .time
        .unwrap_or((10.0 * longest * longest / case.fluid.viscosity).min(1000.0 * longest / speed))
}

impl Pace {
    /// Whether [`Self::new`] could have given it.
    pub fn is_sound(&self) -> bool {
        (0.0..f64::INFINITY).contains(&self.speed)
            && self.time_step > 0.0
            && self.time_step.is_finite()
            && self.ramp <= MAX_STEPS as u64
            && (1..=MAX_STEPS as u64).contains(&self.interval)
    }

    fn new(case: &Case, scales: &Scales) -> Result<Self> {
        let (solver, spacing, speed) = (&case.solver, case.spacing(), scales.speed);
        if !speed.is_finite() {
            return Err(case.source.blame("run", "needs a `time`, as nothing holds the flow back"));
        }
        let viscous = |tau: f64| (tau - 0.5) / 3.0 * spacing * spacing / case.fluid.viscosity;
        let longest = (solver.mach.unwrap_or(MACH) * SOUND * spacing / speed)
            .min(viscous(MAX_RELAXATION_TIME))
            .min(spacing * SOUND * (MAX_COMPRESSION * case.density() / scales.pressure).sqrt());
        let end = end_time(case, speed);
        let dividing = end / (ROUND * (end / longest / ROUND - 1e-9).ceil().max(1.0));
        let time_step =
            solver.time_step.or(solver.relaxation_time.map(viscous)).unwrap_or(dividing);

        let steps = end / time_step;
        // Sound crosses the domain four times.
        let gentle =
            (4.0 * case.cells().into_iter().max().unwrap_or(1) as f64 / SOUND).min(steps / 10.0);
        let records = if case.run.time.is_some() { steps / RECORDS } else { 0.0 };
        Ok(Self {
            speed,
            time_step,
            ramp: if case.initial.velocity.is_empty() { gentle as u64 } else { 0 },
            interval: (ROUND * (records / ROUND).ceil().max(2.0)) as u64,
        })
    }
}

impl Choices {
    pub(super) fn lattice(case: &Case) -> Lattice {
        case.solver.lattice.unwrap_or(if case.dimensions() == 2 {
            Lattice::D2Q9
        } else {
            Lattice::D3Q19
        })
    }

    /// A JSON object with these keys added, and with further notes after these.
    pub(super) fn join(&self, mut object: Value, notes: &[String]) -> Value {
        for (key, value) in json!(self).as_object().into_iter().flatten() {
            object[key] = value.clone();
        }
        object["notes"] = json!([&self.notes, notes].concat());
        object
    }

    /// `pace` is that of the run that is resumed.
    pub(super) fn new(case: &Case, scales: &Scales, pace: Option<Pace>) -> Result<Self> {
        let pace = pace.map_or_else(|| Pace::new(case, scales), Ok)?;
        let (Pace { speed, time_step, .. }, solver) = (pace, &case.solver);
        let (spacing, viscosity, mut notes) = (case.spacing(), case.fluid.viscosity, Vec::new());
        let (steps, mach) = (
            (end_time(case, speed) / time_step).round().max(1.0),
            speed * time_step / spacing / SOUND,
        );
        if steps > MAX_STEPS {
            let problem =
                format!("takes {} steps of {} s, but at most 1e12", short(steps), short(time_step));
            return Err(case.source.blame("run.time", problem));
        }
        if mach > 0.7 {
            let key = if solver.time_step.is_some() {
                "solver.time-step"
            } else {
                "solver.relaxation-time"
            };
            let problem = format!(
                "makes {} m/s Mach {} on the lattice; aim below 0.3",
                short(speed),
                short(mach)
            );
            return Err(case.source.blame(key, problem));
        }

        let reynolds = case.reference_speed().unwrap_or(speed) * scales.length / viscosity;
        let of_cell = speed * spacing / viscosity;
        let unresolved = of_cell > RESOLVED && (reynolds > LAMINAR || !case.bodies.is_empty());
        let [usual, most] = SMAGORINSKY;
        let constant = (usual + (most - usual) * (of_cell / RIPPLING - 1.0)).clamp(usual, most);
        let smagorinsky = solver.smagorinsky.unwrap_or(if unresolved { constant } else { 0.0 });
        if unresolved {
            let refinement = short((10.0 * of_cell / RESOLVED).ceil() / 10.0);
            notes.push(format!(
                "resolving Re {} takes a grid at least {refinement} times as fine",
                short(reynolds)
            ));
        }
        if smagorinsky > 0.0 {
            notes.push(
                "Smagorinsky's turbulence model is on. It is validated only on the Taylor-Green vortex at \
                 Re 1600, and has no wall model: take friction, separation and drag as estimates"
                    .to_owned(),
            );
        }
        let exact = 0.5 + 3.0 * viscosity * time_step / (spacing * spacing);
        let relaxation_time = exact.max(MIN_RELAXATION_TIME);
        if relaxation_time > exact {
            let raised = viscosity * (relaxation_time - 0.5) / (exact - 0.5);
            notes.push(format!(
                "the viscosity was raised to {} m2/s, the least that this time step carries",
                short(raised)
            ));
        }
        let (inertial, sliding) = (of_cell > VISCOUS, scales.sliding * spacing / viscosity);
        let collision = solver.collision.unwrap_or(match inertial {
            false => Collision::Trt,
            true if sliding > SLIDING[0] && of_cell <= BGK_STABLE => Collision::Bgk,
            true => Collision::Regularized,
        });
        let calm = SLIDING[usize::from(collision != Collision::Regularized)];
        if sliding > calm {
            let refinement = short((10.0 * sliding / SLIDING[1]).ceil().max(11.0) / 10.0);
            notes.push(format!(
                "the layer on a sliding wall is too thin for the grid, so the wall drives the fluid too hard; \
                 use a grid at least {refinement} times as fine"
            ));
        }
        Ok(Self {
            time_step,
            steps: steps as u64,
            speed,
            mach,
            relaxation_time,
            reynolds,
            lattice: Self::lattice(case),
            collision,
            smagorinsky,
            storage: solver.storage.unwrap_or(Storage::F32),
            notes,
            pace,
            inertial,
            calm,
        })
    }
}

impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lattice, collision, storage, steps, relaxation_time, .. } = self;
        let [speed, reynolds, mach, time_step] =
            [self.speed, self.reynolds, self.mach, self.time_step].map(short);
        writeln!(f, "Re {reynolds}; expecting {speed} m/s, which is Mach {mach} on the lattice")?;
        write!(
            f,
            "{steps} steps of {time_step} s; {lattice} {collision} in {storage}, relaxation time {relaxation_time:.6}"
        )?;
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}
