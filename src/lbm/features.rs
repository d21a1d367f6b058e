//! Which rules a setup can have, and where. The kernels leave the others out. All is in their axes.

use super::table::Table;
use super::{Boundary, Setup, Velocity};

/// The kernels' constants of the same names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Features {
    pub moving_links: u32,
    pub open_links: u32,
    pub slip_links: u32,
    pub sponge_axes: u32,
    pub ruled_axes: u32,
    pub faces_vary: bool,
}

impl Features {
    pub fn of(setup: &Setup, table: &Table) -> Self {
        let faces = table.swap(setup.faces.each_ref());
        let crossing = |axis: usize, side: usize| {
            let links = table.velocities.iter().enumerate();
            mask(links.filter(|(_, c)| c[axis] == [-1, 1][side]).map(|(i, _)| i))
        };
        let bodies = setup.bodies.iter().filter(|_| setup.geometry.is_some());
        let boundaries: Vec<(&Boundary, u32)> = (0..6)
            .map(|face| (&faces[face / 2][face % 2], crossing(face / 2, face % 2)))
            .chain(bodies.map(|body| (body, mask(1..table.q()))))
            .collect();
        let links = |test: fn(&Boundary) -> bool| {
            boundaries.iter().filter(|it| test(it.0)).fold(0, |links, it| links | it.1)
        };
        let is_open = |it: &Boundary| matches!(it, Boundary::Density(_) | Boundary::Outlet { .. });
        // Where two densities meet in a cell, sources make up for their difference.
        let mixed = boundaries.iter().filter(|it| is_open(it.0)).count() > 1;
        let is_ruled = |it: &Boundary| !matches!(it, Boundary::Wall | Boundary::Periodic);
        let varies = |it: &Boundary| {
            matches!(
                it,
                Boundary::Outlet { .. } | Boundary::Velocity { velocity: Velocity::Field(_), .. }
            )
        };
        Self {
            moving_links: links(|it| matches!(it, Boundary::Velocity { .. }))
                | if mixed { links(is_open) } else { 0 },
            open_links: links(is_open),
            slip_links: links(|it| matches!(it, Boundary::Slip)),
            sponge_axes: mask(setup.sponges.iter().map(|it| table.swap([0, 1, 2])[it.axis])),
            ruled_axes: mask((0..2).filter(|&axis| faces[axis].iter().any(is_ruled))),
            faces_vary: faces[..2].iter().copied().flatten().any(varies),
        }
    }
}

fn mask(bits: impl Iterator<Item = usize>) -> u32 {
    bits.fold(0, |mask, bit| mask | 1 << bit)
}
