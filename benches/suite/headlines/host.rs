//! The CPU beside its peers in the same run, and the builds. A peer that is missing leaves its line out.

use kernelsmith::krylov::Method;
use kernelsmith::lbm::Lattice::{self, D2Q9, D3Q19, D3Q27};
use kernelsmith::lbm::Storage::{self, F32, F64};
use kernelsmith::sparse::{Matrix, market};

use super::{Target, job};
use crate::bench::Bench;
use crate::job::Job;
use crate::lbm::lbmpy;
use crate::matrices::by_name;
use crate::row::duration;
use crate::timed::{amg::middle_round, krylov::iterations};
use crate::{Result, build, command, rayon_loops};

pub fn jobs() -> Vec<Job> {
    vec![
        job("vector", "rayon", |bench| {
            rayon_loops::run(bench, 1 << 25)?;
            beside_peer(bench, "sum", "Sum of 2^25", 0.9);
            beside_peer(bench, "axpy", "`y += a x` of 2^25", 0.9);
            Ok(())
        }),
        lbm(D3Q19, F32),
        lbm(D3Q19, F64),
        lbm(D3Q27, F32),
        lbm(D2Q9, F32),
        job("krylov", "5:500", |bench| cg(bench, "5:500")),
        job("krylov", "27:40", |bench| cg(bench, "27:40")),
        job("amg", "5:1000", |bench| multigrid(bench, "5:1000")),
        job("amg", "27:64", |bench| multigrid(bench, "27:64")),
        job("market", "7:128", |bench| {
            let file = tempfile::Builder::new().suffix(".mtx").tempfile()?;
            market::write_matrix(file.path(), &*by_name("7:128")?)?;
            crate::market::read::<f64>(bench, file.path())?;
            reading(bench, "Reading 500 MB in order");
            Ok(())
        }),
        job("market", "shuffled", |bench| {
            crate::market::shuffled(bench, 13_600_000)
                .map(|()| reading(bench, "Reading 500 MB in random order"))
        }),
        #[cfg(feature = "mpi")]
        ranks("box:128x128x128", &["advance"]),
        #[cfg(feature = "mpi")]
        ranks("7:100", &["cg", "bicgstab", "gmres", "Amg::across", "solve with multigrid"]),
        job("start-up", "elasticity:3", |bench| {
            command::start_up(bench)?;
            limited(bench, "solve, warm cache", "A small `solve`, ms", 1e3, 50.0);
            Ok(())
        }),
        job("build", "example", |bench| {
            build::example(bench)?;
            limited(bench, "cold build", "The example crate's cold build, s", 1.0, 60.0);
            limited(bench, "build after an edit", "Its build after editing a kernel, s", 1.0, 3.0);
            limited(bench, "check", "`check` of its spec, s", 1.0, 2.0);
            Ok(())
        }),
    ]
}

fn lbm(lattice: Lattice, storage: Storage) -> Job {
    job("lbm", format!("{lattice}:{storage}"), move |bench| {
        lbmpy::run(bench, lattice, storage)?;
        beside_peer(
            bench,
            "advance",
            &format!("{} {storage} step", lattice.name().to_uppercase()),
            1.0,
        );
        Ok(())
    })
}

#[cfg(feature = "mpi")]
fn ranks(input: &'static str, operations: &'static [&str]) -> Job {
    job("ranks", input, move |bench| {
        crate::ranks::run(bench, input)?;
        for operation in operations {
            beside_peer(bench, operation, &format!("`{input}` on two ranks, {operation}"), 0.9);
        }
        Ok(())
    })
}

/// The seconds of the latest row of an operation.
fn latest(bench: &Bench<'_>, operation: &str) -> Option<f64> {
    bench.results.rows.iter().rfind(|row| row.operation == operation).map(|row| row.seconds)
}

fn limited(bench: &mut Bench<'_>, operation: &str, measure: &str, scale: f64, most: f64) {
    if let Some(seconds) = latest(bench, operation) {
        bench.headline(measure, scale * seconds, Target::AtMost(most), "");
    }
}

fn beside_peer(bench: &mut Bench<'_>, operation: &str, title: &str, least: f64) {
    if let Some(seconds) = latest(bench, operation) {
        speed(bench, operation, seconds, title, least);
    }
}

/// `mmread` leaves triplets, and `read_matrix` also makes rows of them.
fn reading(bench: &mut Bench<'_>, title: &str) {
    if let Some(seconds) = latest(bench, "read_matrix") {
        speed(bench, "Entries::read", seconds, title, 1.0);
    }
}

/// Holds `seconds` against the peer of an operation.
fn speed(bench: &mut Bench<'_>, operation: &str, seconds: f64, title: &str, least: f64) {
    if let Some((name, theirs)) = bench.peers.get(operation) {
        let peer = format!("{name} {}, against {}", duration(theirs), duration(seconds));
        bench.headline(
            format!("{title}, speed over the peer's"),
            theirs / seconds,
            Target::AtLeast(least),
            peer,
        );
    }
}

fn cg(bench: &mut Bench<'_>, name: &str) -> Result {
    let csr = &*by_name(name)?;
    let timed = iterations(Method::Cg, csr, &Matrix::new(&bench.device, csr)?)?;
    timed.check?;
    bench.ask_about(csr, &["plain cg"])?;
    speed(bench, "plain cg", 1e-6 * timed.microseconds, &format!("`{name}` CG iteration"), 2.0);
    Ok(())
}

fn multigrid(bench: &mut Bench<'_>, name: &str) -> Result {
    let csr = &*by_name(name)?;
    let round = middle_round(&bench.device, csr, 1)?;
    if !round.is_correct() {
        return Err(round.report.to_string().into());
    }
    bench.ask_about(csr, &["set-up and solve"])?;
    let title = format!("`{name}` multigrid set-up and solve");
    speed(bench, "set-up and solve", 1e-3 * (round.setup + round.solve), &title, 2.0);
    Ok(())
}
