//! The checks of a body.

use crate::Result;
use crate::flow::case::{Body, Case};
use crate::flow::padded;

impl Case {
    pub(super) fn check_body(&self, own: &str, body: &Body) -> Result<()> {
        let Body { sphere, cuboid, cylinder, stl, voxels, .. } = body;
        let key = |name: &str| format!("{own}.{name}");
        let shapes = [
            sphere.is_some(),
            cuboid.is_some(),
            cylinder.is_some(),
            stl.is_some(),
            voxels.is_some(),
        ];
        let count = shapes.iter().filter(|&&present| present).count();
        ensure!(
            self,
            count == 1,
            own,
            "needs one of `sphere`, `box`, `cylinder`, `stl` and `voxels`, not {count}"
        );
        if let Some(sphere) = sphere {
            self.vector(&key("sphere.center"), &sphere.center)?;
            self.positive(&key("sphere.radius"), Some(sphere.radius))?;
        }
        if let Some(cuboid) = cuboid {
            self.vector(&key("box.min"), &cuboid.min)?;
            self.vector(&key("box.max"), &cuboid.max)?;
            let ordered = cuboid.min.iter().zip(&cuboid.max).all(|(min, max)| min <= max);
            ensure!(self, ordered, key("box.max"), "must not lie below `min`");
            self.rotation(&key("box.rotation"), cuboid.rotation)?;
        }
        if let Some(cylinder) = cylinder {
            self.vector(&key("cylinder.center"), &cylinder.center)?;
            self.positive(&key("cylinder.radius"), Some(cylinder.radius))?;
            self.positive(&key("cylinder.length"), cylinder.length)?;
            let (direction, key) = (cylinder.direction(), key("cylinder.axis"));
            ensure!(
                self,
                (crate::flow::norm(direction) - 1.0).abs() < 1e-9,
                key,
                "must be finite, and not 0"
            );
            ensure!(
                self,
                self.dimensions() == 3 || direction[..2] == [0.0; 2],
                key,
                "can only be z in a plane"
            );
        }
        if let Some(stl) = stl {
            self.positive(&key("stl.scale"), stl.scale)?;
            self.rotation(&key("stl.rotation"), stl.rotation)?;
            self.optional_vector(&key("stl.position"), &stl.position)?;
            self.optional_vector(&key("stl.center"), &stl.center)?;
            ensure!(
                self,
                stl.position.is_empty() || stl.center.is_empty(),
                key("stl.center"),
                "excludes `position`"
            );
        }
        if let Some(voxels) = voxels {
            if !voxels.cells.is_empty() {
                self.sides(&key("voxels.cells"), &voxels.cells)?;
            }
            ensure!(
                self,
                matches!(voxels.bits, None | Some(8 | 16)),
                key("voxels.bits"),
                "must be 8 or 16"
            );
            let ordered = voxels.solid.is_none_or(|[low, high]| low <= high);
            ensure!(self, ordered, key("voxels.solid"), "must have the lower number first");
            self.optional_vector(&key("voxels.min"), &voxels.min)?;
            self.optional_vector(&key("voxels.max"), &voxels.max)?;
            let max = if voxels.max.is_empty() { &self.domain.size } else { &voxels.max };
            let ordered = padded(&voxels.min).iter().zip(max).all(|(min, max)| min < max);
            ensure!(self, ordered, key("voxels.max"), "must lie above `min`");
        }
        self.optional_vector(&key("velocity"), &body.velocity)?;
        self.rotation(&key("angular-velocity"), body.angular_velocity)
    }
}
