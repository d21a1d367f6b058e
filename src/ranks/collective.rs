//! What all ranks do at once. Each is made of exchanges, since MPI's own collectives cannot be called
//! off when a rank fails, and do not promise every rank the same bits.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Add;

use super::Ranks;
use crate::{Element, Error, Result};

impl Ranks {
    /// Replaces each value with its combination over all ranks, in about log2(size) exchanges. The
    /// first argument of `combine` comes from lower ranks, and every rank gets the same bits.
    pub fn reduce<T: Element>(&self, values: &mut [T], combine: impl Fn(T, T) -> T) -> Result<()> {
        if self.others == 0 {
            return Ok(());
        }
        // The first ranks pair up, so that a power of two is left to double recursively.
        let (rank, players) = (self.rank, 1 << self.size().ilog2());
        let pairs = self.size() - players;
        let paired = rank < 2 * pairs;
        if paired && rank % 2 == 1 {
            self.exchange(&[(rank - 1, &*values)], &mut [])?;
            return self.exchange(&[], &mut [(rank - 1, values)]);
        }
        let mut theirs = values.to_vec();
        let mut take_in = |values: &mut [T], peer: usize, answers: bool| {
            let answer = [(peer, &*values)];
            self.exchange(&answer[..usize::from(answers)], &mut [(peer, &mut theirs[..])])?;
            for (own, &other) in values.iter_mut().zip(&theirs) {
                *own = if peer < rank { combine(other, *own) } else { combine(*own, other) };
            }
            Ok::<(), Error>(())
        };
        if paired {
            take_in(values, rank + 1, false)?;
        }
        let seat = if paired { rank / 2 } else { rank - pairs };
        for partner in (0..players.ilog2()).map(|bit| seat ^ (1 << bit)) {
            take_in(values, if partner < pairs { 2 * partner } else { partner + pairs }, true)?;
        }
        if paired { self.exchange(&[(rank + 1, &*values)], &mut []) } else { Ok(()) }
    }

    /// Replaces each value with its sum over all ranks.
    pub fn sum<T: Element + Add<Output = T>>(&self, values: &mut [T]) -> Result<()> {
        self.reduce(values, T::add)
    }

    /// Whether any rank gives `true`.
    pub fn any(&self, own: bool) -> Result<bool> {
        let mut flag = [u8::from(own)];
        self.reduce(&mut flag, u8::max).map(|()| flag != [0])
    }

    /// Fails on every rank if `own` is an error on any. A rank that has none of its own gets that of the
    /// lowest. Unlike a fault in [`together`](Self::together), this leaves the group fit to go on.
    pub fn agree<T>(&self, own: Result<T>) -> Result<T> {
        let mut first = [if own.is_err() { self.rank } else { usize::MAX }];
        self.reduce(&mut first, usize::min)?;
        let [rank] = first;
        if rank == usize::MAX {
            return own;
        }
        let text = own.as_ref().err().filter(|_| rank == self.rank).map(Error::to_string);
        let texts = self.all_gather(text.unwrap_or_default().as_bytes())?;
        own.and(Err(Error::Rank { rank, message: String::from_utf8_lossy(&texts[rank]).into() }))
    }

    /// Fails on every rank unless `own` prints the same on all. The error says that the ranks have different
    /// `things`. Ranks that differ in what decides their next calls would otherwise wait for each other.
    pub fn check_alike(&self, things: &str, own: impl Display) -> Result<()> {
        if self.others == 0 {
            return Ok(());
        }
        let (own, mut hasher) = (own.to_string(), DefaultHasher::new());
        own.hash(&mut hasher);
        let mut bounds = [hasher.finish(), !hasher.finish()];
        self.reduce(&mut bounds, u64::max)?;
        if bounds[0] == !bounds[1] {
            return Ok(());
        }
        let all = self.all_gather(own.as_bytes())?;
        let Some(rank) = all.iter().position(|text| *text != all[0]) else { return Ok(()) };
        let [first, other] = [0, rank].map(|rank| String::from_utf8_lossy(&all[rank]));
        Err(Error::Invalid(format!(
            "the ranks have different {things}: rank 0 has {first}, but rank {rank} has {other}"
        )))
    }

    /// Waits until all ranks have come here.
    pub fn barrier(&self) -> Result<()> {
        self.any(false).map(drop)
    }

    /// The data of rank 0, on every rank.
    pub fn broadcast<T: Element>(&self, mut data: Vec<T>) -> Result<Vec<T>> {
        let mut len = [data.len() as u64];
        self.reduce(&mut len, |first, _| first)?;
        data.resize(len[0] as usize, T::zeroed());
        if !self.is_root() {
            self.exchange(&[], &mut [((self.rank - 1) / 2, &mut data[..])])?;
        }
        let children = (2 * self.rank + 1..self.size()).take(2);
        self.exchange(&children.map(|child| (child, &data[..])).collect::<Vec<_>>(), &mut [])?;
        Ok(data)
    }

    /// Each rank's data on rank 0, and nothing on the others.
    pub fn gather<T: Element>(&self, data: &[T]) -> Result<Vec<Vec<T>>> {
        self.deliver(&[(0, data)], if self.is_root() { self.size() } else { 0 })
    }

    /// Each rank's data, on every rank.
    pub fn all_gather<T: Element>(&self, data: &[T]) -> Result<Vec<Vec<T>>> {
        self.deliver(&(0..self.size()).map(|to| (to, data)).collect::<Vec<_>>(), self.size())
    }

    /// Sends `parcels[r]` to rank `r`, and gives what each rank had for this one.
    pub fn all_to_all<T: Element>(&self, parcels: &[Vec<T>]) -> Result<Vec<Vec<T>>> {
        if parcels.len() != self.size() {
            let (count, size) = (parcels.len(), self.size());
            return Err(Error::Invalid(format!("there are {count} parcels for {size} ranks")));
        }
        let sends: Vec<_> = parcels.iter().map(Vec::as_slice).enumerate().collect();
        self.deliver(&sends, self.size())
    }

    /// An exchange in which the ranks below `sources` tell this one their lengths first.
    fn deliver<T: Element>(&self, sends: &[(usize, &[T])], sources: usize) -> Result<Vec<Vec<T>>> {
        let own: Vec<_> = sends.iter().map(|(to, data)| (*to, [data.len() as u64])).collect();
        let mut lens = vec![0u64; sources];
        self.exchange(
            &own.iter().map(|(to, len)| (*to, &len[..])).collect::<Vec<_>>(),
            &mut lens.chunks_mut(1).enumerate().collect::<Vec<_>>(),
        )?;
        let mut parcels: Vec<_> = lens.iter().map(|&len| vec![T::zeroed(); len as usize]).collect();
        let receives = parcels.iter_mut().map(Vec::as_mut_slice).enumerate();
        self.exchange(sends, &mut receives.collect::<Vec<_>>())?;
        Ok(parcels)
    }
}
