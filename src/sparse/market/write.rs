//! Writing files, with the text made and compressed on all threads.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use super::{Field, Kind, Layout, Symmetry};
use crate::sparse::Csr;
use crate::sparse::csr::check_size;
use crate::{Error, Real, Result, file};

/// A thread makes the text of this many entries at a time.
const BATCH: usize = 1 << 15;

/// Writes a matrix as `coordinate real general`, gzipped if the name ends in `.gz`.
///
/// Each value has the fewest digits that read back as the same `T`. The file appears whole or not at all.
pub fn write_matrix<T: Real>(path: impl AsRef<Path>, matrix: &Csr<T>) -> Result<()> {
    write_matrix_as(path, matrix, Kind::default())
}

/// As [`write_matrix`], in this form. A symmetry that the matrix lacks is refused, and so is `Integer`
/// for other values. `Pattern` leaves the values out.
pub fn write_matrix_as<T: Real>(path: impl AsRef<Path>, matrix: &Csr<T>, kind: Kind) -> Result<()> {
    let (path, rows, cols) = (path.as_ref(), matrix.rows(), matrix.cols());
    let Kind { layout, field, symmetry } = kind;
    check(matrix, kind).map_err(|problem| {
        Error::Invalid(format!("cannot write {} as `{kind}`: {problem}", path.display()))
    })?;
    if layout == Layout::Array {
        check_size(rows, cols, rows.saturating_mul(cols))?;
        return write(path, kind, &format!("{rows} {cols}"), rows * cols, &|places, text| {
            let places = places.map(|at| (at % rows, at / rows));
            for (row, column) in places.filter(|&(i, j)| i >= symmetry.first_row(j)) {
                push_value(text, entry(matrix, row, column).unwrap_or(T::ZERO), field);
            }
        });
    }
    let listed = match symmetry {
        Symmetry::General => matrix.entries(),
        _ => matrix.triplets().filter(|&(i, j, _)| i >= symmetry.first_row(j)).count(),
    };
    write(path, kind, &format!("{rows} {cols} {listed}"), matrix.entries(), &|places, text| {
        let (starts, mut digits) = (matrix.row_start(), itoa::Buffer::new());
        let mut row = starts.partition_point(|&start| start as usize <= places.start) - 1;
        for at in places {
            while starts[row + 1] as usize <= at {
                row += 1;
            }
            let column = matrix.columns()[at] as usize;
            if row >= symmetry.first_row(column) {
                for index in [row, column] {
                    text.extend_from_slice(digits.format(index + 1).as_bytes());
                    text.push(b' ');
                }
                push_value(text, matrix.values()[at], field);
            }
        }
    })
}

/// As [`write_matrix`], for a vector: an `array real general` of one column.
pub fn write_vector<T: Real>(path: impl AsRef<Path>, vector: &[T]) -> Result<()> {
    let kind = Kind { layout: Layout::Array, ..Kind::default() };
    write(path.as_ref(), kind, &format!("{} 1", vector.len()), vector.len(), &|places, text| {
        vector[places].iter().for_each(|&value| push_value(text, value, Field::Real));
    })
}

fn entry<T: Real>(matrix: &Csr<T>, row: usize, column: usize) -> Option<T> {
    let (columns, values) = matrix.row(row);
    columns.binary_search(&(column as u32)).ok().map(|at| values[at])
}

/// Refuses a form that would change a value.
fn check<T: Real>(matrix: &Csr<T>, kind: Kind) -> Result<(), String> {
    kind.check(matrix.rows(), matrix.cols())?;
    let Kind { field, symmetry, .. } = kind;
    let problem = |row: usize, column: u32, value: T| {
        let number = value.to_f64();
        if field == Field::Integer && number != (number as i128 as i64) as f64 {
            return Some(format!(
                "row {row}, column {column} has {value:?}, which is no 64-bit integer"
            ));
        }
        let image = (symmetry != Symmetry::General).then(|| entry(matrix, column as usize, row))?;
        let matches = match field {
            Field::Pattern => {
                image.is_some() && (symmetry == Symmetry::Symmetric || column as usize != row)
            }
            _ => symmetry.mirror(image.unwrap_or(T::ZERO)) == value,
        };
        (!matches).then(|| format!("row {row}, column {column} does not match its mirror image"))
    };
    let in_row = |row| {
        let (columns, values) = matrix.row(row);
        columns.iter().zip(values).find_map(|(&column, &value)| problem(row, column, value))
    };
    (0..matrix.rows()).into_par_iter().find_map_first(in_row).map_or(Ok(()), Err)
}

/// Ends a line with its value.
fn push_value<T: Real>(text: &mut Vec<u8>, value: T, field: Field) {
    let (value, mut whole, mut real) = (value.to_f64(), itoa::Buffer::new(), zmij::Buffer::new());
    let word = match field {
        Field::Real if size_of::<T>() == 4 => real.format(value as f32),
        Field::Real => real.format(value),
        Field::Integer => whole.format(value as i64),
        Field::Pattern => {
            text.pop();
            ""
        }
    };
    text.extend_from_slice(word.as_bytes());
    text.push(b'\n');
}

/// `lines` adds the text of some of the `count` places.
fn write(
    path: &Path,
    kind: Kind,
    sizes: &str,
    count: usize,
    lines: &(dyn Fn(Range<usize>, &mut Vec<u8>) + Sync),
) -> Result<()> {
    let gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let batch = |number: usize| -> io::Result<Vec<u8>> {
        let places = number * BATCH..count.min((number + 1) * BATCH);
        let mut text = Vec::with_capacity(40 * places.len());
        if number == 0 {
            writeln!(text, "%%MatrixMarket matrix {kind}\n{sizes}")?;
        }
        lines(places, &mut text);
        if !gzip {
            return Ok(text);
        }
        // A gzip file is a series of members, so each batch is compressed by itself.
        let mut member = GzEncoder::new(Vec::new(), Compression::new(3));
        member.write_all(&text)?;
        member.finish()
    };
    let (batches, round) = (count.div_ceil(BATCH).max(1), 4 * rayon::current_num_threads());
    file::replace(path, |output| {
        for first in (0..batches).step_by(round) {
            let made: Vec<_> =
                (first..batches.min(first + round)).into_par_iter().map(batch).collect();
            made.into_iter().try_for_each(|bytes| output.write_all(&bytes?))?;
        }
        Ok(())
    })
}
