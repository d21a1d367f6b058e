//! Loading kernels at their first use, and choosing their group size.

use std::sync::OnceLock;

use crate::Result;
use crate::device::Kernel;

/// A launcher that is loaded when it is first needed.
pub(crate) struct Lazy<L>(OnceLock<L>);

impl<L> Default for Lazy<L> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<L> Lazy<L> {
    pub fn get(&self, load: impl FnOnce() -> Result<L>) -> Result<&L> {
        if let Some(launcher) = self.0.get() {
            return Ok(launcher);
        }
        let launcher = load()?;
        Ok(self.0.get_or_init(|| launcher))
    }
}

/// The group size for a kernel that is fastest on a GPU with `wanted` work-items. A CPU gains
/// nothing from large groups.
pub(super) fn width(kernel: &Kernel, wanted: u32) -> u32 {
    let info = kernel.device().info();
    let wanted = if info.gpu { wanted as usize } else { 64 };
    wanted.min(kernel.max_group_size()).min(info.max_group[0]) as u32
}
