//! Finding the fastest of a kernel's tunable variants and group sizes, and remembering it.

mod trial;

use std::fmt;
use std::time::Duration;

use super::arguments::Entry;
use super::definition::Variant;
use super::{Arguments, Kernel, cache, grid};
use crate::Result;
use trial::Trial;

/// Another candidate must take less than this share of the present one's time to replace it, so that
/// noise changes nothing.
const MARGIN: f64 = 0.97;

/// What [`Kernel::tune`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// The candidate that the kernel now uses.
    pub winner: Candidate,
    /// Each candidate with its time, or why it cannot run. Empty if the winner was remembered.
    pub trials: Vec<(Candidate, Result<Duration, String>)>,
}

/// A variant, with a group size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// The values of the kernel's axes.
    pub values: &'static [&'static str],
    /// The group size, if the spec tunes that.
    pub group: Option<[usize; 3]>,
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", self.values.join(", "))?;
        self.group.map_or(Ok(()), |group| write!(f, " in groups of {group:?}"))
    }
}

impl Kernel {
    /// Switches to the fastest candidate for these arguments.
    ///
    /// The candidates are the variants that differ from this one only in the spec's `tune` axes, and
    /// group sizes if `tune` has `"group"`. Each runs on copies of the buffers that the kernel writes,
    /// so the caller's data stays as it is. One whose results differ from this one's by more than
    /// rounding is an error. The winner is remembered, on disk too, for this device, these constants
    /// and buffers of about this size; a later call then only looks it up.
    ///
    /// # Safety
    /// The conditions of [`launch`](Self::launch) must hold for every candidate.
    pub unsafe fn tune(&mut self, arguments: &Arguments<'_>) -> Result<Tuning> {
        if self.recall(arguments) {
            return Ok(Tuning { winner: self.as_candidate(), trials: Vec::new() });
        }
        self.device().refuse_while_recording("tune a kernel")?;
        // SAFETY: the caller's promise covers this kernel and the other candidates, and a trial runs
        // each on the same data.
        let (mut trial, present) = unsafe { Trial::new(self, arguments) }?;
        let mut trials = vec![(self.as_candidate(), Ok(present))];
        let mut best = (present.mul_f64(MARGIN), self.clone());
        for candidate in
            self.candidates().into_iter().filter(|candidate| *candidate != self.as_candidate())
        {
            let outcome = match self.switched(candidate) {
                // SAFETY: as above.
                Ok(kernel) => unsafe { trial.time(&kernel, candidate) }?.map(|time| (time, kernel)),
                Err(refusal) => Err(refusal.to_string()),
            };
            trials.push((candidate, outcome.clone().map(|(time, _)| time)));
            best = outcome.ok().filter(|(time, _)| *time < best.0).unwrap_or(best);
        }
        *self = best.1;
        let (key, winner) = (self.tuning_key(arguments), self.as_candidate());
        if let Some(entry) = self.tuning_entry(&key) {
            entry.write(winner.to_string().as_bytes());
        }
        self.device().winners().insert(key, winner.to_string());
        Ok(Tuning { winner, trials })
    }

    /// Switches to the winner of an earlier [`tune`](Self::tune) for such arguments, and says whether
    /// there is one. It runs nothing.
    pub fn recall(&mut self, arguments: &Arguments<'_>) -> bool {
        let key = self.tuning_key(arguments);
        let known = self.device().winners().get(&key).cloned();
        let name = known.or_else(|| String::from_utf8(self.tuning_entry(&key)?.read()?).ok());
        let winner = name.and_then(|name| {
            self.candidates().into_iter().find(|candidate| candidate.to_string() == name)
        });
        // The winner's own conditions may not hold for a size that is merely near the one it won at.
        let kernel = winner
            .and_then(|winner| self.switched(winner).ok())
            .filter(|kernel| kernel.check(arguments).is_ok());
        kernel.map(|kernel| *self = kernel).is_some()
    }

    fn tunes_group(&self) -> bool {
        let definition = self.definition();
        definition.tune.contains(&"group")
            && definition.group.is_empty()
            && !grid::single_items(self.device().info(), definition)
    }

    fn as_candidate(&self) -> Candidate {
        Candidate {
            values: self.variant().values,
            group: self.tunes_group().then_some(self.free_group),
        }
    }

    /// The values of `variant` on the axes that are not tuned.
    fn fixed_values(&self, variant: &'static Variant) -> Vec<&'static str> {
        let definition = self.definition();
        definition
            .axes
            .iter()
            .zip(variant.values)
            .filter(|(axis, _)| !definition.tune.contains(axis))
            .map(|(_, value)| *value)
            .collect()
    }

    fn tunable_variants(&self) -> impl Iterator<Item = &'static Variant> {
        let own = self.fixed_values(self.variant());
        self.definition().variants.iter().filter(move |variant| self.fixed_values(variant) == own)
    }

    fn candidates(&self) -> Vec<Candidate> {
        let mut groups: Vec<Option<[usize; 3]>> = vec![self.as_candidate().group];
        if self.tunes_group() {
            let others = group_choices(self.definition().range.len())
                .iter()
                .filter(|group| **group != self.free_group);
            groups.extend(others.copied().map(Some));
        }
        self.tunable_variants()
            .flat_map(|variant| {
                groups.iter().map(|&group| Candidate { values: variant.values, group })
            })
            .collect()
    }

    fn switched(&self, candidate: Candidate) -> Result<Self> {
        let mut constants = Arguments::new();
        constants.entries.extend(self.loaded.constants.iter().map(|bytes| Entry::Value(bytes)));
        let kernel = Self::load(self.device(), self.definition(), candidate.values, &constants)?;
        Ok(Self { free_group: candidate.group.unwrap_or(kernel.free_group), ..kernel })
    }

    /// What a winner holds for, on one device. Sizes count to within a factor of two.
    fn tuning_key(&self, arguments: &Arguments<'_>) -> String {
        let sizes: Vec<Option<u32>> =
            arguments.operands().map(|operand| operand.len.checked_ilog2()).collect();
        format!(
            "{} {:?} {:?} {sizes:?}",
            self.definition().name,
            self.fixed_values(self.variant()),
            self.loaded.constants
        )
    }

    /// The winner's place on disk, which changes with the driver and with the candidates' text.
    fn tuning_entry(&self, key: &str) -> Option<cache::Entry> {
        let info = self.device().info();
        let units = info.compute_units.to_string();
        let mut parts: Vec<&str> =
            vec!["tuning", info.backend.name(), &info.name, &info.driver, &units];
        parts.extend(
            self.tunable_variants()
                .filter_map(|variant| variant.hip.last().or(variant.opencl.last()).copied()),
        );
        cache::Entry::new(&parts, key)
    }
}

/// The group sizes to try, for a range of so many dimensions.
fn group_choices(dimensions: usize) -> &'static [[usize; 3]] {
    match dimensions {
        1 => &[[32, 1, 1], [64, 1, 1], [128, 1, 1], [256, 1, 1], [512, 1, 1], [1024, 1, 1]],
        2 => &[
            [8, 8, 1],
            [16, 16, 1],
            [32, 4, 1],
            [32, 8, 1],
            [32, 32, 1],
            [64, 4, 1],
            [128, 1, 1],
            [256, 1, 1],
        ],
        _ => &[[8, 8, 4], [16, 4, 4], [32, 4, 2], [32, 8, 1], [64, 2, 2], [128, 1, 1], [256, 1, 1]],
    }
}
