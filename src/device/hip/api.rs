//! The driver's calls. HIP's module API mirrors CUDA's driver API, so one table serves both.

use std::ffi::{CStr, c_char, c_int, c_uint, c_ulonglong, c_void};
use std::ptr;
use std::sync::OnceLock;

use super::bindings::{
    self as hip, hipEvent_t, hipFunction_t, hipGraph_t, hipGraphExec_t, hipModule_t, hipStream_t,
};
use super::library::{Call, Vendor, table};
use crate::{Error, Result};

/// A device address, or an opaque handle.
pub(super) type Pointer = *mut c_void;

// Both vendors give these statuses the same numbers.
pub(super) const SUCCESS: u32 = hip::hipSuccess;
pub(super) const OUT_OF_MEMORY: u32 = hip::hipErrorOutOfMemory;

table! {
    /// The calls that both vendors have.
    Calls {
        init(c_uint) = cuInit | hipInit;
        version(*mut c_int) = cuDriverGetVersion | hipRuntimeGetVersion;
        device_count(*mut c_int) = cuDeviceGetCount | hipGetDeviceCount;
        device(*mut c_int, c_int) = cuDeviceGet | hipDeviceGet;
        device_name(*mut c_char, c_int, c_int) = cuDeviceGetName | hipDeviceGetName;
        device_attribute(*mut c_int, u32, c_int) = cuDeviceGetAttribute | hipDeviceGetAttribute;
        device_memory(*mut usize, c_int) = cuDeviceTotalMem_v2 | hipDeviceTotalMem;
        current_device(*mut c_int) = cuCtxGetDevice | hipGetDevice;
        stream_create(*mut hipStream_t, c_uint) = cuStreamCreate | hipStreamCreateWithFlags;
        stream_destroy(hipStream_t) = cuStreamDestroy_v2 | hipStreamDestroy;
        stream_synchronize(hipStream_t) = cuStreamSynchronize | hipStreamSynchronize;
        memory_info(*mut usize, *mut usize) = cuMemGetInfo_v2 | hipMemGetInfo;
        address_range(*mut Pointer, *mut usize, Pointer) = cuMemGetAddressRange_v2 | hipMemGetAddressRange;
        allocate(*mut Pointer, usize) = cuMemAlloc_v2 | hipMalloc;
        free(Pointer) = cuMemFree_v2 | hipFree;
        allocate_pinned(*mut Pointer, usize, c_uint) = cuMemHostAlloc | hipHostMalloc;
        free_pinned(Pointer) = cuMemFreeHost | hipHostFree;
        upload(Pointer, Pointer, usize, hipStream_t) = cuMemcpyHtoDAsync_v2 | hipMemcpyHtoDAsync;
        download(Pointer, Pointer, usize, hipStream_t) = cuMemcpyDtoHAsync_v2 | hipMemcpyDtoHAsync;
        copy(Pointer, Pointer, usize, hipStream_t) = cuMemcpyDtoDAsync_v2 | hipMemcpyDtoDAsync;
        set_bytes(Pointer, u8, usize, hipStream_t) = cuMemsetD8Async | hipMemsetD8Async;
        module_load(*mut hipModule_t, *const c_void) = cuModuleLoadData | hipModuleLoadData;
        module_unload(hipModule_t) = cuModuleUnload | hipModuleUnload;
        function(*mut hipFunction_t, hipModule_t, *const c_char) = cuModuleGetFunction | hipModuleGetFunction;
        function_attribute(*mut c_int, u32, hipFunction_t) = cuFuncGetAttribute | hipFuncGetAttribute;
        launch(hipFunction_t, u32, u32, u32, u32, u32, u32, u32, hipStream_t, *mut Pointer, *mut Pointer)
            = cuLaunchKernel | hipModuleLaunchKernel;
        capture_begin(hipStream_t, u32) = cuStreamBeginCapture_v2 | hipStreamBeginCapture;
        capture_end(hipStream_t, *mut hipGraph_t) = cuStreamEndCapture | hipStreamEndCapture;
        graph_destroy(hipGraph_t) = cuGraphDestroy | hipGraphDestroy;
        replay_create(*mut hipGraphExec_t, hipGraph_t, c_ulonglong)
            = cuGraphInstantiateWithFlags | hipGraphInstantiateWithFlags;
        replay(hipGraphExec_t, hipStream_t) = cuGraphLaunch | hipGraphLaunch;
        replay_destroy(hipGraphExec_t) = cuGraphExecDestroy | hipGraphExecDestroy;
        event_create(*mut hipEvent_t, c_uint) = cuEventCreate | hipEventCreateWithFlags;
        event_record(hipEvent_t, hipStream_t) = cuEventRecord | hipEventRecord;
        event_synchronize(hipEvent_t) = cuEventSynchronize | hipEventSynchronize;
        event_elapsed(*mut f32, hipEvent_t, hipEvent_t) = cuEventElapsedTime | hipEventElapsedTime;
        event_destroy(hipEvent_t) = cuEventDestroy_v2 | hipEventDestroy;
    }
}

table! {
    /// The calls that only NVIDIA's driver needs.
    CudaCalls {
        error_name(u32, *mut *const c_char) = cuGetErrorName;
        error_text(u32, *mut *const c_char) = cuGetErrorString;
        context_retain(*mut Pointer, c_int) = cuDevicePrimaryCtxRetain;
        context_release(c_int) = cuDevicePrimaryCtxRelease_v2;
        context_get(*mut Pointer) = cuCtxGetCurrent;
        context_set(Pointer) = cuCtxSetCurrent;
        stream_context(hipStream_t, *mut Pointer) = cuStreamGetCtx;
        function_set(hipFunction_t, u32, c_int) = cuFuncSetAttribute;
        pool_create(*mut Pointer, *const PoolProperties) = cuMemPoolCreate;
        pool_destroy(Pointer) = cuMemPoolDestroy;
        pool_set(Pointer, u32, *mut u64) = cuMemPoolSetAttribute;
        pool_get(Pointer, u32, *mut u64) = cuMemPoolGetAttribute;
        pool_trim(Pointer, usize) = cuMemPoolTrimTo;
        pool_allocate(*mut Pointer, usize, Pointer, hipStream_t) = cuMemAllocFromPoolAsync;
        pool_free(Pointer, hipStream_t) = cuMemFreeAsync;
    }
}

table! {
    /// The calls that only AMD's runtime needs.
    AmdCalls {
        set_device(c_int) = none | hipSetDevice;
    }
}

/// `CUmemPoolProps`.
#[repr(C)]
pub(super) struct PoolProperties {
    pub allocation_type: u32,
    pub handle_types: u32,
    pub location_type: u32,
    pub device: c_int,
    pub rest: [u64; 9],
}

/// A device's attribute, as CUDA and as HIP number it.
#[derive(Clone, Copy)]
pub(super) struct Attribute(u32, u32);

impl Attribute {
    pub const GROUP_SIZE: Self = Self(1, hip::hipDeviceAttributeMaxThreadsPerBlock);
    pub const GROUP: [Self; 3] = [
        Self(2, hip::hipDeviceAttributeMaxBlockDimX),
        Self(3, hip::hipDeviceAttributeMaxBlockDimY),
        Self(4, hip::hipDeviceAttributeMaxBlockDimZ),
    ];
    pub const GROUPS: [Self; 3] = [
        Self(5, hip::hipDeviceAttributeMaxGridDimX),
        Self(6, hip::hipDeviceAttributeMaxGridDimY),
        Self(7, hip::hipDeviceAttributeMaxGridDimZ),
    ];
    pub const UNITS: Self = Self(16, hip::hipDeviceAttributeMultiprocessorCount);
    pub const MAJOR: Self = Self(75, hip::hipDeviceAttributeComputeCapabilityMajor);
    pub const MINOR: Self = Self(76, hip::hipDeviceAttributeComputeCapabilityMinor);
    /// On NVIDIA, the most that a kernel can opt in to.
    pub const LOCAL_MEMORY: Self = Self(97, hip::hipDeviceAttributeMaxSharedMemoryPerBlock);
}

/// What differs between the vendors.
pub(super) enum Extra {
    Nvidia(Box<CudaCalls>),
    Amd(AmdCalls, Call<unsafe extern "C" fn(u32) -> *const c_char>),
}

/// A vendor's driver.
pub(super) struct Api {
    pub vendor: Vendor,
    pub calls: Calls,
    pub extra: Extra,
}

/// Makes a call of a table, and turns its status into a `Result`.
macro_rules! call {
    ($api:expr, $table:ident.$call:ident($($arg:expr),* $(,)?)) => {
        $api.check($table.$call.name, ($table.$call.function)($($arg),*))
    };
    ($api:expr, $call:ident($($arg:expr),* $(,)?)) => {
        $api.check($api.calls.$call.name, ($api.calls.$call.function)($($arg),*))
    };
}
pub(super) use call;

impl Api {
    /// The vendor's driver, or what is wrong with it.
    pub fn get(vendor: Vendor) -> Result<&'static Self, &'static str> {
        static LOADED: [OnceLock<Result<Api, String>>; 2] = [const { OnceLock::new() }; 2];
        LOADED[vendor as usize].get_or_init(|| Self::load(vendor)).as_ref().map_err(String::as_str)
    }

    fn load(vendor: Vendor) -> Result<Self, String> {
        let library = vendor.driver().ok_or(match vendor {
            Vendor::Nvidia => "the CUDA driver (libcuda) is not installed",
            Vendor::Amd => "the HIP runtime (libamdhip64) is not installed",
        })?;
        let extra = match vendor {
            Vendor::Nvidia => Extra::Nvidia(CudaCalls::fill(library, vendor)?.into()),
            Vendor::Amd => {
                // SAFETY: the function takes a status and gives a static string.
                Extra::Amd(AmdCalls::fill(library, vendor)?, unsafe {
                    Call::find(library, "hipGetErrorName")
                }?)
            }
        };
        Ok(Self { vendor, calls: Calls::fill(library, vendor)?, extra })
    }

    /// NVIDIA's own calls, if this is its driver.
    pub fn cuda(&self) -> Option<&CudaCalls> {
        match &self.extra {
            Extra::Nvidia(cuda) => Some(cuda),
            Extra::Amd(..) => None,
        }
    }

    /// The driver's major and minor version.
    pub fn version(&self) -> Result<(i32, i32)> {
        let mut version = 0;
        // SAFETY: the call writes one integer.
        unsafe { call!(self, version(&mut version)) }?;
        Ok(match self.vendor {
            Vendor::Nvidia => (version / 1000, version % 1000 / 10),
            Vendor::Amd => (version / 10_000_000, version / 100_000 % 100),
        })
    }

    pub fn attribute(&self, device: c_int, Attribute(cuda, hip): Attribute) -> Result<usize> {
        let attribute = if self.vendor == Vendor::Nvidia { cuda } else { hip };
        let mut value = 0;
        // SAFETY: the call writes one integer.
        unsafe { call!(self, device_attribute(&mut value, attribute, device)) }?;
        Ok(value as u32 as usize)
    }

    #[inline]
    pub fn check(&self, call: &'static str, status: u32) -> Result<()> {
        if status == SUCCESS { Ok(()) } else { Err(self.failure(call, status)) }
    }

    #[cold]
    fn failure(&self, call: &'static str, status: u32) -> Error {
        let (mut name, mut text) = (ptr::null(), ptr::null());
        // SAFETY: these calls take any status, and give static strings or null.
        let [name, text] = unsafe {
            match &self.extra {
                Extra::Nvidia(cuda) => {
                    (cuda.error_name.function)(status, &mut name);
                    (cuda.error_text.function)(status, &mut text);
                }
                Extra::Amd(_, error_name) => name = (error_name.function)(status),
            }
            [name, text]
                .map(|string| (!string.is_null()).then(|| CStr::from_ptr(string).to_string_lossy()))
        };
        let name = name.unwrap_or_else(|| format!("error {status}").into());
        Error::Driver {
            call,
            message: text.map_or_else(|| name.to_string(), |text| format!("{name} ({text})")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_call_resolves_in_an_installed_driver() {
        for vendor in [Vendor::Nvidia, Vendor::Amd] {
            if vendor.driver().is_none() {
                eprintln!("skipped: no driver from {vendor:?}");
                continue;
            }
            let api = Api::get(vendor).unwrap();
            let message = api.check("call", OUT_OF_MEMORY).unwrap_err().to_string();
            assert!(message.to_lowercase().contains("memory"), "{message}");
        }
    }
}
