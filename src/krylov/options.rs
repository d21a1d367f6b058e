//! What a caller can choose.

use std::fmt;
use std::str::FromStr;

use crate::sparse::by_name;
use crate::{Error, Real, Result};

/// The longest cycle of GMRES.
pub const MAX_RESTART: usize = 500;

/// A Krylov method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// CG if the operator is symmetric, else BiCGStab. If CG cannot go on, BiCGStab takes over. That and
    /// GMRES take over from each other if they break down or stall.
    #[default]
    Auto,
    /// Conjugate gradients, for symmetric positive definite operators.
    Cg,
    /// The stabilised biconjugate gradient method.
    Bicgstab,
    /// Restarted GMRES.
    Gmres,
}

/// The kind of preconditioner. It acts from the right, so residuals are always those of `A x = b`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preconditioning {
    /// `Jacobi` if the operator has a diagonal to give, else `None`.
    #[default]
    Auto,
    /// No preconditioner.
    None,
    /// The inverse of the diagonal, fused into the kernels. A zero there counts as 1.
    Jacobi,
    /// The [`Preconditioner`](super::Preconditioner) of each solve's [`Hooks`](super::Hooks). One that
    /// is given there is used in any case; saying so here spares the solver a second set-up.
    Custom,
}

macro_rules! names {
    ($ty:ident, $kind:literal, $($variant:ident = $name:literal),*) => {
        impl $ty {
            /// Its name on the command line.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }

        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $ty {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                by_name($kind, name, &[$(Self::$variant),*])
            }
        }
    };
}

names!(Method, "solver", Auto = "auto", Cg = "cg", Bicgstab = "bicgstab", Gmres = "gmres");
names!(
    Preconditioning,
    "preconditioner",
    Auto = "auto",
    None = "none",
    Jacobi = "jacobi",
    Custom = "custom"
);

/// The settings of a [`Solver`](super::Solver). A solve has converged when
/// `|b - A x| <= max(rtol |b|, atol)` in the two-norm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The method.
    pub method: Method,
    /// The preconditioner.
    pub preconditioning: Preconditioning,
    /// The relative tolerance. `None` is 1e-8 in `f64`, and 1e-4 in `f32`.
    pub rtol: Option<f64>,
    /// The absolute tolerance; 0 by default.
    pub atol: f64,
    /// The most iterations of one solve; 10,000 by default.
    pub max_iterations: usize,
    /// The iterations in a cycle of GMRES, up to [`MAX_RESTART`]; 30 by default.
    pub restart: usize,
    /// Says that `A` maps constant vectors to zero, as with pure Neumann boundaries. The means of `b`, of
    /// the residual and of `x` are then removed.
    pub constant_null_space: bool,
    /// Keeps the residual of each iteration for [`Solver::history`](super::Solver::history).
    pub history: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            preconditioning: Preconditioning::Auto,
            rtol: None,
            atol: 0.0,
            max_iterations: 10_000,
            restart: 30,
            constant_null_space: false,
            history: false,
        }
    }
}

impl Options {
    /// The relative tolerance that holds in the precision `T`.
    pub fn rtol_for<T: Real>(&self) -> f64 {
        self.rtol.unwrap_or(if T::EPSILON < 1e-10 { 1e-8 } else { 1e-4 })
    }

    /// Refuses a tolerance or a restart length that makes no sense.
    pub fn check(&self) -> Result<()> {
        for (name, value) in [("rtol", self.rtol.unwrap_or(0.0)), ("atol", self.atol)] {
            if !(value.is_finite() && value >= 0.0) {
                return Err(Error::Invalid(format!(
                    "`{name}` is {value}, but must be finite and not negative"
                )));
            }
        }
        match self.restart {
            1..=MAX_RESTART => Ok(()),
            other => Err(Error::Invalid(format!(
                "`restart` is {other}, but must be from 1 to {MAX_RESTART}"
            ))),
        }
    }
}
