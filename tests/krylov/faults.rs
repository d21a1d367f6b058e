//! The ways in which solvers go wrong.

use kernelsmith::krylov::Method::{Bicgstab, Cg, Gmres};
use kernelsmith::krylov::{Method, Options, Preconditioning, Reason, Solver};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Real, Result, device_test};

use crate::matrices::{convection, dense, mapped, model, random, scattered};
use crate::reference::{dot, residuals};
use crate::support::{attempt, plain, solve, suited, true_residual};

type Rows<'a> = &'a [&'a [f64]];

fn narrow<T: Real>(x: &[f64]) -> Vec<T> {
    x.iter().map(|&element| T::from_f64(element)).collect()
}

/// Diffusion along a line, with conductivities that differ by up to `contrast`.
fn layered<T: Real>(n: usize, contrast: f64) -> Csr<T> {
    let mut triplets = vec![(0, 0, 1.0)];
    for i in 1..n {
        let k = contrast.powf(unit_hash(i as u64));
        triplets.extend([(i, i, k), (i - 1, i - 1, k), (i, i - 1, -k), (i - 1, i, -k)]);
    }
    Csr::from_triplets(n, n, &triplets).unwrap().cast()
}

device_test! {
    fn systems_that_end_in_a_step_or_two<T: Real = f32, f64>(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
    ) -> Result<()> {
        let cases: [(Rows, &[f64], usize); 3] = [
            (&[&[4.0]], &[0.25], 1),
            (&[&[1.0, 0.0], &[0.0, 1.0]], &[1.0, 1.0], 1),
            (&[&[1.0, 0.0], &[0.0, 2.0]], &[1.0, 0.5], 2),
        ];
        for (rows, expected, iterations) in cases {
            let solved = solve(device, &dense::<T>(rows), &vec![T::ONE; rows.len()], plain(method))?;
            assert_eq!((solved.report.reason, solved.report.iterations), (Reason::Converged, iterations));
            assert_close(&solved.x, expected, Tolerance::roundings::<T>(8.0));
        }
        let empty = Matrix::with_format(device, &scattered::<T>(0, 0, |_| 0), Format::Csr)?;
        assert!(attempt(&empty, &[], &[], plain(method))?.report.converged());
        Ok(())
    }

    fn zero_right_sides_and_exact_guesses(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let (csr, x) = (model::<f64>("5:9"), random(81, 1));
        let a = Matrix::with_format(device, &csr, Format::Csr)?;
        let zeros = vec![0.0; 81];
        for (b, guess, expected) in [(&zeros, &zeros, &zeros), (&zeros, &x, &zeros), (&csr.multiply(&x)?, &x, &x)] {
            let solved = attempt(&a, b, guess, plain(method))?;
            assert_eq!((solved.report.reason, solved.report.iterations), (Reason::Converged, 0));
            assert!(solved.report.residual < 1e-15 && solved.x == *expected && solved.history.len() == 1);
        }
        Ok(())
    }

    fn a_tolerance_below_the_rounding_floor_ends_promptly<T: Real = f32, f64>(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
    ) -> Result<()> {
        let (a, b) = (suited(method, model::<T>("5:20")), vec![T::ONE; 400]);
        let within = |rtol| solve(device, &a, &b, Options { rtol: Some(rtol), ..plain(method) });
        let (possible, impossible) = (within(300.0 * T::EPSILON)?.report, within(0.0)?.report);
        assert!(possible.converged(), "{possible}");
        assert_eq!(impossible.reason, Reason::Stagnation);
        assert!(impossible.residual < possible.residual && impossible.iterations < 3 * possible.iterations, "{impossible}");
        Ok(())
    }

    fn drift_is_never_taken_for_convergence<T: Real = f32, f64>(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
    ) -> Result<()> {
        // The floor is far above the precision, and these tolerances lie on both sides of it.
        let (a, mut reasons) = (layered::<T>(24, T::EPSILON.powf(-0.3)), Vec::new());
        let (b, matrix) = (random(24, 2), Matrix::with_format(device, &a, Format::Csr)?);
        for step in 0..24 {
            let rtol = T::EPSILON.powf(0.25 + 0.03 * f64::from(step));
            let options = Options { method, rtol: Some(rtol), ..Options::default() };
            let solved = attempt(&matrix, &b, &[T::ZERO; 24], options)?;
            let (report, residual) = (solved.report, true_residual(&a, &solved.x, &b));
            assert!(!report.converged() || residual <= 1.02 * rtol, "{report}, but it is {residual:e}");
            reasons.push(report.reason);
        }
        assert_eq!((reasons[0], reasons[23]), (Reason::Converged, Reason::Stagnation));
        Ok(())
    }

    fn bicgstab_restarts_through_breakdowns(device: &Device) -> Result<()> {
        let cases: [(Rows, &[f64]); 3] = [
            // r . A r = 0 for every r.
            (&[&[0.0, 1.0], &[-1.0, 0.0]], &[1.0, 2.0]),
            // The first shadow . v is zero.
            (&[&[0.0, 1.0], &[1.0, 0.0]], &[1.0, 0.0]),
            // The second shadow . r is zero.
            (&[&[1.0, 0.0, 0.0], &[1.0, 2.0, 1.0], &[0.0, 1.0, 3.0]], &[1.0, 0.0, 0.0]),
        ];
        for (rows, b) in cases {
            let report = solve(device, &dense::<f64>(rows), b, plain(Method::Bicgstab))?.report;
            assert!(report.converged(), "{rows:?}: {report}");
        }
        Ok(())
    }

    fn a_system_without_a_solution_leaves_the_best_x(device: &Device, #[values(Method::Auto, Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let a = mapped(&model::<f64>("5:6"), |i, j, value| if i == 5 || j == 5 { 0.0 } else { value });
        let report = solve(device, &a, &[1.0; 36], Options { method, ..Options::default() })?.report;
        assert!(!report.converged() && report.residual <= 1.0 && report.iterations < 2000, "{report}");
        let zero = solve(device, &mapped(&a, |_, _, _| 0.0), &[1.0; 36], plain(method))?;
        let reason = if method == Method::Cg { Reason::NotPositiveDefinite } else { Reason::Breakdown };
        assert_eq!((zero.report.reason, zero.x), (reason, vec![0.0; 36]));
        Ok(())
    }

    fn cg_names_an_indefinite_matrix(device: &Device) -> Result<()> {
        let a = mapped(&model::<f64>("5:10"), |i, j, value| if i == j { value - 2.0 } else { value });
        let report = solve(device, &a, &random(100, 3), plain(Method::Cg))?.report;
        assert!(report.reason == Reason::NotPositiveDefinite && report.residual <= 1.0, "{report}");
        assert!(solve(device, &a, &random(100, 3), plain(Method::Auto))?.report.converged());
        Ok(())
    }

    fn cg_names_a_matrix_that_is_not_symmetric(device: &Device) -> Result<()> {
        let a = convection(20, 5.0);
        let report = solve(device, &a, &[1.0; 400], plain(Method::Cg))?.report;
        assert!(report.reason == Reason::NotPositiveDefinite && report.iterations <= 1000, "{report}");
        let cut = solve(device, &a, &[1.0; 400], Options { max_iterations: 40, ..plain(Method::Cg) })?.report;
        assert!(report.residual <= 1.0 && cut.residual <= 1.0, "{report}; {cut}");
        Ok(())
    }

    fn cg_keeps_an_x_that_is_nearer_but_has_a_larger_residual(device: &Device) -> Result<()> {
        let (a, b) = (model::<f64>("5:60"), vec![1.0; 3600]);
        let cut = solve(device, &a, &b, Options { max_iterations: 10, ..plain(Method::Cg) })?;
        let exact = solve(device, &a, &b, plain(Method::Cg))?.x;
        let error: Vec<f64> = exact.iter().zip(&cut.x).map(|(exact, x)| exact - x).collect();
        assert!(cut.report.residual > 1.0 && dot(&error, &error) < 0.5 * dot(&exact, &exact), "{}", cut.report);
        Ok(())
    }

    fn gmres_names_a_cycle_that_gains_nothing(device: &Device) -> Result<()> {
        let shift: Vec<_> = (0..40).map(|i| ((i + 1) % 40, i, 1.0)).collect();
        let (a, mut b) = (Csr::from_triplets(40, 40, &shift)?, [0.0; 40]);
        b[0] = 1.0;
        let report = solve(device, &a, &b, plain(Method::Gmres))?.report;
        assert_eq!((report.reason, report.iterations), (Reason::Stagnation, 30));
        let report = solve(device, &a, &b, Options { restart: 40, ..plain(Method::Gmres) })?.report;
        assert_eq!((report.reason, report.iterations), (Reason::Converged, 40));
        Ok(())
    }

    fn gmres_keeps_its_basis_orthogonal(device: &Device) -> Result<()> {
        // With one pass of classical Gram-Schmidt, the residual stalls far above the tolerance.
        let graded: Vec<_> = (0..100).map(|i| (i, i, 1e-8f64.powf(f64::from(i) / 99.0))).collect();
        let (a, b) = (Csr::from_triplets(100, 100, &graded)?, [1.0; 100]);
        let options = Options { restart: 100, rtol: Some(1e-6), ..plain(Method::Gmres) };
        let (report, expected) = (solve(device, &a, &b, options)?.report, residuals(Method::Gmres, &a, false, &b, 1e-6));
        assert!(report.converged() && report.iterations < expected.len() + 1, "{report}");
        Ok(())
    }

    fn what_is_not_finite_is_named(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let (csr, good) = (model::<f64>("5:6"), vec![1.0; 36]);
        for bad in [f64::NAN, f64::INFINITY] {
            let spoilt_vector: Vec<f64> = (0..36).map(|i| if i == 17 { bad } else { 1.0 }).collect();
            let spoilt = mapped(&csr, |i, j, value| if (i, j) == (3, 4) { bad } else { value });
            for (csr, b, guess) in [(&spoilt, &good, &good), (&csr, &spoilt_vector, &good), (&csr, &good, &spoilt_vector)] {
                let solved = attempt(&Matrix::with_format(device, csr, Format::Csr)?, b, guess, plain(method))?;
                assert_eq!((solved.report.reason, solved.report.iterations), (Reason::NotFinite, 0));
                assert_close(&solved.x, guess, Tolerance::EXACT);
            }
        }
        Ok(())
    }

    fn extreme_scales_change_nothing<T: Real = f32, f64>(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
    ) -> Result<()> {
        let (a, b) = (suited(method, model::<T>("5:9")), random::<f64>(81, 4));
        let huge = 2f64.powi(if T::NAME == "f32" { 80 } else { 700 });
        let count = |matrix_scale: f64, scale: f64| {
            let b: Vec<f64> = b.iter().map(|element| element * scale).collect();
            let options = Options { method, ..Options::default() };
            let report = solve(device, &mapped(&a, |_, _, v| v * matrix_scale), &narrow::<T>(&b), options)?.report;
            Ok((report.reason, report.iterations))
        };
        for (matrix_scale, scale) in [(1.0, huge), (1.0, 1.0 / huge), (huge, huge), (1.0 / huge, 1.0)] {
            assert_eq!(count(matrix_scale, scale)?, (Reason::Converged, count(1.0, 1.0)?.1));
        }
        Ok(())
    }

    fn jacobi_bears_a_zero_diagonal(device: &Device) -> Result<()> {
        let a = dense::<f64>(&[&[2.0, 0.0, 1.0], &[0.0, 3.0, 1.0], &[1.0, 1.0, 0.0]]);
        let options = Options { preconditioning: Preconditioning::Jacobi, ..plain(Method::Gmres) };
        assert!(solve(device, &a, &[1.0, 2.0, 3.0], options)?.report.converged());
        Ok(())
    }

    fn bad_calls_are_refused(device: &Device) -> Result<()> {
        let a = Matrix::with_format(device, &model::<f64>("5:3"), Format::Csr)?;
        let wide = Matrix::with_format(device, &scattered::<f64>(2, 3, |_| 1), Format::Csr)?;
        let (cg, ones) = (plain(Method::Cg), [1.0; 9]);
        let custom = Options { preconditioning: Preconditioning::Custom, ..cg };
        let errors = [
            (Solver::new(&wide, cg).err(), "2 x 3, but must be square"),
            (Solver::new(&a, Options { rtol: Some(-1.0), ..cg }).err(), "`rtol` is -1"),
            (Solver::new(&a, Options { atol: f64::NAN, ..cg }).err(), "`atol` is NaN"),
            (Solver::new(&a, Options { restart: 0, ..cg }).err(), "`restart` is 0"),
            (Solver::new(&a, Options { constant_null_space: true, ..cg }).err(), "vector of ones"),
            (attempt(&a, &ones[1..], &ones, cg).err(), "b has 8 elements"),
            (attempt(&a, &ones, &ones[2..], cg).err(), "x has 7 elements"),
            (attempt(&a, &ones, &ones, custom).err(), "the hooks have none"),
            (device.record(|| Solver::new(&a, cg).map(drop)).err(), "cannot be recorded"),
        ];
        for (error, cause) in errors {
            assert!(error.as_ref().is_some_and(|error| error.to_string().contains(cause)), "{error:?}");
        }
        Ok(())
    }
}
