//! D3Q15 with a collision that damps sound. Neither is in the library, yet both get every pattern.

use std::f64::consts::TAU;

use kernelsmith::lbm::{Cell, Collision, Lattice, Pattern, Setup, Simulation};
use kernelsmith::{BackendKind, Device, Result};

mod kernels {
    kernelsmith::include_kernels!();
}

const LENGTH: usize = 32;
const WAVENUMBER: f64 = TAU / LENGTH as f64;
const VISCOSITY: f64 = 0.02;
/// A fluid's own, in lattice units, when its normal stress relaxes at once.
const BULK_VISCOSITY: f64 = 1.0 / 9.0;
const STEPS: u64 = 240;

/// The rates at which a shear wave and a sound wave fade, over the square of their wavenumber.
fn damping(device: &Device, pattern: Pattern) -> Result<[f64; 2]> {
    let mut setup = Setup::new(Lattice::Custom("d3q15"), [LENGTH, 2, 3], 0.5 + 3.0 * VISCOSITY);
    setup.collision = Collision::Custom("bulk");
    setup.pattern = Some(pattern);
    // SAFETY: the spec keeps the library's kernels, and `bulk.hbs` stays within the state.
    setup.kernels = unsafe { kernelsmith::lbm_kernels!(kernels::own) };

    let mut flow = Simulation::new(device, setup)?;
    flow.initialize(|[x, _, _]| {
        let wave = 1e-3 * (WAVENUMBER * x).sin();
        Cell { density: 1.0 + 3f64.sqrt() * wave, velocity: [wave, wave, 0.0] }
    })?;
    let mut energies = || -> Result<[f64; 2]> {
        flow.advance(STEPS)?;
        let fields = flow.fields()?;
        let cells = || fields.density.iter().zip(&fields.velocity);
        let sound = cells().map(|(density, u)| u[0].powi(2) + (density - 1.0).powi(2) / 3.0).sum();
        Ok([cells().map(|(_, u)| u[1].powi(2)).sum(), sound])
    };
    let (early, late) = (energies()?, energies()?);
    Ok([0, 1]
        .map(|wave| (early[wave] / late[wave]).ln() / (2.0 * STEPS as f64 * WAVENUMBER.powi(2))))
}

fn run(device: &Device) -> Result<()> {
    let theory = [VISCOSITY, 2.0 / 3.0 * VISCOSITY + BULK_VISCOSITY / 2.0];
    println!("{device}\ntheory  shear {:.4}  sound {:.4}", theory[0], theory[1]);
    for &pattern in Pattern::ALL {
        if pattern == Pattern::Fused && device.info().backend == BackendKind::Host {
            continue;
        }
        let [shear, sound] = damping(device, pattern)?;
        println!("{pattern:6}  shear {shear:.4}  sound {sound:.4}");
        assert!((shear / theory[0] - 1.0).abs() < 0.03 && (sound / theory[1] - 1.0).abs() < 0.03);
    }
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best()?)
}

#[cfg(test)]
mod tests {
    use kernelsmith::{Device, Result, device_test};

    device_test! {
        fn every_pattern_damps_waves_as_theory_says(device: &Device) -> Result<()> {
            crate::run(device)
        }
    }
}
