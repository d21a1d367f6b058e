//! Messages over MPI.
//!
//! A rank that fails sends an alarm to all others, who look for one whenever they wait. All then
//! *settle*: they agree on the first rank that failed, call off their receives, and take in and drop
//! whatever was sent, so that no request is left open and the communicator is as new.

use std::ffi::c_int;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::{Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsRaw, Communicator, CommunicatorCollectives, Root, Source};
use mpi::{Threading, environment, ffi};

use super::{Traffic, Transport};
use crate::sync::lock;
use crate::{Error, Result};

const DATA: c_int = 0;
const ALARM: c_int = 1;
/// MPI counts in 32 bits.
const LONGEST_MESSAGE: usize = 1 << 30;
/// A wait spins for this long, then lets other threads go first, and at last sleeps between looks.
const SPIN: Duration = Duration::from_micros(20);
const YIELD: Duration = Duration::from_millis(20);
const NAP: Duration = Duration::from_micros(100);

pub(super) struct Link {
    state: Mutex<State>,
    /// The one thread that may call MPI, unless all may.
    thread: Option<ThreadId>,
}

// SAFETY: MPI's handles are used only under the lock, and only on a thread that MPI allows.
unsafe impl Send for Link {}
// SAFETY: as above.
unsafe impl Sync for Link {}

struct State {
    communicator: ManuallyDrop<SimpleCommunicator>,
    /// The open requests, and for a receive its source.
    open: Vec<(ffi::MPI_Request, Option<usize>)>,
    /// The messages started to each rank, and the receives posted for each.
    sent: Vec<u64>,
    received: Vec<u64>,
    /// The scopes that are open.
    depth: usize,
    /// The rank that failed in them, and why.
    fault: Option<(usize, String)>,
    traffic: Traffic,
}

impl Link {
    /// Also gives the lowest rank on this machine, and this rank's place there.
    pub fn new(communicator: &impl Communicator) -> Result<(Self, [usize; 2])> {
        if environment::is_finalized() || communicator.test_inter() {
            return Err(Error::Invalid("ranks need a live intra-communicator".into()));
        }
        let node = communicator.split_shared(communicator.rank());
        let (own, mut all) = (processors(), vec![0u64; node.size() as usize]);
        node.all_gather_into(&own, &mut all[..]);
        #[cfg(feature = "host")]
        crate::device::share_processors(all.iter().filter(|&&other| other == own).count());

        let mut lowest = communicator.rank();
        node.process_at_rank(0).broadcast_into(&mut lowest);

        let size = communicator.size() as usize;
        let state = State {
            communicator: ManuallyDrop::new(communicator.duplicate()),
            open: Vec::new(),
            sent: vec![0; size],
            received: vec![0; size],
            depth: 0,
            fault: None,
            traffic: Traffic::default(),
        };
        let any_thread = environment::threading_support() == Threading::Multiple;
        let thread = (!any_thread).then(|| thread::current().id());
        Ok((Self { state: Mutex::new(state), thread }, [lowest as usize, node.rank() as usize]))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The state, if this thread may call MPI now.
    fn connect(&self) -> Result<MutexGuard<'_, State>> {
        if self.thread.is_some_and(|thread| thread != thread::current().id()) {
            let cause = "ranks can change threads only if MPI runs with `Threading::Multiple`";
            return Err(Error::Invalid(cause.into()));
        }
        if environment::is_finalized() {
            return Err(Error::Invalid("MPI has been finalized".into()));
        }
        Ok(self.lock())
    }
}

/// A digest of the processors that this process may run on.
fn processors() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mut hasher = DefaultHasher::new();
    status.lines().find(|line| line.starts_with("Cpus_allowed:")).hash(&mut hasher);
    hasher.finish()
}

impl Transport for Link {
    fn exchange(
        &self,
        sends: &mut dyn Iterator<Item = (usize, &[u8])>,
        receives: &mut dyn Iterator<Item = (usize, &mut [u8])>,
        meanwhile: &mut dyn FnMut() -> Option<String>,
    ) -> Result<()> {
        let mut state = self.connect()?;
        state.verdict()?;
        let first = state.open.len();
        // SAFETY: the slices outlive this call, and `meanwhile` does not unwind. Before the call
        // returns, `wait` or `settle` has closed every request.
        unsafe {
            for (from, data) in receives {
                data.chunks_mut(LONGEST_MESSAGE).for_each(|piece| state.receive(from, piece));
            }
            for (to, data) in sends {
                data.chunks(LONGEST_MESSAGE).for_each(|piece| state.send(to, DATA, piece));
            }
        }
        drop(state);
        let fault = meanwhile();
        let mut state = self.lock();
        if state.fault.is_none() && (fault.is_some() || !state.wait(first)) {
            state.settle(fault);
        }
        state.conclude()
    }

    fn enter(&self) -> Result<()> {
        self.connect().map(|mut state| state.depth += 1)
    }

    fn leave(&self, fault: Option<String>) -> Result<()> {
        let mut state = self.connect()?;
        state.depth -= 1;
        if state.fault.is_none() && (fault.is_some() || state.depth == 0) {
            state.settle(fault);
        }
        state.conclude()
    }

    fn traffic(&self) -> Traffic {
        self.lock().traffic
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Ok(mut state) = self.connect() {
            // SAFETY: nothing uses it after this.
            unsafe { ManuallyDrop::drop(&mut state.communicator) };
        }
    }
}

impl State {
    fn verdict(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), |(rank, message)| Err(Error::Rank { rank, message }))
    }

    /// The verdict, which is forgotten once no scope is open.
    fn conclude(&mut self) -> Result<()> {
        let verdict = self.verdict();
        self.fault.take_if(|_| self.depth == 0);
        verdict
    }

    /// # Safety
    /// `data` must stay as it is until the request is closed.
    unsafe fn send(&mut self, to: usize, tag: c_int, data: &[u8]) {
        let (mut request, group) = (MaybeUninit::uninit(), self.communicator.as_raw());
        let (start, len) = (data.as_ptr().cast(), data.len() as c_int);
        // SAFETY: the caller keeps the data, and MPI sets the request or ends the program.
        unsafe {
            let byte = ffi::RSMPI_UINT8_T;
            ffi::MPI_Isend(start, len, byte, to as c_int, tag, group, request.as_mut_ptr());
            self.open.push((request.assume_init(), None));
        }
        self.sent[to] += 1;
        self.traffic.messages += 1;
        self.traffic.bytes += data.len() as u64;
    }

    /// # Safety
    /// `data` must be left to MPI until the request is closed.
    unsafe fn receive(&mut self, from: usize, data: &mut [u8]) {
        let (mut request, group) = (MaybeUninit::uninit(), self.communicator.as_raw());
        let (start, len) = (data.as_mut_ptr().cast(), data.len() as c_int);
        // SAFETY: as in `send`.
        unsafe {
            let byte = ffi::RSMPI_UINT8_T;
            ffi::MPI_Irecv(start, len, byte, from as c_int, DATA, group, request.as_mut_ptr());
            self.open.push((request.assume_init(), Some(from)));
        }
        self.received[from] += 1;
    }

    /// Closes the requests from `first` on, or says `false` when an alarm comes.
    fn wait(&mut self, first: usize) -> bool {
        let start = Instant::now();
        while self.open.len() > first {
            if self.open.last_mut().is_some_and(|(request, _)| is_done(request)) {
                self.open.pop();
            } else if self.communicator.any_process().immediate_probe_with_tag(ALARM).is_some() {
                return false;
            } else {
                pause(start);
            }
        }
        self.traffic.seconds += start.elapsed().as_secs_f64();
        true
    }

    /// Finds out with all ranks whether one has failed, and if so clears every message.
    fn settle(&mut self, fault: Option<String>) {
        let (rank, size) = (self.communicator.rank(), self.communicator.size());
        if fault.is_some() {
            for to in (0..size).filter(|&to| to != rank) {
                // SAFETY: the data is static.
                unsafe { self.send(to as usize, ALARM, &[0]) };
            }
        }
        let (own, mut culprit) = (if fault.is_some() { rank } else { size }, size);
        mpi::request::scope(|scope| {
            let (start, min) = (Instant::now(), SystemOperation::min());
            let mut request =
                self.communicator.immediate_all_reduce_into(scope, &own, &mut culprit, min);
            while let Err(open) = request.test() {
                request = open;
                pause(start);
            }
        });
        if culprit == size {
            return;
        }
        let (mut text, root) =
            (fault.unwrap_or_default().into_bytes(), self.communicator.process_at_rank(culprit));
        let mut len = text.len() as u64;
        root.broadcast_into(&mut len);
        text.resize(len as usize, 0);
        root.broadcast_into(&mut text[..]);
        self.fault = Some((culprit as usize, String::from_utf8_lossy(&text).into_owned()));
        self.clear();
    }

    fn clear(&mut self) {
        for (request, from) in &mut self.open {
            let Some(from) = *from else { continue };
            let (mut status, mut cancelled) = (MaybeUninit::uninit(), 0);
            // SAFETY: the request is open, and the wait sets the status.
            unsafe {
                ffi::MPI_Cancel(request);
                ffi::MPI_Wait(request, status.as_mut_ptr());
                ffi::MPI_Test_cancelled(status.as_ptr(), &mut cancelled);
            }
            self.received[from] -= u64::from(cancelled != 0);
        }
        let mut due = vec![0u64; self.sent.len()];
        self.communicator.all_to_all_into(&self.sent[..], &mut due[..]);
        for (from, (&due, &received)) in due.iter().zip(&self.received).enumerate() {
            let source = self.communicator.process_at_rank(from as c_int);
            (received..due).for_each(|_| drop(source.receive_vec::<u8>()));
        }
        self.received = due;
        for (mut request, _) in self.open.drain(..) {
            // SAFETY: the request is open, or null.
            unsafe { ffi::MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE) };
        }
    }
}

fn is_done(request: &mut ffi::MPI_Request) -> bool {
    let mut done = 0;
    // SAFETY: the request is open.
    unsafe { ffi::MPI_Test(request, &mut done, ffi::RSMPI_STATUS_IGNORE) };
    done != 0
}

fn pause(since: Instant) {
    match since.elapsed() {
        waited if waited < SPIN => std::hint::spin_loop(),
        waited if waited < YIELD => thread::yield_now(),
        _ => thread::sleep(NAP),
    }
}
