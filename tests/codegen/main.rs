//! The generator, from text to text.

#![cfg(feature = "codegen")]

mod fuzz;
mod limits;
mod mistakes;
mod output;
mod spellings;
mod templates;

use std::fs;
use std::path::{Path, PathBuf};

use kernelsmith::codegen::{Builder, Checked};
use tempfile::TempDir;

/// A spec with a template, a partial and a wrapped file.
const SAMPLE: [(&str, &str); 4] = [
    ("a.toml", include_str!("sample/a.toml")),
    ("part.hbs", include_str!("sample/part.hbs")),
    ("old/k.cl", include_str!("sample/old/k.cl")),
    ("old/inner/k.h", include_str!("sample/old/inner/k.h")),
];

/// A folder of specs, and what the generator made of it.
struct Run {
    folder: TempDir,
    checked: Checked,
}

impl Run {
    fn new(files: &[(&str, &str)], backends: &str) -> Self {
        Self::of(files, backends)
    }

    fn of(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)], backends: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join("specs").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let builder =
            Builder::new(folder.path().join("specs")).library(folder.path().join("specs/.library"));
        Self { checked: builder.backends(backends).check(&folder.path().join("out")), folder }
    }

    fn out(&self) -> PathBuf {
        self.folder.path().join("out")
    }

    /// A file of the output, which has no mistakes.
    #[track_caller]
    fn read(&self, name: &str) -> String {
        assert!(self.checked.error.is_none(), "{}", self.errors());
        fs::read_to_string(self.out().join(name)).unwrap()
    }

    /// The mistakes, with paths relative to the specs.
    fn errors(&self) -> String {
        let text = self.checked.error.as_ref().map(ToString::to_string).unwrap_or_default();
        text.replace(&format!("{}/specs/", self.folder.path().display()), "")
    }
}
