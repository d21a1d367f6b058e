//! What needs a process of its own. Each test runs this program again, for one of its `child` cases.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use kernelsmith::Result;
use rstest::rstest;
use test_host::default_checked::faults::{Access, AccessArgs};
use test_host::default_plain::items::*;
use test_host::default_plain::maths::*;

use crate::{fault_line, host, irregular};

const CHILD: &str = "TEST_HOST_CHILD";

/// Runs a case, after the words of `wrapper`, and gives all that it prints.
fn run(case: &str, variables: &[(&str, &str)], wrapper: &[&str]) -> String {
    let program = env::current_exe().unwrap();
    let words =
        [wrapper, &[program.to_str().unwrap(), "--exact", "processes::child", "--nocapture"]]
            .concat();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).env(CHILD, case).env_remove("KERNELSMITH_THREADS");
    let output = command.envs(variables.iter().copied()).output();
    let output = output.unwrap_or_else(|error| panic!("{}: {error}", words[0]));
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

/// What follows `key` on its line.
fn value(output: &str, key: &str) -> String {
    let rest = output.split_once(key).unwrap_or_else(|| panic!("no `{key}` in:\n{output}")).1;
    rest.lines().next().unwrap().trim().to_owned()
}

#[test]
fn child() -> Result<()> {
    match env::var(CHILD).as_deref() {
        Ok("bits") => print_bits(),
        Ok("allocations") => print_allocations(),
        Ok("small") => print_threads_after_small_launches(),
        Ok("printf") => {
            println!("before");
            Greet::load(&host())?.launch(GreetArgs { value: 2.5 })?;
            println!("after");
            Ok(())
        }
        _ => {
            let device = host();
            let (x, mut y) = (device.filled(8, 21.0)?, device.zeros(8)?);
            let args = AccessArgs { how: 1, at: 5, x: &x, y: &mut y };
            // SAFETY: the index is inside `x`.
            unsafe { Access::load(&device)?.launch(args) }?;
            assert_eq!(y.to_vec()?[2..4], [42.0, 21.0]);
            Ok(())
        }
    }
}

fn print_bits() -> Result<()> {
    let device = host();
    let n = 1_000_003;
    let (x, mut y, mut sums) =
        (device.upload(&irregular(n))?, device.filled(n, 0.1)?, device.zeros(4096)?);
    Axpy::load(&device)?.launch(AxpyArgs { a: 0.7, x: &x, y: &mut y })?;
    Sum::load(&device)?.launch(SumArgs { x: &y, sums: &mut sums })?;
    let mut hasher = DefaultHasher::new();
    sums.to_vec()?.iter().for_each(|sum| sum.to_bits().hash(&mut hasher));
    let info = device.info();
    println!("bits: {}\nthreads: {}\ndriver: {}", hasher.finish(), info.compute_units, info.driver);
    Ok(())
}

#[test]
fn results_depend_on_neither_threads_nor_instructions() {
    let one = run("bits", &[("KERNELSMITH_THREADS", "1")], &[]);
    let three = run("bits", &[("RAYON_NUM_THREADS", "3")], &[]);
    let portable =
        run("bits", &[("KERNELSMITH_THREADS", "7"), ("KERNELSMITH_VECTORS", "portable")], &[]);
    for (output, threads) in [(&one, "1"), (&three, "3"), (&portable, "7")] {
        assert_eq!(value(output, "threads:"), threads);
        assert_eq!(value(output, "bits:"), value(&one, "bits:"));
    }
    assert!(value(&portable, "driver:").contains("portable"));
}

#[rstest]
fn a_bad_thread_count_is_refused(#[values("0", "many", "99999")] count: &str) {
    let output = run("bits", &[("KERNELSMITH_THREADS", count)], &[]);
    assert!(output.contains(&format!("KERNELSMITH_THREADS is `{count}`")), "{output}");
}

#[test]
fn an_unknown_kind_of_vectors_is_refused() {
    let output = run("bits", &[("KERNELSMITH_VECTORS", "sse")], &[]);
    assert!(output.contains("KERNELSMITH_VECTORS is `sse`"), "{output}");
}

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it passes each call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Prints the fewest allocations in a batch of launches. A thread's first group makes its stacks.
fn print_allocations() -> Result<()> {
    let device = host();
    let (x, mut y, mut z) = (device.zeros(100_000)?, device.zeros(100_000)?, device.zeros(4096)?);
    let (axpy, mirror) = (Axpy::load(&device)?, Mirror::load(&device)?);
    let mut fewest = usize::MAX;
    for _ in 0..5 {
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        for _ in 0..10 {
            axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y })?;
            mirror.launch(MirrorArgs { width: 64, active: 64, x: &mut z })?;
        }
        fewest = fewest.min(ALLOCATIONS.load(Ordering::Relaxed) - before);
    }
    println!("allocations: {fewest}");
    Ok(())
}

#[test]
fn a_launch_does_not_allocate() {
    let output = run("allocations", &[("KERNELSMITH_THREADS", "2")], &[]);
    assert_eq!(value(&output, "allocations:"), "0");
}

fn print_threads_after_small_launches() -> Result<()> {
    let device = host();
    let threads = || fs::read_dir("/proc/self/task").unwrap().count();
    let before = threads();
    for n in [200, 1 << 20] {
        let (x, mut y) = (device.filled(n, 1.0)?, device.zeros(n)?);
        Axpy::load(&device)?.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y })?;
        println!("threads for {n}: {}", threads() - before);
    }
    Ok(())
}

#[test]
fn threads_start_only_for_work_that_can_be_shared() {
    let output = run("small", &[("KERNELSMITH_THREADS", "4")], &[]);
    assert_eq!(value(&output, "threads for 200:"), "0");
    assert_eq!(value(&output, "threads for 1048576:"), "3");
}

#[test]
fn printf_keeps_its_place_among_rusts_lines() {
    let output = run("printf", &[], &[]);
    assert!(output.contains("before\nitem 0 has 2.5\nafter\n"), "{output}");
}

#[test]
fn gdb_steps_through_the_spec() {
    let stop = format!("break faults.toml:{} if i == 3", fault_line("double"));
    let script =
        [&stop, "run", "print x[i]", "print ks_local_id", "step", "step", "step", "step", "step"];
    let mut gdb = vec!["gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off"];
    gdb.extend(script.into_iter().flat_map(|command| ["-ex", command]).chain(["--args"]));
    let output = run("gdb", &[], &gdb);
    let expected = [
        format!("{}\tif (i < n) y[i] = 2 * x[i];", fault_line("double")),
        "$1 = 21".to_owned(),
        "$2 = {x = 3, y = 0, z = 0}".to_owned(),
        "\tif (how == 1) y[3] = peek(x, at);".to_owned(),
        format!("{}\t  return from[at];", fault_line("helper")),
        "at=5".to_owned(),
    ];
    for text in expected {
        assert!(output.contains(&text), "no `{text}` in:\n{output}");
    }
}
