//! Finds the vendors' libraries at run time, and fills tables of calls from them.

use std::env;
use std::ffi::{CStr, c_char};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use libloading::Library;

/// Whose libraries fill a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::device) enum Vendor {
    Nvidia,
    Amd,
}

/// The major versions of ROCm whose libraries are looked for.
const ROCM: RangeInclusive<i32> = 5..=7;

impl Vendor {
    /// Where its toolkit may be installed, the user's choice first.
    pub fn roots(self) -> Vec<PathBuf> {
        let (variables, usual): (&[_], &[_]) = match self {
            Self::Nvidia => (
                &["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"],
                &["/usr/local/cuda", "/opt/cuda"],
            ),
            Self::Amd => (&["ROCM_PATH", "HIP_PATH"], &["/opt/rocm"]),
        };
        let chosen = variables.iter().filter_map(env::var_os).map(PathBuf::from);
        chosen
            .filter(|path| path.is_absolute())
            .chain(usual.iter().filter(|_| cfg!(unix)).map(PathBuf::from))
            .collect()
    }

    /// The first of `names` that loads, by the system's search or from a toolkit.
    fn open(self, names: &[String]) -> Option<&'static Library> {
        let folders = if cfg!(windows) { ["bin", "bin/x64"] } else { ["lib64", "lib"] };
        let toolkits =
            self.roots().into_iter().flat_map(|root| folders.map(|folder| root.join(folder)));
        let folders: Vec<_> = [PathBuf::new()].into_iter().chain(toolkits).collect();
        names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).find_map(
            |path| {
                let library = load(&path)?;
                // NVRTC opens this companion by its bare name, which works once it is loaded.
                let folder = path.parent().filter(|_| path.to_string_lossy().contains("nvrtc"));
                for file in
                    folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten()
                {
                    let name = file.file_name().to_string_lossy().into_owned();
                    if name.contains("nvrtc-builtins.so") || name.starts_with("nvrtc-builtins64") {
                        load(&file.path());
                    }
                }
                Some(library)
            },
        )
    }

    /// The CUDA driver, or the HIP runtime.
    pub(super) fn driver(self) -> Option<&'static Library> {
        self.open(&match (self, cfg!(windows)) {
            (Self::Nvidia, false) => vec!["libcuda.so.1".into()],
            (Self::Nvidia, true) => vec!["nvcuda.dll".into()],
            (Self::Amd, false) => {
                ROCM.rev().map(|major| format!("libamdhip64.so.{major}")).collect()
            }
            (Self::Amd, true) => ROCM
                .rev()
                .map(|major| format!("amdhip64_{major}.dll"))
                .chain(["amdhip64.dll".into()])
                .collect(),
        })
    }

    /// The newest NVRTC or hipRTC whose major version is at most `newest`.
    pub(super) fn compiler(self, newest: i32) -> Option<&'static Library> {
        let name = |major| match (self, cfg!(windows), major) {
            (Self::Nvidia, false, 11) => vec!["libnvrtc.so.11.2".into()],
            (Self::Nvidia, true, 11) => vec!["nvrtc64_112_0.dll".into()],
            (Self::Nvidia, false, 12..) => vec![format!("libnvrtc.so.{major}")],
            (Self::Nvidia, true, 12..) => vec![format!("nvrtc64_{major}0_0.dll")],
            (Self::Nvidia, ..) => Vec::new(),
            (Self::Amd, false, _) => vec![format!("libhiprtc.so.{major}")],
            (Self::Amd, true, _) => {
                (0..10).rev().map(|minor| format!("hiprtc{major:02}{minor:02}.dll")).collect()
            }
        };
        let found = self.open(&(*ROCM.start()..=newest).rev().flat_map(name).collect::<Vec<_>>());
        // Early releases of ROCm 5 have hipRTC inside the runtime.
        found.or_else(|| self.driver().filter(|_| self == Self::Amd))
    }
}

/// The architectures that AMD's compiler knows, if its library can be asked.
pub(super) fn amd_architectures() -> Option<Vec<String>> {
    let library = Vendor::Amd.open(&[3, 2].map(|major| format!("libamd_comgr.so.{major}")))?;
    // SAFETY: these are the functions' signatures, and the names are static strings.
    unsafe {
        let count = Call::<unsafe extern "C" fn(*mut usize) -> u32>::find(
            library,
            "amd_comgr_get_isa_count",
        )
        .ok()?;
        let name = Call::<unsafe extern "C" fn(usize, *mut *const c_char) -> u32>::find(
            library,
            "amd_comgr_get_isa_name",
        )
        .ok()?;
        let mut known = 0;
        (count.function)(&mut known);
        let each = (0..known).map(|index| {
            let mut triple = c"".as_ptr();
            (name.function)(index, &mut triple);
            Some(CStr::from_ptr(triple).to_str().ok()?.split_once("--")?.1.to_owned())
        });
        each.collect()
    }
}

/// Loads a library for good: drivers do not survive being unloaded.
fn load(path: &std::path::Path) -> Option<&'static Library> {
    // SAFETY: the vendors' libraries are made to be loaded by any program.
    Some(Box::leak(Box::new(unsafe { Library::new(path) }.ok()?)))
}

/// A function of a library.
#[derive(Clone, Copy)]
pub(super) struct Call<F> {
    pub name: &'static str,
    pub function: F,
}

impl<F: Copy> Call<F> {
    /// # Safety
    /// `F` is the function's type.
    pub unsafe fn find(library: &'static Library, name: &'static str) -> Result<Self, String> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        let symbol = unsafe { library.get::<F>(name.as_bytes()) };
        Ok(Self {
            name,
            function: *symbol.map_err(|_| format!("the library is too old: it lacks {name}"))?,
        })
    }
}

/// Declares a table of calls. Each line has a signature, NVIDIA's name for the function, and AMD's
/// if there is one. The signature must be that of the HIP bindings, or the build fails.
macro_rules! table {
    ($(#[$doc:meta])* $table:ident { $($field:ident($($arg:ty),*) = $cuda:ident $(| $hip:ident)?;)* }) => {
        $(#[$doc])*
        pub(super) struct $table {
            $(pub $field: super::library::Call<unsafe extern "C" fn($($arg),*) -> u32>,)*
        }

        impl $table {
            fn fill(library: &'static libloading::Library, vendor: Vendor) -> Result<Self, String> {
                Ok(Self {$($field: {
                    #[allow(dead_code)]
                    type Signature = unsafe extern "C" fn($($arg),*) -> u32;
                    $(const _: Signature = super::bindings::$hip;)?
                    let names = [stringify!($cuda) $(, stringify!($hip))?];
                    let name = names[if vendor == Vendor::Amd { names.len() - 1 } else { 0 }];
                    // SAFETY: both vendors' functions have this signature.
                    unsafe { super::library::Call::find(library, name) }?
                },)*})
            }
        }
    };
}
pub(super) use table;
