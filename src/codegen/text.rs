//! Lines of device code with their places, and their layout.

use super::Place;

/// A line of device code, and the line of a spec or template that it comes from.
#[derive(Clone)]
pub(crate) struct Line {
    pub text: String,
    pub place: Place,
}

impl Place {
    pub(crate) fn line_of(&self, text: impl Into<String>) -> Line {
        Line { text: text.into(), place: self.clone() }
    }
}

/// Indents rendered lines by their braces, starting `depth` deep, since partials and blocks know nothing
/// of where they land. Runs of blank lines shrink to one, and those at the ends go.
pub(crate) fn tidy(lines: Vec<Line>, mut depth: usize) -> Vec<Line> {
    let mut tidied: Vec<Line> = Vec::with_capacity(lines.len());
    // The depth at each open `#if`, for its `#else` to start from.
    let mut conditionals: Vec<usize> = Vec::new();
    let (mut in_comment, mut in_macro, mut unfinished) = (false, false, false);
    for mut line in lines {
        let text = line.text.trim_start();
        if text.is_empty() && !in_macro && tidied.last().is_none_or(|last| last.text.is_empty()) {
            continue;
        }
        let (was_in_comment, continued) = (in_comment, in_macro);
        let code = code_of(text, &mut in_comment);
        in_macro = text.ends_with('\\');
        let mut indent = depth;
        if continued || text.is_empty() {
            tidied.push(line);
            continue;
        } else if let Some(directive) = code.strip_prefix('#').map(str::trim_start) {
            match directive {
                _ if directive.starts_with("if") => conditionals.push(depth),
                _ if directive.starts_with("el") => {
                    depth = conditionals.last().copied().unwrap_or(depth)
                }
                _ if directive.starts_with("endif") => drop(conditionals.pop()),
                _ => {}
            }
            indent =
                if directive.starts_with("pragma") { depth + usize::from(unfinished) } else { 0 };
        } else if !code.is_empty() {
            indent = (depth + usize::from(unfinished && !code.starts_with(['{', '}'])))
                .saturating_sub(usize::from(code.starts_with('}')));
            depth = (depth + code.matches('{').count()).saturating_sub(code.matches('}').count());
            let list_item = code.ends_with(',') && !unfinished && balanced(&code);
            unfinished = !(list_item || code.ends_with([';', '{', '}', ':']));
        }
        line.text = format!(
            "{}{}{text}",
            "    ".repeat(indent.min(32)),
            if was_in_comment { " " } else { "" }
        );
        tidied.push(line);
    }
    tidied.pop_if(|last| last.text.is_empty());
    tidied
}

fn balanced(code: &str) -> bool {
    code.matches('(').count() == code.matches(')').count()
}

/// A line without its comments, strings and characters.
fn code_of(line: &str, in_comment: &mut bool) -> String {
    let mut code = String::with_capacity(line.len());
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            _ if *in_comment => *in_comment = !(c == '*' && chars.next_if_eq(&'/').is_some()),
            '/' if chars.peek() == Some(&'/') => break,
            '/' if chars.next_if_eq(&'*').is_some() => *in_comment = true,
            '"' | '\'' => {
                while let Some(inner) = chars.next().filter(|&inner| inner != c) {
                    chars.next_if(|_| inner == '\\');
                }
            }
            _ => code.push(c),
        }
    }
    code.trim().to_owned()
}
