//! From faces and bodies to each cell's word and rule. All is in the kernels' axes.

use std::ops::Range;

use rayon::prelude::*;

use super::geometry::along;
use super::rule::{Rule, SOLID};
use super::shape::Shape;
use super::table::Table;
use super::{Boundary, Setup, Velocity, require};
use crate::{Error, Result};

/// The kinds of rule that some cell of a case has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Kinds {
    pub moving: bool,
    pub open: bool,
    pub curved: bool,
}

impl Kinds {
    pub fn add(&mut self, rule: &Rule) {
        self.moving |= rule.is_moving();
        self.open |= rule.open != 0;
        self.curved |= rule.is_curved();
    }

    pub fn merge(&mut self, other: Self) {
        self.moving |= other.moving;
        self.open |= other.open;
        self.curved |= other.curved;
    }
}

/// What a row has beside its words.
#[derive(Default)]
pub(super) struct Row {
    /// Each cell that has a rule.
    pub rules: Vec<(u32, Rule)>,
    /// The slab's own cells that touch a body, each with the mask of those links, and that body.
    pub contacts: Vec<([u32; 2], u8)>,
}

/// The bodies in some layers of a slab, and in one more on either side.
pub(super) struct Window<'a> {
    setup: &'a Setup,
    table: &'a Table,
    shape: &'a Shape,
    grid: [usize; 3],
    faces: [&'a [Boundary; 2]; 3],
    first: usize,
    bodies: Vec<u8>,
    /// Whether rules are only counted, for which one curved link of a cell is as good as all.
    pub counting: bool,
}

impl<'a> Window<'a> {
    pub fn new(
        setup: &'a Setup,
        table: &'a Table,
        shape: &'a Shape,
        layers: Range<usize>,
    ) -> Result<Self> {
        let grid = table.swap(setup.size);
        let mut bodies = vec![0; (layers.len() + 2) * shape.area()];
        if let Some(geometry) = &setup.geometry {
            let below = shape.global(layers.start, grid[2]) + grid[2] - 1;
            bodies.par_chunks_mut(grid[0]).enumerate().try_for_each(|(row, bodies)| {
                let [_, y, z] = table.swap([0, row % grid[1], (below + row / grid[1]) % grid[2]]);
                geometry.row(y, z, bodies);
                let (highest, known) = (bodies.iter().copied().max().unwrap_or(0), setup.bodies.len());
                require!(
                    usize::from(highest) <= known,
                    "the geometry has body {highest} at y = {y}, z = {z}, but `bodies` lists {known}"
                );
                Ok(())
            })?;
        }
        let faces = table.swap(setup.faces.each_ref());
        Ok(Self { setup, table, shape, grid, faces, first: layers.start, bodies, counting: false })
    }

    /// The row at a displacement from the slab's row `y` of `layer`. It wraps around any face.
    fn row(&self, y: usize, layer: usize, dy: i32, dz: i32) -> &[u8] {
        let [nx, ny, _] = self.grid;
        let plane = (layer + 1 - self.first).wrapping_add_signed(dz as isize);
        &self.bodies[(plane * ny + wrap(y, dy, ny)) * nx..][..nx]
    }

    /// Whether cells at this place along an axis lie beside a face that is not periodic.
    fn is_at_face(&self, axis: usize, at: usize) -> bool {
        (at == 0 || at + 1 == self.grid[axis]) && self.faces[axis][0].rank() > 0
    }

    /// The face that a link crosses along each axis, unless that is periodic.
    fn crossed(&self, cell: [usize; 3], link: [i32; 3]) -> [Option<&'a Boundary>; 3] {
        std::array::from_fn(|axis| {
            let leaves = cell[axis].wrapping_add_signed(link[axis] as isize) >= self.grid[axis];
            let face = &self.faces[axis][usize::from(link[axis] > 0)];
            (leaves && face.rank() > 0).then_some(face)
        })
    }

    /// Fills the words of one of the slab's rows, but for the numbers of their rules.
    pub fn classify(&self, row: usize, words: &mut [u32]) -> Result<Row> {
        let [nx, ny, nz] = self.grid;
        let (y, layer) = (row % ny, row / ny);
        let z = self.shape.global(layer, nz);
        let mut near = vec![0u8; nx];
        for offset in (0..9).filter(|_| self.setup.geometry.is_some()) {
            let bodies = self.row(y, layer, offset % 3 - 1, offset / 3 - 1);
            near.iter_mut().zip(bodies).for_each(|(near, body)| *near |= body);
        }
        let (whole_row, own) =
            (self.is_at_face(1, y) || self.is_at_face(2, z), self.row(y, layer, 0, 0));
        let mut found = Row::default();
        if !whole_row && !self.is_at_face(0, 0) && near.iter().all(|&body| body == 0) {
            return Ok(found);
        }
        // Along a face whose rule is the same everywhere, a cell that is clear of bodies repeats the one before.
        let varies = |face: &Boundary| {
            matches!(face, Boundary::Velocity { velocity: Velocity::Field(_), .. })
        };
        let is_even = !(1..3).any(|axis| {
            self.is_at_face(axis, [0, y, z][axis]) && self.faces[axis].iter().any(varies)
        });
        let mut repeated: Option<(Rule, bool)> = None;
        for (x, word) in words.iter_mut().enumerate() {
            let is_clear = x > 0 && x + 1 < nx && near[x - 1] | near[x] | near[x + 1] == 0;
            if own[x] != 0 {
                *word = SOLID;
            } else if whole_row || !is_clear {
                let number = (row * nx + x) as u32;
                let mut find = || {
                    let rule = self.rule([x, y, z], layer, number, &mut found.contacts)?;
                    let is_plain = rule.is_plain();
                    Ok::<_, Error>((rule, is_plain))
                };
                let (rule, is_plain) = match &mut repeated {
                    Some(repeated) if is_clear => &*repeated,
                    none if is_clear && is_even => none.insert(find()?),
                    _ => &find()?,
                };
                *word = rule.cut;
                if !is_plain {
                    found.rules.push((number, rule.clone()));
                }
            }
        }
        Ok(found)
    }

    fn rule(
        &self,
        cell: [usize; 3],
        layer: usize,
        number: u32,
        contacts: &mut Vec<([u32; 2], u8)>,
    ) -> Result<Rule> {
        let (mut rule, earlier) = (Rule::default(), contacts.len());
        let measured = self.setup.measure_forces && self.shape.inner().contains(&layer);
        let is_inner = (0..3).all(|axis| !self.is_at_face(axis, cell[axis]));
        let mut is_settled = false;
        for (i, &c) in self.table.velocities.iter().enumerate().skip(1) {
            let crossed = if is_inner { [None; 3] } else { self.crossed(cell, c) };
            let faces = (0..3).rev().filter_map(|axis| Some((axis, crossed[axis]?)));
            if !is_inner
                && let Some((axis, face)) = faces.max_by_key(|(_, face)| face.rank())
                && !matches!(face, Boundary::Slip)
            {
                self.cut(&mut rule, cell, i, face, 0.5)?;
                // Links along the axes come first, so of two outlets the lower axis's rules.
                if let Boundary::Outlet { density, memory } = *face
                    && !rule.is_outlet()
                {
                    rule.target = density - self.table.rest_density();
                    rule.settling = 1.0 / memory.max(1) as f64;

                    rule.impedance[axis] = f64::from(c[axis]) * self.table.sound.sqrt();
                }
                continue;
            }

            // What a slip face leaves of the link.
            let kept: [i32; 3] =
                std::array::from_fn(|axis| c[axis] * i32::from(crossed[axis].is_none()));
            let body =
                self.row(cell[1], layer, kept[1], kept[2])[wrap(cell[0], kept[0], self.grid[0])];
            if body != 0 {
                let distance =
                    if kept == c && !is_settled { self.distance(body, cell, c)? } else { 0.5 };
                self.cut(&mut rule, cell, i, &self.setup.bodies[usize::from(body) - 1], distance)?;
                is_settled |= self.counting && rule.blends[i] != 0.0;
                match contacts[earlier..].iter_mut().find(|contact| contact.1 == body) {
                    Some(([_, links], _)) => *links |= 1 << i,
                    None => contacts.extend(measured.then_some(([number, 1 << i], body))),
                }
            } else if kept == [0; 3] {
                rule.cut |= 1 << i;
            } else if kept != c {
                let mirrored =
                    self.table.index_of(std::array::from_fn(|axis| 2 * kept[axis] - c[axis]));
                let asymmetric =
                    || Error::Invalid("a slip face needs a symmetric lattice".to_owned());
                let axes: usize =
                    (0..3).map(|axis| usize::from(crossed[axis].is_none()) << axis).sum();
                rule.slip |= 1 << i;
                rule.routes[i] = (8 * mirrored.ok_or_else(asymmetric)? + axes) as u32;
            }
        }
        rule.level_densities(self.table);

        Ok(rule)
    }

    fn distance(&self, body: u8, cell: [usize; 3], link: [i32; 3]) -> Result<f64> {
        let (cell, link) = (self.table.swap(cell), self.table.swap(link));
        let distance = self.setup.geometry.as_ref().map_or(0.5, |it| it.distance(body, cell, link));
        require!(
            (0.0..=1.0).contains(&distance),
            "the wall of body {body} lies {distance} along the link {link:?} from cell {cell:?}, but must \
             lie from 0 to 1"
        );
        Ok(distance)
    }

    /// Cuts link `i` by a boundary at `distance` along it.
    fn cut(
        &self,
        rule: &mut Rule,
        cell: [usize; 3],
        i: usize,
        boundary: &Boundary,
        distance: f64,
    ) -> Result<()> {
        let table = self.table;
        rule.cut |= 1 << i;
        match boundary {
            Boundary::Density(density) | Boundary::Outlet { density, .. } => {
                rule.open |= 1 << i;
                rule.densities[i] = density - table.rest_density();
                return Ok(());
            }
            Boundary::Velocity { velocity, ramp } => {
                let link = table.swap(table.velocities[i]);
                let point = along(table.swap(cell), link, distance);
                let velocity = velocity.at(point);
                table.check_vector(velocity, || format!("the boundary's velocity at {point:?}"))?;
                let speed: f64 = link.iter().zip(velocity).map(|(&c, u)| f64::from(c) * u).sum();
                rule.sources[i] =
                    -2.0 * table.sound * table.weights[i] * speed / (2.0 * distance).max(1.0);
                rule.ramp = rule.ramp.max(*ramp).max(1);
            }
            _ => {}
        }
        // Interpolation would let a scalar leak through its walls.
        if !table.scalar {
            rule.blends[i] =
                if distance < 0.5 { 1.0 - 2.0 * distance } else { 0.5 / distance - 1.0 };
        }
        Ok(())
    }
}

fn wrap(at: usize, step: i32, cells: usize) -> usize {
    match at.wrapping_add_signed(step as isize) {
        usize::MAX => cells - 1,
        moved if moved == cells => 0,
        moved => moved,
    }
}
