//! Reductions on a GPU.

use kernelsmith::BackendKind;
use kernelsmith::testing::{Tolerance, compare};
use kernelsmith::vector::Vectors;
use rayon::prelude::*;

use super::{Target, job};
use crate::Result;
use crate::bench::{Bench, Call};
use crate::command::figures;
use crate::job::Job;
use crate::timed::queued_microseconds;
use crate::vector::spread;

pub fn jobs(_: BackendKind) -> Vec<Job> {
    vec![job("vector", "reductions", reductions)]
}

fn reductions(bench: &mut Bench<'_>) -> Result {
    let device = bench.device.clone();
    let numbers = spread::<f64>(if bench.is_warming() { 10_000 } else { 1 << 27 });
    let (vectors, x) = (Vectors::new(&device)?, device.upload(&numbers)?);
    let (y, mut results) = (x.to_buffer()?, device.zeros(3)?);
    let [sum, norm, dot] = &mut results.parts_mut(1)?;
    let on_hip = |most| bench.by_back_end(Target::AtMost(most), Target::None);
    let short = on_hip(4.3);
    let rows: [(&str, Target, &str, Call<'_>); 3] = [
        ("Sum", Target::AtMost(bench.by_back_end(352.0, 370.0)), "CUB 341", &mut || {
            vectors.sum(&x).store(sum)
        }),
        ("Two-norm", on_hip(352.0), "cuBLAS 395", &mut || vectors.l2_norm(&x).store(norm)),
        ("Dot product", on_hip(703.0), "cuBLAS 689", &mut || vectors.dot(&x, &y).store(dot)),
    ];
    for (name, target, peer, call) in rows {
        bench.headline(
            format!("{name} of 2^27, us"),
            queued_microseconds(&device, call)?,
            target,
            peer,
        );
    }
    let squares: f64 = numbers.par_iter().map(|it| it * it).sum();
    let expected = [numbers.par_iter().sum(), squares.sqrt(), squares];
    compare(&results.to_vec()?, &expected, Tolerance { relative: 1e-9, absolute: 0.0 })?;

    let [queued, to_host] =
        figures(bench, &["sum", "--len", "10000"], ["microseconds", "microseconds_to_host"])?;
    bench.headline("Sum of 10,000, us", queued, short, "CUB 8.7");
    bench.headline("Sum of 10,000 to a value on the host, us", to_host, Target::None, "");
    Ok(())
}
