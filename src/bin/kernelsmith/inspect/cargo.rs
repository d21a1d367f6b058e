//! Asks Cargo which package this folder belongs to, and where it builds.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;

use crate::report::Failure;

/// A part of what `cargo metadata` prints.
#[derive(Deserialize)]
pub struct Workspace {
    packages: Vec<Package>,
    target_directory: PathBuf,
    /// Where newer versions of Cargo keep intermediate files.
    build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    manifest_path: PathBuf,
}

impl Workspace {
    /// The workspace of the current folder. It needs neither the network nor a lock file.
    pub fn here() -> Result<Self, Failure> {
        let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["metadata", "--no-deps", "--offline", "--format-version=1", "--color=never"])
            .output()
            .map_err(|error| {
                format!("cannot run `cargo`, which knows where builds lie: {error}")
            })?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let said = said.trim().trim_start_matches("error: ");
            return Err(
                format!("`inspect` works in a crate's folder, but Cargo says: {said}").into()
            );
        }
        Ok(serde_json::from_slice(&output.stdout)
            .map_err(|error| format!("cannot read the output of `cargo metadata`: {error}"))?)
    }

    /// The folder below which build scripts write.
    pub fn build_directory(&self) -> &PathBuf {
        self.build_directory.as_ref().unwrap_or(&self.target_directory)
    }

    /// The member called `name`; without one, the innermost around this folder, or else all.
    pub fn packages(&self, name: Option<&str>) -> Result<Vec<&Package>, Failure> {
        if let Some(name) = name {
            let named = self.packages.iter().find(|package| package.name == name);
            return named.map(|package| vec![package]).ok_or_else(|| {
                let all: Vec<&str> = self.packages.iter().map(|package| &*package.name).collect();
                format!("the workspace has no package `{name}`, only {}", all.join(", ")).into()
            });
        }
        let innermost = env::current_dir()?.ancestors().find_map(|folder| {
            let manifest = folder.join("Cargo.toml");
            self.packages.iter().find(|package| package.manifest_path == manifest)
        });
        Ok(innermost.map_or_else(|| self.packages.iter().collect(), |package| vec![package]))
    }
}
