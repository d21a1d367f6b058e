//! Solving on a device, and checking the answer on the host.

use kernelsmith::krylov::{Method, Options, Preconditioning, Report, Solver};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::{Device, Real, Result};

use crate::matrices::skewed;

/// Options without a preconditioner.
pub fn plain(method: Method) -> Options {
    Options { method, preconditioning: Preconditioning::None, history: true, ..Options::default() }
}

pub fn widen<T: Real>(x: &[T]) -> Vec<f64> {
    x.iter().map(|element| element.to_f64()).collect()
}

/// A symmetric matrix as it is for CG, and skewed for the others.
pub fn suited<T: Real>(method: Method, a: Csr<T>) -> Csr<T> {
    if method == Method::Cg { a } else { skewed(&a) }
}

/// `|b - A x| / |b|`, with the rounding errors of each row added back.
pub fn true_residual<T: Real>(a: &Csr<T>, x: &[T], b: &[T]) -> f64 {
    let residual = |row| {
        let ((columns, values), mut sum, mut lost) = (a.row(row), b[row].to_f64(), 0.0);
        for (&column, value) in columns.iter().zip(values) {
            let (value, factor) = (-value.to_f64(), x[column as usize].to_f64());
            let (term, next) = (value * factor, sum + value * factor);
            lost += value.mul_add(factor, -term)
                + (sum - (next - (next - sum)))
                + (term - (next - sum));
            sum = next;
        }
        sum + lost
    };
    (0..a.rows()).map(residual).fold(0.0, f64::hypot) / widen(b).into_iter().fold(0.0, f64::hypot)
}

/// Holds a report against the true residual.
#[track_caller]
pub fn check_report<T: Real>(report: &Report, options: &Options, a: &Csr<T>, x: &[T], b: &[T]) {
    let residual = true_residual(a, x, b);
    let slack = 0.05 * residual + 4.0 * T::EPSILON;
    assert!((report.residual - residual).abs() <= slack, "{report}, but it is {residual:e}");
    let meets = residual <= 1.02 * options.rtol_for::<T>() || options.atol > 0.0;
    assert!(meets || !report.converged(), "{report}, but it is {residual:e}");
}

pub struct Solved<T> {
    pub report: Report,
    pub x: Vec<T>,
    pub history: Vec<f64>,
}

/// Solves from a guess, without judging the result.
pub fn attempt<T: Real>(
    a: &Matrix<T>,
    b: &[T],
    guess: &[T],
    options: Options,
) -> Result<Solved<T>> {
    let (mut solver, mut x) = (Solver::new(a, options)?, a.device().upload(guess)?);
    let report = solver.solve(a, &a.device().upload(b)?, &mut x)?;
    Ok(Solved { report, x: x.to_vec()?, history: solver.history().to_vec() })
}

/// Solves from zero, and checks that the report is true.
pub fn solve_in<T: Real>(
    format: Format,
    device: &Device,
    a: &Csr<T>,
    b: &[T],
    options: Options,
) -> Result<Solved<T>> {
    let matrix = Matrix::with_format(device, a, format)?;
    let solved = attempt(&matrix, b, &vec![T::ZERO; b.len()], options)?;
    check_report(&solved.report, &options, a, &solved.x, b);
    if options.history {
        assert_eq!(solved.history.len(), solved.report.iterations + 1, "{}", solved.report);
        assert_eq!(solved.history.last(), Some(&solved.report.residual));
    }
    Ok(solved)
}

/// As [`solve_in`], in one format, so that tests share their compiled kernels.
pub fn solve<T: Real>(device: &Device, a: &Csr<T>, b: &[T], options: Options) -> Result<Solved<T>> {
    solve_in(Format::Csr, device, a, b, options)
}
