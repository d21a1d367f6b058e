//! Launches a kernel whose body is in its spec. The spec's type axis becomes a generic parameter.

use kernelsmith::{Device, Result};
use tutorial::saxpy::{Saxpy, SaxpyArgs};

fn main() -> Result<()> {
    let device = Device::best()?;
    let x = device.upload(&[1.0, 2.0, 3.0])?;
    let mut y = device.filled(3, 0.5)?;

    Saxpy::<f32>::load(&device)?.launch(SaxpyArgs { a: 10.0, x: &x, y: &mut y })?;

    let y = y.to_vec()?;
    assert_eq!(y, [10.5, 20.5, 30.5]);
    println!("{device}: {y:?}");
    Ok(())
}
