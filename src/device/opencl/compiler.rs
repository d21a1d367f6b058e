//! Builds programs, from text or from the cache.

use std::ffi::{CStr, CString};
use std::ptr;

use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_KERNEL_NAME};
use opencl3::{kernel as kernels, program as programs};

use super::devices::Driver;
use super::queue::{Owned, Queue, failed};
use crate::device::cache;
use crate::device::common::program_text;
use crate::{Error, Result};

/// A variant, ready for a driver.
pub(super) struct Job<'a> {
    queue: &'a Queue,
    name: &'a str,
    text: String,
    options: &'static CStr,
}

impl<'a> Job<'a> {
    pub fn new(
        queue: &'a Queue,
        name: &'a str,
        preamble: &str,
        pieces: &[&str],
        contract: bool,
    ) -> Self {
        // The pragma stands first, so that it covers the headers' functions too.
        let pragma = if contract { "" } else { "#pragma OPENCL FP_CONTRACT OFF\n" };
        let text = program_text(&["KS_OPENCL"], &[pragma, preamble].concat(), pieces);
        // Some drivers print warnings on standard error.
        let options = match queue.found.rounds {
            true => c"-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt",
            false => c"-cl-std=CL1.2 -w",
        };
        Self { queue, name, text, options }
    }

    /// The kernel `entry`, from the cache or the compiler.
    pub fn load(&self, entry: &str, groups_per_unit: Option<usize>) -> Result<Owned> {
        let found = &self.queue.found;
        let _turn = (found.driver == Driver::Oclgrind).then(|| self.queue.turn());
        let groups = groups_per_unit.filter(|_| found.driver == Driver::Nvidia);
        let options = format!("{} {groups:?}", self.options.to_string_lossy());
        let target = ["opencl", &found.info.name, &found.info.driver, &options];
        // PoCL has a cache of its own, and asking for its binary makes it compile once more.
        let cached = (found.driver != Driver::Pocl)
            .then(|| cache::Entry::new(&target, &self.text))
            .flatten();
        let restore =
            |cached: &cache::Entry| self.kernel(&self.restore(&cached.read()?)?, entry).ok();
        if let Some(kernel) = cached.as_ref().and_then(restore) {
            return Ok(kernel);
        }
        let mut program = self.compile()?;
        let mut binary = (cached.is_some() || groups.is_some()).then(|| binary(&program)).flatten();
        if let Some(bounded) = binary.as_deref().zip(groups).and_then(with_groups_per_unit)
            && let Some(rebuilt) = self.restore(&bounded)
        {
            (program, binary) = (rebuilt, Some(bounded));
        }
        if let Some((cached, binary)) = cached.zip(binary) {
            cached.write(&binary);
        }
        self.kernel(&program, entry)
    }

    fn restore(&self, binary: &[u8]) -> Option<Owned> {
        let (context, device) = (self.queue.context.raw, self.queue.found.device.id());
        // SAFETY: the device is one of the context's, and the program is new.
        let program = unsafe {
            Owned::new(
                programs::create_program_with_binary(context, &[device], &[binary]).ok()?,
                programs::release_program,
            )
        };
        self.build(program).ok()
    }

    fn compile(&self) -> Result<Owned> {
        let program = programs::create_program_with_source(self.queue.context.raw, &[&self.text]);
        // SAFETY: the program is new.
        self.build(unsafe {
            Owned::new(
                program.map_err(failed("clCreateProgramWithSource"))?,
                programs::release_program,
            )
        })
    }

    fn build(&self, program: Owned) -> Result<Owned> {
        let device = self.queue.found.device.id();
        let Err(status) =
            programs::build_program(program.raw, &[device], self.options, None, ptr::null_mut())
        else {
            return Ok(program);
        };
        let log =
            programs::get_program_build_info(program.raw, device, programs::CL_PROGRAM_BUILD_LOG);
        let log = log.map(String::from).unwrap_or_default().trim().to_owned();
        match status == CL_BUILD_PROGRAM_FAILURE || !log.is_empty() {
            true => Err(Error::Compile { kernel: self.name.into(), log }),
            false => Err(failed("clBuildProgram")(status)),
        }
    }

    /// A kernel, which keeps its program alive.
    fn kernel(&self, program: &Owned, entry: &str) -> Result<Owned> {
        let name = CString::new(entry).map_err(|_| CL_INVALID_KERNEL_NAME);
        let kernel = name.and_then(|name| kernels::create_kernel(program.raw, &name));
        // SAFETY: the kernel is new.
        Ok(unsafe {
            Owned::new(kernel.map_err(failed("clCreateKernel"))?, kernels::release_kernel)
        })
    }
}

fn binary(program: &Owned) -> Option<Vec<u8>> {
    let binaries = programs::get_program_info(program.raw, programs::CL_PROGRAM_BINARIES).ok()?;
    binaries.to_vec_vec_uchar().into_iter().find(|binary| !binary.is_empty())
}

/// NVIDIA's binary is PTX, which has a word for what OpenCL C cannot say. Without it the driver saves
/// registers for groups that never come, and so keeps fewer loads in flight.
fn with_groups_per_unit((binary, groups): (&[u8], usize)) -> Option<Vec<u8>> {
    const GROUP_SIZE: &str = ".reqntid";
    let ptx = str::from_utf8(binary).ok().filter(|ptx| ptx.contains(GROUP_SIZE))?;
    Some(ptx.replace(GROUP_SIZE, &format!(".minnctapersm {groups}\n{GROUP_SIZE}")).into_bytes())
}
