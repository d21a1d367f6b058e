//! Reading from text, and the index of a folder of outside files.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::Entries;
use kernelsmith::{Real, Result};

pub const GENERAL: &str = "%%MatrixMarket matrix coordinate real general\n";

pub fn parse<T: Real>(bytes: impl AsRef<[u8]>) -> Result<Csr<T>> {
    Entries::from_reader(bytes.as_ref(), "a.mtx")?.into_csr()
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, line: usize, cause: &str) {
    let message = parse::<f64>(bytes).expect_err(cause).to_string();
    let place = format!("a.mtx, line {line}: ");
    assert!(message.starts_with(&place) && message.contains(cause), "{place}{cause} <> {message}");
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The rows of `index.csv` by their headings. Cells from the first quoted one on mean nothing.
pub fn index(folder: &Path) -> Vec<HashMap<String, String>> {
    let text = fs::read_to_string(folder.join("index.csv")).unwrap();
    let mut lines = text.lines().map(|line| line.split(',').map(str::to_owned));
    let headings = lines.next().unwrap();
    let rows: Vec<_> = lines.map(|cells| headings.clone().zip(cells).collect()).collect();
    assert!(!rows.is_empty(), "{} lists nothing", folder.display());
    rows
}
