//! Lets a ring of bodies collapse. A `float4` is an `[f32; 4]`, and the launcher sizes the local memory.

use kernelsmith::{Device, Result};
use tutorial::nbody::{Nbody, NbodyArgs};

const BODIES: usize = 256;

fn main() -> Result<()> {
    let device = Device::best()?;
    let angles = (0..BODIES).map(|i| i as f32 * std::f32::consts::TAU / BODIES as f32);
    let ring: Vec<[f32; 4]> =
        angles.map(|a| [a.cos(), a.sin(), 0.0, 1.0 / BODIES as f32]).collect();
    let (mut old, mut new) = (device.upload(&ring)?, device.zeros(BODIES)?);
    let mut velocity = device.zeros(BODIES)?;

    let nbody = Nbody::load(&device)?;
    for _ in 0..50 {
        let (dt, softening) = (0.01, 0.01);
        nbody.launch(NbodyArgs {
            old: &old,
            new: &mut new,
            velocity: &mut velocity,
            dt,
            softening,
        })?;
        std::mem::swap(&mut old, &mut new);
    }

    let radii: Vec<f32> = old.to_vec()?.iter().map(|[x, y, ..]| x.hypot(*y)).collect();
    assert!(radii.iter().all(|radius| *radius < 0.99 && (radius - radii[0]).abs() < 1e-3));
    println!("{device}: the ring's radius fell from 1 to {:.3}", radii[0]);
    Ok(())
}
