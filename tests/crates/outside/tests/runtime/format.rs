//! Each part of the spec format gives the right result.

use kernelsmith::testing::{Tolerance, assert_close};
use kernelsmith::{BackendKind, Device, Real, Result, device_test, f16};
use test_outside::blas::*;
use test_outside::format::*;
use test_outside::legacy::image::*;

use crate::refusal;

fn reals<T: Real>(values: impl IntoIterator<Item = u32>) -> Vec<T> {
    values.into_iter().map(|value| T::from_f64(value.into())).collect()
}

device_test! {
    fn axpy<T: Real = f32, f64>(device: &Device, #[values(0, 1, 70_001)] n: u32) -> Result<()> {
        let (x, mut y) = (device.upload(&reals::<T>(0..n))?, device.filled(n as usize, T::ONE)?);
        Axpy::<T>::load(device)?.launch(AxpyArgs { a: T::from_f64(3.0), x: &x, y: &mut y })?;
        assert_eq!(y.to_vec()?, reals::<T>((0..n).map(|i| 3 * i + 1)));
        Ok(())
    }

    fn transpose<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let (rows, cols) = (37, 19);
        let (input, mut output) = (device.upload(&reals::<T>(0..rows * cols))?, device.zeros::<T>(37 * 19)?);
        Transpose::<T>::load(device)?.launch(TransposeArgs { rows, cols, input: &input, output: &mut output })?;
        assert_eq!(output.to_vec()?, reals::<T>((0..rows * cols).map(|i| i % rows * cols + i / rows)));
        Ok(())
    }

    fn axes_data_and_partials(device: &Device) -> Result<()> {
        let x = device.upload(&[1.0f32, 2.0, 4.0, 8.0, 16.0, 32.0])?;
        for (filter, reach, expected) in [
            (Filter::Smooth, Reach::N1, &[2.25, 4.5, 9.0, 18.0][..]),
            (Filter::Smooth, Reach::N2, &[6.25, 12.5]),
            (Filter::Edge, Reach::N1, &[3.0, 6.0, 12.0, 24.0]),
            (Filter::Copy, Reach::N2, &[4.0, 8.0]),
        ] {
            let mut y = device.zeros::<f32>(6 - 2 * reach.value())?;
            Convolve::<f32>::load(device, filter, reach)?.launch(ConvolveArgs { x: &x, y: &mut y })?;
            assert_close(&y.to_vec()?, expected, Tolerance::EXACT);
        }
        Ok(())
    }

    fn absent_variants_give_their_reason(device: &Device) {
        refusal(Convolve::<f32>::load(device, Filter::Edge, Reach::N2), &["format::convolve", "reach = 2", "edges are local"]);
        refusal(Convolve::<f32>::load(device, Filter::Secret, Reach::N1), &["needs the Cargo feature `off`"]);
    }

    fn constants<T: Real = f32, f64>(device: &Device) -> Result<()> {
        let mut y = device.zeros::<T>(12)?;
        for (width, gain) in [(3, T::from_f64(-0.1)), (4, T::from_f64(1e-30))] {
            Ramp::<T>::load(device, RampConstants { width, gain })?.launch(RampArgs { y: &mut y })?;
            let expected: Vec<T> = reals::<T>((0..12).map(|i| i % width)).into_iter().map(|column| gain * column).collect();
            assert_eq!(y.to_vec()?, expected);
        }
        Ok(())
    }

    fn groups_and_local_memory_chosen_at_launch(device: &Device, #[values(1, 6, 45)] threads: u32) -> Result<()> {
        let (mut x, mut firsts) = (device.upload(&Vec::from_iter(0..90i64))?, device.zeros::<i64>(90)?);
        ReverseGroups::<i64>::load(device)?.launch(ReverseGroupsArgs { threads, spare: 1, x: &mut x, firsts: &mut firsts })?;
        let size = i64::from(threads);
        assert_eq!(x.to_vec()?, Vec::from_iter((0..90).map(|i| i / size * size + size - 1 - i % size)));
        assert_eq!(firsts.get(1)?, 2 * size - 1);
        Ok(())
    }

    fn arrays_of_buffers(device: &Device) -> Result<()> {
        let (a, b) = (device.upload(&[1, 2, 3])?, device.upload(&[0, 10, 20, 30])?);
        let (mut sum, mut double) = (device.zeros::<i32>(3)?, device.zeros::<i32>(3)?);
        let share = Share::load(device)?;
        share.launch(ShareArgs { terms: &[&a, &b.slice(1..)?], outputs: &mut [&mut sum, &mut double] })?;
        assert_eq!([sum.to_vec()?, double.to_vec()?], [[11, 22, 33], [22, 44, 66]]);
        share.launch(ShareArgs { terms: &[&a, &a, &a], outputs: &mut [&mut sum, &mut double] })?;
        assert_eq!(sum.to_vec()?, [3, 6, 9]);
        Ok(())
    }

    fn vector_and_half_elements(device: &Device) -> Result<()> {
        let (mut points, mut heights) = (device.upload(&[[0.0f32; 4], [1.0, 2.0, 3.0, 4.0]])?, device.zeros::<f16>(1)?);
        let args = ShiftArgs { by: [0.5, 1.5, 2.5, 3.5], points: &mut points.slice_mut(1..)?, heights: &mut heights };
        Shift::load(device)?.launch(args)?;
        assert_eq!(points.to_vec()?, [[0.0; 4], [1.5, 3.5, 5.5, 7.5]]);
        assert_eq!(heights.get(0)?, f16::from_f32(5.5));
        Ok(())
    }

    fn three_dimensions_and_a_custom_helper(device: &Device) -> Result<()> {
        let mut cells = device.zeros::<u32>(67 * 3 * 5 + 1)?;
        Coordinates::load(device)?.launch(CoordinatesArgs { nx: 67, ny: 3, nz: 5, cells: &mut cells })?;
        let expected = (0..67 * 3 * 5).map(|i| i % 67 + 100 * (i / 67 % 3) + 10_000 * (i / 201));
        assert_eq!(cells.to_vec()?, Vec::from_iter(expected.chain([0])));
        Ok(())
    }

    fn an_unsafe_kernel_for_gpus_only(device: &Device) -> Result<()> {
        if device.info().backend == BackendKind::Host {
            refusal(Gather::load(device), &["format::gather", "GPUs only"]);
            return Ok(());
        }
        let (x, mut indices) = (device.upload(&[7u32, 8, 9])?, device.upload(&[2u32, 0])?);
        // SAFETY: the indices are below 3.
        unsafe { Gather::load(device)?.launch(GatherArgs { x: &x, indices: &mut indices })? };
        assert_eq!(indices.to_vec()?, [9, 7]);
        Ok(())
    }

    fn a_wrapped_opencl_file(device: &Device) -> Result<()> {
        let (pixels, mut out) = (device.upload(&[9u32, 1, 2, 3, 200])?, device.zeros::<u32>(4)?);
        let in_ = &pixels.slice(1..)?;
        for (invert, expected) in [(false, [2, 4, 6, 255]), (true, [253, 251, 249, 0])] {
            Brighten::load(device, invert.into())?.launch(BrightenArgs { in_, out: &mut out, pixelCount: 4 })?;
            assert_eq!(out.to_vec()?, expected);
        }
        BlockSums::load(device)?.launch(BlockSumsArgs { in_, sums: &mut out.slice_mut(3..)? })?;
        assert_eq!(out.get(3)?, 206);
        Ok(())
    }
}

#[test]
fn what_is_switched_off_is_not_embedded() {
    let variants = Convolve::<f32>::DEFINITION.variants;
    assert_eq!(variants.len(), 10);
    assert!(
        variants
            .iter()
            .flat_map(|variant| variant.opencl.iter().chain(variant.hip))
            .all(|text| !text.contains("12345"))
    );
    assert_eq!(Filter::from_name("edge"), Some(Filter::Edge));
}
