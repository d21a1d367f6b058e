//! The generator's options, and a run of it from start to end.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use handlebars::HelperDef;

use super::bindings::{self, Target, package_identifier};
use super::features::Features;
use super::files::{self, Inputs};
use super::render::{self, Rendered};
use super::spec::{self, Spec};
use super::template::Custom;
use super::{Diagnostic, Error, Place, host, output};

/// The folder of the CPU's object files in the output. No module can have this name.
const OBJECTS: &str = "host.d";

/// The generator, for more than [`generate`](super::generate) offers.
///
/// ```no_run
/// use kernelsmith::codegen::{Builder, handlebars::handlebars_helper};
///
/// handlebars_helper!(square: |x: i64| x * x);
/// Builder::new("kernel-specs").helper("square", square).generate()?;
/// # Ok::<(), kernelsmith::codegen::Error>(())
/// ```
#[derive(Clone)]
pub struct Builder {
    specs: PathBuf,
    library: Option<PathBuf>,
    helpers: Vec<(String, Custom)>,
    backends: String,
    checked: bool,
}

/// What [`Builder::check`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The number of kernels.
    pub kernels: usize,
    /// The variants that rendered.
    pub variants: Vec<CheckedVariant>,
    /// Every mistake, or `None`.
    pub error: Option<Error>,
}

/// One variant's text, for a device's compiler to check as well.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckedVariant {
    /// Its name, such as `blas::axpy (real = f32)`.
    pub label: String,
    /// The kernel function's name in the text.
    pub entry: String,
    /// The `#define` lines that give its constants their `example` values, or 1.
    pub preamble: String,
    /// The headers that go before the OpenCL text.
    pub headers: Vec<&'static str>,
    /// The OpenCL text.
    pub opencl: String,
    /// Where each of its lines comes from.
    pub places: Vec<Place>,
}

impl Builder {
    /// A generator for the specs below `specs`.
    pub fn new(specs: impl AsRef<Path>) -> Self {
        Self {
            specs: specs.as_ref().to_owned(),
            library: env::var_os("DEP_KERNELSMITH_SPECS").map(PathBuf::from),
            helpers: Vec::new(),
            backends: env::var("DEP_KERNELSMITH_BACKENDS").unwrap_or_default(),
            checked: false,
        }
    }

    /// Adds a Handlebars helper. An unknown variable among its values is an error.
    #[must_use]
    pub fn helper(mut self, name: &str, helper: impl HelperDef + Send + Sync + 'static) -> Self {
        self.helpers.push((name.to_owned(), Custom(Arc::new(helper))));
        self
    }

    /// Builds the CPU code with checks of every access and barrier, as `KERNELSMITH_CHECKED=1` does.
    #[must_use]
    pub fn checked(self, checked: bool) -> Self {
        Self { checked, ..self }
    }

    /// Names the folder that `kernelsmith/...` means. In a build script, Cargo's default is right.
    #[must_use]
    pub fn library(self, folder: impl AsRef<Path>) -> Self {
        Self { library: Some(folder.as_ref().to_owned()), ..self }
    }

    /// Names the back ends to embed, such as `"host,hip"`. The default is those of the `kernelsmith`
    /// dependency.
    #[must_use]
    pub fn backends(self, backends: &str) -> Self {
        Self { backends: backends.to_owned(), ..self }
    }

    /// Renders the specs into `OUT_DIR`, and compiles the CPU code. Call it once, from a build script.
    pub fn generate(&self) -> Result<(), Error> {
        let out = env::var_os("OUT_DIR").ok_or_else(|| {
            Diagnostic::new("OUT_DIR is not set: call `generate` from a build script")
        })?;
        let out = Path::new(&out).join("kernelsmith");
        if self.backends.is_empty() {
            let advice =
                "add kernelsmith to [dependencies] too, with the feature `host`, `opencl` or `hip`";
            println!("cargo:warning=no back end is enabled, so no kernel can run: {advice}");
        }
        let [name, version] =
            ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|key| env::var(key).unwrap_or_default());
        let on = |backend: &str| self.backends.split(',').any(|name| name == backend);
        let package = package_identifier(&name, &version);
        let target = Target { package, host: on("host"), opencl: on("opencl"), hip: on("hip") };
        let inputs = self.inputs();
        let outcome = self.run(&inputs, &Features::from_cargo(), |specs, kernels, mistakes| {
            Error::check(mistakes)?;
            files::write_all(
                &out,
                &output::files(specs, kernels, &inputs, &target),
                &out.join(OBJECTS),
            )?;
            match target.host {
                true => self.with_units(kernels, &target, |units| {
                    host::build(units, &out.join(OBJECTS), &target.package)
                }),
                false => Ok(()),
            }
        });
        let outside = inputs
            .paths()
            .into_iter()
            .filter(|path| !path.starts_with(&self.specs) || path.iter().any(|part| part == ".."));
        for path in [self.specs.clone()].into_iter().chain(outside) {
            println!("cargo:rerun-if-changed={}", path.display());
        }
        outcome
    }

    /// Renders the specs without Cargo and with every feature on, into `out`, which it takes for its
    /// own. If the back ends include `host`, the C++ compiler checks each variant.
    #[doc(hidden)]
    pub fn check(&self, out: &Path) -> Checked {
        let inputs = self.inputs();
        let target = Target { package: "check".to_owned(), host: true, opencl: true, hip: true };
        self.run(&inputs, &Features::default(), |specs, kernels, mut mistakes| {
            mistakes.extend(
                files::write_all(
                    out,
                    &output::files(specs, kernels, &inputs, &target),
                    &out.join(OBJECTS),
                )
                .err(),
            );
            if self.backends.split(',').any(|name| name == "host") {
                let found = self
                    .with_units(kernels, &target, |units| host::check(units, &out.join(OBJECTS)));
                mistakes.extend(found.err().iter().flat_map(Error::diagnostics).cloned());
            }
            let variants = kernels.iter().flat_map(|kernel| {
                kernel.programs.iter().map(|program| CheckedVariant {
                    label: program.label.clone(),
                    entry: program.translation.entry.clone(),
                    preamble: kernel.example_preamble(),
                    headers: program
                        .translation
                        .opencl
                        .headers
                        .iter()
                        .map(|header| header.text)
                        .collect(),
                    opencl: program.translation.opencl.text.clone(),
                    places: program.places.clone(),
                })
            });
            Checked {
                kernels: kernels.len(),
                variants: variants.collect(),
                error: Error::check(mistakes).err(),
            }
        })
    }

    fn inputs(&self) -> Inputs {
        Inputs::new(self.specs.clone(), self.library.clone())
    }

    /// Reads and renders all that it can, and hands that to `finish` with the mistakes.
    fn run<T>(
        &self,
        inputs: &Inputs,
        features: &Features,
        finish: impl FnOnce(&[&Spec], &[Rendered<'_>], Vec<Diagnostic>) -> T,
    ) -> T {
        let mut mistakes: Vec<Diagnostic> = Vec::new();
        let paths =
            files::walk(&self.specs).map_err(|mistake| mistakes.push(mistake)).unwrap_or_default();
        let mut specs: Vec<(Spec, &PathBuf)> = Vec::new();
        for path in paths.iter().filter(|path| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        }) {
            let (spec, found) = spec::read(inputs, features, path);

            mistakes.extend(features.check(&spec, inputs));
            // What follows from a half-read spec would only mislead.
            specs.extend((!spec.kernels.is_empty() && found.is_empty()).then_some((spec, path)));
            mistakes.extend(found);
        }
        specs.sort_by(|a, b| a.0.module.cmp(&b.0.module));
        for pair in specs.windows(2).filter(|pair| pair[0].0.module == pair[1].0.module) {
            let place = Place { file: pair[1].1.as_path().into(), line: 1 };
            mistakes.push(place.error(format!(
                "duplicate module: {} has the same name in Rust",
                pair[0].1.display()
            )));
        }
        let specs: Vec<&Spec> = specs.iter().map(|(spec, _)| spec).collect();
        let mut kernels: Vec<Rendered<'_>> = Vec::new();
        for spec in &specs {
            let planned = render::plan(spec, features, &mut mistakes);
            let collisions = bindings::collisions(spec, &planned);
            kernels.extend(planned.into_iter().filter(|_| collisions.is_empty()));
            mistakes.extend(collisions);
        }
        render::render(&mut kernels, inputs, &self.helpers, &mut mistakes);
        finish(&specs, &kernels, mistakes)
    }

    /// Hands every variant to `compile`, as the C++ compiler needs it.
    fn with_units<T>(
        &self,
        kernels: &[Rendered<'_>],
        target: &Target,
        compile: impl FnOnce(&[host::Unit<'_>]) -> T,
    ) -> T {
        let programs = || {
            kernels
                .iter()
                .flat_map(|kernel| kernel.programs.iter().map(move |program| (kernel, program)))
        };
        let names: Vec<(String, Vec<&str>)> = programs()
            .map(|(kernel, program)| (target.symbol(program), kernel.constant_names()))
            .collect();
        let units =
            programs().zip(&names).map(|((kernel, program), (symbol, constants))| host::Unit {
                label: &program.label,
                symbol,
                entry: kernel.entry(),
                constants,
                translation: &program.translation,
                places: &program.places,
                mode: kernel.variants[program.variant].host,
                checked: self.checked,
            });
        compile(&units.collect::<Vec<host::Unit<'_>>>())
    }
}
