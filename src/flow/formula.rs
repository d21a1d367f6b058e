//! Formulas in `x`, `y` and `z`, for initial fields.
//!
//! The expression crates read `-x^2` as `(-x)^2`, which turns a Gaussian upside down, and cannot tabulate.

use std::f64::consts::PI;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::{AXES, Vector};
use crate::{Error, Result};

/// The most bytes in a formula, which also bounds a chain of operators.
const MAX_LENGTH: usize = 1000;
/// The deepest nesting of brackets, signs and powers.
const MAX_DEPTH: usize = 32;
/// The most values in a table, of which a formula may have hundreds.
const MAX_TABLE: usize = 1 << 14;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Unary); 10] = [
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("atan", f64::atan),
    ("tanh", f64::tanh),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
    ("step", |x| f64::from(x >= 0.0)),
];

/// The operators that group from the left, the loosest first.
const LEVELS: [[(char, Binary); 2]; 2] =
    [[('+', |a, b| a + b), ('-', |a, b| a - b)], [('*', |a, b| a * b), ('/', |a, b| a / b)]];

/// A number, or text such as `"sin(2 * pi * x) * exp(-y^2)"`.
#[derive(Clone)]
pub struct Formula {
    text: String,
    root: Term,
}

#[derive(Clone)]
enum Term {
    Number(f64),
    Coordinate(usize),
    Unary(Unary, Box<Term>),
    Binary(Binary, Box<[Term; 2]>),
    /// The values at the cell centres along an axis, and the cells in a metre.
    Table(usize, Vec<f64>, f64),
}

impl Formula {
    /// Its value at a point.
    pub fn at(&self, point: Vector) -> f64 {
        self.root.at(&point)
    }

    /// The same for the cell centres of a grid, and faster: what depends on one axis is looked up.
    pub(super) fn tabulated(&self, cells: [usize; 3], spacing: f64) -> Self {
        Self { text: self.text.clone(), root: self.root.tabulated(cells, spacing) }
    }
}

impl Term {
    fn at(&self, point: &Vector) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Coordinate(axis) => point[*axis],
            Self::Unary(function, term) => function(term.at(point)),
            Self::Binary(function, terms) => function(terms[0].at(point), terms[1].at(point)),
            Self::Table(axis, values, density) => values[(point[*axis] * density) as usize],
        }
    }

    /// A bit for each axis on which it depends.
    fn axes(&self) -> u8 {
        match self {
            Self::Number(_) => 0,
            Self::Coordinate(axis) | Self::Table(axis, ..) => 1 << axis,
            Self::Unary(_, term) => term.axes(),
            Self::Binary(_, terms) => terms[0].axes() | terms[1].axes(),
        }
    }

    fn tabulated(&self, cells: [usize; 3], spacing: f64) -> Self {
        let axis = self.axes().trailing_zeros() as usize;
        match self {
            _ if self.axes() == 0 => Self::Number(self.at(&[0.0; 3])),
            _ if self.axes().is_power_of_two() && (2..=MAX_TABLE).contains(&cells[axis]) => {
                let values =
                    (0..cells[axis]).map(|cell| self.at(&[(cell as f64 + 0.5) * spacing; 3]));
                Self::Table(axis, values.collect(), spacing.recip())
            }
            Self::Unary(function, term) => {
                Self::Unary(*function, term.tabulated(cells, spacing).into())
            }
            Self::Binary(function, terms) => Self::Binary(
                *function,
                terms.each_ref().map(|it| it.tabulated(cells, spacing)).into(),
            ),
            other => other.clone(),
        }
    }
}

/// The text that is left.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn take(&mut self, symbol: char) -> bool {
        self.0.trim_start().strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }

    fn expected<T>(&self, what: &str) -> Result<T, String> {
        match self.0.trim() {
            "" => Err(format!("expected {what} at its end")),
            rest => Err(format!("expected {what} before `{rest}`")),
        }
    }

    fn chain(&mut self, level: usize, depth: usize) -> Result<Term, String> {
        let Some(operators) = LEVELS.get(level) else { return self.power(depth) };
        let mut term = self.chain(level + 1, depth)?;
        while let Some((_, function)) = operators.iter().find(|(symbol, _)| self.take(*symbol)) {
            term = Term::Binary(*function, [term, self.chain(level + 1, depth)?].into());
        }
        Ok(term)
    }

    fn power(&mut self, depth: usize) -> Result<Term, String> {
        if depth > MAX_DEPTH {
            return Err(format!("it nests deeper than {MAX_DEPTH}"));
        }
        if self.take('-') {
            return Ok(Term::Unary(|x| -x, self.power(depth + 1)?.into()));
        }
        self.take('+');
        let base = self.atom(depth)?;
        Ok(if self.take('^') {
            Term::Binary(f64::powf, [base, self.power(depth + 1)?].into())
        } else {
            base
        })
    }

    fn bracket(&mut self, depth: usize) -> Result<Term, String> {
        if !self.take('(') {
            return self.expected("`(`");
        }
        let term = self.chain(0, depth + 1)?;
        if self.take(')') { Ok(term) } else { self.expected("`)`") }
    }

    fn atom(&mut self, depth: usize) -> Result<Term, String> {
        let text = self.0.trim_start();
        let span = |belongs: fn(char) -> bool| text.find(|it| !belongs(it)).unwrap_or(text.len());
        if text.starts_with('(') {
            return self.bracket(depth);
        }
        if span(|it| it.is_ascii_digit() || it == '.') > 0 {
            let mut ends = (1..=span(|it| it.is_ascii_digit() || ".eE+-".contains(it))).rev();
            let longest = ends.find_map(|end| Some((text[..end].parse().ok()?, &text[end..])));
            let Some((number, rest)) = longest else { return self.expected("a number") };
            self.0 = rest;
            return Ok(Term::Number(number));
        }
        let (name, rest) = text.split_at(span(char::is_alphanumeric));
        if name.is_empty() {
            return self.expected("a number, a name or `(`");
        }
        self.0 = rest;
        if let Some((_, function)) = FUNCTIONS.iter().find(|it| it.0 == name) {
            return Ok(Term::Unary(*function, self.bracket(depth)?.into()));
        }
        let known = AXES.iter().position(|axis| *axis == name).map(Term::Coordinate);
        known.or((name == "pi").then_some(Term::Number(PI))).ok_or_else(|| {
            format!("`{name}` is none of x, y, z, pi, {}", FUNCTIONS.map(|it| it.0).join(", "))
        })
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser(text);
        let root = match text.len() {
            ..=MAX_LENGTH => parser.chain(0, 0),
            _ => Err(format!("it is longer than {MAX_LENGTH} bytes")),
        };
        root.and_then(|root| {
            if parser.0.trim().is_empty() { Ok(root) } else { parser.expected("an operator") }
        })
        .map(|root| Self { text: text.split_whitespace().collect(), root })
        .map_err(|problem| Error::Invalid(format!("cannot read the formula: {problem}")))
    }
}

impl From<f64> for Formula {
    fn from(number: f64) -> Self {
        Self { text: number.to_string(), root: Term::Number(number) }
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number, or a formula in quotes")]
        enum Written {
            Number(f64),
            Text(String),
        }
        match Written::deserialize(from)? {
            Written::Number(number) => Ok(number.into()),
            Written::Text(text) => text.parse().map_err(serde::de::Error::custom),
        }
    }
}
