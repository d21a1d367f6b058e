//! Running one test on every device, and comparing results with a tolerance.

mod compare;
mod devices;

pub use compare::{Tolerance, assert_close, compare};
pub use devices::{Outcome, devices, test_data};
