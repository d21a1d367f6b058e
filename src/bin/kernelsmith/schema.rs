//! `kernelsmith schema`

use crate::report::{Failure, Report};

/// The JSON Schema of specs.
pub const TEXT: &str = include_str!("../../../spec.schema.json");

pub fn run() -> Result<Report, Failure> {
    Ok(Report::new(serde_json::from_str(TEXT)?, TEXT))
}
