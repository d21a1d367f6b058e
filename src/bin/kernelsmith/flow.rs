//! `kernelsmith flow`

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use kernelsmith::Error;
use kernelsmith::flow::{Case, Ending, Existing, Preview, Progress, Run, default_folder};
use kernelsmith::ranks::Ranks;
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::options::DeviceOption;
use crate::report::{Failure, Report};

/// The time between lines of progress where standard error is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// The case file
    case: PathBuf,
    /// The folder for the results [default: CASE-results, or the next free number after that]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show the voxelised bodies, the memory and the expected time, and run nothing
    #[arg(long, conflicts_with_all = ["resume", "overwrite"])]
    dry_run: bool,
    /// Go on from the folder's checkpoint
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Remove the folder's earlier results
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    device: DeviceOption,
}

pub fn run(args: &Args, ranks: &Ranks) -> Result<Report, Failure> {
    let case = Case::read(&args.case)?;
    let existing = match (args.resume, args.overwrite) {
        (true, _) => Existing::Resume,
        (_, true) => Existing::Overwrite,
        _ => Existing::Refuse,
    };
    let folder = match &args.out {
        None if ranks.is_root() => default_folder(&args.case, existing)?,
        out => out.clone().unwrap_or_default(),
    };
    let signals = Signals::catch()?;
    let device = args.device.open_on(ranks)?;
    let mut report = if args.dry_run {
        let preview = Preview::across(ranks, &device, &case)?;
        let picture = if ranks.is_root() { preview.save(&folder)? } else { PathBuf::new() };
        let mut json = preview.to_json();
        json["picture"] = picture.to_string_lossy().into();
        Report::new(json, format!("{preview}\n{} shows the bodies", picture.display()))
    } else {
        let mut run = Run::across(ranks, &device, &case, &folder, existing)?;
        if ranks.is_root() {
            let others = match ranks.size() {
                1 => String::new(),
                size => format!(", the first of {size} ranks"),
            };
            eprintln!(
                "{:?} cells on {device}{others}\n{}",
                case.domain.cells,
                run.flow().choices()
            );
        }
        compute(&mut run, &signals, ranks.is_root())?
    };
    report.json["device"] = device.info().id().into();
    report.json["ranks"] = ranks.size().into();
    Ok(report)
}

/// Ctrl-C and SIGTERM.
struct Signals {
    /// Whether one has come.
    received: Arc<AtomicBool>,
    /// Whether the next ends the process at once.
    fatal: Arc<AtomicBool>,
}

impl Signals {
    /// Call it before a device opens. PoCL's compiler has handlers that pass a signal on to earlier ones only.
    fn catch() -> Result<Self, Failure> {
        let signals = Self { received: Arc::default(), fatal: Arc::new(AtomicBool::new(true)) };
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, signals.fatal.clone())?;
            flag::register(signal, signals.received.clone())?;
        }
        Ok(signals)
    }

    /// Whether to stop. Launchers may send a signal twice, so only one that comes much later is fatal.
    fn poll(&self) -> ControlFlow<()> {
        if !self.received.load(Ordering::Relaxed) {
            return ControlFlow::Continue(());
        }
        let fatal = self.fatal.clone();
        thread::spawn(move || {
            thread::sleep(Duration::from_secs(1));
            fatal.store(true, Ordering::Relaxed);
        });
        ControlFlow::Break(())
    }
}

/// Only a rank that `speaks` shows its progress.
fn compute(run: &mut Run, signals: &Signals, speaks: bool) -> Result<Report, Failure> {
    signals.fatal.store(false, Ordering::Relaxed);
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}")?;
    let (bar, mut logged) =
        (ProgressBar::new(run.flow().choices().steps).with_style(style), Instant::now());
    if !speaks {
        bar.set_draw_target(ProgressDrawTarget::hidden());
    }
    let mut latest = 0.0;
    let outcome = run.watch(|Progress { step, time, mlups, remaining, .. }| {
        latest = mlups;
        let message = format!(
            "{time:.3e} s, {mlups:.0} million updates a second, {:#} left",
            HumanDuration(remaining)
        );
        if speaks && bar.is_hidden() && logged.elapsed() >= LOG_INTERVAL {
            eprintln!("step {step}: {message}");
            logged = Instant::now();
        }
        bar.set_position(step);
        bar.set_message(message);
        signals.poll()
    });
    bar.finish_and_clear();

    match outcome {
        Ok(summary) => {
            let can_resume = summary.ending == Ending::Interrupted && summary.checkpoint.is_some();
            let text =
                format!("{summary}{}", if can_resume { "\nadd --resume to go on" } else { "" });
            Ok(Report {
                json: summary.to_json(),
                text,
                success: matches!(summary.ending, Ending::Time | Ending::Steady),
            })
        }
        Err(error @ Error::Diverged { step, .. }) => {
            let time = step as f64 * run.flow().choices().time_step;
            let text = format!(
                "{error}. That was at {time:.3e} s; a higher `solver.speed` or `solver.smagorinsky` may help"
            );
            if speaks {
                eprintln!("error: {text}");
            }
            let json = json!({
                "ending": "diverged",
                "steps": step,
                "time": time,
                "mlups": latest,
                "probes": {},
                "forces": {},
                "error": text,
            });
            Ok(Report { json, text: "the flow diverged".to_owned(), success: false })
        }
        Err(error) => Err(error.into()),
    }
}
