//! Parsing each template once, for all variants and threads.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use handlebars::template::{Parameter, Subexpression, TemplateElement};
use handlebars::{Template, TemplateErrorReason};

use super::super::Diagnostic;
use super::super::files::Snippet;
use super::{helpers, marks};
use crate::sync::lock;

/// The name of the helper that stands for a partial's name.
pub(super) const PARTIAL_NAME: &str = "ks-partial";
/// The name of the helper that stands around a block that is handed to a partial.
pub(super) const HANDED: &str = "ks-handed";
/// The marks have room for this many snippets.
const MAX_SNIPPETS: usize = 65_000;

/// A parsed template.
pub(super) struct Parsed {
    pub template: Template,
    /// The partials that it calls by name.
    pub partials: Vec<String>,
}

/// The templates that were parsed so far.
#[derive(Default)]
pub(crate) struct Parser {
    /// By the address of their text.
    parsed: Mutex<HashMap<usize, Result<Arc<Parsed>, Diagnostic>>>,
    /// By the number in their marks, which is also their name in Handlebars' errors.
    pub(super) snippets: RwLock<Vec<Snippet>>,
    pub(super) overrun: Arc<AtomicBool>,
}

impl Parser {
    /// Whether a template has passed a limit of work or size. So would many of its variants, each as slowly.
    pub fn has_overrun(&self) -> bool {
        self.overrun.load(Relaxed)
    }

    pub(super) fn parse(&self, snippet: &Snippet) -> Result<Arc<Parsed>, Diagnostic> {
        let mut parsed = lock(&self.parsed);
        let parse = || {
            let mut snippets = self.snippets.write().unwrap_or_else(PoisonError::into_inner);
            // The list also keeps the text alive, and so its address unique.
            snippets.push(snippet.clone());
            compile(snippet, snippets.len() - 1).map(Arc::new)
        };
        parsed.entry(snippet.text.as_ptr().addr()).or_insert_with(parse).clone()
    }
}

fn compile(snippet: &Snippet, id: usize) -> Result<Parsed, Diagnostic> {
    if id >= MAX_SNIPPETS {
        return Err(snippet.place.error(format!("there are more than {MAX_SNIPPETS} templates")));
    }
    let template = Template::compile(&marks::insert(snippet, id)?).map_err(|error| {
        let problem = match error.reason() {
            TemplateErrorReason::InvalidSyntax(_) => {
                "a tag is malformed, or a block is not closed; for C's braces write `{ {`"
                    .to_owned()
            }
            reason => reason.to_string(),
        };
        snippet
            .line(error.pos().map_or(0, |(line, _)| line.saturating_sub(1)))
            .error(format!("invalid template: {problem}"))
    })?;
    let mut parsed = Parsed { template, partials: Vec::new() };
    guard(&mut parsed.template, &id.to_string(), &mut parsed.partials);
    Ok(parsed)
}

/// Names each nested template, and sends each call of a partial through the helpers that check it.
fn guard(template: &mut Template, name: &str, partials: &mut Vec<String>) {
    template.name = Some(name.to_owned());
    for element in &mut template.elements {
        let nested = match element {
            TemplateElement::HelperBlock(block) => {
                [block.template.as_mut(), block.inverse.as_mut()]
            }
            TemplateElement::DecoratorBlock(block) => [block.template.as_mut(), None],
            TemplateElement::PartialExpression(call) | TemplateElement::PartialBlock(call) => {
                if let Some(callee) =
                    call.name.as_name().map(|callee| callee.trim_matches('"').to_owned())
                {
                    call.name = Parameter::Literal(callee.as_str().into());
                    partials.push(callee);
                }
                wrap(&mut call.name, PARTIAL_NAME);
                let values = call.params.iter_mut().chain(call.hash.values_mut());
                values
                    .filter(|value| matches!(value, Parameter::Path(_)))
                    .for_each(|value| wrap(value, helpers::CHECKED));
                call.template = call.template.take().map(handed);
                [call.template.as_mut(), None]
            }
            _ => continue,
        };
        nested.into_iter().flatten().for_each(|nested| guard(nested, name, partials));
    }
}

/// `block` inside the helper [`HANDED`].
fn handed(block: Template) -> Template {
    static FRAME: LazyLock<Template> = LazyLock::new(|| {
        Template::compile(&format!("{{{{#{HANDED}}}}}{{{{/{HANDED}}}}}")).expect("it is a template")
    });
    let mut frame = FRAME.clone();
    if let [TemplateElement::HelperBlock(helper)] = &mut frame.elements[..] {
        helper.template = Some(block);
    }
    // An error then gets the line of the call.
    frame.mapping.clear();
    frame
}

fn wrap(value: &mut Parameter, helper: &str) {
    *value = Parameter::Subexpression(Subexpression::new(
        Parameter::Name(helper.to_owned()),
        vec![value.clone()],
        HashMap::new(),
    ));
}
