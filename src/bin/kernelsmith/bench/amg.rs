//! `kernelsmith bench amg`

use kernelsmith::Device;
use kernelsmith::sparse::model::Problem;
use serde_json::json;

use super::timed::amg::{Round, middle_round};
use crate::report::{Failure, Report};

#[derive(clap::Args)]
pub struct Args {
    /// The model problem, as POINTS:N
    #[arg(long, default_value = "7:100")]
    problem: Problem,
    /// The timed rounds, of which the middle one is reported. One more before them compiles the kernels
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

pub fn run(&Args { problem, rounds }: &Args, device: &Device) -> Result<Report, Failure> {
    let round = middle_round(device, &problem.matrix()?, rounds)?;
    let Round { setup, solve, refresh, report, summary, memory, residual } = &round;
    let (success, peak) = (round.is_correct(), device.memory_use().peak);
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
