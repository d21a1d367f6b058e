//! `kernelsmith bench amg`

use std::time::Instant;

use kernelsmith::amg::{Amg, Summary};
use kernelsmith::krylov::{self, Preconditioning, Solver};
use kernelsmith::sparse::model::Problem;
use kernelsmith::sparse::{Csr, Matrix};
use kernelsmith::{Device, Result};
use serde_json::json;

use crate::report::{Failure, Report};

const TOLERANCE: f64 = 1e-8;

#[derive(clap::Args)]
pub struct Args {
    /// The model problem, as POINTS:N
    #[arg(long, default_value = "7:100")]
    problem: Problem,
    /// The timed rounds, of which the middle one is reported. One more before them compiles the kernels
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

/// Times are in milliseconds.
struct Round {
    setup: f64,
    solve: f64,
    refresh: f64,
    report: krylov::Report,
    summary: Summary,
    /// The bytes of the solver's vectors, with `b` and `x`.
    vectors: u64,
    x: Vec<f64>,
}

pub fn run(&Args { problem, rounds }: &Args, device: &Device) -> Result<Report, Failure> {
    let csr = problem.matrix::<f64>()?;
    round(device, &csr)?;
    let mut rounds = (0..rounds).map(|_| round(device, &csr)).collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|a, b| (a.setup + a.solve).total_cmp(&(b.setup + b.solve)));
    let Round { setup, solve, refresh, report, summary, vectors, x } = &rounds[rounds.len() / 2];

    let squares: f64 = csr.multiply(x)?.iter().map(|ax| (1.0 - ax).powi(2)).sum();
    let residual = (squares / csr.rows() as f64).sqrt();
    // The host adds in another order than the device.
    let success = report.converged() && residual <= 1.01 * TOLERANCE;
    let peak = device.memory_use().peak;
    let memory = (peak - vectors) as f64 / (12 * csr.entries() + 4 * (csr.rows() + 1)) as f64;
    let json = json!({
        "device": device.info().id(),
        "problem": problem.to_string(),
        "setup_ms": setup,
        "solve_ms": solve,
        "refresh_ms": refresh,
        "iterations": report.iterations,
        "residual": residual,
        "converged": success,
        "levels": summary.levels.iter().map(|level| level.rows).collect::<Vec<_>>(),
        "operator_complexity": summary.operator_complexity(),
        "peak_bytes": peak,
        "peak_over_matrix": memory,
    });
    let text = format!(
        "{problem} on {device}: {report}\n{summary}\n\
         set-up {setup:.2} ms + solve {solve:.2} ms = {:.2} ms; refresh {refresh:.2} ms\n\
         residual on the host {residual:.2e}; peak memory {memory:.2} times the CSR matrix, plus the \
         solver's vectors",
        setup + solve
    );
    Ok(Report { json, text, success })
}

/// Starts from a new copy of the matrix, so that nothing is left from an earlier round.
fn round(device: &Device, csr: &Csr<f64>) -> Result<Round> {
    let a = Matrix::new(device, csr)?;
    let (b, mut x) = (device.filled(a.rows(), 1.0)?, device.zeros(a.rows())?);
    device.synchronize()?;
    let mut last = Instant::now();
    let mut lap = || -> Result<f64> {
        device.synchronize()?;
        Ok(1e3 * std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64())
    };

    let mut amg = Amg::new(&a, Default::default())?;
    let setup = lap()?;
    let before = device.memory_use().bytes;
    let (rtol, preconditioning) = (Some(TOLERANCE), Preconditioning::Custom);
    let mut solver =
        Solver::new(&a, krylov::Options { rtol, preconditioning, ..Default::default() })?;
    let report = solver.solve_with(&a, &b, &mut x, amg.hooks())?;
    let solve = lap()?;
    let vectors = device.memory_use().bytes - before + 16 * a.rows() as u64;
    amg.refresh(&a)?;
    let refresh = lap()?;
    Ok(Round { setup, solve, refresh, report, summary: amg.summary(), vectors, x: x.to_vec()? })
}
