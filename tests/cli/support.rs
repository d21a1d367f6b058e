//! Running the command, and making files for it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// What a run of the command printed.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The command, to be run in `folder` with the space-separated `args`.
pub fn kernelsmith(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernelsmith"));
    command.current_dir(folder).args(args.split_whitespace());
    for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
        command.env_remove(name);
    }
    command
}

/// Runs [`kernelsmith`] as it is.
pub fn run(folder: &Path, args: &str) -> Ran {
    Ran::from(&mut kernelsmith(folder, args))
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    /// Standard output, of a run that must have succeeded.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        &self.stdout
    }

    /// The same as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).expect("one JSON object")
    }

    /// Asserts exit status 2, with `cause` on standard error.
    #[track_caller]
    pub fn refused(&self, cause: &str) {
        assert_eq!(self.status, Some(2), "{self:?}");
        assert_contains(&self.stderr, &[cause]);
    }
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// A temporary folder, with a space in its name, that holds these paths and texts.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("cli test").tempdir().unwrap();
    files.iter().for_each(|(name, text)| write(&folder.path().join(name), text));
    folder
}

pub fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A spec of one kernel that writes to `y`. Its body starts on line 6.
pub fn spec(name: &str, body: &str) -> String {
    let args = r#"[{ name = "y", type = "f32", access = "write", len = "n" }]"#;
    format!(
        "[[kernel]]\nname = \"{name}\"\nargs = {args}\nrange = [\"n\"]\nbody = '''\n{body}\n'''\n"
    )
}
