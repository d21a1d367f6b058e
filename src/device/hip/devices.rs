//! Lists the GPUs of both vendors, without making a context.

use std::ffi::{CStr, c_int};

use super::api::{Api, Attribute, call};
use super::compiler::Compiler;
use super::library::Vendor;
use crate::device::{BackendKind, DeviceInfo};
use crate::{Error, Result};

/// A GPU that kernels can be compiled for.
pub(super) struct Found {
    pub api: &'static Api,
    pub device: c_int,
    pub info: DeviceInfo,
}

/// NVIDIA's GPUs and then AMD's. If there is none, the error says why for each vendor.
pub(super) fn find() -> Result<Vec<Found>> {
    let (mut found, mut reasons) = (Vec::new(), Vec::new());
    for (vendor, name) in [(Vendor::Nvidia, "NVIDIA"), (Vendor::Amd, "AMD")] {
        let before = found.len();
        match add(vendor, &mut found) {
            Err(reason) => reasons.push(format!("{name}: {reason}")),
            Ok(()) if found.len() == before => {
                reasons.push(format!("{name}: the driver finds no GPU"))
            }
            Ok(()) => {}
        }
    }
    if found.is_empty() { Err(Error::NoDevice(reasons.join("; "))) } else { Ok(found) }
}

fn add(vendor: Vendor, found: &mut Vec<Found>) -> Result<()> {
    let missing = |reason: &str| Error::NoDevice(reason.into());
    // Loading AMD's runtime is slow, and on Linux it is of no use without its kernel driver.
    let has_node =
        || ["/dev/kfd", "/dev/dxg"].iter().any(|node| std::path::Path::new(node).exists());
    if vendor == Vendor::Amd && cfg!(target_os = "linux") && !has_node() {
        return Err(missing("the amdgpu driver (/dev/kfd) is not there"));
    }
    let api = Api::get(vendor).map_err(missing)?;
    let (mut count, mut device, mut refusal) = (0, 0, None);
    // SAFETY: the calls write one integer at most.
    unsafe { call!(api, init(0)).and_then(|()| call!(api, device_count(&mut count))) }?;
    for ordinal in 0..count {
        let compiler = Compiler::get(vendor).map_err(missing)?;
        // SAFETY: the call writes one integer.
        unsafe { call!(api, device(&mut device, ordinal)) }?;
        let info = describe(api, device, found.len())?;
        if vendor == Vendor::Nvidia && compiler.architecture(capability(api, device)?).is_none() {
            refusal = Some(missing(&format!(
                "NVRTC {} is too new for the {}",
                compiler.version.0, info.name
            )));
        } else {
            found.push(Found { api, device, info });
        }
    }
    refusal.map_or(Ok(()), Err)
}

/// The compute capability, such as 90.
pub(super) fn capability(api: &Api, device: c_int) -> Result<c_int> {
    Ok((10 * api.attribute(device, Attribute::MAJOR)? + api.attribute(device, Attribute::MINOR)?)
        as c_int)
}

fn describe(api: &Api, device: c_int, index: usize) -> Result<DeviceInfo> {
    let (mut name, mut memory) = ([0u8; 256], 0);
    // SAFETY: the name has room for the given length and a NUL.
    unsafe {
        call!(api, device_name(name.as_mut_ptr().cast(), 255, device))?;
        call!(api, device_memory(&mut memory, device))?;
    }
    let get = |attribute| api.attribute(device, attribute);
    let get_each = |[x, y, z]: [Attribute; 3]| Ok::<_, Error>([get(x)?, get(y)?, get(z)?]);
    let (major, minor) = api.version()?;
    Ok(DeviceInfo {
        backend: BackendKind::Hip,
        index,
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        driver: format!(
            "{} {major}.{minor}",
            if api.vendor == Vendor::Nvidia { "CUDA" } else { "HIP" }
        ),
        gpu: true,
        f64: true,
        atomics64: true,
        avx512: false,
        compute_units: get(Attribute::UNITS)?,
        memory: memory as u64,
        max_allocation: memory as u64,
        local_memory: get(Attribute::LOCAL_MEMORY)?,
        max_group_size: get(Attribute::GROUP_SIZE)?,
        max_group: get_each(Attribute::GROUP)?,
        max_groups: get_each(Attribute::GROUPS)?,
    })
}
