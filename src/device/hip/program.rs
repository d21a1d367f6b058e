//! Loads compiled kernels and launches them.

use std::ffi::{CString, c_int};
use std::ptr;
use std::sync::Arc;

use arrayvec::ArrayVec;

use super::api::{Attribute, Pointer, call};
use super::bindings::{self as hip, hipFunction_t, hipModule_t, hipStream_t};
use super::compiler::Compiler;
use super::memory::address;
use super::stream::Stream;
use crate::device::arguments::MAX_PARAMS;
use crate::device::backend::{Grid, Param, Program};
use crate::device::{DeviceInfo, cache};
use crate::{Error, Result};

/// Compiles for one device.
pub(super) struct Loader {
    stream: Arc<Stream>,
    pub compiler: &'static Compiler,
    architecture: Option<String>,
    /// The device, driver and compiler, for the cache's key.
    target: String,
    local_memory: usize,
}

impl Loader {
    pub fn new(stream: &Arc<Stream>, info: &DeviceInfo) -> Result<Self> {
        let api = stream.api;
        let compiler =
            Compiler::get(api.vendor).map_err(|missing| Error::NoDevice(missing.into()))?;
        let capability = super::devices::capability(api, stream.device)?;
        let units = api.attribute(stream.device, Attribute::UNITS)?;
        Ok(Self {
            stream: stream.clone(),
            compiler,
            architecture: compiler.architecture(capability),
            target: format!(
                "{} {capability} {units} {} {:?}",
                info.name, info.driver, compiler.version
            ),
            local_memory: info.local_memory,
        })
    }

    /// The function `entry` of `text`, from the cache or the compiler.
    pub fn load(&self, name: &str, entry: &str, text: &str, contract: bool) -> Result<Kernel> {
        let _entered = self.stream.enter()?;
        let options = self.compiler.options(self.architecture.as_deref(), contract);
        let cached = cache::Entry::new(&[&self.target, &options.join(" ")], text);
        if let Some(kernel) =
            cached.as_ref().and_then(|cached| self.kernel(&cached.read()?, entry).ok())
        {
            return Ok(kernel);
        }
        let output = self.compiler.compile(name, text, &options)?;
        let code =
            if output.code.is_empty() { (output.ptx + "\0").into_bytes() } else { output.code };
        let kernel = self.kernel(&code, entry)?;
        if let Some(cached) = cached {
            cached.write(&code);
        }
        Ok(kernel)
    }

    fn kernel(&self, code: &[u8], entry: &str) -> Result<Kernel> {
        const MAX_DYNAMIC_LOCAL_MEMORY: u32 = 8;
        let api = self.stream.api;
        let entry = CString::new(entry)
            .map_err(|_| Error::Invalid("a kernel's name holds a NUL byte".into()))?;
        let (mut module, function) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the code is whole, as the compiler made it. Each later call takes live handles
        // and writes one value. Both vendors number a function's attributes alike.
        unsafe {
            call!(api, module_load(&mut module, code.as_ptr().cast()))?;
            let mut kernel = Kernel {
                stream: self.stream.clone(),
                module,
                function,
                max_group_size: 0,
                local_memory: 0,
            };
            call!(api, function(&mut kernel.function, module, entry.as_ptr()))?;
            let function = kernel.function;
            let attribute = |attribute| {
                let mut value = 0;
                call!(api, function_attribute(&mut value, attribute, function))
                    .map(|()| value as usize)
            };
            kernel.max_group_size = attribute(hip::HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
            kernel.local_memory = attribute(hip::HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
            if let Some(cuda) = api.cuda() {
                // Without this, a launch gets 48 KB at most.
                let dynamic = self.local_memory.saturating_sub(kernel.local_memory) as c_int;
                call!(api, cuda.function_set(function, MAX_DYNAMIC_LOCAL_MEMORY, dynamic))?;
            }
            Ok(kernel)
        }
    }
}

/// A function with its module.
pub(super) struct Kernel {
    stream: Arc<Stream>,
    module: hipModule_t,
    function: hipFunction_t,
    max_group_size: usize,
    local_memory: usize,
}

// SAFETY: a loaded function may be launched from any thread, and from several at once.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

impl Kernel {
    /// Queues a launch on any stream of the context, which must be current.
    ///
    /// # Safety
    /// As for [`Program::launch`].
    #[inline]
    pub unsafe fn launch_on(
        &self,
        stream: hipStream_t,
        grid: &Grid,
        params: &[Param<'_>],
    ) -> Result<()> {
        let mut addresses = ArrayVec::<Pointer, MAX_PARAMS>::new();
        let mut local = 0;
        for param in params {
            match param {
                Param::Buffer(span) => addresses.push(address(*span)),
                Param::Local { offset, bytes } => local = offset + bytes,
                Param::Value(_) => {}
            }
        }
        let mut next_address = addresses.as_ptr();
        let mut pointers = ArrayVec::<Pointer, MAX_PARAMS>::new();
        for param in params {
            pointers.push(match param {
                Param::Value(bytes) => bytes.as_ptr() as Pointer,
                Param::Local { offset, .. } => ptr::from_ref(offset) as Pointer,
                Param::Buffer(_) => {
                    next_address = next_address.wrapping_add(1);
                    next_address.wrapping_sub(1) as Pointer
                }
            });
        }
        let ([gx, gy, gz], [x, y, z]) = (grid.groups, grid.group);
        let (gx, gy, gz, x, y, z) = (gx as u32, gy as u32, gz as u32, x as u32, y as u32, z as u32);
        let (params, extra) = (pointers.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the driver copies each parameter before it returns; the caller vouches for the rest.
        unsafe {
            call!(
                self.stream.api,
                launch(self.function, gx, gy, gz, x, y, z, local, stream, params, extra)
            )
        }
    }
}

impl Program for Kernel {
    fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    fn local_memory(&self) -> usize {
        self.local_memory
    }

    unsafe fn launch(&self, grid: &Grid, params: &[Param<'_>]) -> Result<()> {
        let _entered = self.stream.enter()?;
        // SAFETY: the caller's conditions are the same.
        unsafe { self.launch_on(self.stream.raw, grid, params) }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        let _ = self.stream.synchronize();
        // SAFETY: no queued launch needs the module any more.
        let _ = unsafe { call!(self.stream.api, module_unload(self.module)) };
    }
}
