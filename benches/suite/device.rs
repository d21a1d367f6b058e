//! Buffers and recorded sequences.

use kernelsmith::DeviceInfo;
use kernelsmith::vector::{InPlace, Vectors};

use crate::Result;
use crate::bench::{Bench, Work};
use crate::job::Job;
use crate::row::Kind;
use crate::vector::{lengths, spread};

pub fn jobs(device: &DeviceInfo) -> Vec<Job> {
    let job = |(size, len)| Job::new("device", size, len, "f32", move |bench| run(bench, len));
    lengths(device).map(job).into()
}

fn run(bench: &mut Bench<'_>, len: usize) -> Result {
    let (device, mut host, bytes) = (bench.device.clone(), spread::<f32>(len), 4 * len);
    let (mut x, mut y) = (device.upload(&host)?, device.upload(&host)?);
    let transfer = Work::stream(0).transferring(bytes);
    bench.queued("fill", Work::stream(bytes), &mut || y.fill(1.5))?;
    bench.queued("copy_from", Work::stream(2 * bytes), &mut || y.copy_from(&x))?;
    bench.queued("copy_from, unaligned", Work::stream(2 * bytes), &mut || {
        y.slice_mut(1..)?.copy_from(&x.slice(..len - 1)?)
    })?;
    bench.waited("write", transfer, || x.write(&host))?;
    bench.waited("read", transfer, || x.read(&mut host))?;
    bench.waited("get", Work::stream(4).launching(0), || x.get(len / 2))?;
    bench.waited("zeros", Work::build(bytes), || device.zeros::<f32>(len))?;
    bench.waited("filled", Work::build(bytes), || device.filled(len, 1.5f32))?;
    bench.waited("to_buffer", Work::build(2 * bytes), || x.to_buffer())?;
    let clone = bench.wall(&mut || {
        std::hint::black_box(host.clone());
        Ok(())
    })?;
    for operation in ["upload", "to_vec"] {
        bench.peers.insert(operation, "Vec::clone", clone);
    }
    bench.waited("upload", Work::build(0).transferring(bytes), || device.upload(&host))?;
    bench.waited("to_vec", Work::build(0).transferring(bytes), || x.to_vec())?;

    let vectors = Vectors::<f32>::new(&device)?;
    let mut ten = || (0..10).try_for_each(|_| vectors.scale(-1.0, InPlace, &mut y));
    let direct = bench.wall(&mut || Ok(ten()?))?;
    let recording = bench.wall(&mut || Ok(device.record(&mut ten).map(drop)?))?;
    bench.compare("record 10 launches", recording, Kind::Build, ("launching them", direct));
    let sequence = device.record(&mut ten)?;
    let work = Work::stream(20 * bytes).launching(10);
    bench.queued("replay 10 launches", work, &mut || sequence.replay())
}
