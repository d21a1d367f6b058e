//! Matrix Market files. Their floor is a copy of the file's bytes and the matrix's.

use std::fs;
use std::path::Path;

use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::{self, Entries, Field, Kind, Symmetry};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::{BackendKind, DeviceInfo, Real};

use crate::Result;
use crate::bench::{Bench, Work};
use crate::job::{Job, Size};
use crate::matrices::{by_name, bytes};

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    if device.backend != BackendKind::Host {
        return Vec::new();
    }
    let plain = Kind::default();
    let symmetric = Kind { symmetry: Symmetry::Symmetric, ..plain };
    let files = [
        (Size::Tiny, "elasticity:3", "mtx", plain),
        (Size::Awkward, "elasticity:13", "symmetric.mtx", symmetric),
        (Size::Awkward, "circuit:20011", "pattern.mtx", Kind { field: Field::Pattern, ..plain }),
        (Size::Awkward, "circuit:20011", "mtx.gz", plain),
        (Size::Large, "circuit:1000003", "mtx", plain),
    ];
    let mut jobs = Vec::new();
    for (size, name, ending, kind) in files {
        let input = format!("{name}.{ending}");
        jobs.push(Job::new("market", size, &input, "f64", move |bench| {
            run::<f64>(bench, name, kind)
        }));
        jobs.push(Job::new("market", size, &input, "f32", move |bench| {
            run::<f32>(bench, name, kind)
        }));
    }
    let job = |bench: &mut Bench<'_>| shuffled(bench, 4_000_037);
    jobs.push(Job::new("market", Size::Large, "shuffled:4000037.mtx", "f64", job));
    jobs
}

fn run<T: Real>(bench: &mut Bench<'_>, name: &str, kind: Kind) -> Result {
    let (folder, a) = (tempfile::tempdir()?, Csr::clone(&*by_name(name)?).cast::<T>());
    let path = &folder.path().join(bench.job().input.replace(':', "-"));
    market::write_matrix_as(path, &a, kind)?;
    let work = Work::build(fs::metadata(path)?.len() as usize + bytes(&a));
    bench.waited("write_matrix", work, || market::write_matrix_as(path, &a, kind))?;
    read::<T>(bench, path)?;

    let x = crate::vector::spread::<T>(a.rows());
    market::write_vector(path, &x)?;
    let work = Work::build(fs::metadata(path)?.len() as usize + size_of_val(&x[..]));
    bench.waited("write_vector", work, || market::write_vector(path, &x))?;
    bench.waited("read_vector", work, || market::read_vector::<T>(path))
}

/// Entries at random places, which is the worst order for making rows.
pub fn shuffled(bench: &mut Bench<'_>, entries: u64) -> Result {
    let (folder, rows) = (tempfile::tempdir()?, entries / 7);
    let path = &folder.path().join("shuffled.mtx");
    kernelsmith::file::replace(path, |file| {
        writeln!(file, "%%MatrixMarket matrix {}\n{rows} {rows} {entries}", Kind::default())?;
        (0..entries).try_for_each(|at| {
            let [i, j, value] = [0, 1, 2].map(|part| unit_hash(3 * at + part));
            let [i, j] = [i, j].map(|share| 1 + (share * rows as f64) as u64);
            writeln!(file, "{i} {j} {value:.15e}")
        })
    })?;
    read::<f64>(bench, path)
}

pub fn read<T: Real>(bench: &mut Bench<'_>, path: &Path) -> Result {
    if T::NAME == "f64" {
        bench.ask_about_file(path, &["Entries::read", "read_matrix"])?;
    }
    let size = fs::metadata(path)?.len() as usize + bytes(&market::read_matrix::<T>(path)?);
    bench.waited("Entries::read", Work::build(size), || Entries::<T>::read(path))?;
    bench.waited("read_matrix", Work::build(size), || market::read_matrix::<T>(path))
}
