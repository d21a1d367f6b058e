//! Timing and tables for the benchmarks.

// Each benchmark uses some of this.
#![allow(dead_code)]

use std::time::Instant;

use kernelsmith::{Device, Result};

/// Whether the command line asks for the part `name`. One that names no part asks for all.
pub fn wanted(name: &str) -> bool {
    let parts: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    parts.is_empty() || parts.iter().any(|part| part == name)
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The device's microseconds for one of `calls` queued calls: the median of five such batches, after
/// one call to warm up.
pub fn queued(device: &Device, calls: u32, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    call()?;
    let batches = (0..5).map(|_| device.time(|| (0..calls).try_for_each(|_| call())));
    let seconds = batches.map(|time| Ok(time?.as_secs_f64())).collect::<Result<_>>()?;
    Ok(1e6 * median(seconds) / f64::from(calls))
}

/// The median wall-clock microseconds of each rival, which must wait for its own work. They take
/// turns for `rounds` rounds after one to warm up, so that other load on the machine meets them alike.
pub fn side_by_side<const N: usize>(
    rounds: usize,
    mut rivals: [&mut dyn FnMut() -> Result<()>; N],
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for (rival, samples) in rivals.iter_mut().zip(&mut samples) {
            let start = Instant::now();
            rival()?;
            samples.extend((round > 0).then(|| 1e6 * start.elapsed().as_secs_f64()));
        }
    }
    Ok(samples.map(median))
}

/// A Markdown table whose rows are printed as they come.
pub struct Table {
    widths: Vec<usize>,
}

impl Table {
    /// Prints the title and the header. Pad a heading with spaces to widen its column.
    pub fn new(title: &str, header: &[&str]) -> Self {
        let table = Self { widths: header.iter().map(|heading| heading.len().max(10)).collect() };
        println!("\n{title}\n");
        table.row(header);
        table.row(&table.widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>());
        table
    }

    pub fn row(&self, cells: &[impl AsRef<str>]) {
        for (cell, width) in cells.iter().zip(&self.widths) {
            print!("| {:<width$} ", cell.as_ref());
        }
        println!("|");
    }
}
