//! Writing a file beside its target and renaming it, for the generator and the runtime.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How the name of a draft starts. Only a process that was killed leaves one behind.
pub(crate) const PREFIX: &str = ".kernelsmith-";

/// Lets `write` fill a draft beside `path`, and renames that; if `durable`, once it is on the disk.
pub(crate) fn replace(
    path: &Path,
    durable: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut output = BufWriter::new(file);
        write(&mut output).and_then(|()| output.flush())
    };
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&File::create(path)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (draft, file) = create_beside(&target)?;
    let finish = || {
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        fill(&file)?;
        if durable {
            file.sync_data()?;
        }
        drop(file);
        fs::rename(&draft, &target)
    };
    finish().inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A new file. Processes in two containers, or on two machines, may have one id and share the folder.
fn create_beside(target: &Path) -> io::Result<(PathBuf, File)> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    loop {
        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = target.with_file_name(format!("{PREFIX}{}-{number}", process::id()));
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|file| (draft, file)),
        }
    }
}
