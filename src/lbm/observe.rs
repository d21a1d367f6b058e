//! Reading fields, sums and forces.

use std::ops::Range;

use super::across::joined;
use super::kernels::Job;
use super::simulation::CHUNK;
use super::{Simulation, require};
use crate::Result;

/// The numbers that `survey` writes for each lane.
const SUMS: usize = 7;

/// The flow in a box of cells, with x fastest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fields {
    /// The cells along each axis.
    pub size: [usize; 3],
    /// The density, or a scalar's value. Solid cells have that of rest: 1, or 0 for a scalar.
    pub density: Vec<f64>,
    /// The velocity, which is 0 in solid cells.
    pub velocity: Vec<[f64; 3]>,
    /// Whether each cell is solid.
    pub solid: Vec<bool>,
}

impl Fields {
    /// Where a cell's values are, counting from the corner of the box.
    pub fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.size[1] + y) * self.size[0] + x
    }
}

/// Sums over the fluid cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Their number.
    pub cells: u64,
    /// The sum of the density, or of a scalar.
    pub mass: f64,
    /// The kinetic energy.
    pub energy: f64,
    /// The sum of the velocity.
    pub velocity: [f64; 3],
    /// The highest speed.
    pub max_speed: f64,
}

impl Simulation {
    /// The whole flow. It takes 33 bytes of host memory a cell; read a large grid by [`region`](Self::region)s.
    pub fn fields(&self) -> Result<Fields> {
        self.region(self.setup().size.map(|cells| 0..cells))
    }

    /// The flow in a box, such as a slice or a single cell. Only the box leaves the device.
    pub fn region(&self, cells: [Range<usize>; 3]) -> Result<Fields> {
        self.ranks.together(|| self.read_region(cells, true))
    }

    /// The same on rank 0 alone. The other ranks call it too, and get an empty box.
    pub fn gather(&self, cells: [Range<usize>; 3]) -> Result<Fields> {
        self.ranks.together(|| self.read_region(cells, false))
    }

    fn read_region(&self, cells: [Range<usize>; 3], everywhere: bool) -> Result<Fields> {
        let (grid, table) = (self.setup().size, &self.case.table);
        require!(
            cells
                .iter()
                .zip(grid)
                .all(|(range, side)| range.start <= range.end && range.end <= side),
            "the region {cells:?} is not inside a grid of {grid:?} cells"
        );
        let receives = everywhere || self.ranks.is_root();
        let size = cells.each_ref().map(|range| range.len() * usize::from(receives));
        let mut fields =
            Fields { size, density: Vec::new(), velocity: Vec::new(), solid: Vec::new() };
        let count = size.iter().product();
        let reserved = fields.density.try_reserve_exact(count).is_ok()
            && fields.velocity.try_reserve_exact(count).is_ok()
            && fields.solid.try_reserve_exact(count).is_ok();
        require!(reserved, "the host has no memory for the fields of {size:?} cells");

        let mut add = |values: &[f64]| {
            for cell in values.chunks(4) {
                let solid = cell[0] == f64::NEG_INFINITY;
                fields.density.push(table.rest_density() + if solid { 0.0 } else { cell[0] });
                fields.velocity.push(table.swap([cell[1], cell[2], cell[3]]));
                fields.solid.push(solid);
            }
        };
        let ([x, y, z], mut own) = (table.swap(cells), Vec::new());
        let area = x.len() * y.len();
        for slab in self.slabs.iter().filter(|_| area > 0) {
            let (owned, batch) = (&slab.shape.owned, CHUNK.div_ceil(area));
            let end = z.end.min(owned.end);
            for first in (z.start.max(owned.start)..end).step_by(batch) {
                let count = area * batch.min(end - first);
                let place = [x.start, y.start, slab.shape.local(first), x.len(), y.len(), count];
                let place = place.map(|number| number as u32);
                let values =
                    slab.observe(&self.case, Job::Collect, self.now(), &place, 4 * count)?;
                if self.ranks.size() == 1 { add(&values) } else { own.extend(values) }
            }
        }
        match everywhere {
            true => add(&joined(&self.ranks, own)?),
            false => self.ranks.gather(&own)?.iter().for_each(|values| add(values)),
        }
        Ok(fields)
    }

    /// Sums on the device. They repeat bit for bit, whatever the pattern, the slabs or the ranks.
    pub fn totals(&self) -> Result<Totals> {
        let layers = self.ranks.together(|| joined(&self.ranks, self.sums_of_layers()?))?;
        let [cells, mass, energy, squared_speed, velocity @ ..] = add_sums(&layers);
        Ok(Totals {
            cells: cells as u64,
            mass: mass + self.case.table.rest_density() * cells,
            energy,
            velocity: self.case.table.swap(velocity),
            max_speed: squared_speed.sqrt(),
        })
    }

    /// No cut passes through a layer, so sums that go layer by layer round alike.
    fn sums_of_layers(&self) -> Result<Vec<[f64; SUMS]>> {
        let mut all = Vec::new();
        for slab in &self.slabs {
            let (layers, area) = (slab.shape.inner(), slab.shape.area());
            // A lane's count of cells stays exact in f32, and its sums short.
            let lanes = (area / 256).clamp(1, 128).max(area >> 12) | 1;
            let place = [layers.start, layers.len(), lanes].map(|number| number as u32);
            let len = SUMS * layers.len() * lanes;
            let sums = slab.observe(&self.case, Job::Survey, self.now(), &place, len)?;
            all.extend(sums.as_chunks().0.chunks(lanes).map(add_sums));
        }
        Ok(all)
    }

    /// The force on each of [`Setup::bodies`](super::Setup::bodies) during the next step, by momentum
    /// exchange. The pressure of the fluid at rest does not count.
    pub fn forces(&self) -> Result<Vec<[f64; 3]>> {
        require!(self.setup().measure_forces, "forces need `measure_forces` in the setup");
        let mut totals = vec![[0.0; 3]; self.setup().bodies.len()];
        for [body, force @ ..] in
            self.ranks.together(|| joined(&self.ranks, self.forces_in_layers()?))?
        {
            add_force(&mut totals[body as usize], &force);
        }
        Ok(totals.into_iter().map(|force| self.case.table.swap(force)).collect())
    }

    /// Layer by layer, the index of each body that takes a force there, and that force.
    fn forces_in_layers(&self) -> Result<Vec<[f64; 4]>> {
        let (mut all, mut sums) = (Vec::new(), vec![[0.0; 3]; self.setup().bodies.len()]);
        for slab in &self.slabs {
            let forces = slab.forces(&self.case, self.now())?;
            let mut forces = forces.chunks(3);
            for layer in slab.touched.chunk_by(|a, b| a.0 == b.0) {
                for (&(_, body), force) in layer.iter().zip(&mut forces) {
                    add_force(&mut sums[usize::from(body) - 1], force);
                }
                let taken = sums.iter_mut().map(std::mem::take).enumerate();
                let taken = taken.filter(|(_, force)| *force != [0.0; 3]);
                all.extend(taken.map(|(body, [x, y, z])| [body as f64, x, y, z]));
            }
        }
        Ok(all)
    }
}

/// Adds up what `survey` writes. Its fourth number is a maximum.
fn add_sums(parts: &[[f64; SUMS]]) -> [f64; SUMS] {
    parts.iter().fold([0.0; SUMS], |sums, part| {
        std::array::from_fn(|at| if at == 3 { sums[at].max(part[at]) } else { sums[at] + part[at] })
    })
}

fn add_force(total: &mut [f64; 3], force: &[f64]) {
    total.iter_mut().zip(force).for_each(|(total, part)| *total += part);
}
