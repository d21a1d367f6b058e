//! Launches an existing OpenCL kernel. Its spec says what the arguments must satisfy.

use kernelsmith::{Device, Result};
use tutorial::matmul::{Matmul, MatmulArgs};

fn main() -> Result<()> {
    let device = Device::best()?;
    let matmul = Matmul::load(&device)?;
    let (a, b) = (device.filled(64 * 64, 2.0)?, device.filled(64 * 64, 0.25)?);
    let mut c = device.zeros(64 * 64)?;

    let time = device.time(|| matmul.launch(MatmulArgs { n: 64, a: &a, b: &b, c: &mut c }))?;
    assert_eq!(c.to_vec()?, [32.0; 64 * 64]);
    println!("{device}: {time:?}");

    // A launch that does not fit its buffers is refused before anything runs.
    let refusal = matmul.launch(MatmulArgs { n: 80, a: &a, b: &b, c: &mut c }).unwrap_err();
    println!("with n = 80: {refusal}");
    Ok(())
}
