//! The residual of each iteration on a logarithmic scale, as text or as SVG.

use std::io::{self, Write};

pub struct Chart {
    /// Each point's share of the width and of the height, from the top left.
    curve: Vec<[f64; 2]>,
    /// The powers of ten at the top and at the bottom, and between two labels.
    top: i32,
    bottom: i32,
    step: i32,
    /// The iteration at the right end.
    last: usize,
    tolerance: Option<f64>,
}

impl Chart {
    /// A residual of zero lies on the bottom, and the curve ends before one that is not finite.
    pub fn new(history: &[f64], tolerance: f64) -> Self {
        let history = &history[..history.iter().take_while(|value| value.is_finite()).count()];
        let tolerance = Some(tolerance).filter(|value| value.is_normal());
        let powers = history.iter().chain(&tolerance).filter(|&&v| v > 0.0).map(|v| v.log10());
        // A first residual of 1 may be off by a rounding.
        let top = (powers.clone().reduce(f64::max).unwrap_or(0.0) - 1e-6).ceil() as i32;
        let lowest = powers.reduce(f64::min).unwrap_or(0.0).floor() as i32;
        let decades = (top - lowest).max(1) + i32::from(history.contains(&0.0));
        let step = round_step(f64::from(decades) / 8.0) as i32;
        let bottom = top - (decades + step - 1) / step * step;
        let last = history.len().max(2) - 1;
        let mut chart = Self { curve: Vec::new(), top, bottom, step, last, tolerance };
        let point = |(at, &residual)| [at as f64 / last as f64, chart.depth(residual)];
        chart.curve = thinned(&history.iter().enumerate().map(point).collect::<Vec<_>>());
        chart
    }

    fn depth(&self, residual: f64) -> f64 {
        ((f64::from(self.top) - residual.log10()) / f64::from(self.top - self.bottom))
            .clamp(0.0, 1.0)
    }

    /// The labelled powers of ten, from the top.
    fn powers(&self) -> Vec<i32> {
        (self.bottom..=self.top).rev().step_by(self.step as usize).collect()
    }

    /// The labelled iterations, each with its share of the width.
    fn iterations(&self) -> impl Iterator<Item = (usize, f64)> {
        let step = round_step(self.last as f64 / 6.0);
        (0..=self.last).step_by(step).map(|at| (at, at as f64 / self.last as f64))
    }

    /// In Braille characters, each with two dots across and four down.
    pub fn text(&self) -> String {
        const COLUMNS: usize = 64;
        const BITS: [[u32; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];
        let powers = self.powers();
        let apart = 16 / (powers.len() - 1);
        let mut cells = vec![[0; COLUMNS]; apart * (powers.len() - 1) + 1];
        let size = [2 * COLUMNS - 1, 4 * (cells.len() - 1)].map(|dots| dots as f64);
        let dot = |[x, y]: [f64; 2]| [x * size[0], y * size[1] + 1.5];
        let ends = self.curve.iter().skip(1).chain(self.curve.last());
        for (from, to) in self.curve.iter().zip(ends).map(|(&from, &to)| (dot(from), dot(to))) {
            let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
            for share in (0..=steps as usize).map(|step| step as f64 / steps) {
                let [x, y] = [0, 1].map(|k| (from[k] + share * (to[k] - from[k])).round() as usize);
                cells[y / 4][x / 2] |= BITS[x % 2][y % 4];
            }
        }

        let goal =
            self.tolerance.map(|value| dot([0.0, self.depth(value)])[1].round() as usize / 4);
        let mut lines = vec!["relative residual".to_owned()];
        for (row, cells) in cells.iter().enumerate() {
            let (label, axis) = match row % apart {
                0 => (format!("1e{}", powers[row / apart]), '┤'),
                _ => (String::new(), '│'),
            };
            let (blank, note) = if goal == Some(row) { ('┄', " goal") } else { (' ', "") };
            let braille = |&bits| char::from_u32(0x2800 + bits).filter(|_| bits != 0);
            let drawn: String = cells.iter().map(|bits| braille(bits).unwrap_or(blank)).collect();
            lines.push(format!("{label:>6} {axis}{}{note}", drawn.trim_end()));
        }
        let (mut axis, mut labels) = (['─'; COLUMNS], String::new());
        for (iteration, share) in self.iterations() {
            let (column, label) = ((share * size[0]).round() as usize / 2, iteration.to_string());
            axis[column] = '┬';
            labels = format!("{labels:<0$}{label}", 8 + column - label.len() / 2);
        }
        lines.extend([format!("{:>8}{}", '└', String::from_iter(axis)), labels]);
        lines.push(format!("{:>1$}", "iteration", 8 + COLUMNS));
        lines.join("\n")
    }

    pub fn svg(&self, output: &mut dyn Write, title: &str, subtitle: &str) -> io::Result<()> {
        let ([left, right], [upper, lower]) = ([80.0, 730.0], [64.0, 400.0]);
        let place = |[x, y]: [f64; 2]| [left + x * (right - left), upper + y * (lower - upper)];
        let text = |[x, y]: [f64; 2], style: &str, text: &str| {
            let text =
                text.replace('&', "&amp;").replace('<', "&lt;").replace(char::is_control, " ");
            format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{text}</text>"#)
        };
        let line = |points: &[[f64; 2]], style: &str| {
            let points = points.iter().map(|&point| place(point));
            let points: Vec<String> = points.map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
            format!(r#"<polyline points="{}" fill="none" {style}/>"#, points.join(" "))
        };
        let (middle, grid) = (r#"text-anchor="middle""#, r##"stroke="#ddd""##);
        let turned = format!(r#"{middle} transform="rotate(-90)""#);
        let mut parts = vec![
            r#"<rect width="760" height="456" fill="white"/>"#.to_owned(),
            text([left, 26.0], r#"font-size="16" font-weight="bold""#, title),
            text([left, 46.0], "", subtitle),
            text([(left + right) / 2.0, lower + 42.0], middle, "iteration"),
            text([-(upper + lower) / 2.0, 22.0], &turned, "relative residual"),
        ];
        for power in self.powers() {
            let y = f64::from(self.top - power) / f64::from(self.top - self.bottom);
            let at = [left - 8.0, place([0.0, y])[1] + 4.0];
            parts.push(line(&[[0.0, y], [1.0, y]], grid));
            parts.push(text(at, r#"text-anchor="end""#, &format!("1e{power}")));
        }
        for (iteration, x) in self.iterations() {
            parts.push(line(&[[x, 0.0], [x, 1.0]], grid));
            parts.push(text([place([x, 0.0])[0], lower + 20.0], middle, &iteration.to_string()));
        }
        parts.push(line(&[[0.0, 0.0], [0.0, 1.0], [1.0, 1.0]], r##"stroke="#444""##));
        if let Some(y) = self.tolerance.map(|value| self.depth(value)) {
            parts.push(line(&[[0.0, y], [1.0, y]], r##"stroke="#b33" stroke-dasharray="6 4""##));
            parts.push(text([left + 6.0, place([0.0, y])[1] - 6.0], r##"fill="#b33""##, "goal"));
        }
        parts.push(line(
            &self.curve,
            r##"stroke="#1660a8" stroke-width="1.5" stroke-linejoin="round""##,
        ));
        if let Some([x, y]) = self.curve.last().map(|&point| place(point)) {
            parts.push(format!(r##"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="#1660a8"/>"##));
        }
        let root =
            r#"xmlns="http://www.w3.org/2000/svg" width="760" height="456" viewBox="0 0 760 456""#;
        let font = r#"font-family="sans-serif" font-size="13""#;
        writeln!(output, "<svg {root} {font}>\n{}\n</svg>", parts.join("\n"))
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that reaches `least`.
fn round_step(least: f64) -> usize {
    let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    steps.find(|&step| step as f64 >= least).unwrap_or(1)
}

/// A few thousand points at most, with the ends and with the extremes of each stretch.
fn thinned(curve: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut kept = Vec::new();
    for stretch in curve.chunks(curve.len() / 1000 + 1) {
        let by_depth = |a: &&[f64; 2], b: &&[f64; 2]| a[1].total_cmp(&b[1]);
        kept.extend([stretch.iter().min_by(by_depth), stretch.iter().max_by(by_depth)]);
    }
    let mut kept: Vec<_> =
        kept.into_iter().chain([curve.first(), curve.last()]).flatten().copied().collect();
    kept.sort_by(|a, b| a[0].total_cmp(&b[0]));
    kept.dedup();
    kept
}
