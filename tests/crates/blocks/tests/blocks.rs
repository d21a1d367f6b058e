//! The partials, on every device.

use kernelsmith::testing::{Tolerance, assert_close, compare, instrumented};
use kernelsmith::{BackendKind, Device, MAX_STRIDED_GROUPS, Real, Result, device_test};
use test_blocks::blocks::*;

/// Whole numbers in no simple order, whose sums are exact.
fn whole(len: usize) -> Vec<f64> {
    (0..len).map(|i| ((i * i * 31 + i * 7) % 41) as f64 - 19.0).collect()
}

fn upload<T: Real>(device: &Device, values: &[f64]) -> Result<kernelsmith::Buffer<T>> {
    device.upload(&values.iter().map(|&value| T::from_f64(value)).collect::<Vec<T>>())
}

/// The sum, the min and the max. Each is a NaN if any value is.
fn summary(values: &[f64]) -> [f64; 3] {
    let extreme = |pick| values.iter().copied().reduce(pick).unwrap();
    match values.iter().any(|value| value.is_nan()) {
        true => [f64::NAN; 3],
        false => [values.iter().sum(), extreme(f64::min as fn(_, _) -> _), extreme(f64::max)],
    }
}

/// What `groups` gives for one group.
fn group_results(x: &[f64], lanes: usize) -> impl Iterator<Item = f64> {
    let [sum, min, max] = summary(x);
    (0..x.len()).flat_map(move |id| {
        let run = |width: usize| summary(x.chunks(width).nth(id / width).unwrap());
        [sum, min, max, run(lanes)[0], run(32)[2], x[..id].iter().sum(), sum]
    })
}

device_test! {
    fn groups_of_any_shape(device: &Device) -> Result<()> {
        let (groups, info) = (Groups::load(device)?, device.info());
        let mut shapes = vec![[1, 1, 1], [33, 1, 1], [7, 5, 3]];
        // OpenCL on a CPU compiles each shape anew.
        if info.gpu || info.backend == BackendKind::Host {
            shapes.extend([2, 31, 32, 63, 64, 65, 256, 993, 1024].map(|nx| [nx, 1, 1]));
            shapes.extend([[16, 16, 1], [3, 50, 1], [1, 1, 40]]);
        }
        for [nx, ny, nz] in shapes {
            let size = (nx * ny * nz) as usize;
            if size > groups.kernel().max_group_size() {
                continue;
            }
            for (lanes, nan_at) in [(1, 0), (4, size / 2), (32, size - 1)] {
                // The first group's least value is in its last lane; the second group holds a NaN.
                let mut data = whole(2 * size);
                (data[size - 1], data[size + nan_at]) = (-50.0, f64::NAN);
                let (x, mut results) = (upload(device, &data)?, device.zeros(14 * size)?);
                groups.launch(GroupsArgs { nx, ny, nz, lanes, x: &x, results: &mut results })?;
                let expected: Vec<f64> = data.chunks(size).flat_map(|x| group_results(x, lanes as usize)).collect();
                compare(&results.to_vec()?, &expected, Tolerance::EXACT)
                    .unwrap_or_else(|problem| panic!("{nx} x {ny} x {nz}, {lanes} lanes: {problem}"));
            }
        }
        Ok(())
    }

    fn grid_reductions_in_a_row(device: &Device) -> Result<()> {
        let (grids, mut workspaces) = (Grids::load(device)?, device.zeros(3 + 34 * 6)?);
        for negative in [209, 77] {
            let mut data: Vec<f64> = whole(210).into_iter().map(f64::abs).collect();
            data[negative..].fill(-1.0);
            let (x, mut sums, mut indices) = (upload(device, &data)?, device.zeros(32)?, device.zeros(2)?);
            grids.launch(GridsArgs { x: &x, sums: &mut sums, indices: &mut indices, workspaces: &mut workspaces })?;
            let expected: Vec<f64> = (1..=32).map(|k| f64::from(k) * summary(&data)[0]).collect();
            assert_close(&sums.to_vec()?, &expected, Tolerance::EXACT);
            assert_eq!(indices.to_vec()?, [negative as u64, 255 << 30]);
        }
        Ok(())
    }

    fn a_fold_visits_each_index_once(device: &Device) -> Result<()> {
        let (update, mut workspace) = (Update::load(device)?, device.zeros(1 + 2 * MAX_STRIDED_GROUPS)?);
        let longest = if instrumented(device) { 601 } else { 50_001 };
        for len in [0, 1, 33, longest] {
            let (x, mut y, mut results) = (upload(device, &whole(len))?, device.filled(len, 1.0)?, device.filled(2, 7.0)?);
            update.launch(UpdateArgs { x: &x, y: &mut y, results: &mut results, workspace: &mut workspace })?;
            let expected: Vec<f64> = whole(len).iter().map(|x| x + 1.0).collect();
            assert_close(&y.to_vec()?, &expected, Tolerance::EXACT);
            let sums: [f64; 2] = [expected.iter().sum(), expected.iter().map(|y| y * y).sum()];
            assert_close(&results.to_vec()?, &sums, Tolerance::EXACT);
        }
        Ok(())
    }

    fn atomics_keep_a_nan<T: Real = f32, f64>(device: &Device) -> Result<()> {
        if T::NAME == "f64" && !device.info().atomics64 {
            return Ok(());
        }
        let atomics = Atomics::<T>::load(device)?;
        let many = whole(if instrumented(device) { 150 } else { 20_001 });
        let nan = f64::NAN;
        let cases: [(f64, &[f64]); 9] = [
            (0.5, &many),
            (-2.0, &[-3.0, -1.0, -7.5]),
            (2.0, &[3.0, 1.0, f64::INFINITY]),
            (-0.0, &[0.0, -1.0]),
            (5.0, &[nan, 1.0]),
            (5.0, &[-9.0, -nan, 9.0, -10.0]),
            // A NaN of either sign that is there from the start stays too.
            (nan, &[1.0, -1.0]),
            (-nan, &[1.0, -1.0]),
            (nan, &[-1.0]),
        ];
        for (start, data) in cases {
            let mut results = upload::<T>(device, &[start; 6])?;
            atomics.launch(AtomicsArgs { x: &upload(device, data)?, results: &mut results })?;
            let expected = summary(&[&[start], data].concat());
            assert_close(&results.to_vec()?, &expected.repeat(2), Tolerance::EXACT);
        }
        Ok(())
    }

    fn missing_wide_atomics_are_named(device: &Device) {
        if device.info().backend == BackendKind::OpenCl && device.info().f64 {
            let message = WithoutWideAtomics::load(device).unwrap_err().to_string();
            assert!(message.contains("atomics on f64 need 64-bit integer atomics"), "{message}");
        }
    }
}
