//! Work-items, barriers and arithmetic.

use kernelsmith::Result;
use rstest::rstest;

use super::kernels::items::*;
use super::kernels::maths::*;
use crate::{host, irregular};

#[rstest]
fn a_helper_function_sees_each_id(
    #[values([1, 1, 1], [5, 3, 2], [64, 1, 16])] group: [u32; 3],
) -> Result<()> {
    let device = host();
    let [gx, gy, gz] = group;
    let mut out = device.zeros((105 * gx * gy * gz) as usize)?;
    Ids::load(&device)?.launch(IdsArgs { gx, gy, gz, out: &mut out })?;
    for (at, digits) in (0..).zip(out.to_vec()?) {
        let id = [at % (7 * gx), at / (7 * gx) % (5 * gy), at / (35 * gx * gy)];
        let pair = |all, d: usize| all * 10_000 + u64::from(id[d] / group[d] * 100 + id[d] % group[d]);
        assert_eq!(digits, (0..3).fold(0, pair), "at {id:?}");
    }
    Ok(())
}

#[rstest]
fn merged_groups_visit_each_cell_once(
    #[values([1, 1, 1], [63, 3, 5], [1000, 37, 3], [3, 500, 9])] size: [u32; 3],
) -> Result<()> {
    let device = host();
    let [nx, ny, nz] = size;
    let mut out = device.zeros((nx * ny * nz) as usize)?;
    let visit = Visit::load(&device)?;
    // Later launches know how long the first took, and are shared out in another way.
    for _ in 0..4 {
        visit.launch(VisitArgs { nx, ny, nz, out: &mut out })?;
    }
    assert!(out.to_vec()?.iter().all(|&visits| visits == 4));
    Ok(())
}

#[rstest]
fn ids_are_right_on_both_sides_of_the_vectorised_width(
    #[values((1 << 30) - 256, (1 << 30) + 1)] n: u64,
) -> Result<()> {
    let device = host();
    let mut out = device.zeros(1)?;
    Last::load(&device)?.launch(LastArgs { n, out: &mut out })?;
    assert_eq!(out.get(0)?, n - 1);
    Ok(())
}

#[rstest]
fn strided_pieces_are_contiguous_and_even(
    #[values(1, 2047, 2049, 70_001, 1_000_003)] n: usize,
) -> Result<()> {
    let device = host();
    let mut out = device.zeros(n)?;
    Owners::load(&device)?.launch(OwnersArgs { out: &mut out })?;
    let owners = out.to_vec()?;
    let pieces: Vec<_> = owners.chunk_by(|a, b| a == b).collect();
    assert_eq!(pieces.len() > 1, n > 2048);
    for (owner, piece) in (1..).zip(&pieces) {
        assert_eq!(piece[0], owner);
        assert!(piece.len().abs_diff(n / pieces.len()) <= 32);
    }
    Ok(())
}

#[rstest]
#[case(1, 1)]
#[case(7, 7)]
#[case::early_returns(64, 41)]
#[case(1024, 1024)]
fn barriers_order_local_memory(#[case] width: u32, #[case] active: u32) -> Result<()> {
    let device = host();
    let mut expected: Vec<u32> = (0..37 * width).map(|i| 100 * i).collect();
    let mut x = device.upload(&expected)?;
    Mirror::load(&device)?.launch(MirrorArgs { width, active, x: &mut x })?;
    for (id, group) in (0..).zip(expected.chunks_mut(width as usize)) {
        group[..active as usize].reverse();
        group[..active as usize].iter_mut().for_each(|value| *value += id);
    }
    assert_eq!(x.to_vec()?, expected);
    Ok(())
}

#[test]
fn private_memory_and_ids_outlast_barriers() -> Result<()> {
    let device = host();
    let mut x = device.upload(&(0..144u8).map(f32::from).collect::<Vec<_>>())?;
    Rotate::load(&device)?.launch(RotateArgs { turns: 10, x: &mut x })?;
    let after = |at: u8, turns: u8| f32::from(at / 24 * 24 + (at + turns) % 24);
    let expected: Vec<f32> = (0..144).map(|at| after(at, 10) + 1000.0 * after(at, 5)).collect();
    assert_eq!(x.to_vec()?, expected);
    Ok(())
}

#[test]
fn a_local_array_can_hold_a_vector_of_its_size() -> Result<()> {
    let device = host();
    let mut out = device.filled(2, 9)?;
    Misalignment::load(&device)?.launch(MisalignmentArgs { out: &mut out })?;
    assert_eq!(out.to_vec()?, [0, 0]);
    Ok(())
}

#[test]
fn only_fma_fuses_and_each_load_keeps_its_constants() -> Result<()> {
    let device = host();
    let values: Vec<f32> = irregular(5001).into_iter().map(|value| value as f32).collect();
    let x = device.upload(&values)?;
    let (mut twice, mut once) = (device.zeros(5001)?, device.zeros(5001)?);
    for (scale, round) in [1.7, 3.1].map(|scale| (scale, Round::load(&device, RoundConstants { scale }))) {
        round?.launch(RoundArgs { x: &x, twice: &mut twice, once: &mut once })?;
        assert_eq!(twice.to_vec()?, values.iter().map(|x| scale * x - 1.0).collect::<Vec<_>>());
        assert_eq!(once.to_vec()?, values.iter().map(|x| x.mul_add(scale, -1.0)).collect::<Vec<_>>());
        assert_ne!(once.to_vec()?, twice.to_vec()?);
    }
    Ok(())
}

#[rstest]
fn a_guard_keeps_a_launch_inside_its_view(#[values(1, 7, 255, 257, 100_003)] n: usize) -> Result<()> {
    let device = host();
    let (x, mut y) = (device.filled(n, 2.0)?, device.filled(n + 300, 1.0)?);
    Axpy::load(&device)?.launch(AxpyArgs { a: 3.0, x: &x, y: &mut y.slice_mut(1..=n)? })?;
    assert_eq!(y.to_vec()?, [vec![1.0], vec![7.0; n], vec![1.0; 299]].concat());
    Ok(())
}
