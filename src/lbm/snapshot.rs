//! Saving and restoring the state.
//!
//! A snapshot is a header of little-endian 64-bit words, then each layer by field, y and x in the
//! storage type, then the density of each outlet cell as `f64`. It holds the state after the last whole
//! pass, and the steps since, so that a restored run rounds on the same steps as an unbroken one.

use std::io::{self, Read, Write};
use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::across::{joined, jointly};
use super::array::Array;
use super::pieces::cut;
use super::simulation::CHUNK;
use super::slab::{Moment, Slab, State, transfer};
use super::tile::MAX_STEPS;
use super::{Plan, Simulation, require};
use crate::{Buffer, Error, Result};

/// Names the format and its version.
const MAGIC: u64 = u64::from_le_bytes(*b"kslbm\0\0\x02");

/// Room for some layers on their way to or from a snapshot.
struct Packed {
    grid: Array,
    map: Buffer<i64>,
    /// The same room on the host, aligned for any storage.
    host: Vec<u64>,
    /// The bytes of one layer.
    layer: usize,
    layers: usize,
}

impl Simulation {
    /// Writes the state, a few layers at a time. It has no checksum, and nothing of the [`Setup`](super::Setup).
    /// Rank 0 writes all of it, and the same bytes whatever the ranks; the others' `to` is left alone.
    pub fn save(&self, to: impl Write) -> Result<()> {
        self.ranks.together(|| self.write_snapshot(to))
    }

    fn write_snapshot(&self, mut to: impl Write) -> Result<()> {
        let mut put = |own: &[u8]| {
            let written = match self.ranks.size() {
                1 => to.write_all(own),
                _ => self.ranks.gather(own)?.iter().try_for_each(|part| to.write_all(part)),
            };
            written.map_err(|error| failed("write", &error))
        };
        let moments = self.case.plan.moments;
        let identity = self.identity(self.outlet_cells()?.len());
        let mass = self.mass.unwrap_or(f64::NAN).to_bits();
        let header = identity.into_iter().chain([moments.into(), self.committed, self.step, mass]);
        put(&header
            .filter(|_| self.ranks.is_root())
            .flat_map(u64::to_le_bytes)
            .collect::<Vec<u8>>())?;

        let mut packed = self.packed(moments)?;
        for batch in self.batches(&packed) {
            let mut count = 0;
            for slab in &self.slabs {
                let Some(layers) = held(slab, &batch) else { continue };
                let state = slab.state(Moment { step: self.committed, ahead: false });
                let to = (&mut packed.grid, &packed.map);
                // SAFETY: the slab has these layers, and `packed` has room for a batch.
                unsafe { transfer(&self.case, state, layers.clone(), to, count)? };
                count += layers.len();
            }
            let bytes = &mut cast_slice_mut(&mut packed.host)[..count * packed.layer];
            packed.grid.read_bytes(bytes)?;
            put(bytes)?;
        }
        let mut own = Vec::new();
        for slab in self.slabs.iter().filter(|slab| !slab.domain.outlets.is_empty()) {
            let levels = slab.domain.levels.to_vec()?;
            own.extend(own_outlets(slab).flat_map(|[_, rule]| levels[rule as usize].to_le_bytes()));
        }
        put(&own)
    }

    /// Takes over a saved state. The run goes on bit for bit if the device and the pattern are the same,
    /// and to rounding if not. If the snapshot ends early, the state is left undefined.
    /// Rank 0 reads all of it, whatever the ranks that saved it; the others' `from` is left alone.
    pub fn restore(&mut self, from: impl Read) -> Result<()> {
        jointly(&self.ranks.clone(), || self.read_snapshot(from))
    }

    fn read_snapshot(&mut self, mut from: impl Read) -> Result<()> {
        let ranks = self.ranks.clone();
        let mut fill = |bytes: &mut [u8]| match ranks.is_root() {
            true => from.read_exact(bytes).map_err(|error| failed("read", &error)),
            false => Ok(()),
        };
        let outlets = self.outlet_cells()?;
        let identity = self.identity(outlets.len());
        let header = self.read_words(identity.len() + 4, &mut fill)?;
        let (found, rest) = header.split_at(identity.len());
        let (moments, committed, step) = (rest[0] != 0, rest[1], rest[2]);
        require!(
            found[0] == MAGIC
                && rest[0] < 2
                && step < 1 << 62
                && step.checked_sub(committed).is_some_and(|within| within < MAX_STEPS as u64),
            "this is no snapshot of a flow, or one of another version"
        );
        require!(
            found == identity,
            "the snapshot is of another flow: it has {}, but this one has {}",
            describe(found),
            describe(&identity)
        );

        require!(
            !(moments && self.case.table.scalar),
            "the snapshot is of a fluid, but this is a scalar"
        );

        let mut packed = self.packed(moments)?;

        // The map says that there are no walls, so no word is read.
        let no_words = self.case.device.zeros(1)?;
        self.slabs.iter_mut().try_for_each(Slab::clear_fault)?;
        for batch in self.batches(&packed) {
            let bytes = &mut cast_slice_mut(&mut packed.host)[..batch.len() * packed.layer];
            fill(bytes)?;
            packed.grid.write_bytes(self.scatter(&batch, bytes, packed.layer)?)?;
            let mut count = 0;
            for slab in &mut self.slabs {
                let Some(layers) = held(slab, &batch) else { continue };
                let state = State { grid: &packed.grid, map: &packed.map, words: &no_words };
                let (from, to) = (count..count + layers.len(), slab.target(committed));
                // SAFETY: as in `write_snapshot`.
                unsafe { transfer(&self.case, state, from, to, layers.start)? };
                count += layers.len();
            }
        }
        self.restore_outlets(&outlets, &self.read_words(outlets.len(), &mut fill)?)?;
        (self.committed, self.step) = (committed, committed);
        self.exchange()?;
        self.fetch_halos()?;
        self.note_mass(Some(f64::from_bits(rest[3])).filter(|mass| mass.is_finite()))?;
        self.advance(step - committed)
    }

    /// Words that rank 0 reads for all.
    fn read_words(
        &self,
        count: usize,
        fill: &mut dyn FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<Vec<u64>> {
        let mut words = vec![0; count * usize::from(self.ranks.is_root())];
        fill(cast_slice_mut(&mut words))?;
        Ok(self.ranks.broadcast(words)?.into_iter().map(u64::from_le).collect())
    }

    /// Hands out a batch that rank 0 has in `room`, where a layer takes `bytes`. Gives this rank's part.
    fn scatter<'a>(
        &self,
        batch: &Range<usize>,
        room: &'a mut [u8],
        bytes: usize,
    ) -> Result<&'a [u8]> {
        let part = |rank: usize| {
            let share = Plan::share(self.layers(), rank, self.ranks.size());
            let place = |layer: usize| (layer.clamp(batch.start, batch.end) - batch.start) * bytes;
            place(share.start)..place(share.end)
        };
        let own = part(self.ranks.rank());
        if self.ranks.is_root() {
            let sends: Vec<_> =
                (1..self.ranks.size()).map(|rank| (rank, &room[part(rank)])).collect();
            self.ranks.exchange(&sends, &mut [])?;
        } else {
            self.ranks.exchange(&[], &mut [(0, &mut room[own.clone()])])?;
        }
        Ok(&room[own])
    }

    /// The layers of the whole grid.
    fn layers(&self) -> usize {
        self.case.table.swap(self.setup().size)[2]
    }

    /// Those, in runs that fit `packed`.
    fn batches(&self, packed: &Packed) -> impl Iterator<Item = Range<usize>> + use<> {
        cut(0..self.layers(), packed.layers)
    }

    /// What a snapshot must share with the simulation that takes it.
    fn identity(&self, outlets: usize) -> [u64; 7] {
        let (setup, [x, y, z]) = (self.setup(), self.setup().size);
        let numbers = [x, y, z, self.case.table.q(), setup.storage.bytes(), outlets];
        std::array::from_fn(|index| if index == 0 { MAGIC } else { numbers[index - 1] as u64 })
    }

    fn packed(&self, moments: bool) -> Result<Packed> {
        let (case, shape) = (&self.case, &self.slabs[0].shape);
        let fields = if moments { case.table.moments() } else { case.table.q() };
        let (layer, layers) =
            (fields * shape.area(), (CHUNK / 2).div_ceil(shape.area()).min(self.layers()));
        let grid = Array::zeros(&case.device, case.setup.storage, layers * layer)?;
        let layer = layer * case.setup.storage.bytes();
        Ok(Packed {
            grid,
            host: vec![0; (layers * layer).div_ceil(8)],
            map: case.device.upload(&shape.packed_map(fields, moments))?,
            layer,
            layers,
        })
    }

    /// Each outlet cell of the grid, in order, as z, y and x.
    fn outlet_cells(&self) -> Result<Vec<[usize; 3]>> {
        let keys = |slab| own_outlets(slab).map(move |[cell, _]| self.sort_key(slab, cell));
        joined(&self.ranks, self.slabs.iter().flat_map(keys).collect())
    }

    fn sort_key(&self, slab: &Slab, cell: u32) -> [usize; 3] {
        let [x, y, z] = slab.shape.cell(cell as usize, self.layers());
        [z, y, x]
    }

    fn restore_outlets(&mut self, cells: &[[usize; 3]], saved: &[u64]) -> Result<()> {
        for index in 0..self.slabs.len() {
            let slab = &self.slabs[index];
            if slab.domain.outlets.is_empty() {
                continue;
            }
            let mut levels = slab.domain.levels.to_vec()?;
            for &[cell, rule] in &slab.domain.outlets {
                let place = cells.partition_point(|other| *other < self.sort_key(slab, cell));
                levels[rule as usize] = f64::from_bits(saved[place]);
            }
            self.slabs[index].domain.levels.write(0, &levels)?;
        }
        Ok(())
    }
}

/// Where a slab keeps those of the grid's `layers` that it owns, if it owns any.
fn held(slab: &Slab, layers: &Range<usize>) -> Option<Range<usize>> {
    let owned = &slab.shape.owned;
    let (start, end) = (layers.start.max(owned.start), layers.end.min(owned.end));
    (start < end).then(|| slab.shape.local(start)..slab.shape.local(end))
}

fn own_outlets(slab: &Slab) -> impl Iterator<Item = [u32; 2]> {
    let is_own =
        |[cell, _]: &[u32; 2]| slab.shape.inner().contains(&(*cell as usize / slab.shape.area()));
    slab.domain.outlets.iter().copied().filter(is_own)
}

fn describe(identity: &[u64]) -> String {
    let [q, bytes, outlets] = [4, 5, 6].map(|index| identity[index]);
    format!(
        "{:?} cells of {q} populations in {bytes} bytes, and {outlets} outlet cells",
        &identity[1..4]
    )
}

fn failed(action: &str, error: &io::Error) -> Error {
    Error::Invalid(format!("cannot {action} the snapshot: {error}"))
}
