//! What a solve says about itself.

use std::fmt;

use super::{Method, Preconditioning};
use crate::sparse::Format;

/// Why a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The true residual, computed from `A`, `x` and `b`, meets the tolerance.
    Converged,
    /// It has used all of its iterations.
    IterationLimit,
    /// The true residual has stopped falling: at the rounding floor, or in a cycle of GMRES.
    Stagnation,
    /// The method could take no step, and restarts did not help. The operator may be singular.
    Breakdown,
    /// CG found that the operator or the preconditioner is not symmetric and positive definite.
    NotPositiveDefinite,
    /// A NaN or an infinity was in the input, or arose.
    NotFinite,
    /// The progress callback asked to stop.
    Cancelled,
}

impl Reason {
    /// Its name in the command line's JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::IterationLimit => "iteration limit",
            Self::Stagnation => "stagnation",
            Self::Breakdown => "breakdown",
            Self::NotPositiveDefinite => "not positive definite",
            Self::NotFinite => "not finite",
            Self::Cancelled => "cancelled",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The outcome of a solve, and what was chosen for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "a solve may end without converging"]
pub struct Report {
    /// Why it ended.
    pub reason: Reason,
    /// The iterations that it took. One of BiCGStab has two products.
    pub iterations: usize,
    /// The true relative residual of the `x` that it left, `|b - A x| / |b|`; 0 if `b` is zero. With
    /// a constant null space, both vectors are taken without their means.
    pub residual: f64,
    /// `|b - A x|`.
    pub absolute_residual: f64,
    /// The method that ran last: never `Auto`.
    pub method: Method,
    /// The preconditioner: never `Auto`.
    pub preconditioning: Preconditioning,
    /// The matrix's format, unless the operator is matrix-free.
    pub format: Option<Format>,
}

impl Report {
    /// Whether the true residual meets the tolerance.
    pub fn converged(&self) -> bool {
        self.reason == Reason::Converged
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reason, iterations, residual, method, preconditioning, .. } = self;
        let plural = if *iterations == 1 { "" } else { "s" };
        let storage = self.format.map_or("matrix-free", Format::name);
        write!(
            f,
            "{reason} after {iterations} iteration{plural}, with the relative residual {residual:.3e} \
             ({method}, preconditioner {preconditioning}, {storage})"
        )
    }
}

/// How far a solve has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The iterations so far.
    pub iterations: usize,
    /// The relative residual, as the method's recurrence last gave it.
    pub residual: f64,
}
