//! The library's specs and partials, which the program carries so that it needs no source tree.

use std::fs;
use std::path::{Path, PathBuf};

/// The path and the text of each file of the enabled families.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// Writes the files below `scratch`, under the names that specs use, and gives their folder.
pub fn unpack(scratch: &Path) -> Result<PathBuf, String> {
    let folder = scratch.join("kernelsmith");
    for (name, text) in FILES {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&folder))
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(folder)
}
