//! The helpers that compute a value. Unlike Handlebars' own, they all refuse an unknown variable.

use std::cmp::Ordering;
use std::sync::Arc;

use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, JsonRender, JsonTruthy, Output,
    RenderContext, RenderError, RenderErrorReason, ScopedJson,
};
use serde_json::Value;

use super::budget::Budget;
use super::marks;
use crate::scalar::{Number, ScalarType};

/// The longest list that `range` makes.
const MAX_RANGE: i64 = 65_536;
/// The name of the helper that passes one value on, having checked that it exists.
pub(super) const CHECKED: &str = "ks-value";

#[rustfmt::skip]
pub(super) const NAMES: &[&str] = &[
    "eq", "ne", "lt", "lte", "gt", "gte", "and", "or", "not", "add", "sub", "mul", "div", "mod", "min", "max", "neg",
    "abs", "range", "list", "len", "lookup", "index-of", "contains", "concat", "select", "defined", "literal", "fail",
    CHECKED,
];

pub(super) fn failure(message: String) -> RenderError {
    RenderErrorReason::Other(message).into()
}

pub(super) fn require_values(helper: &Helper<'_>) -> Result<(), RenderError> {
    let missing =
        helper.params().iter().chain(helper.hash().values()).find(|param| param.is_value_missing());
    missing.map_or(Ok(()), |param| Err(RenderError::strict_error(param.relative_path())))
}

/// Any of [`NAMES`].
pub(super) struct Function(pub Budget);

impl HelperDef for Function {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        context: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        let name = helper.name();
        match helper.params().as_slice() {
            // `{{len}}` is a variable that shares a helper's name.
            [] => match state.evaluate(context, name)? {
                ScopedJson::Missing => Err(RenderError::strict_error(Some(&name.to_owned()))),
                variable => Ok(variable),
            },
            [only] if name == "defined" => {
                Ok(ScopedJson::Derived((!only.is_value_missing()).into()))
            }
            params => {
                require_values(helper)?;
                let values: Vec<&Value> = params.iter().map(|param| param.value()).collect();
                // These two may copy one large value many times.
                if matches!(name, "list" | "concat") {
                    self.0.spend(values.iter().copied())?;
                }
                let value = apply(name, &values).map_err(|problem| match name {
                    "fail" => failure(problem),
                    _ => failure(format!("`{name}` {problem}")),
                })?;
                self.0.spend([&value])?;
                Ok(ScopedJson::Derived(value))
            }
        }
    }
}

fn apply(name: &str, values: &[&Value]) -> Result<Value, String> {
    Ok(match (name, values) {
        (CHECKED, [value]) => (*value).clone(),
        ("eq", [a, b]) => equal(a, b).into(),
        ("ne", [a, b]) => (!equal(a, b)).into(),
        ("lt", [a, b]) => order(a, b)?.is_lt().into(),
        ("lte", [a, b]) => order(a, b)?.is_le().into(),
        ("gt", [a, b]) => order(a, b)?.is_gt().into(),
        ("gte", [a, b]) => order(a, b)?.is_ge().into(),
        ("and", _) => values.iter().all(|value| value.is_truthy(false)).into(),
        ("or", _) => values.iter().any(|value| value.is_truthy(false)).into(),
        ("not", [value]) => (!value.is_truthy(false)).into(),
        ("neg", [value]) => arithmetic("sub", &0.into(), value)?,
        ("abs", [value]) => arithmetic("max", value, &apply("neg", values)?)?,
        ("add" | "sub" | "mul" | "div" | "mod" | "min" | "max", [first, rest @ ..])
            if !rest.is_empty() =>
        {
            rest.iter().try_fold((*first).clone(), |all, value| arithmetic(name, &all, value))?
        }
        ("range", [end]) => range(&0.into(), end)?,
        ("range", [start, end]) => range(start, end)?,
        ("list", _) => values.iter().copied().cloned().collect(),
        ("len", [Value::Array(items)]) => items.len().into(),
        ("len", [Value::Object(items)]) => items.len().into(),
        ("lookup", [within, keys @ ..]) if !keys.is_empty() => {
            keys.iter().try_fold(*within, |within, key| lookup(within, key))?.clone()
        }
        ("index-of", [Value::Array(items), value]) => items
            .iter()
            .position(|item| equal(item, value))
            .ok_or_else(|| format!("does not find `{value}`"))?
            .into(),
        ("contains", [Value::Array(items), value]) => {
            items.iter().any(|item| equal(item, value)).into()
        }
        ("contains", [Value::Object(items), key]) => items.contains_key(&key.render()).into(),
        ("concat", _) => {
            values
                .iter()
                .map(|value| {
                    if value.is_number() { marks::escape(&value.render()) } else { value.render() }
                })
                .collect::<String>()
                .into()
        }
        ("select", [condition, yes, no]) => {
            (*if condition.is_truthy(false) { yes } else { no }).clone()
        }
        ("literal", [value, Value::String(ty)]) => literal(value, ty)?.into(),
        ("fail", _) => return Err(values.iter().map(|value| value.render()).collect()),
        _ => {
            return Err(format!(
                "cannot take {:.80}",
                Value::from_iter(values.iter().copied().cloned()).to_string()
            ));
        }
    })
}

fn equal(a: &Value, b: &Value) -> bool {
    a == b || order(a, b) == Ok(Ordering::Equal)
}

fn float(value: &Value) -> Result<f64, String> {
    value.as_f64().ok_or_else(|| format!("needs a number, not `{value}`"))
}

fn order(a: &Value, b: &Value) -> Result<Ordering, String> {
    match a.as_i64().zip(b.as_i64()) {
        Some((a, b)) => Ok(a.cmp(&b)),
        None => Ok(float(a)?.partial_cmp(&float(b)?).unwrap_or(Ordering::Equal)),
    }
}

fn arithmetic(name: &str, a: &Value, b: &Value) -> Result<Value, String> {
    let (x, y) = (float(a)?, float(b)?);
    type Checked = fn(i64, i64) -> Option<i64>;
    let (integer, real): (Checked, f64) = match name {
        "add" => (i64::checked_add, x + y),
        "sub" => (i64::checked_sub, x - y),
        "mul" => (i64::checked_mul, x * y),
        "div" => (i64::checked_div, x / y),
        "mod" => (i64::checked_rem, x % y),
        "min" => (|a, b| Some(a.min(b)), x.min(y)),
        _ => (|a, b| Some(a.max(b)), x.max(y)),
    };
    let result = match a.as_i64().zip(b.as_i64()) {
        Some((a, b)) => integer(a, b).map(Value::from),
        None => real.is_finite().then(|| real.into()),
    };
    result.ok_or_else(|| format!("of {a} and {b} overflows or divides by zero"))
}

fn range(start: &Value, end: &Value) -> Result<Value, String> {
    match start.as_i64().zip(end.as_i64()) {
        Some((start, end)) if end.saturating_sub(start) <= MAX_RANGE => Ok((start..end).collect()),
        _ => Err(format!("needs integers at most {MAX_RANGE} apart, not {start} and {end}")),
    }
}

fn lookup<'a>(within: &'a Value, key: &Value) -> Result<&'a Value, String> {
    let found = match within {
        Value::Array(items) => {
            key.as_u64().and_then(|index| items.get(usize::try_from(index).ok()?))
        }
        _ => within.get(key.render()),
    };
    found.ok_or_else(|| format!("does not find `{key}` in {:.80}", within.to_string()))
}

fn literal(value: &Value, ty: &str) -> Result<String, String> {
    let scalar = ScalarType::named(ty).or_else(|| ScalarType::named_in_c(ty));
    let scalar = scalar.ok_or_else(|| format!("needs a scalar type, not `{ty}`"))?;
    let number = value
        .as_i64()
        .map_or(Number::Float(float(value)?), |integer| Number::Integer(integer.into()));
    let text = scalar.literal(number).ok_or_else(|| format!("cannot write {value} as `{ty}`"))?;
    // With its mark, the text no longer passes for a number that needs a suffix.
    Ok(format!("{}{text}", marks::NUMBER))
}

/// A user's helper, made strict.
#[derive(Clone)]
pub(crate) struct Custom(pub Arc<dyn HelperDef + Send + Sync>);

impl HelperDef for Custom {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        context: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        require_values(helper)?;
        self.0.call_inner(helper, registry, context, state)
    }

    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        context: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        require_values(helper)?;
        self.0.call(helper, registry, context, state, out)
    }
}
