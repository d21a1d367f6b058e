//! The choice between Jacobi's preconditioner and multigrid.

use std::ops::ControlFlow;

use kernelsmith::amg::{Outcome, solve, solve_auto};
use kernelsmith::krylov::{Method, Options, Preconditioning, Progress, Reason, Solver};
use kernelsmith::sparse::Csr;
use kernelsmith::{Device, Result, device_test};

use crate::problems::{grid, model};
use crate::support::{System, mapped, refusal, square, upload};

/// Solves with `auto`, which must converge wherever Jacobi does, and then says whether it did.
pub fn at_least_as_jacobi(device: &Device, system: &System<'_>) -> Result<Outcome> {
    let (a, b) = (upload::<f64>(device, system.a)?, device.upload(&system.b)?);
    let (method, preconditioning) = (Method::Auto, Preconditioning::Jacobi);
    let options = Options { method, preconditioning, history: true, ..system.options };
    let mut x = device.zeros(a.rows())?;
    let outcome = solve_auto(&a, &b, &mut x, options, None)?;
    assert_eq!(outcome.history.len(), outcome.report.iterations + 1);
    assert_eq!(
        outcome.summary.is_some(),
        outcome.report.preconditioning == Preconditioning::Custom
    );
    if outcome.report.converged() {
        system.check(&x.to_vec()?);
    } else {
        x.fill(0.0)?;
        let jacobi = Solver::new(&a, options)?.solve(&a, &b, &mut x)?;
        assert!(!jacobi.converged(), "{jacobi}, but {outcome:?}");
    }
    Ok(outcome)
}

fn converged(device: &Device, a: &Csr<f64>) -> Result<Outcome> {
    let outcome = at_least_as_jacobi(device, &System::ones(a, 1e-8))?;
    assert!(outcome.report.converged(), "{outcome:?}");
    Ok(outcome)
}

device_test! {
    fn takes_multigrid_only_where_jacobi_is_slow(device: &Device) -> Result<()> {
        let hard = model("5:128");
        let outcome = converged(device, &hard)?;
        assert!(outcome.summary.is_some() && outcome.report.iterations < 20, "{outcome:?}");
        let easy = mapped(&hard, |i, j, value| if i == j { value + 0.5 } else { value });
        assert!(converged(device, &easy)?.summary.is_none());
        Ok(())
    }

    fn takes_multigrid_where_jacobi_would_pass_the_limit(device: &Device) -> Result<()> {
        let a = model("5:40");
        assert!(converged(device, &a)?.summary.is_none());
        let mut system = System::ones(&a, 1e-8);
        system.options.max_iterations = 50;
        assert!(at_least_as_jacobi(device, &system)?.report.converged());
        Ok(())
    }

    fn returns_to_jacobi_where_multigrid_refuses(device: &Device) -> Result<()> {
        let swap = [(10_000, 10_001, 1.0), (10_001, 10_000, 1.0)];
        let a = square(10_002, &model("5:100").triplets().chain(swap).collect());
        let outcome = converged(device, &a)?;
        assert!(outcome.remark.as_ref().unwrap().contains("row 10000"), "{outcome:?}");
        let (a, b) = (upload::<f64>(device, &a)?, device.zeros(10_002)?);
        assert!(refusal(solve(&a, &b, &mut device.zeros(10_002)?, Options::default(), None)).contains("row 10000"));
        Ok(())
    }

    /// Central differences at a cell Peclet number of 10.
    fn returns_to_jacobi_where_multigrid_stalls(device: &Device) -> Result<()> {
        let a = grid(50, true, |cell, other| if other < cell { 6.0 } else { -4.0 });
        let mut system = System::consistent(&a, 1e-8);
        system.options.max_iterations = 3000;
        let outcome = at_least_as_jacobi(device, &system)?;
        assert!(outcome.report.converged() && outcome.summary.is_none(), "{outcome:?}");
        assert!(outcome.remark.as_ref().unwrap().contains("multigrid ended with"), "{outcome:?}");
        Ok(())
    }

    fn keeps_the_better_result_where_neither_converges(device: &Device) -> Result<()> {
        let a = model("5:64");
        let mut system = System::ones(&a, 1e-18);
        system.options.max_iterations = 60;
        let outcome = at_least_as_jacobi(device, &system)?;
        assert!(!outcome.report.converged() && outcome.report.residual < 1e-10, "{outcome:?}");
        assert!(outcome.remark.as_ref().unwrap().contains("Jacobi did no better"), "{outcome:?}");
        Ok(())
    }

    fn can_be_cancelled(device: &Device) -> Result<()> {
        let a = upload::<f64>(device, &model("5:128"))?;
        let (b, mut x) = (device.filled(a.rows(), 1.0)?, device.zeros(a.rows())?);
        let mut stop = |_: Progress| ControlFlow::Break(());
        let outcome = solve_auto(&a, &b, &mut x, Options::default(), Some(&mut stop))?;
        assert!(outcome.report.reason == Reason::Cancelled && outcome.summary.is_none(), "{outcome:?}");
        Ok(())
    }
}
