//! Allocations, copies and fills.

use kernelsmith::{Error, Result};
use rstest::rstest;

use crate::{host, irregular};

#[test]
fn more_than_is_free_is_an_error() -> Result<()> {
    let device = host();
    // Linux would grant the first, and kill the process as it is filled.
    for bytes in [device.info().memory as usize - 4096, 1 << 60, usize::MAX] {
        assert!(matches!(device.zeros::<u8>(bytes), Err(Error::OutOfMemory { .. })), "{bytes}");
    }
    assert_eq!(device.zeros::<u8>(3)?.to_vec()?, [0; 3]);
    Ok(())
}

#[rstest]
fn a_fill_covers_exactly_its_view(
    #[values(1, 2, 1366, 500_001)] n: usize,
    #[values([0; 3], [1, 2, 3])] value: [u32; 3],
) -> Result<()> {
    let mut buffer = host().filled(n + 2, [9; 3])?;
    buffer.slice_mut(1..=n)?.fill(value)?;
    assert!(buffer.to_vec()? == [vec![[9; 3]], vec![value; n], vec![[9; 3]]].concat());
    Ok(())
}

#[rstest]
fn a_copy_covers_exactly_its_view(#[values(1, 65_535, 1_000_001)] n: usize) -> Result<()> {
    let device = host();
    let values = irregular(n);
    let mut buffer = device.zeros(n + 2)?;
    buffer.slice_mut(1..=n)?.copy_from(&device.upload(&values)?)?;
    assert!(buffer.to_vec()? == [vec![0.0], values, vec![0.0]].concat());
    Ok(())
}
