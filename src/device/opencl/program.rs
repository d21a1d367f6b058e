//! Launches kernels, setting only the arguments that changed.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use opencl3::kernel::{CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_NUM_ARGS, CL_KERNEL_WORK_GROUP_SIZE};
use opencl3::kernel::{get_kernel_info, get_kernel_work_group_info};

use super::devices::Driver;
use super::queue::{Owned, Queue, check, enqueue, failed};
use crate::Result;
use crate::device::backend::{Grid, Param, Program};
use crate::sync::lock;

/// A compiled kernel.
pub(super) struct Kernel {
    /// Locked from the first argument to the launch, since the arguments live in the kernel.
    state: Mutex<State>,
    queue: Arc<Queue>,
    max_group_size: usize,
    local_memory: usize,
}

struct State {
    kernel: Owned,
    /// What each argument was last set to, if that is known and fits a word.
    known: Box<[Option<u64>]>,
    /// [`Queue::releases`] at that time.
    releases: u64,
}

impl Kernel {
    pub fn new(queue: &Arc<Queue>, kernel: Owned, group: Option<[usize; 3]>) -> Result<Self> {
        let found = &queue.found;
        let ask = |name| {
            get_kernel_work_group_info(kernel.raw, found.device.id(), name)
                .map_err(failed("clGetKernelWorkGroupInfo"))
        };
        let max_group_size = match found.driver {
            // It reports 256 for every kernel, and refuses a launch only if the registers run out.
            Driver::Nvidia => {
                group.map_or(found.info.max_group_size, |group| group.iter().product())
            }
            _ => ask(CL_KERNEL_WORK_GROUP_SIZE)?.to_size(),
        };
        let local_memory = ask(CL_KERNEL_LOCAL_MEM_SIZE)?.to_ulong() as usize;
        let count = get_kernel_info(kernel.raw, CL_KERNEL_NUM_ARGS)
            .map_err(failed("clGetKernelInfo"))?
            .to_uint();
        let state =
            Mutex::new(State { kernel, known: vec![None; count as usize].into(), releases: 0 });
        Ok(Self { state, queue: queue.clone(), max_group_size, local_memory })
    }

    /// Sets the arguments, and hands the `cl_kernel` and the grid's work-items to `submit`.
    #[inline]
    pub fn with_arguments(
        &self,
        grid: &Grid,
        params: &[Param<'_>],
        submit: impl FnOnce(*mut c_void, *const usize) -> Result<()>,
    ) -> Result<()> {
        let state = &mut *lock(&self.state);
        let releases = self.queue.releases.load(Ordering::SeqCst);
        if state.releases != releases {
            state.known.fill(None);
            state.releases = releases;
        }
        let mut offset_index = params.len();
        for (index, param) in params.iter().enumerate() {
            match *param {
                Param::Value(bytes) => {
                    let word = match bytes.len() {
                        4 => Some(bytemuck::pod_read_unaligned::<u32>(bytes).into()),
                        8 => Some(bytemuck::pod_read_unaligned(bytes)),
                        _ => None,
                    };
                    self.set(state, index, word, bytes.len(), bytes.as_ptr())?;
                }
                Param::Local { bytes, .. } => {
                    self.set(state, index, Some(bytes.into()), bytes as usize, ptr::null())?
                }
                Param::Buffer(mut span) => {
                    // NVIDIA's driver spends time on each buffer of a launch, but not on a null one.
                    if span.bytes == 0 {
                        (span.handle, span.offset) = (0, 0);
                    }
                    let handle = ptr::from_ref(&span.handle).cast();
                    self.set(state, index, Some(span.handle as u64), size_of::<usize>(), handle)?;
                    self.set_word(state, offset_index, span.offset as u64)?;
                    offset_index += 1;
                }
            }
        }
        let range: [usize; 3] =
            std::array::from_fn(|dimension| grid.groups[dimension] * grid.group[dimension]);
        submit(state.kernel.raw, range.as_ptr())
    }

    /// Sets an argument, unless `word` shows that it has this value already.
    #[inline]
    fn set(
        &self,
        state: &mut State,
        index: usize,
        word: Option<u64>,
        size: usize,
        value: *const u8,
    ) -> Result<()> {
        if word.is_some() && state.known.get(index) == Some(&word) {
            return Ok(());
        }
        let status =
            self.queue.loader.clSetKernelArg(state.kernel.raw, index as u32, size, value.cast());
        let result = check("clSetKernelArg", status);
        if let Some(known) = state.known.get_mut(index) {
            *known = word.filter(|_| result.is_ok());
        }
        result
    }

    #[inline]
    fn set_word(&self, state: &mut State, index: usize, word: u64) -> Result<()> {
        self.set(state, index, Some(word), size_of::<u64>(), ptr::from_ref(&word).cast())
    }
}

impl Program for Kernel {
    fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    fn local_memory(&self) -> usize {
        self.local_memory
    }

    unsafe fn launch(&self, grid: &Grid, params: &[Param<'_>]) -> Result<()> {
        let (dimensions, group) = (grid.dimensions as u32, grid.group.as_ptr());
        self.with_arguments(grid, params, |kernel, range| {
            enqueue!(
                self.queue,
                clEnqueueNDRangeKernel(kernel, dimensions, ptr::null(), range, group)
            )
        })
    }
}
