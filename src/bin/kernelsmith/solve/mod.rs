//! `kernelsmith solve`

mod args;
mod plot;
mod status;
mod summary;
mod system;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use kernelsmith::krylov::{self, Hooks, Options, Progress, Solver};
use kernelsmith::ranks::Ranks;
use kernelsmith::sparse::{DistributedMatrix, market};
use kernelsmith::{Buffer, Real};

pub use args::Args;
use args::{Plot, Precision, Precond};
use plot::Chart;
use status::Status;
use summary::{Share, Summary};
use system::System;

use crate::report::{Failure, Report};

pub fn run(args: &Args, ranks: &Ranks) -> Result<Report, Failure> {
    let (matrix, plot) = args.files(ranks.is_root())?;
    ranks.check_alike("arguments", args.course())?;
    if args.precond == Precond::Amg && !cfg!(feature = "amg") {
        return Err("--precond amg needs a command that was built with the feature `amg`".into());
    }
    let summary = match args.precision {
        Precision::F32 => solve::<f32>(matrix, args, ranks)?,
        Precision::F64 => solve::<f64>(matrix, args, ranks)?,
    };
    let mut report = summary.report(args);
    let chart = || Chart::new(&summary.outcome.history, summary.tolerance);
    match plot.filter(|_| ranks.is_root()) {
        None => return Ok(report),
        Some(Plot::Text) => {
            let text = chart().text();
            report.text = format!("{text}\n\n{}", report.text);
            report.json["plot"] = text.into();
        }
        Some(Plot::Svg(file)) => {
            let name = matrix.file_name().unwrap_or_default().to_string_lossy();
            let title = format!("{name}: {}", summary.method());
            kernelsmith::file::replace(file, |svg| chart().svg(svg, &title, &summary.verdict()))?;
            report.text += &format!("plot       {}", file.display());
        }
    }
    report.json["history"] = summary.outcome.history.into();
    Ok(report)
}

fn solve<T: Real>(matrix: &Path, args: &Args, ranks: &Ranks) -> Result<Summary, Failure> {
    let (options, device, status) =
        (args.options()?, args.device.open_on(ranks)?, Status::new(ranks.is_root())?);
    if size_of::<T>() == 8 && !device.info().f64 {
        return Err(
            format!("{device} has no f64: pass --precision f32, or another --device").into()
        );
    }
    status.show("reading");
    let start = Instant::now();
    let System { a: csr, b, guess } = System::<T>::read(matrix, args, ranks)?;
    let read = start.elapsed();
    let mut tolerance = options.rtol_for::<T>();
    if options.atol > 0.0 {
        let mut norm = [b.iter().fold(0.0, |norm: f64, value| norm.hypot(value.to_f64()))];
        ranks.reduce(&mut norm, f64::hypot)?;
        tolerance = tolerance.max(options.atol / norm[0]);
    }

    status.show("setting up");
    let a = DistributedMatrix::from_csr(ranks, &device, csr, args.format)?;
    let mut x = guess.map_or_else(|| device.zeros(b.len()), |guess| device.upload(&guess))?;
    let on_device = device.upload(&b)?;
    drop(b);
    // A solve that is watched waits for the device more often.
    let watched = status.is_seen();
    let mut show = |progress| {
        status.iterated(progress, tolerance.max(T::EPSILON));
        ControlFlow::Continue(())
    };
    let outcome = iterate(&a, &on_device, &mut x, options, args, watched.then_some(&mut show))?;
    let x = x.to_vec()?;
    let solved = start.elapsed() - read;

    if let Some(file) = &args.out {
        status.show("writing");
        let whole = ranks.gather(&x)?.concat();
        if ranks.is_root() {
            market::write_vector(file, &whole)?;
        }
    }
    let distance = || system::distance_from_known(&a, &x, args.constant_null_space);
    Ok(Summary {
        outcome,
        tolerance,
        solution_error: args.rhs.is_none().then(distance).transpose()?,
        rows: a.total_rows(),
        entries: a.total_entries(),
        shares: Share::gather(&a)?,
        precision: T::NAME,
        format: a.interior().format(),
        storage: a.interior().describe_format()?,
        device,
        times: [read, solved],
    })
}

/// What the solver says, with any preconditioner.
struct Outcome {
    report: krylov::Report,
    history: Vec<f64>,
    /// The table of multigrid's levels, if it was used.
    levels: Option<String>,
    /// Why `auto` chose its preconditioner.
    remark: Option<String>,
}

#[cfg_attr(not(feature = "amg"), expect(unused_variables))]
fn iterate<T: Real>(
    a: &DistributedMatrix<T>,
    b: &Buffer<T>,
    x: &mut Buffer<T>,
    options: Options,
    args: &Args,
    progress: Option<&mut dyn FnMut(Progress) -> ControlFlow<()>>,
) -> kernelsmith::Result<Outcome> {
    #[cfg(feature = "amg")]
    if let Precond::Amg | Precond::Auto = args.precond {
        use kernelsmith::amg;
        let amg::Outcome { report, history, summary, remark, .. } = match args.precond {
            Precond::Amg => amg::solve(a, b, x, options, progress)?,
            _ => amg::solve_auto(a, b, x, options, progress)?,
        };
        let levels = summary.as_ref().map(amg::Summary::to_string);
        return Ok(Outcome { report, history, levels, remark });
    }
    let mut solver = Solver::new(a, options)?;
    let report = solver.solve_with(a, b, x, Hooks { progress, ..Hooks::default() })?;
    Ok(Outcome { report, history: solver.history().to_vec(), levels: None, remark: None })
}
