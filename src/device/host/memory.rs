//! Allocations, copies and fills.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::super::backend::Memory;
use super::{Queue, lock, machine, out_of_memory};
use crate::Result;
use crate::pages::{HUGE_PAGE, Pages, prefer};

const ALIGNMENT: usize = 128;
const PAGE: usize = 4 << 10;

/// The bytes that may be allocated between two looks at the free memory, and that must stay free.
const MARGIN: usize = 32 << 20;
/// From this size on, a copy or a fill is worth other threads.
const PARALLEL_BYTES: usize = 512 << 10;

/// Aligned memory with any contents.
pub(super) struct Allocation {
    base: usize,
    layout: Layout,
    /// Where the usable bytes start.
    start: usize,
}

impl Allocation {
    /// Memory that takes room only as it is touched.
    pub fn new(bytes: usize) -> Result<Self> {
        // Large blocks start at like addresses, so a loop over several would use one cache set.
        static LARGE_BLOCKS: AtomicUsize = AtomicUsize::new(0);
        let shift = match bytes >= 32 * PAGE {
            true => LARGE_BLOCKS.fetch_add(1, Ordering::Relaxed) % 16 * (PAGE + 2 * ALIGNMENT),
            false => 0,
        };
        let size = bytes.max(1).saturating_add(shift);
        let layout = Layout::from_size_align(size, ALIGNMENT).map_err(|_| out_of_memory(bytes))?;
        // SAFETY: the size is not zero.
        match unsafe { alloc::alloc(layout) } as usize {
            0 => Err(out_of_memory(bytes)),
            base => Ok(Self { base, layout, start: base + shift }),
        }
    }

    /// Memory that the system has really handed over. Linux promises more than it has, and kills
    /// the process that then touches too much.
    pub fn resident(queue: &Queue, bytes: usize) -> Result<Self> {
        // Held until the pages are touched, so that two threads do not count on the same ones.
        static UNCHECKED: Mutex<usize> = Mutex::new(0);
        let mut unchecked = lock(&UNCHECKED);
        if unchecked.saturating_add(bytes) < MARGIN {
            *unchecked += bytes;
        } else if bytes.saturating_add(bytes / 256 + MARGIN) as u64 <= machine::memory().available {
            // The share above the size is for page tables.
            *unchecked = 0;
        } else {
            return Err(out_of_memory(bytes));
        }
        let allocation = Self::new(bytes)?;
        let start = allocation.start;
        prefer(Pages::Huge, start..start + bytes);
        in_pieces(queue, bytes, HUGE_PAGE, |piece| {
            for offset in piece.step_by(PAGE) {
                // SAFETY: the byte lies in the new allocation.
                unsafe { ((start + offset) as *mut u8).write_volatile(0) };
            }
        });
        Ok(allocation)
    }
}

impl Memory for Allocation {
    fn handle(&self) -> usize {
        self.start
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `new` got this block with this layout, and no work outlasts its call.
        unsafe { alloc::dealloc(self.base as *mut u8, self.layout) };
    }
}

/// Takes the queue's turn, and covers `0..bytes` with pieces that start at multiples of `unit`.
fn in_pieces(queue: &Queue, bytes: usize, unit: usize, work: impl Fn(Range<usize>) + Sync) {
    let mut scratch = queue.turn();
    if bytes < PARALLEL_BYTES.max(2 * unit) {
        return work(0..bytes);
    }
    queue.pool.run(&mut scratch, 0..bytes.div_ceil(unit), &|_, units| {
        work(units.start * unit..bytes.min(units.end * unit));
    });
}

/// # Safety
/// Both addresses start that many bytes of live memory, which do not overlap.
pub(super) unsafe fn copy(queue: &Queue, from: usize, to: usize, bytes: usize) {
    in_pieces(queue, bytes, 16 * PAGE, |piece| {
        let (from, to) = ((from + piece.start) as *const u8, (to + piece.start) as *mut u8);
        // SAFETY: the piece lies in both blocks, and no other thread has it.
        unsafe { ptr::copy_nonoverlapping(from, to, piece.len()) };
    });
}

/// # Safety
/// `to` starts that many bytes of live memory, which are a multiple of the pattern's length.
pub(super) unsafe fn fill(queue: &Queue, to: usize, bytes: usize, pattern: &[u8]) {
    let uniform = pattern.iter().all(|&byte| byte == pattern[0]);
    let unit = (4 * PAGE).next_multiple_of(pattern.len());
    in_pieces(queue, bytes, unit, |piece| {
        let start = (to + piece.start) as *mut u8;
        // SAFETY: the piece lies in the block and holds whole patterns, and no other thread has it.
        // Each copy reads only what is filled already.
        unsafe {
            if uniform {
                return start.write_bytes(pattern[0], piece.len());
            }
            ptr::copy_nonoverlapping(pattern.as_ptr(), start, pattern.len());
            let mut filled = pattern.len();
            while filled < piece.len() {
                // The source stays short enough for the first cache.
                let step = filled.min(unit).min(piece.len() - filled);
                ptr::copy_nonoverlapping(start, start.add(filled), step);
                filled += step;
            }
        }
    });
}
