//! Options that several subcommands share.

#![cfg_attr(not(feature = "vector"), allow(dead_code))]

use kernelsmith::ranks::Ranks;
use kernelsmith::{Device, Result};

/// The `--device` option.
#[derive(clap::Args)]
pub struct DeviceOption {
    /// `host`, `opencl`, `hip`, or the like of `opencl:1` [default: KERNELSMITH_DEVICE, else the best]
    #[arg(long, global = true)]
    device: Option<String>,
}

impl DeviceOption {
    pub fn open(&self) -> Result<Device> {
        self.open_on(&Ranks::single())
    }

    /// This rank's device.
    pub fn open_on(&self, ranks: &Ranks) -> Result<Device> {
        ranks.device(self.device.as_deref())
    }
}
