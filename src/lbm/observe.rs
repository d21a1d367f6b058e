//! Reading fields, sums and forces.

use std::ops::Range;

use rayon::prelude::*;

use super::across::joined;
use super::kernels::Job;
use super::pieces::RUN;
use super::simulation::{CHUNK, GRAIN};
use super::sums::Folding;
use super::{Simulation, require};
use crate::Result;

/// The numbers that `survey` writes for each lane. The fourth is a maximum.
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
            let cells = || values.as_chunks::<4>().0.par_iter().with_min_len(4 * GRAIN);
            let (rest, is_solid) =
                (table.rest_density(), |cell: &[f64; 4]| cell[0] == f64::NEG_INFINITY);
            fields
                .density
                .par_extend(cells().map(|cell| rest + if is_solid(cell) { 0.0 } else { cell[0] }));
            fields.velocity.par_extend(cells().map(|&[_, x, y, z]| table.swap([x, y, z])));
            fields.solid.par_extend(cells().map(is_solid));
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
                let values = slab
                    .observe(&self.case, Job::Collect, self.now(), &place, 4 * count)?
                    .to_vec()?;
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
        let [cells, mass, energy, squared_speed, velocity @ ..] =
            self.ranks.together(|| self.survey())?;
        Ok(Totals {
            cells: cells as u64,
            mass: mass + self.case.table.rest_density() * cells,
            energy,
            velocity: self.case.table.swap(velocity),
            max_speed: squared_speed.sqrt(),
        })
    }

    fn survey(&self) -> Result<[f64; SUMS]> {
        // A GPU wants many lanes with neighbouring cells, and a CPU few with a run each.
        let in_turns = self.case.device.info().gpu;
        let (cells, run) = if in_turns { (32, RUN) } else { (1024, 1) };
        let lanes = self.case.plan.shapes[0].area().div_ceil(cells).next_multiple_of(run);
        let (folding, mut layers) = (Folding { group: lanes, run, greatest: Some(3) }, Vec::new());
        for slab in &self.slabs {
            let records = |layers: Range<usize>| {
                let place = [layers.start, layers.len(), lanes, cells, in_turns.into()];
                let (place, len) = (place.map(|number| number as u32), SUMS * layers.len() * lanes);
                slab.observe(&self.case, Job::Survey, self.now(), &place, len)
            };
            layers.extend(folding.sums(&self.case, slab.shape.inner(), records)?);
        }
        Ok(folding.add(&joined(&self.ranks, layers)?))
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
            let (runs, folding) =
                (&slab.domain.runs, Folding::<3> { group: RUN, run: RUN, greatest: None });
            let records = |runs: Range<usize>| {
                slab.forces(&self.case, self.now(), RUN * runs.start..RUN * runs.end)
            };
            let mut forces = folding.sums(&self.case, 0..runs.len(), records)?.into_iter();
            for layer in runs.chunk_by(|a, b| a.0 == b.0) {
                for (&(_, body), force) in layer.iter().zip(&mut forces) {
                    add_force(&mut sums[usize::from(body) - 1], &force);
                }
                let taken = sums.iter_mut().map(std::mem::take).enumerate();
                let taken = taken.filter(|(_, force)| *force != [0.0; 3]);
                all.extend(taken.map(|(body, [x, y, z])| [body as f64, x, y, z]));
            }
        }
        Ok(all)
    }
}

fn add_force(total: &mut [f64; 3], force: &[f64]) {
    total.iter_mut().zip(force).for_each(|(total, part)| *total += part);
}
