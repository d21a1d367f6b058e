//! The shortest programs that do the commands' work through the library. Each runs as a process of its own,
//! so that it pays for the driver's start and for loading kernels, as the command does.

use std::env;
use std::process::Command;

use kernelsmith::flow::{Case, Existing, Run};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Format, Matrix, market};
use kernelsmith::{Device, Real, amg};

use crate::Result;

pub const SWITCH: &str = "--library";

/// The process to which the words of [`run`] are added.
pub fn program() -> Result<Command> {
    let mut command = crate::command::program(&env::current_exe()?);
    command.arg(SWITCH);
    Ok(command)
}

/// If this is such a process, does its work.
pub fn run_if_asked() -> Option<Result> {
    let words: Vec<String> = env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    words.strip_prefix(&[SWITCH]).map(run)
}

fn run(words: &[&str]) -> Result {
    match *words {
        ["devices"] => drop(Device::list()),
        ["open", device] => drop(Device::open(device)?),
        ["matrix", file] => drop(market::read_matrix::<f64>(file)?),
        ["solve", file, out, device, "f32"] => solve::<f32>(file, out, device)?,
        ["solve", file, out, device, "f64"] => solve::<f64>(file, out, device)?,
        ["flow", file, out, device] => {
            Run::new(&Device::open(device)?, &Case::read(file)?, out, Existing::Overwrite)?
                .finish()?;
        }
        #[cfg(feature = "mpi")]
        ["rank", device, input] => crate::ranks::rank(device, input)?,
        _ => return Err(format!("there is no program {words:?}").into()),
    }
    Ok(())
}

fn solve<T: Real>(file: &str, out: &str, device: &str) -> Result {
    let (device, csr) = (Device::open(device)?, market::read_matrix::<T>(file)?);
    let known = (0..csr.rows() as u64).map(|row| T::from_f64(2.0 * unit_hash(row) - 1.0));
    let b = device.upload(&csr.multiply(&known.collect::<Vec<T>>())?)?;
    let (a, mut x) = (Matrix::from_csr(&device, csr, Format::Auto)?, device.zeros(b.len())?);
    let report = amg::solve_auto(&a, &b, &mut x, Default::default(), None)?.report;
    if !report.converged() {
        return Err(report.to_string().into());
    }
    Ok(market::write_vector(out, &x.to_vec()?)?)
}
