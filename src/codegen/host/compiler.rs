//! Finds the C++ compiler, and chooses its flags.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::super::Diagnostic;

/// The most private memory of a work-item, in bytes. The runtime's stacks hold this much.
pub(super) const MAX_FRAME: usize = 512 << 10;

/// One way to compile a variant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// Finds errors of syntax and type.
    Syntax,
    /// Also finds paths that miss a `return`.
    Flow,
    /// Makes code for any CPU of the target, quickly.
    Portable,
    /// Makes the fastest code.
    Vectorized,
    /// Makes code that checks its accesses.
    Checked,
}

impl Pass {
    pub fn makes_code(self) -> bool {
        !matches!(self, Self::Syntax | Self::Flow)
    }
}

/// GCC or Clang.
pub(super) struct Compiler {
    /// The program, with its wrapper and the arguments of the environment.
    words: Vec<OsString>,
    /// What it prints for `--version`.
    version: String,
    x86_64: bool,
    debug_info: bool,
    /// The crate's folder.
    root: Option<PathBuf>,
}

impl Compiler {
    /// The compiler for Cargo's target.
    pub fn for_cargo() -> Result<Self, Diagnostic> {
        let mut build = cc::Build::new();
        build.cpp(true).opt_level(0).debug(false).warnings(false).cargo_warnings(false);
        let tool = build.try_get_compiler().map_err(|error| missing("c++", &error))?;
        if tool.is_like_msvc() {
            return Err(missing(&tool.path().to_string_lossy(), &"it is neither GCC nor Clang"));
        }
        let command = tool.to_command();
        // `-w` would also silence the warnings that `flags` turns into errors.
        let args = command.get_args().filter(|&arg| arg != "-w");
        let words = [command.get_program()].into_iter().chain(args);
        Ok(Self {
            x86_64: env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64"),
            debug_info: env::var("DEBUG").is_ok_and(|debug| debug != "false"),
            root: env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
            ..Self::probe(words.map(OsString::from).collect())?
        })
    }

    /// The compiler for this machine.
    pub fn from_environment() -> Result<Self, Diagnostic> {
        let line = env::var("CXX").ok().filter(|line| !line.trim().is_empty());
        Self::probe(match line {
            Some(line) if Path::new(&line).is_file() => vec![line.into()],
            Some(line) => line.split_whitespace().map(OsString::from).collect(),
            None => vec!["c++".into()],
        })
    }

    fn probe(mut words: Vec<OsString>) -> Result<Self, Diagnostic> {
        let program = PathBuf::from(&words[0]);
        let fail = |cause: &dyn std::fmt::Display| missing(&program.to_string_lossy(), cause);
        // It will run in another folder.
        if program.components().count() > 1 {
            words[0] = std::path::absolute(&program).map_err(|error| fail(&error))?.into();
        }
        let mut compiler =
            Self { words, version: String::new(), x86_64: false, debug_info: false, root: None };
        let output = compiler.command().arg("--version").output().map_err(|error| fail(&error))?;
        if !output.status.success() {
            return Err(fail(&String::from_utf8_lossy(&output.stderr).trim()));
        }
        compiler.version = String::from_utf8_lossy(&output.stdout).into_owned();
        Ok(compiler)
    }

    /// The command without the flags of any pass. Its messages are in plain English.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).env("LC_ALL", "C");
        command
    }

    /// Everything about the compiler that can change its output.
    pub fn identity(&self) -> impl std::hash::Hash {
        (&self.words, &self.version)
    }

    /// The folder to name specs relative to, so that a compiler cache serves every copy of a crate.
    /// A debugger needs their whole paths.
    pub fn source_root(&self, pass: Pass) -> Option<&Path> {
        self.root.as_deref().filter(|_| !self.debug_info && pass != Pass::Checked)
    }

    fn is_clang(&self) -> bool {
        self.version.contains("clang")
    }

    /// The flags of a pass.
    pub fn flags(&self, pass: Pass) -> Vec<String> {
        let either = |gcc, clang| if self.is_clang() { clang } else { gcc };
        let frame = match self.is_clang() {
            true => format!("-Wframe-larger-than={MAX_FRAME} -Werror=frame-larger-than"),
            false => format!("-Werror=frame-larger-than={MAX_FRAME}"),
        };
        let mut flags = vec![
            // C++ without its runtime library.
            "-std=gnu++17 -fno-exceptions -fno-rtti -fno-threadsafe-statics",
            // The same arithmetic on every CPU, and no surprises from the optimiser.
            "-fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math",
            "-fwrapv -fno-strict-aliasing",
            // What OpenCL C allows and refuses.
            "-Wno-error -Wno-narrowing -Wno-register -Wno-attributes -fsigned-char",
            "-Werror=vla -Werror=return-type",
            &frame,
            // One line for each message, at the place where a macro is used.
            "-fdiagnostics-color=never -fmessage-length=0",
            either(
                "-fno-diagnostics-show-caret -ftrack-macro-expansion=0 -Wno-psabi",
                "-fno-caret-diagnostics -ferror-limit=0",
            ),
            match pass {
                Pass::Syntax => "-fsyntax-only",
                Pass::Flow => "-O0 -S",
                Pass::Portable => "-O1 -c",
                Pass::Checked => "-O0 -g -fno-omit-frame-pointer -ffunction-sections -S",
                Pass::Vectorized => "-O3 -c",
            },
        ];
        if pass != Pass::Syntax {
            flags.push("-fstack-usage");
        }
        if pass == Pass::Vectorized {
            // The loop over work-items is split only at a comparison that has a branch to itself.
            flags.push(either("--param=logical-op-non-short-circuit=0", ""));
        }
        if pass == Pass::Vectorized && self.x86_64 {
            // The runtime asks the CPU for the same list.
            flags.push("-mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mpopcnt");
            flags.push(either(
                "-mno-avx256-split-unaligned-load -mno-avx256-split-unaligned-store",
                "",
            ));
        }
        if pass == Pass::Checked {
            // Each access calls a function of host_check.h, and no sanitizer's library is needed.
            flags.push("-fsanitize=kernel-address,integer-divide-by-zero");
            flags.push(either(
                "-fsanitize=bounds-strict --param=asan-instrumentation-with-call-threshold=0 \
                 --param=asan-stack=0 --param=asan-globals=0",
                "-fsanitize=array-bounds -mllvm -asan-instrumentation-with-call-threshold=0 \
                 -mllvm -asan-stack=0 -mllvm -asan-globals=0",
            ));
        } else if self.debug_info && pass.makes_code() {
            flags.push("-g1");
        }
        flags.iter().flat_map(|line| line.split_whitespace()).map(String::from).collect()
    }
}

fn missing(program: &str, cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!(
        "cannot use the C++ compiler `{program}`: {cause}. Kernels are checked and compiled for \
         the CPU with g++ or clang++: install one, or name it in the environment variable CXX"
    ))
}
