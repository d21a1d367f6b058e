//! The manual's pages and their fenced blocks. `docs/architecture.md` has the rules for examples.

#![allow(dead_code, reason = "a build script and two test targets each use a part")]

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    pub path: PathBuf,
    /// The lines outside the blocks.
    pub prose: Vec<String>,
    /// The blocks, also those that a comment hides from readers.
    pub blocks: Vec<Block>,
}

pub struct Block {
    /// `docs/NAME.md:LINE`
    pub place: String,
    pub language: String,
    /// The word after the language and a comma, or nothing.
    pub tag: String,
    pub text: String,
}

/// The pages of the checkout at `root`.
pub fn read(root: &Path) -> Vec<Page> {
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = docs.filter(|path| path.is_file()).collect();
    paths.extend(["README.md", "CHANGELOG.md"].map(|name| root.join(name)));
    paths.sort();
    paths.into_iter().map(|path| Page::read(root, path)).collect()
}

impl Page {
    fn read(root: &Path, path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let (mut lines, mut prose, mut blocks) = (text.lines().zip(1..), Vec::new(), Vec::new());
        while let Some((line, number)) = lines.next() {
            let Some(info) = line.trim_start().strip_prefix("```") else {
                prose.push(line.to_owned());
                continue;
            };
            let (language, tag) = info.split_once(',').unwrap_or((info, ""));
            let inside = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
            blocks.push(Block {
                place: format!("{}:{number}", path.strip_prefix(root).unwrap().display()),
                language: language.to_owned(),
                tag: tag.to_owned(),
                text: inside.map(|(line, _)| format!("{line}\n")).collect(),
            });
        }
        Self { path, prose, blocks }
    }

    /// Its name in Rust.
    pub fn name(&self) -> String {
        identifier(&self.path)
    }

    /// Writes the shared inputs and the page's own files into `folder`.
    pub fn lay_out(&self, root: &Path, folder: &Path) {
        for input in fs::read_dir(root.join("tests/crates/manual/inputs")).unwrap().flatten() {
            fs::copy(input.path(), folder.join(input.file_name())).unwrap();
        }
        self.blocks.iter().for_each(|block| block.append(block.file(), folder));
    }
}

impl Block {
    /// The file that a comment on its first line names.
    pub fn file(&self) -> Option<&str> {
        let line = self.text.lines().next()?;
        let name = line.strip_prefix("# ").or(line.strip_prefix("// "))?;
        (!name.contains(' ') && Path::new(name).extension().is_some()).then_some(name)
    }

    /// Adds the text to the file `name` in `folder`, if there is a name.
    pub fn append(&self, name: Option<&str>, folder: &Path) {
        let Some(path) = name.map(|name| folder.join(name)) else { return };
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + &self.text).unwrap();
    }
}

/// A file's stem as a name in Rust.
pub fn identifier(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().to_lowercase().replace('-', "_")
}
