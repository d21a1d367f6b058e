//! Serial references, and solves whose result is checked on the host.

use std::collections::BTreeMap;
use std::fmt::Debug;

use kernelsmith::amg::{Amg, Options};
use kernelsmith::krylov::{self, Method, Preconditioner, Preconditioning, Solver};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, Matrix};
use kernelsmith::{Device, Real, Result};

pub use crate::problems::{Triplets, square};

/// The same pattern, with each value changed.
pub fn mapped(a: &Csr<f64>, change: impl Fn(usize, usize, f64) -> f64) -> Csr<f64> {
    let triplets: Triplets =
        a.triplets().map(|(i, j, value)| (i, j, change(i, j, value))).collect();
    Csr::from_triplets(a.rows(), a.cols(), &triplets).unwrap()
}

pub fn transpose<T: Real>(a: &Csr<T>) -> Csr<T> {
    let triplets: Vec<_> = a.triplets().map(|(i, j, value)| (j, i, value)).collect();
    Csr::from_triplets(a.cols(), a.rows(), &triplets).unwrap()
}

pub fn product<T: Real>(a: &Csr<T>, b: &Csr<T>) -> Csr<T> {
    let mut triplets = Vec::new();
    for i in 0..a.rows() {
        let mut sums = BTreeMap::new();
        for (&k, &left) in a.row(i).0.iter().zip(a.row(i).1) {
            let (columns, values) = b.row(k as usize);
            for (&j, &right) in columns.iter().zip(values) {
                *sums.entry(j as usize).or_insert(T::ZERO) += left * right;
            }
        }
        triplets.extend(sums.into_iter().map(|(j, sum)| (i, j, sum)));
    }
    Csr::from_triplets(a.rows(), b.cols(), &triplets).unwrap()
}

/// Numbers in [-1, 1). With the seed 0 they are the `x` of the `solve` command's default `b`.
pub fn noise(len: usize, seed: u64) -> Vec<f64> {
    (0..len as u64).map(|i| 2.0 * unit_hash(i + (seed << 32)) - 1.0).collect()
}

pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

pub fn narrowed<T: Real>(values: &[f64]) -> Vec<T> {
    values.iter().map(|&value| T::from_f64(value)).collect()
}

pub fn widened<T: Real>(values: &[T]) -> Vec<f64> {
    values.iter().map(|value| value.to_f64()).collect()
}

pub fn upload<T: Real>(device: &Device, a: &Csr<f64>) -> Result<Matrix<T>> {
    Matrix::new(device, &a.clone().cast())
}

/// One cycle.
pub fn apply<T: Real>(device: &Device, amg: &mut Amg<T>, r: &[f64]) -> Result<Vec<f64>> {
    let mut z = device.filled(r.len(), T::from_f64(f64::NAN))?;
    amg.apply(&device.upload(&narrowed::<T>(r))?, &mut z)?;
    Ok(widened(&z.to_vec()?))
}

/// The message of the error that a call must give.
#[track_caller]
pub fn refusal<T: Debug>(outcome: Result<T>) -> String {
    outcome.expect_err("it must be refused").to_string()
}

/// A system, and how to solve it.
pub struct System<'a> {
    pub a: &'a Csr<f64>,
    pub b: Vec<f64>,
    pub options: krylov::Options,
}

impl<'a> System<'a> {
    pub fn new(a: &'a Csr<f64>, b: Vec<f64>, rtol: f64) -> Self {
        let (method, preconditioning) = (Method::Cg, Preconditioning::Custom);
        let options =
            krylov::Options { method, preconditioning, rtol: Some(rtol), ..Default::default() };
        Self { a, b, options }
    }

    pub fn ones(a: &'a Csr<f64>, rtol: f64) -> Self {
        Self::new(a, vec![1.0; a.rows()], rtol)
    }

    /// With a right side that is in the matrix's range, whatever that is.
    pub fn consistent(a: &'a Csr<f64>, rtol: f64) -> Self {
        Self::new(a, a.multiply(&noise(a.rows(), 0)).unwrap(), rtol)
    }

    pub fn by(mut self, method: Method) -> Self {
        self.options.method = method;
        self
    }

    /// The iterations that it takes with a new hierarchy.
    pub fn iterations<T: Real>(&self, device: &Device, options: Options) -> Result<usize> {
        let a = upload::<T>(device, self.a)?;
        self.iterations_with(&a, &mut Amg::new(&a, options)?)
    }

    pub fn iterations_with<T: Real>(&self, a: &Matrix<T>, amg: &mut Amg<T>) -> Result<usize> {
        let (b, mut x) = (a.device().upload(&narrowed(&self.b))?, a.device().zeros::<T>(a.rows())?);
        let report = Solver::new(a, self.options)?.solve_with(a, &b, &mut x, amg.hooks())?;
        assert!(report.converged(), "{report}\n{}", amg.summary());
        self.check(&widened(&x.to_vec()?));
        Ok(report.iterations)
    }

    /// Checks the true residual, with room for the rounding of another order of sums.
    #[track_caller]
    pub fn check(&self, x: &[f64]) {
        let unit = self.b.iter().fold(f64::MIN_POSITIVE, |most, b| most.max(b.abs()));
        let b: Vec<f64> = self.b.iter().map(|b| b / unit).collect();
        let r: Vec<f64> =
            self.a.multiply(x).unwrap().iter().zip(&b).map(|(y, b)| b - y / unit).collect();
        let (left, allowed) = (dot(&r, &r).sqrt(), self.options.rtol.unwrap() * dot(&b, &b).sqrt());
        assert!(left <= 1.5 * allowed, "the residual is {left:e}, and may be {allowed:e}");
    }
}
