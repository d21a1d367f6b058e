//! The solver that callers keep.

use std::fmt;
use std::ops::ControlFlow;

use super::engine::Engine;
use super::handover::Handover;
use super::iteration::{Setup, System};
use super::jacobi::Jacobi;
use super::pace::{Pace, Waste};
use super::probe::Probe;
use super::run::Run;
use super::state::Scalars;
use super::team::ranks_of;
use super::{Method, Operator, Options, Preconditioner, Preconditioning, Progress, Reason, Report};
use crate::ranks::Ranks;
use crate::sparse::{Matrix, Stamp, check_vector};
use crate::{Buffer, Device, Error, Readable, Real, Result, Writable};

/// What a caller can add to one solve.
#[derive(Default)]
pub struct Hooks<'a, 'b, T: Real> {
    /// Takes the place of the options' preconditioner.
    pub preconditioner: Option<&'a mut (dyn Preconditioner<T> + 'b)>,
    /// Is called about every 10 iterations. With `Break` the solve ends, and leaves its best `x`.
    pub progress: Option<&'a mut (dyn FnMut(Progress) -> ControlFlow<()> + 'b)>,
}

/// The kernels, vectors and recorded iterations for solving with one operator.
///
/// It allocates nothing when it is used again, with other vectors or with new values in the matrix.
/// Given another matrix, or other options than the tolerances and the limit, it sets itself up anew.
///
/// ```
/// use kernelsmith::krylov::{Options, Solver};
/// use kernelsmith::sparse::{Matrix, model::Problem};
///
/// let device = kernelsmith::Device::best()?;
/// let a = Matrix::new(&device, &Problem::new(5, 20)?.matrix::<f32>()?)?;
/// let (b, mut x) = (device.filled(a.rows(), 1.0)?, device.zeros(a.rows())?);
/// let mut solver = Solver::new(&a, Options { rtol: Some(1e-3), ..Options::default() })?;
/// assert!(solver.solve(&a, &b, &mut x)?.converged());
/// assert_eq!(solver.solve(&a, &b, &mut x)?.iterations, 0); // `x` is the starting guess
/// # Ok::<(), kernelsmith::Error>(())
/// ```
pub struct Solver<T: Real> {
    options: Options,
    history: Vec<f64>,
    /// `None` after a set-up has failed.
    workspace: Option<Workspace<T>>,
}

/// What a workspace was made for.
#[derive(Clone, PartialEq)]
struct Purpose {
    device: Device,
    rows: usize,
    ranks: Ranks,
    matrix: Option<Stamp>,
    method: Method,
    preconditioning: Preconditioning,
    restart: usize,
    null_space: bool,
}

struct Workspace<T: Real> {
    purpose: Purpose,
    /// `None` for a system without rows, and while the method changes.
    engine: Option<Engine<T>>,
    method: Method,
    scalars: Scalars<T>,
    probe: Probe<T>,
    jacobi: Jacobi<T>,
    /// `b` without its mean, if there is a null space.
    centered: Buffer<T>,
    /// The iterations of the last two solves.
    recent: [Option<usize>; 2],
    /// Whether the last solve failed where rounding mattered.
    distrusts: bool,
}

impl<T: Real> Solver<T> {
    /// Makes the choices that `options` leave open, compiles the kernels and allocates the vectors.
    pub fn new(a: &dyn Operator<T>, options: Options) -> Result<Self> {
        let mut solver = Self { options, history: Vec::new(), workspace: None };
        ranks_of(a).together(|| {
            let purpose = solver.purpose(a, options.preconditioning == Preconditioning::Custom)?;
            Workspace::new(a, purpose).map(|workspace| solver.workspace = Some(workspace))
        })?;
        Ok(solver)
    }

    /// Solves `A x = b`. On entry `x` is the starting guess. On return it is the solution, or else the
    /// best that was found, and the report says why the solve ended.
    pub fn solve(
        &mut self,
        a: &dyn Operator<T>,
        b: &dyn Readable<T>,
        x: &mut dyn Writable<T>,
    ) -> Result<Report> {
        self.solve_with(a, b, x, Hooks::default())
    }

    /// As [`solve`](Self::solve), with a preconditioner or a progress callback.
    pub fn solve_with(
        &mut self,
        a: &dyn Operator<T>,
        b: &dyn Readable<T>,
        x: &mut dyn Writable<T>,
        hooks: Hooks<'_, '_, T>,
    ) -> Result<Report> {
        ranks_of(a).together(|| self.solve_own(a, b, x, hooks))
    }

    fn solve_own(
        &mut self,
        a: &dyn Operator<T>,
        b: &dyn Readable<T>,
        x: &mut dyn Writable<T>,
        hooks: Hooks<'_, '_, T>,
    ) -> Result<Report> {
        let purpose = self.purpose(a, hooks.preconditioner.is_some())?;
        if purpose.preconditioning == Preconditioning::Custom && hooks.preconditioner.is_none() {
            return Err(Error::Invalid(
                "the options ask for a custom preconditioner, but the hooks have none".into(),
            ));
        }
        check_vector(a.device(), "b", b.view(), a.rows())?;
        check_vector(a.device(), "x", x.view(), a.rows())?;
        if ranks_of(a).any(self.workspace.as_ref().is_none_or(|old| old.purpose != purpose))? {
            self.workspace = None;
        }
        let workspace = match &mut self.workspace {
            Some(workspace) => workspace,
            empty => empty.insert(Workspace::new(a, purpose)?),
        };
        self.history.clear();
        workspace.solve(a, (b, x), hooks, &self.options, &mut self.history)
    }

    /// The relative residual before the last solve's first iteration, and after each. It is empty unless
    /// [`Options::history`] is set. The first and last are true residuals, most others the recurrence's.
    pub fn history(&self) -> &[f64] {
        &self.history
    }

    /// The options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The options of the next solves.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// The method that the next solve starts with. It is `Auto` only after a set-up has failed.
    pub fn method(&self) -> Method {
        self.workspace.as_ref().map_or(self.options.method, |workspace| workspace.method)
    }

    fn purpose(&self, a: &dyn Operator<T>, custom: bool) -> Result<Purpose> {
        let options = &self.options;
        options.check()?;
        let own = if custom { "its own preconditioner" } else { "no preconditioner of its own" };
        ranks_of(a).check_alike("options", format_args!("{options:?} and {own}"))?;
        if a.device().is_recording() {
            return Err(Error::Invalid(
                "a solver waits for the device, so it cannot be recorded".into(),
            ));
        }
        if let Some(matrix) = a.matrix().filter(|m| [m.rows(), m.cols()] != [a.rows(); 2]) {
            let (rows, cols) = (matrix.rows(), matrix.cols());
            return Err(Error::Invalid(format!(
                "the matrix is {rows} x {cols}, but must be square"
            )));
        }
        crate::sparse::check_size(a.rows(), a.rows(), 0)?;
        Ok(Purpose {
            device: a.device().clone(),
            rows: a.rows(),
            ranks: ranks_of(a),
            matrix: a.matrix().map(Matrix::stamp),
            method: options.method,
            preconditioning: if custom { Preconditioning::Custom } else { options.preconditioning },
            restart: options.restart,
            null_space: options.constant_null_space,
        })
    }
}

impl<T: Real> fmt::Debug for Solver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Solver<{}>({})", T::NAME, self.method())
    }
}

impl Purpose {
    fn engine<T: Real>(&self, system: &mut System<'_, '_, T>, method: Method) -> Result<Engine<T>> {
        let (jacobi, null_space) = (!system.jacobi.weights.is_empty(), self.null_space);
        let custom = self.preconditioning == Preconditioning::Custom;
        let setup = Setup { a: system.a, jacobi, custom, null_space };
        let mut engine = Engine::new(setup, method, self.restart.min(system.scalars.1.rows))?;
        if !custom {
            engine.prepare(system)?;
        }
        Ok(engine)
    }
}

impl<T: Real> Workspace<T> {
    fn new(a: &dyn Operator<T>, purpose: Purpose) -> Result<Self> {
        let (device, null_space) = (a.device(), purpose.null_space);
        let mut probe =
            Probe::new(a, null_space || matches!(purpose.method, Method::Auto | Method::Cg))?;
        if null_space {
            probe.check_null_space(a)?;
        }
        let method = match purpose.method {
            Method::Auto if probe.is_symmetric(a)? => Method::Cg,
            Method::Auto => Method::Bicgstab,
            chosen => chosen,
        };
        let (mut scalars, mut jacobi) =
            (Scalars::new(a)?, Jacobi::new(a, purpose.preconditioning)?);
        let mut system =
            System { a, m: None, scalars: &mut scalars, jacobi: &mut jacobi, probe: &mut probe };
        Ok(Self {
            engine: (system.scalars.1.rows > 0)
                .then(|| purpose.engine(&mut system, method))
                .transpose()?,
            centered: device.zeros(if null_space { a.rows() } else { 0 })?,
            purpose,
            method,
            scalars,
            probe,
            jacobi,
            recent: [None; 2],
            distrusts: false,
        })
    }

    fn solve(
        &mut self,
        a: &dyn Operator<T>,
        (mut b, x): (&dyn Readable<T>, &mut dyn Writable<T>),
        hooks: Hooks<'_, '_, T>,
        options: &Options,
        history: &mut Vec<f64>,
    ) -> Result<Report> {
        self.jacobi.follow(a)?;
        if self.purpose.null_space {
            self.centered.copy_from(b)?;
            // The second time removes what rounding left of a large mean.
            (0..2).try_for_each(|_| self.probe.center(&mut self.centered))?;
            self.probe.center(x)?;
            b = &self.centered;
        }
        let (Hooks { preconditioner: m, progress }, ranks) = (hooks, &self.purpose.ranks);
        let preconditioning = match (&m, !ranks.any(!self.jacobi.weights.is_empty())?) {
            (Some(_), _) => Preconditioning::Custom,
            (None, true) => Preconditioning::None,
            (None, false) => Preconditioning::Jacobi,
        };
        let (auto, mut handover) = (options.method == Method::Auto, Handover::new(options.method));
        let (scalars, jacobi, probe) = (&mut self.scalars, &mut self.jacobi, &mut self.probe);
        let waste = match (&m, a.matrix()) {
            (Some(_), _) => Waste::Preconditioner,
            (None, None) => Waste::Operator,
            (None, Some(_)) => Waste::Nothing,
        };
        let mut run = Run {
            pace: Pace::new(waste, ranks.any(progress.is_some())?, self.recent),
            patience: handover.patience(self.method, 0),
            system: System { a, m, scalars, jacobi, probe },
            options,
            b,
            x,
            progress,
            history,
            precise: self.distrusts,
            doubt_symmetry_at: auto.then_some(self.recent[0].unwrap_or(0) / 4 * 5 + 10),
            iterations: 0,
            residual: 0.0,
            right_side: 0.0,
        };
        let reason = loop {
            let engine = match &mut self.engine {
                _ if run.system.scalars.1.rows == 0 => break Reason::Converged,
                Some(engine) => engine,
                empty => empty.insert(self.purpose.engine(&mut run.system, self.method)?),
            };
            self.method = match handover.next(self.method, run.solve(engine)?) {
                Ok(method) => method,
                Err(reason) => break reason,
            };
            run.patience = handover.patience(self.method, run.iterations);
            self.engine = None;
        };
        self.recent = [Some(run.iterations), self.recent[0]];
        self.distrusts = run.precise && reason != Reason::Converged;
        Ok(Report {
            reason,
            iterations: run.iterations,
            residual: run.relative(run.residual),
            absolute_residual: run.residual,
            method: self.method,
            preconditioning,
            format: a.matrix().map(Matrix::format),
        })
    }
}
