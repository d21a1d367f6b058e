//! Real matrices, beside the iterations that PyAMG and SciPy took to a residual of 1e-8.

use kernelsmith::amg::Options;
use kernelsmith::sparse::market::read_matrix;
use kernelsmith::testing::test_data;
use kernelsmith::{BackendKind, Device, Result, device_test};

use crate::auto::at_least_as_jacobi;
use crate::files::index;
use crate::support::System;

/// Runs `check` on the matrices whose `column` of the index says "ok", with the iterations there. An
/// OpenCL driver on a CPU is slow to launch, and takes only those that need few.
fn for_each_solved(
    device: &Device,
    column: &str,
    check: impl Fn(&System<'_>, usize) -> Result<()>,
) -> Result<()> {
    let Some(folder) = test_data("matrices") else { return Ok(()) };
    let quick = device.info().gpu || device.info().backend == BackendKind::Host;
    let mut checked = 0;
    for row in index(&folder).iter().filter(|row| row[&format!("{column}_status")] == "ok") {
        let theirs: usize = row[&format!("{column}_iters")].parse().unwrap();
        if quick || theirs <= 35 {
            println!("{}", row["file"]);
            check(&System::consistent(&read_matrix(folder.join(&row["file"]))?, 1e-8), theirs)?;
            checked += 1;
        }
    }
    assert!(checked >= 5, "{checked}");
    Ok(())
}

device_test! {
    fn takes_at_most_twice_the_iterations_of_pyamg(device: &Device) -> Result<()> {
        for_each_solved(device, "sa", |system, theirs| {
            let ours = system.iterations::<f64>(device, Options::default())?;
            println!("  {ours} iterations; PyAMG took {theirs}");
            assert!(ours <= 2 * theirs + 2);
            Ok(())
        })
    }

    fn auto_solves_all_that_jacobi_solves(device: &Device) -> Result<()> {
        for_each_solved(device, "bicgstab_jacobi", |system, _| {
            let outcome = at_least_as_jacobi(device, system)?;
            println!("  {}; {:?}", outcome.report, outcome.remark);
            assert!(outcome.report.converged());
            Ok(())
        })
    }
}
