//! The near-null space of elasticity.

use crate::Real;

/// The translations and rotations of a body whose nodes lie at `points`: 3 vectors in the plane, and 6
/// in space. They suit a matrix with `D` consecutive rows for each node, which is then the block size.
///
/// ```
/// let modes = kernelsmith::amg::rigid_body_modes(&[[0.0, 0.0], [2.0, 0.0]]);
/// assert_eq!(modes, [[1.0, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 1.0], [0.0, -1.0, 0.0, 1.0]]);
/// ```
pub fn rigid_body_modes<T: Real, const D: usize>(points: &[[T; D]]) -> Vec<Vec<T>> {
    // Rotations about the middle, of a body of unit size, are the least like the translations.
    let along = |axis: usize| points.iter().map(move |point| point[axis].to_f64());
    let middle: [f64; D] =
        std::array::from_fn(|axis| along(axis).sum::<f64>() / points.len() as f64);
    let offsets = (0..D).flat_map(|axis| along(axis).map(move |x| (x - middle[axis]).abs()));
    let size = offsets.fold(f64::MIN_POSITIVE, f64::max);
    let offset = |point: &[T; D], axis: usize| (point[axis].to_f64() - middle[axis]) / size;

    let field = |motion: &dyn Fn(&[T; D], usize) -> f64| -> Vec<T> {
        let rows = points.iter().flat_map(|point| (0..D).map(move |axis| motion(point, axis)));
        rows.map(T::from_f64).collect()
    };
    let translations = (0..D).map(|moved| field(&|_, axis| f64::from(axis == moved)));
    let planes = (0..D).flat_map(|first| (first + 1..D).map(move |second| (first, second)));
    let rotations = planes.map(|(first, second)| {
        field(&|point, axis| match axis {
            _ if axis == first => -offset(point, second),
            _ if axis == second => offset(point, first),
            _ => 0.0,
        })
    });
    translations.chain(rotations).collect()
}
