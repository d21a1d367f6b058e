//! `kernelsmith matrix`

use std::path::PathBuf;

use kernelsmith::Result;
use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::Entries;
use rayon::prelude::*;
use serde_json::json;

use crate::report::{Failure, Report};

#[derive(clap::Args)]
pub struct Args {
    /// A Matrix Market file, plain or gzipped.
    #[arg(value_name = "A.mtx")]
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<Report, Failure> {
    let file = Entries::<f64>::read(&args.file)?;
    let (rows, cols, kind) = (file.rows(), file.cols(), file.kind());
    let a = if rows / 4 > file.count() { without_unused(&file)? } else { file.into_csr()? };

    let (entries, sum) = (a.entries(), sum(a.values()));
    let lengths = a.row_start().windows(2).map(|pair| pair[1] - pair[0]);
    let longest_row = lengths.clone().max().unwrap_or(0);
    let empty_rows = rows - lengths.filter(|&len| len > 0).count();
    let has_diagonal = |&row: &usize| {
        let (columns, values) = a.row(row);
        columns.binary_search(&(row as u32)).is_ok_and(|at| values[at] != 0.0)
    };
    let zero_diagonals =
        rows.min(cols) - (0..a.rows()).into_par_iter().filter(has_diagonal).count();

    let json = json!({
        "rows": rows,
        "cols": cols,
        "entries": entries,
        "sum": sum,
        "kind": kind.to_string(),
        "longest_row": longest_row,
        "empty_rows": empty_rows,
        "zero_diagonals": zero_diagonals,
    });
    let text = format!(
        "size            {rows} x {cols}\n\
         entries         {entries}\n\
         sum             {sum:?}\n\
         kind            {kind}\n\
         longest row     {longest_row}\n\
         empty rows      {empty_rows}\n\
         zero diagonals  {zero_diagonals}"
    );
    Ok(Report::new(json, text))
}

/// The matrix without the indices that no entry has. Rows and columns lose the same ones, so the diagonal
/// stays.
fn without_unused(file: &Entries<f64>) -> Result<Csr<f64>> {
    let mut used: Vec<usize> = file.triplets().flat_map(|(row, column, _)| [row, column]).collect();
    used.par_sort_unstable();
    used.dedup();
    let rank = |index| used.partition_point(|&other| other < index) as u32;
    let triplets: Vec<_> = file.triplets().map(|(i, j, value)| (rank(i), rank(j), value)).collect();
    Csr::from_triplets(used.len(), used.len(), &triplets)
}

/// As if added in twice the precision, since the entries of most matrices nearly cancel.
fn sum(values: &[f64]) -> f64 {
    let add = |(sum, lost): (f64, f64), &value: &f64| {
        let next = sum + value;
        let taken = next - sum;
        (next, lost + ((sum - (next - taken)) + (value - taken)))
    };
    let part = |values: &[f64]| values.iter().fold((0.0, 0.0), add);
    let (sums, lost): (Vec<f64>, Vec<f64>) = values.par_chunks(1 << 16).map(part).unzip();
    match part(&sums) {
        (sum, last) if sum.is_finite() => sum + (last + lost.iter().sum::<f64>()),
        (sum, _) => sum,
    }
}
