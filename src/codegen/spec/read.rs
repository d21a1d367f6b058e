//! Reading a spec's top level, and merging the specs that it includes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::super::diagnostic::suggestion;
use super::super::dialect;
use super::super::features::Features;
use super::super::files::{Inputs, LIBRARY, MAX_DEPTH, Snippet};
use super::super::includes::verbatim;
use super::super::{Diagnostic, Place};
use super::node::{Document, Node, Table};
use super::{
    Axis, AxisValue, Code, Constant, HostMode, Named, Pattern, Rule, Spec, Variables, args,
    camel_case, kernel, structs,
};

#[rustfmt::skip]
pub(super) const KEYS: &[&str] = &[
    "doc", "feature", "include", "host", "header", "functions", "args", "axes", "constants", "structs", "data", "partials",
    "rule", "kernel",
];
pub(super) const VALUE_KEYS: &[&str] = &["value", "doc", "feature"];
pub(super) const CONSTANT_KEYS: &[&str] = &["type", "doc", "example"];
pub(super) const RULE_KEYS: &[&str] = &["when", "unless", "kernels", "exclude", "feature", "host"];

/// Reads the spec at `path`, which lies below the root. With mistakes, what could be read comes too.
/// One whose feature is off comes back without kernels.
pub(crate) fn read(inputs: &Inputs, features: &Features, path: &Path) -> (Spec, Vec<Diagnostic>) {
    let (mut spec, mut mistakes) = (Spec::default(), Vec::new());
    let reader = Reader { inputs, features, path, including: &[], foreign: false };
    reader.read_into(&mut spec, &mut HashSet::new(), None, &mut mistakes);
    spec.folders.push(inputs.root.clone());
    for kernel in spec.kernels.iter_mut().filter(|kernel| matches!(kernel.code, Code::Body { .. }))
    {
        kernel.args.splice(..0, spec.args.iter().cloned());
    }
    if !spec.kernels.is_empty() {
        let place = Place { file: path.into(), line: 1 };
        for part in path.strip_prefix(&inputs.root).unwrap_or(path).with_extension("").iter() {
            let name =
                Named { text: part.to_string_lossy().replace('-', "_"), place: place.clone() };
            mistakes
                .extend(name.check_rust("a spec's file or folder, which becomes a module").err());
            spec.module.push(name.text);
        }
    }
    (spec, mistakes)
}

/// Reads one file.
pub(super) struct Reader<'a> {
    inputs: &'a Inputs,
    features: &'a Features,
    path: &'a Path,
    /// The files that led here.
    including: &'a [PathBuf],
    /// Whether the file is another crate's, whose features mean nothing here.
    foreign: bool,
}

impl Reader<'_> {
    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Adds the file to `spec`, unless it is among those `seen`.
    fn read_into(
        &self,
        spec: &mut Spec,
        seen: &mut HashSet<PathBuf>,
        wanted_at: Option<&Place>,
        mistakes: &mut Vec<Diagnostic>,
    ) {
        let file = match self.inputs.read(self.path, wanted_at) {
            Ok(file) => file,
            Err(mistake) => return mistakes.push(mistake),
        };
        let identity = self.path.canonicalize().unwrap_or_else(|_| self.path.to_owned());
        if self.including.contains(&identity) || self.including.len() > MAX_DEPTH {
            let problem = format!(
                "{} includes itself, or includes nest deeper than {MAX_DEPTH}",
                self.path.display()
            );
            return mistakes.push(wanted_at.unwrap_or(&file.place).error(problem));
        }
        if !seen.insert(identity.clone()) {
            return;
        }
        let document = Document::new(&file);
        let value = match document.parse() {
            Ok(value) => value,
            Err(mistake) => return mistakes.push(mistake),
        };
        let table = Node { document: &document, key: "the spec", value: &value }.table(KEYS);
        if self.including.is_empty() {
            spec.feature = self.feature(&table);
            if self.features.missing(spec.feature.as_ref()).is_some() {
                return;
            }
        }
        spec.folders.push(self.folder().to_owned());
        let including = [self.including, &[identity]].concat();
        for name in table.list("include", Node::named).unwrap_or_default() {
            let path = self.inputs.locate(&name.text, self.folder());
            let foreign = self.foreign
                || (name.text.starts_with(LIBRARY) && !path.starts_with(&self.inputs.root));
            let reader = Reader { path: &path, including: &including, foreign, ..*self };
            reader.read_into(spec, seen, Some(&name.place), mistakes);
        }
        self.top_level(&table, spec);
        mistakes.append(&mut document.mistakes.borrow_mut());
    }

    fn top_level(&self, table: &Table<'_>, spec: &mut Spec) {
        spec.doc = table.doc();
        spec.host = self.host(table).or(spec.host);
        let headers =
            table.list("header", |node| node.accept(verbatim(self.inputs, &self.file(node)?)));
        spec.header.extend(headers.into_iter().flatten().flatten());
        spec.functions.extend(table.get("functions").and_then(Node::snippet));
        spec.partials
            .extend(table.map("partials", |node| Some((node.key.to_owned(), node.snippet()?))));
        merge(&mut spec.data, table.get("data").map(Node::variables).unwrap_or_default());
        let args = table.list("args", |node| args::read(node, false)).unwrap_or_default();
        replace(&mut spec.args, args, |arg| &arg.name);
        replace(&mut spec.axes, table.map("axes", |node| self.axis(node)), |axis| &axis.name);
        replace(&mut spec.constants, table.map("constants", constant), |constant| &constant.name);
        let shared = table.map("structs", |node| Some(node.key));
        let structs = table.map("structs", |node| {
            let others: Vec<&str> =
                shared.iter().copied().filter(|other| *other != node.key).collect();
            structs::read(node, &spec.header, &others)
        });
        replace(&mut spec.structs, structs, |shared| &shared.name);
        let kernels = table.list("kernel", |node| kernel::read(self, node)).unwrap_or_default();
        replace(&mut spec.kernels, kernels, |kernel| &kernel.name);
        let rules = table.list("rule", |node| self.rule(node, spec)).unwrap_or_default();
        spec.rules.extend(rules);
    }

    /// The file that a value names.
    pub fn file(&self, node: Node<'_>) -> Option<Snippet> {
        let path = self.inputs.locate(&node.string()?, self.folder());
        node.accept(self.inputs.read(&path, Some(&node.place())))
    }

    pub fn feature(&self, table: &Table<'_>) -> Option<Named> {
        table.get("feature")?.named().filter(|_| !self.foreign)
    }

    pub fn host(&self, table: &Table<'_>) -> Option<HostMode> {
        table.get("host")?.choice(&[
            ("optimized", HostMode::Optimized),
            ("plain", HostMode::Plain),
            ("none", HostMode::None),
        ])
    }

    fn axis(&self, node: Node<'_>) -> Option<Axis> {
        let name = node.key_name();
        node.accept(name.check_rust("an axis"))?;
        let mut values: Vec<AxisValue> = Vec::new();
        let mut rust_names: HashSet<String> = HashSet::new();
        for item in node.items() {
            let table = item.is_table().then(|| item.table(VALUE_KEYS));
            let item = table.as_ref().map_or(Some(item), |table| table.require("value"))?;
            let word = item.word()?;
            let rust_name = camel_case(&word.text);
            if !rust_name.starts_with(|c: char| c.is_ascii_alphabetic())
                || !word.text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
            {
                return item.fail(format!(
                    "`{}` cannot be an axis value: use letters, digits, `_` and `-`",
                    word.text
                ));
            }
            // Values also name files, on systems that ignore letter case.
            if !rust_names.insert(rust_name.to_ascii_lowercase()) {
                return item
                    .fail(format!("duplicate value `{}` in the axis `{}`", word.text, name.text));
            }
            let (doc, feature) =
                table.map(|table| (table.doc(), self.feature(&table))).unwrap_or_default();
            values.push(AxisValue { name: word, value: item.json()?, doc, feature });
        }
        if values.is_empty() {
            return node.fail(format!("the axis `{}` has no values", name.text));
        }
        Some(Axis { name, values })
    }

    fn rule(&self, node: Node<'_>, spec: &Spec) -> Option<Rule> {
        let table = node.table(RULE_KEYS);
        table
            .one_of(&["exclude", "feature"])
            .or(table.get("host"))
            .or_else(|| table.missing("`exclude`, `feature` or `host`"))?;
        let kernels = table.list("kernels", Node::named);
        // A file without kernels is a part of others, which may add the kernels and axes that it names.
        let complete = !spec.kernels.is_empty();
        let known = || spec.kernels.iter().map(|kernel| &kernel.name.text);
        for name in kernels
            .iter()
            .flatten()
            .filter(|name| complete && !known().any(|known| *known == name.text))
        {
            node.document.note(name.unknown("kernel", known()));
        }
        let pattern =
            |key: &str| -> Pattern { table.map(key, |entry| condition(entry, spec, complete)) };
        Some(Rule {
            when: pattern("when"),
            unless: pattern("unless"),
            kernels,
            exclude: table.get("exclude").and_then(Node::string),
            feature: self.feature(&table),
            host: self.host(&table),
        })
    }
}

impl Named {
    /// The mistake that this is none of the `known` names of its kind.
    pub(crate) fn unknown<S: AsRef<str>>(
        &self,
        kind: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Diagnostic {
        self.place.error(format!("unknown {kind} `{}`{}", self.text, suggestion(&self.text, known)))
    }
}

/// One axis of a rule's `when` or `unless`, with its values.
fn condition(entry: Node<'_>, spec: &Spec, complete: bool) -> Option<(Named, Vec<Named>)> {
    let values: Vec<Named> = entry.items().into_iter().filter_map(Node::word).collect();
    match spec.axes.iter().find(|axis| axis.name.text == entry.key) {
        Some(axis) => {
            let known = || axis.values.iter().map(|value| &value.name.text);
            for value in values.iter().filter(|value| !known().any(|known| *known == value.text)) {
                entry.document.note(value.unknown(&format!("value of `{}`,", entry.key), known()));
            }
        }
        None if complete => entry
            .document
            .note(entry.key_name().unknown("axis", spec.axes.iter().map(|axis| &axis.name.text))),
        None => {}
    }
    Some((entry.key_name(), values))
}

fn constant(node: Node<'_>) -> Option<Constant> {
    let name = node.key_name();
    node.accept(name.check_everywhere("a constant"))?;
    if dialect::is_built_in_function(&name.text) {
        let problem = format!("`{}` cannot name a constant: it is a function of OpenCL", name.text);
        return node.accept(Err(name.place.error(problem)));
    }
    if !node.is_table() {
        return Some(Constant { name, ty: node.named()?, doc: None, example: None });
    }
    let table = node.table(CONSTANT_KEYS);
    let example = table.get("example").and_then(|example| match example.json()? {
        Value::Number(number) => Some(number.to_string()),
        _ => example.fail("`example` must be a number"),
    });
    Some(Constant { name, ty: table.require("type")?.named()?, doc: table.doc(), example })
}

/// Adds `own` to what was included, each in the place of an included item of its name.
fn replace<T>(all: &mut Vec<T>, own: Vec<T>, name: impl Fn(&T) -> &Named) {
    let mut included: Vec<Option<String>> =
        all.iter().map(|item| Some(name(item).text.clone())).collect();
    for item in own {
        match included.iter().position(|other| other.as_ref() == Some(&name(&item).text)) {
            Some(at) => (all[at], included[at]) = (item, None),
            None => all.push(item),
        }
    }
}

/// Merges tables key by key. Any other value replaces the included one.
fn merge(all: &mut Variables, own: Variables) {
    for (key, value) in own {
        match (all.get_mut(&key), value) {
            (Some(Value::Object(included)), Value::Object(own)) => merge(included, own),
            (_, value) => drop(all.insert(key, value)),
        }
    }
}
