//! Which cells are solid.

/// The bodies in the domain. It is asked for one row at a time, from several threads, so it need never
/// hold the whole grid.
///
/// A closure from a cell to its body's number is a `Geometry` with staircase walls.
pub trait Geometry: Send + Sync {
    /// Marks the solid cells of a row with their body's number, from 1 on. The row comes filled with 0,
    /// for fluid.
    fn row(&self, y: usize, z: usize, bodies: &mut [u8]);

    /// How far along the link from the centre of the fluid `cell` the wall of `body` lies, from 0 to 1.
    /// Any value but a half is met by interpolated bounce-back.
    fn distance(&self, body: u8, cell: [usize; 3], link: [i32; 3]) -> f64 {
        let _ = (body, cell, link);
        0.5
    }
}

impl<F: Fn([usize; 3]) -> u8 + Send + Sync> Geometry for F {
    fn row(&self, y: usize, z: usize, bodies: &mut [u8]) {
        for (x, body) in bodies.iter_mut().enumerate() {
            *body = self([x, y, z]);
        }
    }
}

/// Body 1, with a curved wall: the positions where a function is true.
#[derive(Clone, Copy, Debug)]
pub struct Surface<F>(pub F);

impl<F: Fn([f64; 3]) -> bool + Send + Sync> Geometry for Surface<F> {
    fn row(&self, y: usize, z: usize, bodies: &mut [u8]) {
        (|cell| u8::from(self.0(centre(cell)))).row(y, z, bodies);
    }

    fn distance(&self, _: u8, cell: [usize; 3], link: [i32; 3]) -> f64 {
        let inside = |distance| self.0(along(cell, link, distance));
        if !inside(1.0) {
            // The link wrapped around the domain, where the function need not repeat.
            return 0.5;
        }
        let (mut near, mut far) = (0.0, 1.0);
        for _ in 0..24 {
            let middle = (near + far) / 2.0;
            *(if inside(middle) { &mut far } else { &mut near }) = middle;
        }
        far
    }
}

pub(super) fn centre(cell: [usize; 3]) -> [f64; 3] {
    cell.map(|at| at as f64 + 0.5)
}

/// The point at `distance` along a link from a cell's centre.
pub(super) fn along(cell: [usize; 3], link: [i32; 3], distance: f64) -> [f64; 3] {
    std::array::from_fn(|axis| centre(cell)[axis] + distance * f64::from(link[axis]))
}
