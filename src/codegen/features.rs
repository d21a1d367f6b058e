//! The Cargo features that specs name.

use std::collections::BTreeSet;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::Diagnostic;
use super::files::{Inputs, LIBRARY};
use super::spec::{Named, Spec};

/// The features of the crate that is being built.
#[derive(Clone, Debug, Default)]
pub(crate) struct Features {
    /// Those that are on; all, if `None`.
    pub enabled: Option<BTreeSet<String>>,
    /// Those that exist, if known.
    pub declared: Option<BTreeSet<String>>,
}

impl Features {
    /// What Cargo tells a build script.
    pub fn from_cargo() -> Self {
        let enabled = std::env::var("CARGO_CFG_FEATURE").unwrap_or_default();
        let manifest =
            std::env::var_os("CARGO_MANIFEST_DIR").map(|dir| Path::new(&dir).join("Cargo.toml"));
        Self {
            enabled: Some(enabled.split(',').map(str::to_owned).collect()),
            declared: manifest.and_then(|path| declared(&std::fs::read_to_string(path).ok()?)),
        }
    }

    /// The name of `feature`, if there is one and it is off.
    pub fn missing<'a>(&self, feature: Option<&'a Named>) -> Option<&'a str> {
        feature
            .map(|feature| feature.text.as_str())
            .filter(|name| self.enabled.as_ref().is_some_and(|on| !on.contains(*name)))
    }

    /// Features of `spec` that the crate does not have, and that so could never be on. Those that
    /// it takes over from the library's specs are simply off.
    pub fn check(&self, spec: &Spec, inputs: &Inputs) -> Vec<Diagnostic> {
        let Some(declared) = &self.declared else { return Vec::new() };
        let named =
            [&spec.feature].into_iter().chain(spec.kernels.iter().map(|kernel| &kernel.feature));
        let named = named.chain(spec.rules.iter().map(|rule| &rule.feature));
        let named =
            named.chain(spec.axes.iter().flat_map(|axis| &axis.values).map(|value| &value.feature));
        let own = named
            .flatten()
            .filter(|feature| !inputs.portable(&feature.place.file).starts_with(LIBRARY));
        let unknown = own.filter(|feature| !declared.contains(&feature.text));
        unknown.map(|feature| feature.unknown("Cargo feature", declared)).collect()
    }
}

/// The keys of a manifest's `[features]`, and of its dependencies, since optional ones are features too.
fn declared(manifest: &str) -> Option<BTreeSet<String>> {
    fn collect(table: &DeTable<'_>, wanted: bool, names: &mut BTreeSet<String>) {
        for (key, value) in table {
            let key: &str = key.get_ref();
            match value.get_ref() {
                _ if wanted => drop(names.insert(key.to_owned())),
                DeValue::Table(inner) => {
                    collect(inner, key == "features" || key.ends_with("dependencies"), names)
                }
                _ => {}
            }
        }
    }
    let mut names = BTreeSet::new();
    collect(DeTable::parse(manifest).ok()?.get_ref(), false, &mut names);
    Some(names)
}
