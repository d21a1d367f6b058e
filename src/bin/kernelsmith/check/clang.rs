//! Clang as an OpenCL compiler. It stops after its front end, so it is much quicker than a driver.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use kernelsmith::Error;
use kernelsmith::device::offline::Input;

/// A Clang that knows OpenCL C with its built-in functions.
pub struct Clang(String);

impl Clang {
    /// The first one on the `PATH`. Debian's have their version in their names.
    pub fn find() -> Option<Self> {
        let versions = (13..=24).rev().map(|version| format!("clang-{version}"));
        let knows_types = |clang: &Self| matches!(clang.run("typedef float4 known;"), Ok(None));
        ["clang".to_owned()].into_iter().chain(versions).map(Self).find(knows_types)
    }

    /// Answers as `offline::compile_opencl` does.
    pub fn compile(&self, input: &Input<'_>) -> kernelsmith::Result<()> {
        match self.run(&(input.preamble.to_owned() + &input.text())) {
            Ok(None) => Ok(()),
            Ok(Some(log)) => Err(Error::Compile { kernel: input.name.to_owned(), log }),
            Err(source) => Err(Error::Io { path: self.0.clone().into(), source }),
        }
    }

    /// The log, if it refuses the text.
    fn run(&self, text: &str) -> io::Result<Option<String>> {
        let mut child = Command::new(&self.0)
            .args(["-x", "cl", "-cl-std=CL1.2", "--target=spir64", "-fsyntax-only", "-w"])
            .arg("-D__OPENCL_VERSION__=120")
            .args(["-ferror-limit=0", "-fno-caret-diagnostics", "-fno-color-diagnostics", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        // Clang reads all of its input before it writes, so neither side waits for the other.
        let written = child.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
        let output = child.wait_with_output()?;
        if !output.status.success() {
            return Ok(Some(String::from_utf8_lossy(&output.stderr).into_owned()));
        }
        written.transpose().map(|_| None)
    }
}
