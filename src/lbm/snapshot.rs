//! Saving and restoring the state.
//!
//! A snapshot is a header of little-endian 64-bit words, then each layer by field, y and x in the
//! storage type, then the density of each outlet cell as `f64`. It holds the state after the last whole
//! pass, and the steps since, so that a restored run rounds on the same steps as an unbroken one.

use std::io::{self, Read, Write};
use std::ops::Range;

use super::array::Array;
use super::simulation::CHUNK;
use super::slab::{Moment, Slab, State, transfer};
use super::tile::MAX_STEPS;
use super::{Simulation, require};
use crate::{Buffer, Error, Result};

/// Names the format and its version.
const MAGIC: u64 = u64::from_le_bytes(*b"kslbm\0\0\x01");

/// Room for some layers on their way to or from a snapshot.
struct Packed {
    grid: Array,
    map: Buffer<i64>,
    /// The values of one layer.
    layer: usize,
    layers: usize,
}

impl Simulation {
    /// Writes the state, a few layers at a time. It has no checksum, and nothing of the [`Setup`](super::Setup).
    pub fn save(&self, mut to: impl Write) -> Result<()> {
        let mut put = |bytes: &[u8]| to.write_all(bytes).map_err(|error| failed("write", &error));
        let moments = self.case.plan.moments;
        let header = self.identity().into_iter().chain([moments.into(), self.committed, self.step]);
        put(&header.flat_map(u64::to_le_bytes).collect::<Vec<u8>>())?;

        let mut packed = self.packed(moments)?;
        for slab in &self.slabs {
            let state = slab.state(Moment { step: self.committed, ahead: false });
            for layers in batches(slab, packed.layers) {
                let len = layers.len() * packed.layer;
                // SAFETY: the slab has these layers, and `packed` has room for a batch.
                unsafe { transfer(&self.case, state, layers, (&mut packed.grid, &packed.map), 0)? };
                put(&packed.grid.to_bytes(len)?)?;
            }
        }
        for slab in &self.slabs {
            let levels = slab.domain.levels.to_vec()?;
            let own = own_outlets(slab).flat_map(|[_, rule]| levels[rule as usize].to_le_bytes());
            put(&own.collect::<Vec<u8>>())?;
        }
        Ok(())
    }

    /// Takes over a saved state. The run goes on bit for bit if the device and the pattern are the same,
    /// and to rounding if not. If the snapshot ends early, the state is left undefined.
    pub fn restore(&mut self, mut from: impl Read) -> Result<()> {
        let mut take = |len: usize| {
            let mut bytes = vec![0; len];
            from.read_exact(&mut bytes).map(|()| bytes).map_err(|error| failed("read", &error))
        };
        let identity = self.identity();
        let header = words(&take(8 * (identity.len() + 3))?);
        let (found, rest) = header.split_at(identity.len());
        let (moments, committed, step) = (rest[0] != 0, rest[1], rest[2]);
        require!(
            found[0] == MAGIC && step < 1 << 62 && step.wrapping_sub(committed) < MAX_STEPS as u64,
            "this is no snapshot of a flow, or one of another version"
        );
        require!(
            found == identity,
            "the snapshot is of another flow: it has {}, but this one has {}",
            describe(found),
            describe(&identity)
        );

        let mut packed = self.packed(moments)?;
        let bytes = packed.layer * self.setup().storage.bytes();
        // The map says that there are no walls, so no word is read.
        let no_words = self.case.device.zeros(1)?;
        for slab in &mut self.slabs {
            slab.clear_fault()?;
            for layers in batches(slab, packed.layers) {
                packed.grid.write_bytes(&take(layers.len() * bytes)?)?;
                let state = State { grid: &packed.grid, map: &packed.map, words: &no_words };
                // SAFETY: as in `save`.
                unsafe {
                    transfer(
                        &self.case,
                        state,
                        0..layers.len(),
                        slab.target(committed),
                        layers.start,
                    )?
                };
            }
        }
        self.restore_outlets(&words(&take(8 * self.outlet_cells().count())?))?;
        (self.committed, self.step) = (committed, committed);
        self.exchange()?;
        self.advance(step - committed)
    }

    /// What a snapshot must share with the simulation that takes it.
    fn identity(&self) -> [u64; 7] {
        let (setup, [x, y, z]) = (self.setup(), self.setup().size);
        let numbers =
            [x, y, z, self.case.table.q(), setup.storage.bytes(), self.outlet_cells().count()];
        std::array::from_fn(|index| if index == 0 { MAGIC } else { numbers[index - 1] as u64 })
    }

    fn packed(&self, moments: bool) -> Result<Packed> {
        let (case, shape) = (&self.case, &self.slabs[0].shape);
        let fields = if moments { case.table.moments() } else { case.table.q() };
        let (layer, layers) =
            (fields * shape.area(), (CHUNK / 8).div_ceil(shape.area()).min(shape.size[2]));
        let grid = Array::zeros(&case.device, case.setup.storage, layers * layer)?;
        Ok(Packed {
            grid,
            map: case.device.upload(&shape.packed_map(fields, moments))?,
            layer,
            layers,
        })
    }

    /// Each outlet cell of the grid, in order, as z, y and x.
    fn outlet_cells(&self) -> impl Iterator<Item = [usize; 3]> {
        self.slabs
            .iter()
            .flat_map(|slab| own_outlets(slab).map(|[cell, _]| self.sort_key(slab, cell)))
    }

    fn sort_key(&self, slab: &Slab, cell: u32) -> [usize; 3] {
        let [x, y, z] = slab.shape.cell(cell as usize, self.case.table.swap(self.setup().size)[2]);
        [z, y, x]
    }

    fn restore_outlets(&mut self, saved: &[u64]) -> Result<()> {
        let cells: Vec<[usize; 3]> = self.outlet_cells().collect();
        for index in 0..self.slabs.len() {
            let slab = &self.slabs[index];
            let mut levels = slab.domain.levels.to_vec()?;
            for &[cell, rule] in &slab.outlets {
                let place = cells.partition_point(|other| *other < self.sort_key(slab, cell));
                levels[rule as usize] = f64::from_bits(saved[place]);
            }
            self.slabs[index].domain.levels.write(0, &levels)?;
        }
        Ok(())
    }
}

/// A slab's own layers, in runs of at most `batch`.
fn batches(slab: &Slab, batch: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let inner = slab.shape.inner();
    inner.clone().step_by(batch).map(move |first| first..inner.end.min(first + batch))
}

fn own_outlets(slab: &Slab) -> impl Iterator<Item = [u32; 2]> {
    let is_own =
        |[cell, _]: &[u32; 2]| slab.shape.inner().contains(&(*cell as usize / slab.shape.area()));
    slab.outlets.iter().copied().filter(is_own)
}

fn words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect()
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
