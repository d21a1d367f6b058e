//! The `hip` back end: AMD GPUs through HIP and hipRTC, and NVIDIA GPUs through the CUDA driver and
//! NVRTC.

mod api;
mod bindings;
mod compiler;
mod devices;
mod graph;
pub(super) mod inspect;
mod library;
mod memory;
mod program;
mod stream;
mod transfer;

use std::any::Any;
use std::ptr;
use std::sync::{Arc, OnceLock};

use bytemuck::bytes_of;

use self::api::{Api, Pointer, call};
use self::bindings::hipStream_t;
use self::devices::Found;
use self::graph::Replay;
pub(super) use self::library::Vendor;
use self::memory::{Allocator, address};
use self::program::{Kernel, Loader};
use self::stream::{Event, Stream};
use self::transfer::Bus;
use super::DeviceInfo;
use super::backend::{Backend, Command, Graph, Grid, Mark, Memory, Param, Program, Source, Span};
use super::common::Staging;
use crate::{Error, Result};

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(devices::find()?.into_iter().map(|found| found.info).collect())
}

pub(super) fn open(index: usize) -> Result<Box<dyn Backend>> {
    let found = devices::find()?.into_iter().nth(index);
    let Found { api, device, info } =
        found.ok_or_else(|| Error::NoDevice(format!("there is no device `hip:{index}`")))?;
    Hip::start(Stream::new(api, device)?, info)
}

/// A back end on a caller's stream.
///
/// # Safety
/// The stream is the vendor's, and it and its context outlive the back end.
pub(super) unsafe fn adopt(vendor: Vendor, stream: Pointer) -> Result<Box<dyn Backend>> {
    // The special stream 2 is another one on each thread, so nothing would keep our work in order.
    if stream as usize == 2 {
        return Err(Error::Invalid(
            "the per-thread default stream cannot be a device's queue".into(),
        ));
    }
    let found = devices::find()?;
    let api = Api::get(vendor).map_err(|missing| Error::NoDevice(missing.into()))?;
    // SAFETY: the caller's conditions are the same.
    let stream = unsafe { Stream::adopt(api, stream.cast()) }?;
    let found =
        found.into_iter().find(|found| found.api.vendor == vendor && found.device == stream.device);
    let found =
        found.ok_or_else(|| Error::NoDevice("there is no compiler for the stream's GPU".into()))?;
    Hip::start(stream, found.info)
}

/// One stream of a GPU.
pub(super) struct Hip {
    info: DeviceInfo,
    stream: Arc<Stream>,
    allocator: Arc<Allocator>,
    staging: Staging<Bus>,
    loader: Loader,
    fill: OnceLock<Kernel>,
}

impl Hip {
    fn start(stream: Stream, info: DeviceInfo) -> Result<Box<dyn Backend>> {
        let stream = Arc::new(stream);
        Ok(Box::new(Self {
            loader: Loader::new(&stream, &info)?,
            allocator: Arc::new(Allocator::new(&stream, info.memory)),
            staging: Staging::new(Bus(stream.clone())),
            fill: OnceLock::new(),
            stream,
            info,
        }))
    }

    /// The stream, and on NVIDIA its context.
    pub fn handles(&self) -> (Pointer, Option<Pointer>) {
        (self.stream.raw.cast(), self.stream.api.cuda().map(|_| self.stream.context() as Pointer))
    }

    /// A caller's `bytes` at `start`, unless the driver knows that they do not fit their allocation.
    pub fn borrow(&self, start: usize, bytes: usize) -> Result<Box<dyn Memory>> {
        struct Borrowed(usize);
        impl Memory for Borrowed {
            fn handle(&self) -> usize {
                self.0
            }
        }
        let _entered = self.stream.enter()?;
        let (mut base, mut size) = (ptr::null_mut(), 0);
        // SAFETY: the call takes any address, and writes two values.
        let known = unsafe {
            call!(self.stream.api, address_range(&mut base, &mut size, start as Pointer))
        };
        let room = known.map_or(usize::MAX, |()| (base as usize + size).saturating_sub(start));
        super::backend::check_room(bytes, room)?;
        Ok(Box::new(Borrowed(start)))
    }

    /// The kernel that fills with `pattern`, unless all of its bytes are alike and the driver can.
    fn fill_kernel(&self, pattern: &[u8]) -> Result<Option<&Kernel>> {
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            return Ok(None);
        }
        if self.fill.get().is_none() {
            let _ = self.fill.set(self.loader.load(
                "fill",
                "fill",
                include_str!("support.hip"),
                true,
            )?);
        }
        Ok(self.fill.get())
    }

    /// # Safety
    /// As for [`Backend::fill`]; the context is current.
    unsafe fn fill_on(&self, stream: hipStream_t, to: Span, pattern: &[u8]) -> Result<()> {
        const PIECE: usize = 128;
        const GROUP: usize = 256;
        let Some(kernel) = self.fill_kernel(pattern)? else {
            // SAFETY: the caller vouches for the span.
            return unsafe {
                call!(self.stream.api, set_bytes(address(to), pattern[0], to.bytes, stream))
            };
        };
        // The kernel needs a work-item for each byte of the pattern, at the least.
        let items = (to.bytes / 8).min(self.info.compute_units * 8192).max(pattern.len());
        let grid =
            Grid { dimensions: 1, groups: [items.div_ceil(GROUP), 1, 1], group: [GROUP, 1, 1] };
        for (index, bytes) in pattern.chunks(PIECE).enumerate() {
            let mut piece = [0; PIECE];
            piece[..bytes.len()].copy_from_slice(bytes);
            let sizes =
                [to.bytes, pattern.len(), index * PIECE, bytes.len()].map(|size| size as u64);
            let [a, b, c, d] = sizes.each_ref().map(|size| Param::Value(bytes_of(size)));
            // SAFETY: these are the kernel's parameters, and it writes only the span.
            unsafe {
                kernel.launch_on(
                    stream,
                    &grid,
                    &[Param::Buffer(to), a, b, c, d, Param::Value(&piece)],
                )
            }?;
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Backend::copy`]; the context is current.
    unsafe fn copy_on(&self, stream: hipStream_t, from: Span, to: Span) -> Result<()> {
        // SAFETY: the caller vouches for both spans.
        unsafe { call!(self.stream.api, copy(address(to), address(from), to.bytes, stream)) }
    }

    /// # Safety
    /// The command meets the conditions of its own call; the context is current.
    unsafe fn queue_on(&self, stream: hipStream_t, command: &Command) -> Result<()> {
        // SAFETY: the caller's conditions are the same.
        unsafe {
            match command {
                Command::Copy { from, to } => self.copy_on(stream, *from, *to),
                Command::Fill { to, pattern } => self.fill_on(stream, *to, pattern),
                Command::Launch(launch) => (&*launch.program as &dyn Any)
                    .downcast_ref::<Kernel>()
                    .ok_or_else(|| {
                        Error::Invalid("a recorded kernel is from another device".into())
                    })?
                    .launch_on(stream, &launch.grid, &launch.params()),
            }
        }
    }
}

impl Backend for Hip {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self) -> Result<u64> {
        self.allocator.free_memory()
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        match self.allocator.allocate(bytes)? {
            Some(block) => Ok(Box::new(block)),
            None => Err(Error::OutOfMemory { device: self.info.to_string(), bytes: bytes as u128 }),
        }
    }

    unsafe fn write(&self, to: Span, from: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the span.
        unsafe { self.staging.write(to, from) }
    }

    unsafe fn read(&self, from: Span, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the span.
        unsafe { self.staging.read(from, to) }
    }

    unsafe fn copy(&self, from: Span, to: Span) -> Result<()> {
        let _entered = self.stream.enter()?;
        // SAFETY: the caller's conditions are the same.
        unsafe { self.copy_on(self.stream.raw, from, to) }
    }

    unsafe fn fill(&self, to: Span, pattern: &[u8]) -> Result<()> {
        let _entered = self.stream.enter()?;
        // SAFETY: the caller's conditions are the same.
        unsafe { self.fill_on(self.stream.raw, to, pattern) }
    }

    fn load(&self, source: &Source<'_>) -> Result<Arc<dyn Program>> {
        let text = self.loader.compiler.text(source.preamble, source.variant.hip);
        Ok(Arc::new(self.loader.load(source.name, source.entry, &text, source.contract)?))
    }

    unsafe fn graph(&self, commands: &[Command]) -> Result<Option<Box<dyn Graph>>> {
        // Loading a module may wait for the device, which a capture forbids.
        for command in commands {
            if let Command::Fill { pattern, .. } = command {
                self.fill_kernel(pattern)?;
            }
        }
        // SAFETY: the caller vouches for the commands.
        let queue = |stream| {
            commands.iter().try_for_each(|command| unsafe { self.queue_on(stream, command) })
        };
        // What cannot be captured replays as a loop, which reports any fault of its own.
        Ok(Replay::capture(&self.stream, queue).ok().map(|replay| Box::new(replay) as _))
    }

    #[cfg(feature = "lbm")]
    fn sibling(&self) -> Result<Option<Box<dyn Backend>>> {
        Self::start(self.stream.sibling()?, self.info.clone()).map(Some)
    }

    fn mark(&self) -> Result<Box<dyn Mark>> {
        Ok(Box::new(Event::record(&self.stream, true)?))
    }

    fn synchronize(&self) -> Result<()> {
        self.stream.synchronize()
    }
}
