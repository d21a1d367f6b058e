//! Generates the kernels of the manual's specs, and a test for each of its programs and flow cases.

mod pages;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pages::{Block, Page};

/// The files of whole crates, which `.ci/outside` builds and runs as they stand.
const CRATE_FILES: [&str; 3] = ["Cargo.toml", "build.rs", "src/main.rs"];

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new("../../..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let specs = out.join("specs");
    _ = fs::remove_dir_all(&specs);
    let mut tests = String::new();
    for page in pages::read(root) {
        tests += &page_tests(&page, &specs.join(page.name()))?;
    }
    fs::write(out.join("examples.rs"), tests)?;
    for watched in ["README.md", "docs"] {
        println!("cargo:rerun-if-changed={}", root.join(watched).display());
    }
    // Cargo watches the specs too, and would take them for edits made during the build.
    let generated = kernelsmith::codegen::generate(&specs);
    backdate(&specs)?;
    Ok(generated?)
}

fn backdate(path: &Path) -> std::io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| backdate(&entry?.path()))?;
    }
    fs::File::open(path)?.set_modified(std::time::UNIX_EPOCH)
}

/// Writes a page's specs into `specs`, and gives the source of its tests.
fn page_tests(page: &Page, specs: &Path) -> Result<String, String> {
    let (mut modules, mut cases) = (Vec::new(), BTreeSet::new());
    let mut programs: BTreeMap<&str, Vec<&Block>> = BTreeMap::new();
    for block in page.blocks.iter().filter(|block| is_on(block)) {
        match (block.language.as_str(), block.file()) {
            (_, Some(file)) if CRATE_FILES.contains(&file) => {}
            ("toml" | "c", Some(file)) if file.starts_with("kernel-specs/") => {
                block.append(file.strip_prefix("kernel-specs/"), specs)
            }
            ("toml", Some(file)) => _ = cases.insert(file),
            ("rust", Some(file)) => modules.push((pages::identifier(Path::new(file)), block)),
            ("rust", None) => programs.entry(&block.tag).or_default().push(block),
            _ => {}
        }
    }
    let name = page.name();
    let kernels = match specs.exists() {
        true => format!("use crate::kernels::{name} as kernels;"),
        false => String::new(),
    };
    let mut source = String::new();
    for (module, block) in modules {
        source += &format!("mod {module} {{ {kernels}\n{}}}\n", located(block));
    }
    source += &format!("mod {name} {{ {kernels}\n");
    for file in cases {
        let test = pages::identifier(Path::new(file));
        source += &format!("#[test] fn case_{test}() {{ crate::run::case({name:?}, {file:?}) }}\n");
    }
    for (tag, blocks) in programs {
        if !["", "opencl", "cuda", "mpi", "sprs", "bindgen"].contains(&tag) {
            return Err(format!("{}: the tag `{tag}` is unknown", blocks[0].place));
        }
        let test = if tag.is_empty() { "program" } else { tag };
        // Each block has a scope inside the one before, so it may repeat a `use`.
        let body: String = blocks.iter().map(|block| format!("{{\n{}", located(block))).collect();
        let ends = "}".repeat(blocks.len());
        source += &format!(
            "#[test] fn {test}() {{ crate::run::program({name:?}, {tag:?}, || {{ {body}{ends} Ok(()) }}) }}\n"
        );
    }
    Ok(source + "}\n")
}

/// Whether the feature that a block's tag names, if it names one, is on.
fn is_on(block: &Block) -> bool {
    match block.tag.as_str() {
        "mpi" => cfg!(feature = "mpi"),
        "sprs" => cfg!(feature = "sprs"),
        "bindgen" => cfg!(feature = "bindgen"),
        _ => true,
    }
}

/// A block's text, with its place on each line for the compiler's messages to show.
fn located(block: &Block) -> String {
    let place = |line: &str| match line.ends_with(';') {
        true => format!("{line} // {}\n", block.place),
        false => format!("{line}\n"),
    };
    block.text.lines().map(place).collect()
}
