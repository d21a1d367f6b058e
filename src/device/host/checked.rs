//! Runs checked code, and turns its first fault into an error that points into the spec.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::sync::Mutex;
use std::{ptr, slice};

use super::super::backend::{Memory, Param};
use super::super::host_abi::{Checks, Event, Launch, Request, RequestKind, Site};
use super::coroutines::Stop;
use super::memory::Allocation;
use super::regions::{Origin, Region, holds};
use super::scratch::{Scratch, Task};
use super::{LOCAL_MEMORY, address, lock};
use crate::{Error, Result};

/// The room for each parameter's local memory, with a gap on both sides.
const LOCAL_SLOT: usize = 3 * LOCAL_MEMORY;

/// Runs all groups in order, on this thread. After a fault, the buffers are as they were.
///
/// # Safety
/// The task is that of checked code, `params` match its signature, and their spans are alive.
pub(super) unsafe fn run(
    kernel: &str,
    checks: &Checks,
    scratch: &mut Scratch,
    task: &Task<'_>,
    params: &[Param<'_>],
    groups: usize,
) -> Result<()> {
    // Checked code keeps its ids in plain statics.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _alone = lock(&ONE_AT_A_TIME);

    // SAFETY: these lists have an entry for each parameter.
    let (names, sizes, mut addresses) = unsafe {
        let addresses = slice::from_raw_parts(task.launch.params, params.len()).to_vec();
        let sizes = slice::from_raw_parts(checks.element_sizes, params.len());
        (text(checks.param_names), sizes, addresses)
    };
    let is_local = |param: &&Param<'_>| matches!(param, Param::Local { .. });
    let locals = params.iter().filter(is_local).count();
    let local_memory = Allocation::new(locals * LOCAL_SLOT)?;
    let dynamic_local = local_memory.handle() + LOCAL_MEMORY;
    let offsets: Vec<u32> = (0..locals).map(|i| (i * LOCAL_SLOT) as u32).collect();
    let mut next_offset = offsets.iter();

    let mut regions: Vec<Region> = Vec::new();
    for (index, name) in names.split(',').enumerate().take(params.len()) {
        if let Some(own) = buffer(&params[index]) {
            let region = stage(name, own, params, &mut regions)?;
            region.element = sizes[index];
            addresses[index] = region.start();
        } else if let Param::Local { bytes, .. } = params[index]
            && let Some(offset) = next_offset.next()
        {
            let start = dynamic_local + *offset as usize;
            let own = start..start + bytes as usize;
            regions.push(Region::over(name, own, Origin::Parameter, LOCAL_MEMORY));
            addresses[index] = ptr::from_ref(offset).cast();
        }
    }
    // SAFETY: the caller vouches for the spans, and has the queue's turn.
    regions.iter().for_each(|region| unsafe { region.fetch() });

    let launch = Launch { params: addresses.as_ptr(), ..*task.launch };
    let task = Task { launch: &launch, local_bytes: 0, ..*task };
    let checker = Checker {
        kernel: kernel.to_owned(),
        sites: checks.sites,
        groups: launch.groups,
        group: launch.group,
        dimensions: launch.dimensions,
        regions: RefCell::new(regions),
        fault: Cell::new(None),
    };
    let mut worker = scratch.worker(&task)?;
    worker.dynamic_local = dynamic_local as *mut u8;
    // SAFETY: the code asks the checker before each access, and for each local array.
    unsafe { scratch.team.run(&task, worker, 0..groups, Some(&checker)) }?;
    // SAFETY: as for `fetch`.
    checker.regions.borrow().iter().for_each(|region| unsafe { region.store() });
    Ok(())
}

fn buffer(param: &Param<'_>) -> Option<Range<usize>> {
    let Param::Buffer(span) = *param else { return None };
    Some(address(span)..address(span) + span.bytes)
}

/// The region of a buffer. Equal ones share a copy, and those that overlap in part stay in place.
fn stage<'a>(
    name: &str,
    own: Range<usize>,
    params: &[Param<'_>],
    regions: &'a mut Vec<Region>,
) -> Result<&'a mut Region> {
    let origin = Origin::Buffer(own.start);
    let same = |region: &Region| region.origin == origin && region.addresses.len() == own.len();
    let overlaps =
        |other: Range<usize>| other != own && other.start < own.end && own.start < other.end;
    let index = regions.iter().position(same).unwrap_or(regions.len());
    if index == regions.len() {
        regions.push(match params.iter().filter_map(buffer).any(overlaps) {
            true => Region::over(name, own.clone(), origin, own.len()),
            false => Region::apart(name, own.len(), origin)?,
        });
    }
    Ok(&mut regions[index])
}

/// Judges the requests and the barriers of one launch.
pub(super) struct Checker {
    kernel: String,
    sites: *const Site,
    groups: [usize; 3],
    group: [usize; 3],
    dimensions: usize,
    regions: RefCell<Vec<Region>>,
    /// The first refusal.
    fault: Cell<Option<Error>>,
}

impl Checker {
    /// Whether the work-item may go on.
    ///
    /// # Safety
    /// The request comes from checked code that runs on `stack`.
    #[inline(never)]
    pub unsafe fn allows(&self, request: &mut Request, stack: &Range<usize>) -> bool {
        // SAFETY: the caller vouches for it.
        let Err(error) = (unsafe { self.judge(request, stack) }) else { return true };
        self.fault.set(self.fault.take().or(Some(error)));
        false
    }

    /// # Safety
    /// As for `allows`.
    unsafe fn judge(&self, request: &mut Request, stack: &Range<usize>) -> Result<()> {
        let Request { kind, value, bytes, name, .. } = *request;
        // SAFETY: a request's name is a static string.
        let name = || unsafe { text(name) };
        let mut regions = self.regions.borrow_mut();
        let deed = match kind {
            RequestKind::Read | RequestKind::Write if holds(stack, value, bytes) => return Ok(()),
            RequestKind::Read | RequestKind::Write => {
                if let Some(region) = regions.iter_mut().find(|r| holds(&r.addresses, value, bytes))
                {
                    region.written |= kind == RequestKind::Write;
                    return Ok(());
                }
                let near =
                    regions.iter().filter_map(|region| Some((region.distance(value)?, region)));
                let target = match near.min_by_key(|(distance, _)| *distance) {
                    Some((_, region)) => region.describe(value, bytes),
                    None => format!("{bytes} bytes far outside every buffer and local array"),
                };
                format!("{} {target}", if kind == RequestKind::Read { "reads" } else { "writes" })
            }
            RequestKind::Local => {
                let origin = Origin::Declared(value);
                let known = regions.iter().position(|region| region.origin == origin);
                let index = known.unwrap_or(regions.len());
                if known.is_none() {
                    regions.push(Region::apart(&name(), bytes, origin)?);
                }
                request.value = regions[index].addresses.start;
                return Ok(());
            }
            RequestKind::Index => {
                format!("uses the index {} in an array of type {}", value as isize, name())
            }
            RequestKind::Divide => "divides an integer by zero".to_owned(),
        };
        // SAFETY: the caller vouches for the frame and the stack.
        let place = unsafe { callers(request.frame, stack) }.find_map(|at| self.place(at));
        Err(self.error(place, request.global_id, &deed))
    }

    /// Reports a refusal, or work-items of a group that have not all stopped at the same place.
    pub fn after_round(&self, group: usize, stops: &[Stop]) -> Result<()> {
        if let Some(error) = self.fault.take() {
            return Err(error);
        }
        let Some(waiting) = stops.iter().position(|stop| stop.event == Event::Barrier) else {
            return Ok(());
        };
        let Some(other) = stops.iter().position(|stop| *stop != stops[waiting]) else {
            return Ok(());
        };
        let global_id = |item: usize| {
            let (group, local) = (unravel(group, self.groups), unravel(item, self.group));
            std::array::from_fn(|d| group[d] * self.group[d] + local[d])
        };
        let instead = match (stops[other].event, self.place(stops[other].detail)) {
            (Event::Barrier, Some(place)) => format!("waits at the barrier of {place}"),
            (Event::Barrier, None) => "waits at another".to_owned(),
            _ => "ends without reaching it".to_owned(),
        };
        let other = self.id(global_id(other));
        let deed = format!("waits at a barrier, but work-item {other} of its group {instead}");
        Err(self.error(self.place(stops[waiting].detail), global_id(waiting), &deed))
    }

    fn error(&self, place: Option<String>, global_id: [usize; 3], deed: &str) -> Error {
        let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
        let problem = format!("{place}work-item {} {deed}", self.id(global_id));
        Error::Kernel { kernel: self.kernel.clone(), problem }
    }

    fn id(&self, [x, y, z]: [usize; 3]) -> String {
        match self.dimensions {
            1 => x.to_string(),
            2 => format!("({x}, {y})"),
            _ => format!("({x}, {y}, {z})"),
        }
    }

    /// The file and line of a call, if the spec has it.
    fn place(&self, return_address: usize) -> Option<String> {
        // SAFETY: the list is static, is read up to its end only, and has static strings.
        unsafe {
            let sites = (0..).map(|index| &*self.sites.add(index));
            let mut sites = sites.take_while(|site| site.return_address != 0);
            let site = sites.find(|site| site.return_address == return_address)?;
            Some(format!("{}:{}", text(site.file), site.line))
        }
    }
}

fn unravel(index: usize, [nx, ny, _]: [usize; 3]) -> [usize; 3] {
    [index % nx, index / nx % ny, index / nx / ny]
}

/// The return addresses along a chain of frame pointers, innermost first.
///
/// # Safety
/// `stack` is the running coroutine's, and `frame` is a frame on it.
unsafe fn callers(mut frame: usize, stack: &Range<usize>) -> impl Iterator<Item = usize> {
    let mut rest = frame..stack.end;
    std::iter::from_fn(move || {
        if !holds(&rest, frame, size_of::<[usize; 2]>()) {
            return None;
        }
        // SAFETY: both words lie in the used part of the stack.
        let [outer, return_address] = unsafe { (frame as *const [usize; 2]).read_unaligned() };
        (rest.start, frame) = (frame + 1, outer);
        Some(return_address)
    })
}

/// # Safety
/// `string` ends with a zero byte.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller vouches for it.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
