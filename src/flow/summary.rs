//! What a run found.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};

use super::text::{duration, list, short};
use super::{Choices, Coefficients, Flow, History, Reading, Statistics, Totals, Vector, norm};
use crate::Result;

/// Above this Mach number, compressibility spoils a result by several per cent.
const HIGH_MACH: f64 = 0.35;
/// The share by which the mean density may differ from 1 without a note.
const HIGH_COMPRESSION: f64 = 0.1;
/// The points of a probe that the text shows.
const SHOWN_POINTS: usize = 20;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// It reached its time.
    Time,
    /// The flow is steady.
    Steady,
    /// It reached its time, but should have become steady.
    Unsteady,
    /// It was told to.
    Interrupted,
}

/// The state in which a run ended, and its averages.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Why it stopped.
    pub ending: Ending,
    /// The steps taken, those before a checkpoint included.
    pub steps: u64,
    /// The time that they reach.
    pub time: f64,
    /// The million cell updates a second of the time loop, with the results that were written during it.
    pub mlups: f64,
    /// The wall time of that loop.
    pub seconds: f64,
    /// The last force on each body.
    pub forces: BTreeMap<String, Vector>,
    /// Those of each body, if there is a reference speed.
    pub coefficients: BTreeMap<String, Coefficients>,
    /// The last readings of each probe.
    pub probes: BTreeMap<String, Vec<Reading>>,
    /// The last averages over the fluid.
    pub totals: Totals,
    /// The share of the cells that are fluid.
    pub porosity: f64,
    /// See [`Flow::permeability`].
    pub permeability: Option<f64>,
    /// How it was computed.
    pub choices: Choices,
    /// What a user should know about the results, beside the notes of the choices.
    pub notes: Vec<String>,
    /// Where the results are.
    pub folder: PathBuf,
    /// The step of the checkpoint there, if there is one.
    pub checkpoint: Option<u64>,
    dimensions: usize,
}

impl Summary {
    pub(super) fn new(flow: &Flow, history: &History, ending: Ending) -> Result<Self> {
        let (case, model, time) = (flow.case(), &flow.model, flow.time());
        let (forces, totals, mut notes) = (flow.forces()?, flow.totals()?, Vec::new());
        let window = case
            .coefficients
            .window
            .unwrap_or([if ending == Ending::Steady { 0.8 } else { 0.5 } * time, time]);
        let mut series = history.forces.clone();
        if !series.rows().any(|row| (window[0]..=window[1]).contains(&row[1])) {
            let last = forces.iter().flat_map(|force| &force[..case.dimensions()]);
            series.push(
                &[flow.step() as f64, time].iter().chain(last).copied().collect::<Vec<f64>>(),
            );
        }
        let names = case.bodies.iter().map(|body| body.name.clone());
        let averaged =
            |(body, name)| Some((name, Coefficients::new(model, body, &series, window)?));
        let coefficients: BTreeMap<_, _> = names.clone().enumerate().filter_map(averaged).collect();
        if coefficients.len() < forces.len() && case.reference_speed().is_some() {
            notes.push(format!(
                "there are no coefficients, as no force was recorded in the window {} s",
                list(&window)
            ));
        }

        let (mut probes, mut readings) = (BTreeMap::new(), flow.probe(&case.points())?.into_iter());
        for probe in &case.probes {
            let own: Vec<Reading> = readings.by_ref().take(probe.points.len()).collect();
            if own.iter().any(|reading| reading.solid) {
                notes.push(format!(
                    "the probe \"{}\" has points within a body, which read 0",
                    probe.name
                ));
            }
            probes.insert(probe.name.clone(), own);
        }
        let fastest = history.max_speed().max(totals.max_speed);
        let mach = fastest / model.units.speed() / super::choices::SOUND;
        if mach > HIGH_MACH {
            let [mach, fastest] = [mach, fastest].map(short);
            notes.push(format!("the flow reached Mach {mach} on the lattice; for accuracy, set `solver.speed` to {fastest}"));
        }
        let compression = flow.compression()?;
        if compression.abs() > HIGH_COMPRESSION
            && ending != Ending::Steady
            && case.pressures().next().is_some()
        {
            notes.push(format!(
                "the lattice is compressed by {:.0}%, so what enters may not all leave; \
                 see that the way out is open, or lower `solver.mach`",
                100.0 * compression
            ));
        }
        let permeability = flow.permeability()?;
        let pore_reynolds =
            |area: f64| norm(totals.velocity) * area.abs().sqrt() / case.fluid.viscosity;
        if let Some(reynolds) =
            permeability.map(pore_reynolds).filter(|&it| it > 1.0 && !forces.is_empty())
        {
            notes.push(format!(
                "at Re {} in the pores, inertia lowers the permeability",
                short(reynolds)
            ));
        }
        Ok(Self {
            ending,
            steps: flow.step(),
            time,
            mlups: 0.0,
            seconds: 0.0,
            forces: names.zip(forces).collect(),
            coefficients,
            probes,
            totals,
            porosity: flow.porosity(),
            permeability,
            choices: flow.choices().clone(),
            notes,
            folder: PathBuf::new(),
            checkpoint: None,
            dimensions: case.dimensions(),
        })
    }

    /// As in `summary.json`. The keys of the choices stand beside the others, and vectors have as many
    /// numbers as the case has dimensions.
    pub fn to_json(&self) -> Value {
        let vector = |vector: &Vector| json!(vector[..self.dimensions]);
        let reading =
            |it: &Reading| json!({ "velocity": vector(&it.velocity), "pressure": it.pressure });
        let probes = self
            .probes
            .iter()
            .map(|(name, readings)| (name, readings.iter().map(reading).collect::<Value>()));
        let own = json!({
            "ending": self.ending,
            "steps": self.steps,
            "time": self.time,
            "mlups": self.mlups,
            "seconds": self.seconds,
            "forces": self.forces.iter().map(|(name, force)| (name, vector(force))).collect::<Value>(),
            "coefficients": self.coefficients,
            "probes": probes.collect::<Value>(),
            "energy": self.totals.energy,
            "mean_velocity": vector(&self.totals.velocity),
            "max_speed": self.totals.max_speed,
            "porosity": self.porosity,
            "permeability": self.permeability,
            "folder": self.folder.to_string_lossy(),
            "checkpoint": self.checkpoint,
        });
        self.choices.join(own, &self.notes)
    }
}

fn average(statistics: &Statistics) -> String {
    let error = statistics.error.map(|error| format!(" +- {error:.1e}")).unwrap_or_default();
    format!(
        "{}{error} (from {} to {})",
        short(statistics.mean),
        short(statistics.min),
        short(statistics.max)
    )
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let vector = |vector: &Vector| list(&vector[..self.dimensions]);
        let ending =
            ["reached", "steady at", "NOT steady by", "interrupted at"][self.ending as usize];
        let (time, wall) = (short(self.time), duration(self.seconds));
        writeln!(
            f,
            "{ending} {time} s, after {} steps: {wall} at {:.0} million updates a second",
            self.steps, self.mlups
        )?;
        let (newtons, area) = if self.dimensions == 2 { ("N/m", "m") } else { ("N", "m2") };
        for (name, force) in &self.forces {
            writeln!(f, "{name}: force {} {newtons}", vector(force))?;
            let Some(it) = self.coefficients.get(name) else { continue };
            let [from, to, speed, size] =
                [it.window[0], it.window[1], it.speed, it.area].map(short);
            writeln!(
                f,
                "  coefficients for {speed} m/s and {size} {area}, from {from} to {to} s:"
            )?;
            for (label, statistics) in
                [("drag", Some(it.drag)), ("lift", Some(it.lift)), ("side", it.side)]
            {
                statistics.map_or(Ok(()), |statistics| {
                    writeln!(f, "  {label} {}", average(&statistics))
                })?;
            }
            it.strouhal
                .map_or(Ok(()), |strouhal| writeln!(f, "  Strouhal number {}", short(strouhal)))?;
        }
        for (name, readings) in &self.probes {
            for (index, reading) in readings.iter().enumerate().take(SHOWN_POINTS) {
                writeln!(
                    f,
                    "{name}[{index}]: {} m/s, {} Pa",
                    vector(&reading.velocity),
                    match reading.pressure {
                        // Small differences matter, also on top of the air's pressure.
                        pressure if pressure.abs() >= 100.0 => format!("{pressure:.3}"),
                        pressure => short(pressure),
                    }
                )?;
            }
            if readings.len() > SHOWN_POINTS {
                writeln!(f, "{name}: and {} more points", readings.len() - SHOWN_POINTS)?;
            }
        }
        if let Some(permeability) = self.permeability {
            writeln!(
                f,
                "porosity {}, permeability {} m2",
                short(self.porosity),
                short(permeability)
            )?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        write!(f, "the results are in {}", self.folder.display())
    }
}
