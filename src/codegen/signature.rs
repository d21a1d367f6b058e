//! A kernel with its names resolved: the axes and constants that it has, its types, and the lengths
//! that it takes from buffers.

use std::collections::HashMap;

use super::spec::{
    Arg, Axis, Bound, Code, Constant, Kernel, Kind, Named, Spec, Struct, split_lanes,
};
use super::{Diagnostic, Place};
use crate::formula::Formula;
use crate::limits::PARAMETERS;
use crate::scalar::{Class, ScalarType};

/// Names that formulas of lengths and conditions may use.
const LAUNCH_SIZES: [&str; 2] = ["group_size", "groups"];

/// The type of an argument or a constant. The number is that of its lanes.
#[derive(Clone, Copy)]
pub(crate) enum Type<'a> {
    Scalar(ScalarType, usize),
    /// By index into [`Signature::axes`].
    Axis(usize, usize),
    Struct(&'a Struct),
}

pub(crate) struct Signature<'a> {
    pub spec: &'a Spec,
    pub kernel: &'a Kernel,
    pub axes: Vec<&'a Axis>,
    pub constants: Vec<(&'a Constant, Type<'a>)>,
    pub args: Vec<(&'a Arg, Type<'a>)>,
    /// The names that are taken from buffers, each with its argument's index.
    pub lengths: Vec<(&'a Named, usize)>,
    /// The template variables that formulas use, each where it is first used.
    pub numbers: Vec<Named>,
}

impl<'a> Signature<'a> {
    pub fn new(spec: &'a Spec, kernel: &'a Kernel) -> Result<Self, Vec<Diagnostic>> {
        if let Some(extra) = kernel.args.get(PARAMETERS) {
            return Err(vec![too_many_parameters(&extra.name.place)]);
        }
        let mut mistakes: Vec<Diagnostic> = Vec::new();
        let axes =
            pick(&spec.axes, kernel.axes.as_deref(), "axis", |axis| &axis.name, &mut mistakes);
        let constants = pick(
            &spec.constants,
            kernel.constants.as_deref(),
            "constant",
            |constant| &constant.name,
            &mut mistakes,
        );
        let mut this = Self {
            spec,
            kernel,
            axes,
            constants: Vec::new(),
            args: Vec::new(),
            lengths: Vec::new(),
            numbers: Vec::new(),
        };
        for constant in constants {
            match this.value_type(&constant.ty) {
                Ok(ty @ (Type::Scalar(_, 1) | Type::Axis(_, 1))) => {
                    this.constants.push((constant, ty))
                }
                Ok(_) => mistakes.push(constant.ty.place.error("a constant must be a scalar")),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        for arg in &kernel.args {
            match if matches!(arg.kind, Kind::Value) {
                this.value_type(&arg.ty)
            } else {
                this.resolve(&arg.ty)
            } {
                Ok(ty) => this.args.push((arg, ty)),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        if mistakes.is_empty() {
            this.find_lengths(&mut mistakes);
            this.check_duplicates(&mut mistakes);
            this.check_formulas(&mut mistakes);
            this.check_tunables(&mut mistakes);
        }
        if mistakes.is_empty() { Ok(this) } else { Err(mistakes) }
    }

    /// The kernel's name in messages, such as `blas::axpy`.
    pub fn name(&self) -> String {
        format!("{}::{}", self.spec.module.join("::"), self.kernel.name.text)
    }

    /// The kernel function's name. The suffix keeps `dot` or `sum` apart from built-in functions.
    pub fn entry(&self) -> String {
        match &self.kernel.code {
            Code::Body { .. } => format!("{}_kernel", self.kernel.name.text),
            Code::Wrapped { entry, .. } => entry.text.clone(),
        }
    }

    /// Whether it wraps a file that has a signature of its own.
    pub fn is_wrapped(&self) -> bool {
        matches!(self.kernel.code, Code::Wrapped { .. })
    }

    fn resolve(&self, name: &Named) -> Result<Type<'a>, Diagnostic> {
        if let Some(shared) = self.spec.structs.iter().find(|shared| shared.name.text == name.text)
        {
            return Ok(Type::Struct(shared));
        }
        let of_lanes = |(lane, lanes): (&str, usize)| {
            let axis = self.axes.iter().position(|axis| axis.name.text == lane && axis.is_type());
            axis.map(|axis| Type::Axis(axis, lanes))
                .or_else(|| Some(Type::Scalar(ScalarType::named(lane)?, lanes)))
        };
        of_lanes((&name.text, 1))
            .or_else(|| of_lanes(split_lanes(&name.text)))
            .ok_or_else(|| self.unknown_type(name))
    }

    fn unknown_type(&self, name: &Named) -> Diagnostic {
        let (text, lane) = (&name.text, split_lanes(&name.text).0);
        let c_lane = text.trim_end_matches(|c: char| c.is_ascii_digit());
        if let Some(scalar) = ScalarType::named_in_c(c_lane) {
            let lanes = Some(&text[c_lane.len()..])
                .filter(|lanes| !lanes.is_empty())
                .map(|lanes| format!("x{lanes}"));
            return name.place.error(format!(
                "unknown type `{text}`; did you mean `{}{}`?",
                scalar.name,
                lanes.unwrap_or_default()
            ));
        }
        if let Some(axis) = self.spec.axes.iter().find(|axis| axis.name.text == lane) {
            return match axis
                .values
                .iter()
                .find(|value| ScalarType::named(&value.name.text).is_none())
            {
                Some(value) => {
                    value.name.unknown("type", ScalarType::ALL.map(|scalar| scalar.name))
                }
                None => name
                    .place
                    .error(format!("the type `{lane}` is missing from this kernel's `axes`")),
            };
        }
        let axes = self.axes.iter().map(|axis| axis.name.text.as_str());
        let structs = self.spec.structs.iter().map(|shared| shared.name.text.as_str());
        name.unknown("type", axes.chain(structs).chain(ScalarType::ALL.map(|scalar| scalar.name)))
    }

    /// A type that can be passed by value.
    fn value_type(&self, name: &Named) -> Result<Type<'a>, Diagnostic> {
        let ty = self.resolve(name)?;
        match self.scalars(ty).iter().any(|scalar| scalar.name == "f16") {
            true => Err(name.place.error("`f16` is for buffers only; pass an `f32`")),
            false => Ok(ty),
        }
    }

    /// Every scalar type that `ty` or its lanes can be.
    fn scalars(&self, ty: Type<'_>) -> Vec<ScalarType> {
        match ty {
            Type::Scalar(scalar, _) => vec![scalar],
            Type::Axis(axis, _) => self.axes[axis]
                .values
                .iter()
                .filter_map(|value| ScalarType::named(&value.name.text))
                .collect(),
            Type::Struct(_) => Vec::new(),
        }
    }

    /// Whether some variant has a template variable of this name.
    fn is_variable(&self, name: &str) -> bool {
        let of_axis = |axis: &&Axis| {
            let tables = [&self.spec.data, &self.kernel.data]
                .map(|data| data.get(&axis.name.text)?.as_object());
            axis.name.text == name
                || tables
                    .into_iter()
                    .flatten()
                    .flat_map(|table| table.values())
                    .any(|data| data.get(name).is_some())
        };
        self.spec.data.contains_key(name)
            || self.kernel.data.contains_key(name)
            || self.axes.iter().any(of_axis)
    }

    /// The names that the body sees, but for the parameters behind arrays of buffers. Each says whether
    /// it is an integer.
    fn values(&self) -> Vec<(Named, bool)> {
        let integer = |ty: Type<'_>| {
            matches!(ty, Type::Scalar(_, 1) | Type::Axis(_, 1))
                && self.scalars(ty).iter().all(|scalar| scalar.class != Class::Float)
        };
        let mut all: Vec<(Named, bool)> = self
            .constants
            .iter()
            .map(|(constant, ty)| (constant.name.clone(), integer(*ty)))
            .collect();
        for (arg, ty) in &self.args {
            all.push((arg.name.clone(), matches!(arg.kind, Kind::Value) && integer(*ty)));
            if let Kind::Buffer { count: Some(Bound { exact: false, .. }), .. } = arg.kind {
                all.push((
                    Named { text: format!("{}_count", arg.name.text), ..arg.name.clone() },
                    true,
                ));
            }
        }
        all.extend(self.lengths.iter().map(|(name, _)| ((*name).clone(), true)));
        all
    }

    fn find_lengths(&mut self, mistakes: &mut Vec<Diagnostic>) {
        for (index, arg) in self.kernel.args.iter().enumerate() {
            let Kind::Buffer { len: Some(Bound { formula, exact: true }), .. } = &arg.kind else {
                continue;
            };
            let name = formula.text.as_str();
            if Formula::parse(name) == Ok(Formula::Name(name))
                && !LAUNCH_SIZES.contains(&name)
                && !self.is_variable(name)
                && !self.values().iter().any(|(value, _)| value.text == name)
            {
                mistakes.extend(formula.check_everywhere("a length").err());
                self.lengths.push((formula, index));
            }
        }
    }

    fn check_duplicates(&self, mistakes: &mut Vec<Diagnostic>) {
        let values = self.values();
        let mut seen: HashMap<String, &Named> = HashMap::new();
        for (name, _) in &values {
            if let Some(first) = seen.insert(super::spec::rust_field(&name.text), name) {
                mistakes.push(name.place.error(format!(
                    "duplicate name `{}`; the first is at {}",
                    name.text, first.place
                )));
            }
        }
    }

    fn check_formulas(&mut self, mistakes: &mut Vec<Diagnostic>) {
        /// What a formula may name, besides template variables.
        #[derive(Clone, Copy, PartialEq)]
        enum Scope {
            Variant,
            Load,
            Values,
            Launch,
        }
        let kernel = self.kernel;
        let mut formulas: Vec<(&Named, Scope)> =
            kernel.range.iter().chain(&kernel.group).map(|f| (f, Scope::Values)).collect();
        formulas.extend(kernel.requires.iter().map(|formula| (formula, Scope::Launch)));
        formulas.extend(kernel.groups_per_unit.iter().map(|formula| (formula, Scope::Load)));
        for arg in &kernel.args {
            match &arg.kind {
                Kind::Value => {}
                Kind::Local(len) => formulas.push((len, Scope::Launch)),
                Kind::Buffer { len, count, .. } => {
                    formulas.extend(len.iter().map(|len| (&len.formula, Scope::Launch)));
                    formulas.extend(count.iter().map(|count| (&count.formula, Scope::Variant)));
                }
            }
        }
        let values = self.values();
        for (formula, scope) in formulas {
            let Ok(parsed) = Formula::parse(&formula.text) else { continue };
            for &&name in &parsed.names() {
                let named = Named { text: name.to_owned(), place: formula.place.clone() };
                let is_constant = self.constants.iter().any(|(it, _)| it.name.text == name);
                let problem = match values.iter().find(|(value, _)| value.text == name) {
                    _ if LAUNCH_SIZES.contains(&name)
                        && (is_constant || self.is_variable(name)) =>
                    {
                        "is a size of the launch in formulas, so give yours another name"
                    }
                    Some((_, false)) => "is no integer",
                    Some(_) if scope == Scope::Variant => {
                        "is not known at build time; use a number, an axis or data"
                    }
                    Some(_) if scope == Scope::Load && !is_constant => "is not known at `load`",
                    Some(_) => continue,
                    None if LAUNCH_SIZES.contains(&name) && scope == Scope::Launch => continue,
                    None if LAUNCH_SIZES.contains(&name) => {
                        "follows from `range` and `group`, so it cannot be used here"
                    }
                    None if self.is_variable(name) => {
                        if !self.numbers.iter().any(|number| number.text == name) {
                            self.numbers.push(named);
                        }
                        continue;
                    }
                    None => {
                        let known = values
                            .iter()
                            .map(|(value, _)| &value.text)
                            .chain(self.axes.iter().map(|axis| &axis.name.text));
                        mistakes.push(named.unknown("name", known.chain(self.spec.data.keys())));
                        continue;
                    }
                };
                mistakes.push(
                    formula.place.error(format!("in `{}`, `{name}` {problem}", formula.text)),
                );
            }
        }
    }

    fn check_tunables(&self, mistakes: &mut Vec<Diagnostic>) {
        for name in &self.kernel.tune {
            let problem = match self.axes.iter().find(|axis| axis.name.text == name.text) {
                Some(axis) if axis.is_type() => "is a type axis, which the caller's types decide",
                Some(_) => continue,
                None if name.text == "group" && self.kernel.group.is_empty() => continue,
                None if name.text == "group" => {
                    "is set by the spec; write it in terms of an axis, and tune that"
                }
                None => {
                    mistakes.push(name.unknown(
                        "axis",
                        self.axes.iter().map(|axis| axis.name.text.as_str()).chain(["group"]),
                    ));
                    continue;
                }
            };
            mistakes
                .push(name.place.error(format!("`{}` cannot be tuned: it {problem}", name.text)));
        }
    }
}

/// The mistake at the first parameter that does not fit.
pub(crate) fn too_many_parameters(place: &Place) -> Diagnostic {
    place.error(format!("the kernel has more than {PARAMETERS} parameters"))
}

/// The items that `names` lists, in the spec's order; all, without a list.
fn pick<'a, T>(
    all: &'a [T],
    names: Option<&[Named]>,
    kind: &str,
    name_of: fn(&T) -> &Named,
    mistakes: &mut Vec<Diagnostic>,
) -> Vec<&'a T> {
    let Some(names) = names else { return all.iter().collect() };
    let known = || all.iter().map(|item| &name_of(item).text);
    mistakes.extend(
        names
            .iter()
            .filter(|name| !known().any(|known| *known == name.text))
            .map(|name| name.unknown(kind, known())),
    );
    all.iter().filter(|item| names.iter().any(|name| name.text == name_of(item).text)).collect()
}
