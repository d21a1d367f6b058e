//! Multiplying a kernel's axes into variants.

use serde_json::Value;

use super::Diagnostic;
use super::features::Features;
use super::signature::{Signature, Type};
use super::spec::{AxisValue, HostMode, Named, Pattern, Rule, Variables, c_type};
use crate::formula::Formula;
use crate::scalar::{CONSTANT_PREFIX, ScalarType};

/// The most combinations of one kernel's axes, before rules.
const MAX_COMBINATIONS: usize = 100_000;
/// The most numbers and names in a formula that is written out in C.
const MAX_OPERANDS: usize = 4096;
/// The most variants of one spec.
pub(crate) const MAX_VARIANTS: usize = 4096;

/// One value of each of a kernel's axes.
pub(crate) struct Variant<'a> {
    pub values: Vec<&'a AxisValue>,
    pub host: HostMode,
}

/// Variants that are not built, for the launcher's error message.
pub(crate) struct Absent {
    pub when: Pattern,
    pub unless: Pattern,
    pub reason: String,
}

/// The variants to build, and why others are not. `room` is how many the spec may still have.
pub(crate) fn expand<'a>(
    signature: &Signature<'a>,
    features: &Features,
    room: usize,
) -> Result<(Vec<Variant<'a>>, Vec<Absent>), Diagnostic> {
    let Signature { spec, kernel, axes, .. } = signature;
    let too_many =
        |problem: String| kernel.name.place.error(format!("`{}` {problem}", kernel.name.text));
    let combinations =
        axes.iter().try_fold(1usize, |count, axis| count.checked_mul(axis.values.len()));
    let combinations =
        combinations.filter(|&count| count <= MAX_COMBINATIONS).ok_or_else(|| {
            too_many(format!("has more than {MAX_COMBINATIONS} combinations of its axes"))
        })?;
    let rules = signature.rules();
    let absent = absences(signature, &rules, features);
    let mut variants: Vec<Variant<'a>> = Vec::new();
    for mut index in 0..combinations {
        let mut values: Vec<&AxisValue> = Vec::with_capacity(axes.len());
        for axis in axes.iter().rev() {
            values.push(&axis.values[index % axis.values.len()]);
            index /= axis.values.len();
        }
        values.reverse();
        if absent.iter().any(|absent| signature.matches(&values, &absent.when, &absent.unless)) {
            continue;
        }
        if variants.len() == room {
            return Err(too_many(format!(
                "takes its spec past {MAX_VARIANTS} variants; rule some out, or use constants"
            )));
        }
        let by_rule = rules
            .iter()
            .rev()
            .filter(|rule| signature.matches(&values, &rule.when, &rule.unless))
            .find_map(|rule| rule.host);
        variants.push(Variant {
            values,
            host: by_rule.or(kernel.host).or(spec.host).unwrap_or_default(),
        });
    }
    Ok((variants, absent))
}

fn absences(signature: &Signature<'_>, rules: &[&Rule], features: &Features) -> Vec<Absent> {
    let needs = |feature: &Option<Named>| {
        features
            .missing(feature.as_ref())
            .map(|name| format!("it needs the Cargo feature `{name}`"))
    };
    let of_rule = |rule: &Rule, reason: Option<String>| {
        Some(Absent { when: rule.when.clone(), unless: rule.unless.clone(), reason: reason? })
    };
    // Exclusions come first: no feature would help those variants.
    let mut all: Vec<Absent> =
        rules.iter().filter_map(|rule| of_rule(rule, rule.exclude.clone())).collect();
    all.extend(rules.iter().filter_map(|rule| of_rule(rule, needs(&rule.feature))));
    for axis in &signature.axes {
        all.extend(axis.values.iter().filter_map(|value| {
            let reason = needs(&value.feature)?;
            Some(Absent {
                when: vec![(axis.name.clone(), vec![value.name.clone()])],
                unless: Vec::new(),
                reason,
            })
        }));
    }
    all
}

impl<'a> Signature<'a> {
    /// The rules that concern this kernel.
    fn rules(&self) -> Vec<&'a Rule> {
        let has = |name: &Named| self.axes.iter().any(|axis| axis.name.text == name.text);
        let concerns = |rule: &&Rule| {
            rule.kernels
                .as_ref()
                .is_none_or(|names| names.iter().any(|name| name.text == self.kernel.name.text))
                && rule.when.iter().chain(&rule.unless).all(|(axis, _)| has(axis))
        };
        self.spec.rules.iter().filter(concerns).collect()
    }

    fn matches(&self, values: &[&AxisValue], when: &Pattern, unless: &Pattern) -> bool {
        let holds = |(name, allowed): &(Named, Vec<Named>)| {
            let mut chosen =
                self.axes.iter().zip(values).filter(|(axis, _)| axis.name.text == name.text);
            chosen.any(|(_, value)| allowed.iter().any(|allowed| allowed.text == value.name.text))
        };
        when.iter().all(holds) && (unless.is_empty() || !unless.iter().all(holds))
    }

    /// The features that a variant needs.
    pub fn features(&self, variant: &Variant<'a>) -> Vec<&'a str> {
        let rules = self
            .rules()
            .into_iter()
            .filter(|rule| self.matches(&variant.values, &rule.when, &rule.unless));
        let named = [&self.spec.feature, &self.kernel.feature]
            .into_iter()
            .chain(variant.values.iter().map(|value| &value.feature));
        let mut names: Vec<&str> = named
            .chain(rules.map(|rule| &rule.feature))
            .flatten()
            .map(|name| name.text.as_str())
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// A variant's name in messages, such as `blas::axpy (real = f32)`.
    pub fn label(&self, variant: &Variant<'_>) -> String {
        let values = self
            .axes
            .iter()
            .zip(&variant.values)
            .map(|(axis, value)| format!("{} = {}", axis.name.text, value.name.text));
        match values.collect::<Vec<String>>().join(", ") {
            values if values.is_empty() => self.name(),
            values => format!("{} ({values})", self.name()),
        }
    }

    /// A variant's template variables.
    pub fn variables(&self, variant: &Variant<'_>) -> Variables {
        let mut all =
            Variables::from_iter([("kernel".to_owned(), self.kernel.name.text.as_str().into())]);
        for data in [&self.spec.data, &self.kernel.data] {
            let is_axis = |key: &str| self.spec.axes.iter().any(|axis| axis.name.text == key);
            all.extend(
                data.iter()
                    .filter(|(key, _)| !is_axis(key))
                    .map(|(key, value)| (key.clone(), value.clone())),
            );
            for (axis, value) in self.axes.iter().zip(&variant.values) {
                let own = data
                    .get(&axis.name.text)
                    .and_then(|table| table.get(&value.name.text))
                    .and_then(Value::as_object);
                all.extend(own.cloned().unwrap_or_default());
            }
        }
        for (axis, value) in self.axes.iter().zip(&variant.values) {
            let c_name = ScalarType::named(&value.name.text)
                .filter(|_| axis.is_type())
                .map(|scalar| scalar.c_name.into());
            all.insert(axis.name.text.clone(), c_name.unwrap_or_else(|| value.value.clone()));
        }
        all
    }

    /// The values of [`Signature::numbers`] among a variant's variables. A boolean is 0 or 1.
    pub fn number_values(&self, variables: &Variables) -> Result<Vec<i64>, Diagnostic> {
        let value = |name: &Named| {
            let value = variables
                .get(&name.text)
                .and_then(|value| value.as_i64().or(value.as_bool().map(i64::from)));
            value.ok_or_else(|| {
                name.place.error(format!("a formula uses `{}`, which is no integer", name.text))
            })
        };
        self.numbers.iter().map(value).collect()
    }

    /// A formula in terms of the constants alone, if it is known at `load`.
    pub fn at_load(
        &self,
        formula: &Named,
        numbers: &[i64],
    ) -> Result<Option<Formula<String>>, Diagnostic> {
        if let Some(value) = self.fixed(formula, numbers)? {
            return Ok(Some(Formula::Number(value as i128)));
        }
        let is_constant = |name: &str| self.constants.iter().any(|(it, _)| it.name.text == name);
        match self.bind(formula, numbers, |name| is_constant(name).then(|| name.to_owned())) {
            Some(bound) if bound.operands_in_c() > MAX_OPERANDS => Err(formula.place.error(
                "the formula nests `min`, `max` or `div_ceil` too deeply around a constant",
            )),
            bound => Ok(bound),
        }
    }

    /// A formula with the template variables filled in, if `other` knows the rest of its names.
    fn bind<N>(
        &self,
        formula: &Named,
        numbers: &[i64],
        other: impl Fn(&str) -> Option<N>,
    ) -> Option<Formula<N>> {
        let mut lookup = |name: &&str| {
            let found = self.numbers.iter().zip(numbers).find(|(number, _)| number.text == *name);
            let number = found.map(|(_, &value)| Formula::Number(value.into()));
            number.or_else(|| other(name).map(Formula::Name)).ok_or(())
        };
        Formula::parse(&formula.text).ok()?.bind(&mut lookup).ok()
    }

    /// The value of a formula that names template variables only, and `None` for any other.
    pub fn fixed(&self, formula: &Named, numbers: &[i64]) -> Result<Option<usize>, Diagnostic> {
        let bound = self.bind(formula, numbers, |_| None);
        let size = bound.map(|bound| bound.size(&|()| 0)).transpose();
        size.map_err(|fault| formula.place.error(format!("`{}` {fault}", formula.text)))
    }
}

/// What [`Signature::at_load`] gives, as an expression for a GPU's compiler.
pub(crate) fn c_expression(formula: &Formula<String>) -> String {
    formula.to_c(&|name| format!("(long){CONSTANT_PREFIX}{name}"))
}

impl Variant<'_> {
    /// The OpenCL C name of a type.
    pub fn c_type(&self, ty: Type<'_>) -> String {
        match ty {
            Type::Scalar(scalar, lanes) => c_type(scalar, lanes),
            Type::Axis(axis, lanes) => ScalarType::named(&self.values[axis].name.text)
                .map(|scalar| c_type(scalar, lanes))
                .unwrap_or_default(),
            Type::Struct(shared) => shared.name.text.clone(),
        }
    }
}
