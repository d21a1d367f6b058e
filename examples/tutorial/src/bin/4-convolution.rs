//! Blurs a point. The kernel's `-D` switch is an axis, and so an enum that `load` takes.

use kernelsmith::{Device, Result};
use tutorial::convolution::{Convolution, ConvolutionArgs, Radius};

fn main() -> Result<()> {
    let device = Device::best()?;
    let blur = [1.0, 2.0, 1.0, 2.0, 4.0, 2.0, 1.0, 2.0, 1.0];
    let weights = device.upload(&blur)?;
    let point = device.upload(&[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0])?;
    let mut out = device.zeros(9)?;

    // The kernel's `in` is a keyword of Rust.
    let args =
        ConvolutionArgs { in_: &point, out: &mut out, weights: &weights, width: 3, height: 3 };
    Convolution::load(&device, Radius::N1)?.launch(args)?;

    let out = out.to_vec()?;
    assert_eq!(out, blur);
    println!("{device}: {out:?}");
    Ok(())
}
