//! Putting one variant together as a plain OpenCL C program.

use super::Diagnostic;
use super::files::{Inputs, MAX_LINES, Snippet};
use super::includes::verbatim;
use super::signature::{Signature, too_many_parameters};
use super::spec::{Access, Code, Kind, Struct};
use super::template::Renderer;
use super::text::{Line, tidy};
use super::variants::{Variant, c_expression};
use crate::formula::Formula;
use crate::limits::PARAMETERS;

/// One variant on its way to becoming text.
pub(crate) struct Assembler<'a, 'r> {
    pub signature: &'a Signature<'a>,
    pub variant: &'a Variant<'a>,
    /// The values of the signature's numbers.
    pub numbers: &'a [i64],
    pub inputs: &'a Inputs,
    pub renderer: &'a mut Renderer<'r>,
}

impl Assembler<'_, '_> {
    /// The program. Its parts are set apart by blank lines.
    pub fn program(&mut self) -> Result<Vec<Line>, Diagnostic> {
        let Signature { spec, kernel, constants, .. } = self.signature;
        let mut parts: Vec<Vec<Line>> = Vec::new();
        if !kernel.contract {
            parts.push(vec![kernel.name.place.line_of("#pragma OPENCL FP_CONTRACT OFF")]);
        }
        let constants = constants.iter().map(|(constant, ty)| {
            constant.name.place.line_of(format!(
                "KS_CONSTANT({}, {})",
                self.variant.c_type(*ty),
                constant.name.text
            ))
        });
        parts.push(constants.collect());
        match &kernel.code {
            Code::Body { functions, body } => {
                parts.push(spec.header.clone());
                for snippet in spec.functions.iter().chain(functions) {
                    parts.push(tidy(self.renderer.render(snippet)?, 0));
                }
                parts.extend(spec.structs.iter().map(layout_assertions));
                parts.push(self.kernel(body)?);
            }
            Code::Wrapped { source, defines, .. } => {
                let mut switches: Vec<Line> = Vec::new();
                for (name, value) in defines {
                    match self
                        .renderer
                        .render(value)?
                        .iter()
                        .map(|line| line.text.as_str())
                        .collect::<String>()
                        .as_str()
                    {
                        "false" => {}
                        "true" => switches.push(value.place.line_of(format!("#define {name} 1"))),
                        text => {
                            switches.push(value.place.line_of(format!("#define {name} {text}")))
                        }
                    }
                }
                parts.extend([switches, verbatim(self.inputs, source)?]);
                let used = |shared: &&Struct| {
                    kernel.args.iter().any(|arg| arg.ty.text == shared.name.text)
                };
                parts.extend(spec.structs.iter().filter(used).map(layout_assertions));
            }
        }
        let mut lines: Vec<Line> = Vec::new();
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            lines.extend(lines.last().map(|last| last.place.line_of("")));
            lines.extend(part);
        }
        Ok(lines)
    }

    /// The kernel function: its comment, signature and body.
    fn kernel(&mut self, body: &Snippet) -> Result<Vec<Line>, Diagnostic> {
        let kernel = self.signature.kernel;
        let place = &kernel.name.place;
        let doc = kernel.doc.iter().flat_map(|doc| doc.trim().split(['\n', '\r']));
        let mut lines: Vec<Line> = doc.map(|line| place.line_of(comment(line))).collect();
        let attribute = self
            .fixed_group()?
            .map(|group| group.each_ref().map(c_expression))
            .map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) "));
        lines.push(place.line_of(format!(
            "__kernel {}void {}(",
            attribute.unwrap_or_default(),
            self.signature.entry()
        )));
        let (parameters, arrays) = self.parameters()?;
        let last = parameters.len().saturating_sub(1);
        lines.extend(parameters.into_iter().enumerate().map(|(index, parameter)| {
            parameter.place.line_of(format!(
                "    {}{}",
                parameter.text,
                if index == last { "" } else { "," }
            ))
        }));
        if let Some(line) = lines.last_mut() {
            line.text.push(')');
        }
        lines.push(place.line_of("{"));
        lines.extend(arrays);
        lines.extend(tidy(self.renderer.render(body)?, 1));
        lines.push(body.line(MAX_LINES).line_of("}"));
        Ok(lines)
    }

    /// The group size, if it is known at `load`.
    pub fn fixed_group(&self) -> Result<Option<[Formula<String>; 3]>, Diagnostic> {
        let formulas = &self.signature.kernel.group;
        let mut group = [1; 3].map(Formula::Number);
        for (side, formula) in group.iter_mut().zip(formulas) {
            match self.signature.at_load(formula, self.numbers)? {
                Some(Formula::Number(0)) => {
                    return Err(formula.place.error("a group cannot be empty"));
                }
                Some(size) => *side = size,
                None => return Ok(None),
            }
        }
        Ok((!formulas.is_empty()).then_some(group))
    }

    /// The parameters, and the statements that gather arrays of buffers from them.
    fn parameters(&self) -> Result<(Vec<Line>, Vec<Line>), Diagnostic> {
        let (mut parameters, mut arrays): (Vec<Line>, Vec<Line>) = Default::default();
        for (arg, ty) in &self.signature.args {
            let (name, place, ty) = (&arg.name.text, &arg.name.place, self.variant.c_type(*ty));
            let (access, count) = match &arg.kind {
                Kind::Buffer { access, count, .. } => (access, count),
                Kind::Value => {
                    parameters.push(place.line_of(format!("const {ty} {name}")));
                    continue;
                }
                Kind::Local(_) => {
                    parameters.push(place.line_of(format!("__local {ty} *{name}")));
                    continue;
                }
            };
            let pointer =
                format!("__global {}{ty} *", if *access == Access::Read { "const " } else { "" });
            let Some(count) = count else {
                parameters.push(place.line_of(format!("{pointer}restrict {name}")));
                continue;
            };
            let members: Vec<String> = match self.signature.fixed(&count.formula, self.numbers)? {
                Some(count @ 1..=PARAMETERS) => {
                    (0..count).map(|index| format!("{name}_{index}")).collect()
                }
                Some(0) | None => return Err(place.error("an array needs at least one buffer")),
                Some(_) => return Err(too_many_parameters(place)),
            };
            parameters.extend(
                members.iter().map(|member| place.line_of(format!("{pointer}restrict {member}"))),
            );
            parameters
                .extend((!count.exact).then(|| place.line_of(format!("const uint {name}_count"))));
            arrays.push(place.line_of(format!(
                "    {pointer}const {name}[{}] = {{{}}};",
                members.len(),
                members.join(", ")
            )));
        }
        parameters.extend(
            self.signature
                .lengths
                .iter()
                .map(|(name, _)| name.place.line_of(format!("const ulong {}", name.text))),
        );
        match parameters.get(PARAMETERS) {
            Some(first_extra) => Err(too_many_parameters(&first_extra.place)),
            None => Ok((parameters, arrays)),
        }
    }
}

/// A line of the user's text as a C comment that cannot run on into the next line.
fn comment(text: &str) -> String {
    format!("// {}", text.replace("??/", "? ?/"))
        .trim_end_matches(|c: char| c == '\\' || c.is_whitespace())
        .to_owned()
}

/// Declarations that fail to compile unless the struct has the layout that Rust has.
fn layout_assertions(shared: &Struct) -> Vec<Line> {
    let (name, place) = (&shared.name.text, &shared.name.place);
    let assert = |what: &str, condition: String| {
        place.line_of(format!(
            "typedef char {name}_differs_from_rust_in_{what}[{condition} ? 1 : -1];"
        ))
    };
    let mut lines = vec![assert("size", format!("sizeof({name}) == {}", shared.bytes))];
    for field in &shared.fields {
        let member = &field.name;
        lines.push(assert(
            &format!("offset_of_{member}"),
            format!("KS_OFFSET_OF({name}, {member}) == {}", field.offset),
        ));
        if let Some((c_type, _)) = &field.types {
            lines.push(assert(
                &format!("size_of_{member}"),
                format!("sizeof((({name} *)0)->{member}) == sizeof({c_type})"),
            ));
        }
    }
    lines
}
