//! Callers' operators, preconditioners and callbacks, and null spaces.

use std::cell::Cell;
use std::ops::ControlFlow;

use kernelsmith::krylov::Method::{Bicgstab, Cg, Gmres};
use kernelsmith::krylov::{
    Hooks, Method, Operator, Options, Preconditioner, Preconditioning, Progress, Reason, Solver,
    Stamp,
};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Readable, Real, Result, Writable, device_test};

use crate::matrices::{mapped, model, random};
use crate::support::{attempt, check_report, plain, solve, suited, true_residual};

/// A matrix that does not say so. As a preconditioner it multiplies too.
pub struct Opaque<T: Real> {
    matrix: Matrix<T>,
    stamp: Option<Stamp>,
    calls: Cell<usize>,
}

impl<T: Real> Opaque<T> {
    pub fn new(device: &Device, csr: &Csr<T>, recordable: bool) -> Result<Self> {
        let matrix = Matrix::with_format(device, csr, Format::Csr)?;
        Ok(Self { matrix, stamp: recordable.then(Stamp::new), calls: Cell::new(0) })
    }
}

impl<T: Real> Operator<T> for Opaque<T> {
    fn device(&self) -> &Device {
        self.matrix.device()
    }

    fn rows(&self) -> usize {
        self.matrix.rows()
    }

    fn apply(&self, x: &dyn Readable<T>, y: &mut dyn Writable<T>) -> Result<()> {
        self.calls.set(self.calls.get() + 1);
        self.matrix.multiply(x, y)
    }

    fn stamp(&self) -> Option<Stamp> {
        self.stamp
    }
}

impl<T: Real> Preconditioner<T> for Opaque<T> {
    fn apply(&mut self, r: &dyn Readable<T>, z: &mut dyn Writable<T>) -> Result<()> {
        Operator::apply(self, r, z)
    }

    fn stamp(&self) -> Option<Stamp> {
        self.stamp
    }
}

/// A rough inner solve, which is another operator at each call.
struct Inner<'a>(&'a Matrix<f64>, Solver<f64>);

impl Preconditioner<f64> for Inner<'_> {
    fn apply(&mut self, r: &dyn Readable<f64>, z: &mut dyn Writable<f64>) -> Result<()> {
        z.view_mut().fill(0.0)?;
        self.1.solve(self.0, r, z).map(drop)
    }
}

device_test! {
    fn a_matrix_free_operator_takes_the_same_path(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
    ) -> Result<()> {
        let (csr, b) = (suited(method, model::<f64>("5:25")), random(625, 1));
        let expected = solve(device, &csr, &b, plain(method))?;
        for recordable in [false, true] {
            let (a, mut x) = (Opaque::new(device, &csr, recordable)?, device.zeros(625)?);
            let options = Options { preconditioning: Preconditioning::Auto, ..plain(method) };
            let mut solver = Solver::new(&a, options)?;
            let report = solver.solve(&a, &device.upload(&b)?, &mut x)?;
            assert!(report.converged() && report.format.is_none(), "{report}");
            check_report(&report, &options, &csr, &x.to_vec()?, &b);
            assert_close(&solver.history()[..8], &expected.history[..8], Tolerance::relative(1e-9));

            // Another operator must not meet what was recorded for the first.
            let doubled = mapped(&csr, |_, _, value| 2.0 * value);
            let report = solver.solve(&Opaque::new(device, &doubled, recordable)?, &device.upload(&b)?, &mut x)?;
            assert!(report.converged(), "{report}");
            check_report(&report, &options, &doubled, &x.to_vec()?, &b);

            let error = Solver::new(&a, Options { preconditioning: Preconditioning::Jacobi, ..options });
            assert!(error.unwrap_err().to_string().contains("needs the diagonal"));
        }
        Ok(())
    }

    fn a_custom_jacobi_equals_the_fused_one<T: Real = f32, f64>(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
    ) -> Result<()> {
        let (csr, b) = (suited(method, model::<T>("5:25")), random(625, 2));
        let options = Options { method, history: true, ..Options::default() };
        let expected = solve(device, &csr, &b, options)?;
        let inverse = mapped(&csr, |i, j, value| if i == j { 1.0 / value } else { 0.0 });
        let a = Matrix::with_format(device, &csr, Format::Csr)?;
        for recordable in [false, true] {
            let (mut m, mut x) = (Opaque::new(device, &inverse, recordable)?, device.zeros(625)?);
            let (mut solver, hooks) = (Solver::new(&a, options)?, Hooks { preconditioner: Some(&mut m), progress: None });
            let report = solver.solve_with(&a, &device.upload(&b)?, &mut x, hooks)?;
            assert!(report.converged() && report.preconditioning == Preconditioning::Custom, "{report}");
            check_report(&report, &options, &csr, &x.to_vec()?, &b);
            assert_close(&solver.history()[..4], &expected.history[..4], Tolerance::relative(200.0 * T::EPSILON));
            assert!(report.iterations.abs_diff(expected.report.iterations) <= 1 + report.iterations / 6);
            let each = if method == Method::Bicgstab { 2 } else { 1 };
            let most = if recordable && method != Method::Gmres { each } else { each * (report.iterations + 8) };
            assert!(m.calls.get() <= most, "{} calls for {report}", m.calls.get());
        }
        Ok(())
    }

    fn flexible_methods_bear_a_changing_preconditioner(device: &Device, #[values(Cg, Gmres)] method: Method) -> Result<()> {
        let (csr, b) = (suited(method, model::<f64>("5:25")), random(625, 3));
        let (a, mut x) = (Matrix::with_format(device, &csr, Format::Csr)?, device.zeros(625)?);
        let mut inner = Inner(&a, Solver::new(&a, Options { rtol: Some(0.1), ..plain(method) })?);
        let options = Options { preconditioning: Preconditioning::Custom, ..plain(method) };
        let hooks = Hooks { preconditioner: Some(&mut inner), progress: None };
        let report = Solver::new(&a, options)?.solve_with(&a, &device.upload(&b)?, &mut x, hooks)?;
        assert!(report.converged() && report.iterations <= 10, "{report}");
        check_report(&report, &options, &csr, &x.to_vec()?, &b);
        Ok(())
    }

    fn a_callback_watches_and_cancels(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let (csr, b) = (suited(method, model::<f64>("5:40")), random(1600, 4));
        let (a, mut x) = (Matrix::with_format(device, &csr, Format::Csr)?, device.zeros(1600)?);
        let mut seen = vec![0];
        let mut watch = |progress: Progress| {
            assert!(progress.residual > 0.0 && progress.iterations <= seen[seen.len() - 1] + 11);
            seen.push(progress.iterations);
            if progress.iterations >= 35 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let hooks = Hooks { progress: Some(&mut watch), ..Hooks::default() };
        let report = Solver::new(&a, plain(method))?.solve_with(&a, &device.upload(&b)?, &mut x, hooks)?;
        assert!(report.reason == Reason::Cancelled && report.residual < 1.0, "{report}");
        assert!((35..=45).contains(&report.iterations), "{report}");
        check_report(&report, &plain(method), &csr, &x.to_vec()?, &b);
        Ok(())
    }

    fn a_constant_null_space_is_removed<T: Real = f32, f64>(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
    ) -> Result<()> {
        let walled = suited(method, model::<T>("5:16"));
        let sum = |row| walled.row(row).1.iter().map(|value| value.to_f64()).sum::<f64>();
        let csr = mapped(&walled, |i, j, value| if i == j { value - sum(i) } else { value });
        let (a, consistent) = (Matrix::with_format(device, &csr, Format::Csr)?, csr.multiply(&random(256, 5))?);
        let options = Options { method, constant_null_space: true, ..Options::default() };
        for offset in [0.0, 3.0] {
            let b: Vec<T> = consistent.iter().map(|&element| element + T::from_f64(offset)).collect();
            let solved = attempt(&a, &b, &[T::from_f64(5.0); 256], options)?;
            assert!(solved.report.converged(), "{}", solved.report);
            assert!(true_residual(&csr, &solved.x, &consistent) < 3.0 * options.rtol_for::<T>());
            assert!(solved.x.iter().map(|x| x.to_f64()).sum::<f64>().abs() < 256.0 * T::EPSILON);
        }
        Ok(())
    }

    fn the_absolute_tolerance_counts_too(device: &Device) -> Result<()> {
        let options = Options { rtol: Some(0.0), atol: 1e-3, ..plain(Method::Cg) };
        let report = solve(device, &model::<f64>("5:20"), &[50.0; 400], options)?.report;
        assert!(report.converged() && (1e-4..=1e-3).contains(&report.absolute_residual), "{report}");
        Ok(())
    }
}
