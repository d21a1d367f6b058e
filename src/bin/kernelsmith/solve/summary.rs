//! What `solve` prints.

use std::time::Duration;

use kernelsmith::krylov::{Method, Preconditioning, Reason};
use kernelsmith::sparse::{DistributedMatrix, Format};
use kernelsmith::{Device, Real, Result};
use serde_json::json;

use super::{Args, Outcome, Precond};
use crate::report::{Report, counted};

const DEFAULT_RHS: &str = "b = A x for x[i] = 2 unit_hash(i) - 1";

pub struct Summary {
    pub(super) outcome: Outcome,
    /// The relative residual that counts as converged.
    pub tolerance: f64,
    /// The relative distance from the solution, where that is known.
    pub solution_error: Option<f64>,
    pub rows: u64,
    pub entries: u64,
    /// Those of all ranks, on rank 0.
    pub shares: Vec<Share>,
    pub precision: &'static str,
    pub format: Format,
    /// The format in words.
    pub storage: String,
    pub device: Device,
    /// For reading, and from then until the solution was back on the host.
    pub times: [Duration; 2],
}

/// One rank's part of the matrix.
#[derive(serde::Serialize)]
pub struct Share {
    rows: usize,
    entries: usize,
    /// The elements that it receives for a product.
    halo: usize,
}

impl Share {
    pub fn gather<T: Real>(a: &DistributedMatrix<T>) -> Result<Vec<Self>> {
        let all = a.ranks().gather(&[[a.interior().rows(), a.own_entries(), a.halo_len()]])?;
        Ok(all
            .concat()
            .into_iter()
            .map(|[rows, entries, halo]| Self { rows, entries, halo })
            .collect())
    }
}

impl Summary {
    pub fn verdict(&self) -> String {
        let report = &self.outcome.report;
        let end = match report.reason {
            Reason::Converged => "converged".to_owned(),
            reason => format!("did not converge ({reason})"),
        };
        let (iterations, residual) = (counted(report.iterations, "iteration"), report.residual);
        format!("{end} in {iterations}, with the true relative residual {residual:.3e}")
    }

    pub fn method(&self) -> String {
        format!("{}, preconditioner {}", self.outcome.report.method, self.preconditioner())
    }

    fn preconditioner(&self) -> &'static str {
        match self.outcome.report.preconditioning {
            Preconditioning::Custom => "amg",
            other => other.name(),
        }
    }

    pub fn report(&self, args: &Args) -> Report {
        let Outcome { report, levels, remark, .. } = &self.outcome;
        let [read, solved] = self.times.map(|time| 1e3 * time.as_secs_f64());
        let rhs = args.rhs.as_ref().map_or(DEFAULT_RHS.into(), |file| file.display().to_string());
        let choices = [
            ("solver", args.solver == Method::Auto, report.method.name(), None),
            ("precond", args.precond == Precond::Auto, self.preconditioner(), remark.as_ref()),
            ("format", args.format == Format::Auto, &self.storage, None),
        ];
        let json = json!({
            "converged": report.converged(),
            "iterations": report.iterations,
            "residual": report.residual,
            "reason": report.reason.name(),
            "absolute_residual": report.absolute_residual,
            "solver": report.method.name(),
            "precond": self.preconditioner(),
            "format": self.format.name(),
            "auto": choices.iter().filter(|choice| choice.1).map(|choice| choice.0).collect::<Vec<_>>(),
            "remark": remark,
            "rhs": rhs,
            "solution_error": self.solution_error,
            "rows": self.rows,
            "entries": self.entries,
            "precision": self.precision,
            "device": self.device.info().id(),
            "ranks": self.shares.len(),
            "shares": self.shares,
            "read_ms": read,
            "solve_ms": solved,
        });

        let Self { rows, entries, precision, .. } = self;
        let mut text = self.verdict() + "\n";
        let mut line = |name: &str, value: &str| text += &format!("{name:<10} {value}\n");
        line("matrix", &format!("{rows} x {rows}, {entries} entries, {precision}"));
        line("rhs", &if args.rhs.is_some() { rhs } else { format!("no --rhs, so {rhs}") });
        if let Some(error) = self.solution_error {
            line("error", &format!("{error:.3e}, relative to that x"));
        }
        for (name, auto, choice, why) in choices {
            let why = why.map_or(String::new(), |why| format!(": {why}"));
            line(name, &if auto { format!("{choice} (auto{why})") } else { choice.to_owned() });
        }
        for (at, level) in levels.iter().flat_map(|table| table.lines()).enumerate() {
            line(if at == 0 { "levels" } else { "" }, level);
        }
        line("device", &self.device.to_string());
        if self.shares.len() > 1 {
            let most = |of: fn(&Share) -> usize| self.shares.iter().map(of).max().unwrap_or(0);
            let (rows, entries, halo) = (most(|s| s.rows), most(|s| s.entries), most(|s| s.halo));
            let each = format!("{rows} rows, {entries} entries and a halo of {halo}");
            line("ranks", &format!("{}, each with at most {each}", self.shares.len()));
        }
        line("time", &format!("{read:.1} ms to read, {solved:.1} ms to set up and solve"));
        if let Some(file) = &args.out {
            let what = if report.converged() { "" } else { ", the best x that was found" };
            line("out", &format!("{}{what}", file.display()));
        }
        if let Some(advice) = self.advice() {
            line("advice", advice);
        }
        Report { json, text, success: report.converged() }
    }

    fn advice(&self) -> Option<&'static str> {
        let report = &self.outcome.report;
        Some(match report.reason {
            Reason::IterationLimit if report.method == Method::Cg && report.residual >= 1.0 => {
                "CG needs a symmetric positive definite matrix; try --solver bicgstab or gmres"
            }
            Reason::IterationLimit => "raise --max-iter, or try another --precond or --solver",
            Reason::Stagnation if report.method == Method::Gmres && report.residual > 1e-5 => {
                "raise --restart, or try another --precond or --solver"
            }
            Reason::Stagnation if self.precision == "f32" => "raise --rtol, or use --precision f64",
            Reason::Stagnation => "rounding or a singular matrix may allow no better; raise --rtol",
            Reason::Breakdown => "the matrix may be singular; if it is not, try --solver gmres",
            Reason::NotPositiveDefinite => "try --solver bicgstab or gmres",
            Reason::NotFinite => "look for a NaN, an infinity or a huge value in the input",
            _ => return None,
        })
    }
}
