//! Copies of a hierarchy's parts on the host.

use super::hierarchy::Hierarchy;
use super::{LevelSize, Options, Summary, check_input};
use crate::sparse::{Csr, Matrix};
use crate::{Error, Real, Result};

/// The matrices of one level, as the cycle has them. The finest is the given matrix with its rows and
/// columns scaled by powers of two, and negated if its diagonal is negative.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelMatrices {
    /// A.
    pub matrix: Csr<f64>,
    /// P, such that the next level's matrix is transpose(P) A P. The last level has none.
    pub prolongator: Option<Csr<f64>>,
}

/// How the nodes of a matrix are grouped for its first coarse level.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Aggregates {
    /// Each node's neighbours in the symmetrised graph of strong couplings, in order.
    pub neighbours: Vec<Vec<usize>>,
    /// The node from which each aggregate has grown.
    pub roots: Vec<usize>,
    /// Each node's aggregate. One without strong couplings may be left to the smoother.
    pub labels: Vec<Option<usize>>,
}

impl Aggregates {
    /// Aggregates on the matrix's device and in its precision, and copies the result to the host.
    pub fn new<T: Real>(a: &Matrix<T>, options: Options) -> Result<Self> {
        check_input(a, &options, &[])?;
        let (hierarchy, mut coarsener) = Hierarchy::<T, T>::finest(a, &options, &[])?;
        let grouping = coarsener.group(&hierarchy.levels[0], None)?;
        let nodes = grouping.nodes.as_ref().unwrap_or(&hierarchy.levels[0]);
        let row_start = nodes.matrix.pattern().row_start().to_vec()?;
        let graph = grouping.graph.columns.to_vec()?;

        let mut neighbours = vec![Vec::new(); nodes.rows()];
        for (node, ends) in row_start.windows(2).enumerate() {
            let others = graph[ends[0] as usize..ends[1] as usize].iter();
            for other in others.map(|&other| other as usize).filter(|&other| other != node) {
                neighbours[node].push(other);
                neighbours[other].push(node);
            }
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        let (keys, labels) = (grouping.labels.keys.to_vec()?, grouping.labels.labels.to_vec()?);
        Ok(Self {
            neighbours,
            roots: (0..keys.len()).filter(|&node| keys[node] == u32::MAX).collect(),
            labels: labels
                .iter()
                .map(|&label| (label != u32::MAX).then_some(label as usize))
                .collect(),
        })
    }
}

impl<T: Real, H: Real> Hierarchy<T, H> {
    pub fn summary(&self) -> Summary {
        let sizes = self.levels.iter().map(|level| (level.rows(), level.entries()));
        let levels = sizes.map(|(rows, entries)| LevelSize { rows, entries }).collect();
        Summary { levels, direct: self.cycler.bottom.is_some() }
    }

    pub fn matrices(&self, depth: usize) -> Result<LevelMatrices> {
        let last = self.levels.len() - 1;
        let missing = || Error::Invalid(format!("there is no level {depth}: the last is {last}"));
        let level = self.levels.get(depth).ok_or_else(missing)?;
        let prolongator = level.transfer.as_ref().map(|transfer| transfer.prolongator.to_csr());
        Ok(LevelMatrices { matrix: level.matrix.to_csr()?, prolongator: prolongator.transpose()? })
    }
}
