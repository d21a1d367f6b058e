//! Products, Krylov methods and multigrid on a GPU, in `f64`.

use kernelsmith::krylov::{Method, Options, Solver};
use kernelsmith::sparse::{Csr, Format, Matrix};
use kernelsmith::{BackendKind, Device};

use super::{Target, grouped, job};
use crate::Result;
use crate::bench::{Bench, Work};
use crate::job::Job;
use crate::matrices::{by_name, bytes};
use crate::timed::krylov::{iterations, options};
use crate::timed::{amg::middle_round, queued_microseconds};

struct Problem {
    name: &'static str,
    /// For CG, BiCGStab and GMRES: the targets of `hip` and `opencl`, and the peer, in microseconds.
    methods: [[f64; 3]; 3],
    /// The target of `hip`, and AMGX, in milliseconds.
    multigrid: [f64; 2],
}

#[rustfmt::skip]
const PROBLEMS: [Problem; 5] = [
    Problem { name: "5:100", methods: [[8.7, 17., 17.4], [16., 24., 49.1], [18., 30., 36.1]], multigrid: [7., 14.7] },
    Problem { name: "5:1000", methods: [[48., 74., 97.], [100., 130., 276.], [250., 350., 876.]], multigrid: [40., 93.] },
    Problem { name: "7:200", methods: [[393., 480., 787.], [800., 970., 2421.], [1800., 2200., 7412.]], multigrid: [135., 271.] },
    Problem { name: "27:128", methods: [[203., 370., 407.], [450., 730., 1820.], [720., 1000., 3148.]], multigrid: [66., 134.] },
    Problem { name: "14:160", methods: [[350., 540., 561.], [800., 1200., 3065.], [1200., 1700., 5111.]], multigrid: [96., 194.] },
];

/// The microseconds of cuSPARSE's product.
const PRODUCTS: [(&str, f64); 7] = [
    ("5:100", 7.7),
    ("5:1000", 37.9),
    ("7:200", 363.0),
    ("27:128", 295.0),
    ("14:160", 338.0),
    ("power-law:2000000", 241.0),
    ("dense-rows:1400", 134.0),
];

const METHODS: [(Method, &str, &str); 3] = [
    (Method::Cg, "CG", "cuSPARSE and cuBLAS"),
    (Method::Bicgstab, "BiCGStab", "ViennaCL"),
    (Method::Gmres, "GMRES(30)", "ViennaCL"),
];

pub fn jobs(_: BackendKind) -> Vec<Job> {
    let mut jobs = Vec::new();
    for (index, (name, peer)) in PRODUCTS.into_iter().enumerate() {
        jobs.push(job("sparse", name, move |bench| product(bench, name, peer)));
        if let Some(problem) = PROBLEMS.get(index) {
            jobs.push(job("krylov", name, |bench| methods(bench, problem)));
            jobs.push(job("amg", name, |bench| multigrid(bench, problem)));
        }
    }
    jobs.extend(
        ["tetrahedra:300", "convection:160"]
            .map(|name| job("sparse", name, |bench| no_stencil(bench, name))),
    );
    jobs
}

/// Its microseconds.
fn multiply(a: &Matrix<f64>) -> Result<f64> {
    let (x, mut y) = (a.device().filled(a.cols(), 0.7)?, a.device().zeros(a.rows())?);
    Ok(queued_microseconds(a.device(), || a.multiply(&x, &mut y))?)
}

fn product(bench: &mut Bench<'_>, name: &str, peer: f64) -> Result {
    let (device, csr) = (bench.device.clone(), by_name(name)?);
    let (mut a, values) = (Matrix::new(&device, &csr)?, device.upload(csr.values())?);
    let time = multiply(&a)?;
    bench.headline(
        format!("`{name}` product, us"),
        time,
        Target::AtMost(peer),
        format!("cuSPARSE {peer}"),
    );
    if name == "14:160" {
        let update = queued_microseconds(&device, || a.set_values(&values))?;
        bench.headline(
            format!("`{name}` new values, in products"),
            update / time,
            Target::AtMost(3.0),
            "",
        );
        let copy = bench.dropping(|| {
            Ok((
                device.upload(csr.row_start())?,
                device.upload(csr.columns())?,
                device.upload(csr.values())?,
            ))
        })?;
        let conversion = 1e6 * (bench.dropping(|| Matrix::new(&device, &csr))? - copy) / peer;
        let measure = format!("`{name}` upload beyond the copy, in cuSPARSE's products");
        bench.headline(measure, conversion, Target::AtMost(30.0), "");
    }
    Ok(())
}

fn no_stencil(bench: &mut Bench<'_>, name: &str) -> Result {
    let csr: &Csr<f64> = &*by_name(name)?;
    let time = multiply(&Matrix::with_format(&bench.device, csr, Format::Auto)?)?;
    let floor = bench.floor(Work::stream(bytes(csr) + 16 * csr.rows()), false);
    let measure = format!("`{name}` product, % of the speed of CSR's floor");
    bench.headline(measure, 1e8 * floor / time, Target::AtLeast(70.0), "");
    Ok(())
}

fn methods(bench: &mut Bench<'_>, &Problem { name, methods, .. }: &Problem) -> Result {
    let csr = &*by_name(name)?;
    let a = Matrix::new(&bench.device, csr)?;
    for ((method, title, peer), [hip, opencl, theirs]) in METHODS.into_iter().zip(methods) {
        if bench.is_warming() {
            let (b, mut x) = (bench.device.filled(a.rows(), 1.0)?, bench.device.zeros(a.rows())?);
            _ = Solver::new(&a, Options { max_iterations: 3, ..options(method) })?
                .solve(&a, &b, &mut x)?;
            continue;
        }
        let timed = iterations(method, csr, &a)?;
        timed.check.map_err(|fault| {
            format!("after {} iterations, at {:e}: {fault}", timed.count, timed.residual)
        })?;
        let (target, peer) = (
            Target::AtMost(bench.by_back_end(hip, opencl)),
            format!("{peer} {}", grouped(&theirs.to_string())),
        );
        bench.headline(format!("`{name}` {title} iteration, us"), timed.microseconds, target, peer);
    }
    if name.starts_with("5:") {
        let (seconds, count) = crate::krylov::solve(bench, &a, Method::Cg, 120)?;
        let each = seconds / count as f64;
        let rest = crate::krylov::fixed_cost(bench, csr, Method::Cg, each)? / each;
        bench.headline(
            format!("`{name}` fixed cost of a warm CG, in iterations"),
            rest,
            Target::AtMost(3.0),
            "",
        );
    }
    Ok(())
}

fn multigrid(
    bench: &mut Bench<'_>,
    &Problem { name, multigrid: [target, amgx], .. }: &Problem,
) -> Result {
    // A device of its own has seen no other peak of memory.
    let device = Device::open(&bench.device.info().id())?;
    let round = middle_round(&device, &*by_name(name)?, if bench.is_warming() { 1 } else { 3 })?;
    if !round.is_correct() {
        return Err(format!("{}, but the host finds {:e}", round.report, round.residual).into());
    }
    let target = Target::AtMost(target * bench.by_back_end(1.0, 1.5));
    let measure = format!("`{name}` multigrid set-up and solve, ms");
    bench.headline(measure, round.setup + round.solve, target, format!("AMGX {amgx}"));
    if name == "7:200" {
        for (what, figure, most) in [
            ("refresh, % of the set-up", 100.0 * round.refresh / round.setup, 33.3),
            ("operator complexity", round.summary.operator_complexity(), 1.8),
            ("peak memory, in CSR matrices", round.memory, 4.0),
        ] {
            bench.headline(format!("`{name}` multigrid {what}"), figure, Target::AtMost(most), "");
        }
    }
    Ok(())
}
