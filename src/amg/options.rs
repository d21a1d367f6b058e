//! The choices that shape a hierarchy.

use crate::{Error, Result};

/// The most rows of a node, and the most near-null vectors.
pub(super) const MAX_BLOCK: usize = 8;
const MAX_SWEEPS: usize = 16;
const MAX_COARSEST_ROWS: usize = 1024;

/// How the prolongator is made from the aggregates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aggregation {
    /// With one weighted Jacobi step. A level on which that would fill in too much stays plain.
    #[default]
    Smoothed,
    /// Piecewise. It sets up faster and takes less memory, but needs [`Cycle::K`] on large problems.
    Plain,
}

/// What damps the error that the next level cannot see. None of them diverges on a symmetric positive
/// definite matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Smoother {
    /// A Chebyshev polynomial in the l1-Jacobi step, whose degree is the number of sweeps. For a
    /// nonsymmetric matrix it is that of a disc, which repeats one step.
    #[default]
    Chebyshev,
    /// Jacobi, weighted by an estimate of the spectral radius.
    Jacobi,
    /// Jacobi, with each row's sum of magnitudes in place of its diagonal.
    L1Jacobi,
}

/// The order in which the levels are visited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cycle {
    /// Each level once. It is linear, and symmetric for a symmetric matrix.
    #[default]
    V,
    /// Two steps of conjugate gradients on each of the first coarse levels. It is not linear.
    K,
}

/// The type in which the cycle runs. The Galerkin products always have the matrix's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// `f32`, scaled so that the magnitudes of the matrix and the residual do not matter.
    #[default]
    Single,
    /// The matrix's own.
    Full,
}

/// The settings of an [`Amg`](super::Amg).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// How the prolongator is made.
    pub aggregation: Aggregation,
    /// The smoother.
    pub smoother: Smoother,
    /// Its steps before and after each coarse correction: 1 to 16, and 2 by default.
    pub sweeps: usize,
    /// The cycle.
    pub cycle: Cycle,
    /// The cycle's type.
    pub precision: Precision,
    /// A coupling is strong if it is this much of the strongest at both of its ends, each relative to
    /// the diagonal: 0 to 1, and 0.25 by default. It halves from each level to the next.
    pub threshold: f64,
    /// The consecutive rows that make one node, such as 3 for elasticity in space: 1 to 8.
    pub block_size: usize,
    /// A level with at most this many rows is solved directly: 1 to 1024, and 64 by default.
    pub coarsest_rows: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            aggregation: Aggregation::default(),
            smoother: Smoother::default(),
            sweeps: 2,
            cycle: Cycle::default(),
            precision: Precision::default(),
            threshold: 0.25,
            block_size: 1,
            coarsest_rows: 64,
        }
    }
}

impl Options {
    /// Refuses settings that are out of range, or do not suit a matrix of this shape.
    pub(super) fn check(&self, rows: usize, cols: usize) -> Result<()> {
        let counts = [
            ("sweeps", self.sweeps, MAX_SWEEPS),
            ("block_size", self.block_size, MAX_BLOCK),
            ("coarsest_rows", self.coarsest_rows, MAX_COARSEST_ROWS),
        ];
        let outside = counts.into_iter().find(|&(_, value, most)| !(1..=most).contains(&value));
        let problem = if let Some((name, value, most)) = outside {
            format!("the multigrid option `{name}` is {value}, but must be from 1 to {most}")
        } else if !(0.0..=1.0).contains(&self.threshold) {
            let value = self.threshold;
            format!("the multigrid option `threshold` is {value}, but must be from 0 to 1")
        } else if rows != cols {
            format!("multigrid needs a square matrix, but this one is {rows} x {cols}")
        } else if !rows.is_multiple_of(self.block_size) {
            format!("the matrix's {rows} rows do not divide into blocks of {}", self.block_size)
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem))
    }
}
