//! The solvers on real matrices, beside the iterations that SciPy took to a residual of 1e-8.

use std::collections::HashMap;
use std::path::Path;

use kernelsmith::krylov::{Method, Options, Preconditioning, Solver};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Matrix, market};
use kernelsmith::testing::{devices, test_data};
use kernelsmith::{BackendKind, Device, Result, device_test};

use crate::support::index;

const METHODS: [(&str, Method, Preconditioning); 4] = [
    ("cg", Method::Cg, Preconditioning::None),
    ("cg_jacobi", Method::Cg, Preconditioning::Jacobi),
    ("bicgstab_jacobi", Method::Bicgstab, Preconditioning::Jacobi),
    ("gmres30_jacobi", Method::Gmres, Preconditioning::Jacobi),
];

/// Tries each method that SciPy tried on the matrix of an index's row, and gives the shortcomings.
fn compare(device: &Device, folder: &Path, row: &HashMap<String, String>) -> Result<Vec<String>> {
    let csr = market::read_matrix::<f64>(folder.join(&row["file"]))?;
    assert_eq!(
        [csr.rows(), csr.entries()],
        ["n", "nnz"].map(|key| row[key].parse::<usize>().unwrap())
    );
    let known: Vec<f64> = (0..csr.rows() as u64).map(|i| 2.0 * unit_hash(i) - 1.0).collect();
    let b = csr.multiply(&known)?;
    let (a, on_device) = (Matrix::new(device, &csr)?, device.upload(&b)?);
    let mut shortcomings = Vec::new();
    for (name, method, preconditioning) in METHODS {
        let Ok(theirs) = row[&format!("{name}_iters")].parse::<usize>() else { continue };
        let solvable = row[&format!("{name}_status")] == "ok";
        // What SciPy cannot solve need only be reported truthfully.
        let max_iterations = if solvable { 10_000 } else { 300 };
        let options = Options { method, preconditioning, max_iterations, ..Options::default() };
        let mut x = device.zeros(a.rows())?;
        let report = Solver::new(&a, options)?.solve(&a, &on_device, &mut x)?;

        let squares =
            csr.multiply(&x.to_vec()?)?.into_iter().zip(&b).map(|(ax, b)| (b - ax).powi(2));
        let residual = (squares.sum::<f64>() / b.iter().map(|b| b * b).sum::<f64>()).sqrt();
        let truthful = (residual - report.residual).abs() <= 1e-3 * residual + 1e-14
            && report.converged() == (report.residual <= 1e-8);
        let quick = method != Method::Cg || report.iterations as f64 <= 1.15 * theirs as f64 + 2.0;
        let line =
            format!("{} {name}: SciPy took {theirs}; {report}, truly {residual:.3e}", row["file"]);
        println!("{line}");
        if !truthful || (solvable && !(report.converged() && quick)) {
            shortcomings.push(line);
        }
    }
    Ok(shortcomings)
}

fn compare_all(device: &Device, wanted: impl Fn(&str) -> bool) -> Result<()> {
    let Some(folder) = test_data("matrices") else { return Ok(()) };
    let rows = index(&folder).into_iter().filter(|row| wanted(&row["file"]));
    let found = rows.map(|row| compare(device, &folder, &row)).collect::<Result<Vec<_>>>()?;
    assert!(!found.is_empty() && found.concat().is_empty(), "{}", found.concat().join("\n"));
    Ok(())
}

#[test]
fn the_host_solves_all_that_scipy_solves() -> Result<()> {
    devices(BackendKind::Host).iter().try_for_each(|device| compare_all(device, |_| true))
}

device_test! {
    fn each_device_solves_a_few(device: &Device) -> Result<()> {
        let few = ["nos7.mtx", "jpwh_991.mtx", "pores_1.mtx"];
        // A GPU is quick enough for all.
        let wanted = |name: &str| device.info().gpu || few.contains(&name);
        if device.info().f64 { compare_all(device, wanted) } else { Ok(()) }
    }
}
