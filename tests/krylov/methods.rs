//! Every method, fused with every product, against the textbook.

use kernelsmith::krylov::Method::{Bicgstab, Cg, Gmres};
use kernelsmith::krylov::{Method, Options, Preconditioning, Reason};
use kernelsmith::sparse::Format::{AdaptiveCsr, Coo, Ell, Hyb, SlicedEll};
use kernelsmith::sparse::{Csr, Format};
use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{Device, Real, Result, device_test};

use crate::matrices::{arrow, convection, mapped, model, random, skewed};
use crate::reference::residuals;
use crate::support::{plain, solve, solve_in, suited, widen};

/// Each dot product of the fused kernels enters the next residual, so a row that one of them missed or
/// counted twice shows in the history, by about one part in the number of rows.
fn follows_the_textbook<T: Real>(
    device: &Device,
    method: Method,
    format: Format,
    a: &Csr<T>,
) -> Result<()> {
    let b = random::<T>(a.rows(), 1);
    for preconditioning in [Preconditioning::None, Preconditioning::Jacobi] {
        let options = Options { preconditioning, restart: 100, ..plain(method) };
        let (jacobi, rtol) = (preconditioning == Preconditioning::Jacobi, options.rtol_for::<T>());
        let expected = residuals(method, &a.clone().cast(), jacobi, &widen(&b), rtol);
        let solved = solve_in(format, device, a, &b, options)?;
        println!("{a:?}: {}", solved.report);
        assert!(solved.report.converged());
        assert_eq!((solved.report.format, solved.report.method), (Some(format), method));
        assert_close(&solved.history[..4], &expected[..4], Tolerance::relative(200.0 * T::EPSILON));
        // BiCGStab's path is sensitive to rounding.
        let slack = if method == Method::Bicgstab { 1 + expected.len() / 5 } else { 1 };
        assert!(
            solved.history.len().abs_diff(expected.len()) <= slack,
            "not {}",
            expected.len() - 1
        );
    }
    Ok(())
}

device_test! {
    fn equals_the_serial_method<T: Real = f32, f64>(
        device: &Device,
        #[values(Cg, Bicgstab, Gmres)] method: Method,
        #[values(Format::Csr, AdaptiveCsr, Coo, Ell, SlicedEll, Hyb)] format: Format,
    ) -> Result<()> {
        let long_row = (format != Format::Ell).then(|| arrow(4500));
        for a in [model::<T>("7:13"), model("14:9")].into_iter().chain(long_row) {
            follows_the_textbook(device, method, format, &suited(method, a))?;
        }
        Ok(())
    }

    fn many_groups_share_the_work(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let side = if device.info().gpu { 71 } else { 27 };
        for points in [7, 14] {
            let a = mapped(&model(&format!("{points}:{side}")), |i, j, v| if i == j { 2.0 * v } else { v });
            follows_the_textbook::<f32>(device, method, Format::SlicedEll, &suited(method, a))?;
        }
        Ok(())
    }

    fn iteration_counts_are_exact(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let (a, b) = (suited(method, model::<f64>("5:40")), random(1600, 2));
        let whole = solve(device, &a, &b, plain(method))?;
        let needed = whole.report.iterations;
        assert!(whole.report.converged() && needed > 40, "{}", whole.report);
        assert!(whole.history[..needed].iter().all(|&residual| residual > 1e-8));
        for max_iterations in [0, 1, 9, 10, 11, 30, 31, needed - 1] {
            let cut = solve(device, &a, &b, Options { max_iterations, ..plain(method) })?;
            assert_eq!((cut.report.reason, cut.report.iterations), (Reason::IterationLimit, max_iterations));
            assert_eq!(cut.history[..max_iterations], whole.history[..max_iterations]);
        }
        let just_enough = solve(device, &a, &b, Options { max_iterations: needed, ..plain(method) })?;
        assert_eq!((just_enough.report.reason, just_enough.x), (Reason::Converged, whole.x));
        Ok(())
    }

    fn gmres_takes_any_restart_length(device: &Device) -> Result<()> {
        let (a, b) = (suited(Method::Gmres, model::<f64>("5:12")), random(144, 3));
        let count = |restart| {
            let report = solve(device, &a, &b, Options { restart, ..plain(Method::Gmres) })?.report;
            assert!(report.converged(), "{restart}: {report}");
            Ok(report.iterations)
        };
        let counts = [1, 7, 500].map(count).into_iter().collect::<Result<Vec<usize>>>()?;
        assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
        Ok(())
    }

    fn auto_picks_the_method(device: &Device) -> Result<()> {
        let (definite, b) = (model::<f64>("5:20"), random(400, 4));
        let cases = [
            (mapped(&definite, |i, j, v| if i < j { v * (1.0 + 1e-15) } else { v }), Method::Cg),
            (mapped(&definite, |i, j, v| if (i, j) == (7, 8) { 1.001 * v } else { v }), Method::Bicgstab),
            (mapped(&definite, |_, _, v| -v), Method::Bicgstab),
            // Penalties on a boundary must not hide the other rows.
            (mapped(&skewed(&definite), |i, j, v| if i == j && i < 20 { 1e30 } else { v }), Method::Bicgstab),
        ];
        for (a, method) in cases {
            let report = solve(device, &a, &b, Options::default())?.report;
            let chosen = (report.reason, report.method, report.preconditioning);
            assert_eq!(chosen, (Reason::Converged, method, Preconditioning::Jacobi));
        }
        Ok(())
    }

    fn auto_leaves_a_method_that_stalls(device: &Device) -> Result<()> {
        // The eigenvalues lie near the imaginary axis.
        let (a, b) = (convection(12, 120.0), random(144, 6));
        let alone = solve(device, &a, &b, Options { max_iterations: 2000, ..plain(Method::Bicgstab) })?.report;
        let auto = solve(device, &a, &b, plain(Method::Auto))?.report;
        assert!(!alone.converged() && auto.converged() && auto.method == Method::Gmres, "{alone}; {auto}");
        Ok(())
    }

    fn small_solves_with_every_method(device: &Device) -> Result<()> {
        for method in [Method::Cg, Method::Bicgstab, Method::Gmres] {
            let options = Options { method, rtol: Some(0.02), restart: 5, ..Options::default() };
            let (a, b) = (suited(method, model::<f32>("5:9")), random(81, 5));
            assert!(solve_in(Format::SlicedEll, device, &a, &b, options)?.report.converged());
        }
        Ok(())
    }
}
