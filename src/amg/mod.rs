//! Algebraic multigrid by aggregation, set up and applied on the device.
//!
//! [`solve`] and [`solve_auto`] serve one system. For several, keep an [`Amg`] and a solver:
//!
//! ```
//! use kernelsmith::amg::{Amg, Options};
//! use kernelsmith::krylov::{self, Solver};
//! use kernelsmith::sparse::{Matrix, model::Problem};
//!
//! let device = kernelsmith::Device::best()?;
//! let a = Matrix::new(&device, &Problem::new(5, 50)?.matrix::<f32>()?)?;
//! let (b, mut x) = (device.filled(a.rows(), 1.0)?, device.zeros(a.rows())?);
//! let mut amg = Amg::new(&a, Options::default())?;
//! let mut solver = Solver::new(&a, krylov::Options::default())?;
//! let report = solver.solve_with(&a, &b, &mut x, amg.hooks())?;
//! assert!(report.converged() && report.iterations < 20, "{report}\n{}", amg.summary());
//! # Ok::<(), kernelsmith::Error>(())
//! ```

mod across;
mod aggregate;
mod bottom;
mod coarsen;
mod cycle;
mod fill;
mod hierarchy;
mod inspect;
mod level;
mod modes;
mod options;
mod scaling;
mod seed;
mod solve;
mod summary;
mod sweep;

use std::fmt;

use across::Across;
use hierarchy::Hierarchy;
pub use inspect::{Aggregates, LevelMatrices};
pub use modes::rigid_body_modes;
pub use options::{Aggregation, Cycle, Options, Precision, Smoother};
pub use solve::{Outcome, Stored, solve, solve_auto};
pub use summary::{LevelSize, Summary};

use crate::krylov::{Hooks, Preconditioner, Stamp};
use crate::sparse::{DistributedMatrix, Matrix, check_vector};
use crate::{Device, Error, Readable, Real, Result, Writable};

/// A multigrid hierarchy: a [`Preconditioner`] for CG, BiCGStab and GMRES.
///
/// It has its own copy of the values, so it can go on to precondition a matrix that has changed, or
/// another of the same size. One matrix gives the same hierarchy, bit for bit, on every run on one device.
pub struct Amg<T: Real> {
    inner: Inner<T>,
    device: Device,
    rows: usize,
    /// `None` after a refresh has failed.
    stamp: Option<Stamp>,
}

enum Inner<T: Real> {
    Single(Hierarchy<T, f32>),
    Full(Hierarchy<T, T>),
    SingleAcross(Across<T, f32>),
    FullAcross(Across<T, T>),
}

/// Evaluates `$body` on the hierarchy, in whichever precision.
macro_rules! either {
    ($inner:expr, $hierarchy:ident => $body:expr) => {
        match $inner {
            Inner::Single($hierarchy) => $body,
            Inner::Full($hierarchy) => $body,
            Inner::SingleAcross($hierarchy) => $body,
            Inner::FullAcross($hierarchy) => $body,
        }
    };
}

impl<T: Real> Amg<T> {
    /// Sets up the hierarchy. The matrix's diagonal must have one sign and no zero; an error names the
    /// first row that breaks this, or that has an entry which is not finite.
    pub fn new(a: &Matrix<T>, options: Options) -> Result<Self> {
        Self::with_near_null_space(a, options, &[])
    }

    /// As [`new`](Self::new), with up to 8 vectors that the matrix maps to nearly zero, such as the
    /// [`rigid_body_modes`]. Without any, they are a constant for each row of a node; or, for a
    /// nonsymmetric matrix that maps it to less, the inverse of the diagonal.
    pub fn with_near_null_space(
        a: &Matrix<T>,
        options: Options,
        vectors: &[&dyn Readable<T>],
    ) -> Result<Self> {
        check_input(a, &options, vectors)?;
        let inner = match options.precision {
            Precision::Single => Inner::Single(Hierarchy::new(a, &options, vectors)?),
            Precision::Full => Inner::Full(Hierarchy::new(a, &options, vectors)?),
        };
        Ok(Self { inner, device: a.device().clone(), rows: a.rows(), stamp: Some(Stamp::new()) })
    }

    /// As [`with_near_null_space`](Self::with_near_null_space), with all ranks of a matrix. Each gives
    /// its own part of the `vectors`, if any. If the matrix is refused, every rank gets the same error,
    /// and the ranks can go on. On several ranks it cannot be refreshed, recorded or copied to the host.
    pub fn across(
        a: &DistributedMatrix<T>,
        options: Options,
        vectors: &[&dyn Readable<T>],
    ) -> Result<Self> {
        let (ranks, own) = (a.ranks(), a.interior());
        if ranks.size() == 1 {
            return Self::with_near_null_space(own, options, vectors);
        }
        ranks.agree(check_input(own, &options, vectors))?;
        let count = vectors.len();
        let settings = format!("{options:?} and {count} near-null vectors");
        ranks.check_alike("multigrid options", settings)?;
        let inner = ranks.together::<_, Error>(|| {
            Ok(match options.precision {
                Precision::Single => Across::new(a, &options, vectors)?.map(Inner::SingleAcross),
                Precision::Full => Across::new(a, &options, vectors)?.map(Inner::FullAcross),
            })
        })??;
        Ok(Self { inner, device: a.device().clone(), rows: own.rows(), stamp: Some(Stamp::new()) })
    }

    /// Takes new values on the same pattern. It keeps the prolongators, and recomputes every level's
    /// matrix and smoother. It allocates nothing on the device, unless `a` has another
    /// [`Format`](crate::sparse::Format) than the first matrix had.
    ///
    /// Set up anew once the strong couplings have moved, which shows in the iteration count. After an
    /// error, the hierarchy refuses to be applied until a refresh succeeds.
    pub fn refresh(&mut self, a: &Matrix<T>) -> Result<()> {
        refuse_while_recording(&self.device)?;
        let stamp = if self.is_across() { self.stamp } else { self.stamp.take() };
        let same_launches = either!(&mut self.inner, hierarchy => hierarchy.refresh(a))?;
        self.stamp = Some(stamp.filter(|_| same_launches).unwrap_or_else(Stamp::new));
        Ok(())
    }

    fn is_across(&self) -> bool {
        matches!(self.inner, Inner::SingleAcross(_) | Inner::FullAcross(_))
    }

    /// What makes [`Solver::solve_with`](crate::krylov::Solver::solve_with) use it.
    pub fn hooks(&mut self) -> Hooks<'_, '_, T> {
        Hooks { preconditioner: Some(self), progress: None }
    }

    /// The sizes of the levels.
    pub fn summary(&self) -> Summary {
        either!(&self.inner, hierarchy => hierarchy.summary())
    }

    /// Copies a level to the host. Level 0 is the finest.
    pub fn level(&self, depth: usize) -> Result<LevelMatrices> {
        either!(&self.inner, hierarchy => hierarchy.matrices(depth))
    }
}

impl<T: Real> Preconditioner<T> for Amg<T> {
    /// Queues one cycle. It allocates nothing and does not wait, so it can be [recorded](Device::record).
    /// A recording holds for as long as the [`stamp`](Preconditioner::stamp) does.
    fn apply(&mut self, r: &dyn Readable<T>, z: &mut dyn Writable<T>) -> Result<()> {
        if self.stamp.is_none() {
            return Err(Error::Invalid(
                "the last refresh of the multigrid hierarchy failed".into(),
            ));
        }
        check_vector(&self.device, "the residual", r.view(), self.rows)?;
        check_vector(&self.device, "the result", z.view(), self.rows)?;
        either!(&mut self.inner, hierarchy => hierarchy.apply(r, z))
    }

    fn stamp(&self) -> Option<Stamp> {
        self.stamp.filter(|_| !self.is_across())
    }
}

impl<T: Real> fmt::Debug for Amg<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, levels) = (self.rows, self.summary().levels.len());
        write!(f, "Amg<{}>({rows} rows, {levels} levels) on {}", T::NAME, self.device)
    }
}

fn check_input<T: Real>(
    a: &Matrix<T>,
    options: &Options,
    vectors: &[&dyn Readable<T>],
) -> Result<()> {
    refuse_while_recording(a.device())?;
    options.check(a.rows(), a.cols())?;
    if vectors.len() > options::MAX_BLOCK {
        let (count, most) = (vectors.len(), options::MAX_BLOCK);
        return Err(Error::Invalid(format!(
            "there are {count} near-null vectors; the limit is {most}"
        )));
    }
    vectors.iter().enumerate().try_for_each(|(index, vector)| {
        check_vector(a.device(), &format!("near-null vector {index}"), vector.view(), a.rows())
    })
}

fn refuse_while_recording(device: &Device) -> Result<()> {
    match device.is_recording() {
        true => Err(Error::Invalid(
            "multigrid set-up waits for the device, so it cannot be recorded".into(),
        )),
        false => Ok(()),
    }
}
