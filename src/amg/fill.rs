//! Giving a level its values and its smoother's weights.

use std::ops::Range;

use super::level::{Level, WEAK_LENGTH};
use super::scaling::Scale;
use crate::kernels::amg::scale::{InverseRoots, InverseRootsArgs, Store, StoreArgs};
use crate::kernels::amg::strength::{Relieve, RelieveArgs};
use crate::sparse::Rows;
use crate::{Buffer, Device, Readable, Real, Result, Writable};

pub(super) struct Filler<T: Real, H: Real> {
    inverse_roots: InverseRoots<T, H>,
    store: Store<T, H>,
    findings: Buffer<u32>,
    no_values: Buffer<H>,
}

/// What has been seen in the stored values.
pub(super) struct Findings {
    /// The first row with a number that is not finite.
    pub fault: Option<u32>,
    /// Whether the finest level is symmetric, to about 1e-4 of its diagonal.
    pub symmetric: bool,
}

impl<T: Real, H: Real> Filler<T, H> {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            inverse_roots: InverseRoots::load(device)?,
            store: Store::load(device)?,
            findings: device.filled(2, u32::MAX)?,
            no_values: device.zeros(0)?,
        })
    }

    /// Sets `level.x` from the diagonal, where an entry of at most `noise` counts as none.
    ///
    /// # Safety
    /// With exponents, `given` is the diagonal and they have one for each row. Else it is all the values.
    pub unsafe fn roots(
        &self,
        level: &mut Level<H>,
        given: &dyn Readable<T>,
        Scale { exponents, factor }: Scale<'_, T>,
        noise: f64,
    ) -> Result<()> {
        let pattern = level.matrix.pattern();
        let args = InverseRootsArgs {
            rows: pattern.rows() as u32,
            row_start: pattern.row_start(),
            columns: pattern.columns(),
            given,
            exponents,
            factor,
            noise: T::from_f64(noise),
            roots: &mut level.x,
        };
        // SAFETY: the pattern is valid, and the caller vouches for the rest.
        unsafe { self.inverse_roots.launch(args) }
    }

    /// Scales `given` in place. If it `weighs`, it sets the weights and `level.y` of these rows, and
    /// their values unless the level is sliced.
    ///
    /// # Safety
    /// The rows exist, `given` has their values, and there is an exponent for each row or for none.
    pub unsafe fn store(
        &mut self,
        level: &mut Level<H>,
        rows: Range<u32>,
        given: &mut dyn Writable<T>,
        Scale { exponents, factor }: Scale<'_, T>,
        weighs: bool,
    ) -> Result<()> {
        if !weighs && exponents.is_empty() {
            return Ok(());
        }
        let planned = &level.matrix.planned;
        let args = StoreArgs {
            rows: planned.pattern.rows() as u32,
            row_start: planned.pattern.row_start(),
            columns: planned.pattern.columns(),
            first_row: rows.start,
            count: rows.len() as u32,
            weighs: weighs.into(),
            given,
            exponents,
            factor,
            roots: &level.x,
            jacobi: level.jacobi,
            weak_length: level.hub_length.max(WEAK_LENGTH),
            values: level.matrix.matrix.values_in_rows_mut().unwrap_or(&mut self.no_values),
            weights: &mut level.weights,
            strongest: &mut level.y,
            findings: &mut self.findings,
            lanes: Rows::from(planned).balanced_lanes(4),
        };
        // SAFETY: the pattern is valid and square, and the caller vouches for the rest.
        unsafe { self.store.launch(args) }
    }

    pub fn forget(&mut self) -> Result<()> {
        self.findings.fill(u32::MAX)
    }

    /// Waits for the device.
    pub fn findings(&self) -> Result<Findings> {
        let mut words = [0; 2];
        self.findings.read(&mut words)?;
        let fault = (words[0] != u32::MAX).then_some(words[0]);
        Ok(Findings { fault, symmetric: words[1] == u32::MAX })
    }
}

/// Raises the weights of a nonsymmetric level that has just been filled. A sliced one keeps its own.
pub(super) fn relieve<H: Real>(level: &mut Level<H>) -> Result<()> {
    let Some(values) = level.matrix.matrix.values_in_rows() else { return Ok(()) };
    let pattern = level.matrix.pattern();
    let args = RelieveArgs {
        rows: pattern.rows() as u32,
        row_start: pattern.row_start(),
        columns: pattern.columns(),
        values,
        roots: &level.x,
        jacobi: level.jacobi,
        weights: &mut level.weights,
        lanes: level.matrix.rows().balanced_lanes(4),
    };
    // SAFETY: the pattern is valid and square.
    unsafe { Relieve::load(pattern.device())?.launch(args) }
}
