//! The tuner.

use std::process::Command;

use kernelsmith::{Device, Result, device_test};
use test_outside::tuned::*;

use crate::refusal;

/// Winners stay on disk, so this runs in child processes that have a cache of their own.
#[test]
fn winners_are_found_and_remembered_on_disk() {
    let cache = tempfile::tempdir().unwrap();
    for round in ["first", "second"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child
            .args(["--ignored", "tuning::in_a_child"])
            .env("KERNELSMITH_CACHE_DIR", cache.path())
            .env("ROUND", round);
        let output = child.output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && text.contains("3 passed"), "{text}");
    }
}

device_test! {
    #[ignore = "run by `winners_are_found_and_remembered_on_disk`"]
    fn in_a_child(device: &Device) -> Result<()> {
        let first = std::env::var("ROUND").is_ok_and(|round| round == "first");
        let (mut x, mut litter) = (device.filled(3000, 7u32)?, device.zeros::<u32>(3000)?);
        let mut increment = Increment::load(device, Waste::N3000)?;
        let tuning = increment.tune(IncrementArgs { x: &mut x, litter: &mut litter })?;
        assert_eq!((tuning.winner.values, increment.kernel().variant().values), (&["0"][..], &["0"][..]));
        let runnable: Vec<bool> = tuning.trials.iter().map(|(_, time)| time.is_ok()).collect();
        assert_eq!(runnable, if first { &[true, true, false][..] } else { &[] });
        assert_eq!((x.to_vec()?, litter.to_vec()?), (vec![7; 3000], vec![0; 3000]));
        increment.launch(IncrementArgs { x: &mut x, litter: &mut litter })?;
        assert_eq!(x.to_vec()?, [8; 3000]);

        // Another size is tuned anew.
        let args = IncrementArgs { x: &mut x.slice_mut(..1001)?, litter: &mut litter.slice_mut(..1001)? };
        let tuning = Increment::load(device, Waste::N3000)?.tune(args)?;
        assert_eq!((tuning.winner.values, tuning.trials.is_empty()), (&["3000"][..], !first));

        let (mut negate, mut numbers) = (Negate::load(device)?, device.filled(777, 5)?);
        let tuning = negate.tune(NegateArgs { x: &mut numbers })?;
        assert!(tuning.winner.group.is_some() && tuning.trials.len() == if first { 6 } else { 0 });
        negate.launch(NegateArgs { x: &mut numbers })?;
        assert_eq!(numbers.to_vec()?, [-5; 777]);
        Ok(())
    }

    fn candidates_must_agree_up_to_rounding(device: &Device) -> Result<()> {
        let (mut third, mut x) = (Third::load(device, Fault::None)?, device.filled(9, 1.0f32)?);
        refusal(third.tune(ThirdArgs { x: &mut x }), &["argument `x`", "(none) and (wrong) disagree at element 5"]);
        assert_eq!((x.to_vec()?, third.kernel().variant().values), (vec![1.0; 9], &["none"][..]));
        Ok(())
    }
}
