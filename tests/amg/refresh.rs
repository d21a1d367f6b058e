//! Time loops: new values on one pattern, and the memory that a hierarchy takes.

use kernelsmith::amg::{Amg, Options};
use kernelsmith::krylov::{Method, Solver};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::{Device, Result, device_test};

use crate::hierarchy::check_galerkin;
use crate::problems::{convection, model};
use crate::support::{System, apply, mapped, noise, refusal, square, upload};

/// The matrix of an implicit time step, with conductivities that have drifted.
fn at_time(a: &Csr<f64>, time: f64) -> Csr<f64> {
    let drift = |i: usize, j: usize| 1.0 + time * (i + j) as f64 / a.rows() as f64;
    let mut sums = vec![0.0; a.rows()];
    a.triplets()
        .filter(|(i, j, _)| i != j)
        .for_each(|(i, j, value)| sums[i] += value * (1.0 - drift(i, j)));
    mapped(
        a,
        |i, j, value| if i == j { value + sums[i] + 0.01 * time } else { value * drift(i, j) },
    )
}

device_test! {
    fn a_time_loop_allocates_nothing(shared: &Device) -> Result<()> {
        // Other tests allocate on the shared handle.
        let (device, start) = (&Device::open(&shared.info().id())?, model("7:20"));
        let mut a = upload::<f64>(device, &start)?;
        let (mut amg, mut solver) = (Amg::new(&a, Options::default())?, Solver::new(&a, System::ones(&start, 1e-8).options)?);
        let (b, mut x) = (device.filled(a.rows(), 1.0)?, device.zeros(a.rows())?);
        let mut values = device.zeros(a.entries())?;
        let first = solver.solve_with(&a, &b, &mut x, amg.hooks())?.iterations;
        let allocations = device.memory_use().allocations;
        for (time, unit) in [(1.0, 1.0), (2.0, 1e-45), (3.0, 1e45)] {
            let now = mapped(&at_time(&start, time), |_, _, value| unit * value);
            values.write(now.values())?;
            a.set_values(&values)?;
            amg.refresh(&a)?;
            x.fill(0.0)?;
            let report = solver.solve_with(&a, &b, &mut x, amg.hooks())?;
            assert!(report.converged() && report.iterations <= first + 1, "{report}, at first {first}");
            System::ones(&now, 1e-8).check(&x.to_vec()?);
        }
        assert_eq!(device.memory_use().allocations, allocations);
        check_galerkin(&amg, 3e-6)
    }

    fn the_first_values_give_the_first_cycle(device: &Device) -> Result<()> {
        let (a, r) = (model("14:14"), noise(14 * 14 * 14, 1));
        let mut amg = Amg::new(&upload::<f64>(device, &a)?, Options::default())?;
        let first = apply(device, &mut amg, &r)?;
        amg.refresh(&upload(device, &at_time(&a, 1.0))?)?;
        assert_ne!(apply(device, &mut amg, &r)?, first);
        amg.refresh(&upload(device, &a)?)?;
        assert_eq!(apply(device, &mut amg, &r)?, first);
        Ok(())
    }

    /// The solver has recorded the cycle, whose launches then change.
    fn new_values_may_lose_their_symmetry_or_change_their_format(device: &Device) -> Result<()> {
        let (still, flowing) = (convection(40, 0.0), convection(40, 0.5));
        let mut a = Matrix::with_format(device, &still, Format::SlicedEll)?;
        let (mut amg, system) = (Amg::new(&a, Options::default())?, System::ones(&flowing, 1e-8).by(Method::Gmres));
        let (mut solver, b) = (Solver::new(&a, system.options)?, device.upload(&system.b)?);
        let mut solve = |a: &Matrix<f64>, amg: &mut Amg<f64>| {
            solver.solve_with(a, &b, &mut device.zeros(a.rows())?, amg.hooks())
        };
        assert!(solve(&a, &mut amg)?.converged());
        a.set_values(&device.upload(flowing.values())?)?;
        for values in [&a, &Matrix::with_format(device, &flowing, Format::Csr)?] {
            amg.refresh(values)?;
            let (kept, fresh) = (solve(&a, &mut amg)?, system.iterations_with(&a, &mut amg)?);
            assert!(kept.converged() && kept.iterations == fresh && fresh <= 25, "{kept}, against {fresh}");
            check_galerkin(&amg, 3e-6)?;
        }
        Ok(())
    }

    fn an_older_hierarchy_preconditions_a_newer_matrix(device: &Device) -> Result<()> {
        let (old, new) = (model("5:50"), at_time(&model("5:50"), 0.1));
        let mut a = upload::<f64>(device, &old)?;
        let mut amg = Amg::new(&a, Options::default())?;
        a.set_values(&device.upload(new.values())?)?;
        assert!(System::ones(&new, 1e-8).iterations_with(&a, &mut amg)? <= 18);
        Ok(())
    }

    fn a_bad_refresh_is_named_and_can_be_made_good(device: &Device) -> Result<()> {
        let (a, r) = (model("5:12"), noise(144, 1));
        let mut amg = Amg::new(&upload::<f64>(device, &a)?, Options::default())?;
        let first = apply(device, &mut amg, &r)?;
        let moved = a.triplets().map(|(i, j, value)| (i, if (i, j) == (20, 32) { 33 } else { j }, value));
        for (bad, cause) in [
            (model("5:11"), "121 x 121 with 561 entries and was 144 x 144"),
            (square(144, &moved.collect()), "row 20 (counting from 0) has other columns"),
            (mapped(&a, |i, _, value| if i == 7 { 0.0 } else { value }), "row 7 (counting from 0) has a zero"),
            (mapped(&a, |i, j, value| if (i, j) == (8, 9) { f64::NAN } else { value }), "row 8 "),
        ] {
            assert!(refusal(amg.refresh(&upload(device, &bad)?)).contains(cause), "{cause}");
            assert!(refusal(apply(device, &mut amg, &r)).contains("last refresh"));
        }
        amg.refresh(&upload(device, &a)?)?;
        assert_eq!(apply(device, &mut amg, &r)?, first);
        Ok(())
    }

    fn peak_memory_stays_under_four_matrices(shared: &Device) -> Result<()> {
        for a in ["5:200", "7:32", "27:20", "14:24"].map(model) {
            let device = &Device::open(&shared.info().id())?;
            Amg::new(&upload::<f64>(device, &a)?, Options::default())?;
            let times = device.memory_use().peak as f64 / (12 * a.entries() + 4 * a.rows()) as f64;
            assert!(times < 4.0, "{a:?}: {times}");
            if device.info().backend != kernelsmith::BackendKind::Host {
                break; // Each handle compiles anew, and allocates as the others do.
            }
        }
        Ok(())
    }
}
