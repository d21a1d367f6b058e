//! Everything that the dialect's page lists as unsupported stops the build, with the message that it gives.
#![cfg(feature = "codegen")]

use std::fmt::Write;
use std::fs;
use std::path::Path;

use kernelsmith::codegen::{Builder, Diagnostic};

/// The example and message of each row of the page's tables, and whether the message is the C++ compiler's.
fn rows() -> Vec<(String, &'static str, bool)> {
    let page = include_str!("../docs/dialect.md");
    let section =
        page.split("\n## ").find(|section| section.starts_with("What is not supported")).unwrap();
    let tables = section.split("| --- | --- | --- |").skip(1).zip([false, true]);
    let row = |line: &'static str, foreign| match line
        .trim_end_matches(" |")
        .split(" | ")
        .collect::<Vec<_>>()[..]
    {
        [_, example, message] => (example.replace("<br>", "\n").replace('`', ""), message, foreign),
        _ => panic!("`{line}` is no row of three cells"),
    };
    tables
        .flat_map(|(table, foreign)| {
            table
                .trim_start()
                .lines()
                .take_while(|line| !line.is_empty())
                .map(move |line| row(line, foreign))
        })
        .collect()
}

fn mistakes(specs: &Path) -> Vec<Diagnostic> {
    let out = tempfile::tempdir().unwrap();
    let checked = Builder::new(specs).backends("host").check(out.path());
    checked.error.map_or(Vec::new(), |error| error.diagnostics().to_vec())
}

fn in_file<'a>(mistakes: &'a [Diagnostic], name: &str) -> Vec<(usize, &'a str)> {
    let placed = mistakes.iter().filter_map(|it| Some((it.place.as_ref()?, it.message.as_str())));
    placed
        .filter(|(place, _)| place.file.ends_with(name))
        .map(|(place, message)| (place.line, message))
        .collect()
}

#[test]
fn each_listed_form_is_refused() {
    let (rows, specs) = (rows(), tempfile::tempdir().unwrap());
    assert!(rows.len() > 30);
    let mut spec = "[constants]\nnx = 'u32'\n".to_owned();
    // The last kernel shows that the frame around the examples is sound.
    for (index, example) in
        rows.iter().map(|row| row.0.as_str()).chain(["*p = v.x + nx;"]).enumerate()
    {
        let args = "{ name = 'p', type = 'i32', access = 'read-write' }, { name = 'given', type = 'i32x4' }";
        writeln!(
            spec,
            "[[kernel]]\nname = 'k{index}'\nrange = [1]\nargs = [{args}]\nfile = '{index}.cl'"
        )
        .unwrap();
        fs::write(
            specs.path().join(format!("{index}.cl")),
            format!("int4 v = given;\n{example}\n"),
        )
        .unwrap();
    }
    fs::write(specs.path().join("refused.toml"), spec).unwrap();
    let mistakes = mistakes(specs.path());
    let gcc = mistakes.iter().any(|it| it.message.contains("jump to label"));
    for (index, (example, expected, foreign)) in rows.iter().enumerate() {
        let found = in_file(&mistakes, &format!("{index}.cl"));
        let named =
            |&(_, message): &(usize, &str)| message.contains(expected) || (*foreign && !gcc);
        assert!(found.iter().any(named), "`{example}` gave {found:?}");
    }
    assert_eq!(in_file(&mistakes, &format!("{}.cl", rows.len())), []);
}

#[test]
fn a_wrapped_file_is_refused_at_the_line_at_fault() {
    const KERNEL: &str = "__kernel void k(__global int *p) {}";
    let cases = [
        (
            "#define HEAD __kernel void k(__global int *p)\nHEAD {}".to_owned(),
            "a macro must not make its signature",
        ),
        (
            "#define ARGS __global int *p\n__kernel void k(ARGS) {}".to_owned(),
            "cannot read this parameter",
        ),
        (
            format!("{KERNEL}\n__kernel void other(__global int *p) {{ k(p); }}"),
            "cannot be called too",
        ),
        (
            format!(
                "#define PAIR(a, b) ((a), (b))\nint2 f() {{ return (int2)PAIR(1, 2); }}\n{KERNEL}"
            ),
            "side by side",
        ),
        (
            format!(
                "#define DIR (abs(t), abs(t))\nuint2 f(int t) {{ return (uint2)DIR; }}\n{KERNEL}"
            ),
            "side by side",
        ),
        (
            format!(
                "{KERNEL}\nint g(int); int f(int a) {{ return g(a); }} int g(int a) {{ return f(a); }}"
            ),
            "calls itself",
        ),
        (format!("{KERNEL}\n__global int count;"), "must be `__constant`"),
        (format!("{KERNEL}\nvoid f() {{ __local int x; }}"), "outermost block of a kernel"),
        (
            format!("#define WIDE (nx > 4)\n#if WIDE\n#endif\n{KERNEL}"),
            "`nx` cannot stand in `#if`",
        ),
        (format!("{KERNEL}\n__constant uint twice = 2 * nx;"), "an initialiser at file scope"),
        (format!("{KERNEL}\nint f(int a) {{ return a ?: 1; }}"), "without its middle"),
        (
            format!("{KERNEL}\nvoid f(int a) {{ switch (a) {{ case 1 ... 2:; }} }}"),
            "a range of cases",
        ),
        (
            format!(
                "#define MAKE(T, values) (T)values\nvoid f(int2 v) {{ v = MAKE(int2, (1, 2)); }}\n{KERNEL}"
            ),
            "side by side",
        ),
    ];
    for (text, expected) in cases {
        let specs = tempfile::tempdir().unwrap();
        fs::write(specs.path().join("old.cl"), &text).unwrap();
        let spec = "[constants]\nnx = 'u32'\n[[kernel]]\nname = 'k'\nsource = 'old.cl'\nrange = [1]\n\
            args = [{ name = 'p', type = 'i32', access = 'read-write' }]";
        fs::write(specs.path().join("old.toml"), spec).unwrap();
        let mistakes = mistakes(specs.path());
        assert!(
            matches!(&mistakes[..], [only] if only.message.contains(expected)),
            "`{text}` gave {mistakes:#?}"
        );
        // A kernel that is missing has no line in the file.
        if !text.contains("HEAD") {
            assert_eq!(in_file(&mistakes, "old.cl")[0].0, 2, "{text}");
        }
    }
}
