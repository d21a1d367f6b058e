//! Several dot products in one pass.

use super::lazy::width;
use super::{AT_ONCE, RESULTS, Vectors, Workspace};
use crate::kernels::vector::reduce::{self, DotsArgs};
use crate::{Buffer, Error, Readable, Real, Result, ViewMut, Writable};

const WIDTH: u32 = 512;

/// Dot products that have yet to run: [`get`](Self::get) or [`read`](Self::read) their results, or
/// [`store`](Self::store) them.
#[must_use = "nothing runs until `get`, `read` or `store`"]
pub struct Dots<'a, T: Real> {
    vectors: &'a Vectors<T>,
    x: &'a dyn Readable<T>,
    others: &'a [&'a dyn Readable<T>],
}

impl<T: Real> Vectors<T> {
    /// The dot product of `x` with each of `others`, in one pass for each eight of them.
    pub fn dots<'a>(
        &'a self,
        x: &'a dyn Readable<T>,
        others: &'a [&'a dyn Readable<T>],
    ) -> Dots<'a, T> {
        Dots { vectors: self, x, others }
    }
}

impl<T: Real> Dots<'_, T> {
    /// Runs them, waits, and gives the results.
    pub fn get(self) -> Result<Vec<T>> {
        let mut results = vec![T::ZERO; self.others.len()];
        self.read(&mut results)?;
        Ok(results)
    }

    /// Runs them, waits, and puts the results into a slice with one element for each.
    pub fn read(self, to: &mut [T]) -> Result<()> {
        self.check(to.len())?;
        let Workspace { partials, results } = &mut *self.vectors.workspace();
        for (others, to) in self.others.chunks(RESULTS).zip(to.chunks_mut(RESULTS)) {
            let mut results = results.slice_mut(..to.len())?;
            self.launch(others, &mut results, partials)?;
            results.read(to)?;
        }
        Ok(())
    }

    /// Queues them, with the results going to a buffer or view with one element for each.
    pub fn store(self, results: &mut dyn Writable<T>) -> Result<()> {
        let mut results = results.view_mut();
        self.check(results.len())?;
        self.launch(self.others, &mut results, &mut self.vectors.workspace().partials)
    }

    fn check(&self, room: usize) -> Result<()> {
        let count = self.others.len();
        if room != count {
            return Err(Error::Invalid(format!(
                "`dots` has {count} results, but their destination has {room} elements"
            )));
        }
        self.vectors.check_each("dots", self.x.view().len(), self.others.iter().copied())
    }

    fn launch(
        &self,
        others: &[&dyn Readable<T>],
        results: &mut ViewMut<'_, T>,
        workspace: &mut Buffer<u64>,
    ) -> Result<()> {
        let dots = self.vectors.dots.get(|| reduce::Dots::load(self.vectors.device()))?;
        let width = width(dots.kernel(), WIDTH);
        for (first, y) in (0..).step_by(AT_ONCE).zip(others.chunks(AT_ONCE)) {
            let result = &mut results.slice_mut(first..first + y.len())?;
            dots.launch(DotsArgs { x: self.x, y, result, workspace, width })?;
        }
        Ok(())
    }
}
