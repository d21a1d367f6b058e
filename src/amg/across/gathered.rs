//! The level that couples all ranks. Each has all of it, and an ordinary hierarchy for it.

use super::band::Band;
use crate::amg::{Amg, Inner, Options};
use crate::krylov::Preconditioner;
use crate::sparse::{Csr, Matrix, Numbering};
use crate::{Buffer, Device, Readable, Real, Result, Sequence};

pub(in crate::amg) struct Gathered<T: Real> {
    rows: Numbering,
    pub amg: Box<Amg<T>>,
    /// One cycle from `b` to `x`.
    cycle: Sequence,
    b: Buffer<T>,
    x: Buffer<T>,
}

/// What a rank has of such a level.
pub(super) struct Whole<T> {
    matrix: Csr<T>,
    near_null: Vec<Vec<T>>,
    /// How much its scaling to a unit diagonal magnifies the rounding of the finer levels.
    noise_gain: f64,
}

impl<T: Real> Whole<T> {
    /// Collective. `space` has `vectors` elements for each own row. A diagonal entry of at most `noise`
    /// becomes 1, as on any level.
    pub fn gather<H: Real>(
        a: &Band<T>,
        (space, vectors): (&[H], usize),
        noise: f64,
    ) -> Result<Self> {
        let (rows, mut triplets) = (a.columns.total() as usize, a.gathered()?);
        triplets.retain(|&(row, column, value)| row != column || value.to_f64() > noise);
        let mut lacks = vec![true; rows];
        triplets
            .iter()
            .filter(|entry| entry.0 == entry.1)
            .for_each(|entry| lacks[entry.0 as usize] = false);
        triplets.extend(
            (0..rows as u64).filter(|&row| lacks[row as usize]).map(|row| (row, row, T::ONE)),
        );
        let space = a.columns.ranks.all_gather(space)?.concat();
        let vector = |first| {
            space.iter().skip(first).step_by(vectors).map(|x| T::from_f64(x.to_f64())).collect()
        };
        let near_null = (0..vectors).map(vector).collect();

        let (mut plain, mut weighted) = (0.0, 0.0);
        for &(row, _, diagonal) in triplets.iter().filter(|entry| entry.0 == entry.1) {
            let own = &space[row as usize * vectors..][..vectors];
            let square: f64 = own.iter().map(|x| x.to_f64().powi(2)).sum();
            (plain, weighted) = (plain + square, weighted + square * diagonal.to_f64());
        }
        let noise_gain = if noise > 0.0 && weighted > 0.0 { plain / weighted } else { 0.0 };
        Ok(Self { matrix: Csr::from_triplets(rows, rows, &triplets)?, near_null, noise_gain })
    }
}

impl<T: Real> Gathered<T> {
    pub(super) fn new(
        device: &Device,
        whole: Whole<T>,
        rows: Numbering,
        options: Options,
    ) -> Result<Self> {
        let vectors = whole.near_null.iter().map(|vector| device.upload(vector));
        let vectors = vectors.collect::<Result<Vec<_>>>()?;
        let vectors: Vec<_> = vectors.iter().map(|vector| vector as &dyn Readable<T>).collect();
        let matrix = Matrix::new(device, &whole.matrix)?;
        let mut amg = Box::new(Amg::with_near_null_space(&matrix, options, &vectors)?);
        // Or else a singular matrix would pass for regular, and its null space be blown up.
        match &mut amg.inner {
            Inner::Single(hierarchy) => hierarchy.factor_bottom(1.0 + whole.noise_gain)?,
            Inner::Full(hierarchy) => hierarchy.factor_bottom(1.0 + whole.noise_gain)?,
            Inner::SingleAcross(_) | Inner::FullAcross(_) => {}
        }
        let (b, mut x) = (device.zeros(matrix.rows())?, device.zeros(matrix.rows())?);
        Ok(Self { cycle: device.record(|| amg.apply(&b, &mut x))?, rows, amg, b, x })
    }

    /// Collective: this rank's part of a cycle for the right side of all ranks.
    pub fn solve<H: Real>(&mut self, b: &Buffer<H>, x: &mut Buffer<H>) -> Result<()> {
        let (ranks, own) = (&self.rows.ranks, self.rows.own());
        let part: Vec<T> = convert(b.to_vec()?);
        let mut whole = vec![T::ZERO; self.b.len()];
        let mut rest = &mut whole[..];
        let room = |ends: &[u64]| rest.split_off_mut(..(ends[1] - ends[0]) as usize);
        let mut receives: Vec<_> =
            self.rows.starts.windows(2).filter_map(room).enumerate().collect();
        let sends: Vec<_> = (0..ranks.size()).map(|to| (to, &part[..])).collect();
        ranks.exchange(&sends, &mut receives)?;
        self.b.write(&whole)?;
        self.cycle.replay()?;
        x.write(&convert(self.x.slice(own.start as usize..own.end as usize)?.to_vec()?))
    }
}

fn convert<A: Real, B: Real>(values: Vec<A>) -> Vec<B> {
    values.into_iter().map(|value| B::from_f64(value.to_f64())).collect()
}
