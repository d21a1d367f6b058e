//! A folder of translation units and their objects, each named after its content.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::super::Diagnostic;
use super::super::dialect::Header;
use super::compiler::{Compiler, Pass};
use super::messages::{Failure, check_frames};
use super::sites;
use super::source::Source;
use crate::sync::lock;

pub(super) struct Cache {
    dir: PathBuf,
    /// The hash of each header that is in the folder.
    headers: Mutex<HashMap<&'static str, u64>>,
    /// The stems of the files that this build has used.
    used: Mutex<HashSet<String>>,
}

impl Cache {
    pub fn open(dir: &Path) -> Result<Self, Diagnostic> {
        fs::create_dir_all(dir).map_err(|error| Diagnostic::io(dir, &error))?;
        Ok(Self { dir: dir.to_owned(), headers: Mutex::default(), used: Mutex::default() })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The name of the pass's result, which is made unless an earlier build left it.
    pub fn obtain(
        &self,
        source: &Source,
        pass: Pass,
        compiler: &Compiler,
    ) -> Result<String, Failure> {
        let flags = compiler.flags(pass);
        let headers = source.headers.iter().map(|header| self.provide(header));
        let headers = headers.collect::<Result<Vec<_>, _>>()?;
        let key = hash(&(compiler.identity(), &flags, headers, &source.text));
        let stem = format!("{:.120}-{key:016x}", source.symbol);
        lock(&self.used).insert(stem.clone());
        let result = format!("{stem}.{}", if pass.makes_code() { "o" } else { "ok" });
        if self.dir.join(&result).exists() {
            return Ok(result);
        }

        let (input, partial) = (format!("{stem}.cpp"), format!("{stem}.part"));
        self.write(&input, &source.text)?;
        self.run(compiler, &flags, &input, &partial)?;
        check_frames(&fs::read(self.dir.join(format!("{stem}.su"))).unwrap_or_default(), source)?;
        if pass == Pass::Checked {
            let (path, assembly) = (self.dir.join(&partial), format!("{stem}.s"));
            let text = fs::read(&path).map_err(|error| Diagnostic::io(path, &error))?;
            self.write(&assembly, &sites::annotate(&String::from_utf8_lossy(&text), source))?;
            self.run(compiler, &["-c".to_owned()], &assembly, &partial)?;
        } else if !pass.makes_code() {
            self.write(&partial, "")?;
        }
        let path = self.dir.join(&result);
        fs::rename(self.dir.join(partial), &path).map_err(|error| Diagnostic::io(path, &error))?;
        Ok(result)
    }

    /// Removes the files of variants that have changed or gone.
    pub fn remove_stale(&self) {
        let (used, headers) = (lock(&self.used), lock(&self.headers));
        for entry in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let stem = name.split('.').next().unwrap_or_default();
            if !used.contains(stem) && !headers.contains_key(&*name) {
                // What stays behind only takes room.
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Runs the compiler in the folder, so that no name in its command depends on where that is.
    fn run(
        &self,
        compiler: &Compiler,
        flags: &[String],
        input: &str,
        output: &str,
    ) -> Result<(), Failure> {
        let mut command = compiler.command();
        command.current_dir(&self.dir).args(flags).args([input, "-o", output]);
        let done =
            command.output().map_err(|error| Diagnostic::io(command.get_program(), &error))?;
        if done.status.success() {
            return Ok(());
        }
        Err(Failure::Compiler(done.status, String::from_utf8_lossy(&done.stderr).into_owned()))
    }

    /// Puts a header into the folder, once, and gives its hash.
    fn provide(&self, header: &'static Header) -> Result<u64, Diagnostic> {
        let mut headers = lock(&self.headers);
        if let Some(&known) = headers.get(header.name) {
            return Ok(known);
        }
        if !fs::read(self.dir.join(header.name)).is_ok_and(|old| old == header.text.as_bytes()) {
            self.write(header.name, header.text)?;
        }
        Ok(*headers.entry(header.name).or_insert(hash(&header.text)))
    }

    fn write(&self, name: &str, text: &str) -> Result<(), Diagnostic> {
        let path = self.dir.join(name);
        fs::write(&path, text).map_err(|error| Diagnostic::io(path, &error))
    }
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
