//! Learning about an operator from its products, and removing the constant part of vectors.

use super::Operator;
use super::team::ranks_of;
use crate::kernels::krylov::probe::{
    Center, CenterArgs, Randomize, RandomizeArgs, Totals, TotalsArgs,
};
use crate::ranks::Ranks;
use crate::sparse::{Matrix, Stamp};
use crate::vector::Lazy;
use crate::{Buffer, Error, MAX_STRIDED_GROUPS, Readable, Real, Result, Writable};

pub(super) struct Probe<T: Real> {
    /// An input and its product. They are empty in a solver that never probes.
    input: Buffer<T>,
    output: Buffer<T>,
    sums: Sums<T>,
    /// The version of a matrix's values that was last found symmetric.
    symmetric: Option<Stamp>,
    randomize: Lazy<Randomize<T>>,
    center: Lazy<Center<T>>,
}

struct Sums<T: Real> {
    totals: Buffer<T>,
    workspace: Buffer<u64>,
    kernel: Lazy<Totals<T>>,
    ranks: Ranks,
}

impl<T: Real> Sums<T> {
    fn queue(&mut self, x: &dyn Readable<T>, diagonal: &Buffer<T>, seed: u32) -> Result<()> {
        let Self { totals, workspace, kernel, ranks } = self;
        let kernel = kernel.get(|| Totals::load(totals.device()))?;
        // SAFETY: the workspace started as zeros, and only this kernel uses it.
        unsafe { kernel.launch(TotalsArgs { seed, x, diagonal, totals, workspace }) }?;
        if ranks.size() == 1 {
            return Ok(());
        }
        let len = x.view().len() as f64;
        let own: Vec<f64> = totals.to_vec()?.into_iter().map(T::to_f64).collect();
        let mut all = [if len == 0.0 { [0.0; 4] } else { [len * own[0], own[1], own[2], len] }];
        ranks.reduce(&mut all, |a, b| [a[0] + b[0], a[1].hypot(b[1]), a[2] + b[2], a[3] + b[3]])?;
        let [[sum, norm, dot, len]] = all;
        totals.write(&[sum / len, norm, dot].map(T::from_f64))
    }

    /// The norm of `x`, balanced by the diagonal, and its dot product with the random vector of `seed`.
    fn read(&mut self, x: &dyn Readable<T>, diagonal: &Buffer<T>, seed: u32) -> Result<(f64, f64)> {
        let mut totals = [T::ZERO; 3];
        self.queue(x, diagonal, seed)?;
        self.totals.read(&mut totals)?;
        Ok((totals[1].to_f64(), totals[2].to_f64()))
    }
}

impl<T: Real> Probe<T> {
    pub fn new(a: &dyn Operator<T>, used: bool) -> Result<Self> {
        let (device, len) = (a.device(), |len| if used { len } else { 0 });
        let workspace = device.zeros(len(1 + 5 * MAX_STRIDED_GROUPS))?;
        Ok(Self {
            input: device.zeros(len(a.rows()))?,
            output: device.zeros(len(a.rows()))?,
            sums: Sums {
                totals: device.zeros(3)?,
                workspace,
                kernel: Lazy::default(),
                ranks: ranks_of(a),
            },
            symmetric: None,
            randomize: Lazy::default(),
            center: Lazy::default(),
        })
    }

    /// With `u` and `v` the random vectors of two seeds: `|B u|` and `v . B u`. `B` is `A`, or if that
    /// is to be `balanced`, `A` with its rows and columns scaled to a unit diagonal.
    fn random_product(
        &mut self,
        a: &dyn Operator<T>,
        [u, v]: [u32; 2],
        balanced: bool,
    ) -> Result<(f64, f64)> {
        let [u, v] = [u, v].map(|seed| seed + 2 * self.sums.ranks.rank() as u32);
        let randomize = self.randomize.get(|| Randomize::load(a.device()))?;
        let diagonal = |output: &mut Buffer<T>| match balanced && a.diagonal(output)? {
            true => Ok(()),
            false => output.fill(T::ONE),
        };
        diagonal(&mut self.input)?;
        randomize.launch(RandomizeArgs { seed: u, x: &mut self.input })?;
        a.apply(&self.input, &mut self.output)?;
        diagonal(&mut self.input)?;
        self.sums.read(&self.output, &self.input, v)
    }

    /// Whether `v . A u = u . A v`, but for rounding, for two random vectors.
    pub fn is_symmetric(&mut self, a: &dyn Operator<T>) -> Result<bool> {
        let version = a.matrix().and_then(Matrix::version);
        if version.is_some() && version == self.symmetric {
            return Ok(true);
        }
        let (size, one) = self.random_product(a, [1, 2], true)?;
        let (_, other) = self.random_product(a, [2, 1], true)?;
        let symmetric = (one - other).abs() <= T::EPSILON.powf(0.7) * size;
        self.symmetric = version.filter(|_| symmetric);
        Ok(symmetric)
    }

    /// Refuses an operator that does not map constants to zero.
    pub fn check_null_space(&mut self, a: &dyn Operator<T>) -> Result<()> {
        let (size, _) = self.random_product(a, [1, 2], false)?;
        self.input.fill(T::ONE)?;
        a.apply(&self.input, &mut self.output)?;
        let (left, _) = self.sums.read(&self.output, &self.input, 1)?;
        if left > T::EPSILON.powf(0.7) * size {
            return Err(Error::Invalid(format!(
                "`constant_null_space` is set, but the operator maps a vector of ones to one of \
                 length {left:.3e}; a random vector gives {size:.3e}"
            )));
        }
        Ok(())
    }

    /// Queues the removal of `x`'s mean.
    pub fn center(&mut self, x: &mut dyn Writable<T>) -> Result<()> {
        self.sums.queue(x, &self.input, 0)?;
        let totals = &self.sums.totals;
        self.center.get(|| Center::load(totals.device()))?.launch(CenterArgs { totals, x })
    }
}
