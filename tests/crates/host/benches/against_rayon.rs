//! Sum and axpy in `f64` on `host`, beside hand-tuned rayon loops.

use std::hint::black_box;
use std::time::Instant;

use kernelsmith::{Device, Result};
use rayon::prelude::*;
use test_host::default_plain::items::{Mirror, MirrorArgs};
use test_host::default_plain::maths::{Axpy, AxpyArgs, Sum, SumArgs};

/// Compiles a loop for AVX2 as well, and takes that copy where the CPU can run it.
macro_rules! tuned {
    (fn $name:ident($($arg:ident: $ty:ty),*) -> $result:ty $body:block) => {
        fn $name($($arg: $ty),*) -> $result {
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                #[target_feature(enable = "avx2")]
                fn wide($($arg: $ty),*) -> $result $body
                // SAFETY: the CPU has AVX2.
                return unsafe { wide($($arg),*) };
            }
            $body
        }
    };
}

tuned! {
    fn sum_piece(x: &[f64]) -> f64 {
        let mut lanes = [0.0; 16];
        let (rows, rest) = x.as_chunks::<16>();
        for row in rows {
            for (lane, value) in lanes.iter_mut().zip(row) {
                *lane += value;
            }
        }
        lanes.iter().chain(rest).sum()
    }
}

tuned! {
    fn axpy_piece(a: f64, x: &[f64], y: &mut [f64]) -> () {
        for (y, x) in y.iter_mut().zip(x) {
            *y += a * x;
        }
    }
}

/// The microseconds of a call, in the fastest of 5 batches.
fn time(n: usize, mut call: impl FnMut()) -> f64 {
    let calls = ((1 << 23) / n).clamp(1, 1000);
    let mut batch = || {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        start.elapsed().as_secs_f64() * 1e6 / calls as f64
    };
    (0..5).map(|_| batch()).fold(f64::INFINITY, f64::min)
}

/// Times both in turns, and prints the best of each. Rayon tries several lengths of piece, and is
/// called from inside its pool, so that no thread must wake.
fn compare(what: &str, n: usize, mut host: impl FnMut(), mut rayon: impl FnMut(usize) + Send) {
    let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
    let pieces = [1 << 13, 1 << 16, n.div_ceil(rayon::current_num_threads()), n];
    for piece in pieces.repeat(2) {
        ours = ours.min(time(n, &mut host));
        theirs = theirs.min(rayon::scope(|_| time(n, || rayon(piece))));
    }
    println!("{what:>4} {n:>9} {ours:>10.2} {theirs:>10.2} {:>5.0}%", 100.0 * theirs / ours);
}

fn main() -> Result<()> {
    let device = Device::open("host")?;
    let (axpy, sum) = (Axpy::load(&device)?, Sum::load(&device)?);
    println!("{device}, {} threads", device.info().compute_units);
    println!("        length   host, us  rayon, us  speed");
    for n in [10_000, 100_000, 1_000_000, 1 << 25] {
        let values: Vec<f64> = (0..n).map(|i| (i % 7) as f64).collect();
        let (x, mut y) = (device.upload(&values)?, device.zeros(n)?);
        let (mut sums, mut partial) = (device.zeros(256)?, [0.0; 256]);
        let (mut ours, mut theirs) = (0.0, 0.0);
        let host = || {
            sum.launch(SumArgs { x: &x, sums: &mut sums }).unwrap();
            sums.read(&mut partial).unwrap();
            ours = partial.iter().sum();
        };
        compare("sum", n, host, |piece| {
            theirs = black_box(&values).par_chunks(piece).map(sum_piece).sum();
        });
        assert_eq!(ours, theirs);

        let mut own = vec![0.0; n];
        let host = || axpy.launch(AxpyArgs { a: 2.0, x: &x, y: &mut y }).unwrap();
        compare("axpy", n, host, |piece| {
            let pieces = own.par_chunks_mut(piece).zip(values.par_chunks(piece));
            pieces.for_each(|(y, x)| axpy_piece(black_box(2.0), x, y));
        });
        assert!(y.to_vec()? == own);
    }

    let (mirror, n) = (Mirror::load(&device)?, 1 << 18);
    let mut x = device.zeros(n)?;
    let each =
        time(1 << 21, || mirror.launch(MirrorArgs { width: 256, active: 256, x: &mut x }).unwrap());
    println!("two barriers, groups of 256: {:.1} ns a work-item", each * 1e3 / n as f64);
    Ok(())
}
