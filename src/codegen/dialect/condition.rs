//! Finds the tokens that a back end's preprocessor keeps.
//!
//! A condition may rest on what only the device's compiler knows. All of its branches then count.

use super::names;
use super::token::{Source, Token, integer};

/// The most nesting, and the most tokens after expansion, of a condition that is evaluated.
const MAX_DEPTH: usize = 64;
const MAX_TOKENS: usize = 4096;

/// A compiler that reads the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    OpenCl,
    Host,
    Cuda,
    Amd,
}

/// What is known of a macro at one point of the text.
#[derive(Clone, Copy)]
enum Meaning<'s> {
    Undefined,
    Number(i64),
    Tokens(&'s [Token<'s>]),
    /// Defined, with a value that is not followed.
    Opaque,
    Unknown,
}

fn predefined(name: &str, target: Target) -> Meaning<'static> {
    let only = |defined, meaning| if defined { meaning } else { Meaning::Undefined };
    match name {
        "KS_OPENCL" => only(target == Target::OpenCl, Meaning::Opaque),
        "KS_HOST" => only(target == Target::Host, Meaning::Opaque),
        "KS_HIP" => only(matches!(target, Target::Cuda | Target::Amd), Meaning::Opaque),
        "KS_CUDA" | "__CUDACC__" | "__CUDA_ARCH__" => only(target == Target::Cuda, Meaning::Opaque),
        "KS_AMD" | "__HIPCC__" => only(target == Target::Amd, Meaning::Opaque),
        "KS_WARP_SIZE" if matches!(target, Target::OpenCl | Target::Host) => Meaning::Undefined,
        "__cplusplus" => only(target != Target::OpenCl, Meaning::Opaque),
        "__OPENCL_VERSION__" | "__OPENCL_C_VERSION__" if target == Target::OpenCl => {
            Meaning::Opaque
        }
        "__OPENCL_VERSION__" | "__OPENCL_C_VERSION__" | "CL_VERSION_1_2" => Meaning::Number(120),
        "CL_VERSION_1_1" => Meaning::Number(110),
        "CL_VERSION_1_0" => Meaning::Number(100),
        "__IMAGE_SUPPORT__" | "CL_VERSION_2_0" | "CL_VERSION_3_0" if target != Target::OpenCl => {
            Meaning::Undefined
        }
        _ if name.starts_with("cl_") && target != Target::OpenCl => {
            only(super::headers::TYPES.defines(name), Meaning::Number(1))
        }
        _ if ["__", "cl_", "CL_", "KS_", "FP_"].iter().any(|prefix| name.starts_with(prefix)) => {
            Meaning::Unknown
        }
        _ if names::is_built_in_macro(name) || matches!(name, "true" | "false") => Meaning::Unknown,
        _ => Meaning::Undefined,
    }
}

/// An open `#if`. `None` is "perhaps".
struct Branch {
    outer: Option<bool>,
    /// Whether this branch or an earlier one was taken.
    taken: Option<bool>,
}

fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

fn not(a: Option<bool>) -> Option<bool> {
    a.map(|a| !a)
}

fn either(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    not(both(not(a), not(b)))
}

/// For each token, whether the target reads it: `None` is "perhaps".
pub(super) fn live_tokens(source: &Source<'_>, target: Target) -> Vec<Option<bool>> {
    let mut macros = Macros { target, meanings: vec![None; source.names.len()] };
    let mut live = Vec::with_capacity(source.tokens.len());
    let mut open: Vec<Branch> = Vec::new();
    let mut now = Some(true);
    for tokens in &source.directives {
        live.resize(tokens.start, now);
        let (word, rest) = source.directive(tokens);
        if matches!(word, "if" | "ifdef" | "ifndef") {
            open.push(Branch { outer: now, taken: Some(false) });
        }
        let mut read = now;
        match (word, open.last_mut(), rest) {
            ("if" | "ifdef" | "ifndef" | "elif" | "else", Some(branch), _) => {
                let holds = match (word, rest) {
                    ("else", _) => Some(true),
                    ("ifdef", [name, ..]) => macros.defined(name),
                    ("ifndef", [name, ..]) => not(macros.defined(name)),
                    _ => macros.evaluate(rest),
                };
                read = both(branch.outer, not(branch.taken));
                now = both(read, holds);
                branch.taken = either(branch.taken, holds);
            }
            ("endif", ..) => now = open.pop().map_or(now, |branch| branch.outer),
            ("define" | "undef", _, [name, body @ ..]) if now != Some(false) => {
                macros.meanings[name.name] = Some(match now {
                    None => Meaning::Unknown,
                    _ if word == "undef" => Meaning::Undefined,
                    _ if takes_arguments(rest) => Meaning::Opaque,
                    _ => Meaning::Tokens(body),
                });
            }
            _ => {}
        }
        live.resize(tokens.end, read);
    }
    live.resize(source.tokens.len(), now);
    live
}

/// Whether the tokens after `#define` start a function-like macro.
pub(super) fn takes_arguments(definition: &[Token<'_>]) -> bool {
    matches!(definition, [name, next, ..] if next.text == "(" && next.start == name.end())
}

struct Macros<'s> {
    target: Target,
    meanings: Vec<Option<Meaning<'s>>>,
}

/// A piece of a condition, after expansion.
#[derive(Clone, Copy, PartialEq)]
enum Piece<'s> {
    Value(Option<i64>),
    Sign(&'s str),
}

impl<'s> Macros<'s> {
    fn meaning(&self, name: &Token<'_>) -> Meaning<'s> {
        self.meanings[name.name].unwrap_or_else(|| predefined(name.text, self.target))
    }

    fn defined(&self, name: &Token<'_>) -> Option<bool> {
        match self.meaning(name) {
            Meaning::Unknown => None,
            meaning => Some(!matches!(meaning, Meaning::Undefined)),
        }
    }

    fn evaluate(&self, tokens: &'s [Token<'s>]) -> Option<bool> {
        let mut pieces = Vec::new();
        self.expand(tokens, 0, &mut pieces, &mut 0)?;
        let mut rest = &pieces[..];
        let value = expression(&mut rest, 0, 0)??;
        rest.is_empty().then_some(value != 0)
    }

    fn expand(
        &self,
        mut tokens: &'s [Token<'s>],
        depth: usize,
        out: &mut Vec<Piece<'s>>,
        work: &mut usize,
    ) -> Option<()> {
        while let [token, rest @ ..] = tokens {
            *work += 1;
            if depth > MAX_DEPTH || *work > MAX_TOKENS {
                return None;
            }
            tokens = rest;
            if token.text == "defined" {
                let (name, length) =
                    if rest.first()?.text == "(" { (rest.get(1)?, 3) } else { (&rest[0], 1) };
                out.push(Piece::Value(self.defined(name).map(i64::from)));
                tokens = rest.get(length..)?;
            } else if token.name != 0 {
                match self.meaning(token) {
                    Meaning::Tokens(body) => self.expand(body, depth + 1, out, work)?,
                    Meaning::Number(value) => out.push(Piece::Value(Some(value))),
                    Meaning::Undefined => out.push(Piece::Value(Some(0))),
                    Meaning::Opaque | Meaning::Unknown => out.push(Piece::Value(None)),
                }
            } else {
                out.push(
                    integer(token.text)
                        .map_or(Piece::Sign(token.text), |value| Piece::Value(Some(value))),
                );
            }
        }
        Some(())
    }
}

/// The binary operators, from the loosest.
const LEVELS: [&str; 11] =
    ["?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];

/// Reads operators of at least this level. The outer `None` is bad syntax; the inner is an unknown value.
fn expression(rest: &mut &[Piece<'_>], level: usize, depth: usize) -> Option<Option<i64>> {
    let (first, tail) = rest.split_first().filter(|_| depth < MAX_DEPTH)?;
    *rest = tail;
    let mut left = match *first {
        Piece::Value(value) => value,
        Piece::Sign("(") => {
            let value = expression(rest, 0, depth + 1)?;
            *rest = rest.strip_prefix(&[Piece::Sign(")")])?;
            value
        }
        Piece::Sign("!") => {
            expression(rest, LEVELS.len(), depth + 1)?.map(|value| i64::from(value == 0))
        }
        // Whether a value is signed is not followed, so one that may be negative is unknown.
        Piece::Sign("-" | "~" | "+") => expression(rest, LEVELS.len(), depth + 1)?.and(None),
        Piece::Sign(_) => return None,
    };
    while let [Piece::Sign(sign), tail @ ..] = *rest
        && let Some(found) = LEVELS.iter().position(|signs| names::lists(signs, sign))
        && found >= level
    {
        *rest = tail;
        let right = expression(rest, if *sign == "?" { 0 } else { found + 1 }, depth + 1)?;
        let truth = |value: Option<i64>| value.map(|value| value != 0);
        left = match *sign {
            "?" => {
                *rest = rest.strip_prefix(&[Piece::Sign(":")])?;
                let otherwise = expression(rest, 0, depth + 1)?;
                left.and_then(|test| if test != 0 { right } else { otherwise })
            }
            "||" => either(truth(left), truth(right)).map(i64::from),
            "&&" => both(truth(left), truth(right)).map(i64::from),
            _ => left.zip(right).and_then(|(a, b)| apply(sign, a, b)).filter(|&value| value >= 0),
        };
    }
    Some(left)
}

fn apply(sign: &str, a: i64, b: i64) -> Option<i64> {
    match sign {
        "|" => Some(a | b),
        "^" => Some(a ^ b),
        "&" => Some(a & b),
        "==" => Some((a == b).into()),
        "!=" => Some((a != b).into()),
        "<" => Some((a < b).into()),
        ">" => Some((a > b).into()),
        "<=" => Some((a <= b).into()),
        ">=" => Some((a >= b).into()),
        "<<" => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
        ">>" => a.checked_shr(b.try_into().ok()?),
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        _ => a.checked_rem(b),
    }
}
