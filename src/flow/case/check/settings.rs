//! The checks of how a flow is computed and recorded.

use super::HUGE;
use crate::Result;
use crate::flow::case::{Case, Every, MAX_SLICES, Slice};
use crate::flow::padded;
use crate::lbm::Lattice;

const MAX_POINTS: usize = 10_000;

impl Case {
    pub(super) fn check_probes(&self) -> Result<()> {
        let mut total = 0;
        for (index, probe) in self.probes.iter().enumerate() {
            let own = format!("probe.{index}.points");
            total += probe.points.len();
            ensure!(self, !probe.points.is_empty(), own, "is empty");
            ensure!(self, total <= MAX_POINTS, own, "makes more than {MAX_POINTS} points in all");
            for (index, point) in probe.points.iter().enumerate() {
                let key = format!("{own}.{index}");
                self.vector(&key, point)?;
                let size = &self.domain.size;
                ensure!(
                    self,
                    self.contains(point),
                    key,
                    "has {point:?}, which is outside the domain of {size:?}"
                );
            }
        }
        self.check_names("probe", self.probes.iter().map(|probe| &probe.name))
    }

    /// Whether a point lies in the domain, to rounding.
    pub(in crate::flow) fn contains(&self, point: &[f64]) -> bool {
        point
            .iter()
            .zip(&self.domain.size)
            .all(|(at, size)| (-1e-9..=1.0 + 1e-9).contains(&(at / size)))
    }

    pub(super) fn check_slices(&self) -> Result<()> {
        ensure!(
            self,
            self.slices.len() <= MAX_SLICES,
            "slice",
            "may stand at most {MAX_SLICES} times"
        );
        let mut slices = self.slices.iter().enumerate();
        slices.try_for_each(|(index, slice)| self.check_slice(&format!("slice.{index}"), slice))
    }

    pub(in crate::flow) fn check_slice(&self, own: &str, slice: &Slice) -> Result<()> {
        let normal = self.normal(slice);
        if self.dimensions() == 2 {
            ensure!(
                self,
                normal == 2 && slice.at.is_none(),
                own,
                "is the whole plane, so it has no `normal` or `at`"
            );
        }
        self.within(&format!("{own}.at"), slice.at, [0.0, padded(&self.domain.size)[normal]])?;
        self.rising(&format!("{own}.range"), slice.range)
    }

    /// The axis across a slice.
    pub(in crate::flow) fn normal(&self, slice: &Slice) -> usize {
        let usual = if crate::flow::longest_axis(self.stream()) == 2 { 1 } else { 2 };
        slice.normal.map_or(usual, |axis| axis as usize)
    }

    pub(super) fn check_solver(&self) -> Result<()> {
        let solver = &self.solver;
        self.positive("solver.speed", solver.speed)?;
        self.within("solver.mach", solver.mach, [1e-9, 0.5])?;
        self.positive("solver.time-step", solver.time_step)?;
        self.within("solver.relaxation-time", solver.relaxation_time, [0.500001, 100.0])?;
        self.within("solver.smagorinsky", solver.smagorinsky, [0.0, 1.0])?;
        let paces =
            [solver.mach, solver.time_step, solver.relaxation_time].iter().flatten().count();
        ensure!(
            self,
            paces < 2,
            "solver",
            "takes only one of `mach`, `time-step` and `relaxation-time`"
        );
        let (lattices, names): (&[Lattice], _) = match self.dimensions() {
            2 => (&[Lattice::D2Q9], "d2q9 in two dimensions"),
            _ => (&[Lattice::D3Q19, Lattice::D3Q27], "d3q19 or d3q27 in three dimensions"),
        };
        ensure!(
            self,
            solver.lattice.is_none_or(|it| lattices.contains(&it)),
            "solver.lattice",
            "must be {names}"
        );
        Ok(())
    }

    pub(super) fn check_times(&self) -> Result<()> {
        let Self { run, output, coefficients, .. } = self;
        ensure!(
            self,
            run.time.or(run.steady).is_some(),
            "run",
            "needs a `time`, or `steady`, or both"
        );
        self.positive("run.time", run.time)?;
        self.within("run.steady", run.steady, [1e-14, 0.1])?;
        let intervals = [
            ("output.forces", output.forces),
            ("output.probes", output.probes),
            ("output.totals", output.totals),
            ("output.pictures", output.pictures),
            ("output.fields", output.fields),
            ("output.checkpoint", output.checkpoint),
        ];
        for (key, every) in intervals {
            match every {
                Some(Every::Seconds(seconds)) => self.positive(key, Some(seconds))?,
                Some(Every::Steps { steps }) => self.positive(key, Some(steps as f64))?,
                _ => {}
            }
        }
        let blind = run.steady.is_some() && output.totals == Some(Every::Switch(false));
        ensure!(self, !blind, "output.totals", "is needed to tell when the flow is steady");
        self.positive("coefficients.area", coefficients.area)?;
        self.positive("coefficients.speed", coefficients.speed)?;
        self.positive("coefficients.length", coefficients.length)?;
        self.rising("coefficients.window", coefficients.window)?;
        let start = coefficients.window.map(|window| window[0]);
        self.within("coefficients.window", start, [0.0, run.time.unwrap_or(HUGE)])
    }
}
