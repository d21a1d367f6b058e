//! Building and validating matrices on the host.

use std::collections::BTreeMap;

use kernelsmith::sparse::model::unit_hash;
use kernelsmith::sparse::{Csr, MAX_INDEX};
use rstest::rstest;

#[rstest]
#[case(0, 0, 0)]
#[case(5, 3, 0)]
#[case(1, 1, 9)]
#[case(40, 7, 300)]
#[case(3, 50_000, 70_000)]
#[case(70_000, 4, 90_000)]
#[case(5000, 90, 150_000)]
#[case(300_000, 9, 1000)]
fn triplets_and_slices_equal_a_map(#[case] rows: usize, #[case] cols: usize, #[case] len: u64) {
    let pick = |seed: u64, count: usize| (unit_hash(seed) * count as f64) as usize;
    let mut triplets: Vec<_> = (0..len)
        .map(|k| (pick(3 * k, rows), pick(3 * k + 1, cols), unit_hash(3 * k + 2)))
        .collect();
    let mut map = BTreeMap::new();
    for &(i, j, value) in &triplets {
        *map.entry((i, j)).or_insert(0.0) += value;
    }
    let a = Csr::from_triplets(rows, cols, &triplets).unwrap();
    assert!(a.triplets().eq(map.into_iter().map(|((i, j), value)| (i, j, value))));
    let pieces: Vec<_> = triplets.chunks(1000).collect();
    assert_eq!(Csr::from_triplet_pieces(rows, cols, &pieces).unwrap(), a);

    triplets.sort_by_key(|triplet| triplet.0);
    assert_eq!(Csr::from_triplets(rows, cols, &triplets).unwrap(), a);
    let starts: Vec<_> = (0..=rows).map(|row| triplets.partition_point(|t| t.0 < row)).collect();
    let (columns, values): (Vec<_>, Vec<_>) = triplets.iter().map(|t| (t.1 as i64, t.2)).unzip();
    assert_eq!(Csr::from_slices(rows, cols, &starts, &columns, &values).unwrap(), a);
}

#[test]
fn explicit_zeros_stay() {
    let a = Csr::from_triplets(2, 2, &[(0, 1, 0.0), (1, 0, 2.0), (1, 0, -2.0)]).unwrap();
    assert_eq!((a.columns(), a.values()), (&[1, 0][..], &[0.0, 0.0][..]));
}

#[rstest]
#[case(&[0, 1], &[0], "2 rows need 3")]
#[case(&[1, 1, 1], &[0], "must start at 0")]
#[case(&[0, 2, 1], &[0, 1], "row 1 has the entries 2..1")]
#[case(&[0, -1, 1], &[0], "row 0 has the entries 0..-1")]
#[case(&[0, 1, 1], &[0, 1], "last row ends at 1")]
#[case(&[0, 1, 2], &[0, 2], "entry 1, in row 1, has column 2")]
#[case(&[0, 0, 1], &[-3], "in row 1, has column -3")]
#[case(&[0, 0, 1], &[1 << 32], "column 4294967296")]
fn bad_slices_name_the_place(#[case] starts: &[i64], #[case] columns: &[i64], #[case] cause: &str) {
    let error = Csr::from_slices(2, 2, starts, columns, &vec![1.0; columns.len()]).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn bad_triplets_and_sizes_are_refused() {
    let error = Csr::from_triplets(2, 2, &[(0, 0, 1.0), (0, 2, 1.0), (-1, 0, 1.0)]).unwrap_err();
    assert!(error.to_string().contains("triplet 1 has row 0 and column 2"), "{error}");
    let error = Csr::from_triplets(MAX_INDEX + 1, 1, &[(0, 0, 1.0)]).unwrap_err();
    assert!(error.to_string().contains("the limit is 2147483647"), "{error}");
}
