//! Numbers from text: quickly in their usual spellings, and with care in all others.

use super::Field;
use super::source::quoted;
use crate::Real;

/// The number that up to 15 digits at the start of `text` spell, and how many they are.
#[inline(always)]
pub(super) fn digits(text: &[u8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    // Eight bytes at once. A byte is a digit if it is below 10 once the bits of `0` are flipped.
    let bytes = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * u64::from(b'0'));
    let others = (bytes | bytes.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
    let mut len = others.trailing_zeros() as usize / 8;
    if len == 0 {
        return None;
    }
    // Neighbours join into numbers of two digits, then of four, then of eight.
    let ones = bytes << (64 - 8 * len);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    let mut number = (fours & 0xffff) * 10_000 + (fours >> 32);
    if others == 0 {
        while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < 15) {
            (number, len) = (10 * number + u64::from(digit - b'0'), len + 1);
        }
    }
    Some((number, len))
}

/// The nearest `T` to the number at the start of `text`, and its length.
#[inline(always)]
pub(super) fn float<T: Real>(text: &[u8]) -> Option<(T, usize)> {
    // Going through `f64` would round twice.
    let parsed = match size_of::<T>() {
        4 => fast_float2::parse_partial::<f32, _>(text).map(|(value, len)| (value.into(), len)),
        _ => fast_float2::parse_partial::<f64, _>(text),
    };
    parsed.ok().map(|(value, len)| (T::from_f64(value), len))
}

/// A whole number. Tools whose only type is a float write it as one: `3.000e+00`, or `1e+05`.
pub(super) fn whole(word: &str) -> Option<f64> {
    word.parse::<f64>().ok().filter(|number| number.fract() == 0.0)
}

/// A row or column of the file, as counted from 0.
pub(super) fn index(word: &str, name: &str, count: usize) -> Result<u32, String> {
    let problem = match whole(word) {
        Some(index) if (1.0..=count as f64).contains(&index) => return Ok(index as u32 - 1),
        Some(index) if index < 1.0 => "Matrix Market counts from 1".to_owned(),
        Some(_) => format!("the matrix has only {count}"),
        None => "must be a whole number".to_owned(),
    };
    Err(format!("the {name} is {}, but {problem}", quoted(word)))
}

/// A value in any spelling, or why it is none.
pub(super) fn value<T: Real>(word: &str, field: Field, unsigned: bool) -> Result<T, String> {
    let all_of = |text: &str| float::<T>(text.as_bytes()).filter(|&(_, len)| len == text.len());
    let problem = match all_of(word).or_else(|| all_of(&respell(word))) {
        None if word.contains(',') => "is no number: write a decimal point, and no commas".into(),
        None => "is no number".into(),
        Some((value, _)) if field == Field::Integer => {
            let range = if unsigned { 0..1 << 64 } else { -1 << 63..1 << 63 };
            if value.to_f64().fract() != 0.0 {
                "is no integer, but the banner says `integer`".into()
            } else if !range.contains(&word.parse().unwrap_or(value.to_f64() as i128)) {
                "is outside the range of 64-bit integers".into()
            } else {
                return Ok(value);
            }
        }
        Some((value, _)) if value.to_f64().is_infinite() && word.contains(char::is_numeric) => {
            format!("is outside the range of {}", T::NAME)
        }
        Some((value, _)) => return Ok(value),
    };
    Err(format!("the value {} {problem}", quoted(word)))
}

/// Undoes a typeset minus, and Fortran's exponents: `1.5D+02`, `1.5Q+02`, and `1.5+102`, where a third
/// digit takes the letter's place.
fn respell(word: &str) -> String {
    let respelt = word.chars().map(|c| match c {
        'd' | 'D' | 'q' | 'Q' => 'e',
        '\u{2212}' => '-',
        _ => c,
    });
    let mut word: String = respelt.collect();
    if let [.., b'0'..=b'9', b'+' | b'-', b'1'..=b'9', b'0'..=b'9', b'0'..=b'9'] = word.as_bytes()
        && word.contains('.')
    {
        word.insert(word.len() - 4, 'e');
    }
    word
}
