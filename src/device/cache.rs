//! The on-disk cache of compiled programs.
//!
//! An entry is a file that is named after the hash of all that went into it. It starts with a
//! checksum and appears by a rename, so a reader sees a whole entry or none. Every failure counts
//! as a miss.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::draft;

/// The bytes that the entries may take. Past it, those unused for longest go.
const LIMIT: u64 = 512 << 20;

/// A process checks the limit at its first entry, and then at every so many.
const TRIM_EVERY: u64 = 64;

/// How the environment variables start that change what a driver's compiler makes.
const COMPILER_SETTINGS: [&str; 6] =
    ["AMD_OCL_BUILD", "AMD_COMGR_", "HIPRTC_", "HSA_OVERRIDE_", "IGC_", "OCLGRIND_"];

/// The folder for all that the crate remembers between runs. It may not exist yet.
pub(crate) fn directory() -> Option<PathBuf> {
    if let Some(chosen) = env::var_os("KERNELSMITH_CACHE_DIR") {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        variable("HOME").map(|home| home.join("Library/Caches"))
    } else {
        variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))
    };
    Some(base?.join("kernelsmith"))
}

/// The place of one program in the cache.
pub(super) struct Entry {
    path: PathBuf,
    key: [u8; 32],
}

impl Entry {
    /// The entry for `text`, as compiled by the device, driver, compiler and options that `target`
    /// names. The generator has spliced in all that the text includes.
    pub fn new(target: &[&str], text: &str) -> Option<Self> {
        Some(Self::within(&directory()?.join("programs"), target, text))
    }

    fn within(folder: &Path, target: &[&str], text: &str) -> Self {
        let mut settings: Vec<String> = env::vars_os()
            .map(|(name, value)| format!("{}={}", name.display(), value.display()))
            .filter(|setting| COMPILER_SETTINGS.iter().any(|start| setting.starts_with(start)))
            .collect();
        settings.sort();
        let mut hash = Sha256::new();
        for part in target.iter().copied().chain(settings.iter().map(String::as_str)).chain([text])
        {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        let key = hash.finalize();
        Self { path: folder.join(format!("{key:x}.bin")), key: key.into() }
    }

    fn checksum(&self, program: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(self.key).chain_update(program).finalize().into()
    }

    /// The program, if it is there and whole.
    pub fn read(&self) -> Option<Vec<u8>> {
        let found = fs::metadata(&self.path)
            .ok()
            .filter(|found| found.is_file() && found.len() <= LIMIT)?;
        let bytes = fs::read(&self.path).ok()?;
        let (checksum, program) = bytes.split_first_chunk()?;
        if *checksum != self.checksum(program) {
            return None;
        }
        // The time of the file says when it was last of use, to the hour.
        if found.modified().ok()?.elapsed().is_ok_and(|age| age > Duration::from_secs(3600)) {
            let file = File::options().append(true).open(&self.path);
            let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(program.to_vec())
    }

    /// Stores the program, if the folder allows it.
    pub fn write(&self, program: &[u8]) {
        static WRITTEN: AtomicU64 = AtomicU64::new(0);
        let count = WRITTEN.fetch_add(1, Ordering::Relaxed);
        let Some(folder) = self.path.parent() else { return };
        let write = |file: &mut dyn Write| {
            file.write_all(&self.checksum(program)).and_then(|()| file.write_all(program))
        };
        let _ = fs::create_dir_all(folder).and_then(|()| draft::replace(&self.path, false, write));
        if count.is_multiple_of(TRIM_EVERY) {
            let _ = trim(folder, LIMIT);
        }
    }
}

/// Removes the oldest entries and drafts until the rest fit `limit`. Other files are left alone.
fn trim(folder: &Path, limit: u64) -> io::Result<()> {
    let is_key = |stem: &str| stem.len() == 64 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_ours = |name: &str| {
        name.starts_with(draft::PREFIX) || name.strip_suffix(".bin").is_some_and(is_key)
    };
    let mut files: Vec<_> = fs::read_dir(folder)?
        .flatten()
        .filter(|file| is_ours(&file.file_name().to_string_lossy()))
        .filter_map(|file| {
            let found = file.metadata().ok()?;
            Some((found.modified().ok()?, found.len(), file.path()))
        })
        .collect();
    files.sort();
    let mut kept = 0;
    for (_, bytes, path) in files.iter().rev() {
        kept += bytes;
        if kept > limit {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_in_the_key() {
        let folder = tempfile::tempdir().unwrap();
        let entry = |target: &[&str], text| Entry::within(folder.path(), target, text);
        entry(&["card", "580"], "text").write(b"code");
        assert_eq!(entry(&["card", "580"], "text").read().unwrap(), b"code");
        assert_eq!(entry(&["card", "581"], "text").read(), None);
        assert_eq!(entry(&["card5", "80"], "text").read(), None);
        assert_eq!(entry(&["card", "580"], "text ").read(), None);
    }

    #[test]
    fn damage_is_a_miss_and_heals() {
        let folder = tempfile::tempdir().unwrap();
        let [entry, other] = ["a", "b"].map(|text| Entry::within(folder.path(), &[], text));
        entry.write(b"code");
        other.write(b"more");
        let whole = fs::read(&entry.path).unwrap();
        let mut damaged = vec![fs::read(&other.path).unwrap()];
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            damaged.extend([flipped, whole[..at].to_vec()]);
        }
        for bytes in damaged {
            fs::write(&entry.path, bytes).unwrap();
            assert_eq!(entry.read(), None);
        }
        entry.write(b"code");
        assert_eq!(entry.read().unwrap(), b"code");
    }

    #[test]
    fn readers_see_whole_entries_while_writers_race() {
        let folder = tempfile::tempdir().unwrap();
        let entry = &Entry::within(folder.path(), &[], "text");
        std::thread::scope(|scope| {
            for writer in 1..=4u8 {
                scope.spawn(move || {
                    for _ in 0..20 {
                        entry.write(&vec![writer; 10_000 * usize::from(writer)]);
                        let program = entry.read().unwrap();
                        assert_eq!(program.len(), 10_000 * usize::from(program[0]));
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_a_miss() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let entry = Entry::within(&file.path().join("cache"), &[], "text");
        entry.write(b"code");
        assert_eq!(entry.read(), None);
    }

    #[test]
    fn trimming_keeps_what_was_used_last_and_what_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let notes = folder.path().join("notes.bin");
        fs::write(&notes, [0; 1000]).unwrap();
        let entries = ["a", "b", "c"].map(|text| Entry::within(folder.path(), &[], text));
        for (entry, days) in entries.iter().zip([3, 2, 1]) {
            entry.write(&[0; 68]);
            let then = SystemTime::now() - Duration::from_secs(days * 86_400);
            File::options().append(true).open(&entry.path).unwrap().set_modified(then).unwrap();
        }
        entries[0].read().unwrap();
        trim(folder.path(), 200).unwrap();
        assert_eq!(entries.map(|entry| entry.path.exists()), [true, false, true]);
        assert!(notes.exists());
    }
}
