//! Files as people and programs save them.

use std::io::{self, Read};

use kernelsmith::Result;
use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::Entries;

use crate::support::{GENERAL, gzip, parse};

const CLEAN: &str =
    "%%MatrixMarket matrix coordinate real general\n% café\n2 3 3\n1 1 150\n2 3 -0.25\n2 1 0\n";

fn clean() -> Csr<f64> {
    Csr::from_triplets(2, 3, &[(0, 0, 150.0), (1, 2, -0.25), (1, 0, 0.0)]).unwrap()
}

#[test]
fn layouts_of_the_text_change_nothing() -> Result<()> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let texts = [
        CLEAN.to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', " \t\n\n  "),
        CLEAN.replace('\n', "\n% a comment\n"),
        CLEAN.replace('\n', " % a comment\n"),
        CLEAN.replace(' ', "\t"),
        CLEAN.replace(' ', "\u{a0}"),
        CLEAN.to_uppercase(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("2 3 -", "2.0 3.000e+00 -"),
        CLEAN.replace("2 3 3", "2.0 3e+00 3"),
        CLEAN.replace("1 1 ", "+1 000000000000000000001 "),
        CLEAN.replace("-0.25", "\u{2212}.25"),
        format!("\u{feff}{CLEAN}"),
        format!("\n\n{CLEAN}\x1a"),
    ];
    let latin1 = CLEAN.chars().map(|c| c as u8).collect();
    let encoded = [latin1, utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let shown = String::from_utf8_lossy(&bytes);
        assert_eq!(parse(&bytes)?, clean(), "{shown:?}");
        assert_eq!(parse(gzip(&bytes))?, clean(), "{shown:?}");
    }
    assert_eq!(parse([gzip(&CLEAN[..70]), gzip(&CLEAN[70..])].concat())?, clean());
    Ok(())
}

#[test]
fn values_have_many_spellings() -> Result<()> {
    let value = |word: &str| format!("{GENERAL}1 1 1\n1 1 {word}\n");
    for word in ["150.", "+150", "1.5E2", "1.5D+02", "1.5d2", ".15Q+003", "15000D-2"] {
        assert_eq!(parse::<f64>(value(word))?.values(), [150.0], "{word}");
    }
    for (word, number) in [("0.15-101", 0.15e-101), ("1e-400", 0.0), ("-Inf", f64::NEG_INFINITY)] {
        assert_eq!(parse::<f64>(value(word))?.values(), [number], "{word}");
    }
    assert!(parse::<f64>(value("NaN"))?.values()[0].is_nan());
    // Just above the middle of two f32s, and rounded to that middle as an f64.
    assert_eq!(parse::<f32>(value("1.00000005960464477539062501"))?.values(), [1.0 + f32::EPSILON]);
    Ok(())
}

#[test]
fn integers_of_every_length_are_exact() -> Result<()> {
    let numbers: Vec<i64> = (0..19).map(|cut| 9_182_736_450_918_273_645 / 10i64.pow(cut)).collect();
    let numbers: Vec<i64> = numbers.iter().flat_map(|&number| [number, -number]).collect();
    let lines: String = numbers.iter().map(|number| format!("{number}\n")).collect();
    let text = format!("%%MatrixMarket matrix array integer general\n38 1\n{lines}");
    assert!(parse::<f64>(text)?.values().iter().copied().eq(numbers.iter().map(|&n| n as f64)));
    let text =
        "%%MatrixMarket matrix array unsigned-integer general\n2 1\n18446744073709551615\n2.0";
    assert_eq!(parse::<f64>(text)?.values(), [u64::MAX as f64, 2.0]);
    Ok(())
}

#[test]
fn vectors_are_columns_rows_or_lists() -> Result<()> {
    for text in [
        "matrix array real general\n3 1\n1\n0\n3",
        "matrix array integer general\n1 3\n1\n0\n3",
        "matrix coordinate real general\n3 1 3\n3 1 1\n1 1 1\n3 1 2",
        "vector array real general\n3\n1\n0\n3",
        "vector coordinate real general\n3 2\n1 1\n3 3",
    ] {
        let entries =
            Entries::<f32>::from_reader(format!("%%MatrixMarket {text}").as_bytes(), "b")?;
        assert_eq!(entries.into_vector()?, [1.0, 0.0, 3.0], "{text}");
    }
    Ok(())
}

#[test]
fn symmetry_may_be_listed_above_the_diagonal() -> Result<()> {
    let a = parse("%%MatrixMarket matrix coordinate real skew-symmetric\n3 3 2\n1 2 5\n3 1 7")?;
    assert!(a.triplets().eq([(0, 1, 5.0), (0, 2, -7.0), (1, 0, -5.0), (2, 0, 7.0)]));
    Ok(())
}

#[test]
fn input_may_trickle() -> Result<()> {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }
    for bytes in [format!("\u{feff}{CLEAN}").into_bytes(), gzip(CLEAN)] {
        assert_eq!(Entries::from_reader(Trickle(&bytes), "a pipe")?.into_csr()?, clean());
    }
    Ok(())
}
