//! Model problems, so that benchmarks and their peers time the same work.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::assemble::{accumulate, bands};
use super::csr::{Csr, MAX_INDEX, check_size};
use crate::pages::zeroed;
use crate::{Error, Real, Result};

/// SplitMix64's finaliser, mapped to [0, 1).
#[inline]
pub fn unit_hash(x: u64) -> f64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((x ^ (x >> 31)) >> 11) as f64 / (1u64 << 53) as f64
}

/// Diffusion on a grid with Dirichlet walls, where each cell has its own conductivity in [1, 2). Its
/// name is `POINTS:N`.
///
/// | Points | Grid |
/// | --- | --- |
/// | 5 | N x N |
/// | 7, 27 | N x N x N |
/// | 14 | like a mesh: 27 points with half of the couplings dropped, and the rows shuffled within windows of 512 |
///
/// ```
/// let problem: kernelsmith::sparse::model::Problem = "5:100".parse()?;
/// assert_eq!(problem.matrix::<f64>()?.entries(), 49_600);
/// # Ok::<(), kernelsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Problem {
    points: usize,
    side: usize,
}

/// The rows of the mesh-like problem are shuffled within windows of this many.
const WINDOW: usize = 512;

type Row = ArrayVec<(u32, f64), 27>;

impl Problem {
    /// The problem with this stencil, and `side` cells along each axis.
    pub fn new(points: usize, side: usize) -> Result<Self> {
        let rows = side.checked_pow(if points == 5 { 2 } else { 3 });
        let problem = match rows.and_then(|rows| rows.checked_mul(points)) {
            _ if ![5, 7, 14, 27].contains(&points) => "the points must be 5, 7, 14 or 27".into(),
            Some(0) => "the grid is empty".into(),
            Some(..=MAX_INDEX) => return Ok(Self { points, side }),
            _ => format!("it would pass the limit of {MAX_INDEX} entries"),
        };
        Err(Error::Invalid(format!("there is no model problem {points}:{side}: {problem}")))
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.side * self.side * self.depth()
    }

    /// The matrix, which is symmetric and positive definite.
    pub fn matrix<T: Real>(self) -> Result<Csr<T>> {
        if self.points != 14 {
            return from_rows(self.rows(), |row| self.stencil(row));
        }
        let mut old_row: Vec<u32> = (0..self.rows() as u32).collect();
        let mut new_row = vec![0; self.rows()];
        let windows = old_row.par_chunks_mut(WINDOW).zip(new_row.par_chunks_mut(WINDOW));
        windows.for_each(|(old, new)| {
            let first = old[0];
            old.sort_by_cached_key(|&row| unit_hash(!u64::from(row)).to_bits());
            for (row, &old) in (first..).zip(&*old) {
                new[(old - first) as usize] = row;
            }
        });
        from_rows(self.rows(), |row| {
            let own = old_row[row];
            let (mut entries, mut diagonal) = (Row::new(), 0.0);
            for (other, value) in self.stencil(own as usize) {
                let edge = u64::from(own.max(other)) << 32 | u64::from(own.min(other));
                match other == own || unit_hash(edge) < 0.5 {
                    true => diagonal += value,
                    false => entries.push((new_row[other as usize], value)),
                }
            }
            entries.push((row as u32, diagonal));
            entries
        })
    }

    fn depth(self) -> usize {
        if self.points == 5 { 1 } else { self.side }
    }

    #[inline]
    fn stencil(self, row: usize) -> Row {
        let (n, depth, at) = (self.side as i32, self.depth() as i32, row as i32);
        let (x, y, z, reach) = (at % n, at / n % n, at / n / n, i32::from(self.points != 5));
        let conductivity = |cell: i32| 1.0 + unit_hash(cell as u64);
        let own = conductivity(at);
        let (mut entries, mut diagonal, mut diagonal_at) = (Row::new(), 0.0, 0);
        for dz in -reach..reach + 1 {
            for dy in -1..2i32 {
                for dx in -1..2i32 {
                    let steps = dx.abs() + dy.abs() + dz.abs();
                    let inside = |at: i32, side: i32| 0 <= at && at < side;
                    if steps > 1 && self.points <= 7 {
                        continue;
                    } else if steps == 0 {
                        diagonal_at = entries.len();
                        entries.push((at as u32, 0.0));
                    } else if inside(x + dx, n) && inside(y + dy, n) && inside(z + dz, depth) {
                        let other = at + dx + n * (dy + n * dz);
                        let weight = (own + conductivity(other)) / 2.0;
                        diagonal += weight;
                        entries.push((other as u32, -weight));
                    } else {
                        diagonal += own;
                    }
                }
            }
        }
        entries[diagonal_at].1 = diagonal;
        entries
    }
}

/// The square matrix whose rows `entries` gives, in any order within each.
fn from_rows<T: Real>(rows: usize, entries: impl Fn(usize) -> Row + Sync) -> Result<Csr<T>> {
    let mut row_start: Vec<u32> = zeroed(rows + 1)?;
    let counts = row_start[1..].par_iter_mut().with_min_len(4096).enumerate();
    let count = |(row, count): (usize, &mut u32)| {
        *count = entries(row).len() as u32;
        *count as usize
    };
    let total = counts.map(count).sum();
    check_size(rows, rows, total)?;
    accumulate(&mut row_start);
    let (mut columns, mut values) = (zeroed(total)?, zeroed(total)?);
    bands(&row_start, &mut columns, &mut values, 256).into_par_iter().for_each(|band| {
        for (at, (column, value)) in band.rows.flat_map(&entries).enumerate() {
            (band.columns[at], band.values[at]) = (column, T::from_f64(value));
        }
    });
    Csr::from_vecs(rows, rows, row_start, columns, values)
}

impl FromStr for Problem {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let numbers = name.split_once(':').map(|(a, b)| (a.trim().parse(), b.trim().parse()));
        match numbers {
            Some((Ok(points), Ok(side))) => Self::new(points, side),
            _ => Err(Error::Invalid(format!(
                "`{name}` names no model problem: write POINTS:N, such as 7:200"
            ))),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.points, self.side)
    }
}
