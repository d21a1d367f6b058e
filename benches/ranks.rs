//! The solvers on however many ranks `mpirun` starts. `KERNELSMITH_DEVICE` and `KERNELSMITH_THREADS`
//! choose what each runs on.
//!
//! The arguments are parts (`messages`, `product`, `cg`, `bicgstab`, `gmres`, `amg`; else all), and
//! `--problem=7:100`. With `--lopsided` the ranks after the first have one plane of the grid each, so
//! that one GPU can be timed with a neighbour that does not share it.

mod support;

use std::time::Instant;

use kernelsmith::amg::{self, Amg};
use kernelsmith::krylov::{Method, Options, Preconditioning, Solver};
use kernelsmith::ranks::{Ranks, mpi};
use kernelsmith::sparse::model::{Problem, unit_hash};
use kernelsmith::sparse::{DistributedMatrix, Format};
use kernelsmith::{Device, Result};
use support::wanted;

const ITERATIONS: usize = 30;

fn main() -> Result<()> {
    let (universe, _) =
        mpi::initialize_with_threading(mpi::Threading::Funneled).expect("MPI starts");
    let ranks = Ranks::new(&universe.world())?;
    let problem = std::env::args().find_map(|arg| Some(arg.strip_prefix("--problem=")?.to_owned()));
    ranks.together(|| {
        let bench = Bench { ranks: &ranks, device: ranks.device(None)? };
        if wanted("messages") {
            bench.messages()?;
        }
        bench.solvers(problem.as_deref().unwrap_or("7:64"))
    })
}

struct Bench<'a> {
    ranks: &'a Ranks,
    device: Device,
}

impl Bench<'_> {
    /// The median microseconds that the slowest rank takes for one of `calls`, after a round to warm up.
    fn time(&self, calls: usize, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
        let round = |_| {
            self.ranks.barrier()?;
            let start = Instant::now();
            (0..calls).try_for_each(|_| call())?;
            self.device.synchronize()?;
            self.ranks.barrier().map(|()| 1e6 * start.elapsed().as_secs_f64() / calls as f64)
        };
        Ok(support::median((0..4).map(round).collect::<Result<Vec<_>>>()?.split_off(1)))
    }

    fn print(&self, line: String) {
        if self.ranks.is_root() {
            println!("{} x {}  {line}", self.ranks.size(), self.device.info().id());
        }
    }

    /// The parts of an exchange: from the device, round a ring of the ranks, and back to the device.
    fn messages(&self) -> Result<()> {
        let (ranks, size) = (self.ranks, self.ranks.size());
        self.print(format!("global sum {:.2} us", self.time(1000, || ranks.sum(&mut [0.0; 19]))?));
        for len in [1, 10_000, 40_000, 1_000_000] {
            let (mut buffer, mut out, mut back) =
                (self.device.zeros::<f64>(len)?, vec![0.0; len], vec![0.0; len]);
            let (next, previous) = ((ranks.rank() + 1) % size, (ranks.rank() + size - 1) % size);
            let message = self.time(10, || {
                ranks.exchange(&[(next, &out[..])], &mut [(previous, &mut back[..])])
            })?;
            let copies =
                self.time(10, || buffer.read(&mut out).and_then(|()| buffer.write(&back)))?;
            self.print(format!(
                "{:>8} bytes: message {message:.1} us, to the host and back {copies:.1} us",
                8 * len
            ));
        }
        Ok(())
    }

    fn solvers(&self, name: &str) -> Result<()> {
        let (ranks, device) = (self.ranks, &self.device);
        let whole = name.parse::<Problem>()?.matrix::<f64>()?;
        let (lopsided, plane) =
            (std::env::args().any(|arg| arg == "--lopsided"), whole.row(0).0.last());
        let start = |rank: usize| match plane {
            Some(&plane) if lopsided && rank > 0 => {
                whole.rows() - (ranks.size() - rank) * plane as usize
            }
            _ => whole.rows() * rank / ranks.size(),
        };
        let [first, end] = [ranks.rank(), ranks.rank() + 1].map(start);
        let [from, to] = [first, end].map(|row| whole.row_start()[row] as usize);
        let starts: Vec<_> =
            whole.row_start()[first..=end].iter().map(|&at| at as usize - from).collect();
        let (columns, values) = (&whole.columns()[from..to], &whole.values()[from..to]);
        let a =
            DistributedMatrix::from_slices(ranks, device, &starts, columns, values, Format::Auto)?;
        drop(whole);
        let known: Vec<_> = a.own_rows().map(|row| 2.0 * unit_hash(row) - 1.0).collect();
        let (known, mut b, mut x) =
            (device.upload(&known)?, device.zeros(end - first)?, device.zeros(end - first)?);
        a.multiply(&known, &mut b)?;
        if wanted("product") {
            let product = self.time(10, || a.multiply(&known, &mut b))?;
            let alone = self.time(10, || a.interior().multiply(&known, &mut x))?;
            let bytes = 8 * a.halo_len();
            self.print(format!(
                "{name} product {product:.1} us, without the halo of {bytes} bytes {alone:.1} us"
            ));
        }
        for method in [Method::Cg, Method::Bicgstab, Method::Gmres]
            .into_iter()
            .filter(|method| wanted(method.name()))
        {
            let (preconditioning, rtol) = (Preconditioning::Jacobi, Some(0.0));
            let options = Options {
                method,
                preconditioning,
                rtol,
                max_iterations: ITERATIONS,
                ..Options::default()
            };
            let (mut solver, mut last) = (Solver::new(&a, options)?, None);
            let time = self.time(1, || {
                x.fill(0.0)?;
                solver.solve(&a, &b, &mut x).map(|report| last = Some(report))
            })?;
            let last = last.expect("it has run");
            let (each, residual) = (time / last.iterations as f64, last.residual);
            self.print(format!(
                "{name} {method} {each:.1} us an iteration, residual {residual:.6e}"
            ));
        }

        if !wanted("amg") {
            return Ok(());
        }
        let set_up = || Amg::across(&a, amg::Options::default(), &[]);
        let (mut amg, mut solver, mut iterations) =
            (set_up()?, Solver::new(&a, Options::default())?, 0);
        let start = Instant::now();
        drop(set_up()?);
        let setup = 1e3 * start.elapsed().as_secs_f64();
        let solve = self.time(1, || {
            x.fill(0.0)?;
            let report = solver.solve_with(&a, &b, &mut x, amg.hooks())?;
            assert!(report.converged(), "{report}");
            iterations = report.iterations;
            Ok(())
        })? / 1e3;
        let complexity = amg.summary().operator_complexity();
        self.print(format!("{name} amg set-up {setup:.1} ms, solve {solve:.1} ms, {iterations} iterations, complexity {complexity:.2}"));
        Ok(())
    }
}
