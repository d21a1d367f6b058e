//! Forces as coefficients, averaged over a window.

use std::f64::consts::PI;

use serde::Serialize;

use super::model::Model;
use super::{Series, Vector, cross, dot, longest_axis, moved, norm, padded, scales};

/// Neighbouring samples are alike, so the standard error is that of the means of this many batches.
const BATCHES: usize = 8;
/// A lift whose swing is a smaller share of the force has no frequency.
const LEAST_SWING: f64 = 1e-3;

/// A quantity over a window of time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// Its mean.
    pub mean: f64,
    /// The standard error of that, unless there is just one sample. It leaves out the error of the grid.
    pub error: Option<f64>,
    /// Its lowest sample.
    pub min: f64,
    /// Its highest.
    pub max: f64,
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl Statistics {
    /// Of evenly spaced samples, or `None` without any.
    pub fn of(values: &[f64]) -> Option<Self> {
        let [min, max] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick));
        let count = BATCHES.min(values.len());
        let batch = |index: usize| {
            mean(&values[values.len() * index / count..values.len() * (index + 1) / count])
        };
        let squares: f64 = (0..count).map(|index| (batch(index) - mean(values)).powi(2)).sum();
        let error = (count > 1).then(|| (squares / (count * (count - 1)) as f64).sqrt());
        Some(Self { mean: mean(values), error, min: min?, max: max? })
    }
}

/// A body's force over half the density times the area times the squared speed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coefficients {
    /// Along the stream.
    pub drag: Statistics,
    /// Across it, towards y; or towards x if the stream runs along y.
    pub lift: Statistics,
    /// Across both, in three dimensions.
    pub side: Option<Statistics>,
    /// The lift's frequency times the length over the speed, if it swung at least twice.
    pub strouhal: Option<f64>,
    /// The reference area; a length in two dimensions.
    pub area: f64,
    /// The reference speed.
    pub speed: f64,
    /// The reference length.
    pub length: f64,
    /// The times of the first and the last sample.
    pub window: [f64; 2],
    /// Their number.
    pub samples: usize,
}

impl Coefficients {
    /// `None` without a reference speed, or a sample in the window.
    pub(super) fn new(
        model: &Model,
        body: usize,
        forces: &Series,
        [from, to]: [f64; 2],
    ) -> Option<Self> {
        let (case, dimensions) = (&model.case, model.case.dimensions());
        let (speed, area) = (
            case.reference_speed()?,
            case.coefficients.area.unwrap_or_else(|| frontal_area(model, body)),
        );
        let length =
            case.coefficients.length.unwrap_or_else(|| scales::width(case, &model.solids, body));
        let rows: Vec<&[f64]> = forces.rows().filter(|row| (from..=to).contains(&row[1])).collect();
        let times: Vec<f64> = rows.iter().map(|row| row[1]).collect();

        let stream = case.stream();
        let up = if longest_axis(stream) == 1 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] };
        let up = moved(up, -dot(up, stream), stream);
        let [drag, lift, side] = [stream, up, cross(stream, up)].map(|direction: Vector| {
            let scale = norm(direction) * case.density() * speed * speed * area / 2.0;
            let force = |row: &[f64]| padded(&row[2 + dimensions * body..][..dimensions]);
            rows.iter().map(|row| dot(force(row), direction) / scale).collect::<Vec<f64>>()
        });
        let (drag, swing) = (Statistics::of(&drag)?, Statistics::of(&lift)?);
        let swings = swing.max - swing.min > LEAST_SWING * drag.mean.hypot(swing.mean);
        Some(Self {
            drag,
            lift: swing,
            side: Statistics::of(&side).filter(|_| dimensions == 3),
            strouhal: frequency(&times, &lift, swing)
                .filter(|_| swings)
                .map(|frequency| frequency * length / speed),
            area,
            speed,
            length,
            window: [times[0], times[times.len() - 1]],
            samples: times.len(),
        })
    }
}

/// Exact for a whole sphere or a cylinder across the stream; else the shadow of the body's cells.
fn frontal_area(model: &Model, index: usize) -> f64 {
    let (case, solids, units) = (&model.case, &model.solids, &model.units);
    let (body, stream, [low, high]) =
        (&case.bodies[index], longest_axis(case.stream()), solids.visible(index));
    let across = (0..case.dimensions()).filter(|&axis| axis != stream);
    let rectangle: f64 = across.map(|axis| (high[axis] - low[axis]) * units.length).product();
    let is_upright = |direction: Vector| {
        direction[stream] == 0.0 && direction[longest_axis(direction)].abs() == 1.0
    };
    match (&body.sphere, &body.cylinder) {
        (Some(_), _) if case.dimensions() == 2 => rectangle,
        (Some(_), _) if [low, high] == solids.bounds[index] => PI / 4.0 * rectangle,
        (_, Some(cylinder)) if is_upright(cylinder.direction()) => rectangle,
        _ => model.census.frontal(index) as f64 * units.volume() / units.length,
    }
}

/// From the times at which a signal rises through its mean, after it has been well below that.
fn frequency(times: &[f64], values: &[f64], range: Statistics) -> Option<f64> {
    let (mut rises, mut was_low) = (Vec::new(), false);
    for (time, value) in times.windows(2).zip(values.windows(2)) {
        was_low |= value[0] < range.mean - (range.mean - range.min) / 4.0;
        if was_low && value[1] >= range.mean {
            rises.push(
                time[0] + (time[1] - time[0]) * (range.mean - value[0]) / (value[1] - value[0]),
            );
            was_low = false;
        }
    }
    (rises.len() >= 3).then(|| (rises.len() - 1) as f64 / (rises[rises.len() - 1] - rises[0]))
}
