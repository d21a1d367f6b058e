use kernelsmith::{Buffer, Result};
use test_outside::format::{Gather, GatherArgs};

pub fn call(gather: &Gather, x: &Buffer<u32>, indices: &mut Buffer<u32>) -> Result<()> {
    gather.launch(GatherArgs { x, indices })
}

fn main() {}
