//! One solve: cycles of iterations, each judged by the true residual.

use std::ops::ControlFlow;

use super::engine::Engine;
use super::handover::{End, MILESTONE, Patience};
use super::iteration::System;
use super::pace::Pace;
use super::state::{HISTORY, State, Stop};
use super::verdict::{Cycle, Referee};
use super::{Method, Options, Progress, Reason};
use crate::{Readable, Real, Result, Writable};

/// The recurrence has drifted when it differs from the true residual by this share.
const DRIFT: f64 = 0.01;

pub(super) type Callback<'a> = dyn FnMut(Progress) -> ControlFlow<()> + 'a;

/// How far the host has taken a cycle.
#[derive(Default)]
struct Reach {
    queued: usize,
    /// The state at the last look.
    seen: Option<State>,
    /// Whether that look found the cycle finished and measured.
    finished: bool,
    /// What cut the cycle short.
    interruption: Option<End>,
}

pub(super) struct Run<'a, 'b, T: Real> {
    pub system: System<'a, 'b, T>,
    pub options: &'a Options,
    pub b: &'a dyn Readable<T>,
    pub x: &'a mut dyn Writable<T>,
    pub progress: Option<&'a mut Callback<'b>>,
    pub history: &'a mut Vec<f64>,
    pub pace: Pace,
    pub patience: Patience,
    /// Whether residuals are computed in twice the precision, as rounding has been seen to matter.
    pub precise: bool,
    /// The iteration past which an operator that may have changed is probed again, if CG runs.
    pub doubt_symmetry_at: Option<usize>,
    /// The iterations of the cycles that have ended.
    pub iterations: usize,
    /// The norms of the true residual and of `b`.
    pub residual: f64,
    pub right_side: f64,
}

impl<T: Real> Run<'_, '_, T> {
    /// Runs one method until it converges or gives up. `x` is then the best that was found.
    pub fn solve(&mut self, engine: &mut Engine<T>) -> Result<End> {
        let mut referee = Referee::new(self.options.rtol_for::<T>(), self.options.atol);
        engine.measure(&mut self.system, self.b, self.x, self.precise)?;
        loop {
            engine.start(&mut self.system, referee.aim)?;
            let (cycle, interruption) = self.cycle(engine)?;
            let reason = if self.right_side == 0.0 {
                self.x.view_mut().fill(T::ZERO)?;
                self.residual = 0.0;
                Some(Reason::Converged)
            } else if !(self.residual + self.right_side).is_finite() {
                Some(Reason::NotFinite)
            } else if self.residual <= self.tolerance() {
                Some(Reason::Converged)
            } else if let Some(end) = interruption {
                return Ok(end);
            } else if self.iterations >= self.options.max_iterations {
                Some(Reason::IterationLimit)
            } else {
                let reason = referee.judge(engine.method, cycle);
                if reason.is_some() && self.misplaced(engine.method)? {
                    return Ok(End::NotSymmetric);
                }
                reason
            };
            if let Some(reason) = reason {
                return Ok(End::Because(reason));
            }
            self.pace.observe(self.iterations, self.residual, self.tolerance());
            if self.report(self.iterations, self.residual)? {
                return Ok(End::Because(Reason::Cancelled));
            }
            if let Some(end) = self.stall(engine.method, self.iterations, self.residual)? {
                return Ok(end);
            }
        }
    }

    /// Runs a cycle that has started, and keeps its result if that is better. It ends with a
    /// measurement of the `x` that it leaves.
    fn cycle(&mut self, engine: &mut Engine<T>) -> Result<(Cycle, Option<End>)> {
        let Reach { queued, seen, finished, interruption } = self.iterate(engine)?;
        if let Some(state) = seen.filter(|state| state.steps == 0 && state.stop == Stop::Reached) {
            // The guess is good enough. Only a solve that ends here can have this stop.
            self.note(&state, state.residual)?;
            self.residual = state.residual;
            return Ok((Cycle { stop: state.stop, ratio: 1.0, drifted: false }, None));
        }
        let state = match seen.filter(|_| finished) {
            Some(state) => state,
            None => {
                engine.finish(&mut self.system, queued, self.x)?;
                self.measure(engine)?
            }
        };
        self.residual = state.residual;
        self.note(&state, state.old_residual)?;
        let first_cycle = self.iterations == 0;
        self.iterations += state.steps;

        let cut_short = interruption.is_some() || self.iterations >= self.options.max_iterations;
        let drifted = (self.residual - state.norm).abs() > DRIFT * self.residual;
        let decides = self.residual <= self.tolerance() || !(cut_short || state.steps == 0);
        let a = self.system.a;
        if drifted && decides && !self.precise && (a.matrix().is_some() || a.ranks().is_some()) {
            // Rounding in the residual itself could now hide a failure, or pass for one.
            self.precise = true;
            self.measure(engine)?;
        }

        // CG lowers the error in the energy norm at each step, also while the residual rises.
        let ratio = self.residual / state.old_residual;
        let on_its_way = engine.method == Method::Cg && state.stop == Stop::Running && first_cycle;
        // A smooth residual that gathers in a few rows grows by the root of their number at most.
        let modest = ratio * ratio <= self.system.scalars.1.rows as f64;
        let better = ratio <= 1.0 || (on_its_way && state.energy_fell && modest);
        if !better {
            engine.restore(self.x)?;
            self.measure(engine)?;
        }
        if self.options.history {
            self.history.truncate(self.iterations);
            self.history.push(self.relative(self.residual));
        }
        let ratio = if better { ratio } else { 1.0 };
        Ok((Cycle { stop: state.stop, ratio, drifted }, interruption))
    }

    /// Queues iterations, with looks between, until the cycle is over.
    fn iterate(&mut self, engine: &mut Engine<T>) -> Result<Reach> {
        let allowed = engine.cycle_length().min(self.options.max_iterations - self.iterations);
        let (mut reach, mut guessed) = (Reach::default(), false);
        let mut looks = self.iterations == 0 && self.pace.looks_first();
        while reach.queued < allowed {
            if looks {
                let state = *reach.seen.insert(self.system.scalars.read()?);
                if state.stop != Stop::Running {
                    reach.finished = guessed;
                    break;
                }
                reach.interruption = self.look(engine.method, &state)?;
                if reach.interruption.is_some() {
                    break;
                }
            }
            let mut end =
                allowed.min(reach.queued + self.pace.next(self.iterations + reach.queued));
            if self.patience.is_limited() {
                end = end.min((reach.queued + 1).next_multiple_of(MILESTONE));
            }
            engine.iterate(&mut self.system, reach.queued, end)?;
            (reach.queued, looks) = (end, true);
            guessed = end < allowed
                && !self.precise
                && self.pace.expects_the_end(self.iterations + end)
                && engine.finish_if_stopped(&mut self.system, end, (self.b, self.x))?;
        }
        Ok(reach)
    }

    /// Takes note of a cycle that is still running, and says whether to end it.
    fn look(&mut self, method: Method, state: &State) -> Result<Option<End>> {
        let iterations = self.iterations + state.steps;
        self.note(state, state.residual)?;
        self.pace.observe(iterations, state.norm, state.target);
        if self.report(iterations, state.norm)? {
            return Ok(Some(End::Because(Reason::Cancelled)));
        }
        let doubts = self.doubt_symmetry_at.take_if(|at| iterations >= *at).is_some();
        if doubts && self.misplaced(method)? {
            return Ok(Some(End::NotSymmetric));
        }
        // GMRES is judged between its cycles.
        match method != Method::Gmres && state.steps.is_multiple_of(MILESTONE) && state.steps > 0 {
            true => self.stall(method, iterations, state.norm),
            false => Ok(None),
        }
    }

    /// Says whether to give up a method that has come to this norm.
    fn stall(&mut self, method: Method, iterations: usize, norm: f64) -> Result<Option<End>> {
        if !self.patience.runs_out(iterations, norm) {
            return Ok(None);
        }
        Ok(match method {
            Method::Cg => self.misplaced(method)?.then_some(End::NotSymmetric),
            _ => Some(End::Stalled),
        })
    }

    /// Whether this is CG, on an operator that is not symmetric.
    fn misplaced(&mut self, method: Method) -> Result<bool> {
        Ok(method == Method::Cg && !self.system.probe.is_symmetric(self.system.a)?)
    }

    /// Takes over the norm of `b`, and the norms that the cycle has judged since it had `first`.
    fn note(&mut self, state: &State, first: f64) -> Result<()> {
        self.right_side = state.right_side;
        self.pace.begin(first);
        if self.options.history && self.history.is_empty() {
            self.history.push(self.relative(first));
        }
        let known = self.history.len().saturating_sub(self.iterations);
        if self.options.history && known < state.steps {
            let ring = self.system.scalars.history()?;
            for step in known..state.steps {
                self.history.push(self.relative(ring[step % HISTORY].to_f64() * state.scale));
            }
        }
        Ok(())
    }

    /// Measures the true residual, and waits for it.
    fn measure(&mut self, engine: &mut Engine<T>) -> Result<State> {
        engine.measure(&mut self.system, self.b, self.x, self.precise)?;
        let state = self.system.scalars.read()?;
        self.residual = state.residual;
        Ok(state)
    }

    /// Tells the callback, and says whether that of any rank cancels.
    fn report(&mut self, iterations: usize, norm: f64) -> Result<bool> {
        let progress = Progress { iterations, residual: self.relative(norm) };
        let cancels = self.progress.as_mut().is_some_and(|callback| callback(progress).is_break());
        self.system.scalars.1.ranks.any(cancels)
    }

    fn tolerance(&self) -> f64 {
        (self.options.rtol_for::<T>() * self.right_side).max(self.options.atol)
    }

    pub fn relative(&self, norm: f64) -> f64 {
        if self.right_side == 0.0 { 0.0 } else { norm / self.right_side }
    }
}
