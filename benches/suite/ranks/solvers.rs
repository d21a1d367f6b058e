//! The solvers across ranks, in `f64`.

use kernelsmith::amg::{self, Amg};
use kernelsmith::krylov::{Method, Options, Solver};
use kernelsmith::sparse::model::{Problem, unit_hash};
use kernelsmith::sparse::{DistributedMatrix, Format};

use super::Team;
use crate::Result;

const ITERATIONS: usize = 30;

/// If `lopsided`, the ranks after the first have one plane of the grid each.
fn share(team: &Team<'_>, problem: &str, lopsided: bool) -> Result<DistributedMatrix<f64>> {
    let (ranks, whole) = (team.ranks, problem.parse::<Problem>()?.matrix::<f64>()?);
    let start = |rank: usize| match whole.row(0).0.last() {
        Some(&plane) if lopsided && rank > 0 => {
            whole.rows() - (ranks.size() - rank) * plane as usize
        }
        _ => whole.rows() * rank / ranks.size(),
    };
    let [first, end] = [ranks.rank(), ranks.rank() + 1].map(start);
    let [from, to] = [first, end].map(|row| whole.row_start()[row] as usize);
    let starts: Vec<_> =
        whole.row_start()[first..=end].iter().map(|&at| at as usize - from).collect();
    let (columns, values) = (&whole.columns()[from..to], &whole.values()[from..to]);
    Ok(DistributedMatrix::from_slices(ranks, &team.device, &starts, columns, values, Format::Auto)?)
}

pub fn run(team: &Team<'_>, problem: &str, lopsided: bool) -> Result {
    let (a, device) = (share(team, problem, lopsided)?, &team.device);
    let known: Vec<_> = a.own_rows().map(|row| 2.0 * unit_hash(row) - 1.0).collect();
    let known = device.upload(&known)?;
    let (mut b, mut x) = (known.to_buffer()?, known.to_buffer()?);
    let halo = format!("a halo of {} bytes", 8 * a.halo_len());
    team.print("multiply", team.time(10, || a.multiply(&known, &mut b))?, &halo);
    team.print(
        "multiply, without the halo",
        team.time(10, || a.interior().multiply(&known, &mut x))?,
        "",
    );

    let mut count = 0;
    for method in [Method::Cg, Method::Bicgstab, Method::Gmres] {
        let options =
            Options { method, rtol: Some(0.0), max_iterations: ITERATIONS, ..Options::default() };
        let mut solver = Solver::new(&a, options)?;
        let seconds = team.time(1, || {
            x.fill(0.0)?;
            solver.solve(&a, &b, &mut x).map(|report| count = report.iterations)
        })?;
        team.print(method.name(), seconds / count as f64, "");
    }
    if lopsided {
        return Ok(());
    }

    let (mut last, mut solver) = (None, Solver::new(&a, Options::default())?);
    let setup =
        team.time(1, || Amg::across(&a, amg::Options::default(), &[]).map(|amg| last = Some(amg)))?;
    let (mut amg, mut last) = (last.ok_or("no set-up has run")?, None);
    team.print(
        "Amg::across",
        setup,
        &format!("complexity {:.2}", amg.summary().operator_complexity()),
    );
    let seconds = team.time(1, || {
        x.fill(0.0)?;
        solver.solve_with(&a, &b, &mut x, amg.hooks()).map(|report| last = Some(report))
    })?;
    let report = last.filter(|report| report.converged()).ok_or("the solve has not converged")?;
    team.print("solve with multigrid", seconds, &format!("{} iterations", report.iterations));
    Ok(())
}
