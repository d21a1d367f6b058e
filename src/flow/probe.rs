//! The flow between the cell centres.

use std::ops::Range;

use serde::Serialize;

use super::units::Units;
use super::{Flow, Vector, moved};
use crate::Result;
use crate::lbm::{Boundary, Fields, Simulation};

/// A launch costs about as much as reading this many more cells.
const CELLS_PER_LAUNCH: usize = 512;
/// The most cells that are read for several points at once.
const MAX_CELLS: usize = 1 << 20;

/// The flow at a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// Its z is 0 in two dimensions.
    pub velocity: Vector,
    /// In pascals.
    pub pressure: f64,
    /// Whether the point lies within a body. Velocity and pressure are then 0.
    pub solid: bool,
}

/// A velocity, then a density.
type Values = [f64; 4];
type Cells = [Range<i64>; 3];
type Region = fn(&Simulation, [Range<usize>; 3]) -> Result<Fields>;

/// A box of cells that may reach beyond the faces. Only fluid cells have values.
pub(super) struct Patch {
    cells: Cells,
    values: Vec<Option<Values>>,
}

fn count(cells: &Cells) -> usize {
    cells.iter().map(|range| (range.end - range.start) as usize).product()
}

/// Each cell of a box, with x fastest.
fn each([xs, ys, zs]: Cells) -> impl Iterator<Item = [i64; 3]> {
    let rows = zs.flat_map(move |z| ys.clone().map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| xs.clone().map(move |x| [x, y, z]))
}

impl Patch {
    /// `region` is [`Simulation::region`], or [`Simulation::gather`] if only rank 0 needs values.
    pub fn read(simulation: &Simulation, cells: Cells, region: Region) -> Result<Self> {
        let (setup, mut patch) =
            (simulation.setup(), Self { values: vec![None; count(&cells)], cells });
        let size = setup.size.map(|cells| cells as i64);
        // The copies of the grid that the box touches.
        let copies =
            std::array::from_fn(|axis| match (&setup.faces[axis][0], &patch.cells[axis]) {
                (Boundary::Periodic, range) => {
                    range.start.div_euclid(size[axis])..(range.end - 1).div_euclid(size[axis]) + 1
                }
                _ => 0..1,
            });
        for copy in each(copies) {
            let origin: [i64; 3] = std::array::from_fn(|axis| copy[axis] * size[axis]);
            let own: Cells = std::array::from_fn(|axis| {
                patch.cells[axis].start.max(origin[axis])
                    ..patch.cells[axis].end.min(origin[axis] + size[axis])
            });
            let local = |axis: usize| {
                (own[axis].start - origin[axis]) as usize..(own[axis].end - origin[axis]) as usize
            };
            let fields = region(simulation, std::array::from_fn(local))?;
            for (index, (cell, _)) in each(own).zip(&fields.solid).enumerate().filter(|it| !it.1.1)
            {
                let ([u, v, w], place) = (fields.velocity[index], patch.index(cell));
                patch.values[place] = Some([u, v, w, fields.density[index]]);
            }
        }
        Ok(patch)
    }

    fn index(&self, cell: [i64; 3]) -> usize {
        let ranges = self.cells.iter().zip(cell).rev();
        ranges.fold(0, |index, (range, at)| index * (range.end - range.start) + at - range.start)
            as usize
    }

    pub fn get(&self, cell: [i64; 3]) -> Option<Values> {
        self.values[self.index(cell)]
    }

    /// Multilinear among fluid cells. Beside a wall, a plane is fitted to those nearby.
    fn at(&self, position: Vector, dimensions: usize) -> Option<Values> {
        let offset = |cell: [i64; 3]| moved(cell.map(|at| at as f64 + 0.5), -1.0, position);
        let (mut sum, mut wet) = ([0.0; 4], 0.0);
        for cell in each(around(position, 1, dimensions)) {
            let weight: f64 = offset(cell).iter().map(|it| 1.0 - it.abs()).product();
            let Some(values) = self.get(cell) else { continue };
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            wet += weight;
        }
        if wet == 0.0 || wet > 1.0 - 1e-9 {
            return (wet > 0.0).then(|| sum.map(|sum| sum / wet));
        }
        fit(each(around(position, 2, dimensions))
            .filter_map(|cell| Some((offset(cell), self.get(cell)?))))
    }
}

/// The value at offset 0 of the plane that fits best, with more weight on what is near.
fn fit(samples: impl Iterator<Item = (Vector, Values)>) -> Option<Values> {
    // The normal equations, with the three slopes first. A slope that nothing fixes stays 0.
    let mut rows = [[0.0; 8]; 4];
    for ([x, y, z], [u, v, w, density]) in samples {
        let (weight, terms) =
            ((-1.5 * (x * x + y * y + z * z)).exp(), [x, y, z, 1.0, u, v, w, density]);
        for (row, factor) in rows.iter_mut().zip(terms) {
            row.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * factor * term);
        }
    }
    let ridge = 1e-9 * rows[3][3];
    for pivot in 0..3 {
        let known = rows[pivot];
        for row in &mut rows[pivot + 1..] {
            let factor = row[pivot] / (known[pivot] + ridge);
            row.iter_mut().zip(known).for_each(|(entry, known)| *entry -= factor * known);
        }
    }
    (rows[3][3] > 0.0).then(|| std::array::from_fn(|value| rows[3][4 + value] / rows[3][3]))
}

/// The cells whose centres are the nearest on either side of a position, `reach` deep.
fn around(position: Vector, reach: i64, dimensions: usize) -> Cells {
    let above = |axis: usize| (position[axis] + 0.5).floor() as i64;
    std::array::from_fn(|axis| {
        if axis < dimensions { above(axis) - reach..above(axis) + reach } else { 0..1 }
    })
}

/// Reads points of the domain. Neighbours in the list share a patch if that is cheaper.
pub(super) fn read(flow: &Flow, points: &[Vector]) -> Result<Vec<Reading>> {
    let (case, mut readings) = (flow.case(), Vec::with_capacity(points.len()));
    let units = if points.is_empty() { flow.model.units } else { flow.gauge()? };
    let needs = |point: &Vector| around(case.locate(point), 2, case.dimensions());
    while let Some((first, rest)) = points[readings.len()..].split_first() {
        let (mut cells, mut taken) = (needs(first), 1);
        for next in rest.iter().map(needs) {
            let both = std::array::from_fn(|axis| {
                cells[axis].start.min(next[axis].start)..cells[axis].end.max(next[axis].end)
            });
            if count(&both) > MAX_CELLS.min((taken + 1) * CELLS_PER_LAUNCH) {
                break;
            }
            (cells, taken) = (both, taken + 1);
        }
        let (patch, done) =
            (Patch::read(&flow.simulation, cells, Simulation::region)?, readings.len());
        readings.extend(
            points[done..][..taken]
                .iter()
                .map(|point| reading(flow, &units, &patch, case.locate(point))),
        );
    }
    Ok(readings)
}

fn reading(flow: &Flow, units: &Units, patch: &Patch, position: Vector) -> Reading {
    let (setup, dimensions) = (flow.simulation.setup(), flow.case().dimensions());
    let Some([.., density]) = patch.at(position, dimensions) else {
        return Reading { solid: true, ..Reading::default() };
    };
    // Within half a cell of a face that has a velocity, the flow runs straight to that.
    let (mut inner, mut faces) = (position, Vec::new());
    for (axis, end) in (0..dimensions).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let (face, inward) = ((end * setup.size[axis]) as f64, [1.0, -1.0][end]);
        let share = 1.0 - 2.0 * (inward * (position[axis] - face)).max(0.0);
        let velocity = match &setup.faces[axis][end] {
            _ if share <= 0.0 => continue,
            Boundary::Wall => [0.0; 3],
            Boundary::Velocity { velocity, ramp } => {
                let progress =
                    if *ramp == 0 { 1.0 } else { (flow.step() as f64 / *ramp as f64).min(1.0) };
                velocity
                    .at(position)
                    .map(|part| part * progress * progress * (3.0 - 2.0 * progress))
            }
            _ => continue,
        };
        inner[axis] = face + inward / 2.0;
        faces.push((share, velocity));
    }
    let [u, v, w, _] = patch.at(inner, dimensions).unwrap_or_default();
    let velocity = faces
        .into_iter()
        .fold([u, v, w], |own, (share, face)| moved(own, share, moved(face, -1.0, own)));

    Reading {
        velocity: units.velocity(velocity),
        pressure: units.pressure(density, position),
        solid: false,
    }
}
