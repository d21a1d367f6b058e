//! The inputs on which multigrid codes give NaN, diverge or never end.

use kernelsmith::amg::{Amg, Options, Precision, Smoother};
use kernelsmith::krylov::{Method, Preconditioner};
use kernelsmith::sparse::{Csr, Matrix};
use kernelsmith::{Device, Readable, Real, Result, device_test};

use crate::hierarchy::check_galerkin;
use crate::problems::{checkerboard, grid, model, random};
use crate::support::{System, Triplets, apply, dot, mapped, noise, refusal, square, upload};

device_test! {
    fn bad_rows_are_named<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let a = model("5:12");
        for (place, bad, cause) in [
            ((37, 37), 0.0, "row 37 (counting from 0) has a zero on the diagonal"),
            ((37, 37), -4.0, "row 37 (counting from 0) has a negative diagonal entry while that of row 0"),
            ((9, 9), f64::NAN, "row 9 (counting from 0) has a diagonal entry that is not finite"),
            ((50, 51), f64::INFINITY, "row 50 (counting from 0) has an entry that is not finite"),
            ((143, 131), f64::NAN, "row 143 (counting from 0) has an entry that is not finite"),
        ] {
            let bad = mapped(&a, |i, j, value| if (i, j) == place { bad } else { value });
            let message = refusal(Amg::new(&upload::<T>(device, &bad)?, Options::default()));
            assert!(message.contains(cause), "{message}");
        }
        let missing = square(144, &a.triplets().filter(|&(i, _, _)| i != 5).collect());
        assert!(refusal(Amg::new(&upload::<T>(device, &missing)?, Options::default())).contains("row 5 "));
        Ok(())
    }

    fn bad_arguments_are_named(device: &Device) -> Result<()> {
        let (a, base) = (upload::<f32>(device, &model("5:10"))?, Options::default());
        for (options, cause) in [
            (Options { sweeps: 0, ..base }, "`sweeps` is 0"),
            (Options { block_size: 9, ..base }, "`block_size` is 9"),
            (Options { block_size: 3, ..base }, "100 rows do not divide into blocks of 3"),
            (Options { coarsest_rows: 5000, ..base }, "from 1 to 1024"),
            (Options { threshold: f64::NAN, ..base }, "`threshold` is NaN"),
        ] {
            assert!(refusal(Amg::new(&a, options)).contains(cause), "{cause}");
        }
        let wide = Matrix::new(device, &Csr::from_triplets(1, 2, &[(0, 0, 1.0f32)])?)?;
        assert!(refusal(Amg::new(&wide, base)).contains("1 x 2"));

        let (good, short, mut nan) = (device.filled(100, 1.0)?, device.zeros(99)?, device.zeros(100)?);
        nan.slice_mut(42..)?.fill(f32::NAN)?;
        let with = |vectors: &[&dyn Readable<f32>]| refusal(Amg::with_near_null_space(&a, base, vectors));
        assert!(with(&[&good, &short]).contains("near-null vector 1 has 99 elements"));
        assert!(with(&[&good, &nan]).contains("row 42 (counting from 0) of near-null vector 1"));
        assert!(with(&[&good as _; 9]).contains("the limit is 8"));
        assert!(refusal(Amg::new(&a, base)?.apply(&short, &mut nan)).contains("99 elements"));
        assert!(refusal(device.record(|| Amg::new(&a, base).map(drop))).contains("cannot be recorded"));
        Ok(())
    }

    fn tiny_matrices_are_solved_directly(device: &Device) -> Result<()> {
        for a in [square(0, &vec![]), square(1, &vec![(0, 0, 3.0)]), random(64, 1, false)] {
            let options = Options { precision: Precision::Full, ..Options::default() };
            let mut amg = Amg::new(&upload::<f64>(device, &a)?, options)?;
            let x = noise(a.rows(), 1);
            let found = apply(device, &mut amg, &a.multiply(&x)?)?;
            assert!(found.iter().zip(&x).all(|(found, x)| (found - x).abs() < 1e-9), "{a:?}");
        }
        Ok(())
    }

    fn isolated_rows_are_left_to_the_smoother(device: &Device) -> Result<()> {
        let masses = |rows: std::ops::Range<usize>| rows.map(|row| (row, row, 1.1f64.powi(row as i32 % 200)));
        let diagonal = square(5000, &masses(0..5000).collect());
        let amg = Amg::new(&upload::<f64>(device, &diagonal)?, Options::default())?;
        assert!(amg.summary().levels.len() == 1 && !amg.summary().direct);
        assert!(System::ones(&diagonal, 1e-8).iterations::<f64>(device, Options::default())? <= 2);
        let mixed = square(5000, &model("5:30").triplets().chain(masses(900..5000)).collect());
        assert!(System::ones(&mixed, 1e-8).iterations::<f64>(device, Options::default())? <= 15);
        Ok(())
    }

    fn a_nonsymmetric_pattern_converges(device: &Device) -> Result<()> {
        for a in (1..4).map(|seed| random(1500, seed, false)) {
            let system = System::consistent(&a, 1e-8).by(Method::Gmres);
            let iterations = system.iterations::<f64>(device, Options::default())?;
            assert!(iterations <= 300, "{a:?}: {iterations}");
        }
        Ok(())
    }

    /// Cliques of 6 rows with positive couplings give inv(D) A a spectral radius above 5.
    fn no_smoother_diverges_on_a_stiff_matrix(
        device: &Device,
        #[values(Smoother::Chebyshev, Smoother::Jacobi, Smoother::L1Jacobi)] smoother: Smoother,
    ) -> Result<()> {
        let cliques = (0..900 * 6).map(|at| (at / 6, at / 36 * 6 + at % 6, 50.0));
        let a = square(900, &model("5:30").triplets().chain(cliques).collect());
        let mut amg = Amg::new(&upload::<f64>(device, &a)?, Options { smoother, ..Options::default() })?;
        // As an iteration of its own, the cycle must shrink the error's energy at every step.
        let (mut error, mut energy) = (noise(900, 1), f64::INFINITY);
        for _ in 0..20 {
            let image = a.multiply(&error)?;
            assert!(dot(&error, &image) < energy);
            energy = dot(&error, &image);
            error.iter_mut().zip(apply(device, &mut amg, &image)?).for_each(|(e, step)| *e -= step);
        }
        Ok(())
    }

    fn pure_neumann_problems_converge<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let rtol = if T::NAME == "f32" { 1e-4 } else { 1e-10 };
        let neumann = |n| grid(n, false, |cell, other| 1.0 + ((cell[0] + other[0]) % 3) as f64 / 4.0);
        // The second has a null vector for each of its 80 parts, which shrink to single rows.
        let part = neumann(5);
        let parts = (0..80).flat_map(|k| part.triplets().map(move |(i, j, v)| (25 * k + i, 25 * k + j, v)));
        for a in [neumann(64), square(2000, &parts.collect()), neumann(6)] {
            for (precision, constant_null_space) in [(Precision::Single, false), (Precision::Full, true)] {
                let mut system = System::consistent(&a, rtol);
                system.options.constant_null_space = constant_null_space;
                let iterations = system.iterations::<T>(device, Options { precision, ..Options::default() })?;
                assert!(iterations <= 22, "{a:?} in {precision:?}: {iterations}");
            }
        }
        Ok(())
    }

    fn a_pure_neumann_problem_with_jumps_converges(device: &Device) -> Result<()> {
        let a = checkerboard(96, false, |a, b| 2.0 * a * b / (a + b));
        let mut b = noise(a.rows(), 1);
        let mean = b.iter().sum::<f64>() / b.len() as f64;
        b.iter_mut().for_each(|b| *b -= mean);
        let iterations = System::new(&a, b, 1e-6).iterations::<f64>(device, Options::default())?;
        assert!(iterations <= 28, "{iterations}");
        Ok(())
    }

    /// The longer one is in no aggregate.
    fn a_dense_row_does_not_fill_the_coarse_levels(device: &Device, #[values(50, 100)] side: usize) -> Result<()> {
        let (hub, mut triplets) = (side * side, model(&format!("5:{side}")).triplets().collect::<Triplets>());
        for row in 0..hub {
            triplets.extend([(row, hub, -0.01), (hub, row, -0.01), (row, row, 0.01), (hub, hub, 0.01)]);
        }
        let a = square(hub + 1, &triplets);
        let matrix = upload::<f64>(device, &a)?;
        let mut amg = Amg::new(&matrix, Options::default())?;
        assert!(amg.summary().operator_complexity() < 1.5, "{}", amg.summary());
        assert_eq!(amg.level(0)?.prolongator.unwrap().row(hub).0.is_empty(), side == 100);
        check_galerkin(&amg, 3e-6)?;
        assert!(System::ones(&a, 1e-8).iterations_with(&matrix, &mut amg)? <= 20);
        Ok(())
    }

    fn leaves_gather_around_their_hub(device: &Device) -> Result<()> {
        let mut triplets = vec![(0, 0, 1.0)];
        for leaf in 1..80 * 200 {
            let hub = (leaf - 1) / 200 * 200;
            triplets.extend([(leaf, hub, -1.0), (hub, leaf, -1.0), (leaf, leaf, 1.0), (hub, hub, 1.0)]);
        }
        let iterations = System::ones(&square(80 * 200, &triplets), 1e-6).iterations::<f64>(device, Options::default())?;
        assert!(iterations <= 20, "{iterations}");
        Ok(())
    }

    fn a_zero_residual_gives_zero(device: &Device) -> Result<()> {
        let mut amg = Amg::new(&upload::<f64>(device, &model("5:12"))?, Options::default())?;
        assert_eq!(apply(device, &mut amg, &[0.0; 144])?, [0.0; 144]);
        Ok(())
    }
}
