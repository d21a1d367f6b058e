//! Meshes whose shape is known.

#![allow(dead_code, reason = "the benchmark shares this file")]

use std::f32::consts::{PI, TAU};

use kernelsmith::flow::case::{Body, Stl};
use kernelsmith::flow::{Case, Triangle};

/// A unit sphere of `4 * rings^2` triangles.
pub fn sphere(rings: usize) -> Vec<Triangle> {
    let point = |ring: usize, sector: usize| {
        let (sin, cos) = (PI * ring as f32 / rings as f32).sin_cos();
        let (y, x) = (TAU * (sector % (2 * rings)) as f32 / (2 * rings) as f32).sin_cos();
        let sin = if ring == rings { 0.0 } else { sin };
        [sin * x, sin * y, cos]
    };
    let patches = (0..rings).flat_map(|ring| (0..2 * rings).map(move |sector| (ring, sector)));
    patches
        .flat_map(|(i, j)| {
            quad([point(i, j), point(i + 1, j), point(i + 1, j + 1), point(i, j + 1)])
        })
        .collect()
}

pub fn quad([a, b, c, d]: [[f32; 3]; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

/// A box about the origin.
pub fn cuboid([x, y, z]: [f32; 3]) -> Vec<Triangle> {
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let sign = |corner: usize, bit: usize| if corner & bit == 0 { -0.5 } else { 0.5 };
    faces
        .into_iter()
        .flat_map(|face| quad(face.map(|it| [x * sign(it, 1), y * sign(it, 2), z * sign(it, 4)])))
        .collect()
}

/// A cube of unit cells, with a mesh whose origin lies near its middle.
pub fn case_with(side: usize, stl: Stl) -> Case {
    let mut case = Case::default();
    (case.domain.size, case.domain.cells) = (vec![side as f64; 3], vec![side; 3]);
    (case.fluid.viscosity, case.run.time) = (1.0, Some(1.0));
    let position = [0.13, 0.27, -0.08].map(|offset| side as f64 / 2.0 + offset).to_vec();
    let stl = if stl.center.is_empty() && stl.position.is_empty() {
        Stl { position, ..stl }
    } else {
        stl
    };
    case.bodies.push(Body { name: "mesh".into(), stl: Some(stl), ..Body::default() });
    case
}
