//! The buffers that describe a case to the kernels, for one slab.

use super::array::{Array, Untyped};
use super::kernels::Case;
use super::links::Kinds;
use super::pieces::{Piece, Tally, Walk};
use super::rule::SOLID;
use super::shape::Shape;
use super::table::Table;
use super::terrain::Terrain;
use super::{Dispatch, Pattern, Setup, require};
use crate::device::Arguments;
use crate::{Buffer, Device, Result};

pub(super) struct Domain {
    pub words: Buffer<u32>,
    rules: Buffer<u32>,
    pub values: Array,
    /// The density of each rule's open links,
    pub levels: Array,
    /// and what they aim at, if some are those of outlets.
    pub targets: Array,
    sponge: Array,
    pub carrier: Array,
    /// The outlet cells, in order, each with its rule.
    pub outlets: Vec<[u32; 2]>,
    /// Those cells alone.
    pub outlet_cells: Buffer<u32>,
    /// As in a [`Piece`].
    pub contacts: Buffer<u32>,
    /// The layer and the body of each run of those.
    pub runs: Vec<(u32, u8)>,
    /// The fluid cells, if the dispatch lists them,
    pub list: Buffer<u32>,
    /// and where each layer starts among them.
    pub list_starts: Vec<usize>,
    pub terrain: Terrain,
    pub kinds: Kinds,
}

impl Domain {
    /// `tally` is what the plan has counted in this slab.
    pub fn new(
        device: &Device,
        setup: &Setup,
        table: &Table,
        shape: &Shape,
        tally: Tally,
    ) -> Result<Self> {
        let reals = |len| Array::zeros(device, setup.storage.real(), len);
        let [integers, numbers] = tally.lengths(table);
        let mut domain = Self {
            words: device.zeros(if setup.has_walls() { shape.cells() } else { 1 })?,
            rules: device.zeros(integers)?,
            values: reals(numbers)?,
            levels: reals(tally.rules)?,
            targets: reals(tally.rules * usize::from(tally.outlets > 0))?,
            sponge: Array::upload(
                device,
                setup.storage.real(),
                &sponge_tables(setup, table, shape),
            )?,
            carrier: reals(0)?,
            outlets: Vec::with_capacity(tally.outlets),
            outlet_cells: device.zeros(0)?,
            contacts: device.zeros(2 * tally.contacts)?,
            runs: Vec::new(),
            list: device.zeros(0)?,
            list_starts: Vec::new(),
            terrain: Terrain::default(),
            kinds: Kinds::default(),
        };
        let (listed, mut fluid) = (setup.dispatch == Dispatch::List, Vec::new());
        if setup.has_walls() {
            let (found, kinds) = Walk::new(setup, table, shape).build(|piece| {
                let cells = piece.words.iter().zip(piece.first as u32..).take_while(|_| listed);
                fluid.extend(cells.filter(|(word, _)| **word != SOLID).map(|(_, cell)| cell));
                domain.take(piece, table, shape, tally)
            })?;
            require!(found == tally, "{FICKLE}");
            domain.kinds = kinds;
        } else if listed {
            fluid.extend(0..shape.cells() as u32);
        }
        let start = |layer| fluid.partition_point(|&cell| (cell as usize) < layer * shape.area());
        domain.list_starts = (0..=shape.size[2]).map(start).collect();
        domain.list = device.upload(&fluid)?;
        let cells: Vec<u32> = domain.outlets.iter().map(|outlet| outlet[0]).collect();
        domain.outlet_cells = device.upload(&cells)?;
        Ok(domain)
    }

    fn take(&mut self, piece: &Piece, table: &Table, shape: &Shape, tally: Tally) -> Result<()> {
        let (before, after) = (piece.before, piece.after());
        require!(after.rules <= tally.rules && after.contacts <= tally.contacts, "{FICKLE}");
        let write = |buffer: &mut Buffer<u32>, start: usize, data: &[u32]| {
            buffer.slice_mut(start..start + data.len())?.write(data)
        };
        if piece.words.iter().fold(0, |all, word| all | word) != 0 {
            write(&mut self.words, piece.first, &piece.words)?;
        }
        let [integers, numbers] = before.lengths(table);
        write(&mut self.rules, integers, &piece.rules)?;
        write(&mut self.contacts, 2 * before.contacts, piece.contacts.as_flattened())?;
        self.values.write(numbers, &piece.values)?;
        self.levels.write(before.rules, &piece.levels)?;
        if tally.outlets > 0 {
            self.targets.write(before.rules, &piece.levels)?;
        }
        if shape.pattern == Pattern::Fused {
            self.terrain.extend(&piece.words, shape.size[0]);
        }
        self.outlets.extend(&piece.outlets);
        self.runs.extend(&piece.runs);
        Ok(())
    }

    /// Adds the arguments that the kernels which collide make their `Domain` of.
    pub fn add<'a>(&'a self, case: &'a Case, list: &mut Arguments<'a>) {
        list.read(&self.words).read(&self.rules).read_array(&self.values).read_array(&self.levels);
        list.read_array(&self.sponge).read_array(&self.carrier).reals(&case.drive);
    }
}

const FICKLE: &str = "the geometry or a boundary's velocity gave other answers when asked again";

/// What the sponges add to the relaxation time along x, then y, then the slab's z.
fn sponge_tables(setup: &Setup, table: &Table, shape: &Shape) -> Vec<f64> {
    let (grid, axes) = (table.swap(setup.size), table.swap([0, 1, 2]));
    let extra = |axis: usize, at: usize| -> f64 {
        let at = if axis == 2 { shape.global(at, grid[2]) } else { at };
        let own = setup.sponges.iter().filter(|sponge| sponge.axis == axes[axis]);
        own.map(|sponge| sponge.extra_time(at, grid[axis])).sum()
    };
    let axes = (0..3).filter(|_| !setup.sponges.is_empty());
    axes.flat_map(|axis| (0..shape.size[axis]).map(move |at| extra(axis, at))).collect()
}
