//! The C++ side of the generator, run as a build script runs it, in a folder with awkward characters.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use rstest::rstest;
use tempfile::TempDir;

struct Project {
    dir: TempDir,
    compiler: &'static str,
}

impl Project {
    fn new(compiler: &'static str) -> Self {
        let dir = TempDir::with_prefix("my \"größe\" crate ").unwrap();
        fs::create_dir(dir.path().join("the specs")).unwrap();
        Self { dir, compiler }
    }

    /// Writes a spec whose body starts on line 10.
    fn write(&self, name: &str, host: &str, body: &str) {
        let spec = format!(
            "host = \"{host}\"\n[[kernel]]\nname = \"k\"\nrange = [\"n\"]\nargs = [\n\
             {{ name = \"m\", type = \"i32\" }}, {{ name = \"u\", type = \"u32\" }},\n\
             {{ name = \"x\", type = \"f32\", access = \"read\" }},\n\
             {{ name = \"y\", type = \"f32\", access = \"write\", len = \"n\" }}]\n\
             body = '''\n{body}\n'''\n"
        );
        fs::write(self.dir.path().join(format!("the specs/{name}.toml")), spec).unwrap();
    }

    /// What the generator prints: for Cargo, or as its error.
    fn run(&self, mode: &str, variables: &[(&str, &str)]) -> Result<String, String> {
        let mut command = Command::new(env!("GENERATOR"));
        command.args(["the specs", mode]).current_dir(&self.dir).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("CXX", self.compiler);
        if mode != "check" {
            command.env("OUT_DIR", self.dir.path()).env("CARGO_MANIFEST_DIR", self.dir.path());
            command.envs([
                ("TARGET", env!("TARGET")),
                ("HOST", env!("HOST")),
                ("CARGO_CFG_TARGET_ARCH", std::env::consts::ARCH),
                ("CARGO_PKG_NAME", "project"),
                ("OPT_LEVEL", "0"),
                ("DEBUG", "false"),
            ]);
        }
        let output = command.envs(variables.iter().copied()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    /// The objects, with the times at which they were made.
    fn objects(&self) -> BTreeMap<PathBuf, SystemTime> {
        let list =
            |dir: PathBuf| fs::read_dir(dir).into_iter().flatten().map(|e| e.unwrap().path());
        let files = list(self.dir.path().join("kernelsmith/host.d")).flat_map(list);
        let objects = files.filter(|path| path.extension().is_some_and(|it| it == "o"));
        objects.map(|path| (path.clone(), path.metadata().unwrap().modified().unwrap())).collect()
    }

    fn assembly(&self) -> String {
        let output = Command::new("objdump").arg("-dr").args(self.objects().keys()).output();
        String::from_utf8_lossy(&output.expect("objdump runs").stdout).into_owned()
    }
}

const CLANG: &str = match option_env!("CLANG") {
    Some(clang) => clang,
    None => "g++",
};

#[test]
fn an_edit_recompiles_only_its_own_spec() {
    let project = Project::new("g++");
    project.write("kept", "optimized", "y[0] = 1;");
    project.write("edited", "plain", "y[0] = 2;");
    project.write("gpu", "none", "y[0] = 3;");
    let printed = project.run("plain", &[]).unwrap();
    assert!(printed.contains("rustc-link-lib=static=project") && !printed.contains("c++\n"));
    assert!(printed.contains("rerun-if-env-changed=KERNELSMITH_CHECKED"));
    let before = project.objects();
    assert_eq!(before.len(), 3);

    project.write("edited", "plain", "y[0] = 4;");
    project.run("plain", &[]).unwrap();
    let after = project.objects();
    let new: Vec<_> = after.iter().filter(|(path, time)| before.get(*path) != Some(time)).collect();
    assert_eq!((after.len(), new.len()), (3, 1));
    assert!(new[0].0.to_string_lossy().contains("edited"));
}

#[rstest]
fn the_environment_turns_checks_on(#[values("g++", CLANG)] compiler: &'static str) {
    let project = Project::new(compiler);
    project.write("a", "plain", "y[0] = 1;");
    for (setting, checked) in [("1", true), ("0", false)] {
        project.run("plain", &[("KERNELSMITH_CHECKED", setting)]).unwrap();
        assert_eq!(project.assembly().contains("ks_asan_store4"), checked);
    }
}

#[rstest]
fn every_error_has_its_line(
    #[values("g++", CLANG)] compiler: &'static str,
    #[values("plain", "check")] mode: &str,
) {
    let project = Project::new(compiler);
    let tricky = [
        "#define TWICE(a) \\",
        "{{#if true}}",
        "  (2 * (a))",
        "{{/if}}",
        "/* a comment",
        "{{#if true}}",
        "   over a gap */",
        "{{/if}}",
        "#if 0",
        "{{#if true}}",
        "y[0] = 1;",
        "{{/if}}",
        "#endif",
        "y[0] = TWICE(first);",
        "{{#each (range 2)}}",
        "y[1] = second;",
        "{{/each}}",
        "float row[m];",
        "y[2] = as_float((double)m);",
    ];
    project.write("a", "none", &tricky.join("\n"));
    let no_return = "y[0] = f(m);\n'''\nfunctions = '''\nint f(int a) { if (a) return 1; }";
    project.write("b", "optimized", no_return);
    let errors = project.run(mode, &[]).unwrap_err();
    let expected = [
        ("a.toml:23: ", "first"),
        ("a.toml:25: ", "second"),
        ("a.toml:27: ", "the size of an array must be known at build time"),
        ("a.toml:28: ", "same size"),
        ("b.toml:13: ", "non-void function"),
    ];
    for (place, cause) in expected {
        let found = errors.lines().any(|line| line.contains(place) && line.contains(cause));
        assert!(found, "no `{place}{cause}` in:\n{errors}");
    }
    assert_eq!(errors.matches(".toml:").count(), expected.len(), "{errors}");
    assert!(errors.contains("in a::k") && errors.contains("in b::k"), "{errors}");
}

#[rstest]
fn private_memory_that_would_overflow_a_stack_is_refused(
    #[values("g++", CLANG)] compiler: &'static str,
) {
    let project = Project::new(compiler);
    project.write("a", "plain", "float big[200000];\nbig[m] = 1;\ny[0] = big[u];");
    let errors = project.run("plain", &[]).unwrap_err();
    assert!(errors.contains("too much private memory") && errors.contains("in a::k"), "{errors}");
}

#[rstest]
fn a_missing_compiler_is_explained(#[values("plain", "check")] mode: &str) {
    let project = Project::new("no-such-compiler");
    project.write("a", "plain", "y[0] = 1;");
    let error = project.run(mode, &[]).unwrap_err();
    assert!(error.contains("`no-such-compiler`") && error.contains("CXX"), "{error}");
}

#[cfg(target_arch = "x86_64")]
#[rstest]
#[case::guard("const size_t i = get_global_id(0);\nif (i < n) y[i] = 3 * x[i];", "vmulps")]
#[case::early_return("int i = get_global_id(0);\nif (i >= m) return;\ny[i] = 3 * x[i];", "vmulps")]
#[case::unsigned("uint i = get_global_id(0);\nif (i < u) y[i] = sqrt(x[i]);", "vsqrtps")]
#[case::mixed("int i = get_global_id(0);\nif (i < n) y[i] = x[i] > 0 ? x[i] / 3 : 0;", "vdivps")]
#[case::rows(
    "size_t i = get_global_id(0), j = get_global_id(1);\nif (i < u && j < n) y[j * u + i] = 3 * x[i];",
    "vmulps"
)]
#[case::rows_with_return(
    "size_t i = get_global_id(0), j = get_global_id(1);\nif (i >= u || j >= n) return;\ny[j * u + i] = 3 * x[i];",
    "vmulps"
)]
#[case::strided("for_each(i, n) y[i] = fma(x[i], x[i], y[i]);", "vfmadd")]
fn usual_loops_are_vectorised_without_masks(#[case] body: &str, #[case] instruction: &str) {
    let project = Project::new("g++");
    project.write("a", "optimized", body);
    project.run("plain", &[]).unwrap();
    let assembly = project.assembly();
    let wide = assembly.lines().any(|line| line.contains(instruction) && line.contains("%ymm"));
    assert!(wide && !assembly.contains("maskmov"), "{assembly}");
}
