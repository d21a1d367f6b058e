//! C structs as arguments and buffer elements.

use kernelsmith::bytemuck::Zeroable;
use kernelsmith::{Device, Result, device_test};

use crate::shared::*;

fn particle(type_: u8, z: f32, mass: f64) -> Particle {
    Particle { position: [1.0, 2.0, z, 4.0], type_, mass, tags: [0, 3], ..Zeroable::zeroed() }
}

device_test! {
    fn pushes_particles(device: &Device) -> Result<()> {
        let mut particles = device.upload(&[particle(1, 3.0, 0.5), particle(2, 3.0, 0.5)])?;
        let push = Push { step: 0.25, kind: 2, ..Zeroable::zeroed() };
        Advance::load(device)?.launch(AdvanceArgs { push, particles: &mut particles })?;
        assert_eq!(particles.to_vec()?, [particle(1, 3.0, 0.5), particle(2, 3.25, 1.5)]);
        Ok(())
    }
}
