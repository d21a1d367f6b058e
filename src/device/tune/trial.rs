//! Running candidates on copies of the caller's buffers, and comparing their results.

use std::sync::Arc;
use std::time::Duration;

use super::super::arguments::{Entry, Operand};
use super::super::definition::Access;
use super::super::plan::{Argument, Layout, Passing};
use super::super::region::{Allocation, Region};
use super::super::{Arguments, Kernel};
use super::Candidate;
use crate::Result;
use crate::pages::zeroed;
use crate::scalar::{Class, Number};

/// A candidate is timed at least this often,
const LEAST_RUNS: usize = 3;
/// and then until it has had this many runs,
const MOST_RUNS: usize = 25;
/// or this much time.
const BUDGET: Duration = Duration::from_millis(20);

/// The caller's arguments, with a copy of each buffer that the kernel writes.
pub(super) struct Trial<'a, 'b> {
    arguments: &'b Arguments<'a>,
    /// The entry's index, the caller's buffer, and the copy.
    copies: Vec<(usize, Region<'a>, Arc<Allocation>)>,
    /// What the first candidate left in each copy.
    expected: Vec<Vec<u8>>,
    first: Candidate,
}

impl<'a, 'b> Trial<'a, 'b> {
    /// Runs the kernel that the others must agree with, and gives its time too.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub unsafe fn new(kernel: &Kernel, arguments: &'b Arguments<'a>) -> Result<(Self, Duration)> {
        kernel.check(arguments)?;
        let mut trial = Self {
            arguments,
            copies: Vec::new(),
            expected: Vec::new(),
            first: kernel.as_candidate(),
        };
        for (index, entry) in arguments.entries.iter().enumerate() {
            if let Entry::Buffer(Operand { region, writable: true, .. }) = *entry {
                trial.copies.push((
                    index,
                    region,
                    Allocation::new(kernel.device(), region.bytes, 1)?,
                ));
            }
        }
        // SAFETY: the caller's promise.
        let time = unsafe { trial.measure(kernel) }?;
        trial.expected =
            trial.copies.iter().map(|(_, _, copy)| download(copy)).collect::<Result<_>>()?;
        Ok((trial, time))
    }

    /// Another candidate's time, or why it cannot take these arguments. Wrong results are an error.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub unsafe fn time(
        &mut self,
        kernel: &Kernel,
        candidate: Candidate,
    ) -> Result<Result<Duration, String>> {
        if let Err(refusal) = kernel.check(self.arguments) {
            return Ok(Err(refusal.to_string()));
        }
        // SAFETY: the caller's promise.
        let time = unsafe { self.measure(kernel) }?;
        let written = kernel.buffers(self.arguments).filter(|(_, operand)| operand.writable);
        for (((argument, _), (_, _, copy)), expected) in
            written.zip(&self.copies).zip(&self.expected)
        {
            let Argument { name, layout, passing } = argument;
            if matches!(passing, Passing::Buffer { access: Access::Scratch, .. }) {
                continue;
            }
            if let Some(index) = first_difference(*layout, &download(copy)?, expected) {
                let problem = format!(
                    "the candidates {} and {candidate} disagree at element {index}",
                    self.first
                );
                return Err(kernel.definition().argument_error(name, problem));
            }
        }
        Ok(Ok(time))
    }

    /// The least time of several runs. Each starts from the caller's data: a kernel that is not `safe`
    /// may not be able to run on its own results.
    unsafe fn measure(&self, kernel: &Kernel) -> Result<Duration> {
        let mut list = Arguments { entries: self.arguments.entries.clone() };
        for (index, _, copy) in &self.copies {
            if let Entry::Buffer(operand) = &mut list.entries[*index] {
                operand.region = Region::whole(copy);
            }
        }
        let mut times: Vec<Duration> = Vec::new();
        // The first run also pays for whatever the driver puts off until then.
        while times.len() < LEAST_RUNS
            || (times.len() < MOST_RUNS && times[1..].iter().sum::<Duration>() < BUDGET)
        {
            self.copies
                .iter()
                .try_for_each(|(_, original, copy)| Region::whole(copy).copy_from(*original))?;
            // SAFETY: these are the caller's arguments, or exact copies.
            times.push(kernel.device().time(|| unsafe { kernel.launch(&list) })?);
        }
        Ok(times.into_iter().min().unwrap_or_default())
    }
}

fn download(copy: &Arc<Allocation>) -> Result<Vec<u8>> {
    let mut bytes = zeroed(copy.bytes)?;
    Region::whole(copy).read(&mut bytes)?;
    Ok(bytes)
}

/// The first element that differs. Floating-point values may differ by rounding: by the square root
/// of their precision, relative to the largest of them, since sums in another order cancel otherwise.
fn first_difference(layout: Layout, actual: &[u8], expected: &[u8]) -> Option<usize> {
    if actual == expected {
        return None;
    }
    let float = layout.scalar.filter(|scalar| scalar.class == Class::Float);
    let size = float.map_or(1, |scalar| scalar.bytes);
    let value = |bytes: &[u8]| match layout.number(bytes) {
        Some(Number::Float(value)) => value,
        _ => f64::from(bytes[0]),
    };
    let precision = match size {
        1 => 0.0,
        2 => half::f16::EPSILON.into(),
        4 => f32::EPSILON.into(),
        _ => f64::EPSILON,
    };
    let largest = expected
        .chunks_exact(size)
        .map(value)
        .filter(|value| value.is_finite())
        .fold(0.0, |largest, value| value.abs().max(largest));
    let agree = |(a, b): (f64, f64)| {
        a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= precision.sqrt() * largest
    };
    let mut pairs =
        actual.chunks_exact(size).map(value).zip(expected.chunks_exact(size).map(value));
    pairs.position(|pair| !agree(pair)).map(|lane| lane * size / layout.bytes)
}
