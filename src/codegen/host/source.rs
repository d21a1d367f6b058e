//! Assembles a variant's C++ translation unit, whose lines point into the spec.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use super::super::Place;
use super::super::dialect::{Header, header};
use super::super::spec::HostMode;
use super::super::text::Scanner;
use super::compiler::Pass;
use super::{Unit, counter, sites};

static CORE: Header = header!("host.h");
static TURNS: Header = header!("host_turns.h");
static RUN: Header = header!("host_run.h");
static CHECK: Header = header!("host_check.h");
static EXPORT: Header = header!("host_export.h");

/// A translation unit.
pub(super) struct Source {
    pub text: String,
    /// The headers that it includes.
    pub headers: Vec<&'static Header>,
    /// The spec's files, by their names in the text.
    pub files: HashMap<String, Arc<Path>>,
    /// The name of the `HostKernel`.
    pub symbol: String,
}

impl Source {
    /// The text for one pass. Files below `root` get relative names.
    pub fn new(unit: &Unit<'_>, pass: Pass, root: Option<&Path>) -> Self {
        let rendering = &unit.translation.hip;
        let mut headers = Vec::new();
        for &header in &rendering.headers {
            match header.name {
                "gpu.h" if pass == Pass::Checked => headers.extend([&CORE, &TURNS, &RUN, &CHECK]),
                "gpu.h" => headers.extend([&CORE, &TURNS, &RUN]),
                _ => headers.push(header),
            }
        }
        let symbol = unit.symbol.to_owned();
        let mut source = Self { text: String::new(), headers, files: HashMap::new(), symbol };
        source.define_switches(unit, pass);
        source.text.push_str("namespace {\n");
        for header in &source.headers {
            let _ = writeln!(source.text, "#include \"{}\"", header.name);
        }
        source.append_text(&rendering.text, unit.places, root);
        let _ = writeln!(source.text, "\n#include \"{}\"", EXPORT.name);
        source.headers.push(&EXPORT);
        source
    }

    fn define_switches(&mut self, unit: &Unit<'_>, pass: Pass) {
        let translation = unit.translation;
        let names_ids = |text: &str| text.contains("get_local_id") || text.contains("get_group_id");
        // A debugger may ask for the ids of checked code.
        let group_ids = pass == Pass::Checked
            || names_ids(&translation.hip.text)
            || translation.hip.headers.iter().any(|h| h.name != "gpu.h" && names_ids(h.text));
        let switches = [
            ("KS_HOST", true),
            ("KS_BARRIERS", translation.barriers),
            ("KS_ATOMICS", translation.atomics),
            ("KS_GROUP_IDS", group_ids),
            ("KS_VECTORIZED", pass == Pass::Vectorized),
            ("KS_CHECKED", pass == Pass::Checked),
        ];
        let site_table = sites::table(self);
        let mut define = |name: &str, value: &dyn std::fmt::Display| {
            let _ = writeln!(self.text, "#define {name} {value}");
        };
        for (name, on) in switches {
            define(name, &u8::from(on));
        }
        let constants = unit.constants.iter().enumerate();
        let constants: String = constants.map(|(i, name)| format!("KS_SET({i}, {name})")).collect();
        define("KS_CONSTANTS", &constants);
        define("KS_ENTRY", &unit.entry);
        define("KS_SYMBOL", &if unit.symbol.is_empty() { "ks_symbol" } else { unit.symbol });
        if pass == Pass::Vectorized {
            define("KS_COUNTER", &counter::guard_type(&translation.hip.text));
        }
        if pass == Pass::Checked {
            let names: Vec<_> = translation.parameters.iter().map(|p| p.name.as_str()).collect();
            define("KS_PARAM_NAMES", &format_args!("\"{}\"", names.join(",")));
            define("KS_SITES", &site_table);
        } else if matches!(unit.mode, HostMode::Optimized) {
            define("KS_VECTOR_SYMBOL", &format_args!("{}_vectorized", unit.symbol));
        }
    }

    /// Appends the text, with a `#line` wherever the compiler would lose count and can read one.
    fn append_text(&mut self, text: &str, places: &[Place], root: Option<&Path>) {
        // The place that the compiler would give to the next line.
        let mut counted: Option<Place> = None;
        let mut scanner = Scanner::default();
        for (index, line) in text.lines().enumerate() {
            let between = scanner.between_lines();
            if let Some(place) =
                places.get(index).filter(|&p| between && counted.as_ref() != Some(p))
            {
                let name = file_name(&place.file, root);
                let quoted = name.replace('\\', "\\\\").replace('"', "\\\"");
                let _ = writeln!(self.text, "#line {} \"{quoted}\"", place.line.max(1));
                self.files.entry(name).or_insert_with(|| place.file.clone());
                counted = Some(place.clone());
            }
            self.text.push_str(line);
            self.text.push('\n');
            scanner.pass(line);
            // The compiler may have skipped the directives of the group that ends here.
            counted = counted.filter(|_| !ends_group(line));
            if let Some(place) = &mut counted {
                place.line += 1;
            }
        }
    }
}

fn file_name(file: &Path, root: Option<&Path>) -> String {
    let path = match root {
        Some(root) => file.strip_prefix(root).unwrap_or(file).to_owned(),
        None => std::path::absolute(file).unwrap_or_else(|_| file.to_owned()),
    };
    path.to_string_lossy().replace(['\n', '\r'], " ")
}

fn ends_group(line: &str) -> bool {
    let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
    directive.is_some_and(|word| word.starts_with("el") || word.starts_with("endif"))
}
