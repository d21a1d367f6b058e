//! The example cases beside their published values. The tests run them small, and the benchmark whole.

use std::path::Path;

use kernelsmith::flow::case::Every;
use kernelsmith::flow::{Case, Existing, Run, Summary};
use kernelsmith::{Device, Result};

/// A result, and the interval that it should lie in.
#[derive(Debug)]
pub struct Figure {
    pub name: &'static str,
    pub found: f64,
    pub published: [f64; 2],
}

impl Figure {
    /// How far it lies outside, in per cent.
    pub fn miss(&self) -> f64 {
        100.0 * (self.found / self.found.clamp(self.published[0], self.published[1]) - 1.0)
    }
}

fn figure(name: &'static str, found: f64, published: f64) -> Figure {
    Figure { name, found, published: [published; 2] }
}

/// Runs the example of this name, after `change`. Like all tests, it starts from the package's folder.
pub fn measure(device: &Device, name: &str, change: impl Fn(&mut Case)) -> Result<Vec<Figure>> {
    let run = |name: &str, more: &dyn Fn(&mut Case)| -> Result<(Run, Summary)> {
        let (mut case, folder) = (
            Case::read(Path::new("cases").join(format!("{name}.toml")))?,
            tempfile::tempdir().unwrap(),
        );
        (case.output.fields, case.output.pictures) =
            (Some(Every::Switch(false)), Some(Every::Switch(false)));
        change(&mut case);
        more(&mut case);
        let mut run = Run::new(device, &case, folder.path(), Existing::Refuse)?;
        run.finish().map(|summary| (run, summary))
    };
    let (first, summary) = run(name, &|_| ())?;
    let body = summary.coefficients.values().next();
    let drag = body.map_or(f64::NAN, |body| body.drag.mean);
    Ok(match (name, body) {
        // Nabh (1998).
        ("cylinder-2d-1", _) => {
            let drop = summary.probes["ends"][0].pressure - summary.probes["ends"][1].pressure;
            vec![figure("drag", drag, 5.579_535), figure("pressure drop", drop, 0.117_520_2)]
        }
        // Schaefer and Turek (1996).
        ("cylinder-2d-2", Some(body)) => vec![
            Figure { name: "highest drag", found: body.drag.max, published: [3.22, 3.24] },
            Figure { name: "highest lift", found: body.lift.max, published: [0.99, 1.01] },
            Figure {
                name: "Strouhal number",
                found: body.strouhal.unwrap_or(f64::NAN),
                published: [0.295, 0.305],
            },
        ],
        // Braack and Richter (2006).
        ("cylinder-3d-1z", _) => vec![figure("drag", drag, 6.185_33)],
        // The spectral solution of the International Workshop on High-Order CFD Methods.
        ("taylor-green", _) => {
            let rows: Vec<&[f64]> = first.history().totals.rows().collect();
            let rates =
                rows.windows(3).map(|rows| (rows[0][2] - rows[2][2]) / (rows[2][1] - rows[0][1]));
            vec![figure("peak dissipation", rates.fold(0.0, f64::max), 0.012_857_5)]
        }
        // The Fourier series, over the squared side.
        ("duct", _) => {
            let thinner = run(name, &|case| case.fluid.viscosity /= 100.0)?.1;
            let share = |summary: &Summary| summary.permeability.unwrap_or(f64::NAN) / 1e-6;
            let series = 0.140_577 / 4.0;
            vec![
                figure("permeability", share(&summary), series),
                figure("at 1/100 of the viscosity", share(&thinner), series),
            ]
        }
        ("sphere", _) => vec![figure(
            "drag of the mesh",
            run("sphere-stl", &|_| ())?.1.coefficients["ball"].drag.mean,
            drag,
        )],
        // Ghia, Ghia and Shin (1982).
        ("cavity", _) => {
            let speed = |point: usize| -summary.probes["centre"][point].velocity[0];
            vec![
                figure("fastest return", speed(1), 0.382_89),
                figure("below the lid", -speed(5), 0.333_04),
            ]
        }
        _ => panic!("`{name}` has no published values"),
    })
}
