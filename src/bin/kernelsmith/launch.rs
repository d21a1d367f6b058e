//! Starting and ending as one of several processes, under `mpirun` or the like.

use std::env;
use std::process::ExitCode;

use kernelsmith::ranks::Ranks;

/// Runs `program` on the ranks that a launcher has started, or alone. All get rank 0's exit status.
pub fn run(program: impl FnOnce(&Ranks) -> ExitCode) -> ExitCode {
    match launched_rank() {
        Some(rank) => run_launched(rank, program),
        None => program(&Ranks::single()),
    }
}

/// This process's rank, if a launcher has started it. A batch system's single task does not count.
fn launched_rank() -> Option<usize> {
    let first = |names: &[&str]| names.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    let alone = first(&["PMI_SIZE", "SLURM_STEP_NUM_TASKS"]) == Some(1);
    first(&["OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK"])
        .or_else(|| first(&["PMI_RANK", "PMIX_RANK"]).filter(|_| !alone))
}

#[cfg(feature = "mpi")]
fn run_launched(_: usize, program: impl FnOnce(&Ranks) -> ExitCode) -> ExitCode {
    use kernelsmith::ranks::mpi;

    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)
        .expect("nothing else in this program starts MPI");
    let finish = |ranks: Ranks| {
        let own = program(&ranks);
        // A launcher ends all ranks when one fails, so none may leave before rank 0 has printed.
        let status = (0..=u8::MAX).filter(|&status| ExitCode::from(status) == own).collect();
        Ok(ExitCode::from(ranks.broadcast(status)?[0]))
    };
    Ranks::new(&universe.world())
        .and_then(finish)
        .unwrap_or_else(|error| crate::report::finish(Err(error.into()), false))
}

#[cfg(not(feature = "mpi"))]
fn run_launched(rank: usize, _: impl FnOnce(&Ranks) -> ExitCode) -> ExitCode {
    if rank != 0 {
        // A launcher ends all ranks when one fails, so give rank 0 the time to say why.
        std::thread::sleep(std::time::Duration::from_secs(2));
        return ExitCode::from(2);
    }
    let refusal = "this kernelsmith was built without MPI, so under mpirun every rank would do the \
                   whole job and write the same files; build it with `--features mpi`, or run it alone";
    crate::report::finish(Err(refusal.into()), crate::report::json_is_asked())
}
