//! The group of ranks itself.

use kernelsmith::ranks::Ranks;
use kernelsmith::{Error, Result};

use crate::support::{mpirun, on_ranks};

fn check_collectives(ranks: &Ranks) -> Result<()> {
    let (rank, size) = (ranks.rank(), ranks.size());
    assert_eq!((ranks.node(), ranks.node_rank()), (0, rank));
    let mut sums = [1, rank];
    ranks.sum(&mut sums)?;
    assert_eq!(sums, [size, size * (size - 1) / 2]);
    // Joining digits is associative, but shows any change of order.
    let mut digits = [rank as u32 + 1];
    ranks.reduce(&mut digits, |a, b| a * 10u32.pow(b.ilog10() + 1) + b)?;
    assert_eq!(digits[0].to_string(), "1234"[..size]);
    assert!(ranks.any(rank == size - 1)? && !ranks.any(false)?);
    let own = if rank == size - 1 { Err(Error::Invalid("no luck".into())) } else { Ok(()) };
    assert!(ranks.agree(own).unwrap_err().to_string().ends_with("no luck"));
    assert_eq!(ranks.agree(Ok(rank))?, rank);
    assert_eq!(ranks.broadcast(vec![rank + 7; 3 + rank])?, [7; 3]);

    let all: Vec<_> = (0..size).map(|from| vec![from; from]).collect();
    assert_eq!(ranks.all_gather(&all[rank])?, all);
    assert_eq!(ranks.gather(&all[rank])?, all[..if rank == 0 { size } else { 0 }]);
    assert_eq!(ranks.all_to_all(&all)?, vec![all[rank].clone(); size]);

    let (next, previous, mut got) = ((rank + 1) % size, (rank + size - 1) % size, vec![0; 50_000]);
    let (sends, receives) = ([(next, &vec![rank; 50_000][..])], &mut [(previous, &mut got[..])]);
    assert!(ranks.exchange_while(&sends, receives, || ranks.any(rank == 0))?);
    assert_eq!(got, [previous; 50_000]);
    Ok(())
}

/// The last rank fails while the others have long messages on their way, or have finished.
fn check_fault(ranks: &Ranks, others_wait: bool) {
    let last = ranks.size() - 1;
    let work = || {
        if ranks.rank() == last {
            return Err(Error::Invalid("no luck".into()));
        }
        if others_wait {
            ranks.exchange(&[(last, &[1u8; 500_000][..])], &mut [(last, &mut [0; 9][..])])?;
            unreachable!("the last rank sends nothing");
        }
        Ok(())
    };
    let message = ranks.together(|| ranks.together(work)).unwrap_err().to_string();
    let origin = if ranks.rank() == last { String::new() } else { format!("rank {last}: ") };
    assert_eq!(message, origin + "no luck");
}

#[test]
fn ranks_combine_their_data_and_share_their_faults() {
    on_ranks(&[1, 2, 3, 4], |ranks| {
        for others_wait in [true, false, true] {
            check_fault(ranks, others_wait);
            ranks.together(|| check_collectives(ranks)).unwrap();
        }
        assert!(ranks.exchange(&[(ranks.size(), &[0u8][..])], &mut []).is_err());
    });
}

#[test]
fn a_command_that_cannot_share_its_work_says_so_once() {
    for (word, cause) in [("devices", "across ranks"), ("--nonsense", "unexpected argument")] {
        let output = mpirun(3).args([env!("CARGO_BIN_EXE_kernelsmith"), word]).output().unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), text.matches(cause).count()), (Some(2), 1), "{text}");
    }
}
