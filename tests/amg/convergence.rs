//! Iteration counts.

use kernelsmith::amg::{Aggregation, Amg, Cycle, Options, Precision, Smoother, rigid_body_modes};
use kernelsmith::krylov::Method;
use kernelsmith::{Device, Readable, Real, Result, device_test};

use crate::problems::{anisotropic, checkerboard, convection, model, truss};
use crate::support::{System, mapped, square, upload};

device_test! {
    fn model_problems_take_few_iterations<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let (rtol, most) = if T::NAME == "f32" { (1e-3, 7) } else { (1e-8, 15) };
        for a in ["5:100", "7:24", "27:16", "14:20"].map(model) {
            let matrix = upload::<T>(device, &a)?;
            let mut amg = Amg::new(&matrix, Options::default())?;
            let iterations = System::ones(&a, rtol).iterations_with(&matrix, &mut amg)?;
            assert!(iterations <= most, "{a:?}: {iterations}");
            assert!(amg.summary().operator_complexity() < 1.8, "{}", amg.summary());
        }
        Ok(())
    }

    /// A CPU takes the first step of the way alone.
    fn iterations_grow_slowly_with_the_size(device: &Device) -> Result<()> {
        let sizes = if device.info().gpu { ["7:50", "7:200"] } else { ["7:25", "7:64"] };
        let [small, large] = sizes.map(model).map(|a| System::ones(&a, 1e-8).iterations::<f64>(device, Options::default()));
        let (small, large) = (small?, large?);
        assert!(2 * large <= 3 * small, "{small} and then {large}");
        Ok(())
    }

    fn anisotropy_and_jumps_take_at_most_50(device: &Device) -> Result<()> {
        let means: [fn(f64, f64) -> f64; 2] = [|a, b| (a + b) / 2.0, |a, b| 2.0 * a * b / (a + b)];
        let problems = [[0, 1].map(|axis| anisotropic(256, axis)), means.map(|mean| checkerboard(256, true, mean))];
        for (index, a) in problems.as_flattened().iter().enumerate() {
            let iterations = System::ones(a, 1e-6).iterations::<f64>(device, Options::default())?;
            assert!(iterations <= 50, "problem {index}: {iterations}");
        }
        Ok(())
    }

    fn every_setting_serves_every_solver(
        device: &Device,
        #[values(Method::Cg, Method::Bicgstab, Method::Gmres)] method: Method,
    ) -> Result<()> {
        let a = if method == Method::Cg { model("5:48") } else { convection(48, 1.0) };
        let base = Options::default();
        for (options, most) in [
            (base, 20),
            (Options { precision: Precision::Full, ..base }, 20),
            (Options { smoother: Smoother::Jacobi, ..base }, 22),
            (Options { smoother: Smoother::L1Jacobi, sweeps: 1, ..base }, 40),
            (Options { sweeps: 4, cycle: Cycle::K, ..base }, 14),
            (Options { aggregation: Aggregation::Plain, ..base }, 45),
        ] {
            let iterations = System::ones(&a, 1e-8).by(method).iterations::<f64>(device, options)?;
            assert!(iterations <= most, "{options:?}: {iterations}");
        }
        Ok(())
    }

    /// The last is pure transport, whose pattern is triangular.
    fn strong_convection_converges(device: &Device) -> Result<()> {
        let transport = convection(64, 1.0).triplets().filter(|&(i, j, _)| j <= i).collect();
        let transport = mapped(&square(64 * 64, &transport), |i, j, value| if i == j { 3.0 } else { value });
        for a in [convection(64, 10.0), convection(64, 1000.0), transport] {
            for (method, most) in [(Method::Gmres, 30), (Method::Bicgstab, 20)] {
                let iterations = System::consistent(&a, 1e-8).by(method).iterations::<f64>(device, Options::default())?;
                assert!(iterations <= most, "{a:?} by {method}: {iterations}");
            }
        }
        Ok(())
    }

    fn scaled_columns_converge(device: &Device) -> Result<()> {
        let a = mapped(&model("5:64"), |_, j, value| value * [1.0, 100.0][(j % 64 / 8 + j / 512) % 2]);
        let iterations = System::ones(&a, 1e-8).by(Method::Gmres).iterations::<f64>(device, Options::default())?;
        assert!(iterations <= 40, "{iterations}");
        Ok(())
    }

    fn a_k_cycle_makes_up_for_plain_aggregation(device: &Device) -> Result<()> {
        let a = model("5:160");
        let [v, k] = [Cycle::V, Cycle::K].map(|cycle| {
            let options = Options { aggregation: Aggregation::Plain, cycle, ..Options::default() };
            System::ones(&a, 1e-8).iterations::<f64>(device, options)
        });
        let (v, k) = (v?, k?);
        assert!(3 * k <= 2 * v, "{k} against {v}");
        Ok(())
    }

    fn rigid_body_modes_make_elasticity_easy(device: &Device) -> Result<()> {
        let (plane, space) = (truss([120, 10]), truss([40, 6, 6]));
        for (a, modes) in [(plane.0, rigid_body_modes(&plane.1)), (space.0, rigid_body_modes(&space.1))] {
            let (matrix, system) = (upload::<f64>(device, &a)?, System::ones(&a, 1e-8));
            let options = Options { block_size: if modes.len() == 3 { 2 } else { 3 }, ..Options::default() };
            let modes = modes.iter().map(|mode| device.upload(mode)).collect::<Result<Vec<_>>>()?;
            let modes: Vec<_> = modes.iter().map(|mode| mode as &dyn Readable<f64>).collect();
            let with = system.iterations_with(&matrix, &mut Amg::with_near_null_space(&matrix, options, &modes)?)?;
            let blocks = system.iterations_with(&matrix, &mut Amg::new(&matrix, options)?)?;
            let scalar = system.iterations_with(&matrix, &mut Amg::new(&matrix, Options::default())?)?;
            assert!(with <= 32 && 2 * with <= blocks && blocks < scalar, "{with}, {blocks} and {scalar}");
            // Vectors that repeat, on nodes of one row, leave columns of zeros in the prolongator.
            let twice = [modes[0], modes[1], modes[0]];
            system.iterations_with(&matrix, &mut Amg::with_near_null_space(&matrix, Options::default(), &twice)?)?;
        }
        Ok(())
    }

    fn magnitudes_outside_f32_do_not_matter(device: &Device) -> Result<()> {
        let a = model("5:40");
        let usual = System::ones(&a, 1e-8).iterations::<f64>(device, Options::default())?;
        for (matrix, right) in [(1e-40, 1.0), (1e40, 1.0), (1e40, 1e-40), (-1e-40, 1e40), (1e100, 1e100)] {
            let scaled = mapped(&a, |_, _, value| matrix * value);
            let system = System::new(&scaled, vec![right; a.rows()], 1e-8).by(Method::Auto);
            let iterations = system.iterations::<f64>(device, Options::default())?;
            assert!(iterations <= usual + 1, "{matrix:e} and {right:e}: {iterations}, not {usual}");
        }
        // Both extremes in one matrix, with boundary values imposed by a penalty.
        let penalty = mapped(&a, |i, j, value| if i == j && i % 40 == 0 { 1e30 } else { 1e-30 * value });
        assert!(System::ones(&penalty, 1e-8).iterations::<f64>(device, Options::default())? <= usual + 3);
        Ok(())
    }
}
