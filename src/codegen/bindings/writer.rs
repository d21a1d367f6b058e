//! Indented Rust text.

/// Rust source, written line by line. Lines are indented by the brackets that they open and close.
#[derive(Default)]
pub(super) struct Writer {
    text: String,
    depth: usize,
}

/// Writes formatted lines to a [`Writer`].
macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {
        $writer.lines(&format!($($format)*))
    };
}
pub(super) use emit;

impl Writer {
    /// Writes each line of `text`, at the current depth whatever its own indentation.
    pub fn lines(&mut self, text: &str) {
        for line in text.split('\n').map(str::trim) {
            self.depth = self.depth.saturating_sub(usize::from(line.starts_with(['}', ']', ')'])));
            self.verbatim(line);
            self.depth += usize::from(line.ends_with(['{', '[', '(']) && !line.starts_with("//"));
        }
    }

    /// Writes one line that keeps its own indentation, and changes no depth.
    pub fn verbatim(&mut self, line: &str) {
        if !line.is_empty() {
            self.text.extend(std::iter::repeat_n("    ", self.depth));
        }
        self.text.extend([line, "\n"]);
    }

    /// Writes a user's text as a doc comment, in which it stays text.
    pub fn doc(&mut self, text: &str) {
        let mut fenced = false;
        for line in text.trim().split('\n') {
            // rustc refuses these characters in comments.
            let line = line.replace(
                |c: char| matches!(c, '\r' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}'),
                " ",
            );
            let words = line.trim();
            let fence = words.starts_with("```") || words.starts_with("~~~");
            // rustdoc would run a block that is indented, or fenced without a language, as a test.
            let bare = fence && !fenced && words.trim_matches(['`', '~']).is_empty();
            let language = if bare { "text" } else { "" };
            fenced ^= fence;
            let indent = &line[..line.len() - line.trim_start().len()];
            let indent = if indent.is_empty() || (fenced && !fence) { indent } else { "  " };
            self.verbatim(format!("/// {indent}{words}{language}").trim_end());
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// A Rust slice of string literals.
pub(super) fn strings<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    slice(items.into_iter().map(|item| format!("{:?}", item.as_ref())))
}

/// A Rust slice of these expressions.
pub(super) fn slice(items: impl IntoIterator<Item = String>) -> String {
    format!("&[{}]", items.into_iter().collect::<Vec<String>>().join(", "))
}

/// `<A, B>`, or nothing for no items.
pub(super) fn generics(items: impl IntoIterator<Item = String>) -> String {
    match items.into_iter().collect::<Vec<String>>().join(", ") {
        list if list.is_empty() => list,
        list => format!("<{list}>"),
    }
}
