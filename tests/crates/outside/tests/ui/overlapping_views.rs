use kernelsmith::{Buffer, Result};
use test_outside::blas::{Axpy, AxpyArgs};

pub fn call(axpy: &Axpy<f32>, mut y: Buffer<f32>) -> Result<()> {
    axpy.launch(AxpyArgs { a: 1.0, x: &y.slice(..2)?, y: &mut y.slice_mut(1..3)? })
}

fn main() {}
