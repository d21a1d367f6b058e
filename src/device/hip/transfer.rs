//! Copies between the host and the device, through pinned memory.
//!
//! The bus is several times faster than one core's `memcpy`, so a large copy is split among
//! threads. Each has two pinned slots, and works on one while the other is in flight.

use std::sync::{Arc, Mutex, OnceLock};
use std::{ptr, thread};

use super::api::{Pointer, call};
use super::stream::{Event, Stream};
use crate::Result;
use crate::device::common::lock;

/// The bytes in a slot.
const SLOT: usize = 2 << 20;
/// The fewest bytes that are worth a thread.
const SHARE: usize = 4 * SLOT;
const MAX_THREADS: usize = 8;

/// The pinned memory of a device, made when it is first needed.
pub(super) struct Staging {
    stream: Arc<Stream>,
    idle: Mutex<Vec<Lane>>,
}

impl Staging {
    pub fn new(stream: &Arc<Stream>) -> Self {
        Self { stream: stream.clone(), idle: Mutex::default() }
    }

    /// # Safety
    /// `to` is the address of as many bytes as `from` has.
    pub unsafe fn write(&self, to: usize, from: &[u8]) -> Result<()> {
        let share = share(from.len());
        // SAFETY: each part lies within the caller's range.
        self.spread(from.chunks(share), |lane, index, part| unsafe {
            lane.write(to + index * share, part)
        })
    }

    /// # Safety
    /// `from` is the address of as many bytes as `to` has.
    pub unsafe fn read(&self, from: usize, to: &mut [u8]) -> Result<()> {
        let share = share(to.len());
        // SAFETY: each part lies within the caller's range.
        self.spread(to.chunks_mut(share), |lane, index, part| unsafe {
            lane.read(from + index * share, part)
        })
    }

    /// Does `work` on every part, with up to one thread for each.
    fn spread<P>(
        &self,
        parts: impl ExactSizeIterator<Item = P> + Send,
        work: impl Fn(&mut Lane, usize, P) -> Result<()> + Sync,
    ) -> Result<()> {
        let helpers = parts.len().saturating_sub(1);
        let parts = Mutex::new(parts.enumerate());
        let next = || lock(&parts).next();
        let drain = || {
            let _entered = self.stream.enter()?;
            while let Some((index, part)) = next() {
                let idle = lock(&self.idle).pop();
                let mut lane = idle.map_or_else(|| Lane::new(&self.stream), Ok)?;
                work(&mut lane, index, part)?;
                lock(&self.idle).push(lane);
            }
            Ok(())
        };
        if helpers == 0 {
            return drain();
        }
        thread::scope(|scope| {
            // If a thread cannot start, the others take its part.
            let helpers: Vec<_> = (0..helpers)
                .flat_map(|_| thread::Builder::new().spawn_scoped(scope, drain))
                .collect();
            drain()?;
            helpers.into_iter().try_for_each(|helper| {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }
}

/// The bytes that one thread copies.
fn share(bytes: usize) -> usize {
    static THREADS: OnceLock<usize> = OnceLock::new();
    if bytes <= SHARE {
        return SHARE;
    }
    let threads = THREADS
        .get_or_init(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS));
    bytes.div_ceil(*threads).next_multiple_of(SLOT).max(SHARE)
}

/// Two slots of pinned memory, for one thread at a time.
struct Lane {
    stream: Arc<Stream>,
    pinned: usize,
    /// For each slot, an event behind the copies that last used it.
    done: [Event; 2],
    /// The slot that uploads are filling, and how far. Small ones share it, and so need not wait.
    slot: usize,
    used: usize,
}

impl Lane {
    fn new(stream: &Arc<Stream>) -> Result<Self> {
        let done = [Event::new(stream, false)?, Event::new(stream, false)?];
        let mut pinned = ptr::null_mut();
        // SAFETY: the call writes one address.
        unsafe { call!(stream.api, allocate_pinned(&mut pinned, 2 * SLOT, 0)) }?;
        Ok(Self { stream: stream.clone(), pinned: pinned as usize, done, slot: 0, used: 0 })
    }

    fn start(&self, slot: usize) -> *mut u8 {
        (self.pinned + slot * SLOT) as *mut u8
    }

    /// # Safety
    /// As for [`Staging::write`].
    unsafe fn write(&mut self, to: usize, from: &[u8]) -> Result<()> {
        for (piece, to) in from.chunks(SLOT).zip((to..).step_by(SLOT)) {
            if self.used + piece.len() > SLOT {
                self.done[self.slot].record()?;
                self.done[1 - self.slot].wait()?;
                (self.slot, self.used) = (1 - self.slot, 0);
            }
            // SAFETY: the piece fits the rest of the slot, which no queued copy uses.
            unsafe {
                let staged = self.start(self.slot).add(self.used);
                staged.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                call!(
                    self.stream.api,
                    upload(to as Pointer, staged.cast(), piece.len(), self.stream.raw)
                )?;
            }
            self.used += piece.len().next_multiple_of(256);
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Staging::read`].
    unsafe fn read(&mut self, from: usize, to: &mut [u8]) -> Result<()> {
        let (stream, bytes) = (&self.stream, to.len());
        let pieces = bytes.div_ceil(SLOT);
        let request = |index: usize| {
            let (from, len) = ((from + index * SLOT) as Pointer, SLOT.min(bytes - index * SLOT));
            // SAFETY: the piece fits a slot, and the stream orders it after uploads from that slot.
            unsafe {
                call!(stream.api, download(self.start(index % 2).cast(), from, len, stream.raw))
            }?;
            if pieces > 1 { self.done[index % 2].record() } else { Ok(()) }
        };
        request(0)?;
        for (index, piece) in to.chunks_mut(SLOT).enumerate() {
            if index + 1 < pieces {
                request(index + 1)?;
            }
            if pieces > 1 { self.done[index % 2].wait() } else { stream.synchronize() }?;
            // SAFETY: the piece has arrived in its slot.
            unsafe {
                self.start(index % 2).copy_to_nonoverlapping(piece.as_mut_ptr(), piece.len())
            };
        }
        self.used = 0;
        Ok(())
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        let _ = self.stream.synchronize();
        // SAFETY: no queued copy uses the slots any more.
        let _ = unsafe { call!(self.stream.api, free_pinned(self.pinned as Pointer)) };
    }
}
