//! Giving a closed domain back the mass that its walls leak.
//!
//! To mend each wall where it leaks would make it first-order accurate. So all cells get the same share,
//! in the way that changes no velocity.

use super::across::joined;
use super::array::Array;
use super::geometry::centre;
use super::kernels::Case;
use super::sums::Folding;
use super::{Boundary, Setup, Simulation};
use crate::Result;

/// Faces with velocities close a domain if their net inflow is below this share of all that passes them.
const BALANCE: f64 = 0.01;
/// The cells of a row for each of a GPU's work-items, and the work-items whose sums are added there.
const RUN: usize = 16;

/// The fluid cells, and the sum of their densities beyond that at rest.
struct Weight {
    cells: f64,
    excess: f64,
}

impl Case {
    /// Whether walls can leak, and nothing else changes the mass.
    pub fn keeps_mass(&self) -> bool {
        let Self { setup, kinds, .. } = self;
        // A moving face pushes fluid into any body that touches it.
        let leaks = setup.geometry.is_some() && (kinds.curved || kinds.moving);
        setup.conserve_mass && leaks && !kinds.open && is_balanced(setup)
    }

    /// The work-items that share a row.
    fn lanes(&self) -> usize {
        let nx = self.plan.shapes[0].size[0];
        if self.device.info().gpu { nx.div_ceil(RUN).next_multiple_of(RUN) } else { 1 }
    }
}

fn is_balanced(setup: &Setup) -> bool {
    let (mut net, mut gross) = (0.0, 0.0);
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let Boundary::Velocity { velocity, .. } = &setup.faces[axis][side] else { continue };
        let [across, up] = [1, 2].map(|turn| (axis + turn) % 3);
        for index in 0..setup.size[across] * setup.size[up] {
            let mut cell = [0; 3];
            (cell[across], cell[up]) = (index % setup.size[across], index / setup.size[across]);
            let mut point = centre(cell);
            point[axis] = (side * setup.size[axis]) as f64;
            let inflow = [1.0, -1.0][side] * velocity.at(point)[axis];
            (net, gross) = (net + inflow, gross + inflow.abs());
        }
    }
    f64::abs(net) <= BALANCE * gross
}

impl Simulation {
    /// How far the mean density has moved since [`Setup::conserve_mass`] last restored it; 0 where that has no effect.
    pub fn drift(&self) -> Result<f64> {
        let Some(wanted) = self.mass else { return Ok(0.0) };
        self.ranks.together(|| self.weigh()).map(|it| (it.excess - wanted) / it.cells.max(1.0))
    }

    /// Makes the present mass, or a `saved` one, that which is kept from now on.
    pub(super) fn note_mass(&mut self, saved: Option<f64>) -> Result<()> {
        self.mass = match saved {
            _ if !self.case.keeps_mass() => None,
            Some(saved) => Some(saved),
            None => Some(self.weigh()?.excess),
        };
        Ok(())
    }

    /// The state must be committed.
    pub(super) fn restore_mass(&mut self) -> Result<()> {
        let Some(wanted) = self.mass else { return Ok(()) };
        let Weight { cells, excess } = self.weigh()?;
        let Self { case, slabs, step, .. } = self;
        let Case { setup, table, plan, .. } = &*case;
        // Velocity is momentum over the density, so all must grow together; or over 1, so momentum must stay.
        let grows = f64::from(!setup.incompressible);
        let share = (wanted - excess) / (cells + grows * excess);
        if !share.is_finite() {
            return Ok(());
        }
        let mut gains = if plan.moments { vec![1.0] } else { table.weights.clone() };
        gains.iter_mut().for_each(|gain| *gain *= share * table.unit(setup.storage));
        if !setup.incompressible {
            gains.resize(case.scheme().fields(), 0.0);
        }
        let gains = Array::upload(&case.device, setup.storage.real(), &gains)?;
        slabs
            .iter_mut()
            .try_for_each(|slab| slab.refill(case, *step, case.lanes(), grows * share, &gains))
    }

    fn weigh(&self) -> Result<Weight> {
        let (case, lanes, mut layers) = (&self.case, self.case.lanes(), Vec::new());
        let group = case.plan.shapes[0].size[1] * lanes;
        let folding = Folding { group, run: lanes.min(RUN), greatest: None };
        for slab in &self.slabs {
            let records = |layers| slab.weigh(case, self.now(), layers, lanes);
            layers.extend(folding.sums(case, slab.shape.inner(), records)?);
        }
        let [cells, excess] = folding.add(&joined(&self.ranks, layers)?);
        Ok(Weight { cells, excess: excess / case.table.unit(case.setup.storage) })
    }
}
