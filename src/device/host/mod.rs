//! The `host` back end.

use super::DeviceInfo;
use super::backend::Backend;
use crate::{Error, Result};

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(Vec::new())
}

pub(super) fn open(index: usize) -> Result<Box<dyn Backend>> {
    Err(Error::NoDevice(format!("there is no device host:{index}")))
}
