//! One bit for each cell of a window.

use super::Window;
use crate::{Error, Result};

/// Each row starts a word.
pub(super) struct Mask {
    pub window: Window,
    pub words: Vec<u32>,
}

impl Mask {
    pub fn empty(window: Window) -> Result<Self> {
        let [x, y, z] = window.each_ref().map(|range| range.len());
        let (len, mut words) = ((x.div_ceil(32) * y).saturating_mul(z), Vec::new());
        let refused = |_| {
            Error::Invalid(format!("the host has no memory for a body of {x} x {y} x {z} cells"))
        };
        words.try_reserve_exact(len).map_err(refused)?;
        words.resize(len, 0);
        Ok(Self { window, words })
    }

    pub fn row_words(&self) -> usize {
        self.window[0].len().div_ceil(32)
    }

    /// Gives the solid cells of one of the grid's rows this body's number.
    pub fn paint(&self, y: usize, z: usize, body: u8, bodies: &mut [u8]) {
        let [xs, ys, zs] = &self.window;
        if !ys.contains(&y) || !zs.contains(&z) {
            return;
        }
        let row = (z - zs.start) * ys.len() + y - ys.start;
        for (cells, &word) in
            bodies[xs.clone()].chunks_mut(32).zip(&self.words[row * self.row_words()..])
        {
            match word {
                0 => {}
                u32::MAX => cells.fill(body),
                _ => cells
                    .iter_mut()
                    .enumerate()
                    .filter(|(bit, _)| word >> bit & 1 != 0)
                    .for_each(|(_, cell)| *cell = body),
            }
        }
    }
}
