//! Checkpoints.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use kernelsmith::flow::{Case, Ending, Existing, Run};
use kernelsmith::testing::instrumented;
use kernelsmith::{Device, Result, device_test};

use crate::support::{CHANNEL, any_device, assert_near, assert_refused, case, names, run_in};

/// Its results are due on multiples of 3. Each other remainder of a pass would compile one more kernel.
fn channel(more: &str) -> Case {
    case(&format!(
        "{CHANNEL}[output]\npictures = false\nforces = {{ steps = 27 }}\nfields = {{ steps = 201 }}\n{more}"
    ))
}

/// Runs until a step that is no multiple of a pass.
fn interrupt(device: &Device, case: &Case, folder: &Path) -> Result<()> {
    let report =
        |step| if step >= 135 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let summary = Run::new(device, case, folder, Existing::Refuse)?
        .watch(|progress| report(progress.step))?;
    assert_eq!((summary.ending, summary.checkpoint), (Ending::Interrupted, Some(135)));
    Ok(())
}

device_test! {
    fn a_resumed_run_equals_an_unbroken_one(device: &Device) -> Result<()> {
        if instrumented(device) {
            return Ok(());
        }
        let solvers = ["", "pattern = 'fused'", "pattern = 'fused'\nstorage = 'f16'\ncollision = 'regularized'"];
        for solver in &solvers[..if device.info().gpu { 3 } else { 1 }] {
            let case = channel(&format!("[solver]\n{solver}"));
            let [whole, broken] = [(); 2].map(|()| tempfile::tempdir().unwrap());
            let wanted = run_in(device, &case, whole.path(), Existing::Refuse)?;
            interrupt(device, &case, broken.path())?;
            // The second time, all that came after the checkpoint is there already, as after a kill.
            for _ in 0..2 {
                let found = run_in(device, &case, broken.path(), Existing::Resume)?;
                assert_eq!((&found.forces, &found.coefficients), (&wanted.forces, &wanted.coefficients));
                for name in names(whole.path()).iter().filter(|name| *name != "summary.json") {
                    assert!(fs::read(whole.path().join(name)).unwrap() == fs::read(broken.path().join(name)).unwrap(), "{name}");
                }
            }
            if !solver.contains("f16") {
                let mut elsewhere = case.clone();
                elsewhere.solver.pattern = None;
                let found = run_in(&any_device(), &elsewhere, broken.path(), Existing::Resume)?;
                assert_near(found.forces["rod"][0], wanted.forces["rod"][0], 1e-4);
            }
        }
        Ok(())
    }
}

#[test]
fn by_default_checkpoints_follow_the_wall_clock() -> Result<()> {
    let (device, folder) = (any_device(), tempfile::tempdir().unwrap());
    let run = |more: &str, time: Option<Duration>| {
        let mut run = Run::new(&device, &channel(more), folder.path(), Existing::Overwrite)?;
        time.into_iter().for_each(|time| run.set_checkpoint_time(time));
        // Once, the run takes longer than that.
        run.watch(|progress| {
            std::thread::sleep(time.filter(|_| progress.step == 108).unwrap_or_default());
            ControlFlow::Continue(())
        })
    };
    let time = Some(Duration::from_millis(100));
    assert_eq!(
        (run("", None)?.checkpoint, run("checkpoint = false", time)?.checkpoint),
        (None, None)
    );
    let first = run("", time)?;
    assert!(first.checkpoint > Some(108), "{:?}", first.checkpoint);
    assert_eq!(
        run_in(&device, &channel(""), folder.path(), Existing::Resume)?.forces,
        first.forces
    );
    Ok(())
}

#[test]
fn a_finished_run_can_be_made_longer() -> Result<()> {
    let (device, folder, mut case) =
        (any_device(), tempfile::tempdir().unwrap(), channel("checkpoint = true"));
    let first = run_in(&device, &case, folder.path(), Existing::Refuse)?;
    // Its last step is off the schedule of the totals, and has one row however often the run ends there.
    let totals = || fs::read_to_string(folder.path().join("totals.csv")).unwrap();
    let (before, last_row) = (totals(), format!("\n{},", first.steps));
    run_in(&device, &case, folder.path(), Existing::Resume)?;
    assert!(before.contains(&last_row) && totals() == before);
    // The checkpoint alone is enough.
    fs::remove_file(folder.path().join("forces.csv")).unwrap();
    case.run.time = Some(0.77);
    let second = run_in(&device, &case, folder.path(), Existing::Resume)?;
    assert_eq!(first.choices.time_step, second.choices.time_step);
    assert!(!totals().contains(&last_row));
    assert!((second.time - 0.77).abs() < 1e-3 && second.coefficients["rod"].window[0] < 0.45);
    assert!(
        fs::read_to_string(folder.path().join("forces.csv"))
            .unwrap()
            .starts_with("step,time,fx(rod)")
    );
    Ok(())
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused() -> Result<()> {
    let (device, folder) = (any_device(), tempfile::tempdir().unwrap());
    interrupt(&device, &channel(""), folder.path())?;
    let (path, before) = (folder.path().join("checkpoint.bin"), names(folder.path()));
    let resume = |text: &str| run_in(&device, &case(text), folder.path(), Existing::Resume);
    let changes = [
        ("0.002", "0.003", "fluid"),
        ("0.03 }", "0.0301 }", "bodies"),
        ("[0.5, 0]", "[0.4, 0]", "boundary"),
        ("[60, 20]", "[600, 200]", "domain"),
        ("0.455", "0.465", "probes"),
        ("[run]", "[solver]\ncollision = 'trt'\n[run]", "solver"),
    ];
    for (old, new, topic) in changes {
        assert_refused(resume(&CHANNEL.replace(old, new)), &["another case", topic]);
    }

    let bytes = fs::read(&path).unwrap();
    for at in [0, 8, 20, 100, 200, bytes.len() / 2, bytes.len() - 1] {
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        for (damaged, cause) in [
            (&flipped[..], if at == 8 { "version 6" } else { "damaged" }),
            (&bytes[..at], "damaged"),
        ] {
            fs::write(&path, damaged).unwrap();
            assert_refused(resume(CHANNEL), &["checkpoint.bin", cause]);
        }
    }
    assert_eq!(names(folder.path()), before);
    Ok(())
}
