//! Lets `oclgrind PROGRAM` see the program's kernels.
//!
//! That command preloads its runtime, but `opencl3` opens the system's loader by name, so the
//! kernels would run on another driver, unchecked and without a word. `opencl3` takes another name
//! only from the environment.

use std::env;

/// Runs before `main`, while no other thread can be reading the environment.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = follow_preload;

extern "C" fn follow_preload() {
    const CHOICE: &str = "OPENCL_DYLIB_PATH";
    let preloaded = env::var("LD_PRELOAD").unwrap_or_default();
    let runtime = preloaded.split([':', ' ']).find(|path| path.ends_with("liboclgrind-rt.so"));
    if let (Some(runtime), None) = (runtime, env::var_os(CHOICE)) {
        // SAFETY: the process has no other thread yet.
        unsafe { env::set_var(CHOICE, runtime) };
    }
}
