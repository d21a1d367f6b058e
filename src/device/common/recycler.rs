//! Keeps freed allocations for reuse, where the driver is slow to make them and has no pool.
//!
//! A block may be handed out while queued work still uses it: the device has one in-order queue, so
//! its next owner's work comes later.

use std::collections::BTreeSet;

/// The most blocks that are kept.
const MAX_BLOCKS: usize = 4096;

/// Idle blocks, each a size in bytes and a handle.
pub(in crate::device) struct Recycler {
    idle: BTreeSet<(usize, usize)>,
    bytes: u64,
    limit: u64,
}

impl Recycler {
    /// A recycler that keeps at most `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self { idle: BTreeSet::new(), bytes: 0, limit }
    }

    /// The bytes that lie idle.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The size and handle of the smallest block that holds `bytes` and wastes little.
    pub fn take(&mut self, bytes: usize) -> Option<(usize, usize)> {
        let largest = bytes.saturating_add((bytes / 4).max(4096));
        let block = *self.idle.range((bytes, 0)..=(largest, usize::MAX)).next()?;
        self.idle.remove(&block);
        self.bytes -= block.0 as u64;
        Some(block)
    }

    /// Takes a block in, and gives the blocks that the caller must now free.
    pub fn keep(&mut self, bytes: usize, handle: usize) -> BTreeSet<(usize, usize)> {
        if bytes as u64 > self.limit {
            return [(bytes, handle)].into();
        }
        // Starting afresh when full gets rid of sizes that are no longer asked for.
        let full = self.bytes + bytes as u64 > self.limit || self.idle.len() == MAX_BLOCKS;
        let surplus = if full { self.clear() } else { BTreeSet::new() };
        self.idle.insert((bytes, handle));
        self.bytes += bytes as u64;
        surplus
    }

    /// Gives up every block, for the caller to free.
    pub fn clear(&mut self) -> BTreeSet<(usize, usize)> {
        self.bytes = 0;
        std::mem::take(&mut self.idle)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_best_fit_and_no_wasteful_one() {
        let mut recycler = Recycler::new(1 << 30);
        for (bytes, handle) in [(120_000, 1), (110_000, 2), (900_000, 3), (99_999, 4)] {
            assert!(recycler.keep(bytes, handle).is_empty());
        }
        assert_eq!(recycler.take(100_000), Some((110_000, 2)));
        assert_eq!(recycler.take(100_000), Some((120_000, 1)));
        assert_eq!(recycler.take(100_000), None);
        assert_eq!(recycler.bytes(), 999_999);
    }

    #[test]
    fn stays_within_its_limit() {
        let mut recycler = Recycler::new(100);
        assert!(recycler.keep(60, 1).is_empty());
        assert_eq!(recycler.keep(101, 2), [(101, 2)].into());
        assert_eq!(recycler.keep(50, 3), [(60, 1)].into());
        assert_eq!(recycler.bytes(), 50);
    }
}
