//! Programs that already use opencl3 or cudarc, and port one kernel.

use std::ptr::null_mut;

use cudarc::driver::{CudaContext, DevicePtrMut, result as cuda};
use kernelsmith::device::interop;
use kernelsmith::{BackendKind, Device, testing};
use opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue, enqueue_copy_buffer,
};
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;
use test_drivers::probe::{Axpy, AxpyArgs};

use crate::{Result, devices, skip};

fn opencl_devices() -> impl Iterator<Item = Device> {
    devices().into_iter().filter(|device| device.info().backend == BackendKind::OpenCl)
}

/// A context of the caller's own on each OpenCL device.
fn contexts() -> Result<Vec<Context>> {
    let context = |device: Device| {
        Ok(Context::from_device(&interop::opencl_handles(&device)?.device.into())?)
    };
    opencl_devices().map(context).collect()
}

#[test]
fn opencl3_shares_its_queue_and_memory() -> Result {
    for context in contexts()? {
        let queue = CommandQueue::create_default(&context, 0)?;
        // SAFETY: each handle is alive where it is used, and all work is on one in-order queue.
        unsafe {
            let mut theirs = Buffer::<f32>::create(&context, CL_MEM_READ_WRITE, 4, null_mut())?;
            queue.enqueue_write_buffer(&mut theirs, CL_BLOCKING, 0, &[1.0, 2.0, 3.0, 4.0], &[])?;

            let device = interop::from_opencl_queue(queue.get())?;
            let mut y = interop::wrap_opencl_memory::<f32>(&device, theirs.get(), 3)?;
            let (axpy, x) = (Axpy::load(&device)?, device.upload(&[10.0, 20.0, 30.0])?);
            let time = device.time(|| axpy.launch(AxpyArgs { a: 2.0, x: &x, y: &mut y }))?;
            assert!(time.as_secs() < 60);

            let (ours, offset) = interop::opencl_memory(&x.slice(2..)?)?;
            let copied =
                enqueue_copy_buffer(queue.get(), ours, theirs.get(), offset, 12, 4, 0, null_mut());
            Event::new(copied.map_err(ClError)?);
            let mut result = [0.0; 4];
            queue.enqueue_read_buffer(&theirs, CL_BLOCKING, 0, &mut result, &[])?;
            assert_eq!(result, [21.0, 42.0, 63.0, 30.0]);

            let handles = interop::opencl_handles(&device)?;
            assert_eq!((handles.context, handles.queue), (context.get(), queue.get()));
            drop((theirs, queue, context));
            assert_eq!(y.to_vec()?, [21.0, 42.0, 63.0]);
        }
    }
    Ok(())
}

#[test]
fn unfit_opencl_handles_are_refused() -> Result {
    for (context, other) in contexts()?.iter().zip(opencl_devices()) {
        // SAFETY: each handle is alive or null.
        unsafe {
            if let Ok(queue) =
                CommandQueue::create_default(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
            {
                assert!(
                    interop::from_opencl_queue(queue.get())
                        .unwrap_err()
                        .to_string()
                        .contains("in-order")
                );
            }
            assert!(interop::from_opencl_queue(null_mut()).is_err());
            let device =
                interop::from_opencl_queue(CommandQueue::create_default(context, 0)?.get())?;
            let theirs = Buffer::<f32>::create(context, CL_MEM_READ_WRITE, 4, null_mut())?;
            let refusal = |device, len| {
                interop::wrap_opencl_memory::<f32>(device, theirs.get(), len)
                    .unwrap_err()
                    .to_string()
            };
            assert!(refusal(&device, 5).contains("holds only 16"));
            assert!(refusal(&device, usize::MAX).contains("cannot wrap"));
            assert!(refusal(&other, 4).contains("context"));
            assert!(interop::stream_handles(&device).is_err());
        }
    }
    Ok(())
}

#[test]
fn cudarc_shares_its_stream_and_memory() -> Result {
    // cudarc panics without a driver.
    if !testing::devices(BackendKind::Hip)
        .iter()
        .any(|device| device.info().driver.starts_with("CUDA"))
    {
        return skip("cudarc needs an NVIDIA GPU");
    }
    let context = CudaContext::new(0)?;
    for stream in [context.new_stream()?, context.default_stream()] {
        let mut theirs = stream.clone_htod(&[1.0f32, 2.0, 3.0, 4.0])?;
        // SAFETY: the stream and the memory outlive this block, and all work is on that stream.
        unsafe {
            let (address, _in_use) = theirs.device_ptr_mut(&stream);
            let device = interop::from_cuda_stream(stream.cu_stream().cast())?;
            let mut y = interop::wrap_device_address::<f32>(&device, address, 3)?;
            let (axpy, x) = (Axpy::load(&device)?, device.upload(&[10.0, 20.0, 30.0])?);
            device.record(|| axpy.launch(AxpyArgs { a: 2.0, x: &x, y: &mut y }))?.replay()?;
            cuda::memcpy_dtod_async(
                address + 12,
                interop::device_address(&x.slice(2..)?)?,
                4,
                stream.cu_stream(),
            )?;

            let handles = interop::stream_handles(&device)?;
            assert_eq!(
                (handles.stream, handles.cuda_context),
                (stream.cu_stream().cast(), Some(context.cu_ctx().cast()))
            );
            assert!(interop::wrap_device_address::<f32>(&device, address + 1, 1).is_err());
            assert!(interop::wrap_device_address::<f32>(&device, address, 1 << 40).is_err());
        }
        assert_eq!(stream.clone_dtoh(&theirs)?, [21.0, 42.0, 63.0, 30.0]);
    }
    Ok(())
}
