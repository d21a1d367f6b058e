//! A wrong launch is an error that names the kernel and the argument, and runs nothing.

use kernelsmith::device::Arguments;
use kernelsmith::{Device, Readable, Result, device_test};
use test_outside::blas::*;
use test_outside::format::*;

use crate::refusal;

device_test! {
    fn wrong_lengths(device: &Device) -> Result<()> {
        let (x, mut y) = (device.filled(3, 1.0f32)?, device.filled(4, 5.0f32)?);
        let axpy = Axpy::<f32>::load(device)?;
        refusal(axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y }), &["`blas::axpy`, argument `y`", "4 elements", "n = 3, the length of `x`"]);
        refusal(axpy.launch(AxpyArgs { a: 1.0, x: &x.slice(..0)?, y: &mut y }), &["argument `y`"]);
        let args = TransposeArgs { rows: 1 << 16, cols: 1 << 16, input: &x.slice(..0)?, output: &mut y.slice_mut(..0)? };
        refusal(Transpose::<f32>::load(device)?.launch(args), &["argument `input`", "`rows * cols` = 4294967296"]);
        assert_eq!(y.to_vec()?, [5.0; 4]);
        Ok(())
    }

    fn sizes_that_are_short_negative_or_overflow(device: &Device) -> Result<()> {
        let (kernel, mut cells) = (Coordinates::load(device)?, device.zeros::<u32>(7)?);
        let mut launch = |nx, ny, nz| kernel.launch(CoordinatesArgs { nx, ny, nz, cells: &mut cells });
        refusal(launch(2, 2, 2), &["argument `cells`", "at least `nx * ny * nz` = 8"]);
        refusal(launch(2, -1, 2), &["format::coordinates", "argument `ny`", "is negative"]);
        refusal(launch(1 << 63, 2, 1 << 63), &["format::coordinates", "groups"]);
        launch(u64::MAX, 0, u64::MAX)
    }

    fn a_buffer_from_another_device(device: &Device) -> Result<()> {
        let other = Device::open(&device.info().id())?;
        let (x, mut y) = (other.zeros::<f32>(3)?, device.zeros::<f32>(3)?);
        refusal(Axpy::<f32>::load(device)?.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y }), &["blas::axpy", "argument `x`", "another device"]);
        refusal(y.copy_from(&x), &["another device"]);
        Ok(())
    }

    fn groups_local_memory_and_conditions(device: &Device) -> Result<()> {
        let kernel = ReverseGroups::<u8>::load(device)?;
        let (mut x, mut firsts) = (device.zeros::<u8>(1 << 20)?, device.zeros::<u8>(1 << 20)?);
        let mut launch = |threads, spare| kernel.launch(ReverseGroupsArgs { threads, spare, x: &mut x, firsts: &mut firsts });
        refusal(launch(1 << 20, 0), &["format::reverse_groups", "argument `threads`", "too large"]);
        refusal(launch(0, 0), &["argument `threads`", "empty"]);
        refusal(launch(3, 0), &["`n % threads == 0` does not hold", "threads = 3"]);
        refusal(launch(4, 1 << 40), &["argument `flags`", "local memory"]);
        Ok(())
    }

    fn wrong_numbers_of_buffers(device: &Device) -> Result<()> {
        let (share, a, short) = (Share::load(device)?, device.zeros::<i32>(2)?, device.zeros::<i32>(1)?);
        let (mut b, mut c) = (a.to_buffer()?, a.to_buffer()?);
        refusal(share.launch(ShareArgs { terms: &[], outputs: &mut [&mut b, &mut c] }), &["argument `terms`", "1 to 3"]);
        refusal(share.launch(ShareArgs { terms: &[&a as &dyn Readable<i32>; 500], outputs: &mut [&mut b, &mut c] }), &["500 buffers"]);
        refusal(share.launch(ShareArgs { terms: &[&a], outputs: &mut [&mut b] }), &["argument `outputs`", "must have 2"]);
        refusal(share.launch(ShareArgs { terms: &[&a, &short], outputs: &mut [&mut b, &mut c] }), &["argument `terms`", "1 elements"]);
        Ok(())
    }

    fn untyped_launches_are_checked_too(device: &Device) -> Result<()> {
        let (axpy, x, mut wide) = (Axpy::<f32>::load(device)?, device.zeros::<f32>(2)?, device.zeros::<f64>(2)?);
        // SAFETY: `axpy` is safe, and each list is refused.
        let launch = |arguments: &Arguments<'_>| unsafe { axpy.kernel().launch(arguments) };
        refusal(launch(Arguments::new().value(&1.0f32).read(&x)), &["argument `y`", "missing"]);
        refusal(launch(Arguments::new().value(&1.0f32).read(&x).read(&x)), &["argument `y`", "given to read"]);
        refusal(launch(Arguments::new().value(&1.0f32).read(&x).write(&mut wide)), &["argument `y`", "4 bytes"]);
        Ok(())
    }
}

#[test]
fn unknown_devices() {
    refusal(Device::open("cuda"), &["`cuda` names no device", "`hip`"]);
    refusal(Device::open("host:x"), &["names no device"]);
    refusal(Device::open("host:7"), &["there is no device `host:7`"]);
}
