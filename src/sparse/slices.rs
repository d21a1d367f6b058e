//! Planning the two layouts that cut a matrix into slices of 32 rows.

use super::Pattern;
use super::layout::{Kind, Plan};
use crate::kernels::sparse::analysis::{
    self, FindMirrors, FindMirrorsArgs, PlanShared, PlanSharedArgs, PlanSliced, PlanSlicedArgs,
    SurveyArgs,
};
use crate::vector::PrefixSum;
use crate::{Buffer, Result};

/// What one pass over a pattern has counted.
pub(super) struct Survey<'a> {
    pattern: &'a Pattern,
    /// Each slice's steps in `sliced`, and then in `shared`.
    steps: Buffer<u32>,
    longest_row: usize,
    sliced_steps: usize,
    shared_steps: Option<usize>,
}

impl<'a> Survey<'a> {
    pub fn new(pattern: &'a Pattern) -> Result<Self> {
        let (device, slices) = (pattern.device(), pattern.rows().div_ceil(32));
        let (mut steps, mut totals) = (device.zeros(2 * slices)?, device.zeros(4)?);
        let (mut sliced_steps, mut shared_steps) = steps.split_at_mut(slices)?;
        let args = SurveyArgs {
            rows: pattern.rows() as u32,
            row_start: pattern.row_start(),
            columns: pattern.columns(),
            sliced_steps: &mut sliced_steps,
            shared_steps: &mut shared_steps,
            totals: &mut totals,
        };
        // SAFETY: the pattern is valid.
        unsafe { analysis::Survey::load(device)?.launch(args) }?;
        let mut found = [0; 4];
        totals.read(&mut found)?;
        let [longest_row, sliced_steps, shared, scattered] = found.map(|total| total as usize);
        let shared_steps = (scattered == 0).then_some(shared);
        Ok(Self { pattern, steps, longest_row, sliced_steps, shared_steps })
    }

    pub fn longest_row(&self) -> usize {
        self.longest_row
    }

    /// The entries that `sliced` would have if each slice were padded to its longest row, or nearly.
    pub fn sliced_slots(&self) -> usize {
        32 * self.sliced_steps.saturating_sub(2 * self.pattern.rows().div_ceil(32))
    }

    /// Whether rows have so many offsets in common that sharing them saves traffic.
    pub fn shares_offsets(&self) -> bool {
        self.shared_steps.is_some_and(|steps| 32 * steps <= self.pattern.entries() / 2 * 3)
    }

    pub fn plan(self) -> Result<Plan> {
        let (device, slices) = (self.pattern.device(), self.pattern.rows().div_ceil(32));
        let shared_steps = self.shared_steps.filter(|_| self.shares_offsets());
        let first = if shared_steps.is_some() { slices } else { 0 };
        let mut step_start = device.zeros(slices + 1)?;
        PrefixSum::new(device)?
            .exclusive(&self.steps.slice(first..first + slices)?, &mut step_start)?;
        match shared_steps {
            Some(steps) => self.shared(step_start, steps),
            None => self.sliced(&step_start),
        }
    }

    fn sliced(&self, step_start: &Buffer<u32>) -> Result<Plan> {
        let (pattern, device) = (self.pattern, self.pattern.device());
        let mut starts = device.zeros(4 * (step_start.len() - 1))?;
        let mut table = device.zeros(self.sliced_steps)?;
        let args = PlanSlicedArgs {
            rows: pattern.rows() as u32,
            row_start: pattern.row_start(),
            columns: pattern.columns(),
            step_start,
            starts: &mut starts,
            table: &mut table,
        };
        // SAFETY: the pattern is valid, and `table` has the steps that were counted.
        unsafe { PlanSliced::load(device)?.launch(args) }?;
        let (starts, table) = (Some(starts), Some(table));
        Ok(Plan { starts, table, ..Plan::new(Kind::Sliced, 0, pattern.entries()) })
    }

    fn shared(&self, starts: Buffer<u32>, steps: usize) -> Result<Plan> {
        let (pattern, device) = (self.pattern, self.pattern.device());
        let (rows, row_start, columns) =
            (pattern.rows() as u32, pattern.row_start(), pattern.columns());
        let mut table = device.zeros(4 * steps + starts.len())?;
        table.slice_mut(4 * steps..)?.copy_from(&starts)?;
        let args = PlanSharedArgs { rows, row_start, columns, starts: &starts, table: &mut table };
        // SAFETY: the pattern is valid, and `table` has the steps that were counted.
        unsafe { PlanShared::load(device)?.launch(args) }?;
        let args = FindMirrorsArgs { rows, row_start, columns, starts: &starts, table: &mut table };
        // SAFETY: the steps have been filled in.
        unsafe { FindMirrors::load(device)?.launch(args) }?;
        let (starts, table) = (Some(starts), Some(table));
        Ok(Plan { starts, table, ..Plan::new(Kind::Shared, 4 * steps, 32 * steps) })
    }
}
