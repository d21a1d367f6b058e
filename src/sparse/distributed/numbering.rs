//! Which rank has which indices, and how one rank numbers those that it sees.

use std::ops::Range;

use crate::ranks::Ranks;
use crate::sparse::csr::check_size;
use crate::{Element, Result};

/// Consecutive indices, shared out in the order of the ranks. A rank counts its own from 0, and then
/// its *ghosts*: those of other ranks that it refers to.
#[derive(Clone)]
pub(crate) struct Numbering {
    pub ranks: Ranks,
    /// Each rank's first index, and then the number of all.
    pub starts: Vec<u64>,
    /// Ascending.
    pub ghosts: Vec<u64>,
}

impl Numbering {
    /// Collective: this rank has `count` indices, and no ghosts yet.
    pub fn new(ranks: &Ranks, count: usize) -> Result<Self> {
        let mut starts = vec![0; ranks.size() + 1];
        starts[ranks.rank() + 1..].fill(count as u64);
        ranks.sum(&mut starts)?;
        Ok(Self { ranks: ranks.clone(), starts, ghosts: Vec::new() })
    }

    /// The same, with a ghost for each of these indices that is another rank's, and for the rest of its
    /// `block`.
    pub fn seeing(&self, indices: impl Iterator<Item = u64>, block: usize) -> Result<Self> {
        let (own, block) = (self.own(), block as u64);
        let mut blocks: Vec<_> =
            indices.filter(|at| !own.contains(at)).map(|at| at / block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let ghosts = blocks.into_iter().flat_map(|at| at * block..(at + 1) * block).collect();
        let numbering = Self { ranks: self.ranks.clone(), starts: self.starts.clone(), ghosts };
        check_size(0, numbering.seen(), 0).map(|()| numbering)
    }

    pub fn own(&self) -> Range<u64> {
        self.starts[self.ranks.rank()]..self.starts[self.ranks.rank() + 1]
    }

    /// The number of own indices.
    pub fn count(&self) -> usize {
        (self.own().end - self.own().start) as usize
    }

    /// The number of own indices and ghosts.
    pub fn seen(&self) -> usize {
        self.count() + self.ghosts.len()
    }

    pub fn total(&self) -> u64 {
        self.starts[self.ranks.size()]
    }

    pub fn owner(&self, index: u64) -> usize {
        self.starts.partition_point(|&start| start <= index) - 1
    }

    /// This rank's number for an index, if it sees it.
    #[inline]
    pub fn local(&self, index: u64) -> Option<u32> {
        let own = self.own();
        match own.contains(&index) {
            true => Some((index - own.start) as u32),
            false => self.ghosts.binary_search(&index).ok().map(|at| (self.count() + at) as u32),
        }
    }

    #[inline]
    #[cfg(feature = "amg")]
    pub fn global(&self, local: u32) -> u64 {
        let ghost = (local as usize).checked_sub(self.count());
        ghost.map_or(self.own().start + u64::from(local), |ghost| self.ghosts[ghost])
    }
}

/// Who sends what, so that each rank has the elements of its ghosts.
#[derive(Clone)]
pub(crate) struct Halo {
    ranks: Ranks,
    /// The own indices that others see, rank after rank.
    pub exports: Vec<u32>,
    /// The neighbours, each with its part of the exports, or the number of its ghosts.
    pub targets: Vec<(usize, Range<usize>)>,
    sources: Vec<(usize, usize)>,
}

impl Halo {
    /// Collective.
    pub fn new(numbering: &Numbering) -> Result<Self> {
        let ranks = numbering.ranks.clone();
        let mut wanted = vec![Vec::new(); ranks.size()];
        for &ghost in &numbering.ghosts {
            let owner = numbering.owner(ghost);
            wanted[owner].push((ghost - numbering.starts[owner]) as u32);
        }
        let (mut exports, mut targets) = (Vec::new(), Vec::new());
        for (rank, list) in ranks.all_to_all(&wanted)?.into_iter().enumerate() {
            if !list.is_empty() {
                targets.push((rank, exports.len()..exports.len() + list.len()));
                exports.extend(list);
            }
        }
        let sources =
            wanted.iter().map(Vec::len).enumerate().filter(|source| source.1 > 0).collect();
        Ok(Self { ranks, exports, targets, sources })
    }

    pub fn ghosts(&self) -> usize {
        self.sources.iter().map(|source| source.1).sum()
    }

    /// Sends `width` elements for each export, and receives as many for each ghost, while `work` runs.
    pub fn exchange<E: Element>(
        &self,
        (exported, mut ghosts): (&[E], &mut [E]),
        width: usize,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let part =
            |(to, at): &(usize, Range<usize>)| (*to, &exported[at.start * width..at.end * width]);
        let sends: Vec<_> = self.targets.iter().map(part).collect();
        let room =
            |&(from, len): &(usize, usize)| Some((from, ghosts.split_off_mut(..len * width)?));
        let mut receives: Vec<_> = self.sources.iter().filter_map(room).collect();
        self.ranks.exchange_while(&sends, &mut receives, work)
    }

    /// Appends the ghosts' elements to `own`, which has `width` for each own index.
    #[cfg(feature = "amg")]
    pub fn extend<E: Element>(&self, own: &mut Vec<E>, width: usize) -> Result<()> {
        let parts = self.exports.iter().flat_map(|&at| &own[at as usize * width..][..width]);
        let (exported, len) = (parts.copied().collect::<Vec<_>>(), own.len());
        own.resize(len + self.ghosts() * width, E::zeroed());
        self.exchange((&exported, &mut own[len..]), width, || Ok(()))
    }
}
