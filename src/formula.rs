//! The integer formulas of specs: lengths, ranges, group sizes and conditions.
//!
//! The generator parses them to check their names, and the runtime to evaluate them at each launch.

/// The deepest nesting of brackets.
const MAX_DEPTH: usize = 32;
/// The longest formula, in bytes. It also bounds the depth of a chain of operators.
const MAX_LENGTH: usize = 1000;

/// A formula over names of type `N`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula<N> {
    Number(i128),
    Name(N),
    Apply(Op, Box<[Formula<N>; 2]>),
}

/// An operator. Comparisons and logic give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Or,
    And,
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Less,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    DivCeil,
}

/// The infix operators, from the loosest to the tightest.
const LEVELS: [&[(&str, Op)]; 5] = [
    &[("||", Op::Or)],
    &[("&&", Op::And)],
    &[
        ("==", Op::Equal),
        ("!=", Op::Unequal),
        ("<=", Op::AtMost),
        (">=", Op::AtLeast),
        ("<", Op::Less),
        (">", Op::Greater),
    ],
    &[("+", Op::Add), ("-", Op::Subtract)],
    &[("*", Op::Multiply), ("/", Op::Divide), ("%", Op::Remainder)],
];
const COMPARISONS: usize = 2;

impl<'a> Formula<&'a str> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("it is longer than {MAX_LENGTH} bytes"));
        }
        let mut parser = Parser { rest: text.trim_start(), depth: 0 };
        let formula = parser.level(0)?;
        if parser.rest.is_empty() { Ok(formula) } else { Err(parser.expected("an operator")) }
    }
}

impl<N> Formula<N> {
    fn apply(op: Op, left: Self, right: Self) -> Self {
        Self::Apply(op, Box::new([left, right]))
    }

    /// Replaces each name, or gives the first error that `lookup` has.
    pub fn bind<M, E>(
        &self,
        lookup: &mut impl FnMut(&N) -> Result<Formula<M>, E>,
    ) -> Result<Formula<M>, E> {
        Ok(match self {
            Self::Number(value) => Formula::Number(*value),
            Self::Name(name) => lookup(name)?,
            Self::Apply(op, sides) => {
                Formula::apply(*op, sides[0].bind(lookup)?, sides[1].bind(lookup)?)
            }
        })
    }

    /// Every name, in order.
    pub fn names(&self) -> Vec<&N> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Apply(_, sides) => sides.iter().flat_map(Self::names).collect(),
        }
    }

    /// The value, or what keeps it from having one.
    pub fn evaluate(&self, value_of: &impl Fn(&N) -> i128) -> Result<i128, &'static str> {
        let (op, [left, right]) = match self {
            Self::Number(value) => return Ok(*value),
            Self::Name(name) => return Ok(value_of(name)),
            Self::Apply(op, sides) => (*op, &**sides),
        };
        let a = left.evaluate(value_of)?;
        if (op == Op::And && a == 0) || (op == Op::Or && a != 0) {
            return Ok((a != 0).into());
        }
        let b = right.evaluate(value_of)?;
        match op {
            Op::Divide | Op::Remainder | Op::DivCeil if b == 0 => return Err("divides by zero"),
            Op::Or | Op::And => Some((b != 0).into()),
            Op::Equal => Some((a == b).into()),
            Op::Unequal => Some((a != b).into()),
            Op::AtMost => Some((a <= b).into()),
            Op::AtLeast => Some((a >= b).into()),
            Op::Less => Some((a < b).into()),
            Op::Greater => Some((a > b).into()),
            Op::Add => a.checked_add(b),
            Op::Subtract => a.checked_sub(b),
            Op::Multiply => a.checked_mul(b),
            Op::Divide => a.checked_div(b),
            Op::Remainder => a.checked_rem(b),
            Op::Min => Some(a.min(b)),
            Op::Max => Some(a.max(b)),
            Op::DivCeil => {
                a.checked_div(b).map(|q| q + i128::from(q * b != a && (a < 0) == (b < 0)))
            }
        }
        .ok_or("overflows")
    }

    /// The value, as a count of something.
    pub fn size(&self, value_of: &impl Fn(&N) -> i128) -> Result<usize, &'static str> {
        let value = self.evaluate(value_of)?;
        usize::try_from(value).map_err(|_| if value < 0 { "is negative" } else { "overflows" })
    }
}

#[allow(dead_code, reason = "only the generator writes C")]
impl<N> Formula<N> {
    /// The numbers and names in [`to_c`](Self::to_c), where each function doubles those inside it.
    pub fn operands_in_c(&self) -> usize {
        let Self::Apply(op, sides) = self else { return 1 };
        let copies = if matches!(op, Op::Min | Op::Max | Op::DivCeil) { 2 } else { 1 };
        sides[0].operands_in_c().saturating_add(sides[1].operands_in_c()).saturating_mul(copies)
    }

    /// The formula as a constant expression of C, for values that are not negative.
    pub fn to_c(&self, spell: &impl Fn(&N) -> String) -> String {
        let (op, [a, b]) = match self {
            Self::Number(value) => return value.to_string(),
            Self::Name(name) => return spell(name),
            Self::Apply(op, sides) => (*op, sides.each_ref().map(|side| side.to_c(spell))),
        };
        match LEVELS.into_iter().flatten().find(|(_, infix)| *infix == op) {
            Some((symbol, _)) => format!("({a} {symbol} {b})"),
            None if op == Op::DivCeil => format!("(({a} + {b} - 1) / {b})"),
            None => format!("({a} {} {b} ? {a} : {b})", if op == Op::Min { '<' } else { '>' }),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

type Parsed<'a> = Result<Formula<&'a str>, String>;

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} at `{rest}`"),
        }
    }

    fn level(&mut self, level: usize) -> Parsed<'a> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.level(level + 1)?;
        let mut chained = false;
        while let Some(&(_, op)) = operators.iter().find(|(token, _)| self.eat(token)) {
            if chained && level == COMPARISONS {
                return Err("comparisons cannot be chained; join them with `&&`".to_owned());
            }
            left = Formula::apply(op, left, self.level(level + 1)?);
            chained = true;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<'a> {
        if self.depth > MAX_DEPTH {
            return Err(format!("it nests deeper than {MAX_DEPTH}"));
        }
        self.depth += 1;
        let operand = if self.eat("-") {
            Formula::apply(Op::Subtract, Formula::Number(0), self.operand()?)
        } else if self.eat("!") {
            Formula::apply(Op::Equal, Formula::Number(0), self.operand()?)
        } else if self.eat("(") {
            let inner = self.level(0)?;
            self.expect(")")?;
            inner
        } else {
            self.word()?
        };
        self.depth -= 1;
        Ok(operand)
    }

    /// A number, a name or a call.
    fn word(&mut self) -> Parsed<'a> {
        let text = self.rest;
        let word =
            text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or("");
        if word.is_empty() {
            return Err(self.expected("a number or a name"));
        }
        self.eat(word);
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            let number = word.replace('_', "").parse::<u64>();
            return number
                .map(|n| Formula::Number(n.into()))
                .map_err(|_| format!("`{word}` is no 64-bit integer"));
        }
        if !self.eat("(") {
            return Ok(Formula::Name(word));
        }
        let op = match word {
            "min" => Op::Min,
            "max" => Op::Max,
            "div_ceil" => Op::DivCeil,
            _ => {
                return Err(format!(
                    "`{word}` is no function; there are `min`, `max` and `div_ceil`"
                ));
            }
        };
        let left = self.level(0)?;
        self.expect(",")?;
        let right = self.level(0)?;
        self.expect(")")?;
        Ok(Formula::apply(op, left, right))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rstest::rstest;

    use super::*;

    fn size(text: &str) -> Result<usize, String> {
        Ok(Formula::parse(text)?.size(&|name| if *name == "n" { 10 } else { u64::MAX.into() })?)
    }

    #[rstest]
    #[case("1 + 2 * n", 21)]
    #[case(" (1 + 2) * n ", 30)]
    #[case("n - 3 - 2", 5)]
    #[case("n / 4 + n % 4", 4)]
    #[case("div_ceil(n, 4) + div_ceil(n, 5) + div_ceil(-n, 4)", 3)]
    #[case("max(min(n, 3), 1_000)", 1000)]
    #[case("n >= 10 && n <= 10 && !(n != 10)", 1)]
    #[case("n == 10 || 1 / 0", 1)]
    #[case("huge * 4 / huge", 4)]
    fn evaluates(#[case] text: &str, #[case] expected: usize) {
        assert_eq!(size(text), Ok(expected));
    }

    #[rstest]
    #[case("huge + 1", "overflows")]
    #[case("huge * huge * huge / huge / huge", "overflows")]
    #[case("n / (n - 10)", "divides by zero")]
    #[case("3 - n", "is negative")]
    #[case("n +", "expected a number or a name at its end")]
    #[case("n m", "expected an operator at `m`")]
    #[case("1.5", "expected an operator at `.5`")]
    #[case("1 < n < 3", "cannot be chained")]
    #[case("sqrt(n)", "`sqrt` is no function")]
    #[case(&"(".repeat(40), "nests deeper than 32")]
    #[case(&"1+".repeat(600), "longer than 1000")]
    fn refuses(#[case] text: &str, #[case] cause: &str) {
        let error = size(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 8 * ProptestConfig::default().cases, ..Default::default() })]

        #[test]
        fn brackets_change_nothing(text in "(n|huge|[0-9]{1,3}|[-+*/%()<, !é]|==|&&|min\\(){0,8}") {
            if let Ok(value) = size(&text) {
                let c = Formula::parse(&text).unwrap().to_c(&|name| name.to_string());
                prop_assert!(c.contains('?') || size(&c) == Ok(value), "{c}");
                prop_assert_eq!(size(&format!("({text})")), Ok(value));
            }
        }
    }
}
