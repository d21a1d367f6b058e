//! A picture of a field in one layer of cells.

use super::picture::{BORDER, Colour, INK, LETTER, LINE, Picture, axes_across, mix};
use crate::Result;
use crate::flow::case::{Field, Slice};
use crate::flow::geometry::middle;
use crate::flow::probe::Patch;
use crate::flow::text::short;
use crate::flow::{AXES, Flow, norm};
use crate::lbm::Simulation;

/// A layer is enlarged to this many pixels across or up. A larger one gets a pixel a cell,
const ROOM: [f64; 2] = [1200.0, 800.0];
/// up to this many.
const MOST_PIXELS: f64 = 4096.0;
/// The width and the height of the colour bar.
const BAR: [usize; 2] = [560, 16];
/// The cells that are read at a time.
const BATCH: usize = 1 << 18;
const SOLID: Colour = [110; 3];
/// The share of the cells that may lie beyond each end of the colour bar, so that a few do not set it.
const OUTLIERS: f64 = 0.005;
/// About the most cells from which those are found.
const SAMPLES: usize = 1 << 18;

/// A field in SI units, row by row, and NaN in solid cells. Of a layer far larger than a picture, it keeps
/// only every second cell, or third, and so on.
struct Layer {
    size: [usize; 2],
    values: Vec<f64>,
}

/// Only rank 0 gets the picture.
pub(in crate::flow) fn draw_slice(flow: &Flow, slice: &Slice) -> Result<Option<Picture>> {
    let (case, model) = (flow.case(), &flow.model);
    let (normal, cells) = (case.normal(slice), case.cells());
    let usual = if case.bodies.is_empty() {
        cells[normal] as f64 / 2.0
    } else {
        middle(model.solids.visible(0))[normal]
    };
    let plane = (slice.at.map_or(usual, |at| at / case.spacing()) as usize).min(cells[normal] - 1);
    let layer = Layer::read(flow, slice.field, normal, plane)?;
    if !model.ranks.is_root() {
        return Ok(None);
    }
    let [low, high] = slice.range.unwrap_or_else(|| layer.range(slice.field));
    let palette = palette(slice.field);
    let colour =
        |share: f64| palette[((share * palette.len() as f64) as usize).min(palette.len() - 1)];

    let [across, up] = layer.size.map(|cells| cells as f64);
    let zoom = (ROOM[0] / across).min(ROOM[1] / up).max(1.0).min(MOST_PIXELS / across.max(up));
    let size = [across, up].map(|cells| ((cells * zoom).round() as usize).max(1));
    let [horizontal, vertical] = axes_across(normal)
        .map(|axis| format!("{} 0 to {} m", AXES[axis], short(case.domain.size[axis])));
    let place = format!(", {} = {} m", AXES[normal], short((plane as f64 + 0.5) * case.spacing()));
    let caption = format!(
        "{horizontal} across, {vertical} up{}",
        if case.dimensions() == 3 { &place } else { "" }
    );
    let width = size[0].max(BAR[0] + 12 * LETTER).max((caption.len() + 1) * LETTER) + 2 * BORDER;
    let (top, bar_top) = (BORDER + 2 * LINE, 2 * BORDER + 2 * LINE + size[1]);

    let mut picture = Picture::white(width, bar_top + BAR[1] + LINE + BORDER);
    let unit = ["m/s", "Pa", "1/s"][slice.field as usize];
    picture.write(
        [BORDER, BORDER],
        &format!("{} in {unit}, at {} s", slice.field.name(), short(flow.time())),
    );
    picture.write([BORDER, BORDER + LINE], &caption);
    picture.plot([(width - size[0]) / 2, top], size, |x, y| {
        let (value, wet) = layer.at(x * across, y * up);
        // The outline is a pixel wide.
        mix(
            SOLID,
            colour((value - low) / (high - low)),
            ((wet - 0.5) * zoom.max(1.0) + 0.5).clamp(0.0, 1.0),
        )
    });
    let left = (width - BAR[0]) / 2;
    picture.plot([left, bar_top], BAR, |x, _| colour(x));
    for tick in 0..=4 {
        let (label, at) = (tick_label(low, high, tick), left + tick * BAR[0] / 4);
        picture.plot([at, bar_top + BAR[1] + 1], [0, 3], |_, _| INK);
        picture.write([at.saturating_sub(label.len() * LETTER / 2), bar_top + BAR[1] + 8], &label);
    }
    Ok(Some(picture))
}

fn palette(field: Field) -> Vec<Colour> {
    let colour = |index: usize| match field {
        Field::Speed => colorous::VIRIDIS.eval_rational(index, 511),
        Field::Pressure => colorous::PLASMA.eval_rational(index, 511),
        Field::Vorticity => colorous::RED_BLUE.eval_rational(510 - index, 511),
    };
    (0..511).map(|index| colour(index).as_array()).collect()
}

/// With as many digits as tell the ticks apart, also on a large offset such as the air's pressure.
fn tick_label(low: f64, high: f64, tick: usize) -> String {
    let (step, value) = ((high - low) / 4.0, (low * (4 - tick) as f64 + high * tick as f64) / 4.0);
    match value.abs() / step {
        ..1e-9 => "0".to_owned(),
        ..50.0 => short(value),
        _ => format!("{value:.*}", (1.0 - step.log10().floor()).max(0.0) as usize),
    }
}

impl Layer {
    fn read(flow: &Flow, field: Field, normal: usize, plane: usize) -> Result<Self> {
        let ([a, b], cells, units) = (axes_across(normal), flow.case().cells(), flow.gauge()?);
        let value = |patch: &Patch, column: i64, row: i64| {
            let mut cell = [plane as i64; 3];
            (cell[a], cell[b]) = (column, row);
            let own = patch.get(cell)?;
            // Central, or one-sided beside a wall.
            let slope = |part: usize, axis: usize| {
                let beside = |step: i64| {
                    patch.get(std::array::from_fn(|it| cell[it] + step * i64::from(it == axis)))
                };
                let (below, above) = (beside(-1), beside(1));
                (above.unwrap_or(own)[part] - below.unwrap_or(own)[part])
                    / if below.and(above).is_some() { 2.0 } else { 1.0 }
            };
            let (u, v) = ((normal + 1) % 3, (normal + 2) % 3);
            Some(match field {
                Field::Speed => norm([own[0], own[1], own[2]]) * units.speed(),
                Field::Pressure => units.pressure(own[3], cell.map(|at| at as f64 + 0.5)),
                Field::Vorticity => (slope(v, u) - slope(u, v)) / units.time,
            })
        };
        let stride = (cells[a].max(cells[b]) / MOST_PIXELS as usize).max(1);
        let [columns, rows]: [Vec<i64>; 2] = [cells[a], cells[b]]
            .map(|cells| ((stride.min(cells) / 2) as i64..cells as i64).step_by(stride).collect());
        let kept = columns.len() * rows.len() * usize::from(flow.model.ranks.is_root());
        let mut layer =
            Self { size: [columns.len(), rows.len()], values: Vec::with_capacity(kept) };
        for band in rows.chunks(BATCH.div_ceil(cells[a] * stride)) {
            let mut around = [plane as i64; 3].map(|plane| plane..plane + 1);
            (around[a], around[b]) =
                (-1..cells[a] as i64 + 1, band[0] - 1..band[band.len() - 1] + 2);
            let patch = Patch::read(&flow.simulation, around, Simulation::gather)?;
            for &row in band.iter().filter(|_| kept > 0) {
                let values = columns.iter().map(|&column| value(&patch, column, row));
                layer.values.extend(values.map(|value| value.unwrap_or(f64::NAN)));
            }
        }
        Ok(layer)
    }

    /// Round ends for the colour bar. Speed starts at 0, and vorticity has 0 in the middle.
    fn range(&self, field: Field) -> [f64; 2] {
        let samples = self.values.iter().step_by((self.values.len() / SAMPLES) | 1);
        let mut values: Vec<f64> = samples.copied().filter(|it| it.is_finite()).collect();
        let last = values.len().saturating_sub(1) as f64;
        let mut quantile = |share: f64| match values.is_empty() {
            true => 0.0,
            false => {
                *values.select_nth_unstable_by((share * last).round() as usize, f64::total_cmp).1
            }
        };
        let [low, high] = match field {
            Field::Speed => [0.0, quantile(1.0 - OUTLIERS)],
            Field::Pressure => [quantile(OUTLIERS), quantile(1.0 - OUTLIERS)],
            // Boundary layers would outshine the wake.
            Field::Vorticity => [-1.0, 1.0]
                .map(|sign| sign * quantile(1.0 - 3.0 * OUTLIERS).max(-quantile(3.0 * OUTLIERS))),
        };
        if high <= low {
            return [low - f64::from(field != Field::Speed), low + 1.0];
        }
        let unit = 4.0 * 10f64.powf(((high - low) / 16.0).log10().floor());
        [(low / unit).floor() * unit, (high / unit).ceil() * unit]
    }

    /// The bilinear mean of the fluid cells about a position, and their share of the weight.
    fn at(&self, x: f64, y: f64) -> (f64, f64) {
        let pair = |at: f64, cells: usize| {
            let at = (at - 0.5).clamp(0.0, (cells - 1) as f64);
            let (below, share) = (at as usize, at - (at as usize) as f64);
            [(below, 1.0 - share), ((below + 1).min(cells - 1), share)]
        };
        let (columns, mut sum, mut wet) = (pair(x, self.size[0]), 0.0, 0.0);
        for (row, up) in pair(y, self.size[1]) {
            for (column, across) in columns {
                let value = self.values[row * self.size[0] + column];
                if !value.is_nan() {
                    (sum, wet) = (sum + up * across * value, wet + up * across);
                }
            }
        }
        (sum / wet, wet)
    }
}
