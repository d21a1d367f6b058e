//! `kernelsmith schema`, held against the reader and the repository's specs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rstest::rstest;
use serde_json::Value;

use crate::support::{folder_with, run, spec};

static SCHEMA: LazyLock<Value> = LazyLock::new(|| run(Path::new("."), "schema --json").json());

/// Each spec has an unknown key or choice, to which the reader answers with its own list.
#[rstest]
#[case("/properties", "zzz = 1")]
#[case("/definitions/kernel/properties", "[[kernel]]\nzzz = 1")]
#[case("/definitions/arg/properties", "args = [{ zzz = 1 }]")]
#[case("/definitions/rule/properties", "[[rule]]\nzzz = 1")]
#[case("/definitions/value/properties", "axes.a = [{ zzz = 1 }]")]
#[case("/definitions/constant/properties", "constants.a.zzz = 1")]
#[case("/definitions/struct/properties", "structs.a.zzz = 1")]
#[case("/definitions/host/enum", "host = 'zzz'")]
#[case(
    "/definitions/arg/properties/access/enum",
    "args = [{ name = 'a', type = 'u8', access = 'zzz' }]"
)]
fn has_the_keys_that_the_reader_has(#[case] pointer: &str, #[case] text: &str) {
    let ran = run(folder_with(&[("a.toml", text)]).path(), "check --opencl none");
    let lists = ["the keys here are ", "must be one of "];
    let (_, rest) = lists.iter().find_map(|start| ran.stderr.split_once(start)).expect(&ran.stderr);
    let known: BTreeSet<&str> = rest.lines().next().unwrap().split(", ").collect();
    let described: BTreeSet<&str> = match SCHEMA.pointer(pointer).unwrap() {
        Value::Object(properties) => properties.keys().map(String::as_str).collect(),
        choices => choices.as_array().unwrap().iter().filter_map(Value::as_str).collect(),
    };
    assert_eq!(described, known, "spec.schema.json (left) differs from the reader (right)");
}

#[test]
fn accepts_every_spec_in_the_repository() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pending: Vec<PathBuf> = ["kernel-specs", "examples", "benches", "src/bin", "tests"]
        .map(|name| root.join(name))
        .into();
    let mut count = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() && !path.ends_with("target") {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "toml")
            && path.iter().any(|part| part == "kernel-specs" || part == "new")
        {
            let value = toml::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
            assert!(admits(&SCHEMA, &value), "the schema refuses {}", path.display());
            count += 1;
        }
    }
    assert!(count >= 5, "only {count} specs were found");
}

#[rstest]
#[case("range", "rnage")]
#[case("\"write\"", "\"wrote\"")]
#[case("name = \"fill\"", "")]
#[case("name = \"fill\"", "name = 1")]
#[case("body", "file = 'fill.cl'\nbody")]
fn refuses_a_wrong_spec(#[case] right: &str, #[case] wrong: &str) {
    let valid = |text: &str| admits(&SCHEMA, &toml::from_str(text).unwrap());
    assert!(valid(&spec("fill", "")) && !valid(&spec("fill", "").replace(right, wrong)));
}

/// Validates by the few keywords of draft 7 that the schema uses, and panics at any other.
fn admits(schema: &Value, value: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return schema == true };
    let entries = || value.as_object().into_iter().flatten();
    keywords.iter().all(|(keyword, rule)| {
        let mut list = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice).iter();
        match keyword.as_str() {
            "$schema" | "title" | "description" | "definitions" => true,
            "$ref" => admits(SCHEMA.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
            "allOf" => list.all(|schema| admits(schema, value)),
            "anyOf" => list.any(|schema| admits(schema, value)),
            "oneOf" => list.filter(|schema| admits(schema, value)).count() == 1,
            "enum" => list.any(|choice| choice == value),
            "type" => list.any(|name| has_type(value, name.as_str().unwrap())),
            "items" => value.as_array().into_iter().flatten().all(|item| admits(rule, item)),
            "required" => list.all(|key| value.get(key.as_str().unwrap()).is_some()),
            "properties" => {
                entries().all(|(key, item)| rule.get(key).is_none_or(|rule| admits(rule, item)))
            }
            "additionalProperties" => entries()
                .all(|(key, item)| schema["properties"].get(key).is_some() || admits(rule, item)),
            other => panic!("unknown keyword `{other}`"),
        }
    })
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && number.is_i64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}
