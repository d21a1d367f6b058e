//! Spheres, boxes and cylinders. A line meets each in one span, which gives both cells and walls.

use super::Bounds;
use crate::flow::{Vector, dot, moved};

#[derive(Clone, Copy)]
pub(super) enum Convex {
    Sphere { center: Vector, radius: f64 },
    Box(Bounds),
    Cylinder { center: Vector, axis: Vector, radius: f64, half_length: f64 },
}

type Span = Option<[f64; 2]>;

const EVERYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl Convex {
    pub fn bounds(&self) -> Bounds {
        let around = |center, reach| [-1.0, 1.0].map(|sign| moved(center, sign, reach));
        match *self {
            Self::Sphere { center, radius } => around(center, [radius; 3]),
            Self::Box(bounds) => bounds,
            Self::Cylinder { center, axis, radius, half_length } => around(
                center,
                axis.map(|it| half_length * it.abs() + radius * (1.0 - it * it).max(0.0).sqrt()),
            ),
        }
    }

    /// The multiples of `step` from `start` between which a line is inside.
    pub fn span(&self, start: Vector, step: Vector) -> Span {
        match *self {
            Self::Sphere { center, radius } => {
                near_origin(moved(start, -1.0, center), step, radius)
            }
            Self::Box([low, high]) => (0..3).try_fold(EVERYWHERE, |span, axis| {
                overlap(span, between(start[axis], step[axis], low[axis], high[axis])?)
            }),
            Self::Cylinder { center, axis, radius, half_length } => {
                let start = moved(start, -1.0, center);
                let (along, rate) = (dot(start, axis), dot(step, axis));
                let tube =
                    near_origin(moved(start, -along, axis), moved(step, -rate, axis), radius)?;
                overlap(tube, between(along, rate, -half_length, half_length)?)
            }
        }
    }
}

fn overlap(a: [f64; 2], b: [f64; 2]) -> Span {
    Some([a[0].max(b[0]), a[1].min(b[1])]).filter(|[enter, leave]| enter <= leave)
}

fn between(start: f64, step: f64, low: f64, high: f64) -> Span {
    if step == 0.0 {
        return (low..=high).contains(&start).then_some(EVERYWHERE);
    }
    let [a, b] = [low, high].map(|end| (end - start) / step);
    Some([a.min(b), a.max(b)])
}

fn near_origin(start: Vector, step: Vector, radius: f64) -> Span {
    let square = dot(step, step);
    if square < 1e-24 {
        return (dot(start, start) <= radius * radius).then_some(EVERYWHERE);
    }
    let middle = -dot(start, step) / square;
    let closest = moved(start, middle, step);
    let half = ((radius * radius - dot(closest, closest)) / square).sqrt();
    (half >= 0.0).then_some([middle - half, middle + half])
}
