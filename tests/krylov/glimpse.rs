//! Two iterations through each kernel: few enough launches for `tests/sanitize`.

use kernelsmith::krylov::Method::{Bicgstab, Cg, Gmres};
use kernelsmith::krylov::{Hooks, Method, Options, Preconditioning, Solver};
use kernelsmith::sparse::Format::{AdaptiveCsr, Coo, Ell, Hyb, SlicedEll};
use kernelsmith::sparse::{Format, Matrix};
use kernelsmith::{Device, Result, device_test};

use crate::matrices::{arrow, mapped, model, random};
use crate::operators::Opaque;
use crate::support::{attempt, check_report, plain, solve_in, suited};

fn brief(method: Method, preconditioning: Preconditioning) -> Options {
    Options { preconditioning, max_iterations: 2, ..plain(method) }
}

device_test! {
    fn with_each_format(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let options = brief(method, Preconditioning::Jacobi);
        let (stencil, long_row) = (suited(method, model::<f64>("7:9")), suited(method, arrow::<f32>(4500)));
        for format in [Format::Csr, AdaptiveCsr, Coo, Ell, SlicedEll, Hyb] {
            assert!(solve_in(format, device, &stencil, &random(729, 1), options)?.report.iterations > 0);
        }
        for format in [AdaptiveCsr, SlicedEll, Hyb] {
            solve_in(format, device, &long_row, &random(4500, 1), options)?;
        }
        Ok(())
    }

    fn with_the_callers_own(device: &Device, #[values(Cg, Bicgstab, Gmres)] method: Method) -> Result<()> {
        let (csr, b) = (suited(method, model::<f64>("5:25")), random(625, 2));
        let inverse = mapped(&csr, |i, j, value| if i == j { 1.0 / value } else { 0.0 });
        let (a, mut m) = (Opaque::new(device, &csr, false)?, Opaque::new(device, &inverse, false)?);
        let (options, mut x) = (brief(method, Preconditioning::Custom), device.zeros(625)?);
        let hooks = Hooks { preconditioner: Some(&mut m), progress: None };
        let report = Solver::new(&a, options)?.solve_with(&a, &device.upload(&b)?, &mut x, hooks)?;
        check_report(&report, &options, &csr, &x.to_vec()?, &b);
        Ok(())
    }

    fn with_a_null_space(device: &Device) -> Result<()> {
        let walled = model::<f64>("5:25");
        let sum = |row| walled.row(row).1.iter().sum::<f64>();
        let singular = mapped(&walled, |i, j, value| if i == j { value - sum(i) } else { value });
        let a = Matrix::with_format(device, &singular, Format::Csr)?;
        let options = Options { method: Cg, constant_null_space: true, max_iterations: 2, ..Options::default() };
        let x = attempt(&a, &random(625, 3), &[5.0; 625], options)?.x;
        assert!(x.iter().sum::<f64>().abs() < 1e-9);
        Ok(())
    }
}
