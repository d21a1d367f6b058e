//! Counts bytes with atomics on local and global memory.

use kernelsmith::{Device, Result};
use tutorial::histogram::{Histogram, HistogramArgs};

fn main() -> Result<()> {
    let device = Device::best()?;
    let data = device.upload("abracadabra".repeat(10_000).as_bytes())?;
    let mut bins = device.zeros(256)?;

    let count = data.len() as u32;
    Histogram::load(&device)?.launch(HistogramArgs { data: &data, count, bins: &mut bins })?;

    let letters = bins.slice(usize::from(b'a')..=usize::from(b'e'))?.to_vec()?;
    assert_eq!(letters, [50_000, 20_000, 10_000, 10_000, 0]);
    println!("{device}: a to e occur {letters:?} times");
    Ok(())
}
