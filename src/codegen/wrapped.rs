//! Holding a spec's arguments against the signature in the OpenCL file that it wraps.

use super::dialect::{Parameter, Space, Translation};
use super::signature::{Signature, Type};
use super::spec::{Access, Arg, Kind};
use super::variants::Variant;
use super::{Diagnostic, Place};
use crate::formula::Formula;
use crate::scalar::CONSTANT_PREFIX;

/// Every way in which the spec and the kernel disagree. `group` is the spec's fixed group size.
pub(super) fn disagreements(
    signature: &Signature<'_>,
    variant: &Variant<'_>,
    group: Option<[Formula<String>; 3]>,
    translation: &Translation,
    places: &[Place],
) -> Vec<Diagnostic> {
    let (kernel, parameters) = (&signature.kernel.name, &translation.parameters);
    if parameters.len() != signature.args.len() {
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let (declared, count) = (signature.args.len(), names.len());
        return vec![kernel.place.error(format!(
            "`args` has {declared} arguments, but the kernel has {count}: {}",
            names.join(", ")
        ))];
    }
    let each = signature.args.iter().zip(parameters).filter_map(|((arg, ty), parameter)| {
        let problem = disagreement(arg, *ty, variant, parameter)?;
        let there = places.get(parameter.line).unwrap_or(&kernel.place);
        Some(arg.name.place.error(format!(
            "the argument `{}` differs from the kernel's at {there}: {problem}",
            arg.name.text
        )))
    });
    let given = |required: &[String]| {
        group.as_ref().is_some_and(|group| required.iter().zip(group).all(|(a, b)| same_size(a, b)))
    };
    let required = translation.group.as_ref().filter(|required| !given(required));
    let group = required.map(|required| {
        let sides = required.join(", ").replace(CONSTANT_PREFIX, "");
        kernel.place.error(format!("the kernel requires groups of [{sides}]; give that as `group`"))
    });
    each.chain(group).collect()
}

/// Whether an expression of C is this formula of the constants.
fn same_size(required: &str, given: &Formula<String>) -> bool {
    let mut constant = |name: &&str| {
        Ok::<_, ()>(Formula::Name(name.trim_start_matches(CONSTANT_PREFIX).to_owned()))
    };
    Formula::parse(required).is_ok_and(|parsed| parsed.bind(&mut constant).as_ref() == Ok(given))
}

fn disagreement(
    arg: &Arg,
    ty: Type<'_>,
    variant: &Variant<'_>,
    parameter: &Parameter,
) -> Option<String> {
    let (declared, element) = (variant.c_type(ty), parameter.element.trim_start_matches("struct "));
    let passed = |space: Space| match space {
        Space::Private => "a value",
        Space::Local => "local memory",
        Space::Global | Space::Constant => "a buffer",
    };
    let (space, access) = match arg.kind {
        Kind::Value => (Space::Private, None),
        Kind::Local(_) => (Space::Local, None),
        Kind::Buffer { access, .. } => (Space::Global, Some(access)),
    };
    if parameter.name != arg.name.text {
        Some(format!("there it is named `{}`", parameter.name))
    } else if passed(space) != passed(parameter.space) {
        Some(format!("there it is {}, and here {}", passed(parameter.space), passed(space)))
    } else if element != declared {
        Some(format!("there its type is `{element}`, and here `{declared}`"))
    } else if access.is_some_and(|access| access != Access::Read)
        && (parameter.is_const || parameter.space == Space::Constant)
    {
        Some("there it is constant, so its `access` is \"read\"".to_owned())
    } else {
        None
    }
}
