//! Coarsening a level that is shared out among ranks.
//!
//! A rank aggregates its nodes by the kernels of a single device. Its ghosts link nodes, but it keeps
//! only its own part of each aggregate. The prolongator is then smoothed across the ranks' borders, and the Galerkin
//! product is exact, so the levels are as good as those of one device.

use super::band::Band;
use super::plain::Plain;
use crate::amg::aggregate::{Graph, Labels};
use crate::amg::coarsen::{Coarsener, Grouping, MOST_FILL, NearNull};
use crate::amg::fill::{Filler, Findings};
use crate::amg::level::{Level, Sparse};
use crate::amg::scaling::Scale;
use crate::sparse::{Halo, MAX_INDEX, Numbering, Planner};
use crate::{Device, Real, Result};

const NONE: u64 = u64::MAX;

/// A rank's rows of a level, with a row for each ghost.
pub(super) struct Overlap<'a, T: Real, H: Real> {
    a: &'a Band<T>,
    halo: Halo,
    /// The level's matrix in the type of the Galerkin product.
    exact: Plain<T>,
    pub level: Level<H>,
}

/// The way to the next level, and that level.
pub(super) struct Step<T, H> {
    pub prolongator: Band<T>,
    pub restrictor: Band<T>,
    pub coarse: Band<T>,
    /// The near-null space of its own rows.
    pub space: Vec<H>,
}

impl<'a, T: Real, H: Real> Overlap<'a, T, H> {
    /// Collective. `jacobi` sees the filled level, and gives the weight of a Jacobi smoother, if it has one.
    pub fn new(
        device: &Device,
        a: &'a Band<T>,
        (block, noise): (usize, f64),
        jacobi: impl FnOnce(&mut Level<H>) -> Result<Option<f64>>,
    ) -> Result<(Self, Findings)> {
        let halo = Halo::new(&a.columns)?;
        let Plain { planned, mut values } = Plain::upload(device, &a.overlapped(&halo)?)?;
        let (rows, mut level) = (0..a.columns.seen() as u32, Level::new(planned.clone(), block)?);
        level.ghosts = halo.ghosts();
        let mut filler = Filler::<T, H>::new(device)?;
        let unscaled = Scale { exponents: &device.zeros(0)?, factor: T::ONE };
        // The filler judges the symmetry only as it scales.
        let by_one = Scale { exponents: &device.zeros(rows.len())?, factor: T::ONE };
        // SAFETY: those are all the values of the level, and there is an exponent for each row.
        unsafe {
            filler.roots(&mut level, &values, unscaled, noise)?;
            filler.store(&mut level, rows.clone(), &mut values, by_one, true)?;
        }
        let findings = filler.findings()?;
        if let Some(weight) = jacobi(&mut level)? {
            level.jacobi = H::from_f64(weight);
            // SAFETY: as above.
            unsafe { filler.store(&mut level, rows, &mut values, unscaled, true) }?;
        }
        Ok((Self { a, halo, exact: Plain { planned, values }, level }, findings))
    }

    /// Collective. A coarsener for this level, given the near-null space of the own rows.
    pub fn coarsener(
        &self,
        mut space: Vec<H>,
        [vectors, block]: [usize; 2],
        threshold: f64,
        symmetric: bool,
    ) -> Result<Coarsener<H>> {
        self.halo.extend(&mut space, vectors)?;
        let device = self.level.device();
        let space = NearNull { values: device.upload(&space)?, vectors, block };
        Coarsener::new(device, space, threshold, symmetric)
    }

    /// Collective: as [`Coarsener::coarsen`].
    pub fn coarsen(
        &self,
        mut coarsener: Coarsener<H>,
        damping: Option<f64>,
    ) -> Result<Option<Step<T, H>>> {
        let (vectors, block) = (coarsener.space.vectors, coarsener.space.block);
        let Grouping { graph, labels, .. } = coarsener.group(&self.level, damping)?;
        let (columns, labels) = self.relabel(labels, [vectors, block])?;
        if columns.total() == 0 {
            return Ok(None);
        }
        let mut tentative = coarsener.tentative(&self.level, labels)?;
        self.take_owners_fit(&mut tentative, vectors)?;
        let space = coarsener.space.values.slice(..columns.count() * vectors)?.to_vec()?;

        if let Some(smoothed) = self.smooth(&mut coarsener, graph, damping, &tentative)? {
            let step = self.galerkin(smoothed, &columns, vectors)?;
            if step.coarse.total_entries()? <= MOST_FILL[1] * self.a.total_entries()? {
                return Ok(Some(Step { space, ..step }));
            }
        }
        Ok(Some(Step { space, ..self.galerkin(tentative, &columns, vectors)? }))
    }

    /// Numbers the own parts of the aggregates through all ranks, and gives each ghost its owner's label.
    fn relabel(&self, old: Labels, [vectors, block]: [usize; 2]) -> Result<(Numbering, Labels)> {
        let (fine, device) = (&self.a.columns, self.level.device());
        let own = old.labels.slice(..fine.count() / block)?.to_vec()?;
        let (mut places, mut count) = (vec![NONE; old.count], 0);
        own.iter()
            .filter(|&&label| label != u32::MAX)
            .for_each(|&label| places[label as usize] = 0);
        for place in places.iter_mut().filter(|place| **place != NONE) {
            (*place, count) = (count as u64, count + vectors);
        }
        let coarse = Numbering::new(&fine.ranks, count)?;

        // For each row, the first column of its aggregate.
        let first =
            |label: u32| places.get(label as usize).map_or(NONE, |at| coarse.own().start + at);
        let mut firsts: Vec<_> = (0..fine.count()).map(|row| first(own[row / block])).collect();
        self.halo.extend(&mut firsts, 1)?;
        let coarse =
            coarse.seeing(firsts.iter().copied().filter(|&first| first != NONE), vectors)?;
        let label = |&first: &u64| coarse.local(first).map_or(u32::MAX, |at| at / vectors as u32);
        let labels = device.upload(&firsts.iter().step_by(block).map(label).collect::<Vec<_>>())?;
        let count = coarse.seen() / vectors;
        Ok((coarse, Labels { count, labels, ..old }))
    }

    /// Only its owner sees all of an aggregate, so the ghosts' rows get their values from there.
    fn take_owners_fit(&self, tentative: &mut Sparse<H>, vectors: usize) -> Result<()> {
        let (own, mut fit) = (self.a.columns.count(), tentative.matrix.to_csr()?);
        let mut dense = vec![H::ZERO; own * vectors];
        for (row, to) in dense.chunks_mut(vectors).enumerate() {
            to.iter_mut().zip(fit.row(row).1).for_each(|(to, from)| *to = *from);
        }
        self.halo.extend(&mut dense, vectors)?;
        for row in own..fit.rows() {
            let [start, end] = [row, row + 1].map(|row| fit.row_start()[row] as usize);
            fit.values_mut()[start..end].copy_from_slice(&dense[row * vectors..][..end - start]);
        }
        *tentative =
            Sparse::new(tentative.planned.clone(), self.level.device().upload(fit.values())?)?;
        Ok(())
    }

    /// The smoothed prolongator, unless there is no damping, or it fills in too much on any rank.
    fn smooth(
        &self,
        coarsener: &mut Coarsener<H>,
        graph: Graph<H>,
        damping: Option<f64>,
        tentative: &Sparse<H>,
    ) -> Result<Option<Sparse<H>>> {
        let most = (MOST_FILL[0] * self.level.entries()).min(MAX_INDEX);
        let smoothed = match damping {
            Some(_) => coarsener.smooth(&self.level, graph, damping, tentative, most)?,
            None => None,
        };
        let plain = self.a.columns.ranks.any(smoothed.is_none())?;
        Ok(smoothed.filter(|_| !plain))
    }

    /// Each rank multiplies its own rows out on its device, and sends on what belongs to others.
    fn galerkin(
        &self,
        prolongator: Sparse<H>,
        columns: &Numbering,
        vectors: usize,
    ) -> Result<Step<T, H>> {
        let (fine, device) = (&self.a.columns, self.level.device());
        let own = Band { csr: prolongator.matrix.to_csr()?.cast::<T>(), columns: columns.clone() };
        drop(prolongator);
        let all = own.with_ghost_rows(fine, &self.halo)?;
        // The ghosts' rows are empty in it, so what they have of A P counts for nothing.
        let prolongator = own.rebuilt(fine.count(), fine.seen(), Vec::new(), 1)?;
        drop(own);

        let (upload, planner) = (|csr| Plain::upload(device, csr), &mut Planner::new(device)?);
        let turned = upload(&prolongator.csr)
            .and_then(|own| planner.transpose(&own.planned.pattern, &own.values));
        let turned = turned.map(|(planned, values)| Plain { planned, values })?;
        let halfway = self.exact.times(upload(&all.csr)?, planner)?;
        let coarse =
            Band { csr: turned.times(halfway, planner)?.download()?, columns: all.columns };
        let restrictor = Band { csr: turned.download()?, columns: fine.clone() };
        Ok(Step {
            coarse: coarse.sent_home(&prolongator.columns, vectors)?,
            restrictor: restrictor.sent_home(&prolongator.columns, 1)?,
            prolongator: prolongator.first_rows(fine.count()),
            space: Vec::new(),
        })
    }
}
