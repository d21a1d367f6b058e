//! A hierarchy across ranks.
//!
//! Its first levels are shared out like the matrix, and run in the cycle of a single device: each of
//! their matrices has a border, which brings in the halo. The first level that is small enough is
//! [`Gathered`] on every rank.

mod band;
mod finest;
mod gathered;
mod overlap;
mod plain;

use band::Band;
pub(super) use gathered::Gathered;
use gathered::Whole;
use overlap::{Overlap, Step};

use super::cycle::Cycler;
use super::fill::relieve;
use super::hierarchy::{Hierarchy, JACOBI_WEIGHT};
use super::level::{Level, Transfer};
use super::scaling::Scaling;
use super::{Aggregation, LevelMatrices, LevelSize, Options, Smoother, Summary};
use crate::ranks::Ranks;
use crate::sparse::{DistributedMatrix, Matrix};
use crate::{Error, Readable, Real, Result, Writable};

/// A coarse level is gathered if it has at most this share of one rank's entries of the finest, as
/// every rank repeats its work; but always up to the first number of entries, and never past the second.
const GATHERED_SHARE: usize = 32;
const GATHERED_ENTRIES: [usize; 2] = [20_000, 2_000_000];
/// Coarsening has stalled at a level that keeps more than this share of the rows.
const STALLED: f64 = 0.9;

pub(super) struct Across<T: Real, H: Real> {
    ranks: Ranks,
    levels: Vec<Level<H>>,
    /// Those of all ranks together.
    sizes: Vec<LevelSize>,
    scaling: Scaling<T>,
    cycler: Cycler<T, H>,
}

impl<T: Real, H: Real> Across<T, H> {
    /// Collective. The inner error is a refusal of the matrix, which every rank gives.
    pub fn new(
        matrix: &DistributedMatrix<T>,
        options: &Options,
        near_null: &[&dyn Readable<T>],
    ) -> Result<Result<Self>> {
        let (ranks, device, mut block) = (matrix.ranks(), matrix.device(), options.block_size);
        let mut a = Band::download(matrix, block)?;
        let (scaling, mut space) = match finest::scale::<T, H>(device, &mut a, near_null, block)? {
            Ok(scaled) => scaled,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let vectors = if near_null.is_empty() { block } else { near_null.len() };
        // A coarse level's overlap can be longer than the finest level.
        let mut cycler = Cycler::new(device, usize::MAX / 2, options)?;
        cycler.ranks = ranks.clone();
        let (mut levels, mut sizes) = (Vec::new(), Vec::<LevelSize>::new());
        let (mut symmetric, mut threshold) = (true, options.threshold);
        loop {
            let (own, depth) = (a.columns.count(), levels.len());
            let size = LevelSize { rows: a.columns.total() as usize, entries: a.total_entries()? };
            let stalled =
                sizes.last().is_some_and(|last| size.rows as f64 > STALLED * last.rows as f64);
            sizes.push(size);
            let noise = if depth == 0 { 0.0 } else { Hierarchy::<T, H>::noise() };
            let [least, most] = GATHERED_ENTRIES;
            let share = sizes[0].entries / ranks.size() / if stalled { 1 } else { GATHERED_SHARE };
            if size.rows <= options.coarsest_rows
                || (depth > 0 && size.entries <= share.clamp(least, most))
            {
                let (whole, rows) =
                    (Whole::gather(&a, (&space, vectors), noise)?, a.columns.clone());
                let options = Options { block_size: block, threshold, ..*options };
                match ranks.agree(Gathered::new(device, whole, rows, options)) {
                    Ok(gathered) => cycler.gathered = Some(gathered),
                    Err(refusal) => return Ok(Err(refusal)),
                }
                levels.push(Level::around(a.upload(device, false)?, device.zeros(own)?)?);
                break;
            }

            let (smoothed, jacobi) = (
                options.aggregation == Aggregation::Smoothed,
                options.smoother == Smoother::Jacobi,
            );
            let mut weight = None;
            let (mut overlap, findings) = Overlap::new(device, &a, (block, noise), |level| {
                if smoothed || jacobi {
                    weight =
                        largest_radius(&mut cycler, level)?.map(|radius| JACOBI_WEIGHT / radius);
                }
                Ok(weight.filter(|_| jacobi))
            })?;
            if ranks.any(findings.fault.is_some())? {
                return Ok(Err(Error::Invalid(format!(
                    "multigrid: level {depth} overflows, as the matrix's diagonal is far smaller than \
                     its other entries"
                ))));
            }
            symmetric &= !ranks.any(depth == 0 && !findings.symmetric)?;
            let coarsener = overlap.coarsener(space, [vectors, block], threshold, symmetric)?;
            let step = if stalled {
                None
            } else {
                overlap.coarsen(coarsener, weight.filter(|_| smoothed))?
            };
            if !symmetric {
                relieve(&mut overlap.level)?;
            }
            let weights = overlap.level.weights.slice(..own)?.to_buffer()?;
            drop(overlap);

            let sliced = depth == 0 && size_of::<H>() == 4 && matrix.interior().is_sliced();
            let mut level = Level::around(a.upload(device, sliced)?, weights)?;
            let Some(Step { prolongator, restrictor, coarse, space: coarse_space }) = step else {
                levels.push(level);
                break;
            };
            let (prolongator, restrictor) =
                (prolongator.upload(device, false)?, restrictor.upload(device, false)?);
            // Only a refresh would need the pattern of A P.
            level.transfer =
                Some(Transfer { halfway: prolongator.planned.clone(), prolongator, restrictor });
            levels.push(level);
            (a, space, block, threshold) = (coarse, coarse_space, vectors, threshold / 2.0);
        }
        cycler.sweeper.suit(symmetric);
        cycler.plan(&levels, sizes.iter().map(|size| size.entries).collect(), options.cycle)?;
        Ok(Ok(Self { ranks: ranks.clone(), levels, sizes, scaling, cycler }))
    }

    pub fn apply(&mut self, r: &dyn Readable<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.ranks.together(|| self.cycler.apply(&mut self.levels, &self.scaling, r, z))
    }

    pub fn summary(&self) -> Summary {
        let Some(gathered) = &self.cycler.gathered else {
            return Summary { levels: self.sizes.clone(), direct: false };
        };
        let mut summary = gathered.amg.summary();
        summary.levels.splice(..1, self.sizes.iter().copied());
        summary
    }

    pub fn refresh(&mut self, _: &Matrix<T>) -> Result<bool> {
        Err(Error::Invalid("a hierarchy across ranks cannot be refreshed; set it up anew".into()))
    }

    pub fn matrices(&self, _: usize) -> Result<LevelMatrices> {
        Err(Error::Invalid("no rank has a whole level of a hierarchy across ranks".into()))
    }
}

/// The largest of the ranks' estimates, so that all smooth the prolongator alike.
fn largest_radius<T: Real, H: Real>(
    cycler: &mut Cycler<T, H>,
    level: &mut Level<H>,
) -> Result<Option<f64>> {
    let own = if level.rows() == 0 { Some(1.0) } else { cycler.spectral_radius(level)? };
    let mut radius = [own.unwrap_or(f64::INFINITY)];
    cycler.ranks.reduce(&mut radius, f64::max)?;
    Ok(Some(radius[0]).filter(|radius| radius.is_finite()))
}
