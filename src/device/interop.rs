//! Shares a queue and memory with code that calls OpenCL, CUDA or HIP itself.
//!
//! Handles are plain pointers and addresses, so they suit any bindings. Work on a shared queue runs
//! in the order in which either side queued it.

#![cfg_attr(not(all(feature = "opencl", feature = "hip")), allow(unused_imports))]

use std::any::Any;
use std::ffi::c_void;

use super::backend::{Backend, Memory, check_room};
#[cfg(feature = "hip")]
use super::hip::{self, Hip, Vendor};
#[cfg(feature = "opencl")]
use super::opencl::{self, OpenCl};
use super::region::Allocation;
use super::{Buffer, Device, Readable};
use crate::{Element, Error, Result};

/// The handles of an `opencl` device. They stay valid while it lives; retain them to keep them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenClHandles {
    /// The `cl_context`.
    pub context: *mut c_void,
    /// The `cl_device_id`.
    pub device: *mut c_void,
    /// The `cl_command_queue`.
    pub queue: *mut c_void,
}

/// The handles of a `hip` device. They stay valid while it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamHandles {
    /// The `CUstream` or `hipStream_t`.
    pub stream: *mut c_void,
    /// On NVIDIA, the `CUcontext`.
    pub cuda_context: Option<*mut c_void>,
}

/// A device on the caller's `cl_command_queue`, in that queue's context. It retains both.
///
/// # Errors
/// The queue must run in order. It need not have profiling on.
///
/// # Safety
/// `queue` is a live `cl_command_queue` or null.
#[cfg(feature = "opencl")]
pub unsafe fn from_opencl_queue(queue: *mut c_void) -> Result<Device> {
    // SAFETY: the caller's conditions are the same.
    unsafe { opencl::adopt(queue) }.map(Device::new)
}

/// A device on the caller's `CUstream` or `cudaStream_t`, in that stream's context. Null is the
/// default stream of the thread's current context.
///
/// # Safety
/// The stream and its context outlive the device, and all buffers, launchers and sequences of it.
#[cfg(feature = "hip")]
pub unsafe fn from_cuda_stream(stream: *mut c_void) -> Result<Device> {
    // SAFETY: the caller's conditions are the same.
    unsafe { hip::adopt(Vendor::Nvidia, stream) }.map(Device::new)
}

/// A device on the caller's `hipStream_t` of an AMD GPU. Null is the default stream.
///
/// # Safety
/// The stream belongs to the thread's current HIP device. It outlives the result, and all buffers,
/// launchers and sequences of it.
#[cfg(feature = "hip")]
pub unsafe fn from_hip_stream(stream: *mut c_void) -> Result<Device> {
    // SAFETY: the caller's conditions are the same.
    unsafe { hip::adopt(Vendor::Amd, stream) }.map(Device::new)
}

/// The handles of an `opencl` device.
#[cfg(feature = "opencl")]
pub fn opencl_handles(device: &Device) -> Result<OpenClHandles> {
    let [context, device, queue] = backend::<OpenCl>(device, "opencl")?.handles();
    Ok(OpenClHandles { context, device, queue })
}

/// The handles of a `hip` device.
#[cfg(feature = "hip")]
pub fn stream_handles(device: &Device) -> Result<StreamHandles> {
    let (stream, cuda_context) = backend::<Hip>(device, "hip")?.handles();
    Ok(StreamHandles { stream, cuda_context })
}

/// The first `len` elements of the caller's `cl_mem` as a buffer, without a copy. It retains the
/// `cl_mem`.
///
/// # Errors
/// The memory must be a buffer of the device's context, and long enough.
///
/// # Safety
/// `memory` is a live `cl_mem` or null, whose flags allow what is done with the buffer. No other
/// [`Buffer`] covers the same bytes, and work on other queues does not race with this device's.
#[cfg(feature = "opencl")]
pub unsafe fn wrap_opencl_memory<T: Element>(
    device: &Device,
    memory: *mut c_void,
    len: usize,
) -> Result<Buffer<T>> {
    // SAFETY: the caller vouches for the handle.
    wrap(device, len, |bytes| unsafe { backend::<OpenCl>(device, "opencl")?.borrow(memory, bytes) })
}

/// The `len` elements at a CUDA or HIP device address as a buffer, without a copy. The memory stays
/// the caller's to free.
///
/// # Errors
/// The address must be aligned as kernels expect of `T`: to its size, or to the largest power of two
/// in that, up to 16.
///
/// # Safety
/// The GPU can reach that many elements there, until the buffer and the sequences that use it are
/// dropped and their queued work is done. No other [`Buffer`] covers the same bytes, and work on
/// other streams does not race with this device's.
#[cfg(feature = "hip")]
pub unsafe fn wrap_device_address<T: Element>(
    device: &Device,
    address: u64,
    len: usize,
) -> Result<Buffer<T>> {
    let alignment = 1u64 << size_of::<T>().trailing_zeros().min(4);
    if (address == 0 && len > 0) || !address.is_multiple_of(alignment) {
        return Err(Error::Invalid(format!(
            "the address {address:#x} is null, or not aligned to {alignment} bytes"
        )));
    }
    wrap(device, len, |bytes| backend::<Hip>(device, "hip")?.borrow(address as usize, bytes))
}

/// The `cl_mem` of a buffer or view, and the offset in bytes at which it starts. Use it on the
/// device's queue, and only while the buffer lives: afterwards it may serve another one.
#[cfg(feature = "opencl")]
pub fn opencl_memory<T: Element>(buffer: &dyn Readable<T>) -> Result<(*mut c_void, usize)> {
    let region = buffer.view().region;
    backend::<OpenCl>(region.device(), "opencl")?;
    Ok((region.span().handle as *mut c_void, region.offset))
}

/// The CUDA or HIP device address of a buffer or view. Use it on the device's stream, or on another
/// after [`Device::synchronize`], and only while the buffer lives.
#[cfg(feature = "hip")]
pub fn device_address<T: Element>(buffer: &dyn Readable<T>) -> Result<u64> {
    let region = buffer.view().region;
    backend::<Hip>(region.device(), "hip")?;
    Ok((region.span().handle + region.offset) as u64)
}

fn backend<'a, B: Backend>(device: &'a Device, name: &str) -> Result<&'a B> {
    (device.backend() as &dyn Any)
        .downcast_ref()
        .ok_or_else(|| Error::Invalid(format!("{device} is not a device of the `{name}` back end")))
}

fn wrap<T: Element>(
    device: &Device,
    len: usize,
    borrow: impl FnOnce(usize) -> Result<Box<dyn Memory>>,
) -> Result<Buffer<T>> {
    let bytes = len.saturating_mul(size_of::<T>());
    check_room(bytes, isize::MAX as usize)?;
    Ok(Buffer::new(Allocation::adopt(device, borrow(bytes)?, bytes)))
}
