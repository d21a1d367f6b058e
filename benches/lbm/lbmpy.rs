//! The CPU beside lbmpy, which the Python in `LBMPY_PYTHON` must have.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use kernelsmith::lbm::Collision::Bgk;
use kernelsmith::lbm::Lattice::{D2Q9, D3Q19, D3Q27};
use kernelsmith::lbm::Setup;
use kernelsmith::lbm::Storage::{F32, F64};
use kernelsmith::{Device, Error, Result};

use crate::support::Table;
use crate::{copy_ceiling, cube, mlups, seconds};

const SCRIPT: &str = "benches/peers/lbmpy_steps.py";

/// A process that generates its kernel, and then waits to be timed.
struct Peer(Child);

impl Peer {
    fn start(device: &Device, setup: &Setup, pattern: &str) -> Result<Self> {
        let mut command = python();
        command.args([
            SCRIPT,
            pattern,
            setup.lattice.name(),
            setup.storage.name(),
            &setup.size[0].to_string(),
        ]);
        command.env("OMP_NUM_THREADS", device.info().compute_units.to_string());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map(Self).map_err(|_| failed())
    }

    fn mlups(&mut self, seconds: f64) -> Result<f64> {
        let mut ask = || {
            let mut line = String::new();
            writeln!(self.0.stdin.as_mut()?, "{seconds}").ok()?;
            BufReader::new(self.0.stdout.as_mut()?).read_line(&mut line).ok()?;
            line.trim().parse().ok()
        };
        ask().ok_or_else(failed)
    }
}

fn python() -> Command {
    Command::new(std::env::var("LBMPY_PYTHON").unwrap_or_else(|_| "python3".to_owned()))
}

fn failed() -> Error {
    Error::Invalid(format!("{SCRIPT} failed; it needs `pip install lbmpy py-cpuinfo`"))
}

pub fn compare(device: &Device) -> Result<()> {
    // The first import compiles a module, and several at once spoil it.
    python().args(["-c", "import lbmpy"]).status().map_err(|_| failed())?;
    let mut cases = Vec::new();
    for (lattice, q, storage) in
        [(D3Q19, 19, F32), (D3Q19, 19, F64), (D2Q9, 9, F32), (D3Q27, 27, F32)]
    {
        let setup = cube(lattice, storage, Bgk);
        let peers = [Peer::start(device, &setup, "aa")?, Peer::start(device, &setup, "pull")?];
        cases.push((setup, 2 * q * storage.bytes(), peers));
    }
    // No timing starts while a peer still compiles.
    for peer in cases.iter_mut().flat_map(|case| &mut case.2) {
        peer.mlups(0.0)?;
    }
    let ceiling = copy_ceiling(device)?;
    let title = format!("BGK, million updates a second; a copy moves {:.0} GB/s", ceiling / 1e9);
    let table =
        Table::new(&title, &["Case", "kernelsmith", "of a copy", "lbmpy, aa", "lbmpy, pull"]);
    for (setup, bytes, [mut aa, mut pull]) in cases {
        let name = format!("{} {}", setup.lattice, setup.storage);
        let rates = [mlups(device, setup)?, aa.mlups(seconds())?, pull.mlups(seconds())?];
        let share = format!("{:.0}%", 1e8 * rates[0] * bytes as f64 / ceiling);
        let [own, aa, pull] = rates.map(|rate| format!("{rate:.0}"));
        table.row(&[name, own, share, aa, pull]);
    }
    Ok(())
}
