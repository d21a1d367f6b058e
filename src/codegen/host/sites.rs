//! Gives checked code a table from the return address of each call to its line in the spec.
//!
//! A sanitizer's call carries no line, and Cargo may strip the program's own line tables. So the
//! lines are read from the assembly, and go into ordinary data.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::source::Source;

/// The name of a variant's table.
pub(super) fn table(source: &Source) -> String {
    format!("{}_sites", source.symbol)
}

/// The assembly with its table, and with the sanitizers' calls turned to `host_check.h`.
pub(super) fn annotate(assembly: &str, source: &Source) -> String {
    let assembly = assembly.replace("__asan_", "ks_asan_").replace("__ubsan_", "ks_ubsan_");
    let is_spec = |quoted: &str| {
        let name = quoted.trim_matches('"').rsplit('/').next().unwrap_or_default();
        !name.ends_with(".cpp") && !source.headers.iter().any(|header| header.name == name)
    };
    let (mut out, mut rows) = (String::new(), String::new());
    let mut files = BTreeMap::new();
    // The function's last line in the spec: inlined pieces of the headers count to it.
    let mut place = None;
    for (number, line) in assembly.lines().enumerate() {
        let mut words = line.split_whitespace();
        let words = (words.next(), words.next(), words.next());
        let _ = match words {
            // A debugger steps over functions that have no lines: the checks and the built-ins.
            (Some(".loc"), Some(file), _) if !files.contains_key(file) => Ok(()),
            // Clang leaves the checks of copies and fills to the C library's functions.
            (Some(call), Some(callee), _)
                if place.is_some() && is_call(call) && is_bulk(callee) =>
            {
                writeln!(out, "\t{call} ks_asan_{callee}")
            }
            _ => writeln!(out, "{line}"),
        };
        match words {
            (Some(".cfi_startproc"), ..) => place = None,
            (Some(".file"), Some(file), Some(_)) if !file.starts_with('"') => {
                files.extend(last_literal(line).filter(|name| is_spec(name)).map(|n| (file, n)));
            }
            (Some(".loc"), Some(file), Some(line)) if files.contains_key(file) && line != "0" => {
                place = Some((file, line));
            }
            (Some(call), ..) if is_call(call) => {
                if let Some((file, line)) = place {
                    let _ = writeln!(out, ".Lks_site{number}:");
                    let _ = writeln!(rows, "\t.dc.a .Lks_site{number}, .Lks_file{file}, {line}");
                }
            }
            _ => {}
        }
    }
    let table = table(source);
    let _ = writeln!(out, "\t.section .data.rel.ro.{table},\"aw\"\n\t.p2align 3");
    let _ = writeln!(out, "\t.globl {table}\n{table}:\n{rows}\t.dc.a 0, 0, 0");
    for (file, name) in files {
        let _ = writeln!(out, ".Lks_file{file}:\n\t.asciz {name}");
    }
    out
}

fn is_call(instruction: &str) -> bool {
    matches!(instruction, "call" | "callq" | "bl" | "blr")
}

fn is_bulk(callee: &str) -> bool {
    matches!(callee.trim_end_matches("@PLT"), "memcpy" | "memmove" | "memset")
}

/// The last string of a directive, with its quotes. Clang puts the folder before the name.
fn last_literal(line: &str) -> Option<&str> {
    let end = line.rfind('"')?;
    let is_start = |&(at, _): &(usize, &str)| !line[..at].ends_with('\\');
    let (start, _) = line[..end].rmatch_indices('"').find(is_start)?;
    Some(&line[start..=end])
}
