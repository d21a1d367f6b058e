//! The bodies of a case on its grid. Lengths are in cells, and the centre of cell 0 is at 0.5.

mod census;
mod convex;
mod dry;
mod mask;
mod mesh;
mod openings;
mod scan;
mod shape;
mod stl;
mod voxelise;

use std::ops::Range;

use rayon::prelude::*;

pub(super) use census::Census;
pub(super) use dry::Dry;
use mask::Mask;
use shape::Shape;
pub use stl::{Triangle, read_stl};

use super::text::list;
use super::{Case, Vector, moved};
use crate::lbm::Geometry;
use crate::{Device, Result};

/// The lowest and the highest corner of a box.
pub(super) type Bounds = [Vector; 2];
/// A box of cells.
type Window = [Range<usize>; 3];

/// Distances are rounded to this many parts of a link, so that a wall halfway is exactly there.
const LINK_PARTS: f64 = 4096.0;

/// The solid cells of a case, and where their walls lie. Meshes and scans take one bit a cell.
pub struct Solids {
    cells: [usize; 3],
    /// In the order of their bodies.
    parts: Vec<Part>,
    /// Of each body, before the domain cuts it.
    pub(super) bounds: Vec<Bounds>,
    notes: Vec<String>,
    /// Checksums of the meshes.
    pub(super) checksums: Vec<u32>,
}

/// A body, or one of its periodic images.
struct Part {
    body: u8,
    shape: Shape,
    /// From the body to this image.
    shift: Vector,
    window: Window,
    /// The cells of a mesh or a scan.
    masks: Vec<Mask>,
}

impl Solids {
    /// Reads the bodies' files, and voxelises them on the device.
    pub fn new(device: &Device, case: &Case) -> Result<Self> {
        case.check()?;
        Self::in_planes(device, case, 0..case.cells()[case.dimensions() - 1])
    }

    /// The same for some planes across the last axis; ask for no rows of others. Planes beyond the last
    /// one wrap around.
    pub fn in_planes(device: &Device, case: &Case, planes: Range<usize>) -> Result<Self> {
        case.check()?;
        let (cells, last) = (case.cells(), case.dimensions() - 1);
        let start = planes.start % cells[last];
        let end = start + planes.len().min(cells[last]);
        let mut solids = Self {
            cells,
            parts: Vec::new(),
            bounds: Vec::new(),
            notes: Vec::new(),
            checksums: Vec::new(),
        };
        for index in 0..case.bodies.len() {
            let shape = Shape::new(case, index, &mut solids.notes)?;
            solids.check_place(case, index, &shape)?;
            for shift in images(case, shape.bounds()) {
                let window = window(cells, shape.bounds().map(|corner| moved(corner, 1.0, shift)));
                let mut masks = Vec::new();
                for planes in [start..end, 0..end.saturating_sub(cells[last])] {
                    let mut own = window.clone();
                    own[last] = planes.start.max(own[last].start)..planes.end.min(own[last].end);
                    if own.iter().all(|range| !range.is_empty()) {
                        masks.extend(shape.mask(device, own, shift)?);
                    }
                }
                solids.parts.push(Part {
                    body: index as u8 + 1,
                    shape: shape.clone(),
                    shift,
                    window,
                    masks,
                });
            }
            solids.bounds.push(shape.bounds());
            solids.checksums.extend(shape.checksum());
        }
        Ok(solids)
    }

    /// What a user should know about them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn check_place(&mut self, case: &Case, index: usize, shape: &Shape) -> Result<()> {
        let ([low, high], body, axes) = (shape.bounds(), &case.bodies[index], 0..case.dimensions());
        let [from, to] =
            [low, high].map(|corner| list(&corner.map(|at| at * case.spacing())[axes.clone()]));
        let place = format!("\"{}\" reaches from {from} to {to}", body.name);
        if axes.clone().any(|axis| high[axis] <= 0.0 || low[axis] >= self.cells[axis] as f64) {
            let problem =
                format!("{place}, which is outside the domain of {}", list(&case.domain.size));
            return Err(case.source.blame(&format!("body.{index}"), problem));
        }
        let is_cut = |axis: usize| {
            !case.is_periodic(axis)
                && (low[axis] < -1.0 || high[axis] > self.cells[axis] as f64 + 1.0)
        };
        if body.cylinder.is_none() && axes.clone().any(is_cut) {
            self.notes.push(format!("{place}, so the domain cuts it"));
        }
        Ok(())
    }

    /// How far along a link that ends in a body its surface is first met.
    fn entry(&self, body: u8, start: Vector, link: Vector) -> Option<f64> {
        // A link that leaves through a periodic face ends on the other side.
        let wrapped =
            std::array::from_fn(|axis| match (start[axis] + link[axis], self.cells[axis] as f64) {
                (..0.0, cells) => start[axis] + cells,
                (end, cells) if end >= cells => start[axis] - cells,
                _ => start[axis],
            });
        let starts = &[start, wrapped][..1 + usize::from(wrapped != start)];
        let later = &self.parts[self.parts.partition_point(|part| part.body < body)..];
        let hits = later.iter().take_while(|part| part.body == body).flat_map(|part| {
            starts.iter().filter_map(|&at| part.shape.hit(moved(at, -1.0, part.shift), link))
        });
        hits.reduce(f64::min)
    }

    /// The part of a body's bounds that lies in the domain.
    pub(super) fn visible(&self, body: usize) -> Bounds {
        self.bounds[body].map(|corner| {
            std::array::from_fn(|axis| corner[axis].clamp(0.0, self.cells[axis] as f64))
        })
    }
}

pub(super) fn middle([low, high]: Bounds) -> Vector {
    std::array::from_fn(|axis| low[axis].midpoint(high[axis]))
}

/// Adds up over the rows with solid cells in some planes across the last axis, on all threads. `add` gets a
/// row's y and z, its bodies, and room for another row.
fn sum_rows<T: Send>(
    (case, solids): (&Case, &Solids),
    planes: Range<usize>,
    zero: impl Fn() -> T + Sync + Send,
    add: impl Fn(&mut T, [usize; 2], &[u8], &mut [u8]) + Sync,
    merge: impl Fn(T, T) -> T + Sync + Send,
) -> T {
    let [nx, ny, _] = case.cells();
    let per_plane =
        if case.dimensions() == 3 { ny } else { 1 } * usize::from(!case.bodies.is_empty());
    let rows =
        (planes.start * per_plane..planes.end * per_plane).into_par_iter().with_min_len(1024);
    let parts = rows.fold(
        || (zero(), vec![0; nx], vec![0; nx]),
        |(mut sum, mut own, mut other), row| {
            own.fill(0);
            solids.row(row % ny, row / ny, &mut own);
            if own.iter().fold(0, |any, body| any | body) != 0 {
                add(&mut sum, [row % ny, row / ny], &own, &mut other);
            }
            (sum, own, other)
        },
    );
    parts.map(|part| part.0).reduce(&zero, merge)
}

/// A quick hash of a few numbers. Checkpoints hold sums of it.
fn hash(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let mix = |hash: u64, number: u64| {
        (hash ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    };
    numbers.into_iter().fold(0, mix)
}

/// The cells that something within these bounds can make solid.
fn window(cells: [usize; 3], [low, high]: Bounds) -> Window {
    std::array::from_fn(|axis| {
        ((low[axis] - 1.0) as usize).min(cells[axis])
            ..((high[axis] + 2.0) as usize).min(cells[axis])
    })
}

/// A body that crosses a periodic face comes back through the other, unless it spans the domain.
fn images(case: &Case, [low, high]: Bounds) -> Vec<Vector> {
    let mut shifts = vec![[0.0; 3]];
    for axis in (0..case.dimensions()).filter(|&axis| case.is_periodic(axis)) {
        let period = case.cells()[axis] as f64;
        let crosses = [low[axis] < 0.0, high[axis] > period];
        if crosses[0] != crosses[1] {
            for mut shift in shifts.clone() {
                shift[axis] = if crosses[0] { period } else { -period };
                shifts.push(shift);
            }
        }
    }
    shifts
}

impl Geometry for Solids {
    fn row(&self, y: usize, z: usize, bodies: &mut [u8]) {
        for part in
            self.parts.iter().filter(|it| it.window[1].contains(&y) && it.window[2].contains(&z))
        {
            part.masks.iter().for_each(|mask| mask.paint(y, z, part.body, bodies));
            let Shape::Convex(convex) = &part.shape else { continue };
            let start = moved([0.5, y as f64 + 0.5, z as f64 + 0.5], -1.0, part.shift);
            if let Some([enter, leave]) = convex.span(start, [1.0, 0.0, 0.0]) {
                let end = ((leave + 1.0) as usize).min(bodies.len());
                bodies[(enter.ceil() as usize).min(end)..end].fill(part.body);
            }
        }
    }

    fn distance(&self, body: u8, cell: [usize; 3], link: [i32; 3]) -> f64 {
        let entry = self.entry(body, cell.map(|at| at as f64 + 0.5), link.map(f64::from));
        // Without a hit, the cell stands for a thin part that lies beyond its centre.
        (entry.unwrap_or(1.0).clamp(0.0, 1.0) * LINK_PARTS).round() / LINK_PARTS
    }
}
