//! Damaged specs give code or mistakes with a place, and never a panic. `PROPTEST_CASES` sets the rounds.

use std::fs;

use kernelsmith::codegen::Builder;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use rstest::rstest;

use crate::{Run, SAMPLE};

/// What the sample lacks.
const EXTRA: [&str; 20] = [
    "{{",
    "}}",
    "~",
    "\\",
    "\r",
    "é",
    "\u{a0}",
    "\u{fdd4}",
    "\u{fdd1}",
    "-9223372036854775808",
    "1e999",
    "0",
    "''",
    "../",
    "@root.",
    "this",
    "##",
    "/*",
    "#else\n",
    "{{#*inline \"part\"}}",
];

/// `text` with a few pieces taken out at each place, and others put in.
fn damage(text: &str, edits: &[(Index, usize, Index, usize)]) -> String {
    let mut pieces: Vec<&str> = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let piece;
        (piece, rest) = rest.split_at(word.max(first.len_utf8()));
        pieces.push(piece);
    }
    let spare = [&pieces[..], &EXTRA.repeat(4)].concat();
    for (at, taken, from, given) in edits {
        let at = at.index(pieces.len());
        let new = spare[from.index(spare.len())..].iter().copied().take(*given);
        pieces.splice(at..pieces.len().min(at + taken), new);
    }
    pieces.concat()
}

#[rstest]
fn one_damaged_file(#[values(0, 1, 2)] file: usize) {
    let (run, (name, text)) = (Run::new(&SAMPLE, ""), SAMPLE[file]);
    assert_eq!(run.errors(), "");
    let specs = run.folder.path().join("specs");
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let edit = (any::<Index>(), 0..3usize, any::<Index>(), 0..3usize);
    let damaged = prop::collection::vec(edit, 1..3).prop_map(|edits| damage(text, &edits));
    let outcome = TestRunner::new(config).run(&damaged, |damaged| {
        fs::write(specs.join(name), &damaged)?;
        let checked = Builder::new(&specs).backends("").check(&run.out());
        for variant in &checked.variants {
            prop_assert_eq!(variant.opencl.lines().count(), variant.places.len());
        }
        for mistake in checked.error.iter().flat_map(|error| error.diagnostics()) {
            let place =
                mistake.place.as_ref().ok_or_else(|| TestCaseError::fail(mistake.to_string()))?;
            let lines = fs::read_to_string(&place.file)?.split(['\n', '\r']).count();
            prop_assert!((1..=lines).contains(&place.line), "{mistake}");
        }
        Ok(())
    });
    outcome.unwrap();
}
