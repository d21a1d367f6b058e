//! The rule of a boundary cell, as `boundary/words.hbs` lays it out.

use super::table::{MAX_Q, Table};

/// The word of a solid cell.
pub(super) const SOLID: u32 = 1 << 31;
/// Marks a word whose other bits number a rule.
pub(super) const RULED: u32 = 1 << 30;

/// All that the boundaries do to one cell. Links are numbered by the population that leaves along them.
#[derive(Clone, Default)]
pub(super) struct Rule {
    /// The links along which something comes straight back.
    pub cut: u32,
    /// Those of them that see a density.
    pub open: u32,
    /// The links that are mirrored.
    pub slip: u32,
    /// For each of those, the population that arrives times 8, plus the axes along which it moves on.
    pub routes: [u32; MAX_Q],
    /// The steps until moving walls have their full speed, or 0 if the cell has none.
    pub ramp: u64,
    /// The density of each open link, beyond that at rest.
    pub densities: [f64; MAX_Q],
    /// The one of those that the kernels keep for the cell: its outlet's, if it has one.
    pub target: f64,
    /// The share of the way to that density that an outlet goes in a step.
    pub settling: f64,
    /// The rise of an outlet's density with each component of the momentum.
    pub impedance: [f64; 3],
    /// What a moving wall adds along each link.
    pub sources: [f64; MAX_Q],
    /// The interpolation along each link.
    pub blends: [f64; MAX_Q],
}

impl Rule {
    /// Gives the cell one density, and makes up for open links that see another by sources.
    pub fn level_densities(&mut self, table: &Table) {
        if self.open != 0 && !self.is_outlet() {
            self.target = self.densities[self.open.trailing_zeros() as usize];
        }
        for i in (0..table.q()).filter(|i| self.open >> i & 1 != 0) {
            self.sources[i] = 2.0 * table.weights[i] * (self.densities[i] - self.target);
        }
    }

    pub fn is_moving(&self) -> bool {
        self.ramp > 0 || self.sources.iter().any(|&source| source != 0.0)
    }

    pub fn is_curved(&self) -> bool {
        self.blends.iter().any(|&blend| blend != 0.0)
    }

    /// Whether the mask of cut links says it all.
    pub fn is_plain(&self) -> bool {
        self.open | self.slip == 0 && !self.is_moving() && !self.is_curved()
    }

    /// An outlet cell has a density that changes, so it cannot share its rule.
    pub fn is_outlet(&self) -> bool {
        self.settling > 0.0
    }

    /// Its integers and its numbers, with densities in the kernels' `unit`.
    pub fn encode(&self, table: &Table, unit: f64) -> (Vec<u32>, Vec<f64>) {
        let kinds = [self.is_moving(), self.open != 0, self.slip != 0, self.is_curved()];
        let kinds = kinds.iter().rev().fold(0, |bits, &kind| bits << 1 | u32::from(kind));
        let integers =
            [&[self.cut, self.open, self.slip, kinds], &self.routes[..table.q()]].concat();
        let mut numbers = vec![1.0 / self.ramp.max(1) as f64, unit * self.target, self.settling];
        numbers.extend(self.impedance);
        numbers.extend(self.sources[..table.q()].iter().map(|source| unit * source));
        numbers.extend(&self.blends[..table.q()]);
        (integers, numbers)
    }
}
