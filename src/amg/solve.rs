//! Solving one system with multigrid: always, or where it pays.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{Amg, Options, Summary};
use crate::krylov::{self, Hooks, Operator, Preconditioning, Progress, Reason, Report, Solver};
use crate::sparse::{DistributedMatrix, Matrix};
use crate::vector::Vectors;
use crate::{Readable, Real, Result, Writable};

/// Jacobi and multigrid run for this many iterations before their rates are believed.
const JACOBI_TRIAL: usize = 20;
const MULTIGRID_TRIAL: usize = 100;
/// Multigrid that needs more iterations than this does not suit the matrix.
const MOST_ITERATIONS: usize = 1000;

/// Is told of the progress, and can cancel: see [`Hooks::progress`].
type Watcher<'a, 'b> = Option<&'a mut (dyn FnMut(Progress) -> ControlFlow<()> + 'b)>;

/// A matrix that [`solve`] and [`solve_auto`] take: on one device, or across ranks.
pub trait Stored<T: Real>: Operator<T> {
    /// Its hierarchy, with the default options.
    fn multigrid(&self) -> Result<Amg<T>>;

    /// The number of all its entries.
    fn total_entries(&self) -> u64;
}

impl<T: Real> Stored<T> for Matrix<T> {
    fn multigrid(&self) -> Result<Amg<T>> {
        Amg::new(self, Options::default())
    }

    fn total_entries(&self) -> u64 {
        self.entries() as u64
    }
}

impl<T: Real> Stored<T> for DistributedMatrix<T> {
    fn multigrid(&self) -> Result<Amg<T>> {
        Amg::across(self, Options::default(), &[])
    }

    fn total_entries(&self) -> u64 {
        self.total_entries()
    }
}

/// The result of [`solve`] or [`solve_auto`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "a solve may end without converging"]
pub struct Outcome {
    /// The report of the solve whose `x` was kept. Multigrid appears there as `Custom`.
    pub report: Report,
    /// Its residuals, if the options ask for a [`history`](krylov::Options::history).
    pub history: Vec<f64>,
    /// Its hierarchy, if it used multigrid.
    pub summary: Option<Summary>,
    /// Why [`solve_auto`] chose as it did.
    pub remark: Option<String>,
}

/// Solves `A x = b` with the default hierarchy as the preconditioner, whichever `options` name. On entry
/// `x` is the starting guess. `progress` is as in [`Hooks`].
pub fn solve<T: Real>(
    a: &impl Stored<T>,
    b: &dyn Readable<T>,
    x: &mut dyn Writable<T>,
    options: krylov::Options,
    progress: Watcher<'_, '_>,
) -> Result<Outcome> {
    a.ranks().cloned().unwrap_or_default().agree(options.check())?;
    run(a, b, x, options, Some(&mut a.multigrid()?), progress)
}

/// As [`solve`], but with multigrid only where it pays.
///
/// The solve starts with Jacobi's preconditioner. If that is too slow or breaks down, it starts again with multigrid.
/// If multigrid refuses the matrix or stalls, it starts again with Jacobi's and stays with
/// that. So it converges whenever Jacobi's would. The iteration limit holds for each start.
pub fn solve_auto<T: Real>(
    a: &impl Stored<T>,
    b: &dyn Readable<T>,
    x: &mut dyn Writable<T>,
    options: krylov::Options,
    progress: Watcher<'_, '_>,
) -> Result<Outcome> {
    a.ranks().cloned().unwrap_or_default().together(|| choose(a, b, x, options, progress))
}

fn choose<T: Real>(
    a: &impl Stored<T>,
    b: &dyn Readable<T>,
    x: &mut dyn Writable<T>,
    options: krylov::Options,
    mut progress: Watcher<'_, '_>,
) -> Result<Outcome> {
    let guess = x.view().to_buffer()?;
    let ranks = a.ranks().cloned().unwrap_or_default();
    let tolerance = tolerance(a, b, &options)?;
    // Runs until the trial ends it, and says whether that has happened.
    let mut attempt = |x: &mut dyn Writable<T>, amg: Option<&mut Amg<T>>, mut trial: Trial| {
        let options = krylov::Options { max_iterations: trial.max_iterations, ..options };
        let mut watch = |now: Progress| {
            progress.as_mut().map_or(Continue(()), |progress| progress(now))?;
            trial.look(now)
        };
        let mut outcome = run(a, b, x, options, amg, Some(&mut watch))?;
        // A rank whose own callback has cancelled has not looked.
        let too_slow = !ranks.any(!trial.too_slow)? && outcome.report.reason == Reason::Cancelled;
        if too_slow {
            outcome.report.reason = Reason::Stagnation;
        }
        Result::Ok((outcome, too_slow))
    };

    // Set-up and cycles cost about 150 iterations. A small system adds the many launches and waits.
    let break_even = 150.0 + (1e7 / a.total_entries() as f64).min(400.0);
    let trial = Trial::new(tolerance, JACOBI_TRIAL, break_even, options.max_iterations);
    let (first, too_slow) = attempt(x, None, trial)?;
    let slow = match (too_slow, first.report.reason) {
        (true, _) => format!("Jacobi was slow in its first {} iterations", first.report.iterations),
        (_, Reason::Breakdown) => "the solver broke down with Jacobi".into(),
        (_, Reason::Converged) => return Ok(first.because("Jacobi was quick enough".into())),
        _ => return Ok(first),
    };

    x.view_mut().copy_from(&guess)?;
    let most = options.max_iterations.min(MOST_ITERATIONS);
    let trial = Trial::new(tolerance, MULTIGRID_TRIAL, most as f64, most);
    let second = a.multigrid().and_then(|mut amg| Ok(attempt(x, Some(&mut amg), trial)?.0));
    let problem = match &second {
        Ok(outcome) => format!("multigrid ended with: {}", outcome.report.reason),
        Err(error) => error.to_string(),
    };
    let kept = match second {
        Ok(outcome) if matches!(outcome.report.reason, Reason::Converged | Reason::Cancelled) => {
            return Ok(outcome.because(slow));
        }
        Ok(outcome) => Some((outcome, x.view().to_buffer()?)),
        Err(_) => None,
    };

    x.view_mut().copy_from(&guess)?;
    let last = run(a, b, x, options, None, progress)?;
    match kept {
        Some((outcome, best))
            if !matches!(last.report.reason, Reason::Converged | Reason::Cancelled)
                && outcome.report.residual < last.report.residual =>
        {
            x.view_mut().copy_from(&best)?;
            Ok(outcome
                .because(format!("Jacobi did no better, and ended with: {}", last.report.reason)))
        }
        _ => Ok(last.because(problem)),
    }
}

impl Outcome {
    fn because(self, remark: String) -> Self {
        Self { remark: Some(remark), ..self }
    }
}

/// One solve, with this hierarchy or else with Jacobi's preconditioner.
fn run<T: Real>(
    a: &impl Stored<T>,
    b: &dyn Readable<T>,
    x: &mut dyn Writable<T>,
    options: krylov::Options,
    amg: Option<&mut Amg<T>>,
    progress: Watcher<'_, '_>,
) -> Result<Outcome> {
    let summary = amg.as_deref().map(Amg::summary);
    let preconditioning =
        if amg.is_some() { Preconditioning::Custom } else { Preconditioning::Jacobi };
    let mut solver = Solver::new(a, krylov::Options { preconditioning, ..options })?;
    let hooks =
        Hooks { preconditioner: amg.map(|amg| amg as _), progress: progress.map(|p| p as _) };
    let report = solver.solve_with(a, b, x, hooks)?;
    Ok(Outcome { report, history: solver.history().to_vec(), summary, remark: None })
}

/// The relative residual at which a solve ends.
fn tolerance<T: Real>(
    a: &impl Stored<T>,
    b: &dyn Readable<T>,
    options: &krylov::Options,
) -> Result<f64> {
    let relative = options.rtol_for::<T>().max(T::EPSILON);
    if options.atol <= 0.0 {
        return Ok(relative);
    }
    let mut norm = [Vectors::<T>::new(a.device())?.l2_norm(b).get()?.to_f64()];
    a.ranks().map_or(Ok(()), |ranks| ranks.reduce(&mut norm, f64::hypot))?;
    Ok(relative.max(options.atol / norm[0]))
}

/// Watches a solve's rate from the iteration `start` on, and stops it once more than `bearable`
/// iterations seem to remain.
struct Trial {
    tolerance: f64,
    start: usize,
    bearable: f64,
    max_iterations: usize,
    /// The iterations, and the least residual until then.
    seen: Vec<(usize, f64)>,
    too_slow: bool,
}

impl Trial {
    fn new(tolerance: f64, start: usize, bearable: f64, max_iterations: usize) -> Self {
        Self { tolerance, start, bearable, max_iterations, seen: Vec::new(), too_slow: false }
    }

    fn look(&mut self, now: Progress) -> ControlFlow<()> {
        let least = self.seen.last().map_or(now.residual, |last| last.1.min(now.residual));
        self.seen.push((now.iterations, least));
        let halfway = self.seen.iter().rfind(|seen| 2 * seen.0 <= now.iterations);
        if let Some(&(then, before)) = halfway.filter(|_| now.iterations >= self.start) {
            let rate = (before / least).ln() / (now.iterations - then) as f64;
            let allowed = self.max_iterations.saturating_sub(now.iterations) as f64;
            self.too_slow = (least / self.tolerance).ln() > rate * self.bearable.min(allowed);
        }
        if self.too_slow { Break(()) } else { Continue(()) }
    }
}
