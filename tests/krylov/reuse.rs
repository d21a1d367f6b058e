//! Solvers in time loops.

use kernelsmith::krylov::Method::{Bicgstab, Cg, Gmres};
use kernelsmith::krylov::{Method, Options, Solver};
use kernelsmith::sparse::{Format, Matrix};
use kernelsmith::{Device, Result, device_test};

use crate::matrices::{convection, mapped, model, random};
use crate::support::{check_report, plain, solve, suited};

device_test! {
    fn results_repeat_bit_for_bit(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let (csr, b) = (suited(method, model::<f64>("14:24")), random(13_824, 1));
        let first = solve(device, &csr, &b, plain(method))?;
        let a = Matrix::with_format(device, &csr, Format::Csr)?;
        let mut solver = Solver::new(&a, plain(method))?;
        // What a solver did before changes how far it queues ahead, and leaves NaNs in its vectors.
        for earlier in [f64::NAN, 1.0, 0.0] {
            let _ = solver.solve(&a, &device.filled(b.len(), earlier)?, &mut device.zeros(b.len())?)?;
            let mut x = device.zeros(b.len())?;
            assert_eq!(solver.solve(&a, &device.upload(&b)?, &mut x)?, first.report);
            assert!(x.to_vec()? == first.x && solver.history() == first.history);
        }
        // After two solves of one length, it queues the end of the next without a look.
        let (on_device, mut x) = (device.upload(&b)?, device.zeros(b.len())?);
        for last in [7, 8, 9] {
            let rtol = |steps: usize| Some(1.001 * first.history[..=steps].iter().copied().fold(0.99, f64::min));
            let expected = solve(device, &csr, &b, Options { rtol: rtol(last), ..plain(method) })?;
            for steps in [8, 8, last] {
                solver.options_mut().rtol = rtol(steps);
                x.fill(0.0)?;
                assert!(solver.solve(&a, &on_device, &mut x)?.converged());
            }
            assert!(x.to_vec()? == expected.x && solver.history() == expected.history);
        }
        Ok(())
    }

    fn a_time_loop_allocates_nothing(shared: &Device, #[values(Method::Auto, Bicgstab, Gmres)] method: Method) -> Result<()> {
        // A device of its own, so that other tests' buffers are not counted.
        let device = &Device::open(&shared.info().id())?;
        let rounds = if method == Method::Auto { 10_000 } else { 100 };
        let stiff = |shift: f64| mapped(&model::<f64>("5:8"), |i, j, v| if i == j { v + shift } else { v });
        let (csrs, b) = ([stiff(300.0), stiff(301.0)], random(64, 2));
        let mut a = Matrix::with_format(device, &csrs[0], Format::SlicedEll)?;
        let values = [device.upload(csrs[0].values())?, device.upload(csrs[1].values())?];
        let (on_device, mut xs) = (device.upload(&b)?, [device.zeros(64)?, device.zeros(64)?, device.zeros(64)?]);
        let options = Options { method, rtol: Some(1e-5), ..Options::default() };
        let mut solver = Solver::new(&a, options)?;
        let before = device.memory_use();
        for round in 0..rounds {
            a.set_values(&values[round % 2])?;
            let report = solver.solve(&a, &on_device, &mut xs[round % 3])?;
            assert!(report.converged() && (1..=4).contains(&report.iterations), "{report}");
            if round % 997 == 0 {
                check_report(&report, &options, &csrs[round % 2], &xs[round % 3].to_vec()?, &b);
            }
        }
        assert_eq!(device.memory_use(), before);
        let round = || a.set_values(&values[0]).and(solver.solve(&a, &on_device, &mut xs[1])).map(drop).unwrap();
        assert_eq!(allocation_counter::measure(round).count_total, 0);
        Ok(())
    }

    fn auto_leaves_cg_when_symmetry_is_lost(device: &Device) -> Result<()> {
        let (symmetric, b) = (model::<f64>("5:20"), random(400, 3));
        let mut a = Matrix::with_format(device, &symmetric, Format::SlicedEll)?;
        let mut solver = Solver::new(&a, Options::default())?;
        for method in [Method::Cg, Method::Bicgstab] {
            let (csr, mut x) = (convection(20, if method == Method::Cg { 0.0 } else { 5.0 }), device.zeros(400)?);
            a.set_values(&device.upload(csr.values())?)?;
            let report = solver.solve(&a, &device.upload(&b)?, &mut x)?;
            assert!(report.converged() && report.method == method && report.iterations < 600, "{report}");
            check_report(&report, solver.options(), &csr, &x.to_vec()?, &b);
        }
        Ok(())
    }

    fn jacobi_follows_new_values(device: &Device) -> Result<()> {
        let diagonal = |seed| {
            let values = random::<f64>(36, seed);
            mapped(&model::<f64>("5:6"), |i, j, _| if i == j { 2.0 + values[i] } else { 0.0 })
        };
        let mut a = Matrix::with_format(device, &diagonal(0), Format::Csr)?;
        let mut solver = Solver::new(&a, Options { method: Method::Cg, ..Options::default() })?;
        let (mut values, mut replayed) = (device.upload(diagonal(0).values())?, None);
        for seed in 1..5 {
            values.write(diagonal(seed).values())?;
            match seed {
                1 | 2 => a.set_values(&values)?,
                3 => replayed.insert(device.record(|| a.set_values(&values))?).replay()?,
                _ => replayed.as_ref().unwrap().replay()?,
            }
            assert_eq!(solver.solve(&a, &device.filled(36, 1.0)?, &mut device.zeros(36)?)?.iterations, 1);
        }
        Ok(())
    }

    fn a_solver_takes_other_matrices_and_options(device: &Device) -> Result<()> {
        let mut solver = None;
        for (name, method) in [("5:7", Method::Cg), ("7:5", Method::Cg), ("7:5", Method::Gmres)] {
            let csr = model::<f64>(name);
            let (a, b) = (Matrix::with_format(device, &csr, Format::Csr)?, random(csr.rows(), 4));
            let solver = solver.get_or_insert_with(|| Solver::new(&a, plain(method)).unwrap());
            solver.options_mut().method = method;
            let mut x = device.zeros(b.len())?;
            let report = solver.solve(&a, &device.upload(&b)?, &mut x)?;
            assert!(report.converged() && report.method == method, "{report}");
            check_report(&report, solver.options(), &csr, &x.to_vec()?, &b);
        }
        Ok(())
    }
}
