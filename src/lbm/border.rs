//! The halos that other ranks own.
//!
//! A pass takes the layers beside each border first. What the neighbour needs of them then travels while
//! the interior computes: over the bus on a second queue, through MPI, and over the bus again.

use std::ops::Range;

use super::array::Untyped;
use super::kernels::Case;
use super::shape::Shape;
use super::slab::{Moment, Slab};
use super::{Simulation, Storage};
use crate::device::{Arguments, Courier, Kernel};
use crate::kernels::lbm::halo::Carry;
use crate::ranks::Ranks;
use crate::{Buffer, Result};

/// The borders of one rank: none, one or two.
pub(super) struct Borders {
    kernel: Kernel,
    courier: Courier,
    /// The lower one comes first.
    sides: Vec<Side>,
}

struct Side {
    peer: usize,
    /// 0 for the lower end of the rank's layers, and 1 for the upper.
    end: usize,
    /// The slab at that end.
    slab: usize,
    /// Where the planes that arrive start, and those that leave; each before even and odd steps.
    starts: [[Buffer<i64>; 2]; 2],
    message: Buffer<u16>,
    /// That message on the host, as it arrives and as it leaves.
    copies: [Vec<u16>; 2],
}

impl Borders {
    /// `None` for one rank. A pass of populations also updates the nearest layer of a halo, which then lacks
    /// only what came from further out. Unless `whole`, nothing else of that layer travels.
    pub fn new(ranks: &Ranks, case: &Case, whole: bool) -> Result<Option<Self>> {
        if ranks.size() == 1 {
            return Ok(None);
        }
        let Case { device, table, plan, setup, .. } = case;
        let mut sides = Vec::new();
        for (end, slab) in [0, plan.slabs() - 1].into_iter().enumerate() {
            let (shape, outward) = (&plan.shapes[slab], [-1, 1][end]);
            let (inner, depth) = (shape.inner(), shape.halo[end]);
            if depth == 0 {
                continue;
            }
            // The first layer beyond the border, and the first within.
            let beside =
                [[inner.start.wrapping_sub(1), inner.start], [inner.end, inner.end - 1]][end];
            let starts = |leaves: bool, odd: bool| {
                let heading = if leaves { outward } else { -outward };
                let mut starts = Vec::new();
                for distance in 0..depth as isize {
                    let layer =
                        beside[usize::from(leaves)].wrapping_add_signed(-heading * distance);
                    let needed = |&(field, _): &(usize, i64)| {
                        whole
                            || plan.moments
                            || distance > 0
                            || table.velocities[field][2] == heading as i32
                    };
                    let planes = shape.planes(table, odd, layer).into_iter().enumerate();
                    starts.extend(planes.filter(needed).map(|plane| plane.1));
                }
                device.upload(&starts)
            };
            let starts = [
                [starts(false, false)?, starts(false, true)?],
                [starts(true, false)?, starts(true, true)?],
            ];
            let [width, height] = shape.plane_size();
            let len = starts[0][0].len() * width * height * setup.storage.bytes() / 2;
            let peer = (ranks.rank() + ranks.size()).wrapping_add_signed(outward) % ranks.size();
            let (message, copies) = (device.zeros(len)?, [vec![0; len], vec![0; len]]);
            sides.push(Side { peer, end, slab, starts, message, copies });
        }
        let bits = match setup.storage {
            Storage::F16 => "u16",
            Storage::F32 => "u32",
            Storage::F64 => "u64",
        };
        let kernel = Kernel::load(device, Carry::<u32>::DEFINITION, &[bits], &Arguments::new())?;
        Ok(Some(Self { kernel, courier: Courier::new(device)?, sides }))
    }

    /// The layers of a slab that complete what leaves it, below and above, and between them the rest.
    fn split(&self, case: &Case, index: usize, slab: &Slab) -> [Range<usize>; 3] {
        let (all, Shape { halo, .. }, inner) =
            (slab.updated(case), &slab.shape, slab.shape.inner());
        // A layer's state also comes from the next.
        let margin = [inner.start - all.start, all.end - inner.end];
        let [lower, upper] = [0, 1].map(|end| {
            let is_border = self.sides.iter().any(|side| (side.slab, side.end) == (index, end));
            usize::from(is_border) * (halo[end] + 2 * margin[end])
        });
        if lower + upper >= all.len() {
            return [all, 0..0, 0..0];
        }
        let interior = all.start + lower..all.end - upper;
        [all.start..interior.start, interior.end..all.end, interior]
    }

    /// Sends the outermost layers, and renews the halos. `work` runs while the messages travel.
    fn exchange(
        &mut self,
        ranks: &Ranks,
        case: &Case,
        slabs: &mut [Slab],
        moment: Moment,
        work: impl Fn(&mut [Slab]) -> Result<()>,
    ) -> Result<()> {
        let Self { kernel, courier, sides } = self;
        sides.iter_mut().try_for_each(|side| side.carry(kernel, case, slabs, moment, true))?;
        case.device.synchronize()?;
        if courier.is_apart() {
            work(slabs).and_then(|()| courier.start_device())?;
        }
        let (mut sends, mut receives) = (Vec::new(), Vec::new());
        for Side { peer, message, copies: [arriving, leaving], .. } in sides.iter_mut() {
            // SAFETY: the message is packed, and `work` cannot reach it.
            unsafe { courier.read(message, leaving)? };
            sends.push((*peer, &leaving[..]));
            // Where one rank is both neighbours, what it sends downwards comes first, and from above.
            receives.insert(0, (*peer, &mut arriving[..]));
        }
        let meanwhile = || if courier.is_apart() { Ok(()) } else { work(slabs) };
        ranks.exchange_while(&sends, &mut receives, meanwhile)?;
        sides.iter_mut().try_for_each(|side| {
            // SAFETY: as above.
            unsafe { courier.write(&mut side.message, &side.copies[0])? };
            side.carry(kernel, case, slabs, moment, false)
        })
    }
}

impl Side {
    /// Packs the message that leaves, or unpacks the one that arrived.
    fn carry(
        &mut self,
        kernel: &Kernel,
        case: &Case,
        slabs: &mut [Slab],
        moment: Moment,
        leaves: bool,
    ) -> Result<()> {
        let slab = &mut slabs[self.slab];
        let ([width, height], [along, across, _]) = (slab.shape.plane_size(), slab.shape.stride);
        let strides = [along as i64, across as i64];
        let lanes = if case.device.info().gpu { width } else { 1 };
        let counts = [width, height, lanes, leaves.into()].map(|count| count as u32);
        let mut list = Arguments::new();
        list.write_array(slab.grid_mut(moment.ahead)).write(&mut self.message);
        list.read(&self.starts[usize::from(leaves)][moment.step as usize & 1]);
        strides.iter().fold(&mut list, Arguments::value).counts(&counts);
        // SAFETY: the slab's shape gave the planes, and the message was sized for them.
        unsafe { kernel.launch(&list) }
    }
}

impl Simulation {
    /// Takes the steps since the last whole pass. If they make a `whole` one, the ranks renew their halos.
    pub(super) fn pass(&mut self, whole: bool) -> Result<()> {
        let Self { ranks, case, slabs, borders, committed, step, .. } = self;
        let steps = (*step - *committed) as usize;
        let Some(borders) = borders.as_mut().filter(|_| whole) else {
            let pass = |slab: &mut Slab| slab.pass(case, *committed, steps, slab.updated(case));
            return slabs.iter_mut().try_for_each(pass);
        };
        let parts = slabs.iter().enumerate().map(|(index, slab)| borders.split(case, index, slab));
        let parts: Vec<[Range<usize>; 3]> = parts.collect();
        // Where a CPU joins steps, halos are still one layer deep. The edges take one step at a time,
        // and the interior one phase.
        let length = case.plan.steps_per_pass();
        for (leg, from) in (*committed..*step).step_by(length).enumerate() {
            let end = (from + length as u64).min(*step);
            for (slab, [lower, upper, _]) in slabs.iter_mut().zip(&parts) {
                for edge in [lower, upper].into_iter().filter(|edge| !edge.is_empty()) {
                    slab.pass(case, from, (end - from) as usize, edge.clone())?;
                }
            }
            let moment = Moment { step: end, ahead: case.plan.pattern.grids() == 2 };
            borders.exchange(ranks, case, slabs, moment, |slabs| {
                let mut interiors = slabs.iter_mut().zip(&parts).filter(|it| !it.1[2].is_empty());
                interiors.try_for_each(|(slab, [.., interior])| match steps > length {
                    true => slab.launch(case, *committed, steps, interior.clone(), leg),
                    false => slab.pass(case, *committed, steps, interior.clone()),
                })
            })?;
        }
        Ok(())
    }

    /// Fills the halos that other ranks own, when no whole pass has led to the committed state.
    pub(super) fn fetch_halos(&mut self) -> Result<()> {
        let Self { ranks, case, slabs, committed, .. } = self;
        let Some(mut borders) = Borders::new(ranks, case, true)? else { return Ok(()) };
        borders.exchange(ranks, case, slabs, Moment { step: *committed, ahead: false }, |_| Ok(()))
    }
}
