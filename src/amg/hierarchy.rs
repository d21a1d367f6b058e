//! Setting up the levels, and giving them new values.
//!
//! The Galerkin products keep the matrix's type `T`, since their terms cancel; the cycle gets a rounded
//! copy in `H`. They go through a level in pieces, so that the values of A P never exist all at once.

use super::bottom::Bottom;
use super::coarsen::{Coarsener, NearNull};
use super::cycle::Cycler;
use super::fill::{Filler, relieve};
use super::level::{Level, Piece, Sparse};
use super::scaling::{Scale, Scaling, overflow_error, row_error};
use super::{Aggregation, Options, Smoother, seed};
use crate::kernels::amg::tentative::{Seed, SeedArgs};
use crate::kernels::sparse::multiply::Accumulate;
use crate::sparse::{Matrix, Planned, Terms};
use crate::{Buffer, Error, Readable, Real, Result, Writable};

/// The finest level has at most this many pieces, of at least this many entries.
const MOST_PIECES: usize = 6;
const LEAST_PIECE: usize = 12_000;
/// The weight of a Jacobi step, times the spectral radius of inv(D) A.
pub(super) const JACOBI_WEIGHT: f64 = 4.0 / 3.0;

/// What a level has in the matrix's type.
struct Exact<T> {
    /// All of them; but on the finest level, room for the diagonal or for one piece.
    values: Buffer<T>,
    pieces: Vec<Piece>,
}

pub(super) struct Hierarchy<T: Real, H: Real> {
    pub levels: Vec<Level<H>>,
    exact: Vec<Exact<T>>,
    /// Room for a piece of A P.
    halfway: Buffer<T>,
    scaling: Scaling<T>,
    pub cycler: Cycler<T, H>,
    /// Whether the finest level is, or nearly.
    symmetric: bool,
    filler: Filler<T, H>,
    times_prolongator: Accumulate<T, H, T>,
    restrictor_times: Accumulate<H, T, T>,
}

impl<T: Real, H: Real> Hierarchy<T, H> {
    pub fn new(
        matrix: &Matrix<T>,
        options: &Options,
        near_null: &[&dyn Readable<T>],
    ) -> Result<Self> {
        let (mut own, mut coarsener) = Self::finest(matrix, options, near_null)?;
        for depth in 0.. {
            let level = &mut own.levels[depth];
            if level.rows() <= options.coarsest_rows {
                own.cycler.bottom = Some(Bottom::new(level.matrix.pattern())?);
                break;
            }
            let smoothed = options.aggregation == Aggregation::Smoothed;
            let jacobi = options.smoother == Smoother::Jacobi;
            let radius = if smoothed || jacobi { own.cycler.spectral_radius(level)? } else { None };
            let weight = radius.map(|radius| JACOBI_WEIGHT / radius);
            level.jacobi = H::from_f64(weight.filter(|_| jacobi).unwrap_or(0.0));

            let Some((transfer, coarse)) = coarsener.coarsen(level, weight.filter(|_| smoothed))?
            else {
                own.fill(depth, matrix, jacobi)?;
                break;
            };
            // A coarse level has as many pieces as the room from the finer ones calls for.
            let (exact, halfway) = (&mut own.exact[depth], &transfer.halfway.pattern);
            if depth > 0 {
                let count = halfway.entries().div_ceil(own.halfway.len().max(LEAST_PIECE));
                exact.pieces = Piece::split(level.matrix.pattern(), count.min(MOST_PIECES))?;
            }
            let room = longest(&Piece::split(halfway, exact.pieces.len())?);
            level.transfer = Some(transfer);
            if depth == 0 && own.symmetric && size_of::<H>() == 4 && matrix.is_sliced() {
                // SAFETY: `fill` gives it values below, before anything reads them.
                level.matrix.matrix = unsafe { matrix.blank_twin() }?;
                level.matrix.product = None;
            }
            let (device, pattern) = (matrix.device(), &coarse.pattern);
            // SAFETY: each product writes its values before they are read.
            let values = unsafe {
                if room > own.halfway.len() {
                    own.halfway = device.uninitialized(room)?;
                }
                device.uninitialized(pattern.entries())?
            };
            own.exact.push(Exact { values, pieces: Piece::split(pattern, 1)? });
            own.levels.push(Level::new(coarse, coarsener.space.block)?);
            own.fill(depth, matrix, jacobi)?;
            own.weigh(depth + 1, matrix)?;
        }
        own.finish()?;
        own.cycler.plan(
            &own.levels,
            own.levels.iter().map(Level::entries).collect(),
            options.cycle,
        )?;
        Ok(own)
    }

    /// The finest level alone, filled, and what coarsens it.
    pub fn finest(
        matrix: &Matrix<T>,
        options: &Options,
        near_null: &[&dyn Readable<T>],
    ) -> Result<(Self, Coarsener<H>)> {
        let (device, rows) = (matrix.device(), matrix.rows());
        let count = if rows <= options.coarsest_rows { 1 } else { matrix.entries() / LEAST_PIECE };
        let pieces = Piece::split(matrix.pattern(), count.min(MOST_PIECES))?;
        // SAFETY: it is only read where the diagonal or a piece has just been put.
        let mut values = unsafe { device.uninitialized(longest(&pieces).max(rows)) }?;
        let mut scaling = Scaling::new(device, rows)?;
        let longest = scaling.fit(matrix, &mut values, true)?;
        let planned = Planned { pattern: matrix.shared_pattern(), longest };
        let mut own = Self {
            levels: vec![Level::new(planned, options.block_size)?],
            exact: vec![Exact { values, pieces }],
            halfway: device.zeros(0)?,
            scaling,
            cycler: Cycler::new(device, rows, options)?,
            symmetric: true,
            filler: Filler::new(device)?,
            times_prolongator: Accumulate::load(device)?,
            restrictor_times: Accumulate::load(device)?,
        };
        own.weigh(0, matrix)?;
        let mut space = own.near_null_space(near_null, options.block_size)?;
        if !own.symmetric && near_null.is_empty() && options.block_size == 1 {
            let (level, sweeper) = (&mut own.levels[0], &mut own.cycler.sweeper);
            space.values = seed::choose(level, &own.scaling, sweeper, space.values)?;
        }
        let coarsener = Coarsener::new(device, space, options.threshold, own.symmetric)?;
        Ok((own, coarsener))
    }

    /// Recomputes all but the prolongators. Says whether a cycle still makes the same launches.
    pub fn refresh(&mut self, matrix: &Matrix<T>) -> Result<bool> {
        let (finest, was_symmetric) = (&mut self.levels[0].matrix, self.symmetric);
        self.scaling.check_pattern(finest.pattern(), matrix)?;
        let other_format = finest.matrix.is_sliced() && !matrix.is_sliced();
        if other_format {
            // SAFETY: it is filled below; and if that fails, the hierarchy is not applied.
            *finest = unsafe { Sparse::blank(finest.planned.clone()) }?;
        }
        self.scaling.fit(matrix, &mut self.exact[0].values, false)?;
        self.filler.forget()?;
        (0..self.levels.len()).try_for_each(|depth| self.weigh(depth, matrix))?;
        self.finish()?;
        Ok(self.symmetric == was_symmetric && !other_format)
    }

    pub fn apply(&mut self, r: &dyn Readable<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.cycler.apply(&mut self.levels, &self.scaling, r, z)
    }

    /// The size below which an eigenvalue of a level may be a rounded zero. The prolongator's rounding
    /// enters squared.
    pub fn noise() -> f64 {
        let products = if T::EPSILON < 1e-10 { 16.0 } else { 2.0 };
        products * T::EPSILON + 4.0 * H::EPSILON * H::EPSILON
    }

    /// Fills a level from its exact values, and checks them.
    fn weigh(&mut self, depth: usize, matrix: &Matrix<T>) -> Result<()> {
        let (given, scale) = (&self.exact[depth].values, self.scaling.of_level(depth));
        let noise = if depth == 0 { 0.0 } else { Self::noise() };
        // SAFETY: the finest level has exponents and its diagonal, and any other all its values.
        unsafe { self.filler.roots(&mut self.levels[depth], given, scale, noise) }?;
        self.fill(depth, matrix, true)?;
        let findings = self.filler.findings()?;
        if depth == 0 {
            self.symmetric = findings.symmetric;
        }
        match findings.fault {
            None => Ok(()),
            Some(row) if depth == 0 => Err(overflow_error::<H>(row.into())),
            Some(row) => Err(Error::Invalid(format!(
                "multigrid: row {row} of level {depth} overflows, as the matrix's diagonal is far \
                 smaller than its other entries"
            ))),
        }
    }

    /// Stores a level's values and weights if it `weighs`, and computes the next level's exact values.
    fn fill(&mut self, depth: usize, matrix: &Matrix<T>, weighs: bool) -> Result<()> {
        let ([level, coarser @ ..], [exact, coarser_exact @ ..]) =
            (&mut self.levels[depth..], &mut self.exact[depth..])
        else {
            return Ok(());
        };
        let scale @ Scale { exponents, factor } = self.scaling.of_level(depth);
        if level.matrix.matrix.is_sliced() {
            // SAFETY: only the finest level is ever sliced, and only while `matrix` is.
            unsafe { level.matrix.matrix.rescale(matrix, exponents, factor) }?;
        }
        for Piece { rows, entries } in &exact.pieces {
            let place = if depth == 0 { 0..entries.len() } else { entries.clone() };
            let given = &mut exact.values.slice_mut(place)?;
            // SAFETY: the matrix has the finest level's pattern, and the piece is one of this level's.
            unsafe {
                if depth == 0 {
                    matrix.read_rows(rows.clone(), entries.start, given)?;
                }
                self.filler.store(level, rows.clone(), given, scale, weighs)?;
            }
            let (Some(transfer), [coarse, ..], [coarse_exact, ..]) =
                (&level.transfer, &*coarser, &mut *coarser_exact)
            else {
                continue;
            };
            let (p, r) = (&transfer.prolongator, &transfer.restrictor);
            let whole = Terms::all(level.without_giants(), p.pattern(), &transfer.halfway);
            let first = Terms { rows: rows.clone(), ..whole };
            let second = Terms {
                middle: (exact.pieces.len() > 1).then(|| rows.clone()),
                ..Terms::all(r.rows(), &transfer.halfway.pattern, &coarse.matrix.planned)
            };
            // SAFETY: both products were planned from these patterns, and `halfway` fits every piece.
            unsafe {
                first.sum(&self.times_prolongator, given, p.values(), &mut self.halfway)?;
                second.sum(
                    &self.restrictor_times,
                    r.values(),
                    &self.halfway,
                    &mut coarse_exact.values,
                )?;
            }
        }
        Ok(())
    }

    /// Sets up the smoothers and the direct solve, once all levels are filled.
    fn finish(&mut self) -> Result<()> {
        self.cycler.sweeper.suit(self.symmetric);
        if !self.symmetric {
            self.levels.iter_mut().try_for_each(relieve)?;
        }
        self.factor_bottom(1.0)
    }

    /// Sets up the direct solve, for values that have `gain` times the usual [noise](Self::noise).
    pub fn factor_bottom(&mut self, gain: f64) -> Result<()> {
        match (&mut self.cycler.bottom, self.exact.last()) {
            (Some(bottom), Some(Exact { values, pieces })) => {
                bottom.factor(&values.slice(..longest(pieces))?, gain * Self::noise())
            }
            _ => Ok(()),
        }
    }

    /// The given vectors in the scaled unknowns, or else a constant for each row of a node.
    fn near_null_space(&self, given: &[&dyn Readable<T>], block: usize) -> Result<NearNull<H>> {
        let (device, rows) = (self.levels[0].device(), self.levels[0].rows());
        let vectors = if given.is_empty() { block } else { given.len() };
        let (seed, none) = (Seed::<T, H>::load(device)?, device.zeros(0)?);
        let (mut values, mut fault) = (device.zeros(rows * vectors)?, device.filled(1, u32::MAX)?);
        for vector in 0..vectors {
            seed.launch(SeedArgs {
                rows: rows as u32,
                vectors: vectors as u32,
                vector: vector as u32,
                given: given.get(vector).copied().unwrap_or(&none),
                exponents: &self.scaling.exponents,
                least_exponent: self.scaling.least_exponent,
                space: &mut values,
                fault: &mut fault,
            })?;
            let row = if given.is_empty() { u32::MAX } else { fault.get(0)? };
            if row != u32::MAX {
                let problem = format!("of near-null vector {vector} is not a finite {}", H::NAME);
                return Err(row_error(row, &problem));
            }
        }
        Ok(NearNull { values, vectors, block })
    }
}

fn longest(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.entries.len()).max().unwrap_or(0)
}
