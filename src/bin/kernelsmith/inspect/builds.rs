//! Finds a package's latest build in the target directory.

use std::cmp::Reverse;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use super::Search;
use super::cargo::{Package, Workspace};
use super::manifest::Manifest;
use crate::report::Failure;

/// The generator's output, below the folder of a build script's run.
const OUTPUT: &str = "out/kernelsmith";

/// What one run of a package's build script left.
pub struct Build {
    pub package: String,
    /// The profile's folder in the target directory, such as `debug`.
    pub profile: PathBuf,
    /// The folder of the generated files.
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl Build {
    /// A file that the manifest names.
    pub fn read(&self, name: &str) -> Result<String, Failure> {
        let path = self.folder.join(name);
        fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()).into())
    }
}

/// The latest build of each package that is meant, and at least one.
pub fn latest(search: &Search) -> Result<Vec<Build>, Failure> {
    let workspace = Workspace::here()?;
    let root = path::absolute(search.target_dir.as_ref().unwrap_or(workspace.build_directory()))?;
    let wanted = search.profile.as_deref().map(|profile| match profile {
        "dev" | "test" => "debug",
        "bench" => "release",
        other => other,
    });
    // A profile's folder lies in the root, or in that of a target triple.
    let profiles: Vec<PathBuf> = children(&root)
        .flat_map(|child| children(&child).chain([child]))
        .filter(|folder| wanted.is_none_or(|name| folder.ends_with(name)))
        .filter(|folder| folder.join("build").is_dir())
        .collect();
    let packages = workspace.packages(search.package.as_deref())?;
    let builds = packages.iter().filter_map(|package| of(package, &root, &profiles).transpose());
    let builds = builds.collect::<Result<Vec<Build>, Failure>>()?;
    if builds.is_empty() {
        let whose = match packages[..] {
            [package] => format!("`{}` {}", package.name, package.version),
            _ => "this workspace".to_owned(),
        };
        let profile = search.profile.as_ref().map(|name| format!(" --profile {name}"));
        return Err(format!(
            "{} holds no kernels of {whose}: run `cargo build{}` first, with a build script that \
             calls `kernelsmith::codegen::generate`",
            root.display(),
            profile.unwrap_or_default()
        )
        .into());
    }
    Ok(builds)
}

fn of(package: &Package, root: &Path, profiles: &[PathBuf]) -> Result<Option<Build>, Failure> {
    let mut found: Vec<(&PathBuf, PathBuf)> = profiles
        .iter()
        .flat_map(|profile| runs(profile, &package.name).map(move |run| (profile, run)))
        .collect();
    found.sort_by_cached_key(|(profile, run)| Reverse(last_used(profile, run)));
    let identifier = kernelsmith::codegen::package_identifier(&package.name, &package.version);
    let mut fallback: Option<Build> = None;
    for (profile, run) in found {
        let folder = run.join(OUTPUT);
        let manifest = read_manifest(&folder.join("manifest.json"))?;
        // A dependency may be another version of the same package.
        if manifest.package != identifier {
            continue;
        }
        let profile = profile.strip_prefix(root).unwrap_or(profile).to_owned();
        let build = Build { package: package.name.clone(), profile, folder, manifest };
        // The copy that serves as a build dependency has no back end.
        if !build.manifest.backends.is_empty() {
            return Ok(Some(build));
        }
        fallback.get_or_insert(build);
    }
    Ok(fallback)
}

/// The folders in which the package's build script ran the generator: `build/NAME-HASH`, or in
/// Cargo's newer layout `build/NAME/HASH`.
fn runs(profile: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    let build = profile.join("build");
    let own = move |run: &PathBuf| {
        let parts = run.file_name().and_then(|folder| folder.to_str()?.rsplit_once('-'));
        parts.is_some_and(|(package, _)| package == name)
    };
    let all = children(&build).filter(own).chain(children(&build.join(name)));
    all.filter(|run| run.join(OUTPUT).join("manifest.json").is_file())
}

/// When a build last used this run. The generator leaves unchanged files alone, so Cargo's own files
/// tell: its stamp of the run, and the `.d` files, which it rewrites on going back to earlier features.
fn last_used(profile: &Path, run: &Path) -> Option<SystemTime> {
    let hash = run.file_name()?.to_str()?;
    let users = children(profile).filter(|file| {
        file.extension().is_some_and(|extension| extension == "d")
            && fs::read_to_string(file).is_ok_and(|text| text.contains(hash))
    });
    let stamps =
        users.chain([run.join("invoked.timestamp"), run.join(OUTPUT).join("manifest.json")]);
    stamps.filter_map(|file| file.metadata().ok()?.modified().ok()).max()
}

fn read_manifest(path: &Path) -> Result<Manifest, String> {
    let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    serde_json::from_slice(&bytes).map_err(|error| {
        format!("{} is damaged, or from another version of kernelsmith: {error}", path.display())
    })
}

/// The entries of a folder; none if it cannot be read.
fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
