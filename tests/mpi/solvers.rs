//! The library's solvers on several ranks, against one rank and against the host's own product.

use std::ops::{ControlFlow, Range};

use kernelsmith::amg::{self, Amg};
use kernelsmith::krylov::{Hooks, Method, Options, Preconditioning, Reason, Report, Solver};
use kernelsmith::ranks::Ranks;
use kernelsmith::sparse::market::read_matrix;
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, DistributedMatrix, Format};
use kernelsmith::testing::{devices, test_data};
use kernelsmith::{BackendKind, Buffer, Device, Readable, Real, Result};
use rstest::rstest;

use crate::problems::{anisotropic, checkerboard, convection, grid, model, random, square, truss};
use crate::support::on_ranks;

/// A matrix that every rank knows whole, and one rank's share of it.
struct Case<'a, T: Real> {
    whole: &'a Csr<f64>,
    own: Range<usize>,
    a: DistributedMatrix<T>,
}

impl<'a, T: Real> Case<'a, T> {
    /// The shares are unequal, in multiples of 6 rows, and the second of three ranks has none.
    fn new(ranks: &Ranks, device: &Device, whole: &'a Csr<f64>) -> Result<Self> {
        let bounds: &[usize] =
            [&[0, 10][..], &[0, 4, 10], &[0, 6, 6, 10], &[0, 2, 5, 8, 10]][ranks.size() - 1];
        let bound =
            |rank: usize| (whole.rows() * bounds[rank] / 10).next_multiple_of(6).min(whole.rows());
        let own = bound(ranks.rank())..bound(ranks.rank() + 1);
        // Each row comes backwards, and the library must sort it.
        let starts: Vec<_> = (own.start..=own.end)
            .map(|row| whole.row_start()[row] - whole.row_start()[own.start])
            .collect();
        let columns: Vec<u64> =
            own.clone().flat_map(|row| whole.row(row).0.iter().rev().map(|&j| j.into())).collect();
        let a = DistributedMatrix::from_slices(
            ranks,
            device,
            &starts,
            &columns,
            &values(whole, &own),
            Format::Auto,
        )?;
        Ok(Self { whole, own, a })
    }

    fn upload(&self, whole: &[f64]) -> Result<Buffer<T>> {
        self.a
            .device()
            .upload(&whole[self.own.clone()].iter().map(|&x| T::from_f64(x)).collect::<Vec<_>>())
    }

    fn download(&self, own: &Buffer<T>) -> Result<Vec<f64>> {
        Ok(self.a.ranks().all_gather(&own.to_vec()?)?.concat().into_iter().map(T::to_f64).collect())
    }

    /// Solves for a known solution, and checks the residual of a solve that claims to converge.
    fn solve(&self, options: Options, hooks: Hooks<'_, '_, T>) -> Result<Report> {
        let b = self.whole.multiply(&known(self.whole.rows()))?;
        let mut x = self.a.device().zeros(self.own.len())?;
        let report =
            Solver::new(&self.a, options)?.solve_with(&self.a, &self.upload(&b)?, &mut x, hooks)?;
        let residual = distance(&self.whole.multiply(&self.download(&x)?)?, &b);
        assert!(
            !report.converged() || residual <= 1.05 * options.rtol_for::<T>(),
            "{report}: {residual:e}"
        );
        let all = self.a.ranks().all_gather(report.to_string().as_bytes())?;
        assert!(all.iter().all(|text| *text == all[0]), "the ranks' reports differ");
        Ok(report)
    }
}

fn values<T: Real>(whole: &Csr<f64>, own: &Range<usize>) -> Vec<T> {
    own.clone().flat_map(|row| whole.row(row).1.iter().rev().map(|&x| T::from_f64(x))).collect()
}

fn known(len: usize) -> Vec<f64> {
    (0..len as u64).map(|i| 2.0 * unit_hash(i) - 1.0).collect()
}

fn distance(x: &[f64], from: &[f64]) -> f64 {
    let squares = |of: &dyn Fn(usize) -> f64| (0..from.len()).map(|i| of(i).powi(2)).sum::<f64>();
    (squares(&|i| x[i] - from[i]) / squares(&|i| from[i])).sqrt()
}

/// The iterations of `solve` on all ranks, and on rank 0 alone. Both must converge.
fn compare<T: Real>(
    (ranks, device): (&Ranks, &Device),
    whole: &Csr<f64>,
    solve: impl Fn(&Case<'_, T>) -> Result<Report>,
) -> Result<[f64; 2]> {
    let run = |ranks| {
        let report = solve(&Case::new(ranks, device, whole)?)?;
        assert!(report.converged(), "{whole:?} on {ranks:?}: {report}");
        Ok::<_, kernelsmith::Error>(report.iterations as f64)
    };
    let single = Ranks::single();
    let alone = if ranks.is_root() { vec![run(&single)?] } else { Vec::new() };
    Ok([run(ranks)?, ranks.broadcast(alone)?[0]])
}

fn check_products(ranks: &Ranks, device: &Device) -> Result<()> {
    let whole = random(500, 3, false);
    let (mut case, x) = (Case::<f64>::new(ranks, device, &whole)?, known(500));
    assert_eq!((case.a.total_rows(), case.a.total_entries()), (500, whole.entries() as u64));
    let mut changed = whole.clone();
    changed.values_mut().copy_from_slice(&known(whole.entries()));
    for (matrix, is_new) in [(&whole, false), (&changed, true)] {
        if is_new {
            case.a.set_values(&device.upload(&values::<f64>(matrix, &case.own))?)?;
        }
        let mut y = device.zeros(case.own.len())?;
        case.a.multiply(&case.upload(&x)?, &mut y)?;
        assert!(distance(&case.download(&y)?, &matrix.multiply(&x)?) < 1e-14);
    }
    Ok(())
}

fn check_krylov<T: Real>(on: (&Ranks, &Device), preconditioning: Preconditioning) -> Result<()> {
    let (symmetric, convective) = (model("14:11"), convection(24, 5.0));
    for method in [Method::Cg, Method::Bicgstab, Method::Gmres] {
        let options = Options { method, preconditioning, ..Options::default() };
        let whole = if method == Method::Cg { &symmetric } else { &convective };
        let [many, one] = compare::<T>(on, whole, |case| case.solve(options, Hooks::default()))?;
        let slack = if method == Method::Bicgstab { 0.3 } else { 0.05 };
        assert!((many - one).abs() <= slack * one, "{options:?}: {many} against {one}");
    }
    Ok(())
}

fn check_choices(ranks: &Ranks, device: &Device) -> Result<()> {
    let solve = |whole: &Csr<f64>, options, hooks| {
        Case::<f64>::new(ranks, device, whole)?.solve(options, hooks)
    };
    // The only asymmetry is between the first rank and the last.
    let mut lopsided: Vec<_> = model("5:12").triplets().collect();
    lopsided.push((0, 143, -0.5));
    let neumann = Options { constant_null_space: true, ..Options::default() };
    for (whole, options, method) in [
        (square(144, &lopsided), Options::default(), Method::Bicgstab),
        (grid(12, false, |_, _| 1.0), neumann, Method::Cg),
        (model("5:1"), Options::default(), Method::Cg),
    ] {
        let report = solve(&whole, options, Hooks::default())?;
        assert!(report.converged() && report.method == method, "{report}");
    }
    let mut stop = |_| ControlFlow::Break(());
    let hooks = Hooks { progress: ranks.is_root().then_some(&mut stop as _), preconditioner: None };
    let whole = model("5:30");
    assert_eq!(
        Case::<f64>::new(ranks, device, &whole)?.solve(Options::default(), hooks)?.reason,
        Reason::Cancelled
    );
    Ok(())
}

fn check_multigrid<T: Real>(
    on: (&Ranks, &Device),
    whole: &Csr<f64>,
    options: amg::Options,
    near_null: &[Vec<f64>],
) -> Result<()> {
    let [many, one] = compare::<T>(on, whole, |case| {
        let vectors =
            near_null.iter().map(|vector| case.upload(vector)).collect::<Result<Vec<_>>>()?;
        let vectors: Vec<_> = vectors.iter().map(|vector| vector as &dyn Readable<T>).collect();
        let mut amg = Amg::across(&case.a, options, &vectors)?;
        assert_eq!(amg.summary().levels[0].entries, whole.entries());
        case.solve(Options::default(), amg.hooks())
    })?;
    assert!(many <= 1.5 * one, "{whole:?}, {options:?}: {many} iterations against {one}");
    Ok(())
}

/// A border must not leave a crowd of tiny aggregates.
fn check_coarsening(ranks: &Ranks, device: &Device) -> Result<()> {
    let whole = model("7:24");
    let coarse_rows = |ranks| -> Result<f64> {
        let a = Case::<f64>::new(ranks, device, &whole)?.a;
        Ok(Amg::across(&a, amg::Options::default(), &[])?.summary().levels[1].rows as f64)
    };
    let (many, one) = (coarse_rows(ranks)?, coarse_rows(&Ranks::single())?);
    assert!(many <= (0.95 + 0.05 * ranks.size() as f64) * one, "{many} rows against {one}");
    Ok(())
}

fn check_hard_multigrid(on: (&Ranks, &Device)) -> Result<()> {
    let usual = amg::Options::default();
    let mut tiny = model("5:40");
    tiny.values_mut().iter_mut().for_each(|value| *value *= -1e-90);
    let jumps = checkerboard(64, true, |a, b| 2.0 * a * b / (a + b));
    let neumann = grid(48, false, |_, _| 1.0);
    for whole in [
        model("5:7"),
        anisotropic(48, 0),
        anisotropic(48, 1),
        jumps,
        convection(48, 10.0),
        neumann,
        tiny,
    ] {
        check_multigrid::<f64>(on, &whole, usual, &[])?;
    }
    // It is singular, and the diagonal of its gathered level is far below the finest's.
    if let Some(folder) = test_data("matrices") {
        check_multigrid::<f64>(
            on,
            &read_matrix(folder.join("anisotropic3d7816.mtx"))?,
            usual,
            &[],
        )?;
    }
    let (aggregation, cycle) = (amg::Aggregation::Plain, amg::Cycle::K);
    check_multigrid::<f32>(on, &model("7:32"), amg::Options { aggregation, cycle, ..usual }, &[])?;
    let (smoother, precision) = (amg::Smoother::Jacobi, amg::Precision::Full);
    check_multigrid::<f64>(
        on,
        &model("14:14"),
        amg::Options { smoother, precision, ..usual },
        &[],
    )?;
    let (bar, points) = truss([16, 4, 5]);
    check_multigrid::<f64>(
        on,
        &bar,
        amg::Options { block_size: 3, ..usual },
        &amg::rigid_body_modes(&points),
    )
}

/// Bad input on the last rank alone fails on all, and the ranks can go on.
fn check_faults(ranks: &Ranks, device: &Device) -> Result<()> {
    let (is_last, size) = (ranks.rank() == ranks.size() - 1, ranks.size() as u64);
    let column = [if is_last { 1 << 40 } else { size - 1 }];
    let built =
        DistributedMatrix::from_slices(ranks, device, &[0, 1], &column, &[1.0], Format::Auto);
    assert!(built.unwrap_err().to_string().contains("column 1099511627776"));

    let mut whole = model("5:20");
    *whole.values_mut().last_mut().unwrap() = 0.0;
    let case = Case::<f64>::new(ranks, device, &whole)?;
    let refusal = Amg::across(&case.a, amg::Options::default(), &[]).unwrap_err().to_string();
    assert!(refusal.starts_with("multigrid: row 399 "), "{refusal}");

    let options = amg::Options { sweeps: 1 + usize::from(is_last), ..amg::Options::default() };
    let refusal = Amg::across(&case.a, options, &[]).unwrap_err().to_string();
    assert_eq!(refusal.contains("different multigrid options"), size > 1, "{refusal}");

    let (b, mut x) =
        (device.zeros(case.own.len() + usize::from(is_last))?, device.zeros(case.own.len())?);
    let solved = Solver::new(&case.a, Options::default())?.solve(&case.a, &b, &mut x);
    assert!(solved.unwrap_err().to_string().contains("b has"));
    let options = Options { max_iterations: 9 + usize::from(is_last), ..Options::default() };
    assert_eq!(Solver::new(&case.a, options).is_err(), size > 1);
    Ok(())
}

fn krylov(ranks: &Ranks, device: &Device) -> Result<()> {
    let on = (ranks, device);
    if device.info().backend != BackendKind::Host && !device.info().gpu {
        // Compiling for OpenCL on a CPU is slow, so this keeps to one method.
        let (whole, options) =
            (model("5:20"), Options { method: Method::Cg, ..Options::default() });
        let report = Case::<f64>::new(ranks, device, &whole)?.solve(options, Hooks::default())?;
        assert!(report.converged(), "{report}");
        return Ok(());
    }
    check_krylov::<f64>(on, Preconditioning::Jacobi)?;
    if device.info().gpu {
        return Ok(());
    }
    check_krylov::<f64>(on, Preconditioning::None)?;
    check_krylov::<f32>(on, Preconditioning::Jacobi)?;
    check_choices(ranks, device)?;
    check_faults(ranks, device)
}

fn multigrid(ranks: &Ranks, device: &Device) -> Result<()> {
    let (on, is_host) = ((ranks, device), device.info().backend == BackendKind::Host);
    check_products(ranks, device)?;
    if is_host || device.info().gpu {
        check_multigrid::<f64>(on, &model("5:160"), amg::Options::default(), &[])?;
        check_coarsening(ranks, device)?;
    }
    if is_host && ranks.size() > 2 { check_hard_multigrid(on) } else { Ok(()) }
}

#[rstest]
#[case::host(BackendKind::Host, &[1, 2, 3, 4])]
#[case::opencl(BackendKind::OpenCl, &[2])]
#[case::hip(BackendKind::Hip, &[2])]
fn ranks_solve_as_one_does(
    #[case] backend: BackendKind,
    #[case] sizes: &[usize],
    #[values(krylov, multigrid)] check: fn(&Ranks, &Device) -> Result<()>,
) {
    if backend == BackendKind::Host || !devices(backend).is_empty() {
        on_ranks(sizes, |ranks| {
            devices(backend).iter().for_each(|device| check(ranks, device).unwrap())
        });
    }
}

/// Small enough for `tests/sanitize`. It reaches the kernels that carry values between ranks.
#[test]
fn small_solves_across_ranks_on_hip() {
    let check = |ranks: &Ranks, device: &Device| {
        let whole = model("5:12");
        for method in [Method::Cg, Method::Bicgstab, Method::Gmres] {
            let options = Options { method, rtol: Some(0.05), ..Options::default() };
            let case = Case::<f32>::new(ranks, device, &whole)?;
            assert!(case.solve(options, Hooks::default())?.converged());
        }
        let case = Case::<f64>::new(ranks, device, &whole)?;
        let options = amg::Options { coarsest_rows: 8, ..amg::Options::default() };
        let mut amg = Amg::across(&case.a, options, &[])?;
        assert!(
            case.solve(Options { rtol: Some(0.01), ..Options::default() }, amg.hooks())?
                .converged()
        );
        check_products(ranks, device).inspect(|()| kernelsmith::testing::report_profile(device))
    };
    if !devices(BackendKind::Hip).is_empty() {
        on_ranks(&[2], |ranks| {
            devices(BackendKind::Hip).iter().for_each(|device| check(ranks, device).unwrap())
        });
    }
}
