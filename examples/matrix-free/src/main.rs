//! Solves -Δu = 1 on the unit square, with u = 0 on its edges. No matrix is stored: the solver calls
//! the kernel of `kernel-specs/stencil.toml`.

use kernelsmith::krylov::{Operator, Options, Solver, Stamp};
use kernelsmith::{Device, Readable, Result, Writable};

mod kernels {
    kernelsmith::include_kernels!();
}
use kernels::stencil::{Laplacian, LaplacianArgs};

struct Plate {
    device: Device,
    side: u32,
    kernel: Laplacian,
    stamp: Stamp,
}

impl Operator<f32> for Plate {
    fn device(&self) -> &Device {
        &self.device
    }

    fn rows(&self) -> usize {
        (self.side as usize).pow(2)
    }

    fn apply(&self, x: &dyn Readable<f32>, y: &mut dyn Writable<f32>) -> Result<()> {
        self.kernel.launch(LaplacianArgs { side: self.side, x, y })
    }

    // `apply` always queues the same launch, so the solver may record it.
    fn stamp(&self) -> Option<Stamp> {
        Some(self.stamp)
    }
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let (side, kernel) = (63, Laplacian::load(&device)?);
    let plate = Plate { device: device.clone(), side, kernel, stamp: Stamp::new() };

    let spacing = 1.0 / (side + 1) as f32;
    let b = device.filled(plate.rows(), spacing * spacing)?;
    let mut u = device.zeros(plate.rows())?;
    let options = Options { rtol: Some(1e-3), ..Options::default() };
    let report = Solver::new(&plate, options)?.solve(&plate, &b, &mut u)?;

    // The Fourier series of the exact solution gives 0.07367 at the centre.
    let centre = u.to_vec()?[plate.rows() / 2];
    println!("{device}: {report}\nu = {centre:.5} at the centre");
    assert!(report.converged() && (centre - 0.07367).abs() < 1e-4);
    Ok(())
}
