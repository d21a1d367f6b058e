//! A lattice's table, as the kernels have it.

use super::{Setup, Storage, require};
use crate::device::{Arguments, Kernel};
use crate::{Device, Result};

/// The most populations: every neighbour in a cube of three cells.
pub(super) const MAX_Q: usize = 27;

/// Velocities are in the kernels' axes, where a planar lattice lies along x and z.
#[derive(Clone, Debug)]
pub(super) struct Table {
    pub velocities: Vec<[i32; 3]>,
    pub weights: Vec<f64>,
    /// One over the squared speed of sound.
    pub sound: f64,
    pub planar: bool,
    pub scalar: bool,
}

impl Table {
    /// Asks the device, so that each table is written once, in its spec.
    pub fn read(device: &Device, setup: &Setup) -> Result<Self> {
        let name = setup.lattice.name();
        let describe = Kernel::load(device, setup.kernels.describe, &[name], &Arguments::new())?;
        let mut buffer = device.zeros::<i32>(128)?;
        // SAFETY: the kernel takes one buffer of `i32`, whose length is checked.
        unsafe { describe.launch(Arguments::new().write(&mut buffer))? };
        let numbers = buffer.to_vec()?;
        let [q, planar, scalar, sound, total] = std::array::from_fn(|index| numbers[index]);
        let rows = || numbers[5..].chunks(4).take(q as usize);
        let table = Self {
            velocities: rows().map(|row| [row[0], row[1], row[2]]).collect(),
            weights: rows().map(|row| f64::from(row[3]) / f64::from(total)).collect(),
            sound: f64::from(sound),
            planar: planar != 0,
            scalar: scalar != 0,
        };
        table.check(name)?;
        Ok(table)
    }

    /// Refuses a table that would stream out of bounds, or give other physics than it claims.
    fn check(&self, name: &str) -> Result<()> {
        for (i, c) in self.velocities.iter().enumerate() {
            require!(
                c.iter().all(|part| part.abs() <= 1) && self.index_of(*c) == Some(i),
                "in the lattice {name}, the velocity {:?} is repeated, or passes a neighbour",
                self.swap(*c)
            );
        }
        let moment = |axes: &[usize]| -> f64 {
            let term = |c: &[i32; 3]| f64::from(axes.iter().map(|&axis| c[axis]).product::<i32>());
            self.velocities.iter().zip(&self.weights).map(|(c, weight)| weight * term(c)).sum()
        };
        let is = |axes: &[usize], wanted: f64| (moment(axes) - wanted).abs() < 1e-12;
        require!(is(&[], 1.0), "the weights of the lattice {name} do not add up to `total`");
        let axes: &[usize] = if self.planar { &[0, 2] } else { &[0, 1, 2] };
        for (&a, &b) in axes.iter().flat_map(|a| axes.iter().map(move |b| (a, b))) {
            let (second, fourth) = if a == b { (1.0, 3.0) } else { (0.0, 1.0) };
            require!(
                is(&[a, b], second / self.sound)
                    && (self.scalar || is(&[a, a, b, b], fourth / self.sound.powi(2))),
                "the lattice {name} is not isotropic with `sound` = {}",
                self.sound
            );
        }
        Ok(())
    }

    pub fn q(&self) -> usize {
        self.velocities.len()
    }

    pub fn dimensions(&self) -> usize {
        3 - usize::from(self.planar)
    }

    pub fn moments(&self) -> usize {
        if self.planar { 6 } else { 10 }
    }

    /// The populations that move across the last axis.
    pub fn lateral(&self) -> usize {
        self.velocities.iter().filter(|c| c[..2] != [0, 0]).count()
    }

    pub fn index_of(&self, velocity: [i32; 3]) -> Option<usize> {
        self.velocities.iter().position(|&c| c == velocity)
    }

    pub fn opposite(i: usize) -> usize {
        if i == 0 { 0 } else { ((i - 1) ^ 1) + 1 }
    }

    /// From the user's axes to the kernels', or back.
    pub fn swap<T>(&self, mut vector: [T; 3]) -> [T; 3] {
        if self.planar {
            vector.swap(1, 2);
        }
        vector
    }

    /// The density from which populations are counted.
    pub fn rest_density(&self) -> f64 {
        if self.scalar { 0.0 } else { 1.0 }
    }

    /// The number that stands for a density of 1 in the kernels.
    pub fn unit(&self, storage: Storage) -> f64 {
        if storage == Storage::F16 && !self.scalar { 32768.0 } else { 1.0 }
    }

    /// Refuses a velocity or an acceleration, in the user's axes, that the lattice cannot carry.
    pub fn check_vector(&self, vector: [f64; 3], what: impl Fn() -> String) -> Result<()> {
        let limit = self.sound.recip();
        require!(
            vector.iter().map(|part| part * part).sum::<f64>() < limit,
            "{} is {vector:?}, but must be finite and below the speed of sound, {:.3}",
            what(),
            limit.sqrt()
        );
        require!(
            !self.planar || vector[2] == 0.0,
            "{} is {vector:?}, but the lattice has no z",
            what()
        );
        Ok(())
    }

    pub fn check_density(&self, density: f64, place: impl Fn() -> String) -> Result<()> {
        require!(
            density.is_finite() && (self.scalar || density > 0.0),
            "the density of {} is {density}, but must be finite{}",
            place(),
            if self.scalar { "" } else { " and above 0" }
        );
        Ok(())
    }
}
