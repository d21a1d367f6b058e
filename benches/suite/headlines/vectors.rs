//! Reductions on a GPU.

use kernelsmith::BackendKind;
use kernelsmith::vector::Vectors;
use rayon::prelude::*;

use super::{Target, job};
use crate::Result;
use crate::bench::{Bench, Call};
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
    let (y, short, mut results) = (x.to_buffer()?, x.slice(..10_000)?, device.zeros(4)?);
    let [sum, norm, dot, short_sum] = &mut results.parts_mut(1)?;
    let on_hip = |most| bench.by_back_end(Target::AtMost(most), Target::None);
    let rows: [(&str, Target, &str, Call<'_>); 4] = [
        ("Sum of 2^27", Target::AtMost(bench.by_back_end(352.0, 370.0)), "CUB 341", &mut || {
            vectors.sum(&x).store(sum)
        }),
        ("Two-norm of 2^27", on_hip(352.0), "cuBLAS 395", &mut || vectors.l2_norm(&x).store(norm)),
        ("Dot product of 2^27", on_hip(703.0), "cuBLAS 689", &mut || {
            vectors.dot(&x, &y).store(dot)
        }),
        ("Sum of 10,000", on_hip(4.3), "CUB 8.7", &mut || vectors.sum(&short).store(short_sum)),
    ];
    for (name, target, peer, call) in rows {
        bench.headline(format!("{name}, us"), queued_microseconds(&device, call)?, target, peer);
    }
    let to_host = bench.wall(&mut || Ok(vectors.sum(&short).get().map(drop)?))?;
    bench.headline("Sum of 10,000 to a value on the host, us", 1e6 * to_host, Target::None, "");

    let squares: f64 = numbers.par_iter().map(|it| it * it).sum();
    let expected =
        [numbers.par_iter().sum(), squares.sqrt(), squares, numbers[..10_000].iter().sum()];
    let tolerance = kernelsmith::testing::Tolerance { relative: 1e-9, absolute: 0.0 };
    Ok(kernelsmith::testing::compare(&results.to_vec()?, &expected, tolerance)?)
}
