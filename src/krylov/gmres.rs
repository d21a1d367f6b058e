//! Restarted GMRES, in four kernels and one reduction an iteration.
//!
//! Gram-Schmidt is classical and batched. The pass that projects also measures how far the last vector is
//! from orthogonal, which gives the effect of a second pass without its traffic. Beside the matrix,
//! iteration `j` moves `2 j + 7` vectors.
//!
//! With a custom preconditioner it is the flexible method, which keeps each `M u` too.

use super::iteration::{CycleVectors, Fused, Iteration, Setup, System, empties, nothing};
use super::state::Scalars;
use crate::kernels::krylov::gmres::{
    Columns, ColumnsArgs, ColumnsConstants, Combine, CombineArgs, CombineConstants, Orthogonalize,
    OrthogonalizeArgs, OrthogonalizeConstants, Project, ProjectArgs, ProjectConstants, Substitute,
    SubstituteArgs, SubstituteConstants,
};
use crate::kernels::krylov::products;
use crate::sparse::{Shape, load_shaped};
use crate::{Buffer, MAX_STRIDED_GROUPS, Real, Result, Writable};

/// The basis vectors that one group of `project` takes.
const TOGETHER: usize = 4;

pub(super) struct Gmres<T: Real> {
    product: Fused<T>,
    project: Project<T>,
    columns: Columns<T>,
    orthogonalize: Orthogonalize<T>,
    substitute: Substitute<T>,
    combine: Combine<T>,
    shape: Shape,
    restart: usize,
    /// The distance from one vector of a basis to the next.
    stride: usize,
    flexible: bool,
    basis: Buffer<T>,
    /// `M u` for each `u` if it is flexible; for the last one with Jacobi; else nothing.
    preconditioned: Buffer<T>,
    d: Buffer<T>,
    projections: Buffer<T>,
    /// The coefficients of the basis vectors, and then the least-squares problem.
    small: Buffer<T>,
    empties: [Buffer<T>; 3],
}

impl<T: Real> Gmres<T> {
    pub fn new(setup: Setup<'_, T>, restart: usize) -> Result<Self> {
        let (device, shape, n) = (setup.device(), setup.shape(), setup.a.rows());
        let (single, m, stride) = (Shape::single(device), restart, n.next_multiple_of(32));
        let preconditioned = match setup.custom {
            true => device.zeros(m * stride)?,
            false => setup.vector_if(setup.jacobi)?,
        };
        Ok(Self {
            product: Fused::new(setup.a, products::Gmres::<T>::DEFINITION, setup.null_space)?,
            project: load_shaped!(Project, ProjectConstants, device, shape)?,
            columns: load_shaped!(Columns, ColumnsConstants, device, single)?,
            orthogonalize: load_shaped!(Orthogonalize, OrthogonalizeConstants, device, shape)?,
            substitute: load_shaped!(Substitute, SubstituteConstants, device, single)?,
            combine: load_shaped!(Combine, CombineConstants, device, shape)?,
            shape,
            restart: m,
            stride,
            flexible: setup.custom,
            basis: device.zeros((m + 1) * stride)?,
            preconditioned,
            d: setup.vector()?,
            projections: device.zeros(1 + 2 * TOGETHER * MAX_STRIDED_GROUPS)?,
            small: device.zeros(5 * (m + 1) + 2 * m * m)?,
            empties: empties(device)?,
        })
    }

    /// Closes column `j - 1` unless that is done, and with `opens` starts column `j`.
    fn queue_columns(&mut self, scalars: &mut Scalars<T>, j: usize, opens: bool) -> Result<()> {
        let slots = 2 * TOGETHER * (j / TOGETHER + 1);
        // SAFETY: `project` has run for a column that opens.
        unsafe { scalars.share_with(opens.then_some((&mut self.projections, slots))) }?;
        let args = ColumnsArgs {
            work: 1,
            j: j as u32,
            opens: u32::from(opens),
            m: self.restart as u32,
            projections: &self.projections,
            small: &mut self.small,

            scalars: &mut scalars.0,
        };
        // SAFETY: the columns come in order, and `project` has run for one that opens.
        unsafe { self.columns.launch(args) }
    }

    /// The length of the vector that Jacobi's weights give, or 0.
    fn weighted_len(&self) -> usize {
        if self.flexible { 0 } else { self.preconditioned.len() }
    }
}

impl<T: Real> Iteration<T> for Gmres<T> {
    fn vectors(&mut self) -> Result<CycleVectors<'_, T>> {
        let (weighted, n) = (self.weighted_len(), self.d.len());
        let [shadow, best, _] = nothing(&mut self.empties);
        let (r, p) = (self.basis.slice_mut(..n)?, self.preconditioned.slice_mut(..weighted)?);
        Ok(CycleVectors { r, d: self.d.view_mut(), p, shadow, best })
    }

    fn queue(&mut self, system: &mut System<'_, '_, T>, j: usize) -> Result<()> {
        let (n, stride, weighted) = (self.d.len(), self.stride as u64, self.weighted_len());
        let (last, next) = (j * self.stride..j * self.stride + n, (j + 1) * self.stride);
        let (basis, mut rest) = self.basis.split_at_mut(next)?;
        let (basis, w) = (&basis, &mut rest.slice_mut(..n)?);

        // w = A M u_j
        let mut input = basis.slice(last.clone())?;
        if self.flexible {
            system.precondition(&input, &mut self.preconditioned.slice_mut(last.clone())?)?;
            input = self.preconditioned.slice(last)?;
        } else if weighted != 0 {
            input = self.preconditioned.slice(..)?;
        }
        self.product.queue(system, &input, w, |_, _| ())?;

        // The dot products of w and of u_j with each u.
        let (projections, batches) = (&mut self.projections, j / TOGETHER + 1);
        let (work, scalars) = (self.shape.widened(batches.div_ceil(2)), &mut system.scalars.0);
        let args = ProjectArgs {
            work,
            j: j as u32,
            stride,
            n: n as u64,
            basis: &self.basis,
            projections,
            scalars,
        };
        // SAFETY: the launch checks the lengths.
        unsafe { self.project.launch(args) }?;
        self.queue_columns(system.scalars, j, true)?;

        // u_(j + 1) = (w - the sum of h_i u_i) / |w|
        let (basis, mut rest) = self.basis.split_at_mut(next)?;
        let args = OrthogonalizeArgs {
            work: self.shape.work,
            j: j as u32,
            stride,
            basis: &basis,
            coefficients: &self.small,
            w: &mut rest.slice_mut(..n)?,
            weights: &system.jacobi.weights,
            z: &mut self.preconditioned.slice_mut(..weighted)?,
            scalars: &mut system.scalars.0,
        };
        // SAFETY: the launch checks the lengths.
        unsafe { self.orthogonalize.launch(args) }?;

        // The next iteration would close this column, but only after a costly preconditioner.
        if self.flexible { self.queue_columns(system.scalars, j + 1, false) } else { Ok(()) }
    }

    fn conclude(&mut self, system: &mut System<'_, '_, T>, queued: usize) -> Result<()> {
        self.queue_columns(system.scalars, queued, false)?;
        let Self { small, d, .. } = self;
        let (m, stride, scalars) = (self.restart as u32, self.stride as u64, &mut system.scalars.0);
        let basis = if self.flexible { &self.preconditioned } else { &self.basis };
        let (work, weights) = (self.shape.work, &system.jacobi.weights);
        // SAFETY: the state counts at most `restart` closed columns, and the basis has a vector for each.
        unsafe {
            self.substitute.launch(SubstituteArgs { work: 1, m, small, scalars })?;
            self.combine.launch(CombineArgs {
                work,
                stride,
                basis,
                coefficients: small,
                weights,
                d,
                scalars,
            })
        }
    }

    fn restart(&self) -> Option<usize> {
        Some(self.restart)
    }
}
