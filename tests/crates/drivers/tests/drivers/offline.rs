use kernelsmith::Error;
use kernelsmith::device::offline::{self, Input};

use crate::{Result, skip};

const HUNGRY: Input = Input {
    name: "hungry",
    entry: "hungry",
    preamble: "",
    files: &[("hungry.hip", include_str!("hungry.hip"))],
    contract: true,
};

const BROKEN: Input = Input {
    preamble: "#define UNUSED 1\n",
    files: &[
        ("first.h", "// one\n// two\n"),
        ("second.c", "// one\n\nint broken(void) { return missing; }"),
    ],
    ..HUNGRY
};

pub fn has_nvrtc() -> bool {
    !matches!(offline::compile_hip(&BROKEN, "sm_90"), Err(Error::NoDevice(_)))
}

pub fn check_architecture(architecture: &str) -> Result {
    let hungry = match offline::compile_hip(&HUNGRY, architecture) {
        Err(Error::NoDevice(missing)) => return skip(missing),
        report => report?,
    };
    assert_eq!(hungry.local_memory, 4000);
    assert!((32..=128).contains(&hungry.registers), "{}", hungry.registers);
    assert!(hungry.spill_bytes > 0 && hungry.stack_bytes > 0, "{}", hungry.log);

    for contract in [true, false] {
        let later =
            offline::compile_hip(&Input { entry: "later", contract, ..HUNGRY }, architecture)?;
        assert!(later.registers < 20);
        assert_eq!([later.local_memory, later.spill_bytes, later.stack_bytes], [0; 3]);
        match later.assembly() {
            Some(text) => assert_eq!(
                ["fma.", "FFMA", "v_fma"].iter().any(|fused| text.contains(fused)),
                contract
            ),
            None => skip("no disassembler is installed")?,
        }
    }
    assert!(offline::compile_hip(&HUNGRY, &format!("{architecture}99")).is_err());
    check_place(&offline::compile_hip(&BROKEN, architecture).unwrap_err());
    Ok(())
}

fn check_place(error: &Error) {
    let faults = offline::faults(error);
    let fault = faults
        .iter()
        .find(|fault| fault.message.contains("missing"))
        .unwrap_or_else(|| panic!("{error}"));
    assert_eq!((&*fault.file, fault.line), ("second.c", 3));
}

#[test]
fn nvrtc_reports_needs_and_errors() -> Result {
    check_architecture("sm_90")
}

#[test]
fn an_unknown_architecture_is_refused() {
    for architecture in ["", "90", "sm_90 -G", "sm_1"] {
        assert!(offline::compile_hip(&HUNGRY, architecture).is_err(), "{architecture}");
    }
}

#[test]
fn opencl_errors_have_their_place() -> Result {
    std::sync::LazyLock::force(&crate::OPENCL_DRIVERS);
    match offline::compile_opencl(&BROKEN).unwrap_err() {
        Error::NoDevice(missing) => skip(missing)?,
        error => check_place(&error),
    }
    Ok(())
}
