//! How `kernelsmith bench` times and checks. The benchmark suite's headlines include these files.

#[cfg(feature = "amg")]
pub mod amg;
#[cfg(feature = "krylov")]
pub mod krylov;

use kernelsmith::{Device, Result};

/// The microseconds that `call` takes as the mean of 20 queued calls: the middle one of five such
/// means, after one call that loads the kernels.
pub fn queued_microseconds(device: &Device, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    const CALLS: u32 = 20;
    call()?;
    let mut means = [0.0; 5];
    for mean in &mut means {
        let time = device.time(|| (0..CALLS).try_for_each(|_| call()))?;
        *mean = 1e6 * time.as_secs_f64() / f64::from(CALLS);
    }
    means.sort_by(f64::total_cmp);
    Ok(means[2])
}
