//! C structs as arguments and buffer elements.

use bytemuck::Zeroable;
use kernelsmith::{Device, Result, device_test};

macro_rules! pushes_particles {
    ($name:ident, $module:ident) => {
        device_test! {
            fn $name(device: &Device) -> Result<()> {
                use test_outside::structs::$module::*;
                let particle = |type_, z, mass| Particle { position: [1.0, 2.0, z, 4.0], type_, mass, tags: [0, 3], ..Zeroable::zeroed() };
                let mut particles = device.upload(&[particle(1, 3.0, 0.5), particle(2, 3.0, 0.5)])?;
                let push = Push { step: 0.25, kind: 2, ..Zeroable::zeroed() };
                Advance::load(device)?.launch(AdvanceArgs { push, particles: &mut particles })?;
                assert_eq!(particles.to_vec()?, [particle(1, 3.0, 0.5), particle(2, 3.25, 1.5)]);
                Ok(())
            }
        }
    };
}

pushes_particles!(with_own_types, push);
#[cfg(feature = "bindgen")]
pushes_particles!(with_bindgen, generated);
