//! From a body's table to its shape on the grid.

use std::sync::Arc;

use super::convex::Convex;
use super::mask::Mask;
use super::mesh::{MAX_REACH, Mesh};
use super::openings::Openings;
use super::scan::Scan;
use super::voxelise::voxelise;
use super::{Bounds, Triangle, Window, middle, read_stl};
use crate::flow::case::{Cuboid, Rotation, Stl};
use crate::flow::text::short;
use crate::flow::{Case, Vector, moved, norm};
use crate::{Device, Result};

/// In two dimensions a mesh is stretched to this many cells along z, so that only its section counts.
const EXTRUSION: f64 = 2000.0;

#[derive(Clone)]
pub(super) enum Shape {
    Convex(Convex),
    Mesh(Arc<Mesh>),
    Scan(Scan),
}

impl Shape {
    pub fn new(case: &Case, index: usize, notes: &mut Vec<String>) -> Result<Self> {
        let (body, spacing) = (&case.bodies[index], case.spacing());
        let blame =
            |key: &str, problem: String| case.source.blame(&format!("body.{index}.{key}"), problem);
        let mut widened = false;
        let mut at_least = |cells: f64, least: f64| {
            widened |= cells < least;
            cells.max(least)
        };
        // Anything thinner could slip between the cell centres.
        let half_diagonal = |dimensions: usize| (dimensions as f64).sqrt() / 2.0 + 1e-6;
        let shape = if let Some(sphere) = &body.sphere {
            let radius = at_least(sphere.radius / spacing, half_diagonal(case.dimensions()));
            Self::Convex(Convex::Sphere { center: case.locate(&sphere.center), radius })
        } else if let Some(cylinder) = &body.cylinder {
            let (center, axis) = (case.locate(&cylinder.center), cylinder.direction());
            let radius = at_least(cylinder.radius / spacing, half_diagonal(2));
            let across = 2.0 * (norm(center) + norm(case.cells().map(|cells| cells as f64)));
            let length = at_least(cylinder.length.map_or(across, |length| length / spacing), 1.0);
            Self::Convex(Convex::Cylinder { center, axis, radius, half_length: length / 2.0 })
        } else if let Some(cuboid) = body.cuboid.as_ref().filter(|it| it.rotation.is_none()) {
            let [mut low, mut high] = [&cuboid.min, &cuboid.max].map(|corner| case.locate(corner));
            for axis in (0..3).filter({
                let (low, high) = (low, high);
                move |&axis| {
                    (low[axis] - 0.5).ceil() > high[axis] - 0.5 || axis >= case.dimensions()
                }
            }) {
                low[axis] = low[axis].midpoint(high[axis]).floor();
                high[axis] = low[axis] + 1.0;
                widened |= axis < case.dimensions();
            }
            Self::Convex(Convex::Box([low, high]))
        } else if let Some(cuboid) = &body.cuboid {
            let (triangles, placing) = as_mesh(cuboid);
            Self::Mesh(
                place(case, &triangles, &placing).map_err(|problem| blame("box", problem))?.into(),
            )
        } else if let Some(stl) = &body.stl {
            let read = || read_stl(case.source.resolve(&stl.file)).map(Arc::from);
            let triangles = stl.triangles.clone().map_or_else(read, Ok);
            let triangles =
                triangles.map_err(|error| blame("stl.file", format!("cannot be read: {error}")))?;
            let mut mesh = place(case, &triangles, stl).map_err(|problem| blame("stl", problem))?;
            drop(triangles);
            mesh.hollow = stl.hollow == Some(true);
            if stl.hollow.is_none() && case.dimensions() == 3 {
                let note =
                    judge_openings(&mesh, spacing).map_err(|problem| blame("stl", problem))?;
                notes.extend(note.map(|note| format!("\"{}\" {note}", body.name)));
            }
            Self::Mesh(mesh.into())
        } else {
            let voxels = body.voxels.as_ref().expect("a checked body has a shape");
            Self::Scan(
                Scan::new(case, voxels)
                    .map_err(|error| blame("voxels.file", format!("cannot be read: {error}")))?,
            )
        };
        if widened {
            notes.push(format!(
                "\"{}\" is thinner than a cell, and was widened to about one",
                body.name
            ));
        }
        Ok(shape)
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Convex(convex) => convex.bounds(),
            Self::Mesh(mesh) => mesh.bounds(),
            Self::Scan(scan) => scan.bounds,
        }
    }

    pub fn checksum(&self) -> Option<u32> {
        if let Self::Mesh(mesh) = self { Some(mesh.checksum) } else { None }
    }

    /// Its cells in a window after a shift by whole cells, unless they follow from a formula.
    pub fn mask(&self, device: &Device, window: Window, shift: Vector) -> Result<Option<Mask>> {
        match self {
            Self::Convex(_) => Ok(None),
            Self::Mesh(mesh) => voxelise(device, mesh, window, shift).map(Some),
            Self::Scan(scan) => scan.read(window, shift).map(Some),
        }
    }

    /// How far along a link its surface is first met.
    pub fn hit(&self, start: Vector, link: Vector) -> Option<f64> {
        match self {
            Self::Convex(convex) => {
                convex.span(start, link).filter(|span| span[1] > 0.0).map(|span| span[0])
            }
            Self::Mesh(mesh) => mesh.hit(start, link),
            Self::Scan(_) => Some(0.5),
        }
    }
}

/// What a user should know about a mesh that is about to be filled, or why it is not.
fn judge_openings(mesh: &Mesh, spacing: f64) -> Result<Option<String>, String> {
    let openings = Openings::of(mesh);
    let width = |index: usize| short(openings.widths[index] * spacing);
    if openings.has_passage() {
        return Err(format!(
            "is open like a tube, with openings {} and {} m wide; add `hollow = true` for a thin wall with \
             fluid inside, or `hollow = false` to fill it",
            width(0),
            width(1)
        ));
    }
    Ok((!openings.widths.is_empty()).then(|| {
        format!(
            "has an opening {} m wide, and was filled; `hollow = true` would make it a thin wall",
            width(0)
        )
    }))
}

/// A box as twelve triangles about the origin, and how to place them.
fn as_mesh(cuboid: &Cuboid) -> (Vec<Triangle>, Stl) {
    let half =
        |axis: usize| cuboid.max.get(axis).map_or(1.0, |max| (max - cuboid.min[axis]) / 2.0) as f32;
    let mut triangles = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let [a, b, c, d] =
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[u, v]: [f32; 2]| {
                std::array::from_fn(|it| half(it) * [side, side * u, v][(it + 3 - axis) % 3])
            });
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    let position =
        cuboid.min.iter().zip(&cuboid.max).map(|(min, max)| min.midpoint(*max)).collect();
    (triangles, Stl { rotation: cuboid.rotation, position, ..Stl::default() })
}

/// Scales, rotates and moves triangles onto the grid.
fn place(case: &Case, triangles: &[Triangle], stl: &Stl) -> Result<Mesh, String> {
    let mut bounds = [[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]];
    for corner in triangles.as_flattened() {
        for (axis, &at) in corner.iter().enumerate() {
            if !at.is_finite() {
                return Err("has a corner that is not finite".to_owned());
            }
            bounds[0][axis] = bounds[0][axis].min(at.into());
            bounds[1][axis] = bounds[1][axis].max(at.into());
        }
    }
    if triangles.is_empty() {
        return Err("has no triangles".to_owned());
    }
    let (mut pivot, target) = match stl.center.is_empty() {
        true => ([0.0; 3], case.locate(&stl.position)),
        false => (middle(bounds), case.locate(&stl.center)),
    };
    let mut scales = [stl.scale.unwrap_or(1.0) / case.spacing(); 3];
    if case.dimensions() == 2 {
        pivot[2] = middle(bounds)[2];
        scales[2] = EXTRUSION / (bounds[1][2] - bounds[0][2]).max(1e-30);
    }
    let turns = Rotation::vector(stl.rotation).map(|degrees| degrees.to_radians().sin_cos());
    let mesh = Mesh::new(triangles, |corner| {
        let mut point: Vector =
            std::array::from_fn(|axis| scales[axis] * (corner[axis] - pivot[axis]));
        for (axis, (sin, cos)) in turns.into_iter().enumerate() {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            (point[u], point[v]) =
                (cos * point[u] - sin * point[v], sin * point[u] + cos * point[v]);
        }
        moved(target, 1.0, point)
    });
    mesh.ok_or_else(|| {
        format!(
            "reaches more than {MAX_REACH} cells from the origin; are its scale and place right?"
        )
    })
}
