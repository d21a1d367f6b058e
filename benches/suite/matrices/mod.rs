//! The matrices, and the jobs of the three families that take them.

mod models;
mod untuned;

use std::cell::RefCell;
use std::rc::Rc;

use kernelsmith::sparse::Csr;
use kernelsmith::{DeviceInfo, Real};

pub use untuned::truss_points;

use crate::bench::Bench;
use crate::job::{Job, Size};
use crate::{Result, amg, krylov, sparse};

/// The last one is kept, as the next job often has the same.
pub fn by_name(name: &str) -> Result<Rc<Csr<f64>>> {
    thread_local! {
        static LAST: RefCell<Option<(String, Rc<Csr<f64>>)>> = const { RefCell::new(None) };
    }
    let known = LAST.take().filter(|(last, _)| last == name).map(|(_, matrix)| matrix);
    let matrix = match (known, name.split_once(':')) {
        (Some(matrix), _) => matrix,
        (_, Some(("elasticity", side))) => untuned::elasticity(side.parse()?)?.into(),
        (_, Some(("circuit", nodes))) => untuned::circuit(nodes.parse()?)?.into(),
        (_, Some(("porous", side))) => untuned::porous(side.parse()?)?.into(),
        (_, Some(("thin", side))) => untuned::thin(side.parse()?)?.into(),
        _ => models::by_name(name)?.into(),
    };
    LAST.set(Some((name.to_owned(), matrix.clone())));
    Ok(matrix)
}

pub fn is_symmetric(name: &str) -> bool {
    let others = ["circuit", "convection", "power-law", "dense-rows", "long-rows"];
    !others.iter().any(|other| name.starts_with(other))
}

/// The bytes of its three arrays.
pub fn bytes<T: Real>(a: &Csr<T>) -> usize {
    (size_of::<T>() + 4) * a.entries() + 4 * a.rows()
}

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let large = match device.gpu {
        true => ["elasticity:47", "circuit:3000017", "porous:181", "thin:1009"],
        false => ["elasticity:31", "circuit:1000003", "porous:113", "thin:601"],
    };
    let small = [
        (Size::Tiny, "elasticity:3"),
        (Size::Awkward, "elasticity:13"),
        (Size::Awkward, "circuit:20011"),
    ];
    let models = models::DEFAULT.map(|name| (Size::Extra("models"), name));
    let mut jobs = Vec::new();
    for (size, name) in small.into_iter().chain(large.map(|name| (Size::Large, name))).chain(models)
    {
        jobs.extend(families::<f64>(size, name));
        jobs.extend(families::<f32>(size, name));
    }
    jobs
}

fn families<T: Real>(size: Size, name: &'static str) -> [Job; 3] {
    type Run<T> = fn(&mut Bench<'_>, &Csr<T>) -> Result;
    let runs: [(&str, Run<T>); 3] =
        [("sparse", sparse::run), ("krylov", krylov::run), ("amg", amg::run)];
    runs.map(|(family, run)| {
        Job::new(family, size, name, T::NAME, move |bench| {
            let matrix = by_name(name)?;
            match (&*matrix as &dyn std::any::Any).downcast_ref() {
                Some(same) => run(bench, same),
                None => run(bench, &Csr::clone(&matrix).cast()),
            }
        })
    })
}
