//! Copies between the host and a GPU, through pinned memory.
//!
//! The bus is several times faster than one core's `memcpy`, so a large copy is split among
//! threads. Each has two pinned slots, and works on one while the other is in flight.

use std::sync::atomic::{Ordering, fence};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{hint, panic, thread};

use crate::Result;
use crate::device::backend::{Memory, Span};
use crate::sync::lock;

/// The bytes in a slot, and the fewest that are worth a thread. With less, the calls cost too much.
const SLOT: usize = 2 << 20;

const MAX_THREADS: usize = 8;
/// The bytes behind the slots, in which the smallest reads arrive.
const MAILBOX: usize = 128;
/// How long to watch the mailbox before leaving the wait to the driver.
const PATIENCE: Duration = Duration::from_micros(300);

/// Waits until the queue has passed the place where it was made.
pub(in crate::device) type Fence = Box<dyn FnOnce() -> Result<()> + Send>;

/// A queue that copies to and from pinned memory.
pub(in crate::device) trait Link: Sync {
    /// Pinned memory, whose handle is its host address. Dropping it waits for the queue.
    fn pin(&self, bytes: usize) -> Result<Box<dyn Memory>>;

    /// # Safety
    /// `to` is live, and `from` is as many pinned bytes, which stay as they are until the copy ran.
    unsafe fn upload(&self, to: Span, from: *mut u8) -> Result<()>;

    /// # Safety
    /// `from` is live, and `to` is as many pinned bytes.
    unsafe fn download(&self, from: Span, to: *mut u8) -> Result<()>;

    /// Has queued downloads start and land with no further call, so that the host can watch for them.
    /// Says whether the driver can do that.
    fn hasten(&self) -> Result<bool>;

    fn fence(&self) -> Result<Fence>;

    /// Waits for the queue to empty.
    fn drain(&self) -> Result<()>;
}

/// The pinned memory of a queue, made when it is first needed.
pub(in crate::device) struct Staging<L> {
    idle: Mutex<Vec<Lane>>,
    link: L,
}

impl<L: Link> Staging<L> {
    pub fn new(link: L) -> Self {
        Self { link, idle: Mutex::default() }
    }

    /// # Safety
    /// `to` is live, and as long as `from`.
    pub unsafe fn write(&self, to: Span, from: &[u8]) -> Result<()> {
        let share = share(from.len());
        // SAFETY: each part lies within the caller's span.
        self.spread(from.chunks(share), |lane, index, from| unsafe {
            lane.write(&self.link, part(to, index, share), from)
        })
    }

    /// # Safety
    /// `from` is live, and as long as `to`.
    pub unsafe fn read(&self, from: Span, to: &mut [u8]) -> Result<()> {
        let share = share(to.len());
        // SAFETY: each part lies within the caller's span.
        self.spread(to.chunks_mut(share), |lane, index, to| unsafe {
            match from.bytes <= MAILBOX {
                true => lane.watch(&self.link, from, to),
                false => lane.read(&self.link, part(from, index, share), to),
            }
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
        let take_parts = || {
            while let Some((index, part)) = next() {
                let idle = lock(&self.idle).pop();
                let mut lane = idle.map_or_else(|| Lane::new(&self.link), Ok)?;
                work(&mut lane, index, part)?;
                lock(&self.idle).push(lane);
            }
            Ok(())
        };
        if helpers == 0 {
            return take_parts();
        }
        thread::scope(|scope| {
            // If a thread cannot start, the others take its part.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, take_parts);
            let helpers: Vec<_> = (0..helpers).flat_map(spawn).collect();
            take_parts()?;
            helpers.into_iter().try_for_each(|helper| {
                helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
            })
        })
    }
}

/// The bytes that one thread copies.
fn share(bytes: usize) -> usize {
    static THREADS: OnceLock<usize> = OnceLock::new();
    if bytes <= SLOT {
        return SLOT;
    }
    let threads = THREADS
        .get_or_init(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS));
    bytes.div_ceil(*threads).next_multiple_of(SLOT)
}

/// One of the parts of `size` bytes into which `whole` is cut.
fn part(whole: Span, index: usize, size: usize) -> Span {
    Span {
        offset: whole.offset + index * size,
        bytes: size.min(whole.bytes - index * size),
        ..whole
    }
}

/// Two slots and a mailbox of pinned memory, for one thread at a time.
struct Lane {
    pinned: Box<dyn Memory>,
    /// The slot that uploads are filling, and how far. Small ones share it, and so need not wait.
    slot: usize,
    used: usize,
    /// Behind the uploads from the other slot.
    other: Option<Fence>,
}

impl Lane {
    fn new(link: &impl Link) -> Result<Self> {
        Ok(Self { pinned: link.pin(2 * SLOT + MAILBOX)?, slot: 0, used: 0, other: None })
    }

    fn start(&self, slot: usize) -> *mut u8 {
        (self.pinned.handle() + slot * SLOT) as *mut u8
    }

    /// # Safety
    /// As for [`Staging::write`].
    unsafe fn write(&mut self, link: &impl Link, to: Span, from: &[u8]) -> Result<()> {
        for (index, piece) in from.chunks(SLOT).enumerate() {
            if self.used + piece.len() > SLOT {
                self.other.replace(link.fence()?).map_or(Ok(()), |wait| wait())?;
                (self.slot, self.used) = (1 - self.slot, 0);
            }
            // SAFETY: the piece fits the rest of the slot, which no queued copy uses.
            unsafe {
                let staged = self.start(self.slot).add(self.used);
                staged.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                link.upload(part(to, index, SLOT), staged)?;
            }
            self.used += piece.len().next_multiple_of(256);
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Staging::read`].
    unsafe fn read(&mut self, link: &impl Link, from: Span, to: &mut [u8]) -> Result<()> {
        // SAFETY: a piece fits a slot, and the queue puts it after any upload from that slot.
        let request =
            |index| unsafe { link.download(part(from, index, SLOT), self.start(index % 2)) };
        request(0)?;
        for (index, piece) in to.chunks_mut(SLOT).enumerate() {
            if (index + 1) * SLOT < from.bytes {
                let wait = link.fence()?;
                request(index + 1)?;
                wait()?;
            } else if index > 0 {
                // Other threads may be queueing more.
                link.fence()?()?;
            } else {
                link.drain()?;
            }
            // SAFETY: the piece has arrived in its slot.
            unsafe {
                self.start(index % 2).copy_to_nonoverlapping(piece.as_mut_ptr(), piece.len())
            };
        }
        (self.used, self.other) = (0, None);
        Ok(())
    }

    /// Reads a few bytes by watching them arrive, which shows sooner than the driver tells. A byte
    /// that still looks unwritten may be data, so then the driver decides.
    ///
    /// # Safety
    /// As for [`Staging::read`], and the bytes fit the mailbox.
    unsafe fn watch(&self, link: &impl Link, from: Span, to: &mut [u8]) -> Result<()> {
        const UNWRITTEN: u8 = 0xa5;
        let (mailbox, len) = (self.start(2), to.len());
        // SAFETY: the mailbox holds `len` bytes, and this download is the only one into it.
        unsafe {
            let arrived =
                || (0..len).filter(|&at| mailbox.add(at).read_volatile() != UNWRITTEN).count();
            mailbox.write_bytes(UNWRITTEN, len);
            link.download(from, mailbox)?;
            let (eager, start) = (link.hasten()?, Instant::now());
            while eager && arrived() == 0 && start.elapsed() < PATIENCE {
                hint::spin_loop();
            }
            if !eager || arrived() < len {
                link.drain()?;
            }
            fence(Ordering::Acquire);
            mailbox.copy_to_nonoverlapping(to.as_mut_ptr(), len);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    /// The laziest queue that is allowed: a copy runs only when something waits for it.
    #[derive(Clone, Default)]
    struct Lazy(Arc<Mutex<Copies>>);

    #[derive(Default)]
    struct Copies {
        queued: Vec<[usize; 3]>,
        done: usize,
    }

    struct Host(Vec<u8>);

    impl Memory for Host {
        fn handle(&self) -> usize {
            self.0.as_ptr() as usize
        }
    }

    impl Lazy {
        fn run(&self, count: usize) -> Result<()> {
            let copies = &mut *lock(&self.0);
            for &[from, to, bytes] in copies.queued.iter().take(count).skip(copies.done) {
                // SAFETY: the test keeps all memory alive.
                unsafe { (to as *mut u8).copy_from(from as *const u8, bytes) };
                copies.done += 1;
            }
            Ok(())
        }
    }

    impl Link for Lazy {
        fn hasten(&self) -> Result<bool> {
            Ok(true)
        }

        fn pin(&self, bytes: usize) -> Result<Box<dyn Memory>> {
            Ok(Box::new(Host(vec![0; bytes])))
        }

        unsafe fn upload(&self, to: Span, from: *mut u8) -> Result<()> {
            lock(&self.0).queued.push([from as usize, to.handle + to.offset, to.bytes]);
            Ok(())
        }

        unsafe fn download(&self, from: Span, to: *mut u8) -> Result<()> {
            lock(&self.0).queued.push([from.handle + from.offset, to as usize, from.bytes]);
            Ok(())
        }

        fn fence(&self) -> Result<Fence> {
            let (queue, count) = (self.clone(), lock(&self.0).queued.len());
            Ok(Box::new(move || queue.run(count)))
        }

        fn drain(&self) -> Result<()> {
            self.run(usize::MAX)
        }
    }

    #[test]
    fn no_slot_is_reused_before_its_copy_ran() {
        let staging = Staging::new(Lazy::default());
        let sizes = [
            1,
            MAILBOX,
            SLOT * 2 / 3,
            SLOT * 2 / 3,
            SLOT,
            5,
            SLOT * 2 / 3,
            SLOT + 1,
            7 * SLOT + 3,
            9,
        ];
        let data: Vec<u8> = (0..sizes.iter().sum()).map(|at: usize| (at % 251) as u8).collect();
        let mut device = vec![0u8; data.len()];
        let handle = device.as_mut_ptr() as usize;
        let spans = sizes.iter().scan(0, |end, &bytes| {
            *end += bytes;
            Some(Span { handle, offset: *end - bytes, bytes })
        });
        for span in spans.clone() {
            // SAFETY: the span lies in `device`.
            unsafe { staging.write(span, &data[span.offset..][..span.bytes]) }.unwrap();
        }
        for span in spans {
            let mut back = vec![0; span.bytes];
            // SAFETY: as above.
            unsafe { staging.read(span, &mut back) }.unwrap();
            assert!(back == data[span.offset..][..span.bytes], "{span:?}");
        }
    }
}
