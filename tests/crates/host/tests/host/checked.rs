//! Checked mode.

use kernelsmith::Result;
use rstest::rstest;

use super::checked_kernels::faults::*;
use crate::{fault_line, host};

/// Runs `access` on two neighbouring views of a buffer of ones, and gives the buffer too.
fn access(how: u32, at: i64) -> Result<(Result<()>, Vec<f32>)> {
    let device = host();
    let mut both = device.filled(16, 1.0)?;
    let (mut y, x) = both.split_at_mut(8)?;
    // SAFETY: checked code stops before a bad access.
    let outcome = unsafe { Access::load(&device)?.launch(AccessArgs { how, at, x: &x, y: &mut y }) };
    Ok((outcome, both.to_vec()?))
}

#[rstest]
#[case(0, 7, 8, "write", "writes `y[8]`, but `y` has 8 elements")]
#[case(0, 0, 1 << 40, "write", "writes 4 bytes far outside every buffer and local array")]
#[case(1, 0, -1, "helper", "reads `x[-1]`, but `x` has 8 elements")]
#[case(2, 4, 5, "vector", "reads `x[8]`, but `x` has 8 elements")]
#[case(3, 7, 1000, "atomic", "writes `y[1000]`, but `y` has 8 elements")]
#[case(4, 3, 4, "tile", "uses the index 4 in an array of type 'float")]
#[case(4, 0, -2, "tile", "uses the index -2 in an array of type 'float")]
#[case(5, 7, 8, "flat", "writes 4 bytes at offset 32 of local `tile`, which has 32 bytes")]
#[case(6, 3, 4, "given", "writes 4 bytes at offset 16 of local `given`, which has 16 bytes")]
#[case(7, 2, 3, "private", "uses the index 3 in an array of type 'float")]
#[case(8, 1, 0, "divide", "divides an integer by zero")]
#[case(9, 1, 2, "whole", "writes `y[8]`, but `y` has 8 elements")]
fn a_bad_access_names_its_line_and_changes_nothing(
    #[case] how: u32,
    #[case] good: i64,
    #[case] bad: i64,
    #[case] mark: &str,
    #[case] deed: &str,
) -> Result<()> {
    let (outcome, memory) = access(how, bad)?;
    let message = outcome.unwrap_err().to_string();
    let expected = format!("checked-specs/faults.toml:{}: work-item 3 {deed}", fault_line(mark));
    assert!(message.starts_with("kernel `faults::access`: "), "{message}");
    assert!(message.contains(&expected), "{message}");
    assert_eq!(memory, [1.0; 16]);

    let (outcome, memory) = access(how, good)?;
    outcome?;
    assert_eq!((memory[1], &memory[8..]), (2.0, &[1.0; 8][..]));
    Ok(())
}

fn diverge(odd: u32, leaves: u32) -> Result<Vec<u32>> {
    let device = host();
    let mut x = device.upload(&(0..32).collect::<Vec<u32>>())?;
    // SAFETY: checked code stops at a divergent barrier.
    unsafe { Diverge::load(&device)?.launch(DivergeArgs { odd, leaves, x: &mut x }) }?;
    x.to_vec()
}

#[test]
fn a_barrier_that_all_reach_passes() -> Result<()> {
    assert_eq!(diverge(99, 0)?[8..16], [1, 9, 17, 25, 5, 13, 21, 29]);
    Ok(())
}

#[rstest]
#[case(1, "ends without reaching it".to_owned())]
#[case(0, format!("faults.toml:{}", fault_line("rare")))]
fn a_divergent_barrier_names_both_work_items(#[case] leaves: u32, #[case] end: String) {
    let message = diverge(6, leaves).unwrap_err().to_string();
    let expected = format!(
        "faults.toml:{}: work-item (4, 0) waits at a barrier, but work-item (6, 1) of its group",
        fault_line("usual")
    );
    assert!(message.contains(&expected) && message.ends_with(&end), "{message}");
}
