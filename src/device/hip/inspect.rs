//! Compiles for an architecture with no GPU present, and reads what the kernel needs of one.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::compiler::{Compiler, Output};
use super::library::{Vendor, amd_architectures};
use crate::device::offline::{Input, Report};
use crate::{Error, Result};

pub(in crate::device) fn compile(input: &Input<'_>, architecture: &str) -> Result<Report> {
    let numbered = |prefix| {
        architecture.strip_prefix(prefix).is_some_and(|rest: &str| {
            rest.starts_with(|first: char| first.is_ascii_digit())
                && rest.chars().all(|c| c.is_ascii_alphanumeric())
        })
    };
    let vendor = match () {
        () if numbered("sm_") => Vendor::Nvidia,
        () if numbered("gfx") => Vendor::Amd,
        () => {
            return Err(Error::Invalid(format!(
                "`{architecture}` names no architecture; write the like of `sm_90` or `gfx90a`"
            )));
        }
    };
    let compiler = Compiler::get(vendor).map_err(|missing| Error::NoDevice(missing.into()))?;
    // hipRTC crashes on an architecture that it does not know.
    if let Some(known) = (vendor == Vendor::Amd).then(amd_architectures).flatten()
        && !known.iter().any(|name| name == architecture)
    {
        return Err(Error::Invalid(format!(
            "hipRTC does not know `{architecture}`; it has {}",
            known.join(", ")
        )));
    }
    let mut options = compiler.options(Some(architecture), input.contract);
    if vendor == Vendor::Nvidia {
        options.push("--ptxas-options=-v".into());
    }
    let output =
        compiler.compile(input.name, &compiler.text(input.preamble, &[&input.text()]), &options)?;
    let report = match vendor {
        Vendor::Nvidia => read_nvidia(output, input.entry),
        Vendor::Amd => read_amd(output, input.entry, architecture),
    };
    report.ok_or_else(|| Error::Kernel {
        kernel: input.name.into(),
        problem: format!("the compiler reports no kernel function `{}`", input.entry),
    })
}

/// Reads the assembler's log, which has a few lines for each kernel.
fn read_nvidia(output: Output, entry: &str) -> Option<Report> {
    let mut sections = output.log.split("Compiling entry function '");
    let section = sections.find(|section| section.starts_with(&format!("{entry}'")))?;
    let before =
        |words: &str| section.split_once(words)?.0.split_whitespace().next_back()?.parse().ok();
    Some(Report {
        registers: before(" registers")?,
        scalar_registers: None,
        spill_bytes: before(" bytes spill stores").unwrap_or(0),
        stack_bytes: before(" bytes stack frame").unwrap_or(0),
        local_memory: before(" bytes smem").unwrap_or(0),
        ptx: Some(output.ptx),
        code: output.code,
        architecture: None,
        log: output.log,
    })
}

/// Reads the code object's note: MessagePack, with a map for each kernel whose keys are sorted.
fn read_amd(output: Output, entry: &str, architecture: &str) -> Option<Report> {
    let code = &output.code;
    let name = [string(".name"), string(entry), string(".private_segment_fixed_size")].concat();
    let kernel = code.windows(name.len()).position(|window| window == name)?;
    let value = |key: &str| {
        let wanted = string(key);
        let end = wanted.len()
            + match key < ".name" {
                true => {
                    code[..kernel].windows(wanted.len()).rposition(|window| window == wanted)?
                }
                false => {
                    kernel
                        + code[kernel..]
                            .windows(wanted.len())
                            .position(|window| window == wanted)?
                }
            };
        match *code.get(end)? {
            small @ ..0x80 => Some(usize::from(small)),
            tag @ 0xcc..=0xce => {
                let digits = code.get(end + 1..)?.get(..1 << (tag - 0xcc))?;
                Some(digits.iter().fold(0, |value, &digit| value << 8 | usize::from(digit)))
            }
            _ => None,
        }
    };
    Some(Report {
        registers: value(".vgpr_count")?,
        scalar_registers: value(".sgpr_count"),
        spill_bytes: 4 * value(".vgpr_spill_count").unwrap_or(0),
        stack_bytes: value(".private_segment_fixed_size")?,
        local_memory: value(".group_segment_fixed_size")?,
        ptx: None,
        architecture: Some(architecture.into()),
        code: output.code,
        log: output.log,
    })
}

/// A string in MessagePack.
fn string(text: &str) -> Vec<u8> {
    let head = match text.len() {
        len @ ..32 => vec![0xa0 | len as u8],
        len @ ..256 => vec![0xd9, len as u8],
        len => vec![0xda, (len >> 8) as u8, len as u8],
    };
    [&head, text.as_bytes()].concat()
}

/// The machine code as text, if the vendor's disassembler is installed.
pub(in crate::device) fn disassemble(
    code: &[u8],
    amd_architecture: Option<&str>,
) -> Option<String> {
    let (vendor, tool, arguments) = match amd_architecture {
        Some(name) => (Vendor::Amd, "llvm-objdump", vec!["-d".into(), format!("--mcpu={name}")]),
        None => (Vendor::Nvidia, "nvdisasm", vec!["--print-code".into()]),
    };
    let toolkits = vendor
        .roots()
        .into_iter()
        .flat_map(|root| ["bin", "llvm/bin"].map(|bin| root.join(bin).join(tool)));
    let versions = (14..=24)
        .rev()
        .filter(|_| vendor == Vendor::Amd)
        .map(|version| format!("{tool}-{version}").into());
    let stamp = std::time::UNIX_EPOCH.elapsed().ok()?.as_nanos();
    let path = std::env::temp_dir().join(format!("kernelsmith-{}-{stamp}.bin", std::process::id()));
    let written = std::fs::File::create_new(&path).ok()?.write_all(code);
    let text = toolkits.chain(versions).chain([tool.into()]).filter(|_| written.is_ok()).find_map(
        |tool: PathBuf| {
            let output = Command::new(tool)
                .args(&arguments)
                .arg(&path)
                .stderr(Stdio::null())
                .output()
                .ok()?;
            let text = String::from_utf8_lossy(&output.stdout);
            // Leave out the heading that names the temporary file.
            let text =
                text.split_once("Disassembly of section .text:").map_or(&*text, |(_, rest)| rest);
            output.status.success().then(|| text.trim_start_matches('\n').to_owned())
        },
    );
    let _ = std::fs::remove_file(path);
    text
}
