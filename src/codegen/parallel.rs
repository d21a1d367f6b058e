//! Sharing the generator's jobs among threads.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, iter, panic, thread};

/// Unoptimised Handlebars needs about this much stack at the deepest nesting allowed.
const STACK: usize = 64 << 20;

/// Maps the jobs on as many threads as Cargo allows, and keeps their order.
pub(super) fn in_parallel<J: Sync, R: Send>(jobs: &[J], run: impl Fn(&J) -> R + Sync) -> Vec<R> {
    let allowed = env::var("NUM_JOBS").ok().and_then(|count| count.parse().ok());
    let threads = allowed.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let next = AtomicUsize::new(0);
    let work = || -> Vec<(usize, R)> {
        iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .map_while(|index| Some((index, run(jobs.get(index)?))))
            .collect()
    };
    let mut done: Vec<(usize, R)> = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work).ok();
        let workers: Vec<_> = (0..threads.min(jobs.len())).filter_map(spawn).collect();
        let joined = workers.into_iter().map(thread::ScopedJoinHandle::join);
        joined.flat_map(|done| done.unwrap_or_else(|cause| panic::resume_unwind(cause))).collect()
    });
    // Anything is left only if no thread could start.
    done.extend(work());
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
