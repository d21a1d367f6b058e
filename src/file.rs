//! Writing a file so that nobody ever sees a part of it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, Result};

/// Lets `write` fill a draft beside `path`, and renames that. After a failure the old file is as it was.
///
/// A link is followed, and permissions are kept. A pipe or a device is written in place.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace_with(path, false, write)
}

/// The same, but the draft is on the disk before it is renamed. One of the two files then outlasts a crash
/// of the machine, and a full disk that the file system reports late.
pub fn replace_durably(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    replace_with(path, true, write)
}

fn replace_with(
    path: &Path,
    durable: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    let fill = |file: &File| {
        let mut output = BufWriter::new(file);
        write(&mut output).and_then(|()| output.flush())
    };
    let written = match fs::metadata(path).ok() {
        Some(old) if !old.is_file() => File::create(path).and_then(|file| fill(&file)),
        old => {
            let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
            let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
            let draft = target.with_file_name(format!(".kernelsmith-{}-{number}", process::id()));
            File::create(&draft)
                .and_then(|file| {
                    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
                    fill(&file)?;
                    if durable { file.sync_data() } else { Ok(()) }
                })
                .and_then(|()| fs::rename(&draft, &target))
                .inspect_err(|_| drop(fs::remove_file(&draft)))
        }
    };
    written.map_err(|source| Error::Io { path: path.to_owned(), source })
}
