use kernelsmith::{Buffer, Result};
use test_outside::blas::{Axpy, AxpyArgs};

pub fn call(axpy: &Axpy<f32>, x: &Buffer<f64>, y: &mut Buffer<f32>) -> Result<()> {
    axpy.launch(AxpyArgs { a: 1.0, x, y })
}

fn main() {}
