//! Guesses the type in which a kernel's guard compares its global id. A wrong guess costs speed
//! only: the guard becomes a mask on each access.

/// The wider of the types of `i` and `n`, for the first `i = get_global_id(0)` and `i < n`.
pub(super) fn guard_type(text: &str) -> &'static str {
    let words = words(text);
    let rank = |name: &str| match words.iter().position(|&word| word == name) {
        _ if name.starts_with(|c: char| c.is_ascii_digit()) => 0,
        Some(at) => match words[..at] {
            [.., "uint"] | [.., "uint", ","] | [.., "unsigned"] | [.., "unsigned", "int"] => 1,
            [.., "long", "int"] => 2,
            [.., "int"] | [.., "int", ","] => 0,
            _ => 2,
        },
        None => 2,
    };
    let guard = || {
        let call = words.windows(3).position(|w| w == ["get_global_id", "(", "0"])?;
        let (before, after) = words.split_at(call);
        let equals = before.iter().rposition(|&word| word == "=")?;
        let id = before[..equals].last()?;
        let bound = after.windows(4).find_map(|window| match window {
            [left, "<", "=", bound] | [left, ">", "=", bound] if left == id => Some(bound),
            [left, "<" | ">", bound, _] if left == id => Some(bound),
            _ => None,
        });
        Some(rank(id).max(bound.map_or(0, |bound| rank(bound))))
    };
    ["int", "uint", "size_t"][guard().unwrap_or(2)]
}

/// Names, numbers and single signs, without line comments.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for line in text.lines() {
        let mut rest = line.split("//").next().unwrap_or_default().trim_start();
        while let Some(first) = rest.chars().next() {
            let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let (word, after) = rest.split_at(end.max(first.len_utf8()));
            words.push(word);
            rest = after.trim_start();
        }
    }
    words
}
