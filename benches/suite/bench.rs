//! The clocks, and the floors that they are held against.

use std::fmt;
use std::time::Instant;

use kernelsmith::{Device, DeviceInfo};

use crate::job::Job;
use crate::peer::Peers;
use crate::row::{Kind, Results, Row};
use crate::{Result, Settings};

/// One operation of the library.
pub type Call<'a> = &'a mut dyn FnMut() -> kernelsmith::Result<()>;

/// The least that an operation must do.
#[derive(Clone, Copy)]
pub struct Work {
    kind: Kind,
    bytes: usize,
    transferred: usize,
    launches: usize,
}

impl Work {
    /// A kernel that reads and writes so many bytes of the device's memory.
    pub fn stream(bytes: usize) -> Self {
        Self { kind: Kind::Stream, bytes, transferred: 0, launches: 1 }
    }

    /// Work that sorts, searches, parses or allocates, and whose input and output are so many bytes.
    pub fn build(bytes: usize) -> Self {
        Self { kind: Kind::Build, ..Self::stream(bytes) }
    }

    /// With so many bytes between the host and the device.
    pub fn transferring(self, transferred: usize) -> Self {
        Self { transferred, ..self }
    }

    /// In so many launches that depend on each other.
    pub fn launching(self, launches: usize) -> Self {
        Self { launches, ..self }
    }
}

/// What plain copies cost on a device, in seconds.
#[derive(Default)]
struct Copies {
    /// For each byte read or written in its memory.
    byte: f64,
    /// For each byte from the host.
    transferred_byte: f64,
    /// One element, queued.
    launch: f64,
    /// One element to the host.
    wait: f64,
}

/// An open device, and the speed of its copies.
pub struct Station<'a> {
    settings: &'a Settings,
    device: Device,
    copies: Copies,
}

impl<'a> Station<'a> {
    pub fn open(settings: &'a Settings, info: &DeviceInfo) -> Result<Self> {
        let device = Device::open(&info.id())?;
        let mut station = Self { settings, device, copies: Copies::default() };
        if !station.is_warming() {
            station.copies = station.time_copies()?;
        }
        Ok(station)
    }

    fn time_copies(&self) -> Result<Copies> {
        let (device, seconds) = (&self.device, self.settings.seconds.max(0.1));
        let len = if device.info().gpu { 1 << 28 } else { 1 << 26 };
        let len = len.min(device.info().max_allocation as usize / 4);
        let (from, mut to) = (device.filled(len, 1.5f32)?, device.zeros(len)?);
        let byte = self.queued_for(seconds, &mut || to.copy_from(&from))? / (8 * len) as f64;
        let host = vec![1.5f32; len.min(1 << 25)];
        let mut part = to.slice_mut(..host.len())?;
        let transfer = self.wall_for(seconds, &mut || Ok(part.write(&host)?))?;
        let (one, mut other) = (device.filled(1, 1.5f32)?, device.zeros(1)?);
        Ok(Copies {
            byte,
            transferred_byte: transfer / size_of_val(&host[..]) as f64,
            launch: self.queued_for(seconds, &mut || other.copy_from(&one))?,
            wait: self.wall_for(seconds, &mut || Ok(one.get(0).map(drop)?))?,
        })
    }

    pub fn run(&self, job: &Job, results: &mut Results) -> Result {
        let (device, settings) = (self.device.clone(), self.settings);
        let peers = Peers::default();
        (job.run)(&mut Bench { device, settings, peers, station: self, job, results })
    }

    fn is_warming(&self) -> bool {
        self.settings.warm.is_some()
    }

    /// The median of `sample`s over about `seconds`, after one that loads the kernels.
    fn median_for(&self, seconds: f64, sample: &mut dyn FnMut() -> Result<f64>) -> Result<f64> {
        let first = sample()?;
        let (start, mut samples) = (Instant::now(), Vec::new());
        while !self.is_warming() {
            samples.push(sample()?);
            let patience = if samples.len() < 3 { 4.0 } else { 1.0 };
            if start.elapsed().as_secs_f64() >= patience * seconds || samples.len() > 200 {
                break;
            }
        }
        samples.sort_by(f64::total_cmp);
        Ok(samples.get(samples.len().saturating_sub(1) / 2).copied().unwrap_or(first))
    }

    fn queued_for(&self, seconds: f64, call: Call<'_>) -> Result<f64> {
        let mut calls = 1;
        if !self.is_warming() {
            call()?;
            let once = self.device.time(&mut *call)?.as_secs_f64();
            calls = ((seconds / 5.0 / once) as u32).clamp(1, 20);
        }
        self.median_for(seconds, &mut || {
            let time = self.device.time(|| (0..calls).try_for_each(|_| call()))?;
            Ok(time.as_secs_f64() / f64::from(calls))
        })
    }

    fn wall_for(&self, seconds: f64, call: &mut dyn FnMut() -> Result) -> Result<f64> {
        self.median_for(seconds, &mut || lap(&self.device, &mut *call))
    }
}

impl fmt::Display for Station<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Copies { byte, transferred_byte, launch, wait } = self.copies;
        write!(
            f,
            "{}: a copy moves {:.1} GB/s, and {:.1} GB/s from the host; one element takes {:.2} us \
             queued, and {:.2} us to the host",
            self.device,
            1e-9 / byte,
            1e-9 / transferred_byte,
            1e6 * launch,
            1e6 * wait
        )
    }
}

/// The seconds on the wall clock of one call, from an idle device to an idle device.
pub fn lap(device: &Device, call: impl FnOnce() -> Result) -> Result<f64> {
    device.synchronize()?;
    let start = Instant::now();
    call()?;
    device.synchronize()?;
    Ok(start.elapsed().as_secs_f64())
}

/// What a job times with.
pub struct Bench<'a> {
    pub device: Device,
    pub settings: &'a Settings,
    /// A row takes its peer from here.
    pub peers: Peers,
    /// Those of the whole run so far.
    pub results: &'a mut Results,
    station: &'a Station<'a>,
    job: &'a Job,
}

impl Bench<'_> {
    pub fn job(&self) -> &Job {
        self.job
    }

    /// Whether the run is only for the sake of compiling.
    pub fn is_warming(&self) -> bool {
        self.station.is_warming()
    }

    pub fn wants(&self, operation: &str) -> bool {
        self.settings.only.as_ref().is_none_or(|part| operation.contains(part))
    }

    /// The median of the seconds that `sample` gives.
    pub fn median(&self, sample: &mut dyn FnMut() -> Result<f64>) -> Result<f64> {
        self.station.median_for(self.settings.seconds, sample)
    }

    /// The median seconds of a call on the wall clock.
    pub fn wall(&self, call: &mut dyn FnMut() -> Result) -> Result<f64> {
        self.station.wall_for(self.settings.seconds, call)
    }

    /// The same for a call whose result is dropped off the clock.
    pub fn dropping<R>(&self, mut call: impl FnMut() -> kernelsmith::Result<R>) -> Result<f64> {
        self.median(&mut || {
            let mut kept = None;
            lap(&self.device, || Ok(call().map(|result| kept = Some(result))?))
        })
    }

    /// The median seconds of a queued call, by the device's clock.
    pub fn queued_seconds(&self, call: Call<'_>) -> Result<f64> {
        self.station.queued_for(self.settings.seconds, call)
    }

    /// A row for an operation that only queues work, by the device's clock.
    pub fn queued(&mut self, operation: &str, work: Work, call: Call<'_>) -> Result {
        if self.wants(operation) {
            let seconds = self.queued_seconds(call)?;
            self.push(operation, seconds, work.kind, Some(self.floor(work, false)), "");
        }
        Ok(())
    }

    /// A row for an operation that waits,  by the wall clock.
    pub fn waited<R>(
        &mut self,
        operation: &str,
        work: Work,
        call: impl FnMut() -> kernelsmith::Result<R>,
    ) -> Result {
        if self.wants(operation) {
            let seconds = self.dropping(call)?;
            self.report(operation, seconds, work, "");
        }
        Ok(())
    }

    /// A row for seconds that the job took from the wall clock.
    pub fn report(&mut self, operation: &str, seconds: f64, work: Work, note: &str) {
        self.push(operation, seconds, work.kind, Some(self.floor(work, true)), note);
    }

    /// The same for one of `count` steps, after all of which the job waited once.
    pub fn report_each(
        &mut self,
        operation: &str,
        seconds: f64,
        count: usize,
        work: Work,
        note: &str,
    ) {
        self.push(
            operation,
            seconds / count as f64,
            work.kind,
            Some(self.floor(work, false)),
            note,
        );
    }

    /// A row that has a peer, and no floor.
    pub fn compare(&mut self, operation: &str, seconds: f64, kind: Kind, peer: (&str, f64)) {
        self.peers.insert(operation, peer.0, peer.1);
        self.push(operation, seconds, kind, None, "");
    }

    /// A row whose point is its note. It has a peer only if `peers` has one.
    pub fn note(&mut self, operation: &str, seconds: f64, note: &str) {
        self.push(operation, seconds, Kind::Build, None, note);
    }

    /// The seconds that plain copies would take for the same work.
    pub fn floor(&self, work: Work, waits: bool) -> f64 {
        let Copies { byte, transferred_byte, launch, wait } = self.station.copies;
        let moving = byte * work.bytes as f64 + transferred_byte * work.transferred as f64;
        moving.max(launch * work.launches as f64 + if waits { wait } else { 0.0 })
    }

    fn push(&mut self, operation: &str, seconds: f64, kind: Kind, floor: Option<f64>, note: &str) {
        if self.is_warming() || !self.wants(operation) {
            return;
        }
        let row = Row {
            device: self.device.info().backend.name(),
            family: self.job.family,
            size: self.job.size.name(),
            input: self.job.input.clone(),
            precision: self.job.precision,
            operation: operation.to_owned(),
            kind,
            seconds,
            floor,
            peer: self.peers.get(operation),
            note: note.to_owned(),
        };
        println!("{row}");
        self.results.rows.push(row);
    }
}
