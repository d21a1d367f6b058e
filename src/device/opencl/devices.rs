//! Lists the devices of every platform, without making a context.

use std::env;
use std::path::Path;
use std::sync::OnceLock;

use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::platform::{Platform, get_platforms};

use crate::device::common::{LLVM_CLASH, has_loaded};
use crate::device::{BackendKind, DeviceInfo};
use crate::{Error, Result};

/// The drivers that need a treatment of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Driver {
    Nvidia,
    Pocl,
    Oclgrind,
    Other,
}

/// A device that can compile OpenCL C 1.2.
#[derive(Clone)]
pub(super) struct Found {
    pub device: Device,
    pub info: DeviceInfo,
    pub driver: Driver,
    /// Whether `f32` division and square root can be correctly rounded.
    pub rounds: bool,
}

/// Every usable device. Some loaders crash if two threads make their first call at once, so the
/// list is made once.
pub(super) fn find() -> Result<&'static [Found]> {
    static FOUND: OnceLock<Result<Vec<Found>, String>> = OnceLock::new();
    FOUND.get_or_init(search).as_deref().map_err(|reason| Error::NoDevice(reason.clone()))
}

fn search() -> Result<Vec<Found>, String> {
    let has_pocl = || Path::new("/etc/OpenCL/vendors/pocl.icd").exists();
    if has_loaded(&["-linux-gnu/libamdhip64"])
        && has_pocl()
        && env::var_os("OCL_ICD_VENDORS").is_none()
    {
        return Err(format!("{LLVM_CLASH}; leave PoCL out with OCL_ICD_VENDORS"));
    }
    let platforms = match get_platforms() {
        Ok(platforms) => platforms,
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => {
            return Err("the OpenCL loader (libOpenCL) is not installed".into());
        }
        Err(error) => return Err(format!("clGetPlatformIDs failed: {error}")),
    };
    if platforms.is_empty() {
        return Err("no OpenCL driver is installed: the loader finds no platform".into());
    }
    // A broken driver must not hide the others.
    let ids = platforms
        .iter()
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let mut found: Vec<_> = ids.map(Device::new).filter(usable).flat_map(describe).collect();
    for (index, found) in found.iter_mut().enumerate() {
        found.info.index = index;
    }
    match found.is_empty() {
        true => Err("no OpenCL platform has a device with a compiler for OpenCL C 1.2".into()),
        false => Ok(found),
    }
}

fn usable(device: &Device) -> bool {
    let too_old = |version: String| {
        ["OpenCL C 1.0", "OpenCL C 1.1"].iter().any(|old| version.starts_with(old))
    };
    device.available() == Ok(true)
        && device.compiler_available() == Ok(true)
        && !device.opencl_c_version().is_ok_and(too_old)
}

/// The device's description, with index 0.
pub(super) fn describe(device: Device) -> opencl3::Result<Found> {
    let platform = Platform::new(device.platform()?).name()?;
    let driver = match platform.as_str() {
        "NVIDIA CUDA" => Driver::Nvidia,
        "Portable Computing Language" => Driver::Pocl,
        "Oclgrind" => Driver::Oclgrind,
        _ => Driver::Other,
    };
    let extensions = device.extensions()?;
    let has = |name| extensions.split_whitespace().any(|extension| extension == name);
    let sides = device.max_work_item_sizes()?;
    let info = DeviceInfo {
        backend: BackendKind::OpenCl,
        index: 0,
        name: device.name()?.trim().into(),
        driver: format!("{platform} {}", device.driver_version()?.trim()),
        // Oclgrind claims to be of every type.
        gpu: device.dev_type()? & CL_DEVICE_TYPE_GPU != 0 && driver != Driver::Oclgrind,
        f64: has("cl_khr_fp64"),
        atomics64: has("cl_khr_int64_base_atomics"),
        avx512: false,
        compute_units: device.max_compute_units()? as usize,
        memory: device.global_mem_size()?,
        max_allocation: device.max_mem_alloc_size()?,
        local_memory: device.local_mem_size()? as usize,
        max_group_size: device.max_work_group_size()?,
        max_group: std::array::from_fn(|dimension| sides.get(dimension).copied().unwrap_or(1)),
        // OpenCL states no limit, and NVIDIA's driver has CUDA's.
        max_groups: match driver {
            Driver::Nvidia => [i32::MAX as usize, 65_535, 65_535],
            _ => [u32::MAX as usize; 3],
        },
    };
    let rounds = device.single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
    Ok(Found { device, info, driver, rounds })
}
