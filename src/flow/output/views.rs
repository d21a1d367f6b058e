//! The solid cells as they look along each axis.

use super::picture::{BORDER, LETTER, LINE, Picture, axes_across, mix};
use crate::Result;
use crate::flow::AXES;
use crate::flow::geometry::middle;
use crate::flow::model::{Model, share};
use crate::lbm::Geometry;

/// The pixels of the domain's longest side.
const PIXELS: f64 = 900.0;
/// The most characters across and down a sketch.
const SKETCH: [f64; 2] = [76.0, 20.0];

/// One view from the low face of an axis.
struct View {
    normal: usize,
    size: [usize; 2],
    /// The first solid cell behind each place, or `u32::MAX`.
    depths: Vec<u32>,
}

pub(in crate::flow) struct Views {
    views: Vec<View>,
    cells: [usize; 3],
}

impl Views {
    /// A scan would look like a wall, so its middle sections are shown.
    pub fn new(model: &Model) -> Result<Self> {
        let (case, cells) = (&model.case, model.case.cells());
        let view = |&normal: &usize| {
            let size = axes_across(normal).map(|axis| cells[axis]);
            View { normal, size, depths: vec![u32::MAX; size[0] * size[1]] }
        };
        let mut views: Vec<View> =
            [2, 1, 0][..if case.dimensions() == 2 { 1 } else { 3 }].iter().map(view).collect();
        let sections: Vec<Option<[usize; 3]>> = (0..case.bodies.len())
            .map(|body| {
                case.bodies[body]
                    .voxels
                    .as_ref()
                    .map(|_| middle(model.solids.visible(body)).map(|at| at as usize))
            })
            .collect();
        let mut row = vec![0; cells[0]];
        let mut own = cells.map(|cells| 0..cells);
        own[case.dimensions() - 1] = share(&model.ranks, case);
        for (y, z) in own[2].clone().flat_map(|z| own[1].clone().map(move |y| (y, z))) {
            row.fill(0);
            model.solids.row(y, z, &mut row);
            for view in &mut views {
                let ([a, b], normal) = (axes_across(view.normal), view.normal);
                for (x, &body) in row.iter().enumerate().filter(|(_, body)| **body != 0) {
                    let cell = [x, y, z];
                    if sections[usize::from(body) - 1]
                        .is_none_or(|section| section[normal] == cell[normal])
                    {
                        let depth = &mut view.depths[cell[b] * view.size[0] + cell[a]];
                        *depth = (cell[normal] as u32).min(*depth);
                    }
                }
            }
        }
        views.iter_mut().try_for_each(|view| model.ranks.reduce(&mut view.depths, u32::min))?;
        Ok(Self { views, cells })
    }

    /// Nearer cells are lighter.
    pub fn picture(&self) -> Picture {
        let zoom = PIXELS / self.cells.into_iter().max().unwrap_or(1) as f64;
        let pixels = |view: &View| view.size.map(|cells| (cells as f64 * zoom).ceil() as usize);
        let width = self.views.iter().map(|view| pixels(view)[0]).fold(60 * LETTER, usize::max);
        let height: usize = self.views.iter().map(|view| LINE + pixels(view)[1] + BORDER).sum();
        let (mut picture, mut top) = (Picture::white(width + 2 * BORDER, height + BORDER), BORDER);
        for view in &self.views {
            let ([across, up], [columns, rows]) =
                (axes_across(view.normal).map(|axis| AXES[axis]), view.size);
            picture.write(
                [BORDER, top],
                &format!("{columns} cells of {across} across, {rows} of {up} up"),
            );
            let seen = || view.depths.iter().filter(|&&depth| depth != u32::MAX);
            let [near, far] =
                [seen().min(), seen().max()].map(|depth| f64::from(depth.copied().unwrap_or(0)));
            picture.plot([BORDER, top + LINE], pixels(view), |x, y| {
                let [width, height] = pixels(view).map(|pixels| 0.5 / pixels as f64);
                view.nearest([x - width, x + width], [y - height, y + height]).map_or(
                    [236, 242, 248],
                    |depth| {
                        mix(
                            [232, 150, 70],
                            [70, 30, 10],
                            (f64::from(depth) - near) / (far - near).max(1.0),
                        )
                    },
                )
            });
            top += LINE + pixels(view)[1] + BORDER;
        }
        picture
    }

    /// The view along z. A character is twice as high as wide.
    pub fn sketch(&self) -> String {
        let (view, [across, up]) = (&self.views[0], self.views[0].size.map(|cells| cells as f64));
        let zoom = (SKETCH[0] / across).min(2.0 * SKETCH[1] / up);
        let [columns, rows] =
            [across * zoom, up * zoom / 2.0].map(|count| (count.round() as usize).max(1));
        let span =
            |index: usize, count: usize| [index, index + 1].map(|at| at as f64 / count as f64);
        let letter = |column, row| {
            if view.nearest(span(column, columns), span(row, rows)).is_some() { '#' } else { ' ' }
        };
        let line = |row| {
            format!("|{}|\n", (0..columns).map(|column| letter(column, row)).collect::<String>())
        };
        let edge = format!("+{}+", "-".repeat(columns));
        format!("{edge}\n{}{edge}", (0..rows).rev().map(line).collect::<String>())
    }
}

impl View {
    /// The least depth in a part of the view, whose coordinates run from 0 to 1. Thin parts thus stay in sight.
    fn nearest(&self, across: [f64; 2], up: [f64; 2]) -> Option<u32> {
        let cells = |[from, to]: [f64; 2], count: usize| {
            let first = ((from * count as f64 + 1e-6) as usize).min(count - 1);
            first..((to * count as f64 - 1e-6).ceil() as usize).clamp(first + 1, count)
        };
        let rows = cells(up, self.size[1])
            .map(|row| &self.depths[row * self.size[0]..][cells(across, self.size[0])]);
        rows.flatten().copied().min().filter(|&depth| depth != u32::MAX)
    }
}
