//! Other programs' times for the same operations.
//!
//! A peer takes a file and the names of operations. For each one that it knows, it prints a line with the
//! operation, its own name and its seconds, between tabs.

use std::collections::HashMap;
use std::env;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use kernelsmith::bytemuck::cast_slice;
use kernelsmith::sparse::Csr;
use kernelsmith::{BackendKind, Real};

use crate::Result;
use crate::bench::Bench;

/// Each operation's peer, and its seconds.
#[derive(Default)]
pub struct Peers(HashMap<String, (String, f64)>);

impl Peers {
    pub fn insert(&mut self, operation: &str, name: &str, seconds: f64) {
        self.0.insert(operation.to_owned(), (name.to_owned(), seconds));
    }

    pub fn get(&self, operation: &str) -> Option<(String, f64)> {
        self.0.get(operation).cloned()
    }
}

/// The interpreter that `BENCH_PYTHON` names, or else `python3`, with a script.
pub fn python(script: &str) -> Command {
    let mut command = Command::new(env::var_os("BENCH_PYTHON").unwrap_or("python3".into()));
    command.args(["-c", script]);
    command
}

/// Whether Python can import this module. If not, it says so.
pub fn python_has(module: &str) -> bool {
    let status = python(&format!("import {module}")).stderr(Stdio::null()).status();
    let found = status.is_ok_and(|status| status.success());
    if !found {
        eprintln!("note: Python has no {module}, so that peer is left out");
    }
    found
}

impl Bench<'_> {
    /// The peer for sparse matrices: SciPy beside `host`, and beside a GPU what `BENCH_CUSPARSE` names.
    fn sparse_peer(&self, operations: &[&str]) -> Option<Command> {
        static HAS_SCIPY: LazyLock<bool> = LazyLock::new(|| python_has("scipy"));
        if self.is_warming() || !operations.iter().any(|operation| self.wants(operation)) {
            None
        } else if self.device.info().gpu {
            env::var_os("BENCH_CUSPARSE").map(Command::new)
        } else {
            (self.device.info().backend == BackendKind::Host && *HAS_SCIPY)
                .then(|| python(include_str!("../peers/scipy_peer.py")))
        }
    }

    /// Has the peer time these operations on a file.
    pub fn ask_about_file(&mut self, file: &Path, operations: &[&str]) -> Result {
        let Some(mut peer) = self.sparse_peer(operations) else { return Ok(()) };
        peer.arg(file).args(operations.iter().filter(|operation| self.wants(operation)));
        for line in crate::command::output(&mut peer)?.lines() {
            let [operation, name, seconds] = line.split('\t').collect::<Vec<_>>()[..] else {
                return Err(format!("a peer says `{line}`").into());
            };
            self.peers.insert(operation, name, seconds.parse()?);
        }
        Ok(())
    }

    /// The same on a matrix, in `f64` only. Its file has three counts of 32 bits, and the three arrays.
    pub fn ask_about<T: Real>(&mut self, csr: &Csr<T>, operations: &[&str]) -> Result {
        if T::NAME != "f64" || self.sparse_peer(operations).is_none() {
            return Ok(());
        }
        let mut file = tempfile::NamedTempFile::new()?;
        let counts = [csr.rows(), csr.cols(), csr.entries()].map(|count| count as u32);
        for indices in [&counts, csr.row_start(), csr.columns()] {
            file.write_all(cast_slice(indices))?;
        }
        file.write_all(cast_slice(csr.values()))?;
        self.ask_about_file(file.path(), operations)
    }
}
