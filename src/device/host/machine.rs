//! What the CPU and the operating system offer.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, thread};

use crate::{Error, Result};

const MAX_THREADS: usize = 1024;

/// The processes that compute on the same processors as this one.
static SHARERS: AtomicUsize = AtomicUsize::new(1);

/// Leaves this process its share of the processors, unless the number of threads is set or settled.
#[cfg(feature = "mpi")]
pub(crate) fn share_processors(processes: usize) {
    SHARERS.fetch_max(processes, Relaxed);
}

/// The number of threads to compute on, which the first call settles for the process.
pub(super) fn threads() -> Result<usize> {
    static THREADS: OnceLock<Result<usize, String>> = OnceLock::new();
    let choose = || {
        let count = |text: &str| text.trim().parse().ok().filter(|n| (1..=MAX_THREADS).contains(n));
        if let Some(text) = env::var("KERNELSMITH_THREADS").ok().filter(|text| !text.is_empty()) {
            return count(&text).ok_or(format!(
                "KERNELSMITH_THREADS is `{text}`, but must be a number from 1 to {MAX_THREADS}"
            ));
        }
        let all = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let all = || (all() / SHARERS.load(Relaxed)).clamp(1, MAX_THREADS);
        Ok(env::var("RAYON_NUM_THREADS").ok().and_then(|text| count(&text)).unwrap_or_else(all))
    };
    THREADS.get_or_init(choose).clone().map_err(Error::Invalid)
}

/// The code that may run. Each kind includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Vectors {
    Portable,
    /// The vectorised copy of each kernel.
    Narrow,
    /// Also functions that a kernel has compiled for AVX-512.
    Wide,
}

/// What the CPU has, and the environment allows.
pub(super) fn vectors() -> Result<Vectors> {
    let allowed = match env::var("KERNELSMITH_VECTORS").unwrap_or_default().trim() {
        "portable" => Vectors::Portable,
        "narrow" => Vectors::Narrow,
        "wide" | "" => Vectors::Wide,
        text => {
            return Err(Error::Invalid(format!(
                "KERNELSMITH_VECTORS is `{text}`, but must be portable, narrow or wide"
            )));
        }
    };
    Ok(allowed.min(vector_units()))
}

/// Asks for the instructions that the generator's flags allow, and for AVX-512.
#[cfg(target_arch = "x86_64")]
fn vector_units() -> Vectors {
    macro_rules! has {
        ($($name:tt)+) => { $(is_x86_feature_detected!($name))&&+ };
    }
    let narrow = has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "popcnt");
    match (narrow, has!("avx512f" "avx512bw" "avx512dq" "avx512vl")) {
        (false, _) => Vectors::Portable,
        (true, false) => Vectors::Narrow,
        (true, true) => Vectors::Wide,
    }
}

/// Elsewhere the vectorised copy keeps to the target's own instructions.
#[cfg(not(target_arch = "x86_64"))]
fn vector_units() -> Vectors {
    Vectors::Narrow
}

/// The maker's name for the CPU.
pub(super) fn name() -> String {
    static NAME: OnceLock<String> = OnceLock::new();
    let find = || {
        let text = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        field(&text, "model name")
            .map_or_else(|| format!("{} CPU", env::consts::ARCH), String::from)
    };
    NAME.get_or_init(find).clone()
}

/// Amounts of memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Amounts {
    pub total: u64,
    /// What can be taken before the system has to kill something.
    pub available: u64,
}

/// The machine's memory, within the limits of the process's container.
pub(super) fn memory() -> Amounts {
    memory_below(Path::new("/"))
}

fn memory_below(root: &Path) -> Amounts {
    let read = |path: &Path| fs::read_to_string(root.join(path)).unwrap_or_default();
    let meminfo = read(Path::new("proc/meminfo"));
    let kibibytes = |key| number(&meminfo, key).map(|count| count << 10);
    let total = kibibytes("MemTotal").unwrap_or_else(physical_memory);
    let mut amounts = Amounts { total, available: kibibytes("MemAvailable").unwrap_or(total) };

    for line in read(Path::new("proc/self/cgroup")).lines() {
        let (mount, limit, usage, cache, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..]
        {
            [_, "", group] => ("", "memory.max", "memory.current", "", group),
            [_, "memory", group] => {
                ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_", group)
            }
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let file = |name| read(&Path::new("sys/fs/cgroup").join(mount).join(group).join(name));
            let Ok(limit) = file(limit).trim().parse::<u64>() else { continue };
            // Cached files count as used, but make way.
            let stat = file("memory.stat");
            let cached = |key| number(&stat, &format!("{cache}{key}")).unwrap_or(0);
            let used = file(usage).trim().parse::<u64>().unwrap_or(0);
            let used = used.saturating_sub(cached("active_file") + cached("inactive_file"));
            amounts.total = amounts.total.min(limit);
            amounts.available = amounts.available.min(limit.saturating_sub(used));
        }
    }
    amounts
}

/// For systems without `/proc`. Where nothing is known, the allocator alone refuses.
fn physical_memory() -> u64 {
    // SAFETY: `sysconf` only reads its argument.
    let sizes =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    match sizes.map(u64::try_from) {
        [Ok(pages), Ok(page)] => pages * page,
        _ => isize::MAX as u64,
    }
}

/// The value of a line such as `key: value` or `key value`.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let is_gap = |c: char| c == ':' || c.is_whitespace();
    let rest = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(is_gap))?;
    Some(rest.trim_matches(is_gap))
}

fn number(text: &str, key: &str) -> Option<u64> {
    field(text, key)?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory_of(files: &[(&str, &str)]) -> Amounts {
        let root = tempfile::tempdir().unwrap();
        let meminfo = ("proc/meminfo", "MemTotal:  800 kB\nMemFree: 1 kB\nMemAvailable:  500 kB\n");
        for (name, text) in files.iter().chain([&meminfo]) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        memory_below(root.path())
    }

    #[test]
    fn a_bare_machine_offers_what_is_available() {
        assert_eq!(memory_of(&[]), Amounts { total: 800 << 10, available: 500 << 10 });
    }

    #[test]
    fn the_limit_of_an_outer_control_group_holds() {
        let amounts = memory_of(&[
            ("proc/self/cgroup", "0::/outer/inner\n"),
            ("sys/fs/cgroup/outer/inner/memory.max", "max\n"),
            ("sys/fs/cgroup/outer/memory.max", "9000\n"),
            ("sys/fs/cgroup/outer/memory.current", "5000\n"),
            ("sys/fs/cgroup/outer/memory.stat", "anon 4000\ninactive_file 700\nactive_file 300\n"),
        ]);
        assert_eq!(amounts, Amounts { total: 9000, available: 5000 });
    }

    #[test]
    fn the_first_version_of_control_groups_is_read() {
        let amounts = memory_of(&[
            ("proc/self/cgroup", "5:cpu:/other\n4:memory:/not/mounted\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "5000\n"),
            ("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n"),
        ]);
        assert_eq!(amounts, Amounts { total: 9000, available: 4500 });
    }
}
