//! A band's rows on the device, for the Galerkin product.

use crate::kernels::sparse::multiply::Accumulate;
use crate::sparse::{Csr, Pattern, Planned, Planner, Rows, Terms};
use crate::{Buffer, Device, Real, Result};

/// Compressed rows on the device, as the sparse product takes them.
pub(super) struct Plain<T> {
    pub planned: Planned,
    pub values: Buffer<T>,
}

impl<T: Real> Plain<T> {
    pub fn upload(device: &Device, csr: &Csr<T>) -> Result<Self> {
        let (row_start, columns) = (device.upload(csr.row_start())?, device.upload(csr.columns())?);
        // SAFETY: a `Csr` is valid and sorted.
        let pattern = unsafe { Pattern::new(csr.cols(), row_start, columns) }.into();
        let planned = Planned { pattern, longest: longest_row(csr) };
        Ok(Self { planned, values: device.upload(csr.values())? })
    }

    pub fn download(self) -> Result<Csr<T>> {
        let pattern = &self.planned.pattern;
        let (row_start, columns) = (pattern.row_start().to_vec()?, pattern.columns().to_vec()?);
        // SAFETY: a `Pattern` is valid and sorted, and each of its entries has a value.
        Ok(unsafe { Csr::from_sorted(pattern.cols(), (row_start, columns, self.values.to_vec()?)) })
    }

    pub fn times(&self, right: Self, planner: &mut Planner) -> Result<Self> {
        let (device, left) = (self.values.device(), Rows::from(&self.planned));
        let planned = planner.product(left, (&right.planned).into())?;
        let (mut values, kernel) =
            (device.zeros(planned.pattern.entries())?, Accumulate::<T, T, T>::load(device)?);
        let terms = Terms::all(left, &right.planned.pattern, &planned);
        // SAFETY: the product was planned from these patterns, and all the values are there.
        unsafe { terms.sum(&kernel, &self.values, &right.values, &mut values) }?;
        Ok(Self { planned, values })
    }
}

pub(super) fn longest_row<T: Real>(csr: &Csr<T>) -> u32 {
    csr.row_start().windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
}
