//! The V-cycle and the K-cycle.

use std::mem::swap;

use super::across::Gathered;
use super::bottom::Bottom;
use super::level::Level;
use super::scaling::Scaling;
use super::sweep::Sweeper;
use super::{Cycle, Options};
use crate::kernels::amg::cycle::{
    Accelerate, AccelerateArgs, Dots, DotsArgs, Enter, EnterArgs, Leave, LeaveArgs, Measure,
    MeasureArgs, StartPower, StartPowerArgs,
};
use crate::ranks::Ranks;
use crate::{Buffer, Device, MAX_STRIDED_GROUPS, Readable, Real, Result, Writable};

/// The steps of the power method, and what makes up for its estimates being low.
const POWER_STEPS: usize = 8;
const POWER_MARGIN: f64 = 1.05;
/// A K-cycle doubles the visits of a level only if they then cost at most this much of the finest's,
/// and does so on at most this many levels.
const MOST_VISITED: f64 = 0.75;
const MOST_ACCELERATED: usize = 4;

/// What a level needs for two steps of conjugate gradients.
struct Directions<H: Real> {
    first: Buffer<H>,
    image: Buffer<H>,
    sums: Buffer<H>,
    kernel: Accelerate<H>,
}

pub(super) struct Cycler<T: Real, H: Real> {
    pub bottom: Option<Bottom<T, H>>,
    /// Those that share the levels, and what they have for a bottom.
    pub ranks: Ranks,
    pub gathered: Option<Gathered<T>>,
    /// For each level, whether it is accelerated.
    directions: Vec<Option<Directions<H>>>,
    pub sweeper: Sweeper<H>,
    unit: Buffer<T>,
    workspace: Buffer<u64>,
    measure: Measure<T>,
    enter: Enter<T, H>,
    leave: Leave<T, H>,
    dots: Dots<H>,
}

impl<T: Real, H: Real> Cycler<T, H> {
    pub fn new(device: &Device, rows: usize, options: &Options) -> Result<Self> {
        Ok(Self {
            bottom: None,
            ranks: Ranks::single(),
            gathered: None,
            directions: Vec::new(),
            sweeper: Sweeper::new(device, options)?,
            unit: device.zeros(1)?,
            workspace: device.zeros(1 + 3 * rows.div_ceil(256).min(MAX_STRIDED_GROUPS))?,
            measure: Measure::load(device)?,
            enter: Enter::load(device)?,
            leave: Leave::load(device)?,
            dots: Dots::load(device)?,
        })
    }

    /// Chooses the levels that the cycle visits twice, given the entries of each.
    pub fn plan(&mut self, levels: &[Level<H>], entries: Vec<usize>, cycle: Cycle) -> Result<()> {
        let (finest, mut doublings) = (entries[0] as f64, 0);
        for (depth, level) in levels.iter().enumerate() {
            let cost = f64::from(2 << doublings) * entries[depth] as f64;
            let pays = cost <= MOST_VISITED * finest && doublings < MOST_ACCELERATED;
            let chosen = cycle == Cycle::K && depth > 0 && level.transfer.is_some() && pays;
            let (device, rows) = (level.device(), level.rows());
            let directions = || -> Result<_> {
                let (first, image) = (device.zeros(rows)?, device.zeros(rows)?);
                Ok(Directions {
                    first,
                    image,
                    sums: device.zeros(6)?,
                    kernel: Accelerate::load(device)?,
                })
            };
            self.directions.push(chosen.then(directions).transpose()?);
            doublings += usize::from(chosen);
        }
        Ok(())
    }

    /// Estimates the spectral radius of inv(D) A on a level that has just been filled. It is `None` if
    /// the powers overflow.
    pub fn spectral_radius(&mut self, level: &mut Level<H>) -> Result<Option<f64>> {
        let device = &level.device().clone();
        let Level { matrix, b: image, x: roots, .. } = level;
        // SAFETY: each is written whole before it is read.
        let blank = || unsafe { device.uninitialized(roots.len()) };
        let (mut from, mut to, weights) = (blank()?, blank()?, &mut blank()?);
        let mut sums = device.zeros::<H>(6)?;
        StartPower::load(device)?.launch(StartPowerArgs { roots, start: &mut from, weights })?;
        for left in (0..POWER_STEPS).rev() {
            // With image = A from and to = inv(D) image, to . image is the square of a norm of `to`.
            self.sweeper.multiply(matrix, &from, image, Some((H::ONE, weights, &mut to)))?;
            if left < 2 {
                self.dots(&to, [image; 3], &mut sums.slice_mut(3 * left..3 * left + 3)?)?;
            }
            swap(&mut from, &mut to);
        }
        let sums = sums.to_vec()?;
        let radius = POWER_MARGIN * (sums[0].to_f64() / sums[3].to_f64()).sqrt();
        // The mean of the eigenvalues is 1.
        Ok(radius.is_finite().then(|| radius.max(1.0)))
    }

    /// Queues z = M r, where M approximates the inverse of the matrix.
    pub fn apply(
        &mut self,
        levels: &mut [Level<H>],
        scaling: &Scaling<T>,
        r: &dyn Readable<T>,
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        let (exponents, factor) = (&scaling.exponents, &scaling.device_factor);
        let (unit, workspace) = (&mut self.unit, &mut self.workspace);
        self.measure.launch(MeasureArgs { r, exponents, unit, workspace })?;
        if exponents.is_empty() {
            unit.fill(T::ZERO)?;
        }
        combine(&self.ranks, unit, |a, b| if a < b { b } else { a })?;
        let (Level { weights, b, x, .. }, gain) = (&mut levels[0], self.sweeper.first_gain());
        self.enter.launch(EnterArgs { r, exponents, unit, gain, weights, b, x })?;
        self.cycle(levels, 0)?;
        self.leave.launch(LeaveArgs { x: &levels[0].x, exponents, unit: &self.unit, factor, z })
    }

    /// Takes the level's `x` from its first smoothing step to an approximate solution.
    fn cycle(&mut self, levels: &mut [Level<H>], depth: usize) -> Result<()> {
        let level = &mut levels[depth];
        if let (None, Some(bottom)) = (&level.transfer, &self.bottom) {
            return bottom.solve(&level.b, &mut level.x);
        }
        if let (None, Some(gathered)) = (&level.transfer, &mut self.gathered) {
            return gathered.solve(&level.b, &mut level.x);
        }
        self.sweeper.smooth(level, true)?;
        if level.transfer.is_some() {
            self.sweeper.residual(level)?;
        }
        if let [Level { transfer: Some(transfer), y, .. }, coarse, ..] = &mut levels[depth..] {
            let first_step = (self.sweeper.first_gain(), &coarse.weights, &mut coarse.x);
            self.sweeper.multiply(&mut transfer.restrictor, y, &mut coarse.b, Some(first_step))?;
            self.cycle(levels, depth + 1)?;
            if let Some(mut directions) = self.directions[depth + 1].take() {
                let outcome = self.accelerate(levels, depth + 1, &mut directions);
                self.directions[depth + 1] = Some(directions);
                outcome?;
            }
        }
        if let [Level { transfer: Some(transfer), x, .. }, coarse, ..] = &mut levels[depth..] {
            self.sweeper.add(&mut transfer.prolongator, &coarse.x, x)?;
        }
        self.sweeper.smooth(&mut levels[depth], false)
    }

    /// Follows one cycle on a level with a second, and takes the best combination of the two.
    fn accelerate(
        &mut self,
        levels: &mut [Level<H>],
        depth: usize,
        Directions { first, image, sums, kernel }: &mut Directions<H>,
    ) -> Result<()> {
        let gain = self.sweeper.first_gain();
        swap(first, &mut levels[depth].x);
        for finishes in 0..2 {
            let Level { matrix, weights, b, x, y, .. } = &mut levels[depth];
            if finishes == 0 {
                self.sweeper.multiply(matrix, first, image, None)?;
                self.dots(first, [image, b, b], &mut sums.slice_mut(..3)?)?;
            } else {
                self.sweeper.multiply(matrix, x, y, None)?;
                self.dots(x, [y, b, image], &mut sums.slice_mut(3..)?)?;
            }
            combine(
                &self.ranks,
                &mut sums.slice_mut(3 * finishes as usize..3 * finishes as usize + 3)?,
                H::add,
            )?;
            kernel.launch(AccelerateArgs {
                finishes,
                sums,
                c: first,
                image,
                gain,
                weights,
                b,
                x,
            })?;
            if finishes == 0 {
                self.cycle(levels, depth)?;
            }
        }
        Ok(())
    }

    fn dots(
        &mut self,
        x: &Buffer<H>,
        y: [&Buffer<H>; 3],
        result: &mut dyn Writable<H>,
    ) -> Result<()> {
        let y = &y.map(|y| y as &dyn Readable<H>);
        self.dots.launch(DotsArgs { x, y, result, workspace: &mut self.workspace })
    }
}

/// Combines a few values on the device with those of the other ranks, if there are any.
fn combine<E: Real>(ranks: &Ranks, values: &mut dyn Writable<E>, how: fn(E, E) -> E) -> Result<()> {
    if ranks.size() == 1 {
        return Ok(());
    }
    let mut own = values.view().to_vec()?;
    ranks.reduce(&mut own, how)?;
    values.view_mut().write(&own)
}
