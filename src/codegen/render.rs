//! From the specs to every variant's text: the steps in order, with no output written.

use super::assemble::Assembler;
use super::dialect::{self, Translation};
use super::features::Features;
use super::files::Inputs;
use super::parallel::in_parallel;
use super::signature::Signature;
use super::spec::{Constant, Spec};
use super::template::{Custom, Parser, Renderer};
use super::variants::{self, Absent, MAX_VARIANTS, Variant, c_expression};
use super::{Diagnostic, Place, wrapped};
use crate::scalar::define_constant;

/// The variants that one thread renders at a time, with one Handlebars registry.
const BATCH: usize = 8;

/// A kernel with its variants.
pub(crate) struct Rendered<'a> {
    pub signature: Signature<'a>,
    pub variants: Vec<Variant<'a>>,
    /// One for each variant, unless there were mistakes.
    pub programs: Vec<Program>,
    pub absent: Vec<Absent>,
}

impl Rendered<'_> {
    /// The kernel function's name in the rendered text.
    pub fn entry(&self) -> &str {
        self.programs.first().map_or("", |program| &program.translation.entry)
    }

    /// Whether compilers may fuse `a * b + c`.
    pub fn contract(&self) -> bool {
        self.programs.iter().all(|program| program.translation.contract)
    }

    pub fn example_preamble(&self) -> String {
        let define = |constant: &Constant| {
            define_constant(&constant.name.text, constant.example.as_deref().unwrap_or("1"))
        };
        self.signature.constants.iter().map(|(constant, _)| define(constant)).collect()
    }

    pub fn constant_names(&self) -> Vec<&str> {
        self.signature.constants.iter().map(|(constant, _)| constant.name.text.as_str()).collect()
    }
}

/// One variant's text.
pub(crate) struct Program {
    /// Its index among its kernel's variants.
    pub variant: usize,
    pub label: String,
    /// Its files' path in the output, without the extension.
    pub stem: String,
    /// The values of its signature's numbers.
    pub numbers: Vec<i64>,
    pub translation: Translation,
    /// Where each line of the text comes from.
    pub places: Vec<Place>,
}

/// Resolves the kernels that are switched on, and multiplies their axes.
pub(crate) fn plan<'a>(
    spec: &'a Spec,
    features: &Features,
    mistakes: &mut Vec<Diagnostic>,
) -> Vec<Rendered<'a>> {
    let mut room = MAX_VARIANTS;
    let mut kernels: Vec<Rendered<'a>> = Vec::new();
    for kernel in
        spec.kernels.iter().filter(|kernel| features.missing(kernel.feature.as_ref()).is_none())
    {
        let signature = match Signature::new(spec, kernel) {
            Ok(signature) => signature,
            Err(found) => {
                mistakes.extend(found);
                continue;
            }
        };
        match variants::expand(&signature, features, room) {
            Ok((variants, absent)) => {
                room -= variants.len();
                kernels.push(Rendered { signature, variants, programs: Vec::new(), absent });
            }
            Err(mistake) => {
                mistakes.push(mistake);
                return Vec::new();
            }
        }
    }
    kernels
}

/// Renders and translates every variant, on as many threads as Cargo allows.
pub(crate) fn render(
    kernels: &mut [Rendered<'_>],
    inputs: &Inputs,
    helpers: &[(String, Custom)],
    mistakes: &mut Vec<Diagnostic>,
) {
    let parser = Parser::default();
    let batches = kernels.iter().enumerate().flat_map(|(index, kernel)| {
        (0..kernel.variants.len()).step_by(BATCH).map(move |first| (index, first))
    });
    let batches: Vec<(usize, usize)> = batches.collect();
    let outcomes = in_parallel(&batches, |&(index, first)| {
        let kernel = &kernels[index];
        let mut renderer = Renderer::new(kernel.signature.spec, inputs, &parser, helpers);
        let variants = first..kernel.variants.len().min(first + BATCH);
        variants
            .take_while(|_| !parser.has_overrun())
            .map(|variant| program(kernel, variant, inputs, &mut renderer))
            .collect::<Vec<_>>()
    });
    for ((index, _), outcomes) in batches.into_iter().zip(outcomes) {
        for outcome in outcomes {
            match outcome {
                Ok(program) => kernels[index].programs.push(program),
                Err(found) => mistakes.extend(found),
            }
        }
    }
}

fn program(
    kernel: &Rendered<'_>,
    index: usize,
    inputs: &Inputs,
    renderer: &mut Renderer<'_>,
) -> Result<Program, Vec<Diagnostic>> {
    let (signature, variant) = (&kernel.signature, &kernel.variants[index]);
    let label = signature.label(variant);
    let blame = |mistake: Diagnostic| vec![mistake.in_variant(&label)];
    let variables = signature.variables(variant);
    let numbers = signature.number_values(&variables).map_err(blame)?;
    renderer.begin(variables);
    let mut assembler = Assembler { signature, variant, numbers: &numbers, inputs, renderer };
    let (lines, group) =
        (assembler.program().map_err(blame)?, assembler.fixed_group().map_err(blame)?);
    let text: String = lines.iter().flat_map(|line| [line.text.as_str(), "\n"]).collect();
    let places: Vec<Place> = lines.into_iter().map(|line| line.place).collect();
    let groups_per_unit = signature
        .kernel
        .groups_per_unit
        .as_ref()
        .map(|formula| signature.at_load(formula, &numbers));
    let groups_per_unit =
        groups_per_unit.transpose().map_err(blame)?.flatten().as_ref().map(c_expression);
    let request = dialect::Request {
        text: &text,
        entry: &signature.entry(),
        constants: &kernel.constant_names(),
        groups_per_unit: groups_per_unit.as_deref(),
    };
    let translation = dialect::translate(&request).map_err(|faults| -> Vec<Diagnostic> {
        let place = |line: usize| places.get(line).unwrap_or(&signature.kernel.name.place);
        faults.into_iter().flat_map(|fault| blame(place(fault.line).error(fault.message))).collect()
    })?;
    if signature.is_wrapped() {
        let found = wrapped::disagreements(signature, variant, group, &translation, &places);
        if !found.is_empty() {
            return Err(found.into_iter().flat_map(blame).collect());
        }
    }
    let names =
        [&signature.kernel.name].into_iter().chain(variant.values.iter().map(|value| &value.name));
    let stem = format!(
        "{}/{}",
        signature.spec.module.join("/"),
        names.map(|name| name.text.as_str()).collect::<Vec<&str>>().join(".")
    );
    Ok(Program { variant: index, label, stem, numbers, translation, places })
}
