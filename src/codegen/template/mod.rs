//! Rendering templates with Handlebars, strictly, and with the place of every output line.

mod blocks;
mod helpers;
mod marks;
mod parse;

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use handlebars::{
    BlockParamHolder, Context, Handlebars, Output, RenderContext, RenderError, RenderErrorReason,
    Renderable,
};
use serde_json::Value;

use blocks::Block;
pub(crate) use helpers::Custom;
use parse::Parsed;
pub(crate) use parse::Parser;

use super::Diagnostic;
use super::diagnostic::suggestion;
use super::files::{self, Inputs, LIBRARY, Snippet};
use super::spec::{Spec, Variables};
use super::text::Line;
use crate::sync::lock;

/// The most bytes that one template may render to.
const MAX_OUTPUT: usize = 16 << 20;

/// Renders the templates of one spec, and loads its partials as they are needed.
pub(crate) struct Renderer<'a> {
    spec: &'a Spec,
    inputs: &'a Inputs,
    parser: &'a Parser,
    registry: Handlebars<'static>,
    helper_names: Vec<&'a str>,
    /// What `#once` has met in this variant.
    once: Arc<Mutex<HashSet<String>>>,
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
        registry.register_helper(parse::PARTIAL_NAME, Box::new(blocks::PartialName));
        let once: Arc<Mutex<HashSet<String>>> = Arc::default();
        let blocks = [
            ("if", Block::If),
            ("unless", Block::Unless),
            ("each", Block::Each),
            ("with", Block::With),
            ("let", Block::Let),
            ("once", Block::Once(Arc::clone(&once))),
        ];
        let names = helpers::NAMES.iter().copied().chain(blocks.iter().map(|(name, _)| *name));
        let helper_names = names.chain(custom.iter().map(|(name, _)| name.as_str())).collect();
        helpers::NAMES
            .iter()
            .for_each(|name| registry.register_helper(name, Box::new(helpers::Function)));
        blocks
            .into_iter()
            .for_each(|(name, block)| registry.register_helper(name, Box::new(block)));
        custom
            .iter()
            .for_each(|(name, helper)| registry.register_helper(name, Box::new(helper.clone())));
        Self { spec, inputs, parser, registry, helper_names, once, context: Context::null() }
    }

    /// Starts a variant.
    pub fn begin(&mut self, variables: Variables) {
        self.context = Value::Object(variables).into();
        lock(&self.once).clear();
    }

    pub fn render(&mut self, snippet: &Snippet) -> Result<Vec<Line>, Diagnostic> {
        let parsed = self.parser.parse(snippet)?;
        self.load_callees(&parsed)?;
        let met = lock(&self.once).clone();
        let rendered = loop {
            let error = match self.attempt(&parsed) {
                Ok(rendered) => break rendered,
                Err(error) => error,
            };
            // A partial whose name is computed shows only now. Load it, and start again.
            match error.reason() {
                RenderErrorReason::PartialNotFound(name) if self.load(name)? => {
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
        let mut out = Limited(String::new());
        parsed.template.render(&self.registry, &self.context, &mut state, &mut out)?;
        Ok(out.0)
    }

    fn variable_names(&self) -> impl Iterator<Item = &String> {
        self.context.data().as_object().into_iter().flat_map(Variables::keys)
    }

    /// Loads the partials that a template names. One that is missing may be inline, or never called.
    fn load_callees(&mut self, parsed: &Parsed) -> Result<(), Diagnostic> {
        parsed.partials.iter().try_for_each(|name| self.load(name).map(drop))
    }

    /// Says whether the partial was found, and is new.
    fn load(&mut self, name: &str) -> Result<bool, Diagnostic> {
        if self.registry.has_template(name) {
            return Ok(false);
        }
        let mut paths = self
            .spec
            .folders
            .iter()
            .map(|folder| self.inputs.locate(&format!("{name}.hbs"), folder));
        let snippet = match self.spec.partials.get(name) {
            Some(snippet) => snippet.clone(),
            None => match paths.find(|path| path.is_file()) {
                Some(path) => self.inputs.read(&path, None)?,
                None => return Ok(false),
            },
        };
        let parsed = self.parser.parse(&snippet)?;
        self.registry.register_template(name, parsed.template.clone());
        self.load_callees(&parsed)?;
        Ok(true)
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

/// Output that stops at [`MAX_OUTPUT`].
struct Limited(String);

impl Output for Limited {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.0.push_str(text);
        match self.0.len() > MAX_OUTPUT {
            true => Err(io::Error::other(format!(
                "the template renders to more than {} MiB",
                MAX_OUTPUT >> 20
            ))),
            false => Ok(()),
        }
    }
}
