//! Running one test on every device, and comparing results with a tolerance.

mod compare;
mod devices;

pub use compare::{Tolerance, assert_close, compare};
#[doc(hidden)]
pub use devices::{Outcome, report_profile};
pub use devices::{devices, instrumented, test_data};
