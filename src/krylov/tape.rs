//! Iterations, recorded in blocks.

use std::ops::Range;

use super::iteration::{Iteration, System};
use crate::sparse::Stamp;
use crate::{Real, Result, Sequence};

/// The iterations in a block, where they have few kernels.
pub(super) const BLOCK: usize = 10;

#[derive(Default)]
pub(super) struct Tape {
    /// The stamps of the operator and the preconditioner that were recorded.
    stamps: [Option<Stamp>; 2],
    /// By the slots that [`block_at`] gives them.
    blocks: Vec<Option<Sequence>>,
}

impl Tape {
    /// Queues the iterations of `range`: as recorded blocks where those fit, else one by one.
    pub fn queue<T: Real>(
        &mut self,
        method: &mut dyn Iteration<T>,
        system: &mut System<'_, '_, T>,
        range: Range<usize>,
    ) -> Result<()> {
        let (recordable, mut index) = (self.follow(system), range.start);
        while index < range.end {
            match block_at(method, system, index..range.end).filter(|_| recordable) {
                Some((slot, len)) => {
                    self.block(method, system, slot, index..index + len)?.replay()?;
                    index += len;
                }
                None => {
                    method.queue(system, index)?;
                    index += 1;
                }
            }
        }
        Ok(())
    }

    /// Records every block now, so that no solve has to.
    pub fn prepare<T: Real>(
        &mut self,
        method: &mut dyn Iteration<T>,
        system: &mut System<'_, '_, T>,
    ) -> Result<()> {
        let ranges: Vec<_> = match method.restart() {
            _ if !self.follow(system) => Vec::new(),
            Some(restart) => {
                (0..restart).flat_map(|index| [index..restart, index..index + 1]).collect()
            }
            None => (1..=BLOCK).map(|len| 0..len).collect(),
        };
        for range in ranges {
            let index = range.start;
            if let Some((slot, len)) = block_at(method, system, range) {
                self.block(method, system, slot, index..index + len)?;
            }
        }
        Ok(())
    }

    /// Drops the blocks if they are out of date. Says whether this system may be recorded.
    fn follow<T: Real>(&mut self, system: &System<'_, '_, T>) -> bool {
        let stamps = [system.a.stamp(), system.m.as_ref().map_or(system.a.stamp(), |m| m.stamp())];
        if stamps != self.stamps {
            *self = Self { stamps, blocks: Vec::new() };
        }
        !stamps.contains(&None) && system.a.ranks().is_none()
    }

    fn block<T: Real>(
        &mut self,
        method: &mut dyn Iteration<T>,
        system: &mut System<'_, '_, T>,
        slot: usize,
        mut indices: Range<usize>,
    ) -> Result<&Sequence> {
        self.blocks.resize_with(self.blocks.len().max(slot + 1), || None);
        match &mut self.blocks[slot] {
            Some(sequence) => Ok(sequence),
            empty => {
                let device = system.a.device();
                let work = || indices.try_for_each(|index| method.queue(system, index));
                Ok(empty.insert(device.record(work)?))
            }
        }
    }
}

/// The slot and the length of the longest block that starts this range and fits it, if one does.
///
/// Iterations that are all alike have a block of each length. Those that depend on their index have one for
/// each part of a cycle, and the first few also one each: a warm solve often ends among them.
fn block_at<T: Real>(
    method: &dyn Iteration<T>,
    system: &System<'_, '_, T>,
    range: Range<usize>,
) -> Option<(usize, usize)> {
    let (index, longest) = (range.start, if system.m.is_some() { 1 } else { BLOCK });
    let Some(restart) = method.restart() else {
        let len = longest.min(range.len());
        return Some((len, len));
    };
    let len = longest.min(restart - index);
    match index.is_multiple_of(longest) && len <= range.len() {
        true => Some((BLOCK + index / longest, len)),
        false => (index < BLOCK).then_some((index, 1)),
    }
}
