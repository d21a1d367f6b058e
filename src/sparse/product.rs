//! Launching a kernel that includes `kernel-specs/sparse/product.toml`.

use std::sync::Arc;

use super::layout::{Kind, Layout};
use super::shape::ITEMS_PER_UNIT;
use super::{Matrix, Shape, load_shaped};
use crate::device::definition::Definition;
use crate::device::{Arguments, Kernel};
use crate::kernels::sparse::long_rows::{LongRows, LongRowsArgs, LongRowsConstants};
use crate::{BackendKind, Buffer, Device, Error, MAX_STRIDED_GROUPS, Readable, Real, Result};

/// The sparse product with one epilogue, for the matrices of one layout.
pub(crate) struct Product<T: Real> {
    kernel: Kernel,
    work: u32,
    rows: u32,
    width: u32,
    source: Source<T>,
    no_values: Buffer<T>,
}

enum Source<T: Real> {
    Stored(Arc<Layout>, Option<FirstPass<T>>),
    /// The epilogue runs alone. The buffer stands in for the layout's.
    Given(Buffer<u32>),
}

struct FirstPass<T: Real> {
    kernel: LongRows<T>,
    work: u32,
    pieces: Buffer<T>,
}

impl<T: Real> Product<T> {
    /// Loads a kernel for `matrix`, or any that shares its layout. `axes` has the values of the
    /// kernel's axes after `real` and `layout`.
    pub fn new(matrix: &Matrix<T>, definition: &'static Definition, axes: &[&str]) -> Result<Self> {
        Self::load(matrix, definition, axes, false)
    }

    /// As [`new`](Self::new), for an epilogue with so few registers that more work-items fit.
    #[cfg(feature = "amg")]
    pub fn light(matrix: &Matrix<T>, definition: &'static Definition) -> Result<Self> {
        Self::load(matrix, definition, &[], true)
    }

    fn load(
        matrix: &Matrix<T>,
        definition: &'static Definition,
        axes: &[&str],
        light: bool,
    ) -> Result<Self> {
        let (layout, device) = (matrix.layout(), matrix.device());
        let (rows, plan) = (matrix.rows(), &layout.plan);
        let own = |useful, items| match useful < Shape::capacity(device) {
            true => Shape::new(device, useful),
            false => Shape::with_items(device, useful, items, ITEMS_PER_UNIT),
        };
        let shape = match plan.kind {
            _ if !device.info().gpu => Shape::new(device, rows.max(matrix.entries() / 8)),
            Kind::Csr if light => Shape::with_items(device, rows << plan.width, 256, 1536),
            Kind::Csr => own(rows << plan.width, 512),
            Kind::Adaptive => Shape::streaming(device, plan.width as usize),
            Kind::Hyb => Shape::streaming(device, rows.div_ceil(Shape::STREAMING_ITEMS)),
            Kind::Shared => {
                // Batches of equal size, since a short one costs as much as a full one.
                let steps = plan.slots.div_ceil(rows.next_multiple_of(32).max(1)).max(1);
                Shape { batch: steps.div_ceil(steps.div_ceil(8)) as u32, ..own(rows, 256) }
            }
            // The rows of a large group find more of their columns in the cache.
            _ => own(rows, 1024),
        };
        let (kernel, items) = load::<T>(device, definition, plan.kind, axes, shape)?;
        // On `host` one work-item takes a row of any length.
        let ranges = plan.ranges.as_ref().filter(|_| device.info().backend != BackendKind::Host);
        let first_pass = ranges.map(|ranges| {
            let shape = Shape::streaming(device, ranges.len() / 3);
            let kernel = load_shaped!(LongRows, LongRowsConstants, device, shape)?;
            Ok(FirstPass { kernel, work: shape.work, pieces: device.zeros(ranges.len() / 3)? })
        });
        Ok(Self {
            kernel,
            work: shape.work,
            rows: layout.rows(),
            width: if plan.kind == Kind::Csr { plan.width.min(items.ilog2()) } else { plan.width },
            no_values: device.zeros(0)?,
            source: Source::Stored(Arc::clone(layout), first_pass.transpose()?),
        })
    }

    /// Lets a large adaptive product start as many groups as it may, which evens out their finish. That
    /// does not pay for an epilogue that leaves a sum for each group.
    pub fn with_spare_groups(mut self) -> Self {
        if let Source::Stored(layout, _) = &self.source
            && layout.plan.kind == Kind::Adaptive
            && layout.plan.width as usize > MAX_STRIDED_GROUPS
            && layout.pattern.device().info().gpu
        {
            self.work = i32::MAX as u32;
        }
        self
    }

    /// Loads the epilogue alone, for a product of `rows` elements that something else computes.
    #[cfg_attr(not(feature = "krylov"), expect(dead_code))]
    pub fn given(device: &Device, rows: usize, definition: &'static Definition) -> Result<Self> {
        let shape = Shape::new(device, rows);
        let (kernel, _) = load::<T>(device, definition, Kind::Given, &[], shape)?;
        let source = Source::Given(device.zeros(0)?);
        Ok(Self {
            kernel,
            work: shape.work,
            rows: rows as u32,
            width: 0,
            source,
            no_values: device.zeros(0)?,
        })
    }

    /// Queues the kernel. `matrix` is `None` for an epilogue alone, and `rest` adds the kernel's own
    /// arguments.
    ///
    /// # Safety
    /// The epilogue must stay in bounds with those arguments. The product itself is checked here.
    pub unsafe fn launch<'a>(
        &'a mut self,
        matrix: Option<&'a Matrix<T>>,
        x: &'a dyn Readable<T>,
        rest: impl FnOnce(&mut Arguments<'a>),
    ) -> Result<()> {
        let (len, cols) = (x.view().len(), matrix.map_or(self.rows as usize, Matrix::cols));
        if len != cols {
            return Err(Error::Invalid(format!(
                "the vector has {len} elements, but the matrix has {cols} columns"
            )));
        }
        let (mut args, no_values) = (Arguments::new(), &self.no_values);
        args.value(&self.work).value(&self.rows).value(&self.width);
        match (&mut self.source, matrix) {
            (Source::Given(none), None) => {
                let none = &*none;
                args.read(none).read(none).read(none).read(no_values).read(none).read(no_values);
            }
            (Source::Stored(own, first_pass), Some(matrix))
                if Arc::ptr_eq(own, matrix.layout()) =>
            {
                let (layout, (values, asymmetry)) = (matrix.layout(), matrix.storage());
                let [starts, asymmetry] = match matrix.shares_offsets() {
                    true => [&layout.nothing, asymmetry],
                    false => [layout.starts(), &layout.nothing],
                };
                args.read(starts).read(layout.table()).read(layout.indices());
                args.read(values).read(asymmetry);
                if let (Some(pass), Some(ranges)) = (first_pass, &layout.plan.ranges) {
                    let (work, indices, pieces) = (pass.work, layout.indices(), &mut pass.pieces);
                    let first = LongRowsArgs { work, ranges, indices, values, x, pieces };
                    // SAFETY: the layout is valid, and `x` has an element for each column.
                    unsafe { pass.kernel.launch(first) }?;
                    args.read(&pass.pieces);
                } else {
                    args.read(no_values);
                }
            }
            _ => return Err(Error::Invalid("the product was loaded for another matrix".into())),
        }
        rest(args.read(x));
        // SAFETY: the layout is valid and the kernel's own, and `x` has an element for each column.
        unsafe { self.kernel.launch(&args) }
    }
}

/// The kernel, and the work-items in its groups.
fn load<T: Real>(
    device: &Device,
    definition: &'static Definition,
    kind: Kind,
    axes: &[&str],
    shape: Shape,
) -> Result<(Kernel, u32)> {
    let values = [&[T::NAME, kind.name()], axes].concat();
    shape.fit(|shape| {
        let mut constants = Arguments::new();
        constants.value(&shape.items).value(&shape.resident).value(&shape.batch);
        let kernel = Kernel::load(device, definition, &values, &constants)?;
        Ok((kernel.max_group_size(), (kernel, shape.items)))
    })
}
