//! The products of a cycle, and the smoothers that are made of them.

use std::mem::swap;

use super::level::{Level, Sparse};
use super::{Options, Smoother};
use crate::kernels::amg::smooth::Sweep;
use crate::sparse::Product;
use crate::{Buffer, Device, Real, Result};

/// Chebyshev smoothing damps the eigenvalues from this up to their bound, 1.
const LOWEST_DAMPED: f64 = 0.15;
/// Without symmetry the eigenvalues fill a disc, where that polynomial grows. The Chebyshev polynomial
/// of a disc repeats one step, which has this gain.
const DISC_GAIN: f64 = 1.4;

/// `keep`, `back` and `gain` of x' = keep x + back x_before + gain weights (b - A x).
type Step = [f64; 3];

pub(super) struct Sweeper<H: Real> {
    smoother: Smoother,
    steps: Vec<Step>,
    no_input: Buffer<H>,
    no_output: Buffer<H>,
}

/// The arguments of a sweep beside `x` and `y`.
struct Extras<'a, H> {
    b: Option<&'a Buffer<H>>,
    weights: Option<&'a Buffer<H>>,
    z: Option<&'a mut Buffer<H>>,
    step: Step,
}

impl<H> Extras<'_, H> {
    fn of(step: Step) -> Self {
        Self { b: None, weights: None, z: None, step }
    }
}

impl<H: Real> Sweeper<H> {
    pub fn new(device: &Device, options: &Options) -> Result<Self> {
        Ok(Self {
            smoother: options.smoother,
            steps: vec![[1.0, 0.0, 1.0]; options.sweeps],
            no_input: device.zeros(0)?,
            no_output: device.zeros(0)?,
        })
    }

    /// Fits the steps to the kind of matrix.
    pub fn suit(&mut self, symmetric: bool) {
        match (self.smoother, symmetric) {
            (Smoother::Chebyshev, true) => self.steps = chebyshev(self.steps.len()),
            (Smoother::Chebyshev, false) => self.steps.fill([1.0, 0.0, DISC_GAIN]),
            (Smoother::Jacobi | Smoother::L1Jacobi, _) => {}
        }
    }

    /// The first step from zero is x = this * weights * b. Whatever writes `b` takes that step too.
    pub fn first_gain(&self) -> H {
        H::from_f64(self.steps[0][2])
    }

    /// Smooths `level.x`. If it started `from_zero`, it has had its first step.
    pub fn smooth(&mut self, level: &mut Level<H>, from_zero: bool) -> Result<()> {
        for index in usize::from(from_zero)..self.steps.len() {
            let mut step = self.steps[index];
            if from_zero && index == 1 {
                step[1] = 0.0;
            }
            let extras = Extras { b: Some(&level.b), weights: Some(&level.weights), z: None, step };
            self.launch(&mut level.matrix, &level.x, &mut level.y, extras)?;
            swap(&mut level.x, &mut level.y);
        }
        Ok(())
    }

    /// y = b - A x
    pub fn residual(&mut self, level: &mut Level<H>) -> Result<()> {
        let extras = Extras { b: Some(&level.b), ..Extras::of([0.0, 0.0, 1.0]) };
        self.launch(&mut level.matrix, &level.x, &mut level.y, extras)
    }

    /// y = A x, and with `then = (gain, weights, z)` also z = gain weights y.
    pub fn multiply(
        &mut self,
        a: &mut Sparse<H>,
        x: &Buffer<H>,
        y: &mut Buffer<H>,
        then: Option<(H, &Buffer<H>, &mut Buffer<H>)>,
    ) -> Result<()> {
        let extras = then.map_or(Extras::of([0.0, 0.0, -1.0]), |(gain, weights, z)| Extras {
            b: None,
            weights: Some(weights),
            z: Some(z),
            step: [0.0, 0.0, gain.to_f64()],
        });
        self.launch(a, x, y, extras)
    }

    /// y += A x
    pub fn add(&mut self, a: &mut Sparse<H>, x: &Buffer<H>, y: &mut Buffer<H>) -> Result<()> {
        self.launch(a, x, y, Extras::of([0.0, 1.0, -1.0]))
    }

    fn launch(
        &mut self,
        Sparse { matrix, product, border, .. }: &mut Sparse<H>,
        x: &Buffer<H>,
        y: &mut Buffer<H>,
        Extras { b, weights, z, step }: Extras<'_, H>,
    ) -> Result<()> {
        let product = match product {
            Some(product) => product,
            empty => empty.insert(Product::light(matrix, Sweep::<H>::DEFINITION)?),
        };
        let [keep, back, gain] = step.map(H::from_f64);
        let [b, weights] = [b, weights].map(|vector| vector.unwrap_or(&self.no_input));
        let z = z.unwrap_or(&mut self.no_output);
        // SAFETY: the launch checks the lengths, and only smoothing, on a square matrix, has a `keep`.
        let mut interior = || unsafe {
            product.launch(Some(&*matrix), x, |args| {
                args.write(y).read(b).read(weights).write(z);
                args.value(&keep).value(&back).value(&gain);
            })
        };
        let Some(border) = border else { return interior() };
        // SAFETY: the cycle's vectors match its matrices. A sweep is linear in the product, so what the
        // other ranks add to that can follow.
        unsafe {
            border.multiply(x, interior)?;
            if z.is_empty() {
                return border.add(-gain, Some(weights), y);
            }
            border.add(H::ONE, None, y)?;
            border.add(gain, Some(weights), z)
        }
    }
}

/// The three-term recurrence of the Chebyshev polynomial of this degree.
fn chebyshev(degree: usize) -> Vec<Step> {
    let (centre, radius) = ((1.0 + LOWEST_DAMPED) / 2.0, (1.0 - LOWEST_DAMPED) / 2.0);
    let mut ratio = radius / centre;
    let later = (1..degree).map(|_| {
        let before = ratio;
        ratio = 1.0 / (2.0 * centre / radius - before);
        [1.0 + ratio * before, -ratio * before, 2.0 * ratio / radius]
    });
    [[1.0, 0.0, 1.0 / centre]].into_iter().chain(later).collect()
}
