//! The threads that share a launch with its caller.
//!
//! A solver launches thousands of short kernels a second, over the same vectors. So threads spin
//! for a moment before they sleep, each starts on the same share of every launch, which its cache
//! may still hold, and the caller works too and never waits for a thread to wake. A general pool
//! gives none of that, and one that steals tasks while it waits could deadlock on the queue's lock.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Condvar, Mutex, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{hint, ptr, thread};

use super::lock;
use super::scratch::Scratch;

/// Does some units of a job.
pub(super) type Work<'a> = &'a (dyn Fn(&mut Scratch, Range<usize>) + Sync);

/// How long a thread looks for more to do before it sleeps.
const PATIENCE: Duration = Duration::from_micros(100);

// The state holds the job's number, whether threads may still join it, and how many are inside.
const INSIDE: u64 = OPEN - 1;
const OPEN: u64 = 1 << 16;
const JOB: u64 = OPEN << 1;

/// Keeps a value on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

pub(super) struct Pool {
    state: Apart<AtomicU64>,
    /// Points into the caller's stack while the job is open or a thread is inside.
    job: AtomicPtr<Job<'static>>,
    /// For each thread, the units of its share that are taken.
    taken: Box<[Apart<AtomicUsize>]>,
    /// Held by the one caller that has the threads.
    caller: Apart<Mutex<()>>,
    started: Once,
    sleepers: AtomicUsize,
    bed: Mutex<()>,
    alarm: Condvar,
}

struct Job<'a> {
    units: Range<usize>,
    work: Work<'a>,
}

impl Pool {
    /// The process's pool. Its threads start with its first job.
    pub fn shared(threads: usize) -> &'static Self {
        static POOL: OnceLock<Pool> = OnceLock::new();
        POOL.get_or_init(|| Self {
            state: Apart::default(),
            job: AtomicPtr::default(),
            taken: (0..threads).map(|_| Apart::default()).collect(),
            caller: Apart::default(),
            started: Once::new(),
            sleepers: AtomicUsize::new(0),
            bed: Mutex::new(()),
            alarm: Condvar::new(),
        })
    }

    pub fn threads(&self) -> usize {
        self.taken.len()
    }

    /// Does each unit once, and returns when all are done. `work` must not panic.
    pub fn run(&'static self, scratch: &mut Scratch, units: Range<usize>, work: Work<'_>) {
        if self.threads() == 1 || units.len() == 1 {
            return work(scratch, units);
        }
        let _caller = lock(&self.caller.0);
        self.started.call_once(|| self.start());
        for taken in &self.taken {
            taken.0.store(0, Relaxed);
        }
        let job = Job { units, work };
        self.job.store(ptr::from_ref(&job).cast_mut().cast(), Relaxed);
        self.state.0.fetch_add(JOB + OPEN, SeqCst);
        let _close = Close(self);
        if self.sleepers.load(SeqCst) > 0 {
            drop(lock(&self.bed));
            self.alarm.notify_all();
        }
        self.take_part(0, scratch, &job);
    }

    fn start(&'static self) {
        for index in 1..self.threads() {
            // The others take over the share of a thread that the system refuses.
            let builder = thread::Builder::new().name(format!("kernelsmith-{index}"));
            let _ = builder.stack_size(4 << 20).spawn(move || self.serve(index));
        }
    }

    fn serve(&self, index: usize) {
        let mut scratch = Scratch::default();
        let mut seen = 0;
        loop {
            self.await_job(seen);
            let join = |state| {
                seen = state / JOB;
                (state & OPEN != 0).then_some(state + 1)
            };
            if self.state.0.fetch_update(Acquire, Relaxed, join).is_ok() {
                // SAFETY: the caller stored the job before opening it, and keeps it until this
                // thread has left.
                self.take_part(index, &mut scratch, unsafe { &*self.job.load(Relaxed) });
                self.state.0.fetch_sub(1, Release);
            }
        }
    }

    /// Returns once there has been a job after `seen`.
    fn await_job(&self, seen: u64) {
        let is_new = || self.state.0.load(SeqCst) / JOB != seen;
        // On a busy machine the core may be the caller's own.
        if !spin_until(is_new, thread::yield_now) {
            let bed = lock(&self.bed);
            self.sleepers.fetch_add(1, SeqCst);
            drop(
                self.alarm.wait_while(bed, |()| !is_new()).unwrap_or_else(PoisonError::into_inner),
            );
            self.sleepers.fetch_sub(1, SeqCst);
        }
    }

    /// Works through the thread's own share, and then through what is left of the others.
    fn take_part(&self, index: usize, scratch: &mut Scratch, job: &Job<'_>) {
        let threads = self.threads();
        let (even, rest) = (job.units.len() / threads, job.units.len() % threads);
        for owner in (index..threads).chain(0..index) {
            let start = job.units.start + owner * even + owner.min(rest);
            let len = even + usize::from(owner < rest);
            // Long steps first and short ones last, so that all threads end together.
            let after = |taken: usize| len.min(taken + ((len - taken) / 4).max(len / 32).max(1));
            let claim = |taken| (taken < len).then(|| after(taken));
            while let Ok(taken) = self.taken[owner].0.fetch_update(Relaxed, Relaxed, claim) {
                (job.work)(scratch, start + taken..start + after(taken));
            }
        }
    }
}

/// Closes the job and waits for the threads inside it, even if the caller unwinds.
struct Close<'a>(&'a Pool);

impl Drop for Close<'_> {
    fn drop(&mut self) {
        let state = &self.0.state.0;
        state.fetch_and(!OPEN, Relaxed);
        while !spin_until(|| state.load(Acquire) & INSIDE == 0, || ()) {
            // A thread has a long unit, or has lost its core and could use this one.
            thread::sleep(Duration::from_micros(1));
        }
    }
}

/// Whether the condition came true within [`PATIENCE`].
fn spin_until(condition: impl Fn() -> bool, now_and_then: impl Fn()) -> bool {
    let mut since = None;
    loop {
        for _ in 0..256 {
            if condition() {
                return true;
            }
            hint::spin_loop();
        }
        if since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
        now_and_then();
    }
}
