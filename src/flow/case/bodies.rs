//! The `[[body]]` tables.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use super::Axis;
use crate::flow::{Triangle, Vector, norm, padded};

/// A solid that stays in its place. It has exactly one shape.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Body {
    /// Its name in the results.
    pub name: String,
    /// A disc in two dimensions.
    pub sphere: Option<Sphere>,
    /// `box` in a file.
    #[serde(rename = "box")]
    pub cuboid: Option<Cuboid>,
    /// A disc in two dimensions.
    pub cylinder: Option<Cylinder>,
    /// A mesh of triangles.
    pub stl: Option<Stl>,
    /// A raw scan.
    pub voxels: Option<Voxels>,
    /// The velocity of its surface.
    #[serde(default)]
    pub velocity: Vec<f64>,
    /// How fast its surface turns about its middle, in radians a second.
    pub angular_velocity: Option<Rotation>,
}

/// A ball.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sphere {
    /// Its middle.
    #[serde(alias = "centre")]
    pub center: Vec<f64>,
    /// Half its diameter.
    pub radius: f64,
}

/// A box.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cuboid {
    /// Its lowest corner.
    pub min: Vec<f64>,
    /// Its highest corner.
    pub max: Vec<f64>,
    /// Degrees about its middle.
    pub rotation: Option<Rotation>,
}

/// A round rod.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cylinder {
    /// The middle of its axis.
    #[serde(alias = "centre")]
    pub center: Vec<f64>,
    /// Half its diameter.
    pub radius: f64,
    /// z by default.
    pub axis: Option<Direction>,
    /// By default it crosses the domain.
    pub length: Option<f64>,
}

/// A mesh, which is scaled, then rotated, then moved. A plane flow takes the section through its middle.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stl {
    /// An ASCII or binary STL file.
    pub file: PathBuf,
    /// Triangles to take in place of the file's.
    #[serde(skip)]
    pub triangles: Option<Arc<[Triangle]>>,
    /// The metres in one of the mesh's units; 1 by default.
    pub scale: Option<f64>,
    /// Degrees about the point that is placed.
    pub rotation: Option<Rotation>,
    /// Where the mesh's origin goes.
    #[serde(default)]
    pub position: Vec<f64>,
    /// In place of that, where the middle of its bounding box goes.
    #[serde(default, alias = "centre")]
    pub center: Vec<f64>,
    /// `true` makes the triangles a thin wall with fluid on both sides, and `false` fills what they surround.
    /// By default a mesh is filled, and one that is open at both ends like a tube is refused.
    pub hollow: Option<bool>,
}

/// A file of unsigned numbers with no header, with x fastest. Each cell takes the voxel at its centre.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Voxels {
    /// The file.
    pub file: PathBuf,
    /// The voxels along each axis; the domain's cells by default.
    #[serde(default)]
    pub cells: Vec<usize>,
    /// 8 by default, or 16 for little-endian pairs of bytes.
    pub bits: Option<u8>,
    /// The lowest and the highest value that is solid. By default all are but 0.
    pub solid: Option<[u16; 2]>,
    /// The lowest corner of the scan; the domain's by default.
    #[serde(default)]
    pub min: Vec<f64>,
    /// Its highest corner; the domain's by default.
    #[serde(default)]
    pub max: Vec<f64>,
}

/// Angles, or their rates, by the right-hand rule.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected one number, about z, or three, about x, y and z")]
pub enum Rotation {
    /// About z.
    Plane(f64),
    /// About x, then y, then z.
    Space([f64; 3]),
}

impl Rotation {
    pub(in crate::flow) fn vector(rotation: Option<Self>) -> Vector {
        match rotation {
            None => [0.0; 3],
            Some(Self::Plane(angle)) => [0.0, 0.0, angle],
            Some(Self::Space(angles)) => angles,
        }
    }
}

/// The direction of a line.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected \"x\", \"y\", \"z\" or three numbers")]
pub enum Direction {
    /// That of an axis.
    Axis(Axis),
    /// That of a vector of any length.
    Vector([f64; 3]),
}

impl Cylinder {
    /// The unit vector along its axis.
    pub(in crate::flow) fn direction(&self) -> Vector {
        match self.axis.unwrap_or(Direction::Axis(Axis::Z)) {
            Direction::Axis(axis) => std::array::from_fn(|it| f64::from(it == axis as usize)),
            Direction::Vector(vector) => vector.map(|part| part / norm(vector)),
        }
    }
}

impl Body {
    /// Whether its surface does.
    pub(in crate::flow) fn moves(&self) -> bool {
        [padded(&self.velocity), Rotation::vector(self.angular_velocity)] != [[0.0; 3]; 2]
    }

    /// The velocity of its surface at an offset from its middle.
    pub(in crate::flow) fn motion(&self) -> impl Fn(Vector) -> Vector + use<> {
        let (velocity, spin) = (padded(&self.velocity), Rotation::vector(self.angular_velocity));
        move |offset| crate::flow::moved(velocity, 1.0, crate::flow::cross(spin, offset))
    }
}
