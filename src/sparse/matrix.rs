//! A sparse matrix on a device.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::csr::{check_lengths, check_pattern, narrow};
use super::layout::{Kind, Layout, layout_args};
use super::precise::Precise;
use super::triplets::by_row;
use super::{Csr, Format, Index, Pattern, Product, Shape, Stamp};
use crate::kernels::sparse::apply;
use crate::kernels::sparse::entries::{Load, LoadArgs, Order, Store, StoreArgs};
use crate::kernels::sparse::values::{Diagonal, DiagonalArgs};
use crate::sync::lock;
use crate::vector::Lazy;
use crate::{Buffer, Device, Element, Error, Readable, Real, Result, View, Writable};

/// The state in which `store_shared.hbs` starts.
const NOT_SYMMETRIC: [u32; 7] = [1, 0, 1, 0, 0, 0, 0];

/// A sparse matrix on a device. Its pattern is checked once and then fixed; its values can change.
///
/// ```
/// use kernelsmith::sparse::{Format, Matrix};
///
/// let device = kernelsmith::Device::best()?;
/// let triplets = [(1, 0, 3.0f32), (0, 1, 2.0), (1, 0, 1.0)];
/// let mut a = Matrix::from_triplets(&device, 2, 2, &triplets, Format::Auto)?;
/// a.set_values(&device.upload(&[5.0, 7.0, 1.0])?)?; // in the order of the triplets
/// let mut y = device.zeros(2)?;
/// a.multiply(&device.upload(&[1.0, 10.0])?, &mut y)?;
/// assert_eq!(y.to_vec()?, [70.0, 6.0]);
/// # Ok::<(), kernelsmith::Error>(())
/// ```
pub struct Matrix<T: Real> {
    layout: Arc<Layout>,
    values: Buffer<T>,
    /// With shared offsets, the first two words are zero while the values are symmetric.
    asymmetry: Buffer<u32>,
    stamp: Stamp,
    /// Changes with the values. It is `None` once a sequence can change them unseen.
    version: Option<Stamp>,
    product: Mutex<Option<Product<T>>>,
    store: Store<T>,

    diagonal: Lazy<Diagonal<T>>,
    precise: Precise<T>,
}

impl<T: Real> Matrix<T> {
    /// Uploads a matrix, in the format that suits it.
    pub fn new(device: &Device, csr: &Csr<T>) -> Result<Self> {
        Self::with_format(device, csr, Format::Auto)
    }

    /// Uploads a matrix in this format.
    pub fn with_format(device: &Device, csr: &Csr<T>, format: Format) -> Result<Self> {
        let (row_start, columns) = (device.upload(csr.row_start())?, device.upload(csr.columns())?);
        // SAFETY: a `Csr` is valid and sorted, and these are its row starts.
        let layout = unsafe {
            Layout::with_row_start(
                Pattern::new(csr.cols(), row_start, columns),
                csr.row_start(),
                format,
            )
        }?;
        Self::adopt(layout, device.upload(csr.values())?)
    }

    /// As [`with_format`](Self::with_format), but frees each of the host's arrays once it is uploaded. On
    /// a device that shares the host's memory, that lowers the peak by up to the size of `csr`.
    pub fn from_csr(device: &Device, csr: Csr<T>, format: Format) -> Result<Self> {
        fn hand_over<E: Element>(device: &Device, array: Vec<E>) -> Result<Buffer<E>> {
            device.upload(&array)
        }
        let (cols, (row_start, columns, values)) = (csr.cols(), csr.into_vecs());
        let (row_start, columns) = (hand_over(device, row_start)?, hand_over(device, columns)?);
        // SAFETY: a `Csr` is valid and sorted.
        let pattern = unsafe { Pattern::new(cols, row_start, columns) };
        Self::from_pattern(pattern, hand_over(device, values)?, format)
    }

    /// As [`Csr::from_triplets`], but [`set_values`](Self::set_values) keeps to the triplets' order.
    pub fn from_triplets<I: Index>(
        device: &Device,
        rows: usize,
        cols: usize,
        triplets: &[(I, I, T)],
        format: Format,
    ) -> Result<Self> {
        let grouped = by_row(rows, cols, &[triplets], |position, _| position as u32)?;
        // SAFETY: `by_row` has checked the triplets, and gives each position once.
        let pattern = unsafe { Pattern::sorted(device, cols, grouped) }?;
        let values: Vec<T> = triplets.iter().map(|triplet| triplet.2).collect();
        Self::from_pattern(pattern, device.upload(&values)?, format)
    }

    /// As [`Csr::from_slices`], but [`set_values`](Self::set_values) keeps to the order of `values`.
    pub fn from_slices<I: Index, J: Index>(
        device: &Device,
        rows: usize,
        cols: usize,
        row_start: &[I],
        columns: &[J],
        values: &[T],
        format: Format,
    ) -> Result<Self> {
        check_lengths(rows, cols, [row_start.len(), columns.len(), values.len()])?;
        let (starts, indices) = (narrow(row_start), narrow(columns));
        check_pattern(cols, (&starts, row_start), (&indices, columns))?;
        // SAFETY: checked above.
        let pattern = unsafe { Pattern::sorted_rows(device, cols, starts, indices) }?;
        Self::from_pattern(pattern, device.upload(values)?, format)
    }

    /// As [`from_slices`](Self::from_slices), from buffers, which are copied. Rows whose columns ascend
    /// never leave the device; others are sorted on the host, once.
    pub fn from_buffers(
        rows: usize,
        cols: usize,
        row_start: &dyn Readable<u32>,
        columns: &dyn Readable<u32>,
        values: &dyn Readable<T>,
        format: Format,
    ) -> Result<Self> {
        let pattern = Pattern::from_device(rows, cols, row_start.view(), columns.view())?;
        Self::from_layout(Arc::new(Layout::new(pattern, format)?), values)
    }

    /// Takes over `values` where the layout keeps their order. No sequence may write them.
    pub(crate) fn from_pattern(
        pattern: impl Into<Arc<Pattern>>,
        values: Buffer<T>,
        format: Format,
    ) -> Result<Self> {
        Self::adopt(Layout::new(pattern, format)?, values)
    }

    fn adopt(layout: Layout, values: Buffer<T>) -> Result<Self> {
        let layout = Arc::new(layout);
        let in_order = layout.order() == Order::Rows && layout.pattern.origins().is_none();
        match in_order && values.len() == layout.plan.slots {
            true => Self::assemble(layout, values),
            false => Self::from_layout(layout, &values),
        }
    }

    /// Another matrix with this pattern and format, which it shares, and these values in the order of
    /// [`set_values`](Self::set_values). They may have another precision.
    pub fn with_values<U: Real>(&self, values: &dyn Readable<U>) -> Result<Matrix<U>> {
        Matrix::from_layout(Arc::clone(&self.layout), values)
    }

    fn from_layout(layout: Arc<Layout>, values: &dyn Readable<T>) -> Result<Self> {
        let (device, slots) = (layout.pattern.device(), layout.plan.slots);
        let storage = match layout.order() {
            Order::Padded => device.zeros(slots)?,
            // SAFETY: `set_values` writes each place that is ever read.
            _ => unsafe { device.uninitialized(slots) }?,
        };
        let mut matrix = Self::assemble(layout, storage)?;
        matrix.set_values(values)?;
        Ok(matrix)
    }

    pub(super) fn assemble(layout: Arc<Layout>, values: Buffer<T>) -> Result<Self> {
        let device = layout.pattern.device();
        Ok(Self {
            values,
            asymmetry: device.upload(&NOT_SYMMETRIC)?,
            stamp: Stamp::new(),
            version: Some(Stamp::new()),
            product: Mutex::new(None),
            store: Store::load(device, layout.order())?,

            diagonal: Lazy::default(),
            precise: Precise::new(),
            layout,
        })
    }

    /// Queues a change of all values. They come in the order in which the constructor got them, with
    /// the duplicates that it had. Nothing is allocated, and the call can be [recorded](Device::record).
    pub fn set_values(&mut self, values: &dyn Readable<T>) -> Result<()> {
        self.store_values(values, true)
    }

    /// As [`set_values`](Self::set_values), or else in the order of [`columns`](Self::columns).
    pub(crate) fn store_values(&mut self, source: &dyn Readable<T>, callers: bool) -> Result<()> {
        let (layout, pattern) = (&*self.layout, &self.layout.pattern);
        let (device, origins) = (pattern.device(), pattern.origins().filter(|_| callers));
        let wanted = origins.map_or(pattern.entries(), |origins| origins.positions.len());
        self.check_vector("the buffer of values", source.view(), wanted)?;
        self.version = self.version.filter(|_| !device.is_recording()).map(|_| Stamp::new());

        let start = origins.and_then(|origins| origins.start.as_ref());
        let work = match layout.order() {
            Order::Rows => pattern.entries(),
            // More rows at once would push each other's values out of the caches.
            _ if device.info().gpu => pattern.rows().min(Shape::capacity(device) / 4 * 3),
            _ => pattern.rows(),
        };
        for second_pass in 0..=u32::from(self.shares_offsets()) {
            let args = layout_args!(StoreArgs {
                layout,
                source,
                mapping: u32::from(origins.is_some()) + u32::from(start.is_some()),
                origins: origins.map_or(&layout.nothing, |origins| &origins.positions),
                origin_start: start.unwrap_or(&layout.nothing),
                values: &mut self.values,
                asymmetry: &mut self.asymmetry,
                second_pass,
                work: work as u32
            });
            // SAFETY: the layout is valid, and `source` has an element for each origin.
            unsafe { self.store.launch(args) }?;
        }
        Ok(())
    }

    /// Queues `y = A x`.
    pub fn multiply(&self, x: &dyn Readable<T>, y: &mut dyn Writable<T>) -> Result<()> {
        self.check_vector("the result", y.view(), self.rows())?;
        let load = || Product::new(self, apply::Product::<T>::DEFINITION, &[]);
        let (mut kept, mut own) = (lock(&self.product), None);
        // A replay takes no lock, so it must not share the sums of long rows.
        let apart = self.layout.plan.ranges.is_some() && self.device().is_recording();
        let product = match if apart { &mut own } else { &mut *kept } {
            Some(product) => product,
            empty => empty.insert(load()?.with_spare_groups()),
        };
        // SAFETY: the epilogue writes only `y[row]`, and the launch checks that length.
        unsafe { product.launch(Some(self), x, |args| _ = args.write(y)) }
    }

    /// Queues `r = b - A x`, as if computed in twice the precision and then rounded. It is slower than
    /// a product, but right even where the terms cancel.
    pub fn precise_residual(
        &self,
        x: &dyn Readable<T>,
        b: &dyn Readable<T>,
        r: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.check_vector("x", x.view(), self.cols())?;
        // SAFETY: `x` was checked above.
        unsafe { self.precise.queue(&self.layout, self.storage(), (x, b), r) }
    }

    /// Queues a copy of the diagonal, with an element for each row. A missing entry is zero.
    pub fn diagonal(&self, output: &mut dyn Writable<T>) -> Result<()> {
        self.check_vector("the diagonal", output.view(), self.rows())?;
        let (places, values) = self.diagonal_places()?;
        let diagonal = self.diagonal.get(|| Diagonal::load(self.device()))?;
        // SAFETY: the places come from the layout.
        unsafe { diagonal.launch(DiagonalArgs { places, values, output }) }
    }

    /// The place of each row's diagonal entry, or `u32::MAX`, and the values among which that is.
    pub(crate) fn diagonal_places(&self) -> Result<(&Buffer<u32>, &Buffer<T>)> {
        Ok((self.layout.diagonal_places()?, &self.values))
    }

    /// Queues a copy of the values, in the order of [`columns`](Self::columns).
    pub fn read_values(&self, output: &mut dyn Writable<T>) -> Result<()> {
        self.check_vector("the buffer of values", output.view(), self.entries())?;
        let (layout, (values, asymmetry)) = (&self.layout, self.storage());
        if layout.order() == Order::Rows {
            return output.view_mut().copy_from(values);
        }
        let (first_row, end_row) = (0, layout.rows());
        let args = layout_args!(LoadArgs { layout, first_row, end_row, values, asymmetry, output });
        // SAFETY: the layout is valid, and `output` has an element for each entry.
        unsafe { Load::load(self.device(), layout.order())?.launch(args) }
    }

    /// Waits for queued work, and copies the matrix to the host.
    pub fn to_csr(&self) -> Result<Csr<T>> {
        let mut values = self.device().zeros(self.entries())?;
        self.read_values(&mut values)?;
        let (row_start, columns) = (self.row_start().to_vec()?, self.columns().to_vec()?);
        Csr::from_vecs(self.rows(), self.cols(), row_start, columns, values.to_vec()?)
    }

    /// Where each row starts among [`columns`](Self::columns), and then their number.
    pub fn row_start(&self) -> &Buffer<u32> {
        self.layout.pattern.row_start()
    }

    /// The column of each entry. They ascend within a row, and none comes twice.
    pub fn columns(&self) -> &Buffer<u32> {
        self.layout.pattern.columns()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.layout.pattern.device()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.layout.pattern.rows()
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.layout.pattern.cols()
    }

    /// The number of entries, with duplicates counted once.
    pub fn entries(&self) -> usize {
        self.layout.pattern.entries()
    }

    /// The format that it has: never `Auto`.
    pub fn format(&self) -> Format {
        self.layout.format
    }

    /// The format in words, with what it does for this matrix. This waits for queued work.
    pub fn describe_format(&self) -> Result<String> {
        let (format, width) = (self.format(), self.layout.plan.width);
        Ok(match self.layout.plan.kind {
            Kind::Csr if width > 0 => format!("{format}, {} lanes to a row", 1 << width),
            Kind::Ell | Kind::Hyb if width > 0 => format!("{format}, {width} wide"),
            Kind::Shared if self.asymmetry.to_vec()?[..2] == [0, 0] => {
                format!("{format}, shared offsets, symmetric")
            }
            Kind::Shared => format!("{format}, shared offsets"),
            _ => format.to_string(),
        })
    }

    /// Tells this matrix from all others, whatever its values.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// Tells these values from earlier ones, where that is possible.
    #[cfg_attr(not(feature = "krylov"), expect(dead_code))]
    pub(crate) fn version(&self) -> Option<Stamp> {
        self.version
    }

    /// Whether it has the layout `shared`.
    pub(crate) fn shares_offsets(&self) -> bool {
        self.layout.order() == Order::Shared
    }

    pub(super) fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    pub(super) fn storage(&self) -> (&Buffer<T>, &Buffer<u32>) {
        (&self.values, &self.asymmetry)
    }

    #[cfg(feature = "amg")]
    pub(super) fn storage_mut(&mut self) -> (&mut Buffer<T>, &mut Buffer<u32>) {
        self.version = None;
        (&mut self.values, &mut self.asymmetry)
    }

    fn check_vector(&self, name: &str, vector: View<'_, T>, len: usize) -> Result<()> {
        check_vector(self.device(), name, vector, len)
    }
}

/// Refuses a vector of another length, or on another device.
pub(crate) fn check_vector<T: Real>(
    device: &Device,
    name: &str,
    vector: View<'_, T>,
    len: usize,
) -> Result<()> {
    let problem = if vector.device() != device {
        format!("is on {}, but the matrix is on another device, {device}", vector.device())
    } else if vector.len() != len {
        format!("has {} elements, but the matrix needs {len}", vector.len())
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("{name} {problem}")))
}

impl<T: Real> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, cols, entries) = (self.rows(), self.cols(), self.entries());
        let (format, device) = (self.format(), self.device());
        write!(f, "Matrix<{}>({rows} x {cols}, {entries} entries, {format}) on {device}", T::NAME)
    }
}
