//! What the methods have in common.

use super::jacobi::Jacobi;
use super::probe::Probe;
use super::state::Scalars;
use super::{Operator, Preconditioner};
use crate::device::Arguments;
use crate::device::definition::Definition;
use crate::sparse::{DistributedMatrix, Matrix, Product, Shape};
use crate::{BackendKind, Buffer, Device, Readable, Real, Result, ViewMut, Writable};

/// One method's vectors and kernels. A cycle finds a correction `d` with `A d = r`, starting from zero.
pub(super) trait Iteration<T: Real>: Send + Sync {
    /// The vectors that are set at the start of a cycle, and read at its end.
    fn vectors(&mut self) -> Result<CycleVectors<'_, T>>;

    /// Queues the iteration with this index in its cycle. After a stop, it changes nothing.
    fn queue(&mut self, system: &mut System<'_, '_, T>, index: usize) -> Result<()>;

    /// Queues what judges the last of the `queued` iterations, and makes `d` complete. More may follow.
    fn conclude(&mut self, _system: &mut System<'_, '_, T>, _queued: usize) -> Result<()> {
        Ok(())
    }

    /// The most iterations in a cycle, if they depend on their index.
    fn restart(&self) -> Option<usize> {
        None
    }
}

/// A method that lacks one of these has it empty.
pub(super) struct CycleVectors<'a, T> {
    pub r: ViewMut<'a, T>,
    pub d: ViewMut<'a, T>,
    /// The first vector that the operator acts on, if that is not `r`.
    pub p: ViewMut<'a, T>,
    pub shadow: ViewMut<'a, T>,
    pub best: ViewMut<'a, T>,
}

/// The operator, the preconditioner, and what a solver has whatever its method.
pub(super) struct System<'a, 'b, T: Real> {
    pub a: &'a dyn Operator<T>,
    pub m: Option<&'a mut (dyn Preconditioner<T> + 'b)>,
    pub scalars: &'a mut Scalars<T>,
    pub jacobi: &'a mut Jacobi<T>,
    pub probe: &'a mut Probe<T>,
}

impl<T: Real> System<'_, '_, T> {
    /// Queues `z = M r`, if there is a custom preconditioner.
    pub fn precondition(&mut self, r: &dyn Readable<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.m.as_mut().map_or(Ok(()), |m| m.apply(r, z))
    }
}

/// What a method is built for.
#[derive(Clone, Copy)]
pub(super) struct Setup<'a, T: Real> {
    pub a: &'a dyn Operator<T>,
    pub jacobi: bool,
    pub custom: bool,
    pub null_space: bool,
}

impl<T: Real> Setup<'_, T> {
    pub fn device(&self) -> &Device {
        self.a.device()
    }

    /// The shape of a kernel that works on whole vectors.
    pub fn shape(&self) -> Shape {
        Shape::new(self.device(), self.a.rows())
    }

    pub fn vector(&self) -> Result<Buffer<T>> {
        self.vector_if(true)
    }

    /// A vector of zeros, or an empty one.
    pub fn vector_if(&self, wanted: bool) -> Result<Buffer<T>> {
        self.device().zeros(if wanted { self.a.rows() } else { 0 })
    }
}

/// `y = A x` with a method's dot products: one kernel for a matrix, else the operator and then those.
pub(super) struct Fused<T: Real> {
    product: Product<T>,
    stored: bool,
    centers: bool,
    /// The start and the length of the rows that need nothing from other ranks.
    inner: [u32; 2],
}

impl<T: Real> Fused<T> {
    /// With `centers`, the mean of the product is removed before the dot products.
    pub fn new(a: &dyn Operator<T>, kernel: &'static Definition, centers: bool) -> Result<Self> {
        let matrix = stored(a).filter(|_| !centers);
        let product = match matrix {
            Some(matrix) => Product::new(matrix, kernel, &[])?,
            None => Product::given(a.device(), a.rows(), kernel)?,
        };
        Ok(Self { product, stored: matrix.is_some(), centers, inner: [0, u32::MAX] })
    }

    /// `rest` is given Jacobi's weights, and adds the arguments after `y`. The sums are still this rank's own.
    pub fn queue<'a>(
        &'a mut self,
        system: &'a mut System<'_, '_, T>,
        x: &'a dyn Readable<T>,
        y: &'a mut dyn Writable<T>,
        rest: impl FnOnce(&mut Arguments<'a>, &'a Buffer<T>),
    ) -> Result<()> {
        if !self.stored {
            system.a.apply(x, y)?;
        } else if let Some(shared) = system.a.distributed() {
            self.inner = shared.start_product(x, y)?;
        }
        if self.centers {
            system.probe.center(y)?;
        }
        let (matrix, scalars) = (stored(system.a).filter(|_| self.stored), &mut system.scalars.0);
        let ([start, len], weights) = (&self.inner, &system.jacobi.weights);
        // SAFETY: each epilogue of `products.toml` touches its own row of vectors whose lengths the
        // launch checks.
        unsafe {
            self.product.launch(matrix, x, |args| {
                rest(args.write(scalars).write(y).value(start).value(len), weights)
            })
        }
    }
}

/// The matrix into whose product the dot products are fused. Across ranks that must wait for the halo,
/// which pays on `host`; a GPU does better to multiply meanwhile.
fn stored<T: Real>(a: &dyn Operator<T>) -> Option<&Matrix<T>> {
    let shared = a.distributed().filter(|_| a.device().info().backend == BackendKind::Host);
    a.matrix().or(shared.map(DistributedMatrix::interior))
}

/// Three empty views, for the vectors that a method lacks.
pub(super) fn nothing<T: Real>(empties: &mut [Buffer<T>; 3]) -> [ViewMut<'_, T>; 3] {
    empties.each_mut().map(Writable::view_mut)
}

pub(super) fn empties<T: Real>(device: &Device) -> Result<[Buffer<T>; 3]> {
    Ok([device.zeros(0)?, device.zeros(0)?, device.zeros(0)?])
}
