//! A generated launch beside the driver's own call, and the speed of the bus. These need the drivers' own
//! bindings, and so are no part of the suite: `cargo bench -p test-drivers --bench drivers`.

use std::ffi::c_void;
use std::ptr::{from_mut, from_ref, null, null_mut};
use std::time::Instant;

use cudarc::driver::{result as cuda, sys, sys::CUdevice_attribute as Attribute};
use kernelsmith::device::{interop, offline};
use kernelsmith::{BackendKind, Buffer, Device};
use opencl3::{kernel, program};
use test_drivers::probe::{Axpy, AxpyArgs};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
/// Launches `y += a * x`, with the two buffers swapped at every other call.
type Launch<'a> = Box<dyn FnMut(usize) -> Result + 'a>;

const LEN: usize = 256;
/// Few enough launches that the driver's queue does not fill up.
const BATCH: usize = 500;

fn main() -> Result {
    for info in Device::list().iter().filter(|info| info.backend != BackendKind::Host) {
        let start = Instant::now();
        let device = Device::open(&info.id())?;
        println!("{info}, {}: opened in {:.1?}", info.driver, start.elapsed());
        launches(&device)?;
        bus(&device)?;
    }
    Ok(())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median microseconds of `work`.
fn time(rounds: usize, mut work: impl FnMut() -> kernelsmith::Result<()>) -> Result<f64> {
    let round = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64() * 1e6)
    };
    Ok(median((0..rounds).map(round).collect::<kernelsmith::Result<_>>()?))
}

fn launches(device: &Device) -> Result {
    let start = Instant::now();
    let axpy = Axpy::load(device)?;
    println!("  load                   {:.1?}", start.elapsed());
    let mut buffers = [device.zeros::<f32>(LEN)?, device.zeros(LEN)?];
    let raw = match device.info().backend {
        BackendKind::OpenCl => Some(raw_opencl(device, &buffers)?),
        _ => raw_cuda(device, &buffers)?,
    };
    let mut launch = |call: usize| {
        let [x, y] = &mut buffers;
        let (x, y) = if call.is_multiple_of(2) { (x, y) } else { (y, x) };
        axpy.launch(AxpyArgs { a: call as f32, x, y })
    };
    let sequence = device.record(|| (0..BATCH).try_for_each(&mut launch))?;
    let mut rivals: Vec<(&str, Launch)> = vec![("generated", Box::new(|call| Ok(launch(call)?)))];
    rivals.extend(raw.map(|raw| ("raw", raw)));
    let mut times = vec![(Vec::new(), Vec::new()); rivals.len()];
    for _ in 0..if device.info().gpu { 101 } else { 11 } {
        for ((_, launch), (queued, done)) in rivals.iter_mut().zip(&mut times) {
            let start = Instant::now();
            (0..BATCH).try_for_each(launch)?;
            queued.push(start.elapsed().as_secs_f64() * 1e6 / BATCH as f64);
            device.synchronize()?;
            done.push(start.elapsed().as_secs_f64() * 1e6 / BATCH as f64);
        }
    }
    for ((name, _), (queued, done)) in rivals.iter().zip(times) {
        println!(
            "  launch, {name:14} {:.3} us to queue, {:.3} us to finish",
            median(queued),
            median(done)
        );
    }
    let replay = time(11, || sequence.replay().and_then(|()| device.synchronize()))?;
    println!("  launch, replayed       {:.3} us to finish", replay / BATCH as f64);
    Ok(())
}

fn raw_opencl(device: &Device, buffers: &[Buffer<f32>; 2]) -> Result<Launch<'static>> {
    let handles = interop::opencl_handles(device)?;
    let memory = [interop::opencl_memory(&buffers[0])?.0, interop::opencl_memory(&buffers[1])?.0];
    let failed = opencl3::error_codes::ClError;
    let program = program::create_program_with_source(handles.context, &[include_str!("axpy.cl")])
        .map_err(failed)?;
    program::build_program(program, &[handles.device], c"", None, null_mut()).map_err(failed)?;
    let kernel = kernel::create_kernel(program, c"axpy").map_err(failed)?;
    let cl = cl3::load_library().as_ref()?;
    Ok(Box::new(move |call| {
        let statuses = [
            cl.clSetKernelArg(kernel, 0, 4, from_ref(&(call as f32)).cast()),
            cl.clSetKernelArg(kernel, 1, 8, from_ref(&memory[call % 2]).cast()),
            cl.clSetKernelArg(kernel, 2, 8, from_ref(&memory[1 - call % 2]).cast()),
            cl.clSetKernelArg(kernel, 3, 8, from_ref(&LEN).cast()),
            cl.clEnqueueNDRangeKernel(
                handles.queue,
                kernel,
                1,
                null(),
                &LEN,
                &256,
                0,
                null(),
                null_mut(),
            ),
        ];
        if statuses == [Some(0); 5] { Ok(()) } else { Err(format!("{statuses:?}").into()) }
    }))
}

fn raw_cuda(device: &Device, buffers: &[Buffer<f32>; 2]) -> Result<Option<Launch<'static>>> {
    let handles = interop::stream_handles(device)?;
    let Some(context) = handles.cuda_context else { return Ok(None) };
    let addresses = [interop::device_address(&buffers[0])?, interop::device_address(&buffers[1])?];
    let files = &[("axpy.cu", include_str!("axpy.cu"))];
    let input = offline::Input { name: "axpy", entry: "axpy", preamble: "", files, contract: true };
    let gpu = cuda::device::get(device.info().index as i32)?;
    // SAFETY: the handles are the device's, and the code is a whole cubin.
    let function = unsafe {
        cuda::ctx::set_current(context.cast())?;
        let major = cuda::device::get_attribute(
            gpu,
            Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
        )?;
        let minor = cuda::device::get_attribute(
            gpu,
            Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        )?;
        let code = offline::compile_hip(&input, &format!("sm_{major}{minor}"))?.code;
        cuda::module::get_function(cuda::module::load_data(code.as_ptr().cast())?, c"axpy".into())?
    };
    Ok(Some(Box::new(move |call| {
        let (mut a, mut x, mut y, mut n) =
            (call as f32, addresses[call % 2], addresses[1 - call % 2], LEN);
        let mut params: [*mut c_void; 4] = [
            from_mut(&mut a).cast(),
            from_mut(&mut x).cast(),
            from_mut(&mut y).cast(),
            from_mut(&mut n).cast(),
        ];
        // SAFETY: the parameters match the kernel, and both buffers hold `LEN` elements.
        Ok(unsafe {
            cuda::launch_kernel(
                function,
                (1, 1, 1),
                (256, 1, 1),
                0,
                handles.stream.cast(),
                &mut params,
            )
        }?)
    })))
}

/// The speed of the bus itself: one copy from or to memory that is already pinned.
fn bus(device: &Device) -> Result {
    const BYTES: usize = 1 << 28;
    let Ok(interop::StreamHandles { stream, cuda_context: Some(_), .. }) =
        interop::stream_handles(device)
    else {
        return Ok(());
    };
    let buffer = device.zeros::<u8>(BYTES)?;
    let address = interop::device_address(&buffer)?;
    // SAFETY: both sides hold `BYTES`, and each copy is waited for.
    let [write, read] = unsafe {
        let pinned = cuda::malloc_host(BYTES, 0)?;
        let times = [
            time(3, || {
                sys::cuMemcpyHtoDAsync_v2(address, pinned, BYTES, stream.cast());
                device.synchronize()
            })?,
            time(3, || {
                sys::cuMemcpyDtoHAsync_v2(pinned, address, BYTES, stream.cast());
                device.synchronize()
            })?,
        ];
        cuda::free_host(pinned)?;
        times.map(|microseconds| BYTES as f64 / microseconds / 1e3)
    };
    println!("  the bus, GB/s          write {write:.1}, read {read:.1}");
    Ok(())
}
