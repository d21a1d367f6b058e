//! The block helpers, and the guard on calls of partials.
//!
//! Handlebars finds block parameters from any depth, so variables are bound as those. That is what
//! keeps outer variables in reach inside blocks and partials.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};

use handlebars::{
    BlockContext, BlockParamHolder, Context, Handlebars, Helper, HelperDef, HelperResult,
    JsonRender, JsonTruthy, Output, RenderContext, RenderError, RenderErrorReason, Renderable,
    ScopedJson,
};
use serde_json::Value;

use super::budget::Budget;
use super::helpers::{failure, require_values};
use crate::sync::lock;

/// The deepest nesting of partials and scopes while rendering.
const MAX_SCOPES: usize = 64;

pub(super) struct Block(pub Kind, pub Budget);

pub(super) enum Kind {
    If,
    Unless,
    Each,
    With,
    Let,
    /// Stands around the block that is handed to a partial, which Handlebars renders into a string.
    Handed,
    /// With the keys that this variant has met.
    Once(Arc<Mutex<HashSet<String>>>),
}

impl HelperDef for Block {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        context: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        let Self(kind, budget) = self;
        require_values(helper)?;
        budget.spend(helper.hash().values().map(|value| value.value()))?;
        let name = helper.name();
        let body = helper.template().ok_or_else(|| {
            failure(format!("`{name}` opens a block: write `{{{{#{name} ...}}}}`"))
        })?;
        let value = match (kind, helper.params().as_slice()) {
            (Kind::Let | Kind::Once(_) | Kind::Handed, _) => &Value::Null,
            (_, [only]) => only.value(),
            _ => {
                return Err(failure(format!(
                    "`#{name}` takes one value; put a helper's call in brackets"
                )));
            }
        };
        let mut render_in = |scope: BlockContext<'rc>, state: &mut RenderContext<'reg, 'rc>| {
            state.push_block(scope);
            let outcome = body.render(registry, context, state, out);
            state.pop_block();
            outcome
        };
        let runs = match kind {
            Kind::Handed => return body.render(registry, context, state, &mut budget.limit(out)),
            Kind::If => value.is_truthy(false),
            Kind::Unless => !value.is_truthy(false),
            Kind::Once(met) => {
                let key: Vec<String> =
                    helper.params().iter().map(|param| param.value().render()).collect();
                lock(met).insert(key.join("\0"))
            }
            Kind::Let => {
                let mut scope = state.block().cloned().unwrap_or_default();
                for (&name, value) in helper.hash() {
                    scope.set_block_param(name, BlockParamHolder::value(value.value().clone()));
                }
                return render_in(scope, state);
            }
            Kind::With => {
                let mut scope = scope_of(value, &Value::Null, helper, context);
                if let Some(outer) = state.block() {
                    scope.local_variables_mut().clone_from(outer.local_variables());
                }
                return render_in(scope, state);
            }
            Kind::Each => {
                let items: Vec<(Value, &Value)> = match value {
                    Value::Array(items) => {
                        items.iter().enumerate().map(|(index, item)| (index.into(), item)).collect()
                    }
                    Value::Object(items) => {
                        items.iter().map(|(key, item)| (key.as_str().into(), item)).collect()
                    }
                    _ => {
                        return Err(failure(format!(
                            "`#each` needs a list or a table, not `{value}`"
                        )));
                    }
                };
                for (index, (key, item)) in items.iter().enumerate() {
                    budget.spend([])?;
                    let mut scope = scope_of(item, key, helper, context);
                    scope.set_local_var("key", key.clone());
                    scope.set_local_var("index", index.into());
                    scope.set_local_var("first", (index == 0).into());
                    scope.set_local_var("last", (index + 1 == items.len()).into());
                    render_in(scope, state)?;
                }
                if !items.is_empty() {
                    return Ok(());
                }
                false
            }
        };
        let chosen = if runs { Some(body) } else { helper.inverse() };
        chosen.map_or(Ok(()), |template| template.render(registry, context, state, out))
    }
}

/// A scope whose `this` is `item`.
fn scope_of<'rc>(
    item: &Value,
    key: &Value,
    helper: &Helper<'rc>,
    context: &'rc Context,
) -> BlockContext<'rc> {
    let mut scope = BlockContext::new();
    scope.set_base_value(item.clone());
    let mut bind = |name: &'rc str, value: &Value| {
        scope.set_block_param(name, BlockParamHolder::value(value.clone()))
    };
    match (helper.block_param(), helper.block_param_pair()) {
        (Some(name), _) => bind(name, item),
        (_, Some((name, key_name))) => {
            bind(name, item);
            bind(key_name, key);
        }
        // The item's own fields hide the variant's variables of the same names.
        _ => {
            let variables = context.data().as_object().filter(|_| item.is_object());
            for (name, field) in variables
                .into_iter()
                .flatten()
                .filter_map(|(name, _)| Some((name, item.get(name)?)))
            {
                bind(name, field);
            }
        }
    }
    scope
}

/// Stands for the name in each call of a partial, and refuses one that is missing or nests for ever.
pub(super) struct PartialName(pub Budget);

impl HelperDef for PartialName {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        _: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        self.0.spend([])?;
        let name = helper.param(0).map(|name| name.value().render()).unwrap_or_default();
        let scopes = state.replace_blocks(VecDeque::new());
        let depth = scopes.len();
        state.replace_blocks(scopes);
        if depth > MAX_SCOPES {
            return Err(failure(format!(
                "the partial `{name}` includes itself, or nests deeper than {MAX_SCOPES}"
            )));
        }
        if name != "@partial-block"
            && state.get_partial(&name).is_none()
            && !registry.has_template(&name)
        {
            return Err(RenderErrorReason::PartialNotFound(name).into());
        }
        Ok(ScopedJson::Derived(name.into()))
    }
}
