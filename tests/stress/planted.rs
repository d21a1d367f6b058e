//! Faults that `tests/sanitize` must find, or else its silence about the library means nothing.

use kernelsmith::device::definition::{Access, Arg, Count, Definition, Kind, Len, Type, Variant};
use kernelsmith::device::{Arguments, Kernel};
use kernelsmith::testing::instrumented;
use kernelsmith::{Device, Result};

static PLANTED: Definition = Definition {
    name: "planted",
    entry: "planted",
    axes: &[],
    constants: &[],
    args: &[Arg {
        name: "x",
        ty: Type::Named("u32", 1),
        kind: Kind::Buffer { access: Access::Write, len: Len::Exactly("n"), count: Count::One },
    }],
    lengths: &[("n", 0)],
    passes_lengths: true,
    numbers: &[],
    range: &["64"],
    group: &["64"],
    groups_per_unit: None,
    strided: false,
    contract: true,
    requires: &[],
    tune: &[],
    variants: &[Variant {
        values: &[],
        numbers: &[],
        opencl: &[],
        hip: &[include_str!("planted.hip")],
        host: None,
    }],
    absent: &[],
};

#[test]
#[ignore = "`tests/sanitize` runs it, and looks for the faults in the tool's report"]
fn a_race_and_a_write_past_the_end() -> Result<()> {
    let device = Device::open("hip")?;
    assert!(instrumented(&device), "this is for `tests/sanitize` alone");
    let kernel = Kernel::load(&device, &PLANTED, &[], &Arguments::new())?;
    // An allocation of a round size may be followed at once by the next.
    let (mut x, _next) = (device.zeros::<u32>(128)?, device.zeros::<u32>(128)?);
    // SAFETY: at worst the kernel changes `_next`, which nothing reads, or the GPU stops it.
    unsafe { kernel.launch(Arguments::new().write(&mut x)) }?;
    device.synchronize()
}
