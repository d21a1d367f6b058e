//! The textbook methods, serial and in `f64`. Each gives the relative residual after each iteration.

use kernelsmith::krylov::Method;
use kernelsmith::sparse::Csr;

pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn norm(x: &[f64]) -> f64 {
    dot(x, x).sqrt()
}

/// x + a y
fn plus(x: &[f64], a: f64, y: &[f64]) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| x + a * y).collect()
}

/// The residuals from `x = 0`, starting with 1, until one is below `rtol`. GMRES does not restart.
pub fn residuals(method: Method, a: &Csr<f64>, jacobi: bool, b: &[f64], rtol: f64) -> Vec<f64> {
    let mut weights = vec![1.0; b.len()];
    a.triplets().filter(|(i, j, _)| jacobi && i == j).for_each(|(i, _, v)| weights[i] = 1.0 / v);
    let m = |x: &[f64]| x.iter().zip(&weights).map(|(x, w)| x * w).collect::<Vec<f64>>();
    let a = |x: &[f64]| a.multiply(x).unwrap();
    let mut history = vec![1.0];
    let mut goes_on = |residual: f64| {
        history.push(residual / norm(b));
        residual > rtol * norm(b)
    };
    let mut r = b.to_vec();
    match method {
        Method::Cg => {
            let mut p = m(&r);
            loop {
                let (rho, q) = (dot(&r, &m(&r)), a(&p));
                r = plus(&r, -rho / dot(&p, &q), &q);
                p = plus(&m(&r), dot(&r, &m(&r)) / rho, &p);
                if !goes_on(norm(&r)) {
                    break;
                }
            }
        }
        Method::Bicgstab => {
            let mut p = r.clone();
            loop {
                let (rho, v) = (dot(b, &r), a(&m(&p)));
                let alpha = rho / dot(b, &v);
                let s = plus(&r, -alpha, &v);
                let t = a(&m(&s));
                let omega = dot(&t, &s) / dot(&t, &t);
                r = plus(&s, -omega, &t);
                p = plus(&r, dot(b, &r) / rho * alpha / omega, &plus(&p, -omega, &v));
                if !goes_on(norm(&r)) {
                    break;
                }
            }
        }
        _ => {
            // Modified Gram-Schmidt, twice, and Givens rotations.
            let mut left = norm(b);
            let first: Vec<f64> = b.iter().map(|element| element / left).collect();
            let (mut basis, mut rotations) = (vec![first], Vec::new());
            loop {
                let (mut w, mut h) = (a(&m(&basis[basis.len() - 1])), vec![0.0; basis.len()]);
                for (i, v) in basis.iter().enumerate().chain(basis.iter().enumerate()) {
                    let part = dot(&w, v);
                    (w, h[i]) = (plus(&w, -part, v), h[i] + part);
                }
                let turn = |upper, (lower, (c, s)): (&f64, &(f64, f64))| c * lower - s * upper;
                let pivot = h[1..].iter().zip(&rotations).fold(h[0], turn);
                let (below, length) = (norm(&w), pivot.hypot(norm(&w)));
                rotations.push((pivot / length, below / length));
                basis.push(w.iter().map(|element| element / below).collect());
                left *= below / length;
                if !goes_on(left) {
                    break;
                }
            }
        }
    }
    history
}
