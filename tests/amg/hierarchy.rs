//! The levels against serial products, and the cycle's symmetry.

use kernelsmith::amg::{Aggregation, Amg, Options, Precision, Smoother};
use kernelsmith::krylov::Preconditioner;
use kernelsmith::sparse::{Format, Matrix};
use kernelsmith::{Device, Real, Result, device_test};

use crate::problems::{model, random, truss};
use crate::support::{apply, dot, mapped, noise, product, refusal, square, transpose, upload};

/// Checks that each coarse matrix is R A P, to this much of the sum of its terms' magnitudes.
pub fn check_galerkin<T: Real>(amg: &Amg<T>, tolerance: f64) -> Result<()> {
    for depth in 1..amg.summary().levels.len() {
        let (fine, coarse) = (amg.level(depth - 1)?, amg.level(depth)?.matrix);
        let (a, p) = (fine.matrix, fine.prolongator.unwrap());
        let triple = |a, p| product(&transpose(p), &product(a, p));
        let sizes = [&a, &p].map(|matrix| mapped(matrix, |_, _, value| value.abs()));
        let (expected, bounds) = (triple(&a, &p), triple(&sizes[0], &sizes[1]));
        assert_eq!(
            (coarse.row_start(), coarse.columns()),
            (expected.row_start(), expected.columns())
        );
        for ((got, wanted), bound) in
            coarse.values().iter().zip(expected.values()).zip(bounds.values())
        {
            assert!(
                (got - wanted).abs() <= tolerance * bound,
                "level {depth}: {got} is not {wanted}"
            );
        }
    }
    Ok(())
}

fn rounding<T: Real>(precision: Precision) -> f64 {
    if precision == Precision::Single { f32::EPSILON.into() } else { T::EPSILON }
}

device_test! {
    fn coarse_matrices_are_galerkin_products<T: Real = f32, f64>(
        device: &Device,
        #[values(Precision::Single, Precision::Full)] precision: Precision,
    ) -> Result<()> {
        // The first is large enough to go through in pieces.
        let random = (1..5).map(|seed| (random(300 * seed as usize, seed, seed % 2 == 0), 1));
        for (a, block_size) in [(model("14:16"), 1), (truss([12, 6]).0, 2)].into_iter().chain(random) {
            for aggregation in [Aggregation::Smoothed, Aggregation::Plain] {
                let options = Options { aggregation, precision, block_size, coarsest_rows: 8, ..Options::default() };
                let amg = Amg::new(&upload::<T>(device, &a)?, options)?;
                assert!(amg.summary().levels.len() >= 3, "{}", amg.summary());
                check_galerkin(&amg, 20.0 * rounding::<T>(precision))?;
            }
        }
        Ok(())
    }

    /// P = T - weight inv(D) A T. A coupling of `sign` between all 5 rows of a node sets the radius.
    fn the_prolongator_weight_follows_the_spectral_radius(device: &Device, #[values(-1.0, 1.0)] sign: f64) -> Result<()> {
        let pairs = (0..900 * 5).map(|at| (at / 5, at / 25 * 5 + at % 5));
        let cliques = pairs.map(|(i, j)| (i, j, 50.0 * if i != j { sign } else { 2.5 - 1.5 * sign }));
        let matrix = upload::<f64>(device, &square(900, &model("5:30").triplets().chain(cliques).collect()))?;
        let level = |aggregation| Amg::new(&matrix, Options { aggregation, threshold: 0.0, ..Options::default() })?.level(0);
        let (plain, smoothed) = (level(Aggregation::Plain)?, level(Aggregation::Smoothed)?);
        let diagonal: Vec<f64> = plain.matrix.triplets().filter(|t| t.0 == t.1).map(|t| t.2).collect();
        let jacobi = mapped(&plain.matrix, |i, _, value| value / diagonal[i]);

        let mut power = noise(900, 1);
        for _ in 0..100 {
            power = jacobi.multiply(&power)?;
        }
        let next = jacobi.multiply(&power)?;
        let radius = (dot(&next, &next) / dot(&power, &power)).sqrt();
        let (t, p) = (plain.prolongator.unwrap(), smoothed.prolongator.unwrap());
        let coarse = noise(t.cols(), 2);
        let (before, after) = (t.multiply(&coarse)?, p.multiply(&coarse)?);
        let step = jacobi.multiply(&before)?;
        let weight = (dot(&before, &step) - dot(&after, &step)) / dot(&step, &step);
        assert!((weight * radius / (4.0 / 3.0) - 1.0).abs() < 0.1, "{weight} for {radius}");
        assert_eq!(radius > 4.0, sign > 0.0);
        Ok(())
    }

    fn the_finest_level_is_the_matrix_scaled_exactly(device: &Device) -> Result<()> {
        let a = random(500, 7, false);
        let options = Options { precision: Precision::Full, ..Options::default() };
        let scaled = Amg::new(&upload::<f64>(device, &a)?, options)?.level(0)?.matrix;
        let diagonal = a.triplets().zip(scaled.values()).filter(|((i, j, _), _)| i == j);
        let scales: Vec<f64> = diagonal.map(|((_, _, given), scaled)| (scaled / given).sqrt()).collect();
        assert!(scales.iter().all(|scale| scale.log2().fract() == 0.0));
        assert_eq!(scaled, mapped(&a, |i, j, value| value * scales[i] * scales[j]));
        Ok(())
    }

    fn the_cycle_is_symmetric_and_positive<T: Real = f32, f64>(
        device: &Device,
        #[values(Smoother::Chebyshev, Smoother::Jacobi, Smoother::L1Jacobi)] smoother: Smoother,
    ) -> Result<()> {
        for (seed, precision) in (1..7).zip([Precision::Single, Precision::Full].into_iter().cycle()) {
            let a = if seed < 3 { model("7:12") } else { random(200 * seed, seed as u64, true) };
            let options = Options { smoother, precision, sweeps: seed.div_ceil(2), ..Options::default() };
            let mut amg = Amg::new(&upload::<T>(device, &a)?, options)?;
            let [u, v] = [1, 2].map(|seed| noise(a.rows(), seed));
            let (mu, mv) = (apply(device, &mut amg, &u)?, apply(device, &mut amg, &v)?);
            assert!(dot(&u, &mu) > 0.0 && dot(&v, &mv) > 0.0);
            let scale = (dot(&u, &mu) * dot(&v, &mv)).sqrt();
            let gap = (dot(&v, &mu) - dot(&u, &mv)).abs() / scale;
            assert!(gap < 200.0 * rounding::<T>(precision), "{gap:e} with {options:?}");
        }
        Ok(())
    }

    fn every_run_and_format_gives_the_same_bits(device: &Device) -> Result<()> {
        for a in [model("7:20"), random(4000, 3, false)] {
            let build = |format| -> Result<_> {
                let mut amg = Amg::new(&Matrix::with_format(device, &a, format)?, Options::default())?;
                let levels = (0..amg.summary().levels.len()).map(|depth| amg.level(depth));
                Ok((levels.collect::<Result<Vec<_>>>()?, apply(device, &mut amg, &noise(a.rows(), 1))?))
            };
            let (first, sliced) = (build(Format::Csr)?, build(Format::SlicedEll)?);
            assert!(build(Format::Csr)? == first && build(Format::Hyb)? == first);
            // A cycle on slices adds in another order.
            assert!(sliced.0 == first.0 && build(Format::SlicedEll)? == sliced);
            let gap: Vec<f64> = first.1.iter().zip(&sliced.1).map(|(x, y)| x - y).collect();
            assert!(dot(&gap, &gap) <= 1e-8 * dot(&first.1, &first.1));
        }
        Ok(())
    }

    fn a_whole_cycle_replays_as_one_sequence(device: &Device) -> Result<()> {
        let a = model("5:30");
        let mut amg = Amg::new(&upload::<f64>(device, &a)?, Options::default())?;
        let (mut r, mut z) = (device.zeros(a.rows())?, device.zeros(a.rows())?);
        let cycle = device.record(|| amg.apply(&r, &mut z))?;
        r.write(&noise(a.rows(), 1))?;
        cycle.replay()?;
        assert_eq!(z.to_vec()?, apply(device, &mut amg, &noise(a.rows(), 1))?);
        Ok(())
    }

    fn the_summary_gives_the_levels(device: &Device) -> Result<()> {
        let a = model("5:30");
        let amg = Amg::new(&upload::<f64>(device, &a)?, Options::default())?;
        let (summary, count) = (amg.summary(), amg.summary().levels.len());
        let entries = (0..count).map(|depth| Ok(amg.level(depth)?.matrix.entries())).sum::<Result<usize>>()?;
        let (complexity, text) = (entries as f64 / a.entries() as f64, summary.to_string());
        assert!(text.contains(&format!("operator complexity {complexity:.2}")), "{text}");
        assert!(text.contains("0        900        4380") && text.lines().count() == count + 2, "{text}");
        assert!(refusal(amg.level(count)).contains("there is no level"));
        Ok(())
    }
}
