//! Seeded mutations of valid files. Each is read or refused by its line, however it is spaced.
//!
//! `KERNELSMITH_MUTATIONS` sets their number, for a longer search.

use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::Entries;
use kernelsmith::sparse::model::unit_hash;

use crate::support::gzip;

const SAMPLES: [&str; 10] = [
    "matrix coordinate real general\n% note\n3 4 4\n1 1 1.5\n3 4 -2e-3\n\n2 2 12345678.9\n1 1 .5\n",
    "matrix coordinate real symmetric\n12 12 3\n1 1 4\n12 1 -1.25E+2\n2 3 7\n",
    "matrix coordinate integer skew-symmetric\r\n3 3 2\r\n2 1 -5\r\n3 1 123456789012\r\n",
    "matrix coordinate pattern symmetric\n100000001 100000001 3\n1 1\n100000001 2\n3 2\n",
    "matrix coordinate unsigned-integer general\n2 2 2\n1 2 18446744073709551615\n2 1 0\n",
    "matrix array real general\n2 2\n1\n2.5D+02\n-0.0\n4.00000000\n",
    "matrix array integer symmetric\n3 3\n1\n2\n3\n4\n5\n600000000\n",
    "matrix array real skew-symmetric\n3 3\n1\n2\n3.00000000\n",
    "vector coordinate real general\n5 2\n1 1e300\n5 -1e-300\n",
    "vector array real general\n2\n0.1000000\n0.2000000\n",
];

#[rustfmt::skip]
const INSERTS: [&[u8]; 32] = [
    b"0", b"1", b"2", b"9", b" ", b"\t", b"\n", b"\r", b"-", b"+", b".", b",", b"e", b"D", b"%", b"\0", b"\xff",
    b"\x1a", b"\xc2\xa0", b"\xe2\x88\x92", b"\xef\xbb\xbf", b"e308", b"-400", b"00000000", b"2147483647",
    b"4294967296", b"9223372036854775808", b"inf", b"nan", b"\n1 2 1\n", b"\n2 1 1\n", b"\n0\n",
];

/// Gives numbers below a bound.
fn dice(seed: u64) -> impl FnMut(usize) -> usize {
    let mut state = seed << 16;
    move |bound| {
        state += 1;
        (unit_hash(state) * bound as f64) as usize
    }
}

fn mutate(bytes: &mut Vec<u8>, from: usize, roll: &mut impl FnMut(usize) -> usize) {
    let at = from + roll(bytes.len() - from + 1);
    let end = (at + 1 + roll(3) * roll(6)).min(bytes.len());
    match roll(6) {
        0 => drop(bytes.drain(at..end)),
        1 => drop(bytes.splice(at..at, bytes[at..end].repeat(1 + roll(2) * roll(400)))),
        2 => bytes[at..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << roll(8)),
        3 => drop(bytes.splice(at..end, INSERTS[roll(INSERTS.len())].to_vec())),
        _ => drop(bytes.splice(at..at, INSERTS[roll(INSERTS.len())].to_vec())),
    }
}

/// The sizes and the bits of the entries, or the line that is refused.
type Reading = Result<(usize, usize, Vec<(usize, usize, u64)>), usize>;

fn read(bytes: &[u8]) -> Reading {
    let entries = Entries::<f64>::from_reader(bytes, "a.mtx").map_err(|error| {
        let message = error.to_string();
        assert!(message.len() < 400 && !message.contains(char::is_control), "{message:?}");
        let line = message.strip_prefix("a.mtx, line ").and_then(|rest| rest.split_once(':'));
        line.and_then(|(line, _)| line.parse::<usize>().ok()).expect(&message)
    })?;
    let (rows, cols) = (entries.rows(), entries.cols());
    let triplets: Vec<_> = entries.triplets().collect();
    assert!(triplets.iter().all(|&(i, j, _)| i < rows && j < cols));
    let names_infinity = bytes.to_ascii_lowercase().windows(3).any(|word| word == b"inf");
    assert!(names_infinity || triplets.iter().all(|triplet| !triplet.2.is_infinite()));
    if rows < 1000 {
        let (whole, listed) =
            (entries.into_csr().unwrap(), Csr::from_triplets(rows, cols, &triplets).unwrap());
        assert_eq!((whole.row_start(), whole.columns()), (listed.row_start(), listed.columns()));
    }
    Ok((rows, cols, triplets.into_iter().map(|(i, j, value)| (i, j, value.to_bits())).collect()))
}

/// A no-break space at the start of each line keeps it from the parser of the usual spellings.
fn indented(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for (at, &byte) in bytes.iter().enumerate() {
        if at > 0 && matches!(bytes[at - 1], b'\n' | b'\r') && !matches!(byte, b'\n' | b'\r') {
            text.extend("\u{a0}".bytes());
        }
        text.push(byte);
    }
    text
}

fn count() -> u64 {
    std::env::var("KERNELSMITH_MUTATIONS").map_or(5000, |count| count.parse().unwrap())
}

#[test]
fn both_parsers_read_mutated_text_alike() {
    // One thread keeps these tiny files cheap, and their failures in this test.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let accepts = |&seed: &u64| {
        let mut roll = dice(seed);
        let mut bytes = format!("%%MatrixMarket {}", SAMPLES[roll(SAMPLES.len())]).into_bytes();
        let banner = bytes.iter().position(|&byte| byte == b'\n').unwrap();
        let from = if roll(8) == 0 { 0 } else { banner };
        (0..=roll(3)).for_each(|_| mutate(&mut bytes, from, &mut roll));
        let shown = format!("seed {seed}: {}", bytes.escape_ascii());
        let both = std::panic::catch_unwind(|| (read(&bytes), read(&indented(&bytes))));
        let (quickly, carefully) = both.expect(&shown);
        assert_eq!(quickly, carefully, "{shown}");
        let ends = bytes.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
        assert!(quickly.as_ref().err().is_none_or(|line| (1..=ends + 1).contains(line)), "{shown}");
        quickly.is_ok()
    };
    let accepted = pool.install(|| (0..count()).filter(accepts).count()) as u64;
    assert!((count() / 20..count() / 2).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn mutated_gzip_is_refused_or_unchanged() {
    for seed in 0..count() / 10 {
        let mut roll = dice(seed);
        let text = format!("%%MatrixMarket {}", SAMPLES[roll(SAMPLES.len())]);
        let mut bytes = gzip(&text);
        mutate(&mut bytes, 0, &mut roll);
        if Entries::<f64>::from_reader(&bytes[..], "a.mtx").is_ok() {
            assert_eq!(read(&bytes), read(text.as_bytes()), "seed {seed}");
        }
    }
}
