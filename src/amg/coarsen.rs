//! From one level to the patterns and the transfers of the next.

use super::aggregate::{Aggregator, Graph, Labels};
use super::fill::Filler;
use super::level::{Level, Sparse, Transfer};
use super::scaling::Scale;
use crate::kernels::amg::strength::{Condense, CondenseArgs};
use crate::kernels::amg::tentative::{Fit, FitArgs, LayOut, LayOutArgs};
use crate::kernels::sparse::multiply::Accumulate;
use crate::sparse::{MAX_INDEX, Pattern, Planned, Planner, Terms};
use crate::vector::InPlace;
use crate::{Buffer, Device, Error, Real, Result};

/// A smoothed prolongator is given up if A P, or R A P, has more than this many times the entries of A.
pub(super) const MOST_FILL: [usize; 2] = [4, 2];

/// The vectors on which a level's matrix is small.
pub(super) struct NearNull<H> {
    /// By rows.
    pub values: Buffer<H>,
    pub vectors: usize,
    /// The rows of a node.
    pub block: usize,
}

/// A level's nodes, in aggregates.
pub(super) struct Grouping<H: Real> {
    /// That of the nodes.
    pub graph: Graph<H>,
    /// Their matrix, if a node has several rows.
    pub nodes: Option<Level<H>>,
    pub labels: Labels,
}

pub(super) struct Coarsener<H: Real> {
    planner: Planner,
    aggregator: Aggregator<H>,
    lay_out: LayOut,
    fit: Fit<H>,
    pub space: NearNull<H>,
    threshold: f64,
}

impl<H: Real> Coarsener<H> {
    pub fn new(
        device: &Device,
        space: NearNull<H>,
        threshold: f64,
        symmetric: bool,
    ) -> Result<Self> {
        Ok(Self {
            planner: Planner::new(device)?,
            aggregator: Aggregator::new(device, symmetric)?,
            lay_out: LayOut::load(device)?,
            fit: Fit::load(device)?,
            space,
            threshold,
        })
    }

    /// Aggregates a level that has just been filled. With `damping` and one near-null vector, the graph
    /// has a Jacobi step.
    pub fn group(&mut self, level: &Level<H>, damping: Option<f64>) -> Result<Grouping<H>> {
        let nodes = (self.space.block > 1).then(|| self.condense(level)).transpose()?;
        let of = nodes.as_ref().unwrap_or(level);
        let scalar = nodes.is_none() && self.space.vectors == 1;
        let smooth = if scalar { &self.space.values } else { &of.x };
        let damping = damping.filter(|_| scalar);
        let graph = self.aggregator.graph(of, self.threshold, damping, Some(smooth))?;
        // A ghost has few neighbours here, so as a root it would make a tiny aggregate.
        let own = ((level.rows() - level.ghosts) / self.space.block) as u32;
        // SAFETY: that is the level's graph.
        let labels = unsafe { self.aggregator.aggregate(&self.planner, of, &graph, smooth, own) }?;
        Ok(Grouping { graph, nodes, labels })
    }

    /// The way to the next level, and its pattern; or `None` if nothing is left to aggregate. The
    /// prolongator is smoothed if there is a `damping`.
    pub fn coarsen(
        &mut self,
        level: &Level<H>,
        damping: Option<f64>,
    ) -> Result<Option<(Transfer<H>, Planned)>> {
        let Grouping { graph, labels, .. } = self.group(level, damping)?;
        if labels.count == 0 {
            return Ok(None);
        }
        let tentative = self.tentative(level, labels)?;
        self.threshold /= 2.0;

        if damping.is_some() {
            let most = MOST_FILL.map(|times| (times * level.entries()).min(MAX_INDEX));
            if let Some(smoothed) = self.smooth(level, graph, damping, &tentative, most[0])?
                && let Some(next) = self.connect(level, smoothed, most)?
            {
                return Ok(Some(next));
            }
        }
        let next = self.connect(level, tentative, [MAX_INDEX; 2])?;
        next.map(Some).ok_or_else(too_large)
    }

    /// The matrix of the level's nodes.
    fn condense(&self, level: &Level<H>) -> Result<Level<H>> {
        let (device, pattern, block) = (level.device(), level.matrix.pattern(), self.space.block);
        let (kernel, count) = (Condense::load(device)?, pattern.rows() / block);
        let mut start = device.zeros(count + 1)?;
        let (mut columns, mut values) = (device.zeros(0)?, device.zeros(0)?);
        for writes in 0..2 {
            let args = CondenseArgs {
                rows: pattern.rows() as u32,
                row_start: pattern.row_start(),
                columns: pattern.columns(),
                values: level.matrix.values(),
                roots: &level.x,
                block: block as u32,
                writes,
                node_start: &mut start,
                node_columns: &mut columns,
                node_values: &mut values,
            };
            // SAFETY: the pattern is valid, and the first pass has made room for the second.
            unsafe { kernel.launch(args) }?;
            if writes == 0 {
                let entries = self.planner.prefix.exclusive_total(InPlace, &mut start)? as usize;
                (columns, values) = (device.zeros(entries)?, device.zeros(entries)?);
            }
        }
        let mut filler = Filler::<H, H>::new(device)?;
        let unscaled = Scale { exponents: &device.zeros(0)?, factor: H::ONE };
        // SAFETY: the kernel has merged sorted rows, and `values` has all the values of those.
        unsafe {
            let pattern = Pattern::new(count, start, columns).into();
            let mut nodes = Level::new(Planned { pattern, longest: 0 }, block)?;
            filler.roots(&mut nodes, &values, unscaled, 0.0)?;
            filler.store(&mut nodes, 0..count as u32, &mut values, unscaled, true)?;
            Ok(nodes)
        }
    }

    /// The piecewise prolongator. The near-null space becomes that of the next level.
    pub fn tentative(&mut self, level: &Level<H>, labels: Labels) -> Result<Sparse<H>> {
        let (device, vectors, block) = (level.device(), self.space.vectors, self.space.block);
        if level.rows() * vectors > MAX_INDEX {
            return Err(too_large());
        }
        let (rows, cols) = (level.rows() as u32, labels.count * vectors);
        let (mut row_start, mut columns) = (device.zeros(level.rows() + 1)?, device.zeros(0)?);
        // SAFETY: each label is below the count. The first pass makes room for the second, which writes
        // every column in order, and `fit` writes every value and the whole coarse space.
        unsafe {
            for writes in 0..2 {
                self.lay_out.launch(LayOutArgs {
                    rows,
                    vectors: vectors as u32,
                    block: block as u32,
                    labels: &labels.labels,
                    writes,
                    row_start: &mut row_start,
                    columns: &mut columns,
                })?;
                if writes == 0 {
                    let entries = self.planner.prefix.exclusive_total(InPlace, &mut row_start)?;
                    columns = device.uninitialized(entries as usize)?;
                }
            }
            let pattern = Pattern::new(cols, row_start, columns);
            let members = self.planner.transpose_pattern(&pattern)?.pattern;
            let mut values = device.uninitialized(pattern.entries())?;
            let mut coarse_space = device.uninitialized(cols * vectors)?;
            self.fit.launch(FitArgs {
                rows,
                vectors: vectors as u32,
                aggregates: labels.count as u32,
                member_start: members.row_start(),
                members: members.columns(),
                row_start: pattern.row_start(),
                space: &self.space.values,
                values: &mut values,
                coarse_space: &mut coarse_space,
            })?;
            self.space = NearNull { values: coarse_space, vectors, block: vectors };
            Sparse::new(Planned { pattern: pattern.into(), longest: vectors as u32 }, values)
        }
    }

    /// The graph's Jacobi step times the tentative prolongator, unless it has more than `most` entries.
    pub fn smooth(
        &mut self,
        level: &Level<H>,
        graph: Graph<H>,
        damping: Option<f64>,
        tentative: &Sparse<H>,
        most: usize,
    ) -> Result<Option<Sparse<H>>> {
        // Moving weak entries to the diagonal can respect only one vector, so with several all stay.
        let graph = match graph.jacobi.is_empty() {
            true => self.aggregator.graph(level, 0.0, damping, None)?,
            false => graph,
        };
        let device = level.device();
        // SAFETY: the graph has the level's layout. The product is planned from it, and then written.
        unsafe {
            let step = level.without_giants().with_columns(&graph.columns);
            let Some(product) = self.planner.product_within(step, tentative.rows(), most)? else {
                return Ok(None);
            };
            let mut values = device.uninitialized(product.pattern.entries())?;
            let (terms, kernel) = (
                Terms::all(step, tentative.pattern(), &product),
                Accumulate::<H, H, H>::load(device)?,
            );
            terms.sum(&kernel, &graph.jacobi, tentative.values(), &mut values)?;
            Sparse::new(product, values).map(Some)
        }
    }

    /// Plans A P and R A P, unless they have more than `most` entries.
    fn connect(
        &mut self,
        level: &Level<H>,
        prolongator: Sparse<H>,
        most: [usize; 2],
    ) -> Result<Option<(Transfer<H>, Planned)>> {
        let planner = &mut self.planner;
        let (turned, values) = planner.transpose(prolongator.pattern(), prolongator.values())?;
        let restrictor = Sparse::new(turned, values)?;
        let Some(halfway) =
            planner.product_within(level.without_giants(), prolongator.rows(), most[0])?
        else {
            return Ok(None);
        };
        let coarse = planner.product_within(restrictor.rows(), (&halfway).into(), most[1])?;
        Ok(coarse.map(|coarse| (Transfer { prolongator, restrictor, halfway }, coarse)))
    }
}

fn too_large() -> Error {
    Error::Invalid(format!(
        "multigrid: a coarse level needs more than {MAX_INDEX} entries, but indices have 32 bits"
    ))
}
