//! Bad files name their line, and huge sizes allocate nothing.

use std::fs;
use std::io::{self, Read};

use kernelsmith::Result;
use kernelsmith::sparse::market::{self, Entries};

use crate::support::{GENERAL, assert_refused, gzip, parse};

#[test]
fn bad_headers_are_named() {
    assert_refused("", 1, "the file is empty");
    assert_refused("2 2 1\n1 1 1\n", 1, "starts like `%%MatrixMarket");
    assert_refused(
        gzip(format!("{:\0<257}ustar  \0{GENERAL}", "a/a.mtx")),
        1,
        "archive (tar): unpack",
    );
    assert_refused(b"PK\x03\x04\x14\0", 1, "archive (zip)");
    for (text, line, cause) in [
        ("matrix coordinate real", 1, "five words"),
        ("matrix coordinate quaternion general", 1, "the field is `quaternion`"),
        ("matrix array pattern general\n1 1\n", 1, "cannot be a pattern"),
        ("matrix coordinate real general\n% only this\n", 2, "ends before the matrix's size"),
        ("matrix coordinate real general\n\n2 2\n", 3, "(rows, columns, entries), but found `2 2`"),
        ("matrix coordinate real general\n2 -2 0\n", 2, "columns is `-2`"),
        ("matrix coordinate real symmetric\n2 3 0\n", 2, "must be square"),
        ("matrix coordinate real general\n2147483648 1 0\n", 2, "the limit is 2147483647"),
        ("matrix coordinate real general\n1 1 99999999999999999999999\n", 2, "the limit is"),
        ("matrix array real general\n2000000000 2000000000\n1\n", 2, "the limit is"),
    ] {
        assert_refused(format!("%%MatrixMarket {text}"), line, cause);
    }
}

#[test]
fn bad_entries_are_named() {
    for (entry, cause) in [
        ("0 1 1", "the row is `0`, but Matrix Market counts from 1"),
        ("1 4 1", "the column is `4`, but the matrix has only 3"),
        ("4294967297 1 1", "the matrix has only 2"),
        ("1.5 1 1", "whole number"),
        ("1 1", "(row, column, value), but found `1 1`"),
        ("1 1-5", "but found `1 1-5`"),
        ("1 1 1 0", "but found `1 1 1 0`"),
        ("1 1 1,5", "decimal point"),
        ("1 1 1.5x", "`1.5x` is no number"),
        ("1 1 1.5e", "is no number"),
        ("1 1 1.5-2", "is no number"),
        ("1 1 50%", "is no number"),
        ("1 1 1D400", "outside the range of f64"),
    ] {
        assert_refused(format!("{GENERAL}2 3 3\n1 1 1\n\n{entry}\n2 2 2.000000\n"), 5, cause);
    }
    let huge = format!("{GENERAL}1 1 1\n1 1 1{:0400}.\n", 0);
    assert_refused(huge, 3, "outside the range of f64");
    let banner = "%%MatrixMarket matrix coordinate integer symmetric\n";
    assert_refused(format!("{banner}2 2 1\n1 1 1.5"), 3, "is no integer");
    assert_refused(format!("{banner}2 2 3\n2 1 1\n2 2 1\n%\n1 2 1"), 6, "both (1, 2) and (2, 1)");
    let error = parse::<f32>(format!("{GENERAL}1 1 1\n1 1 1e39")).unwrap_err();
    assert!(error.to_string().contains("outside the range of f32"), "{error}");
}

#[test]
fn lines_are_counted_across_blocks() {
    const ENTRIES: usize = 90_000;
    // With each padding, the blocks end at another byte of a line.
    for (end, padding) in (0..7).map(|padding| ("\r\n", padding)).chain([("\n", 0), ("\r", 0)]) {
        let file = |declared: usize, last: &str| {
            let body = format!("{}{end}", format!("1 1 1{end}").repeat(9)).repeat(ENTRIES / 9);
            format!("{GENERAL}1 1 {declared}{:padding$}{end}{body}{last}", "")
        };
        let lines = 2 + ENTRIES / 9 * 10;
        assert_eq!(parse::<f64>(file(ENTRIES, "")).unwrap().values(), [ENTRIES as f64]);
        assert_refused(file(ENTRIES + 1, "1 1 x"), lines + 1, "no number");
        assert_refused(file(ENTRIES + 1, ""), lines, "90000 of the 90001 that line 2 declares");
        assert_refused(file(81_000, "1 1 x"), 90_003, "more entries than the 81000");
    }
}

#[test]
fn endless_input_is_refused() {
    struct Lines;
    impl Read for Lines {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let lines =
                buffer.chunks_mut(2).map(|pair| pair.copy_from_slice(&b"\n1"[..pair.len()]));
            Ok(lines.count().saturating_mul(2).min(buffer.len()))
        }
    }
    let start = "%%MatrixMarket matrix array real general\n2 1".as_bytes();
    let error = Entries::<f64>::from_reader(start.chain(Lines), "a").unwrap_err();
    assert!(error.to_string().contains("line 5: there are more entries"), "{error}");
    let error = Entries::<f64>::from_reader(start.chain(io::repeat(b' ')), "a").unwrap_err();
    assert!(error.to_string().contains("line 2: the line is longer than"), "{error}");
}

#[test]
fn damaged_gzip_is_refused() {
    let whole = gzip(format!("{GENERAL}1 1 1\n1 1 1\n"));
    let mut wrong_checksum = whole.clone();
    wrong_checksum[whole.len() - 6] ^= 1;
    for bytes in
        [&whole[..5], &whole[..whole.len() / 2], &whole[..whole.len() - 1], &wrong_checksum]
    {
        let error = parse::<f64>(bytes).unwrap_err().to_string();
        assert!(error.starts_with("a.mtx: its gzip data is damaged"), "{error}");
    }
}

#[test]
fn huge_sizes_are_not_believed() -> Result<()> {
    assert_refused(format!("{GENERAL}9 9 2000000000\n1 1 1\n"), 3, "1 of the 2000000000");
    let array = "%%MatrixMarket matrix array real skew-symmetric\n46000 46000\n1\n";
    assert_refused(array, 3, "1 of the 1057977000");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hollow.mtx");
    fs::write(&path, format!("{GENERAL}2000000000 1 1\n1999999999 1 2.5\n")).unwrap();
    assert!(Entries::read(&path)?.triplets().eq([(1_999_999_998, 0, 2.5)]));
    let matrix = market::read_matrix::<f64>(&path).unwrap_err();
    for error in [matrix, market::read_vector::<f64>(&path).unwrap_err()] {
        assert!(error.to_string().contains("line 2: the size is 2000000000 x 1"), "{error}");
    }
    Ok(())
}
