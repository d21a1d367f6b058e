//! Small versions of the validation cases. `cargo bench -- validation` runs them whole.

use kernelsmith::flow::Case;
use kernelsmith::{Device, Result, device_test};

use crate::published::measure;
use crate::support::is_quick;

/// Each figure must lie within so many per cent.
fn check(device: &Device, name: &str, percents: &[f64], change: impl Fn(&mut Case)) -> Result<()> {
    if is_quick(device) {
        let figures = measure(device, name, change)?;
        assert_eq!(figures.len(), percents.len());
        for (figure, &percent) in figures.iter().zip(percents) {
            assert!(figure.miss().abs() < percent, "{}: {figure:?}", figure.name);
        }
    }
    Ok(())
}

/// Gives a case fewer cells along each axis, and a length, an end and a window of its own.
fn shrink(case: &mut Case, cells: &[usize], mach: f64, window: [f64; 2]) {
    case.domain.size[0] = case.domain.size[1] / cells[1] as f64 * cells[0] as f64;
    (case.domain.cells, case.solver.mach) = (cells.to_vec(), Some(mach));
    (case.coefficients.window, case.run.time) = (Some(window), Some(window[1]));
}

device_test! {
    fn steady_cylinder(device: &Device) -> Result<()> {
        check(device, "cylinder-2d-1", &[1.0, 2.0], |case| shrink(case, &[200, 82], 0.2, [7.5, 8.0]))
    }

    fn shedding_cylinder(device: &Device) -> Result<()> {
        check(device, "cylinder-2d-2", &[4.0, 6.0, 2.0], |case| shrink(case, &[240, 82], 0.2, [3.3, 4.5]))
    }

    fn cylinder_in_a_duct(device: &Device) -> Result<()> {
        check(device, "cylinder-3d-1z", &[6.0], |case| {
            shrink(case, &[64, 41, 41], 0.3, [2.2, 2.5]);
            // The inlet moves closer.
            case.bodies[0].cylinder.as_mut().unwrap().center[0] = 0.3;
            case.initial.pressure = None;
        })
    }

    fn taylor_green_with_the_turbulence_model(device: &Device) -> Result<()> {
        check(device, "taylor-green", &[20.0], |case| {
            case.domain.cells = vec![48; 3];
            case.output.totals = Some(kernelsmith::flow::case::Every::Seconds(0.5));
        })
    }

    fn duct(device: &Device) -> Result<()> {
        check(device, "duct", &[1.0, 1.0], |case| {
            (case.domain.cells, case.domain.size[2]) = (vec![20, 20, 1], 5e-5);
        })
    }

    fn stl_sphere(device: &Device) -> Result<()> {
        check(device, "sphere", &[1.5], |case| {
            case.domain.size = vec![0.04; 3];
            shrink(case, &[40, 20, 20], 0.2, [0.9, 1.0]);
            let body = &mut case.bodies[0];
            body.sphere.iter_mut().for_each(|sphere| sphere.center = vec![0.03, 0.02, 0.02]);
            body.stl.iter_mut().for_each(|stl| stl.center = vec![0.03, 0.02, 0.02]);
        })
    }

    fn cavity(device: &Device) -> Result<()> {
        check(device, "cavity", &[6.0, 6.0], |case| shrink(case, &[80, 80], 0.17, [0.0, 35.0]))
    }
}
