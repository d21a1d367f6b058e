//! A definition made ready for one variant and its constants: types resolved, formulas bound.

use super::definition::{Access, Count, Definition, Kind, Len, Type, Variant};
use crate::formula::Formula;
use crate::limits::PARAMETERS;
use crate::scalar::{Class, Number, ScalarType};
use crate::{Error, Result};

/// The values that formulas read at a launch. Each argument has the slot of its own index (its
/// value, or its number of buffers), and the lengths taken from buffers follow.
pub(super) type Slots = [i128; PARAMETERS + 2];
pub(super) const GROUP_SIZE: usize = PARAMETERS;
pub(super) const GROUPS: usize = PARAMETERS + 1;

/// A formula whose names are slots.
pub(super) struct Bound {
    pub text: &'static str,
    pub formula: Formula<usize>,
}

impl Bound {
    /// The value as a size, or a sentence on why it is none.
    #[inline(always)]
    pub fn size(&self, slots: &Slots) -> Result<usize, String> {
        // Most formulas are one name or number, and launches should cost next to nothing.
        let plain = match self.formula {
            Formula::Name(slot) => slots[slot],
            Formula::Number(value) => value,
            Formula::Apply(..) => -1,
        };
        usize::try_from(plain).or_else(|_| self.evaluate(slots))
    }

    fn evaluate(&self, slots: &Slots) -> Result<usize, String> {
        self.formula.size(&|&slot| slots[slot]).map_err(|fault| format!("`{}` {fault}", self.text))
    }
}

/// A type, for one variant.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// That of a scalar or of a vector's lanes.
    pub scalar: Option<ScalarType>,
    pub bytes: usize,
}

impl Layout {
    pub fn of(ty: Type, definition: &Definition, variant: &Variant) -> Result<Self> {
        let (name, lanes) = match ty {
            Type::Named(name, lanes) => (name, lanes),
            Type::Struct(bytes) => return Ok(Self { scalar: None, bytes }),
        };
        let on_axis = definition.axes.iter().zip(variant.values).find(|(axis, _)| **axis == name);
        let scalar = ScalarType::named(on_axis.map_or(name, |(_, value)| value));
        let scalar = scalar.ok_or_else(|| definition.error(format!("`{name}` is no type")))?;
        Ok(Self { scalar: Some(scalar), bytes: scalar.bytes * lanes })
    }

    /// The integer in `bytes`, if this is an integer type of their size.
    #[inline]
    pub fn integer(self, bytes: &[u8]) -> Option<i128> {
        match self
            .scalar
            .filter(|scalar| scalar.class != Class::Float)
            .and_then(|_| self.number(bytes))?
        {
            Number::Integer(value) => Some(value),
            Number::Float(_) => None,
        }
    }

    /// The number in `bytes`, if this is a scalar type of their size.
    #[inline]
    pub fn number(self, bytes: &[u8]) -> Option<Number> {
        use bytemuck::pod_read_unaligned as read;
        let scalar = self.scalar.filter(|scalar| scalar.bytes == bytes.len())?;
        Some(match (scalar.class, scalar.bytes) {
            (Class::Signed, 1) => Number::Integer(read::<i8>(bytes).into()),
            (Class::Signed, 2) => Number::Integer(read::<i16>(bytes).into()),
            (Class::Signed, 4) => Number::Integer(read::<i32>(bytes).into()),
            (Class::Signed, _) => Number::Integer(read::<i64>(bytes).into()),
            (Class::Unsigned, 1) => Number::Integer(read::<u8>(bytes).into()),
            (Class::Unsigned, 2) => Number::Integer(read::<u16>(bytes).into()),
            (Class::Unsigned, 4) => Number::Integer(read::<u32>(bytes).into()),
            (Class::Unsigned, _) => Number::Integer(read::<u64>(bytes).into()),
            (Class::Float, 2) => Number::Float(read::<half::f16>(bytes).into()),
            (Class::Float, 4) => Number::Float(read::<f32>(bytes).into()),
            (Class::Float, _) => Number::Float(read::<f64>(bytes)),
        })
    }
}

/// How an argument is passed; see [`Kind`].
pub(super) enum Passing {
    Value,
    Buffer { access: Access, len: Len<Bound>, count: Count<usize> },
    Local(Bound),
}

pub(super) struct Argument {
    pub name: &'static str,
    pub layout: Layout,
    pub passing: Passing,
}

/// Everything that a launch checks and computes.
pub(super) struct Plan {
    pub args: Vec<Argument>,
    pub range: Vec<Bound>,
    pub group: Vec<Bound>,
    pub requires: Vec<Bound>,
    /// The group size, where the variant and its constants decide it.
    pub fixed_group: Option<[usize; 3]>,
    pub groups_per_unit: Option<usize>,
}

impl Plan {
    pub fn new(definition: &Definition, variant: &Variant, constants: &[Number]) -> Result<Self> {
        let binder = Binder { definition, variant, constants };
        let each = |texts: &[&'static str]| -> Result<Vec<Bound>> {
            texts.iter().map(|text| binder.bind(text)).collect()
        };
        let mut args: Vec<Argument> = Vec::new();
        let mut parameters = definition.lengths.len();
        for arg in definition.args {
            let passing = binder.passing(arg.kind)?;
            parameters += match passing {
                Passing::Buffer { count: Count::Exactly(count), .. } => count.max(1),
                Passing::Buffer { count: Count::AtMost(count), .. } => count + 1,
                _ => 1,
            };
            args.push(Argument {
                name: arg.name,
                layout: Layout::of(arg.ty, definition, variant)?,
                passing,
            });
        }
        if parameters > PARAMETERS {
            return Err(definition.error(format!("it has more than {PARAMETERS} parameters")));
        }
        let (range, group) = (each(definition.range)?, each(definition.group)?);
        let fixed = |bound: &Bound| {
            bound.size(&[0; PARAMETERS + 2]).map_err(|problem| definition.error(problem))
        };
        let mut fixed_group = (!group.is_empty()
            && group.iter().all(|side| side.formula.names().is_empty()))
        .then_some([1; 3]);
        for (size, side) in fixed_group.iter_mut().flatten().zip(&group) {
            *size = fixed(side)?;
        }
        // It is only advice, so a value that is no count is passed over.
        let groups_per_unit = definition
            .groups_per_unit
            .and_then(|text| binder.bind(text).and_then(|bound| fixed(&bound)).ok());
        Ok(Self {
            args,
            range,
            group,
            requires: each(definition.requires)?,
            fixed_group,
            groups_per_unit,
        })
    }
}

struct Binder<'a> {
    definition: &'a Definition,
    variant: &'a Variant,
    constants: &'a [Number],
}

impl Binder<'_> {
    fn passing(&self, kind: Kind) -> Result<Passing> {
        Ok(match kind {
            Kind::Value => Passing::Value,
            Kind::Local(len) => Passing::Local(self.bind(len)?),
            Kind::Buffer { access, len, count } => Passing::Buffer {
                access,
                len: match len {
                    Len::Any => Len::Any,
                    Len::Exactly(text) => Len::Exactly(self.bind(text)?),
                    Len::AtLeast(text) => Len::AtLeast(self.bind(text)?),
                },
                count: match count {
                    Count::One => Count::One,
                    Count::Exactly(text) => Count::Exactly(self.fixed(text)?),
                    Count::AtMost(text) => Count::AtMost(self.fixed(text)?),
                },
            },
        })
    }

    fn bind(&self, text: &'static str) -> Result<Bound> {
        self.bind_with(text, |name| {
            self.slot(name)
                .map(Formula::Name)
                .or_else(|| self.constant(name))
                .or_else(|| self.number(name))
        })
    }

    /// The value of a formula that names template variables only.
    fn fixed(&self, text: &'static str) -> Result<usize> {
        let bound = self.bind_with(text, |name| self.number(name))?;
        bound.size(&[0; PARAMETERS + 2]).map_err(|problem| self.definition.error(problem))
    }

    fn bind_with(
        &self,
        text: &'static str,
        lookup: impl Fn(&str) -> Option<Formula<usize>>,
    ) -> Result<Bound> {
        let formula = Formula::parse(text)
            .and_then(|parsed| {
                parsed.bind(&mut |name| lookup(name).ok_or_else(|| format!("`{name}` is unknown")))
            })
            .map_err(|problem| self.definition.error(format!("in `{text}`, {problem}")))?;
        Ok(Bound { text, formula })
    }

    fn slot(&self, name: &str) -> Option<usize> {
        let Definition { args, lengths, .. } = self.definition;
        let argument = args.iter().position(|arg| match arg.kind {
            Kind::Value => arg.name == name,
            Kind::Buffer { count: Count::AtMost(_), .. } => {
                name.strip_suffix("_count") == Some(arg.name)
            }
            _ => false,
        });
        let length =
            || lengths.iter().position(|(length, _)| *length == name).map(|i| args.len() + i);
        argument.or_else(length).or(match name {
            "group_size" => Some(GROUP_SIZE),
            "groups" => Some(GROUPS),
            _ => None,
        })
    }

    fn constant(&self, name: &str) -> Option<Formula<usize>> {
        match self
            .definition
            .constants
            .iter()
            .zip(self.constants)
            .find(|(constant, _)| constant.name == name)?
        {
            (_, Number::Integer(value)) => Some(Formula::Number(*value)),
            (_, Number::Float(_)) => None,
        }
    }

    fn number(&self, name: &str) -> Option<Formula<usize>> {
        let found = self
            .definition
            .numbers
            .iter()
            .zip(self.variant.numbers)
            .find(|(number, _)| **number == name);
        found.map(|(_, value)| Formula::Number((*value).into()))
    }
}

impl Definition {
    #[cold]
    pub(super) fn error(&self, problem: impl Into<String>) -> Error {
        Error::Kernel { kernel: self.name.to_owned(), problem: problem.into() }
    }

    #[cold]
    pub(super) fn argument_error(&self, argument: &str, problem: impl Into<String>) -> Error {
        Error::Argument {
            kernel: self.name.to_owned(),
            argument: argument.to_owned(),
            problem: problem.into(),
        }
    }
}
