//! NVRTC and hipRTC, which turn HIP text into device code.

use std::ffi::{CString, c_char, c_int};
use std::ptr;
use std::sync::OnceLock;

use super::api::{Api, SUCCESS};
use super::bindings::hiprtcProgram;
use super::library::{Vendor, table};
use crate::device::common::{LLVM_CLASH, has_loaded, program_text};
use crate::{Error, Result};

/// The newest major version that is looked for when no driver sets a bound.
const NEWEST: i32 = 15;

type Strings = *mut *const c_char;

table! {
    /// The calls that both compilers have.
    Calls {
        version(*mut c_int, *mut c_int) = nvrtcVersion | hiprtcVersion;
        create(*mut hiprtcProgram, *const c_char, *const c_char, c_int, Strings, Strings)
            = nvrtcCreateProgram | hiprtcCreateProgram;
        destroy(*mut hiprtcProgram) = nvrtcDestroyProgram | hiprtcDestroyProgram;
        compile(hiprtcProgram, c_int, Strings) = nvrtcCompileProgram | hiprtcCompileProgram;
        log_size(hiprtcProgram, *mut usize) = nvrtcGetProgramLogSize | hiprtcGetProgramLogSize;
        log(hiprtcProgram, *mut c_char) = nvrtcGetProgramLog | hiprtcGetProgramLog;
        code_size(hiprtcProgram, *mut usize) = nvrtcGetCUBINSize | hiprtcGetCodeSize;
        code(hiprtcProgram, *mut c_char) = nvrtcGetCUBIN | hiprtcGetCode;
    }
}

table! {
    /// The calls that only NVRTC has.
    NvrtcCalls {
        ptx_size(hiprtcProgram, *mut usize) = nvrtcGetPTXSize;
        ptx(hiprtcProgram, *mut c_char) = nvrtcGetPTX;
        architecture_count(*mut c_int) = nvrtcGetNumSupportedArchs;
        architectures(*mut c_int) = nvrtcGetSupportedArchs;
    }
}

/// A vendor's run-time compiler.
pub(in crate::device) struct Compiler {
    vendor: Vendor,
    calls: Calls,
    nvrtc: Option<NvrtcCalls>,
    /// Its major and minor version.
    pub version: (i32, i32),
}

/// What a compiler made.
pub(in crate::device) struct Output {
    /// A cubin or a code object. Empty if only PTX was asked for.
    pub code: Vec<u8>,
    /// Empty on AMD.
    pub ptx: String,
    pub log: String,
}

impl Compiler {
    /// The vendor's compiler, or what is wrong with it.
    pub fn get(vendor: Vendor) -> Result<&'static Self, &'static str> {
        static LOADED: [OnceLock<Result<Compiler, String>>; 2] = [const { OnceLock::new() }; 2];
        LOADED[vendor as usize].get_or_init(|| Self::load(vendor)).as_ref().map_err(String::as_str)
    }

    fn load(vendor: Vendor) -> Result<Self, String> {
        // NVIDIA's driver cannot load code from a later major version of NVRTC.
        let driver =
            (vendor == Vendor::Nvidia).then(|| Api::get(vendor).ok()?.version().ok()).flatten();
        let library = vendor.compiler(driver.map_or(NEWEST, |(major, _)| major)).ok_or_else(|| match vendor {
            Vendor::Nvidia => format!(
                "NVRTC (libnvrtc{}) is not installed: put it on the library path, or set CUDA_HOME",
                driver.map(|(major, _)| format!(", version {major} or earlier")).unwrap_or_default()
            ),
            Vendor::Amd => "hipRTC (libhiprtc) is not installed: put it on the library path, or set ROCM_PATH".into(),
        })?;
        // AMD's own builds keep their LLVM to themselves.
        if vendor == Vendor::Amd && has_loaded(&["libclang-cpp", "-linux-gnu/libamdhip64"]) {
            return Err(LLVM_CLASH.into());
        }
        let calls = Calls::fill(library, vendor)?;
        let nvrtc =
            (vendor == Vendor::Nvidia).then(|| NvrtcCalls::fill(library, vendor)).transpose()?;
        let mut version = (0, 0);
        // SAFETY: the call writes two integers.
        unsafe { (calls.version.function)(&mut version.0, &mut version.1) };
        Ok(Self { vendor, calls, nvrtc, version })
    }

    /// NVRTC's name for the code to make for a compute capability such as 90: a cubin if it knows
    /// the GPU, or else PTX for the driver to finish.
    pub(super) fn architecture(&self, capability: c_int) -> Option<String> {
        let nvrtc = self.nvrtc.as_ref()?;
        let mut count = 0;
        // SAFETY: the second call writes as many integers as the first one counts.
        let known = unsafe {
            (nvrtc.architecture_count.function)(&mut count);
            let mut known = vec![0; count as usize];
            (nvrtc.architectures.function)(known.as_mut_ptr());
            known
        };
        let best = known.into_iter().filter(|&known| known <= capability).max()?;
        Some(if best == capability { format!("sm_{best}") } else { format!("compute_{best}") })
    }

    /// The whole text of a variant.
    pub fn text(&self, preamble: &str, pieces: &[&str]) -> String {
        let vendor = if self.vendor == Vendor::Nvidia { "KS_CUDA" } else { "KS_AMD" };
        program_text(&["KS_HIP", vendor], preamble, pieces)
    }

    /// The options for a kernel. Without an architecture, hipRTC takes the current device's.
    pub fn options(&self, architecture: Option<&str>, contract: bool) -> Vec<String> {
        let fixed: &[_] = match (self.vendor, contract) {
            (Vendor::Nvidia, true) => &["-std=c++17", "-default-device", "--fmad=true"],
            (Vendor::Nvidia, false) => &["-std=c++17", "-default-device", "--fmad=false"],
            (Vendor::Amd, true) => &["-std=c++17", "-O3"],
            (Vendor::Amd, false) => &["-std=c++17", "-O3", "-ffp-contract=off"],
        };
        let architecture = architecture.map(|name| format!("--gpu-architecture={name}"));
        // NVRTC's own cache would repeat ours, and leave out the assembler's report.
        let uncached =
            (self.vendor == Vendor::Nvidia && self.version >= (12, 9)).then_some(&"--no-cache");
        fixed.iter().chain(uncached).map(|&option| option.to_owned()).chain(architecture).collect()
    }

    /// Compiles `text`. Calls from several threads run side by side.
    pub fn compile(&self, kernel: &str, text: &str, options: &[String]) -> Result<Output> {
        let refusal = |log| Error::Compile { kernel: kernel.into(), log };
        let c_string = |text: &str| {
            CString::new(text).map_err(|_| refusal("the source holds a NUL byte".into()))
        };
        let text = c_string(text)?;
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>>>()?;
        let mut options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (calls, none) = (&self.calls, ptr::null_mut());
        let mut program = ptr::null_mut();
        // SAFETY: the strings outlive the program, which is destroyed once, after its last use.
        // Each getter writes as many bytes as its partner has counted.
        let (status, output) = unsafe {
            let status = (calls.create.function)(
                &mut program,
                text.as_ptr(),
                c"kernel.hip".as_ptr(),
                0,
                none,
                none,
            );
            if status != SUCCESS {
                return Err(Error::Driver {
                    call: calls.create.name,
                    message: format!("error {status}"),
                });
            }
            let status =
                (calls.compile.function)(program, options.len() as c_int, options.as_mut_ptr());
            let fetch = |size: unsafe extern "C" fn(_, *mut usize) -> u32,
                         get: unsafe extern "C" fn(_, _) -> u32| {
                let mut len = 0;
                size(program, &mut len);
                // Some releases of hipRTC write a NUL past the length that they report.
                let mut bytes = vec![0u8; len + 1];
                let fetched =
                    len > 0 && get(program, bytes.as_mut_ptr().cast::<c_char>()) == SUCCESS;
                bytes.truncate(if fetched { len } else { 0 });
                bytes
            };
            let string = |bytes: Vec<u8>| {
                String::from_utf8_lossy(&bytes).trim_end_matches(['\0', '\n']).to_owned()
            };
            let log = string(fetch(calls.log_size.function, calls.log.function));
            let mut output = Output { code: Vec::new(), ptx: String::new(), log };
            if status == SUCCESS {
                output.code = fetch(calls.code_size.function, calls.code.function);
                if let Some(nvrtc) = &self.nvrtc {
                    output.ptx = string(fetch(nvrtc.ptx_size.function, nvrtc.ptx.function));
                }
            }
            (calls.destroy.function)(&mut program);
            (status, output)
        };
        match status {
            SUCCESS => Ok(output),
            _ if output.log.is_empty() => {
                Err(refusal(format!("{} gave error {status}", calls.compile.name)))
            }
            _ => Err(refusal(output.log)),
        }
    }
}
