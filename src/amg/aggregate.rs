//! The influence graph of a level, and its MIS-2 aggregates.

use super::level::Level;
use crate::kernels::amg::aggregate::{
    Grow, GrowArgs, Mark, MarkArgs, Merge, MergeArgs, Spread, SpreadArgs, Start, StartArgs,
};
use crate::kernels::amg::strength::{Influence, InfluenceArgs};
use crate::sparse::Planner;
use crate::vector::InPlace;
use crate::{Buffer, Device, Real, Result};

/// The rounds of the search for roots between two looks at the number of undecided nodes.
const ROUNDS_PER_LOOK: usize = 3;

/// The strong couplings of a level, in the layout of its matrix: a weak one is a loop on its row.
pub(super) struct Graph<H> {
    pub columns: Buffer<u32>,
    /// A damped Jacobi step over those couplings, or nothing.
    pub jacobi: Buffer<H>,
}

/// Which aggregate each node is in.
pub(super) struct Labels {
    pub count: usize,
    /// `u32::MAX` for a node that is in none.
    pub labels: Buffer<u32>,
    /// `u32::MAX` for a root.
    pub keys: Buffer<u32>,
}

pub(super) struct Aggregator<H: Real> {
    symmetric: bool,
    influence: Influence<H>,
    start: Start,
    spread: Spread,
    mark: Mark,
    grow: Grow,
    merge: Merge<H>,
    /// The last graph's asymmetry, and the number of undecided nodes.
    counters: Buffer<u32>,
    no_indices: Buffer<u32>,
    no_values: Buffer<H>,
}

impl<H: Real> Aggregator<H> {
    pub fn new(device: &Device, symmetric: bool) -> Result<Self> {
        Ok(Self {
            symmetric,
            influence: Influence::load(device)?,
            start: Start::load(device)?,
            spread: Spread::load(device)?,
            mark: Mark::load(device)?,
            grow: Grow::load(device)?,
            merge: Merge::load(device)?,
            counters: device.zeros(2)?,
            no_indices: device.zeros(0)?,
            no_values: device.zeros(0)?,
        })
    }

    /// The graph of a level that has just been filled. With `damping` it has a Jacobi step, which
    /// treats `smooth` as the whole matrix would.
    pub fn graph(
        &mut self,
        level: &Level<H>,
        threshold: f64,
        damping: Option<f64>,
        smooth: Option<&Buffer<H>>,
    ) -> Result<Graph<H>> {
        let (device, pattern) = (level.device(), level.matrix.pattern());
        self.counters.fill(0)?;
        // SAFETY: the pattern is valid, and the kernel writes each entry of both buffers. Every row of
        // a level has a diagonal entry.
        unsafe {
            let mut columns = device.uninitialized(pattern.entries())?;
            let mut jacobi = device.uninitialized(damping.map_or(0, |_| pattern.entries()))?;
            self.influence.launch(InfluenceArgs {
                rows: pattern.rows() as u32,
                row_start: pattern.row_start(),
                columns: pattern.columns(),
                values: level.matrix.values(),
                roots: &level.x,
                strongest: &level.y,
                threshold: H::from_f64(threshold),
                hub_length: level.hub_length,
                graph: &mut columns,
                asymmetry: &mut self.counters.slice_mut(..1)?,
                damping: H::from_f64(damping.unwrap_or(0.0)),
                smooth: smooth.unwrap_or(&self.no_values),
                skewed: (!self.symmetric).into(),
                jacobi: &mut jacobi,
                lanes: level.matrix.rows().balanced_lanes(4),
            })?;
            Ok(Graph { columns, jacobi })
        }
    }

    /// Aggregates the rows of a level. `smooth` has an element for each, on which the matrix is small.
    /// Only the first `candidates` can be roots.
    ///
    /// # Safety
    /// `graph` is the last that [`graph`](Self::graph) gave, and is of this level.
    pub unsafe fn aggregate(
        &mut self,
        planner: &Planner,
        level: &Level<H>,
        graph: &Graph<H>,
        smooth: &Buffer<H>,
        candidates: u32,
    ) -> Result<Labels> {
        let (device, pattern, none) = (level.device(), level.matrix.pattern(), &self.no_indices);
        let (nodes, row_start, graph) = (pattern.rows(), pattern.row_start(), &graph.columns);
        // SAFETY: each column of the graph is the pattern's, or its own row.
        let rows = unsafe { level.matrix.rows().with_columns(graph) };
        let turned = (self.counters.get(0)? != 0).then(|| planner.turn(rows)).transpose()?;
        let (back_start, back) = turned.as_ref().map_or((none, none), |(start, to)| (start, to));
        let giant_length = level.giant_length;
        macro_rules! args {
            ($args:ident { $($field:tt)* }) => {
                $args { nodes: nodes as u32, row_start, graph, back_start, back, giant_length, $($field)* }
            };
        }

        // SAFETY: both graphs are valid, and `start` writes all three buffers. Labels are only copied.
        unsafe {
            let blank = || device.uninitialized::<u32>(nodes);
            let (mut keys, mut near, mut is_root) = (blank()?, blank()?, blank()?);
            let (near, is_root) = (&mut near, &mut is_root);
            self.start.launch(args!(StartArgs { keys: &mut keys, near, is_root, candidates }))?;
            // Each round decides at least the undecided node with the greatest weight.
            for round in 1.. {
                let looks = round > ROUNDS_PER_LOOK && round % ROUNDS_PER_LOOK == 0;
                let undecided = &mut self.counters.slice_mut(1..1 + usize::from(looks))?;
                undecided.fill(0)?;
                self.spread.launch(args!(SpreadArgs { keys: &keys, near }))?;
                self.mark.launch(args!(MarkArgs { near, keys: &mut keys, is_root, undecided }))?;
                if looks && undecided.get(0)? == 0 {
                    break;
                }
            }

            let count = planner.prefix.exclusive_total(InPlace, is_root)? as usize;
            self.grow.launch(args!(GrowArgs { keys: &keys, numbers: is_root, labels: near }))?;
            let (values, roots, all) = (level.matrix.values(), &level.x, &self.no_values);
            let (labels, merged) = (&*near, &mut *is_root);
            self.merge.launch(args!(MergeArgs { values, roots, smooth: all, labels, merged }))?;
            // A node without strong couplings follows its weak ones, unless the smoother solves it.
            let mut labels = blank()?;
            self.merge.launch(MergeArgs {
                graph: pattern.columns(),
                back_start: none,
                ..args!(MergeArgs { values, roots, smooth, labels: is_root, merged: &mut labels })
            })?;
            Ok(Labels { count, labels, keys })
        }
    }
}
