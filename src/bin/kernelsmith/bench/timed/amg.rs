//! The set-up of multigrid, and a solve with it.

use std::time::Instant;

use kernelsmith::amg::{Amg, Summary};
use kernelsmith::krylov::{self, Preconditioning, Solver};
use kernelsmith::sparse::{Csr, Matrix};
use kernelsmith::{Device, Result};

const TOLERANCE: f64 = 1e-8;

/// Times are in milliseconds.
pub struct Round {
    pub setup: f64,
    pub solve: f64,
    pub refresh: f64,
    pub report: krylov::Report,
    pub summary: Summary,
    /// The device's peak, less the solver's vectors with `b` and `x`, over the bytes of the CSR matrix.
    pub memory: f64,
    /// As the host computes it.
    pub residual: f64,
}

impl Round {
    /// The host adds in another order than the device.
    pub fn is_correct(&self) -> bool {
        self.report.converged() && self.residual <= 1.01 * TOLERANCE
    }
}

/// The middle one of some rounds, after one that compiles the kernels.
pub fn middle_round(device: &Device, csr: &Csr<f64>, rounds: u16) -> Result<Round> {
    round(device, csr)?;
    let mut rounds = (0..rounds).map(|_| round(device, csr)).collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|(a, _), (b, _)| (a.setup + a.solve).total_cmp(&(b.setup + b.solve)));
    let (round, x) = rounds.swap_remove(rounds.len() / 2);
    let squares: f64 = csr.multiply(&x)?.iter().map(|ax| (1.0 - ax).powi(2)).sum();
    Ok(Round { residual: (squares / csr.rows() as f64).sqrt(), ..round })
}

/// Starts from a new copy of the matrix, so that nothing is left from an earlier round. Also gives x.
fn round(device: &Device, csr: &Csr<f64>) -> Result<(Round, Vec<f64>)> {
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
    let peak = device.memory_use().peak;
    let memory = (peak - vectors) as f64 / (12 * csr.entries() + 4 * (csr.rows() + 1)) as f64;
    let round =
        Round { setup, solve, refresh, report, summary: amg.summary(), memory, residual: f64::NAN };
    Ok((round, x.to_vec()?))
}
