//! When a method is given up, and which one takes over.

use super::{Method, Reason};

/// Progress inside a cycle is judged after multiples of this many iterations. They do not depend on
/// when else the host looks, so neither does the result.
pub(super) const MILESTONE: usize = 250;

/// How a method's part of a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Because(Reason),
    /// CG met an operator that is not symmetric.
    NotSymmetric,
    /// The residual has not halved for a long time.
    Stalled,
}

/// Notices, once, that the residual has stopped halving.
pub(super) struct Patience {
    limit: Option<usize>,
    /// The iterations and the norm when it last halved.
    mark: (usize, f64),
}

impl Patience {
    pub fn is_limited(&self) -> bool {
        self.limit.is_some()
    }

    pub fn runs_out(&mut self, iterations: usize, norm: f64) -> bool {
        if norm <= self.mark.1 / 2.0 {
            self.mark = (iterations, norm);
        }
        self.limit.take_if(|limit| iterations - self.mark.0 >= *limit).is_some()
    }
}

/// The methods of one solve. BiCGStab and GMRES each give way at most once for being slow.
pub(super) struct Handover {
    auto: bool,
    bicgstab_gave_way: bool,
    gmres_gave_way: bool,
}

impl Handover {
    pub fn new(chosen: Method) -> Self {
        Self { auto: chosen == Method::Auto, bicgstab_gave_way: false, gmres_gave_way: false }
    }

    /// For a method that starts after this many iterations.
    pub fn patience(&self, method: Method, iterations: usize) -> Patience {
        let limit = match method {
            // It goes on after that, if the operator is symmetric.
            Method::Cg => Some(2 * MILESTONE),
            // Its residual can wander for a long time before it falls.
            Method::Bicgstab if self.auto && !self.bicgstab_gave_way => Some(4 * MILESTONE),
            Method::Gmres if self.auto && !self.gmres_gave_way => Some(MILESTONE),
            _ => None,
        };
        Patience { limit, mark: (iterations, f64::INFINITY) }
    }

    /// The method that goes on after `method` has ended so, or the reason to end the solve.
    pub fn next(&mut self, method: Method, end: End) -> Result<Method, Reason> {
        let reason = match end {
            End::Because(reason) => reason,
            End::NotSymmetric => Reason::NotPositiveDefinite,
            End::Stalled => Reason::Stagnation,
        };
        match (method, end) {
            _ if !self.auto => Err(reason),
            (Method::Cg, _) if reason == Reason::NotPositiveDefinite => Ok(Method::Bicgstab),
            (Method::Bicgstab, End::Stalled | End::Because(Reason::Breakdown)) => {
                self.bicgstab_gave_way = true;
                Ok(Method::Gmres)
            }
            (Method::Gmres, _) if reason == Reason::Stagnation && !self.gmres_gave_way => {
                self.gmres_gave_way = true;
                Ok(Method::Bicgstab)
            }
            _ => Err(reason),
        }
    }
}
