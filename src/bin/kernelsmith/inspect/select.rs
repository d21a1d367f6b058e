//! Picks the kernels and variants that the command line names.

use super::builds::Build;
use super::manifest::{Kernel, Variant};
use crate::report::Failure;

/// The most choices that a message lists.
const LISTED: usize = 20;

/// A kernel, with those of its variants that were asked for.
pub struct Chosen<'a> {
    pub build: &'a Build,
    pub kernel: &'a Kernel,
    pub variants: Vec<&'a Variant>,
}

/// The kernels that `name` means and that have variants with all of `values`.
pub fn choose<'a>(
    builds: &'a [Build],
    name: Option<&str>,
    values: &[String],
) -> Result<Vec<Chosen<'a>>, Failure> {
    let all = builds
        .iter()
        .flat_map(|build| build.manifest.kernels.iter().map(move |kernel| (build, kernel)));
    let mut named: Vec<(&Build, &Kernel)> = all.clone().collect();
    if let Some(name) = name {
        // The closest kind of match wins: the whole path, its end, or a module on it.
        let patterns = [format!("^::{name}::$"), format!("::{name}::$"), format!("::{name}::")];
        let matching = |pattern: &String| -> Vec<_> {
            let fits = |kernel: &Kernel| format!("^::{}::$", kernel.path).contains(pattern);
            all.clone().filter(|(_, kernel)| fits(kernel)).collect()
        };
        named = patterns.iter().map(matching).find(|found| !found.is_empty()).ok_or_else(|| {
            let mut near: Vec<&Kernel> = all.clone().map(|(_, kernel)| kernel).collect();
            let own = name.rsplit("::").next().unwrap_or(name);
            near.sort_by_key(|kernel| strsim::damerau_levenshtein(own, kernel.split().1));
            let known = choices(near.iter().map(|kernel| kernel.path.clone()));
            format!("the build has no kernel `{name}`; it has{known}")
        })?;
    }
    let narrow = |&(build, kernel): &(&'a Build, &'a Kernel)| {
        let fits = |variant: &&Variant| values.iter().all(|wanted| has(variant, wanted));
        let variants: Vec<&Variant> = kernel.variants.iter().filter(fits).collect();
        (values.is_empty() || !variants.is_empty()).then_some(Chosen { build, kernel, variants })
    };
    let chosen: Vec<Chosen<'a>> = named.iter().filter_map(narrow).collect();
    if chosen.is_empty() && !values.is_empty() {
        let known = choices(named.iter().flat_map(|(_, kernel)| {
            kernel.variants.iter().map(|variant| format!("{} {}", kernel.path, variant.label()))
        }));
        return Err(format!("no variant has {}; the build has{known}", values.join(",")).into());
    }
    Ok(chosen)
}

/// Whether a variant has `axis=value`, or `value` on any axis.
fn has(variant: &Variant, wanted: &str) -> bool {
    variant.values.iter().any(|(axis, value)| match wanted.split_once('=') {
        Some((name, wanted)) => axis == name.trim() && value == wanted.trim(),
        None => value == wanted.trim(),
    })
}

/// The only kernel, or a message that lists those to choose from.
pub fn one_kernel<'a, 'b>(chosen: &'a [Chosen<'b>]) -> Result<&'a Chosen<'b>, String> {
    match chosen {
        [one] => Ok(one),
        _ => {
            let named = |one: &Chosen<'_>| format!("{} -p {}", one.kernel.path, one.build.package);
            Err(format!(
                "`--print` needs one kernel; choose from{}",
                choices(chosen.iter().map(named))
            ))
        }
    }
}

impl Chosen<'_> {
    /// The only variant, or a message that lists those to choose from.
    pub fn one_variant(&self) -> Result<&Variant, String> {
        match self.variants[..] {
            [one] => Ok(one),
            _ => {
                let options = self.variants.iter().map(|one| format!("--variant {}", one.label()));
                Err(format!("`--print` needs one variant; choose from{}", choices(options)))
            }
        }
    }
}

/// The end of a sentence, with the first few choices on lines of their own.
fn choices(mut all: impl Iterator<Item = String>) -> String {
    let first: String = all.by_ref().take(LISTED).map(|choice| format!("\n  {choice}")).collect();
    match all.count() {
        _ if first.is_empty() => " none".to_owned(),
        0 => format!(":{first}"),
        more => format!(":{first}\n  and {more} more"),
    }
}
