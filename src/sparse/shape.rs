//! How the strided kernels of `kernel-specs/sparse/shape.toml` are spread over a device.
//!
//! The shape fixes the order of every sum, so it depends on the device and the size alone.

use crate::{Device, MAX_STRIDED_GROUPS, Result};

/// The work-items that a multiprocessor is given: few enough that each has the registers for many loads.
pub(super) const ITEMS_PER_UNIT: u32 = 1024;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// The work-items in a group.
    pub items: u32,
    /// The groups on a multiprocessor.
    pub resident: u32,
    /// The entries of a row that a work-item has in flight, at most 8.
    pub batch: u32,
    /// The work-items to start.
    pub work: u32,
    /// The most that are worth starting.
    pub(super) most: u32,
}

impl Shape {
    /// Groups that stream entries through local memory have this many work-items.
    pub const STREAMING_ITEMS: usize = 256;

    /// For a kernel that can use up to `useful` work-items.
    pub fn new(device: &Device, useful: usize) -> Self {
        // Small groups spread a small problem over more multiprocessors.
        let share = useful.div_ceil(device.info().compute_units);
        let items = share.clamp(128, 512).next_power_of_two() as u32;
        Self::with_items(device, useful, items, ITEMS_PER_UNIT)
    }

    /// For a kernel that can use this many such groups.
    pub fn streaming(device: &Device, groups: usize) -> Self {
        let items = Self::STREAMING_ITEMS;
        Self::with_items(device, groups * items, items as u32, ITEMS_PER_UNIT)
    }

    /// For a kernel that one group runs.
    #[cfg(feature = "krylov")]
    pub fn single(device: &Device) -> Self {
        Self::with_items(device, 1, 256, 256)
    }

    /// The work-items that the device runs at a time.
    pub fn capacity(device: &Device) -> usize {
        device.info().compute_units * ITEMS_PER_UNIT as usize
    }

    /// With groups of `items`, as far as the device allows.
    pub fn with_items(device: &Device, useful: usize, items: u32, per_unit: u32) -> Self {
        let info = device.info();
        let limit =
            info.max_group_size.min(info.max_group[0]).min(if info.gpu { 1024 } else { 64 });
        let items = items.min(1 << limit.ilog2());
        let resident = (per_unit / items).clamp(1, 16);
        let groups = (info.compute_units * resident as usize).min(MAX_STRIDED_GROUPS / 2);
        let most = if info.gpu { groups * items as usize } else { useful.clamp(1, 1 << 30) };
        Self { items, resident, batch: 8, work: useful.clamp(1, most) as u32, most: most as u32 }
    }

    /// The work-items to start where `factor` times as many are of use.
    #[cfg_attr(not(feature = "krylov"), expect(dead_code))]
    pub fn widened(self, factor: usize) -> u32 {
        (self.work as usize * factor).min(self.most as usize) as u32
    }

    /// Loads a kernel, with smaller groups if it cannot have these. `load` also gives its limit.
    pub fn fit<K>(mut self, load: impl Fn(Self) -> Result<(usize, K)>) -> Result<K> {
        loop {
            let (limit, kernel) = load(self)?;
            if self.items as usize <= limit || self.items == 1 {
                return Ok(kernel);
            }
            self.items /= 2;
        }
    }
}

/// Loads a generated launcher whose constants are a [`Shape`]'s.
macro_rules! load_shaped {
    ($launcher:ident, $constants:ident, $device:expr, $shape:expr) => {
        $shape.fit(|$crate::sparse::Shape { items, resident, batch, .. }| {
            let launcher = $launcher::load($device, $constants { items, resident, batch })?;
            Ok((launcher.kernel().max_group_size(), launcher))
        })
    };
}

pub(crate) use load_shaped;
