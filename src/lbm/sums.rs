//! Sums that round alike however the grid is cut: no cut passes through a layer, and they go layer by layer.

use std::ops::Range;

use super::array::{Array, Untyped};
use super::kernels::{Case, Job};
use super::pieces::cut;
use crate::Result;
use crate::device::Arguments;

/// The most records that a kernel writes at a time, unless one group of them has more.
const RECORDS: usize = 1 << 20;

/// How records of `N` numbers are added up.
#[derive(Clone, Copy)]
pub(super) struct Folding<const N: usize> {
    /// The records that give one sum.
    pub group: usize,
    /// How many of them the device adds first. It divides `group`.
    pub run: usize,
    /// The column that is a maximum of values from 0 on, if any.
    pub greatest: Option<usize>,
}

impl<const N: usize> Folding<N> {
    /// The sum of each of some groups. `records` has the device write those of a range of groups.
    pub fn sums(
        &self,
        case: &Case,
        groups: Range<usize>,
        records: impl Fn(Range<usize>) -> Result<Array>,
    ) -> Result<Vec<[f64; N]>> {
        let (mut sums, runs) = (Vec::with_capacity(groups.len()), self.group / self.run);
        for batch in cut(groups, (RECORDS / self.group).max(1)) {
            let parts = self.fold(case, records(batch.clone())?, batch.len() * runs)?.to_vec()?;
            sums.extend(parts.as_chunks().0.chunks(runs).map(|group| self.add(group)));
        }
        Ok(sums)
    }

    /// Adds records up on the host.
    pub fn add(&self, records: &[[f64; N]]) -> [f64; N] {
        let mut sums = [0.0f64; N];
        for record in records {
            for (column, (sum, &part)) in sums.iter_mut().zip(record).enumerate() {
                *sum = if Some(column) == self.greatest { sum.max(part) } else { *sum + part };
            }
        }
        sums
    }

    fn fold(&self, case: &Case, records: Array, runs: usize) -> Result<Array> {
        if self.run == 1 {
            return Ok(records);
        }
        let shape = [self.run, N, self.greatest.unwrap_or(N)].map(|number| number as u32);
        let (mut sums, mut list) = (case.reals(N * runs)?, Arguments::new());
        list.read_array(&records).counts(&shape).write_array(&mut sums);
        // SAFETY: these are the arguments of `fold`, which is a safe kernel.
        unsafe { case.kernel(Job::Fold)?.launch(&list)? };
        drop(list);
        Ok(sums)
    }
}
