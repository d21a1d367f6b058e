//! A group of processes that work on one problem: the ranks of an MPI communicator, or this process
//! alone. Algorithms are written once against [`Ranks`], and only [`Ranks::new`] needs the feature `mpi`.
//!
//! ```
//! let ranks = kernelsmith::ranks::Ranks::single();
//! let mut counts = [2u64, 3];
//! ranks.together(|| ranks.sum(&mut counts))?;
//! assert_eq!(counts, [2, 3]);
//! # Ok::<(), kernelsmith::Error>(())
//! ```

mod collective;
#[cfg(feature = "mpi")]
mod link;

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

#[cfg(feature = "mpi")]
pub use mpi;

use crate::{Device, Element, Error, Result};

/// The ranks that share a problem. Clones share the connection.
///
/// Every rank must make the same collective calls in the same order. Make them inside
/// [`together`](Self::together), and an error on one rank cannot leave the others waiting.
#[derive(Clone, Default)]
pub struct Ranks {
    rank: usize,
    others: usize,
    node: usize,
    node_rank: usize,
    /// `None` for one rank.
    link: Option<Arc<dyn Transport>>,
}

/// What one rank has sent to others so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Traffic {
    /// The number of messages.
    pub messages: u64,
    /// The bytes in them.
    pub bytes: u64,
    /// The time spent waiting for messages to leave and to arrive.
    pub seconds: f64,
}

/// Carries bytes between ranks, and spreads the news of a fault.
trait Transport: Send + Sync {
    /// Starts the messages to and from other ranks, calls `meanwhile`, and waits for them. If
    /// `meanwhile` gives the text of an error, that is a fault.
    fn exchange(
        &self,
        sends: &mut dyn Iterator<Item = (usize, &[u8])>,
        receives: &mut dyn Iterator<Item = (usize, &mut [u8])>,
        meanwhile: &mut dyn FnMut() -> Option<String>,
    ) -> Result<()>;

    /// Opens a scope of [`Ranks::together`].
    fn enter(&self) -> Result<()>;

    /// Closes it, with the text of this rank's error. Fails if any rank is known to have failed.
    fn leave(&self, fault: Option<String>) -> Result<()>;

    fn traffic(&self) -> Traffic;
}

impl Ranks {
    /// This process alone.
    pub fn single() -> Self {
        Self::default()
    }

    /// The ranks of a communicator, which all call this. It is duplicated, so that the caller's own
    /// messages are safe. Unless MPI runs with `Threading::Multiple`, only this thread can use the group.
    #[cfg(feature = "mpi")]
    pub fn new(communicator: &impl mpi::traits::Communicator) -> Result<Self> {
        let (link, [node, node_rank]) = link::Link::new(communicator)?;
        let (rank, others) = (communicator.rank() as usize, communicator.size() as usize - 1);
        Ok(Self { rank, others, node, node_rank, link: (others > 0).then(|| Arc::new(link) as _) })
    }

    /// This process's place in the group.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.others + 1
    }

    /// Whether this is rank 0.
    pub fn is_root(&self) -> bool {
        self.rank == 0
    }

    /// The lowest of the group's ranks on this machine, which so tells machines apart.
    pub fn node(&self) -> usize {
        self.node
    }

    /// This process's place among the group's ranks on the same machine.
    pub fn node_rank(&self) -> usize {
        self.node_rank
    }

    /// Opens this rank's device, as [`Device::open`] does, or [`Device::best`] without an `id`. Unless
    /// the id has a number, the ranks of a machine take its GPUs in turn.
    pub fn device(&self, id: Option<&str>) -> Result<Device> {
        match id {
            Some(id) => Device::open_in_turn(id, self.node_rank),
            None => Device::best_in_turn(self.node_rank),
        }
    }

    /// What this rank has sent.
    pub fn traffic(&self) -> Traffic {
        self.link.as_ref().map_or_else(Traffic::default, |link| link.traffic())
    }

    /// Runs `work` on every rank, and fails on all if it fails or panics on one. The others get
    /// [`Error::Rank`] from the call of this group that they are in, or from the next.
    ///
    /// Scopes nest, and only the outermost waits for the other ranks. After an error has left any of
    /// them, the group refuses all calls until the outermost has ended. It can then be used again.
    pub fn together<T, E: From<Error> + Display>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(link) = &self.link else { return work() };
        link.enter()?;
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let verdict = link.leave(fault_of(&outcome));
        let value = outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
        Ok(verdict.map(|()| value)?)
    }

    /// Sends each slice of `sends` to its rank, and fills each of `receives` from its rank. Both sides
    /// must know the lengths. Messages between two ranks pair up in order, and a rank may name itself.
    pub fn exchange<T: Element>(
        &self,
        sends: &[(usize, &[T])],
        receives: &mut [(usize, &mut [T])],
    ) -> Result<()> {
        self.exchange_while(sends, receives, || Ok(()))
    }

    /// As [`exchange`](Self::exchange), and runs `work` while the messages travel.
    pub fn exchange_while<T: Element, R>(
        &self,
        sends: &[(usize, &[T])],
        receives: &mut [(usize, &mut [T])],
        work: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        let peers = sends.iter().map(|send| send.0).chain(receives.iter().map(|receive| receive.0));
        if let Some(peer) = peers.max().filter(|&peer| peer > self.others) {
            return Err(Error::Invalid(format!("there is no rank {peer} among {}", self.size())));
        }
        let own = || sends.iter().filter(|send| send.0 == self.rank).map(|send| send.1);
        let expected = receives.iter().filter(|receive| receive.0 == self.rank);
        if !own().map(<[T]>::len).eq(expected.map(|receive| receive.1.len())) {
            return Err(Error::Invalid("a rank's messages to itself do not pair up".into()));
        }
        let targets = receives.iter_mut().filter(|receive| receive.0 == self.rank);
        targets.zip(own()).for_each(|(receive, data)| receive.1.copy_from_slice(data));
        let Some(link) = &self.link else { return work() };

        let sends = sends.iter().filter(|send| send.0 != self.rank);
        let receives = receives.iter_mut().filter(|receive| receive.0 != self.rank);
        let (mut work, mut outcome) = (Some(work), None);
        let verdict = link.exchange(
            &mut sends.map(|(to, data)| (*to, bytemuck::cast_slice(data))),
            &mut receives.map(|(from, data)| (*from, bytemuck::cast_slice_mut(data))),
            &mut || fault_of(outcome.insert(catch_unwind(AssertUnwindSafe(work.take()?)))),
        );
        match outcome.map(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic))) {
            Some(Err(own)) => Err(own),
            outcome => {
                verdict.and_then(|()| outcome.expect("an exchange that succeeds has worked"))
            }
        }
    }
}

fn fault_of<T, E: Display>(outcome: &std::thread::Result<Result<T, E>>) -> Option<String> {
    match outcome {
        Ok(result) => result.as_ref().err().map(E::to_string),
        Err(_) => Some("the program panicked".into()),
    }
}

/// Two handles are equal if they share a connection, or are both one rank alone.
impl PartialEq for Ranks {
    fn eq(&self, other: &Self) -> bool {
        let address = |ranks: &Self| ranks.link.as_ref().map(|link| Arc::as_ptr(link).addr());
        address(self) == address(other)
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ranks({} of {})", self.rank, self.size())
    }
}
