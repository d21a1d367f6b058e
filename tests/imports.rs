//! Imports point one way, in Rust and among the specs.

use std::fs;
use std::path::{Path, PathBuf};

/// What each folder of `src` may name besides itself. The files at the top of `src` are open to all, and
/// may name none of these.
const LAYERS: [(&str, &str); 10] = [
    ("codegen", ""),
    ("device", ""),
    ("testing", "device"),
    ("ranks", "device"),
    ("vector", "device kernels"),
    ("sparse", "device kernels ranks vector"),
    ("krylov", "device kernels ranks vector sparse"),
    ("amg", "device kernels ranks vector sparse krylov"),
    ("lbm", "device kernels ranks vector"),
    ("flow", "device kernels ranks vector lbm"),
];

/// The files below `folder`, each with its text up to its unit tests and without comment lines.
fn files(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code = Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//")));
        vec![(path, code.join("\n"))]
    };
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { read(path) }).collect()
}

/// The names that may be modules in what follows `start`: the first, or all that start an item of a list.
fn named<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    let word =
        |rest: &'a str| rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    text.split(start).skip(1).flat_map(move |rest| {
        let list = rest.strip_prefix('{').and_then(|list| list.split(';').next());
        list.map_or(vec![rest], |list| list.split(',').collect()).into_iter().filter_map(word)
    })
}

#[test]
fn each_layer_names_only_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let is_layer = |name: &str| name == "kernels" || LAYERS.iter().any(|(layer, _)| *layer == name);
    let mut seen = 0;
    for (layer, below) in LAYERS {
        let rust = (root.join("src").join(layer), &["crate::", "crate::kernels::"][..]);
        let specs = (root.join("kernel-specs").join(layer), &["kernelsmith/", "../"][..]);
        for (folder, starts) in [rust, specs] {
            for (path, text) in files(&folder) {
                // A partial may also be named from the top folder. Without a slash, it is a neighbour.
                let text = LAYERS.iter().fold(text, |text, (family, _)| {
                    text.replace(&format!("> {family}/"), &format!("kernelsmith/{family}/"))
                });
                let is_driver = |name: &str| matches!(name, "Hip" | "OpenCl");
                let driver = named(&text, "BackendKind::").find(|name| is_driver(name));
                assert!(
                    matches!(layer, "device" | "testing") || driver.is_none(),
                    "{} names a driver",
                    path.display()
                );
                for name in starts
                    .iter()
                    .flat_map(|start| named(&text, start))
                    .filter(|name| is_layer(name))
                {
                    let allowed = name == layer || below.split(' ').any(|lower| lower == name);
                    assert!(
                        allowed,
                        "{} uses `{name}`, which is not below `{layer}`",
                        path.display()
                    );
                    seen += 1;
                }
            }
        }
    }
    assert!(seen > 100, "only {seen} imports were found");
    for (path, text) in files(&root.join("src")) {
        let top =
            path.strip_prefix(root.join("src")).unwrap().iter().next().unwrap().to_str().unwrap();
        assert!(
            top == "bin" || top.ends_with(".rs") || is_layer(top),
            "`{top}` is missing from LAYERS"
        );
        let upward = named(&text, "crate::").find(|name| top.ends_with(".rs") && is_layer(name));
        assert_eq!(upward, None, "in {}", path.display());
    }
}
