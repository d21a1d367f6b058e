//! The maths functions, against plain Rust and against true OpenCL.

use std::f64::consts::PI;

use kernelsmith::testing::{Tolerance, assert_close, compare};
use kernelsmith::{BackendKind, Device, Real, Result, device_test};
use test_dialect::kernels::conformance::*;

/// Each pair of these is an input.
const VALUES: [f64; 19] = [
    0.0,
    -0.0,
    0.1,
    -0.3,
    0.499_999_97,
    0.75,
    1.0,
    -1.0,
    2.5,
    -2.5,
    3.0,
    -7.25,
    1e-20,
    27.0,
    8_388_609.0,
    -1e-3,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

fn pairs<T: Real>() -> (Vec<T>, Vec<T>) {
    VALUES.iter().flat_map(|&x| VALUES.map(|y| (T::from_f64(x), T::from_f64(y)))).unzip()
}

/// Each expression of the kernel, with its results.
fn evaluate<T: Real>(device: &Device) -> Result<Vec<(&'static str, Vec<T>)>> {
    let (xs, ys) = pairs::<T>();
    let mut out = device.zeros::<T>(100 * xs.len())?;
    Maths::<T>::load(device)?.launch(MathsArgs {
        xs: &device.upload(&xs)?,
        ys: &device.upload(&ys)?,
        out: &mut out,
    })?;
    let lines = include_str!("../../kernel-specs/conformance/maths.cl").lines();
    let expressions = lines.filter_map(|line| line.strip_prefix("OUT(")?.strip_suffix(");"));
    Ok(expressions.zip(out.to_vec()?.chunks(xs.len()).map(<[T]>::to_vec)).collect())
}

/// The expressions that Rust's library can answer.
fn reference(expression: &str) -> Option<fn(f64, f64) -> f64> {
    macro_rules! table {
        ($($name:literal => $value:expr,)*) => { match expression { $($name => Some($value),)* _ => None } };
    }
    table! {
        "acos(x)" => |x, _| x.acos(),
        "asinpi(x)" => |x, _| x.asin() / PI,
        "atan(x)" => |x, _| x.atan(),
        "cbrt(x)" => |x, _| x.cbrt(),
        "ceil(x)" => |x, _| x.ceil(),
        "cos(x)" => |x, _| x.cos(),
        "degrees(x)" => |x, _| x.to_degrees(),
        "exp(x)" => |x, _| x.exp(),
        "exp10(x)" => |x, _| 10f64.powf(x),
        "expm1(x)" => |x, _| x.exp_m1(),
        "floor(x)" => |x, _| x.floor(),
        "log(x)" => |x, _| x.ln(),
        "rint(x)" => |x, _| x.round_ties_even(),
        "round(x)" => |x, _| x.round(),
        "rsqrt(x)" => |x, _| x.sqrt().recip(),
        "sin(x)" => |x, _| x.sin(),
        "sqrt(x)" => |x, _| x.sqrt(),
        "tanh(x)" => |x, _| x.tanh(),
        "atan2(x, y)" => f64::atan2,
        "copysign(x, y)" => f64::copysign,
        "fmax(x, y)" => f64::max,
        "fmin(x, y)" => f64::min,
        "fmod(x, y)" => |x, y| x % y,
        "hypot(x, y)" => f64::hypot,
        "pow(x, y)" => f64::powf,
        "fma(x, y, x)" => |x, y| x.mul_add(y, x),
        "rootn(x, 3)" => |x, _| x.cbrt(),
    }
}

/// OpenCL allows its least exact functions 16 units in the last place.
fn assert_agree<T: Real>(results: &[(&str, Vec<T>)], expected: impl Fn(usize) -> Option<Vec<T>>) {
    let tolerance = Tolerance { relative: 20.0 * T::EPSILON, absolute: 1e-37 };
    let (xs, ys) = pairs::<T>();
    let mut wrong = Vec::new();
    for (row, (expression, values)) in results.iter().enumerate() {
        let Some(expected) = expected(row) else { continue };
        if let Some(i) =
            (0..xs.len()).find(|&i| compare(&values[i..=i], &expected[i..=i], tolerance).is_err())
        {
            wrong.push(format!(
                "{expression} of {:?} and {:?} is {:?}, not {:?}",
                xs[i], ys[i], values[i], expected[i]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

device_test! {
    fn maths<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let (results, (xs, ys)) = (evaluate::<T>(device)?, pairs::<T>());
        assert_eq!(results.iter().filter_map(|(expression, _)| reference(expression)).count(), 27);
        assert_agree(&results, |row| {
            let function = reference(results[row].0)?;
            Some(xs.iter().zip(&ys).map(|(x, y)| T::from_f64(function(x.to_f64(), y.to_f64()))).collect())
        });
        // PoCL is the judge: some built-ins of GPU drivers are less exact than the standard asks.
        let judge = Device::list().into_iter().find(|judge| judge.backend == BackendKind::OpenCl && !judge.gpu && judge.f64);
        if let Some(judge) = judge.filter(|_| device.info().backend != BackendKind::OpenCl) {
            let expected = evaluate::<T>(&Device::open(&judge.id())?)?;
            assert_agree(&results, |row| Some(expected[row].1.clone()));
        }
        Ok(())
    }

    fn native_and_half_forms(device: &Device) -> Result<()> {
        let (x, mut out) = (0.75f64, device.zeros(28)?);
        Approximate::load(device)?.launch(ApproximateArgs { x: x as f32, out: &mut out })?;
        let expected = [
            x.cos(), x.exp(), x.exp2(), 10f64.powf(x), x.ln(), x.log2(), x.log10(), x.recip(), x.sqrt().recip(), x.sin(),
            x.sqrt(), x.tan(), x / 1.5, x.powf(1.5),
        ];
        assert_close(&out.to_vec()?, &expected.repeat(2), Tolerance::relative(1e-3));
        Ok(())
    }
}
