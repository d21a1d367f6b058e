//! The `manifest.json` that the generator leaves beside its files.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Manifest {
    /// The package's name and version, as an identifier.
    pub package: String,
    pub backends: Vec<String>,
    pub kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
pub struct Kernel {
    /// Such as `blas::axpy`.
    #[serde(rename = "name")]
    pub path: String,
    pub spec: String,
    pub entry: String,
    /// The constants that have a typical value, each with it.
    #[serde(default)]
    pub examples: Vec<(String, String)>,
    pub contract: bool,
    /// How it is loaded and launched.
    pub signature: String,
    /// The file of its launcher.
    pub rust: String,
    pub variants: Vec<Variant>,
    /// The reasons why other variants were not built.
    pub absent: Vec<String>,
}

#[derive(Deserialize)]
pub struct Variant {
    /// Each axis with its value.
    pub values: Vec<(String, String)>,
    /// Each constant with its C type.
    pub constants: Vec<(String, String)>,
    pub features: Vec<String>,
    /// Whether its spec allows it on the CPU.
    pub host: bool,
    pub opencl: Rendering,
    pub hip: Rendering,
}

/// A source file, and the headers that go before it.
#[derive(Deserialize)]
pub struct Rendering {
    pub file: String,
    pub headers: Vec<String>,
}

impl Kernel {
    /// Its module, and its name in the spec.
    pub fn split(&self) -> (&str, &str) {
        self.path.rsplit_once("::").unwrap_or(("", &self.path))
    }
}

impl Variant {
    /// Its values, as `--variant` takes them.
    pub fn label(&self) -> String {
        let pairs = self.values.iter().map(|(axis, value)| format!("{axis}={value}"));
        pairs.collect::<Vec<String>>().join(",")
    }
}
