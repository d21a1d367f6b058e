//! Where a slab of the grid keeps its values. All is in the kernels' axes, with layers along z.

use std::ops::Range;

use super::table::Table;
use super::{Dispatch, Layout, Order, Pattern, Setup};
use crate::{BackendKind, DeviceInfo};

/// Rows start on multiples of this many bytes: a sector of a GPU's cache.
const SECTOR: usize = 32;
/// A line of that cache.
const CACHE_LINE: usize = 128;
/// A line of a CPU's cache, and its widest vector.
const CPU_LINE: usize = 64;
/// The bytes of one layer of a CPU's bundle. A thread keeps one in the cache for each step of a pass.
const BUNDLE_LAYER: usize = 1 << 20;
/// Arrays start on multiples of this many elements.
const LINE: usize = 64;

/// How one pattern keeps a case.
#[derive(Clone, Copy)]
pub(super) struct Scheme<'a> {
    pub setup: &'a Setup,
    pub table: &'a Table,
    pub pattern: Pattern,
    /// Whether it stores moments in place of populations.
    pub moments: bool,
    pub device: &'a DeviceInfo,
}

impl Scheme<'_> {
    pub fn fields(&self) -> usize {
        if self.moments { self.table.moments() } else { self.table.q() }
    }
}

/// A range of layers, with copies of its neighbours' outer layers on either side.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// Its own layers, among those of the whole grid.
    pub owned: Range<usize>,
    /// The copied layers below and above.
    pub halo: [usize; 2],
    /// The cells, halos included.
    pub size: [usize; 3],
    /// Where each axis wraps: one more than its cells if it has a ghost layer.
    pub period: [usize; 3],
    /// The room along each axis.
    pub extent: [usize; 3],
    pub stride: [usize; 3],
    /// The distance between a cell's fields.
    pub spacing: usize,
    /// The elements of a grid.
    pub len: usize,
    /// The room before the first array, into which shifted arrays reach.
    margin: usize,
    fields: usize,
    moments: bool,
    walls: bool,
    pub pattern: Pattern,
    /// Whether work-items follow padded rows.
    by_rows: bool,
}

impl Shape {
    pub fn new(
        scheme: Scheme<'_>,
        grid: [usize; 3],
        owned: Range<usize>,
        halo: [usize; 2],
    ) -> Self {
        let Scheme { setup, table, pattern, moments, device } = scheme;
        let size = [grid[0], grid[1], owned.len() + halo[0] + halo[1]];
        let mut wraps = table.swap([0, 1, 2].map(|axis| setup.is_periodic(axis)));
        wraps[2] &= halo == [0; 2];
        let period: [usize; 3] = std::array::from_fn(|axis| size[axis] + usize::from(!wraps[axis]));
        let mut extent = match pattern {
            // Each side has a ghost layer of its own, periodic or not.
            Pattern::Sss => [size[0] + 2, if table.planar { 1 } else { size[1] + 2 }, size[2] + 2],
            // Nothing is ever stored in the ghosts.
            _ if moments => size,
            _ => period,
        };
        let in_rows = setup.layout == Layout::Soa && setup.order == Order::X;
        let on_host = device.backend == BackendKind::Host;
        if on_host {
            // Each end of a row has a spare slot: see `cpu/routes.hbs`.
            let aligned = |bytes| (size[0] + 2).next_multiple_of(bytes / setup.storage.bytes());
            let cheap = |pitch: &usize| in_rows && 8 * pitch <= 9 * (size[0] + 2);
            extent[0] =
                [CPU_LINE, SECTOR].map(aligned).into_iter().find(cheap).unwrap_or(size[0] + 2);
        } else if in_rows {
            extent[0] = padded(scheme, extent[0]);
        }

        let ([x, y, z], fields) = (extent, scheme.fields());
        let cell = if setup.layout == Layout::Aos { fields } else { 1 };
        // A GPU's memory is faster if the arrays take turns row by row. The kernels then count all
        // elements in 32 bits.
        let interleaved = match pattern {
            Pattern::Fused => true,
            _ => in_rows && !on_host && fields * x * y * z <= u32::MAX as usize,
        };
        let stride = match (interleaved, setup.order) {
            (true, _) => [1 + usize::from(moments), fields * x, y * fields * x],
            (_, Order::X) => [cell, x * cell, y * x * cell],
            (_, Order::Z) => [y * z * cell, z * cell, cell],
        };
        let reach = if pattern == Pattern::Sss { stride.iter().sum() } else { 0usize };
        // A CPU also reaches the first row's spare slot, and reads whole vectors from the last.
        let reach = reach + usize::from(on_host) * (stride[0] + CPU_LINE / 2);
        let margin = reach.next_multiple_of(LINE);
        let (spacing, len) = match (interleaved, setup.layout) {
            (true, _) => (x, fields * x * y * z + 2 * margin),
            (_, Layout::Aos) => (1, fields * x * y * z + 2 * margin),
            (_, Layout::Soa) => {
                // An odd number of lines keeps the arrays out of each other's cache sets.
                let spacing = ((x * y * z + 2 * margin).div_ceil(LINE) | 1) * LINE;
                (spacing, fields * spacing)
            }
        };
        let walls = setup.has_walls();
        let by_rows = setup.order == Order::X && setup.dispatch == Dispatch::Domain;
        #[rustfmt::skip]
        return Self {
            owned, halo, size, period, extent, stride, spacing, len, margin, fields, moments, walls, pattern, by_rows,
        };
    }

    /// The cells of a layer.
    pub fn area(&self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn cells(&self) -> usize {
        self.area() * self.size[2]
    }

    /// Its own layers, among those that it holds.
    pub fn inner(&self) -> Range<usize> {
        self.halo[0]..self.halo[0] + self.owned.len()
    }

    /// The place of one of its own layers among those that it holds.
    pub fn local(&self, layer: usize) -> usize {
        layer - self.owned.start + self.halo[0]
    }

    /// Which of the grid's `layers` it holds at a place.
    pub fn global(&self, local: usize, layers: usize) -> usize {
        (self.owned.start + local + layers - self.halo[0]) % layers
    }

    /// The place of a coordinate that may lie outside, unless it is beyond a closed face.
    pub fn wrapped(&self, axis: usize, at: isize) -> Option<usize> {
        let cells = self.size[axis] as isize;
        (self.period[axis] == self.size[axis] || (0..cells).contains(&at))
            .then(|| at.rem_euclid(cells) as usize)
    }

    /// The cell with a number, in the whole grid.
    pub fn cell(&self, number: usize, layers: usize) -> [usize; 3] {
        let [nx, ny, _] = self.size;
        [number % nx, number / nx % ny, self.global(number / self.area(), layers)]
    }

    /// The items of the one-step kernel in a layer, if it covers the whole domain.
    pub fn items_in_layer(&self) -> usize {
        if self.by_rows { self.extent[0] * self.size[1] } else { self.area() }
    }

    /// The rows along y and z that a CPU's thread takes at a time. Each thread should get a few such bundles.
    pub fn bundle(&self, scheme: Scheme<'_>, layers: usize) -> [usize; 2] {
        let (row, ny) = (self.size[0] * self.fields * scheme.setup.storage.bytes(), self.size[1]);
        let across = ny.div_ceil((BUNDLE_LAYER / row).max(16));
        let threads = scheme.device.compute_units;
        let deep = if threads > 1 { (4 * threads).div_ceil(across) } else { 1 };
        [ny.div_ceil(across), layers.div_ceil(deep).max(4)]
    }

    /// The control structure before an even or an odd step: see `map.hbs`.
    pub fn map(&self, table: &Table, odd: bool) -> Vec<i64> {
        let start = |field: usize| (self.margin + field * self.spacing) as i64;
        let mut map =
            header(self.size, self.period, self.stride, self.fields, self.moments, self.walls);
        for field in 0..self.fields {
            let upstream = || table.velocities[field].map(|part| -i64::from(part));
            let swapped = || start(Table::opposite(field));
            let (start, displacement) = match (self.pattern, odd) {
                // Moments lie in pairs.
                _ if self.moments => (start(field & !1) + field as i64 % 2, [0; 3]),
                (Pattern::Ab | Pattern::Fused, _) => (start(field), upstream()),
                (Pattern::Aa | Pattern::Sss, false) => (start(field), [0; 3]),
                (Pattern::Aa, true) => (swapped(), upstream()),
                // Swap and shift. Doing that twice leads back to the start.
                (Pattern::Sss, true) => {
                    let shifts = upstream().into_iter().zip(self.stride);
                    (swapped() + shifts.map(|(c, stride)| c * stride as i64).sum::<i64>(), [0; 3])
                }
            };
            map.push(start);
            map.extend(displacement);
        }
        map
    }

    /// The slots along x and y that hold one field of a layer, ghosts included.
    pub fn plane_size(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.period[axis].min(self.extent[axis]))
    }

    /// Where those slots start for each field of a layer, before an even or an odd step.
    pub fn planes(&self, table: &Table, odd: bool, layer: usize) -> Vec<i64> {
        let map = self.map(table, odd);
        let start = |field: &[i64]| {
            let plane = (layer as i64 + field[3]).rem_euclid(self.period[2] as i64);
            field[0] + plane * self.stride[2] as i64
        };
        map[map.len() - 4 * self.fields..].chunks(4).map(start).collect()
    }

    /// The map of layers outside any grid, each ordered by field, y and x.
    pub fn packed_map(&self, fields: usize, moments: bool) -> Vec<i64> {
        let stride = [1, self.size[0], fields * self.area()];
        let mut map = header(self.size, [i32::MAX as usize; 3], stride, fields, moments, false);
        map.extend((0..fields).flat_map(|field| [(field * self.area()) as i64, 0, 0, 0]));
        map
    }
}

/// The length of a row of a structure of arrays at which a GPU's accesses are aligned.
fn padded(scheme: Scheme<'_>, pitch: usize) -> usize {
    let [sectors, lines] = [SECTOR, CACHE_LINE]
        .map(|bytes| pitch.next_multiple_of(bytes / scheme.setup.storage.bytes()));
    // The patterns that are chosen for their memory stay as small as they can.
    let frugal = scheme.pattern == Pattern::Aa || scheme.moments;
    if frugal || 8 * lines > 9 * pitch { sectors } else { lines }
}

fn header(
    size: [usize; 3],
    period: [usize; 3],
    stride: [usize; 3],
    fields: usize,
    moments: bool,
    walls: bool,
) -> Vec<i64> {
    let numbers = [size, period, stride, [fields, moments.into(), walls.into()]];
    numbers.as_flattened().iter().map(|&number| number as i64).collect()
}
