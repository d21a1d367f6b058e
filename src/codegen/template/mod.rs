//! Rendering templates with Handlebars, strictly, and with the place of every output line.

mod blocks;
mod budget;
mod helpers;
mod marks;
mod parse;

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use handlebars::{
    BlockParamHolder, Context, Handlebars, RenderContext, RenderError, RenderErrorReason,
    Renderable, StringOutput,
};
use serde_json::Value;

use blocks::{Block, Kind};
use budget::Budget;
pub(crate) use helpers::Custom;
use parse::Parsed;
pub(crate) use parse::Parser;

use super::Diagnostic;
use super::diagnostic::suggestion;
use super::files::{self, Inputs, LIBRARY, Snippet};
use super::spec::{Spec, Variables};
use super::text::Line;
use crate::sync::lock;

/// Renders the templates of one spec, and loads its partials as they are needed.
pub(crate) struct Renderer<'a> {
    spec: &'a Spec,
    inputs: &'a Inputs,
    parser: &'a Parser,
    registry: Handlebars<'static>,
    helper_names: Vec<&'a str>,
    /// What `#once` has met in this variant.
    once: Arc<Mutex<HashSet<String>>>,
    budget: Budget,
    context: Context,
}

impl<'a> Renderer<'a> {
    pub fn new(
        spec: &'a Spec,
        inputs: &'a Inputs,
        parser: &'a Parser,
        custom: &'a [(String, Custom)],
    ) -> Self {
        let mut registry = Handlebars::new();
        registry.set_strict_mode(true);
        registry.register_escape_fn(marks::escape);
        let budget = Budget::new(&parser.overrun);
        registry
            .register_helper(parse::PARTIAL_NAME, Box::new(blocks::PartialName(budget.clone())));
        let once: Arc<Mutex<HashSet<String>>> = Arc::default();
        let blocks = [
            ("if", Kind::If),
            ("unless", Kind::Unless),
            ("each", Kind::Each),
            ("with", Kind::With),
            ("let", Kind::Let),
            (parse::HANDED, Kind::Handed),
            ("once", Kind::Once(Arc::clone(&once))),
        ];
        let names = helpers::NAMES.iter().copied().chain(blocks.iter().map(|(name, _)| *name));
        let helper_names = names.chain(custom.iter().map(|(name, _)| name.as_str())).collect();
        helpers::NAMES.iter().for_each(|name| {
            registry.register_helper(name, Box::new(helpers::Function(budget.clone())))
        });
        blocks.into_iter().for_each(|(name, block)| {
            registry.register_helper(name, Box::new(Block(block, budget.clone())))
        });
        custom
            .iter()
            .for_each(|(name, helper)| registry.register_helper(name, Box::new(helper.clone())));
        Self {
            spec,
            inputs,
            parser,
            registry,
            helper_names,
            once,
            budget,
            context: Context::null(),
        }
    }

    /// Starts a variant.
    pub fn begin(&mut self, variables: Variables) {
        self.context = Value::Object(variables).into();
        lock(&self.once).clear();
    }

    pub fn render(&mut self, snippet: &Snippet) -> Result<Vec<Line>, Diagnostic> {
        let parsed = self.parser.parse(snippet)?;
        self.load(parsed.partials.clone())?;
        let met = lock(&self.once).clone();
        let rendered = loop {
            let error = match self.attempt(&parsed) {
                Ok(rendered) => break rendered,
                Err(error) => error,
            };
            // A partial whose name is computed shows only now. Load it, and start again.
            match error.reason() {
                RenderErrorReason::PartialNotFound(name) if self.load(vec![name.clone()])? => {
                    lock(&self.once).clone_from(&met);
                }
                _ => return Err(self.explain(&error, snippet)),
            }
        };
        let suffix = match self.context.data().get("real").and_then(Value::as_str) {
            Some("float" | "half" | "f32") => Some("f"),
            Some("double" | "f64") => Some(""),
            _ => None,
        };
        marks::resolve(
            &rendered,
            &self.parser.snippets.read().unwrap_or_else(PoisonError::into_inner),
            snippet,
            suffix,
        )
    }

    fn attempt(&self, parsed: &Parsed) -> Result<String, RenderError> {
        let mut state = RenderContext::new(None);
        if let Some(scope) = state.block_mut() {
            // Each call of a partial copies `this`, so it stays empty.
            scope.set_base_value(Variables::new().into());
            for name in self.variable_names() {
                scope.set_block_param(name, BlockParamHolder::path(vec![name.clone()]));
            }
        }
        let mut out = StringOutput::new();
        self.budget.reset();
        parsed.template.render(
            &self.registry,
            &self.context,
            &mut state,
            &mut self.budget.limit(&mut out),
        )?;
        Ok(out.into_string()?)
    }

    fn variable_names(&self) -> impl Iterator<Item = &String> {
        self.context.data().as_object().into_iter().flat_map(Variables::keys)
    }

    /// Loads these partials, and those that they name. One that is missing may be inline, or never called.
    /// Says whether any was found, and is new.
    fn load(&mut self, mut pending: Vec<String>) -> Result<bool, Diagnostic> {
        let mut any = false;
        while let Some(name) = pending.pop() {
            if !self.registry.has_template(&name)
                && let Some(snippet) = self.find(&name)?
            {
                let parsed = self.parser.parse(&snippet)?;
                self.registry.register_template(&name, parsed.template.clone());
                pending.extend_from_slice(&parsed.partials);
                any = true;
            }
        }
        Ok(any)
    }

    fn find(&self, name: &str) -> Result<Option<Snippet>, Diagnostic> {
        if let Some(snippet) = self.spec.partials.get(name) {
            return Ok(Some(snippet.clone()));
        }
        let file = format!("{name}.hbs");
        let mut paths = self.spec.folders.iter().map(|folder| self.inputs.locate(&file, folder));
        paths.find(|path| path.is_file()).map(|path| self.inputs.read(&path, None)).transpose()
    }

    fn partial_names(&self) -> Vec<String> {
        let below = |folder: &Path, prefix: &str| -> Vec<String> {
            let name = |path: &Path| {
                Some(
                    path.strip_prefix(folder)
                        .ok()?
                        .to_str()?
                        .strip_suffix(".hbs")?
                        .replace('\\', "/"),
                )
            };
            files::walk(folder)
                .unwrap_or_default()
                .iter()
                .filter_map(|path| Some(format!("{prefix}{}", name(path)?)))
                .collect()
        };
        let own = self.spec.folders.iter().flat_map(|folder| below(folder, ""));
        let library = self.inputs.library.iter().flat_map(|folder| below(folder, LIBRARY));
        self.spec.partials.keys().cloned().chain(own).chain(library).collect()
    }

    fn explain(&self, error: &RenderError, rendering: &Snippet) -> Diagnostic {
        let message = match error.reason() {
            RenderErrorReason::MissingVariable(Some(name))
            | RenderErrorReason::InvalidJsonIndex(name) => {
                format!(
                    "unknown template variable `{name}`{}",
                    suggestion(name, self.variable_names())
                )
            }
            RenderErrorReason::PartialNotFound(name) => {
                format!("unknown partial `{name}`{}", suggestion(name, self.partial_names()))
            }
            RenderErrorReason::HelperNotFound(name) => {
                format!("unknown helper `{name}`{}", suggestion(name, &self.helper_names))
            }
            RenderErrorReason::IOError(error) => error.to_string(),
            reason => reason.to_string(),
        };
        let snippets = self.parser.snippets.read().unwrap_or_else(PoisonError::into_inner);
        let snippet =
            error.template_name.as_ref().and_then(|id| snippets.get(id.parse::<usize>().ok()?));
        snippet
            .unwrap_or(rendering)
            .line(error.line_no.unwrap_or(1).saturating_sub(1))
            .error(message)
    }
}
