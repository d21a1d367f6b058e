//! The time loop, with all that it writes.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use super::case::Every;
use super::choices::SOUND;
use super::model::Model;
use super::output::{Existing, Results};
use super::schedule::{Cadence, Schedule};
use super::{Case, Ending, Flow, History, Summary, checkpoint};
use crate::lbm::jointly;
use crate::ranks::Ranks;
use crate::{Device, Result};

/// The wall time between checkpoints, by default.
const CHECKPOINT_TIME: Duration = Duration::from_secs(600);
/// The seconds between reports of progress, roughly.
const REPORT_SECONDS: f64 = 0.2;

/// A flow that writes its results to a folder.
///
/// ```no_run
/// use kernelsmith::flow::{Case, Existing, Run};
///
/// let (device, case) = (kernelsmith::Device::best()?, Case::read("wing.toml")?);
/// let summary = Run::new(&device, &case, "wing-results", Existing::Refuse)?.finish()?;
/// println!("{}", summary.coefficients["wing"].drag.mean);
/// # Ok::<(), kernelsmith::Error>(())
/// ```
pub struct Run {
    flow: Flow,
    history: History,
    schedule: Schedule,
    results: Results,
    /// The step of the latest checkpoint, if there is one, and when it was written or the run began.
    saved: (Option<u64>, Instant),
    checkpoint_time: Duration,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The steps taken.
    pub step: u64,
    /// The time that they reach.
    pub time: f64,
    /// The million cell updates a second so far, with the time for results.
    pub mlups: f64,
    /// The wall time until the last planned step, at that speed.
    pub remaining: Duration,
}

impl Run {
    /// Sets the flow up, or resumes it, and prepares the folder. Nothing is written or removed unless the
    /// case is sound.
    pub fn new(
        device: &Device,
        case: &Case,
        folder: impl AsRef<Path>,
        existing: Existing,
    ) -> Result<Self> {
        Self::across(&Ranks::single(), device, case, folder, existing)
    }

    /// The same, for a flow [across](Flow::across) ranks. Only rank 0's `folder` and `existing` count. Its
    /// files are those of one rank alone, so a run can be resumed on any number of ranks.
    pub fn across(
        ranks: &Ranks,
        device: &Device,
        case: &Case,
        folder: impl AsRef<Path>,
        existing: Existing,
    ) -> Result<Self> {
        ranks.together(|| Self::start(ranks, device, case, folder.as_ref(), existing))
    }

    fn start(
        ranks: &Ranks,
        device: &Device,
        case: &Case,
        folder: &Path,
        existing: Existing,
    ) -> Result<Self> {
        let path = if ranks.is_root() { existing.checkpoint(folder)? } else { None };
        let (model, saved) = match ranks.any(path.is_some())? {
            true => {
                let (model, saved) =
                    checkpoint::read(&path.unwrap_or_default(), ranks, device, case)?;
                (model, Some(saved))
            }
            false => (Model::new(ranks, device, case, None)?, None),
        };
        let (schedule, resumes) = (Schedule::new(&model), saved.is_some());
        let grain = schedule.grain(model.choices.steps);
        let mut flow = Flow::at_rest(device, model, Some(grain))?;
        let (history, flow) = match saved {
            Some(saved) => (saved.restore(&mut flow)?, flow),
            None => (History::default(), flow.started()?),
        };
        let step = resumes.then(|| flow.step());
        let (results, saved) =
            (Results::open(folder, &flow, &schedule, step)?, (step, Instant::now()));
        let mut run =
            Self { flow, history, schedule, results, saved, checkpoint_time: CHECKPOINT_TIME };
        if step.is_none() {
            run.record(Cadence::is_due)?;
        }
        Ok(run)
    }

    /// The flow as it is now.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }

    /// The forces and totals so far.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Changes the wall time between checkpoints from its ten minutes. It counts unless the case has a period
    /// of its own for them, or wants none.
    pub fn set_checkpoint_time(&mut self, time: Duration) {
        self.checkpoint_time = time;
    }

    /// Runs to the end. A flow that blows up stops with [`Error::Diverged`](crate::Error::Diverged), and
    /// leaves what was written before.
    pub fn finish(&mut self) -> Result<Summary> {
        self.watch(|_| ControlFlow::Continue(()))
    }

    /// The same, with a report several times a second and after each result. A `Break` writes a checkpoint
    /// and returns; the run can then be resumed, or go on. Each rank gets the reports, and one `Break` stops all.
    pub fn watch(&mut self, report: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Summary> {
        let ranks = self.flow.model.ranks.clone();
        jointly(&ranks, || self.compute(&ranks, report))
    }

    /// Clocks differ, so the ranks agree on whatever depends on one.
    fn compute(
        &mut self,
        ranks: &Ranks,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary> {
        let (start, first, last) = (Instant::now(), self.flow.step(), self.flow.choices().steps);
        let pass = self.flow.simulation.plan().steps_per_pass() as u64;
        let (mut stride, mut mlups, mut interrupted) = (1, 0.0, false);
        let ending = loop {
            if let Some(ending) = self.ending().or(interrupted.then_some(Ending::Interrupted)) {
                break ending;
            }
            let step = self.flow.step();
            let next =
                self.schedule.next(step).min(last).min((step + stride).next_multiple_of(pass));
            self.flow.advance(next - step)?;
            self.record(Cadence::is_due)?;
            if self.schedule.checkpoint.is_due(next) || ranks.any(self.is_checkpoint_old())? {
                self.save()?;
            }

            let rate = (next - first) as f64 / start.elapsed().as_secs_f64();
            (stride, mlups) = (
                ((rate * REPORT_SECONDS) as u64).max(1),
                rate * self.flow.model.cells() as f64 / 1e6,
            );
            let remaining =
                Duration::try_from_secs_f64((last - next) as f64 / rate).unwrap_or(Duration::MAX);
            let answer = report(Progress { step: next, time: self.flow.time(), mlups, remaining });
            let mut wishes = [stride, answer.is_break().into()];
            ranks.reduce(&mut wishes, u64::max)?;
            (stride, interrupted) = (wishes[0], wishes[1] != 0);
        };
        let seconds = start.elapsed().as_secs_f64();

        let is_over = ending != Ending::Interrupted;
        let wanted = self.flow.case().output.checkpoint != Some(Every::Switch(false));
        if if is_over { self.schedule.checkpoint.at_end } else { wanted } {
            self.save()?;
        }
        if is_over {
            self.record(Cadence::is_owed)?;
            if self.schedule.pictures.at_end {
                self.results.write_pictures(&self.flow, None)?;
            }
        }
        let mut summary = Summary::new(&self.flow, &self.history, ending)?;
        (summary.mlups, summary.seconds, summary.folder) =
            (mlups, seconds, self.results.folder().to_owned());
        summary.checkpoint = self.saved.0;
        if ranks.is_root() {
            self.results.write_summary(&summary)?;
        }
        Ok(summary)
    }

    fn ending(&self) -> Option<Ending> {
        let (flow, model) = (&self.flow, &self.flow.model);
        let (case, step) = (flow.case(), flow.step());
        // Nothing is settled before the ramps have ended, and sound has gone to and fro.
        let ramp = case.boundary.values().map(|face| model.ramp(face)).max().unwrap_or(0);
        let crossings = 2.0 * case.cells().into_iter().max().unwrap_or(1) as f64 / SOUND;
        let is_late = step as f64 >= ramp as f64 + crossings;
        match case.run.steady {
            Some(tolerance)
                if is_late && self.history.is_steady(step, tolerance, model.choices.speed) =>
            {
                Some(Ending::Steady)
            }
            _ if step < model.choices.steps => None,
            Some(_) => Some(Ending::Unsteady),
            None => Some(Ending::Time),
        }
    }

    fn is_checkpoint_old(&self) -> bool {
        matches!(self.flow.case().output.checkpoint, None | Some(Every::Switch(true)))
            && self.saved.1.elapsed() >= self.checkpoint_time
    }

    fn save(&mut self) -> Result<()> {
        if self.saved.0 != Some(self.flow.step()) {
            checkpoint::write(&self.results.checkpoint(), &self.flow, &self.history)?;
            self.saved = (Some(self.flow.step()), Instant::now());
        }
        Ok(())
    }

    /// Writes each result that is wanted at this step. The history takes only what is on schedule, so
    /// that it does not depend on where a run ended before.
    fn record(&mut self, is_wanted: fn(&Cadence, u64) -> bool) -> Result<()> {
        let Self { flow, history, schedule, results, .. } = self;
        let (step, dimensions) = (flow.step(), flow.case().dimensions());
        let start = || vec![step as f64, flow.time()];
        if is_wanted(&schedule.forces, step) {
            let mut row = start();
            flow.forces()?.iter().for_each(|force| row.extend(&force[..dimensions]));
            results.forces.push(&row)?;
            if schedule.forces.is_due(step) {
                history.forces.push(&row);
            }
        }
        if is_wanted(&schedule.probes, step) {
            let mut row = start();
            for reading in flow.probe(&flow.case().points())? {
                row.extend(reading.velocity[..dimensions].iter().chain([&reading.pressure]));
            }
            results.probes.push(&row)?;
        }
        if is_wanted(&schedule.totals, step) {
            let totals = flow.totals()?;
            let row = [
                &start(),
                &[totals.energy][..],
                &totals.velocity[..dimensions],
                &[totals.max_speed],
            ]
            .concat();
            results.totals.push(&row)?;
            if schedule.totals.is_due(step) {
                history.totals.push(&row);
            }
        }
        if is_wanted(&schedule.pictures, step) && schedule.pictures.is_due(step) {
            results.write_pictures(flow, Some(step))?;
        }
        if is_wanted(&schedule.fields, step) {
            results.write_fields(flow)?;
        }
        Ok(())
    }
}
