//! The sizes of a hierarchy's levels.

use std::fmt;

/// The size of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelSize {
    /// The rows of its matrix.
    pub rows: usize,
    /// The entries of its matrix.
    pub entries: usize,
}

/// What a hierarchy looks like. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// From the finest to the coarsest.
    pub levels: Vec<LevelSize>,
    /// Whether the coarsest is solved directly. If not, it had nothing to aggregate, and is only smoothed.
    pub direct: bool,
}

impl Summary {
    /// The entries of all levels over those of the finest.
    pub fn operator_complexity(&self) -> f64 {
        self.complexity(|level| level.entries)
    }

    /// The rows of all levels over those of the finest.
    pub fn grid_complexity(&self) -> f64 {
        self.complexity(|level| level.rows)
    }

    fn complexity(&self, size: fn(&LevelSize) -> usize) -> f64 {
        let finest = self.levels.first().map_or(0, size).max(1);
        1.0 + self.levels.iter().skip(1).map(size).sum::<usize>() as f64 / finest as f64
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "level {:>10} {:>11} {:>8}", "rows", "entries", "per row")?;
        for (depth, &LevelSize { rows, entries }) in self.levels.iter().enumerate() {
            let mean = entries as f64 / rows.max(1) as f64;
            writeln!(f, "{depth:>5} {rows:>10} {entries:>11} {mean:>8.1}")?;
        }
        write!(
            f,
            "operator complexity {:.2}, grid complexity {:.2}; the last level is {}",
            self.operator_complexity(),
            self.grid_complexity(),
            if self.direct { "solved directly" } else { "only smoothed" }
        )
    }
}
