//! A set-up, a refresh and one cycle for each kind of matrix: few enough launches for `tests/sanitize`.

use kernelsmith::amg::{Amg, Options, Precision, Smoother, rigid_body_modes};
use kernelsmith::sparse::Csr;
use kernelsmith::{Device, Readable, Result, device_test};

use crate::problems::{anisotropic, truss};
use crate::support::{apply, dot, noise, upload};

fn cycle_is_positive(
    device: &Device,
    a: &Csr<f64>,
    options: Options,
    modes: &[Vec<f64>],
) -> Result<()> {
    let modes = modes.iter().map(|mode| device.upload(mode)).collect::<Result<Vec<_>>>()?;
    let modes: Vec<_> = modes.iter().map(|mode| mode as &dyn Readable<f64>).collect();
    let mut amg = Amg::with_near_null_space(&upload(device, a)?, options, &modes)?;
    amg.refresh(&upload(device, a)?)?;
    let r = noise(a.rows(), 1);
    assert!(amg.summary().levels.len() > 1 && dot(&r, &apply(device, &mut amg, &r)?) > 0.0);
    Ok(())
}

device_test! {
    fn with_weak_couplings(device: &Device) -> Result<()> {
        let options = Options { smoother: Smoother::L1Jacobi, precision: Precision::Full, ..Options::default() };
        cycle_is_positive(device, &anisotropic(20, 0), Options { coarsest_rows: 100, ..options }, &[])
    }

    fn with_rigid_body_modes(device: &Device) -> Result<()> {
        let (a, points) = truss([12, 6]);
        let options = Options { block_size: 2, coarsest_rows: 60, ..Options::default() };
        cycle_is_positive(device, &a, options, &rigid_body_modes(&points))
    }
}
