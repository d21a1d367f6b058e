//! The model problems are the ones that the peers solve.

use kernelsmith::sparse::model::Problem;
use rstest::rstest;

/// The figures come from the peers' C++ generator.
#[rstest]
#[case("5:37", 6697, 0xb261538075e93a65)]
#[case("7:11", 8591, 0x53f49c4b61c3b2b7)]
#[case("27:9", 15625, 0x5be92fb770e29f6d)]
#[case("14:13", 26469, 0xb27b8ac8e2fb8064)]
fn equals_the_peers_matrix(#[case] problem: Problem, #[case] entries: usize, #[case] hash: u64) {
    let a = problem.matrix::<f64>().unwrap();
    let mix = |hash: u64, word: u64| hash.wrapping_mul(31).wrapping_add(word);
    let found = a.triplets().fold(0, |h, (_, j, value)| mix(mix(h, value.to_bits()), j as u64));
    assert_eq!((a.rows(), a.entries(), found), (problem.rows(), entries, hash));
}

#[rstest]
#[case("7", "POINTS:N")]
#[case("9:10", "5, 7, 14 or 27")]
#[case("5:0", "empty")]
#[case("27:500", "limit")]
#[case("7:99999999999", "limit")]
fn refuses_other_names(#[case] name: &str, #[case] cause: &str) {
    let error = name.parse::<Problem>().unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}
